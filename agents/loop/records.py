"""What the loop passes around, and the record that each step leaves."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.loop.draws import Bits
from qtui.agents.loop.schedules import Schedule
from qtui.envs.world import Floats, Ints

Records = NDArray[np.void]

NONE = -1  # in place of a state or an action


class Reason(IntEnum):
    """Why an action was chosen."""

    GREEDY = 0
    EXPLORED = 1
    BY_HAND = 2
    UNKNOWN = 3  # someone's own script chose
    POLICY = 4  # a fixed one, which is being evaluated


GREEDY, EXPLORED, BY_HAND = int(Reason.GREEDY), int(Reason.EXPLORED), int(Reason.BY_HAND)
BY_POLICY = int(Reason.POLICY)

# How much a step writes down beyond what learning needs.
QUIET, FLIPS, EVERYTHING = range(3)


class Choice(NamedTuple):
    """A chosen action, with why and how likely."""

    action: int
    reason: int
    probability: float  # of this action under the exploring policy; NaN where there is no formula
    ties: int  # how many actions were best


NO_CHOICE = Choice(NONE, GREEDY, 0.0, 0)


class Outcome(NamedTuple):
    """What the world did in answer to an action."""

    which: int  # of the model's outcomes
    next_state: int
    reward: float
    terminated: bool
    truncated: bool


class Experience(NamedTuple):
    """One step, as a rule is told it. Steps and episodes count from 1."""

    step: int
    episode: int
    episode_step: int
    episode_return: float  # this step's reward included
    state: int
    choice: Choice
    outcome: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool  # never both: termination wins
    next_choice: Choice  # only for rules that choose before they learn
    alpha: float
    level: float  # of exploration
    detail: int


class Backup(NamedTuple):
    """A step's main change to the table. `state` is NONE while a rule waits for more rewards."""

    state: int
    action: int
    bootstrap_action: int  # in the next state; NONE if no single value was used
    bootstrap: float
    target: float
    old: float
    new: float


NO_BACKUP = Backup(NONE, NONE, NONE, np.nan, np.nan, np.nan, np.nan)


class Update(NamedTuple):
    """One step of learning: what happened, and what the rule made of it."""

    experience: Experience
    backup: Backup


class Cursor(NamedTuple):
    """Where a run stands between steps."""

    step: int  # completed
    episodes: int  # completed
    state: int
    episode_step: int
    episode_return: float
    pending: Choice  # the action already chosen for `state`, if any


class Hyperparameters(NamedTuple):
    """The settings in the form that compiled code reads."""

    alpha: Schedule
    level: Schedule
    gamma: float
    trace_decay: float
    planning_steps: int
    kappa: float
    theta: float
    policy: Floats  # the chance of each action, if the rule follows a fixed policy
    chancy: bool  # whether an action may have several outcomes
    time_limit: int
    choice_key: Bits
    rule_key: Bits


class Table(NamedTuple):
    """The Q-table, with the counts and writes that the debugger shows beside it."""

    q: Floats
    visits: Ints
    written_at: Ints  # the step that last wrote each value; 0 for none
    writes: Records  # the first of the latest step's, as WRITE
    counts: Ints  # of the latest step: at WRITTEN and FLIPPED


WRITTEN, FLIPPED = range(2)
LISTED_WRITES = 1024

WRITE = np.dtype(
    [
        ("state", np.int32),
        ("action", np.int32),
        ("old", np.float64),
        ("new", np.float64),
        ("weight", np.float64),  # a trace, or 1
    ]
)

# An update, flat and in bulk, for breakpoints and a value's history.
RECORD = np.dtype(
    [
        ("step", np.int64),
        ("episode", np.int64),
        ("reward", np.float64),
        ("episode_return", np.float64),
        ("target", np.float64),
        ("old", np.float64),
        ("new", np.float64),
        ("watched", np.float64),  # the watched cell's new value; NaN unless this step wrote it
        ("state", np.int32),
        ("next_state", np.int32),
        ("action", np.int16),
        ("outcome", np.int16),
        ("first", np.bool_),  # of its episode
        ("explored", np.bool_),
        ("flipped", np.bool_),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)
NO_RECORDS = np.zeros(0, RECORD)


class LoopRequest(NamedTuple):
    """What one call of the loop is to do. It stops at whichever count comes first."""

    stop_step: int
    stop_episodes: int
    next_action: int  # chosen by hand, or NONE
    records: Records  # a RECORD for each step, unless it is empty
    watched_state: int
    watched_action: int
