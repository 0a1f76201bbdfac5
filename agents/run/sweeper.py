"""A planner going forwards. It stands in a run's history where a learner would."""

import numpy as np

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.exact.arrows import equally_good
from qtui.agents.exact.chain import evenly
from qtui.agents.exact.process import process_of
from qtui.agents.explain.explanation import Explanation
from qtui.agents.fixed_policy import policy_of
from qtui.agents.loop import compiler
from qtui.agents.loop.episode_stats import RECENT
from qtui.agents.loop.records import NO_CHOICE, NONE, Cursor, LoopRequest, Records
from qtui.agents.notation import counted, number, state_name
from qtui.agents.planning.backup import outcomes_of, successors
from qtui.agents.planning.endless import endless_at_best, endless_under
from qtui.agents.planning.explanation import explain_backup
from qtui.agents.planning.memory import SweepMemory, bucket_width, log_sweep
from qtui.agents.planning.planner import Planner, StateBackup
from qtui.agents.planning.sweep import sweep_for
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.learner import Learner, Snapshot
from qtui.agents.settings import Settings
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, Ints, World

SWEEPS_BEFORE_DOUBT = 20  # at γ = 1, enough to watch the values run away before being told so


def learner_from(snapshot: Snapshot, env_replay: EnvReplay | None = None) -> Learner:
    """Whichever of a `Learner` and a `Sweeper` the snapshot's algorithm needs."""
    return (Sweeper if isinstance(snapshot.memory, SweepMemory) else Learner)(snapshot, env_replay)


def plans(settings: Settings) -> bool:
    return settings.algorithm in PLANNERS


def check_settings(world: World, settings: Settings) -> None:
    """Refuse an algorithm or a policy that cannot work in this world, before anything is changed."""
    rule = RULES[settings.algorithm]
    if plans(settings) and world.model is None:
        raise InputError(
            f"{rule.title} needs a transition table, and {world.title} has none that can be trusted. "
            "Choose another world, or an algorithm that learns from experience."
        )
    if "policy" in rule.settings:
        policy_of(world, settings)


class Sweeper(Learner):
    """A planner's tables and its place in a sweep. A step is one state's backup, and an episode a sweep.

    The table holds each action's value as its state's latest backup found it.
    """

    rule: Planner
    memory: SweepMemory

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self.phase = self.memory.phase[0]  # writes through
        self._backup: StateBackup | None = None
        self._greedy: tuple[int, Floats] | None = None
        if self.cursor.step == 0:
            self._take_up_policy()
            self._begin_afresh()

    def twin(self) -> "Sweeper":
        twin = Sweeper(self.snapshot())
        twin._explanation, twin._backup = self._explanation, self._backup
        return twin

    def _adopt(self, world: World, settings: Settings) -> None:
        planner = PLANNERS[settings.algorithm]
        self.world, self.settings, self.rule = world, settings, planner
        self._states: Ints = np.flatnonzero(world.acts)
        self._outcomes, self._loop = outcomes_of(world), sweep_for(planner)  # type: ignore[assignment]

    def _take_up_policy(self) -> None:
        if self.rule.evaluates:
            self.memory.policy[:] = policy_of(self.world, self.settings)
        elif self.cursor.step == 0:
            self.memory.policy[:] = evenly(self.world.legal)
        self.memory.flipped[:] = False

    def _begin_afresh(self) -> None:
        """Nothing that was known about convergence holds after an edit."""
        cursor, phase = self.cursor, self.phase
        self.memory.v[~self.world.acts] = 0
        phase["sweeps"] = -1 if cursor.episode_step else 0
        phase["settled_at"], phase["endless"], phase["improving"] = 0, NONE, False
        place = np.searchsorted(self._states, cursor.state) if cursor.episode_step else 0
        self.cursor = cursor._replace(state=int(self._states[min(place, len(self._states) - 1)]))

    def change(self, world: World, settings: Settings) -> None:
        """Keep V, and go on in an edited world or with other settings."""
        self.explanation()  # made now, while the old settings hold
        before = self.settings
        self._adopt(world, settings)
        if (settings.algorithm, settings.policy) != (before.algorithm, before.policy) or not (
            self.rule.improve and self.phase["improvements"]
        ):
            self._take_up_policy()
        self._greedy = None
        self._begin_afresh()

    # Going forwards

    def compile(self, *, wait: bool) -> None:
        if not compiler.ready(self._loop):
            start = compiler.compiled if wait else compiler.compile_in_background
            start(self._loop, self._sweep_arguments(self._states[:0]), True)

    def _sweep_arguments(self, states: Ints) -> tuple[object, ...]:
        memory, settings, improving = self.memory, self.settings, bool(self.phase["improving"])
        read = memory.v if settings.backups == "in-place" else memory.previous
        gamma = float(settings.gamma)
        return self._outcomes, self.table, memory, states, read, gamma, self.cursor.step, improving

    def advance(self, request: LoopRequest) -> None:
        """Take at least one step. It also stops where the sweeps settle, and where a stage ends."""
        start, stage = self.cursor.step, self.stage
        self._explanation = self._backup = None
        while True:
            place = int(self._states.searchsorted(self.cursor.state))
            states = self._states[place : place + request.stop_step - self.cursor.step]
            self._back_up(states, request, request.records[self.cursor.step - start :][: len(states)])
            if place + len(states) == len(self._states):
                self._end_sweep()
            else:
                self.cursor = self.cursor._replace(state=int(self._states[place + len(states)]))
            step, sweeps = self.cursor[:2]
            if step >= request.stop_step or sweeps >= request.stop_episodes or self.stage != stage:
                return

    def _back_up(self, states: Ints, request: LoopRequest, records: Records) -> None:
        memory, cursor, phase = self.memory, self.cursor, self.phase
        if cursor.episode_step == 0:
            memory.previous[:] = memory.v
            if phase["improving"] or not self.rule.evaluates:
                memory.flipped[:] = False
        phase["latest"], phase["improved"] = states[-1], phase["improving"]
        memory.old_policy[:] = memory.policy[states[-1]]
        (compiler.ready(self._loop) or self._loop)(*self._sweep_arguments(states))  # type: ignore[arg-type]
        if len(records):
            self._record(states, request.watched_state, records)
        done = len(states)
        self.cursor = Cursor(
            cursor.step + done, cursor.episodes, cursor.state, cursor.episode_step + done, 0.0, NO_CHOICE
        )

    def _record(self, states: Ints, watched: int, records: Records) -> None:
        memory, cursor, improving = self.memory, self.cursor, self.phase["improving"]
        order, new = np.arange(len(states)), memory.v[states]
        records[:] = 0
        records["step"], records["episode"] = cursor.step + 1 + order, cursor.episodes + 1
        records["first"] = cursor.episode_step + order == 0
        records["state"], records["next_state"] = states, NONE
        records["action"] = np.fmax(self.table.q[states], -np.inf).argmax(axis=1)
        records["reward"] = records["episode_return"] = np.nan
        records["old"], records["new"], records["target"] = memory.previous[states], new, new
        records["watched"] = np.where(states == watched, new, np.nan)
        records["flipped"] = memory.flipped[states] & (improving or not self.rule.evaluates)

    def _changes(self, improving: bool) -> Floats:
        """By state, how far this sweep has moved V; or in an improvement, what the best action gains."""
        memory = self.memory
        if not improving:
            return np.abs(memory.v - memory.previous)
        return np.where(memory.flipped, np.abs(np.fmax.reduce(self.table.q, axis=1) - memory.v), 0.0)

    def _end_sweep(self) -> None:
        memory, phase, step = self.memory, self.phase, self.cursor.step
        sweep, improving = self.cursor.episodes + 1, bool(phase["improving"])
        changes = self._changes(improving)
        state = int(changes.argmax())
        flips = np.count_nonzero(memory.flipped) if improving or not self.rule.evaluates else 0
        log_sweep(memory, sweep, changes[state], int(flips), state, improving)
        self.cursor = Cursor(step, sweep, int(self._states[0]), 0, 0.0, NO_CHOICE)
        phase["sweeps"] += 1
        if improving:
            phase["improvements"] += 1
            phase["sweeps"], phase["improving"] = 0, False
            phase["settled_at"] = 0 if flips else step
        elif phase["settled_at"] or not phase["sweeps"]:
            pass
        elif changes[state] <= self.settings.theta and not self._still_spreading():
            phase["improving"] = bool(self.rule.improve)
            phase["settled_at"] = 0 if self.rule.improve else step
        elif self.settings.gamma == 1 and phase["sweeps"] == SWEEPS_BEFORE_DOUBT:
            evaluates = self.rule.evaluates
            state = endless_under(self.world, memory.policy) if evaluates else endless_at_best(self.world)
            phase["endless"], phase["settled_at"] = state, 0 if state == NONE else step

    def _still_spreading(self) -> bool:
        """Far from a goal, a state's first value may be smaller than θ. Its arrow still depends on it."""
        return bool(self.memory.v[self.memory.previous == 0].any())

    # What there is to show

    @property
    def settled_at(self) -> int:
        return int(self.phase["settled_at"])

    @property
    def stage(self) -> tuple[bool, bool]:
        """Whether the next backup is part of an improvement, and whether the sweeps have settled."""
        return bool(self.phase["improving"]), bool(self.settled_at)

    @property
    def backup(self) -> StateBackup | None:
        """The latest one."""
        self.explanation()
        return self._backup

    def explanation(self) -> Explanation | None:
        if self._explanation is None and self.cursor.step:
            self._backup = self._latest_backup()
            self._explanation = explain_backup(
                self.world, self.settings, self.rule, self._backup, self._latest_sweep
            )
        return self._explanation

    @property
    def _latest_sweep(self) -> int:
        return self.cursor.episodes + (self.cursor.episode_step > 0)

    def _latest_backup(self) -> StateBackup:
        memory, state = self.memory, int(self.phase["latest"])
        read = memory.previous
        if self.settings.backups == "in-place":
            read = np.r_[memory.v[:state], memory.previous[state], memory.v[state + 1 :]]
        count = len(self.world.actions_in(state))
        q, old_policy, policy = (
            tuple(row[:count].tolist())
            for row in (self.table.q[state], memory.old_policy, memory.policy[state])
        )
        terms = tuple(successors(self._outcomes, read, state, action) for action in range(count))
        old, new = float(memory.previous[state]), float(memory.v[state])
        place = bool(self.phase["improved"]), self.cursor.episode_step == 0
        return StateBackup(state, self.settings.gamma, terms, q, old_policy, policy, old, new, *place)

    def arrows(self) -> Floats:
        """A table whose best actions are the policy's, or else greedy for V after the last whole sweep."""
        if not self.rule.arrows_are_greedy(self.settings):
            return np.where(self.world.legal, self.memory.policy, np.nan)
        sweeps, world = self.cursor.episodes, self.world
        if not self._greedy or self._greedy[0] != sweeps:
            process, v = (
                process_of(world),
                self.memory.previous if self.cursor.episode_step else self.memory.v,
            )
            best = equally_good(
                world, process.reward + self.settings.gamma * process.expected(v), world.legal
            )
            self._greedy = sweeps, np.where(world.legal, best, np.nan)
        return self._greedy[1]

    def status(self) -> SweepStatus:
        memory, phase, sweeps = self.memory, self.phase, self.cursor.episodes
        width, length = bucket_width(sweeps), len(self._states)
        return SweepStatus(
            backup=self.backup,
            sweep=self._latest_sweep,
            done=self.cursor.episode_step or (length if sweeps else 0),
            length=length,
            change=float(self._changes(bool(phase["improved"])).max()),
            improvements=int(phase["improvements"]),
            flipped=memory.flipped.copy(),
            changes=memory.changes[: -(-sweeps // width)].copy(),
            width=width,
            recent=memory.recent[np.arange(sweeps - 1, max(sweeps - RECENT, 0) - 1, -1) % RECENT],
            next_stage=("improve" if phase["improving"] else "evaluate")
            if self.rule.improve and not self.settled_at
            else "",
            converged=bool(self.settled_at and phase["endless"] == NONE),
            verdict=self._verdict(),
        )

    def _verdict(self) -> str:
        if not self.settled_at:
            return ""
        if (state := int(self.phase["endless"])) != NONE:
            whose = "this policy may never end" if self.rule.evaluates else "rewards can pile up for ever"
            return (
                f"The sweeps do not converge: at γ 1, from state {state_name(self.world, state)} {whose}. "
                "Use a γ below 1."
            )
        sweeps = self.cursor.episodes - (self.cursor.step - self.settled_at) // len(self._states)
        if self.rule.improve:
            why = f"improvement {self.phase['improvements']:,} flipped no arrow"
        else:
            why = f"no value changed by more than θ, {number(self.settings.theta)}"
        return f"Converged in {counted(sweeps, 'sweep')}: {why}."
