"""Updates that land somewhere other than the cell of the step's own state and action."""

import numpy as np

from qtui.agents.scripts.checker.findings import Arithmetic, Finding
from qtui.agents.scripts.checker.samples import Samples
from qtui.envs.world import Bools

ENOUGH = 3  # stray writes that all follow one pattern
EARLY = 20  # steps, in which a replay buffer is so small that its writes fall into patterns
ONE_ROW = "The update goes to every row: they are all one list, as [[0] * actions] * states makes them."
ROWS_MEND = "Make each row anew: [[0.0] * actions for _ in range(states)]."


def wrong_cell(s: Samples) -> Finding | None:
    """Traces, replay and n-step returns also write elsewhere, but follow none of these patterns."""
    stray = s.strays > 0
    if np.count_nonzero(stray) < (2 * ENOUGH if s.step[-1] < EARLY else ENOUGH):
        return None
    begins = np.flatnonzero(np.diff(s.nth_episode, prepend=-1))
    start = s.state[begins][s.nth_episode]
    own_state, own_action = s.stray_state == s.state, s.stray_action == s.action
    next_state, next_action = s.stray_state == s.next_state, s.last | (s.stray_action == s.next_action)
    one = (s.strays == 1) & ~s.wrote
    stale = "The state is never advanced: every update goes to the row of "
    patterns = {
        stale + "the episode's first state.": one & own_action & ((s.stray_state == start) | _resumed(s)),
        stale + "one and the same state.": one & own_action & (s.stray_state == s.stray_state[stray][0]),
        "The update goes to the next state's row: the state is advanced too early, or the two are swapped.": (
            one & own_action & next_state
        ),
        "The update goes to the cell of the next state and the next action.": one & next_state & next_action,
        "The update goes to the cell of the next action, not of the one taken.": one
        & own_state
        & next_action,
        "The update goes to the cell of the best action, not of the one taken.": (
            one & own_state & (s.stray_action == s.row.argmax(axis=1))
        ),
        "The update goes to the cell of the next state's best action, not of the one taken.": (
            one & (own_state | next_state) & (s.stray_action == s.next_row.argmax(axis=1))
        ),
        "The update always goes to the same action's cell, whichever was taken.": (
            one & own_state & (s.stray_action == s.stray_action[stray][0])
        ),
        "State and action are swapped in the table's index.": (
            one & (s.stray_state == s.action) & (s.stray_action == s.state)
        ),
        "The update goes to the state's whole row: the action is missing from the index.": (
            own_state & (s.strays == s.row.shape[1] - 1) & (s.row.shape[1] > 2 or s.changed)
        ),
        "The state is not taken from reset: an episode's first update goes to where the last one ended.": (
            one & own_action & np.roll(s.last, 1) & (s.stray_state == np.roll(s.next_state, 1))
        ),
        "An episode's first update goes to the row of a state that the agent has already left.": (
            one & own_action & np.roll(s.last, 1)
        ),
    }
    message = next((message for message, fits in patterns.items() if fits[stray].all()), None)
    if message is None:
        return None
    i = int(stray.argmax())
    state, action, other, another = (int(x[i]) for x in (s.state, s.action, s.stray_state, s.stray_action))
    return Finding(
        "wrong-cell",
        int(s.step[i]),
        message,
        Arithmetic(state, action, f"an update of Q({state},{action}), now", "", float(s.old[i])),
        Arithmetic(
            other, another, f"Q({other},{another}), which was {s.stray_old[i]:.6g}", "", float(s.stray_new[i])
        ),
    )


def one_row(s: Samples) -> Finding | None:
    """For a table whose rows the probe saw to be one list."""
    if not s.changed.any():
        return None
    i = int(s.changed.argmax())
    state, action, other = int(s.state[i]), int(s.action[i]), int(s.state[i] == 0)
    expected = Arithmetic(state, action, f"an update of Q({state},{action}) alone, to", "", float(s.new[i]))
    actual = Arithmetic(other, action, f"Q({other},{action}) too", "", float(s.new[i]))
    return Finding("wrong-cell", int(s.step[i]), ONE_ROW, expected, actual, own_mend=ROWS_MEND)


def _resumed(s: Samples) -> Bools:
    """The first episode may have begun before these steps, in a state that only its writes show."""
    first = s.nth_episode == 0
    written = s.stray_state[first & (s.strays > 0)]
    return np.asarray(first & (s.stray_state == written[0]) if len(written) else first)
