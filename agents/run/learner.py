"""One agent in one world, going forwards."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qtui.agents.algorithms import PLANNERS, RULES, predicts
from qtui.agents.explain.explanation import Explanation, explain_step
from qtui.agents.explain.lines import UpdateContext
from qtui.agents.fixed_policy import policy_of
from qtui.agents.loop import compiler, dynamics
from qtui.agents.loop import live as live_steps
from qtui.agents.loop.draws import CHOICES, RULE, stream
from qtui.agents.loop.episode_stats import EpisodeStats, new_episode_stats
from qtui.agents.loop.exploration import EXPLORATIONS
from qtui.agents.loop.records import (
    LISTED_WRITES,
    NO_CHOICE,
    NO_RECORDS,
    NONE,
    WRITE,
    WRITTEN,
    Cursor,
    Hyperparameters,
    LoopRequest,
    Table,
    Update,
)
from qtui.agents.loop.schedules import Schedule, schedule
from qtui.agents.loop.steps import Loop, make_loop
from qtui.agents.rule import Rule
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.sparse import sparse_if_smaller, whole_bytes
from qtui.agents.settings import LARGEST, Settings
from qtui.envs import blackjack
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


class Snapshot(NamedTuple):
    """A learner's whole state at one step. Its arrays are never written to."""

    world: World
    settings: Settings
    cursor: Cursor
    table: Table
    memory: Any
    stats: EpisodeStats
    last: Update | None

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in (*self.table, *self.memory, *self.stats))

    @property
    def whole_size(self) -> int:
        return sum(whole_bytes(array) for array in (*self.table, *self.memory, *self.stats))

    def compact(self, base: "Snapshot") -> "Snapshot":
        """With large arrays as their differences from `base`. It can be restored, but not read."""
        table = Table(*map(sparse_if_smaller, self.table, base.table))
        alike = type(self.memory) is type(base.memory)
        memory = (
            type(self.memory)(*map(sparse_if_smaller, self.memory, base.memory)) if alike else self.memory
        )
        return self._replace(table=table, memory=memory)

    def whole(self) -> "Snapshot":
        """The reverse of `compact`."""
        return self._replace(table=_copied(self.table), memory=_copied(self.memory))


def first_snapshot(
    world: World, settings: Settings, q: Floats | None = None, env_replay: EnvReplay | None = None
) -> Snapshot:
    """Step 0. A world without a model needs its `env_replay`."""
    world = world.at(0)
    q = initial_table(world, settings) if q is None else _taken_up(_checked(q, world), world, settings)
    counts = np.zeros(world.shape, np.int64)
    table = Table(np.ascontiguousarray(q), counts, counts, np.zeros(0, WRITE), np.zeros(2, np.int64))
    with np.errstate(over="ignore"):
        state = (
            env_replay.restart()
            if env_replay
            else dynamics.begin(dynamics.dynamics_of(world, settings.seed), 0)
        )
    memory = RULES[settings.algorithm].new_memory(table.q, settings)
    return Snapshot(
        world, settings, Cursor(0, 0, state, 0, 0.0, NO_CHOICE), table, memory, new_episode_stats(), None
    )


def initial_table(world: World, settings: Settings) -> Floats:
    return np.where(world.legal, np.where(world.acts[:, None], float(settings.initial_q), 0.0), np.nan)


def _checked(q: Floats, world: World) -> Floats:
    q = np.asarray(q, np.float64)
    q = blackjack.with_exact_states(q, world)
    if q.shape != world.shape:
        raise InputError(f"This world needs a table of shape {world.shape}, not {q.shape}.")
    if not np.isfinite(q[world.legal]).all():
        raise InputError("A table to start from must hold finite numbers only.")
    return np.where(world.legal, q, np.nan)


def _taken_up(q: Floats, world: World, settings: Settings) -> Floats:
    """A table as these settings go on with it. A rule that learns V starts from V = Σ π·Q."""
    if not predicts(settings) or settings.algorithm in PLANNERS:
        return q
    above_first = np.where(world.legal, q - q[:, :1], 0.0)  # so that a table of V stays as it is, exactly
    v = q[:, 0] + (policy_of(world, settings) * above_first).sum(axis=1)
    return np.where(world.legal, v[:, None], np.nan)


def schedules_of(settings: Settings) -> tuple[Schedule, Schedule]:
    """That of α, and that of the level of exploration."""
    episodes = settings.decay_episodes
    return (
        schedule(settings.alpha_decay, settings.alpha, settings.alpha_floor, episodes),
        schedule(settings.exploration_decay, settings.level, settings.exploration_floor, episodes),
    )


def hyperparameters_of(world: World, settings: Settings) -> Hyperparameters:
    with np.errstate(over="ignore"):
        keys = stream(settings.seed, CHOICES), stream(settings.seed, RULE)
    return Hyperparameters(
        *schedules_of(settings),
        float(settings.gamma),
        float(settings.trace_decay),
        settings.planning_steps,
        float(settings.kappa),
        float(settings.theta),
        np.array(policy_of(world, settings), order="C") if predicts(settings) else np.zeros((0, 0)),
        world.model is None or world.model.stochastic,
        settings.max_steps or LARGEST,
        *keys,
    )


@cache
def loop_for(algorithm: str, exploration: str, width: int, live: bool) -> Loop:
    kind = algorithm, exploration, width
    loop = _loop_of(RULES[algorithm], exploration, width, live)
    return (
        compiler.calling_python(compiler.named(loop, *kind, "live")) if live else compiler.named(loop, *kind)
    )


def _loop_of(rule: Rule, exploration: str, width: int, live: bool) -> Loop:
    transition, begin = (
        (live_steps.transition, live_steps.begin) if live else (dynamics.transition, dynamics.begin)
    )
    choose, weight = rule.policy(exploration), EXPLORATIONS[exploration].weight
    return make_loop(rule.learn, rule.chooses_first, choose, weight, transition, begin, width)


class Learner:
    """An agent's table, memory and place in its world. It only steps forwards, or restores a snapshot."""

    def __init__(self, snapshot: Snapshot, env_replay: EnvReplay | None = None) -> None:
        self.env_replay = env_replay
        self._writes = np.zeros(LISTED_WRITES, WRITE)
        self.restore(snapshot)

    def restore(self, snapshot: Snapshot) -> None:
        self.cursor, self.last = snapshot.cursor, snapshot.last
        self._adopt(snapshot.world, snapshot.settings)
        self._writes[: len(snapshot.table.writes)] = snapshot.table.writes
        self.table = _copied(snapshot.table)._replace(writes=self._writes)
        self.memory, self.stats = _copied(snapshot.memory), _copied(snapshot.stats)
        self._explanation: Explanation | None = None

    def snapshot(self) -> Snapshot:
        table = self.table._replace(writes=self._writes[: self.table.counts[WRITTEN]])
        arrays = _copied(table), _copied(self.memory), _copied(self.stats)
        return Snapshot(self.world, self.settings, self.cursor, *arrays, self.last)

    def twin(self) -> "Learner":
        twin = Learner(self.snapshot(), self.env_replay)
        twin._explanation = self._explanation  # after a change of settings it could not be made again
        return twin

    def _adopt(self, world: World, settings: Settings) -> None:
        world = world.at(self.cursor.step)
        self.world, self.settings = world, settings
        self.rule: Rule = RULES[settings.algorithm]
        self.hyper = hyperparameters_of(world, settings)
        self._dynamics = None if self.env_replay else dynamics.dynamics_of(world, settings.seed)
        self._loop = loop_for(settings.algorithm, settings.exploration, world.shape[1], bool(self.env_replay))

    def advance(self, request: LoopRequest) -> None:
        """Take at least one step: as machine code if that is ready, and else interpreted."""
        loop = compiler.ready(self._loop) or self._loop
        if self.rule.built_in:
            return self._go(loop, request)
        before = self.snapshot()
        try:
            return self._go(loop, request)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            begun, failure = int(self.table.visits.sum() - before.table.visits.sum()), error
        self.restore(before)
        if request.stop_step > self.cursor.step + 1:  # keep the steps before the one that fails
            return self.advance(request._replace(stop_step=self.cursor.step + max(begun - 1, 1)))
        kind = self.settings.exploration, self.world.shape[1], bool(self.env_replay)
        fault = self.rule.fault(lambda rule: self._go(_loop_of(rule, *kind), request))
        self.restore(before)
        fault = fault or f"{self.rule.title}: {type(failure).__name__} in its compiled code."
        raise InputError(f"Step {self.cursor.step + 1:,} failed. {fault}") from failure

    def _go(self, loop: Loop, request: LoopRequest) -> None:
        due = self.world.change.step if self.world.change and not self.world.change.done else None
        if due is not None:
            request = request._replace(stop_step=min(request.stop_step, due))
        with np.errstate(all="ignore"), self._stepped() as world:
            self.cursor, self.last = loop(*self._arguments(world, request))
        self._explanation = None
        if self.cursor.step == due:
            self.change(self.world, self.settings)

    @property
    def kind_of_loop(self) -> Hashable:
        """Learners with the same one run at about the same speed."""
        return self._loop, bool(compiler.ready(self._loop))

    def compile(self, *, wait: bool) -> None:
        if self.rule.compiles and not compiler.ready(self._loop):
            start = compiler.compiled if wait else compiler.compile_in_background
            start(self._loop, self.sample_arguments(), self.rule.built_in)

    @property
    def compiling(self) -> bool:
        return compiler.under_way(self._loop)

    def sample_arguments(self) -> tuple[Any, ...]:
        """Arguments of the types that the loop is compiled for."""
        with self._stepped() as world:
            return self._arguments(world, LoopRequest(0, 0, NONE, NO_RECORDS, 0, 0))

    def _stepped(self) -> AbstractContextManager[Any]:
        """The world in the form that the loop steps."""
        return self.env_replay.steps() if self.env_replay else nullcontext(self._dynamics)

    def _arguments(
        self, world: Any, request: LoopRequest
    ) -> tuple[Any, Table, Any, EpisodeStats, Hyperparameters, Cursor, LoopRequest]:
        return world, self.table, self.memory, self.stats, self.hyper, self.cursor, request

    def explanation(self) -> Explanation | None:
        if self._explanation is None and self.last:
            written = int(self.table.counts[WRITTEN])
            context = UpdateContext(
                self.world.at(self.cursor.step - 1), self.settings, self.hyper, *self.last,
                self.table.q, self.table.visits, self.memory, self._writes[:written], written,
            )  # fmt: skip
            with np.errstate(all="ignore"):
                self._explanation = explain_step(
                    context,
                    self.rule.explain(context),
                    self.rule.marks(context),
                    chooses_first=self.rule.chooses_first,
                )
        return self._explanation

    def change(self, world: World, settings: Settings) -> None:
        """Keep the table, and go on in another world of the same shape or with other settings."""
        self.explanation()  # made now, while the old settings hold
        before = self.settings
        self._adopt(world, settings)
        resized = settings.n_steps != before.n_steps and "n_steps" in self.rule.settings
        if settings.algorithm != before.algorithm:
            self.table.q[:] = _taken_up(self.table.q, self.world, settings)
        recounts = hasattr(self.memory, "repeats") and (
            (settings.alpha_decay == "visits") != (before.alpha_decay == "visits")
        )
        if settings.algorithm != before.algorithm or resized or recounts:
            self.memory = self.rule.new_memory(self.table.q, settings)
        if self._dynamics and (self.cursor.episode_step == 0 or not self.world.acts[self.cursor.state]):
            with np.errstate(over="ignore"):
                self.restart(dynamics.begin(self._dynamics, self.cursor.step))

    def restart(self, state: int) -> None:
        """Drop the episode under way, uncounted, and begin it again in `state`."""
        self.cursor = self.cursor._replace(state=state, episode_step=0, episode_return=0.0, pending=NO_CHOICE)


def _copied(arrays: Arrays) -> Arrays:
    return type(arrays)(*(array.copy() for array in arrays))
