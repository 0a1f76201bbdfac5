"""Whatever is done to a run, in any order, it matches a run that only ever went forwards."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as explore

from qtui.agents.algorithms import RULES
from qtui.agents.run import history
from qtui.agents.run.run import Run
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.settings import Settings

from support.runs import all_shown, interpreted
from support.tiny_worlds import grid_world

MAPS = [
    grid_world(rows, slip=0.3, step_reward=-0.1) for rows in (["SFF", "SHG"], ["S#G", "FFF"], ["CFS", "GFF"])
]
ALGORITHMS = st.sampled_from(list(RULES))
ACTIONS = st.integers(0, 3)
CHANGES = st.one_of(
    st.fixed_dictionaries({"algorithm": ALGORITHMS}),
    st.sampled_from(
        [
            {"alpha": 0.9},
            {"alpha_decay": "inverse"},
            {"gamma": 0.5},
            {"epsilon": 0.8},
            {"exploration": "boltzmann"},
            {"n_steps": 2},
            {"trace_decay": 0.3},
            {"max_steps": 3},
        ]
    ),
)


class Wanderer(RuleBasedStateMachine):
    """The model is the first world and settings, a script of (step, method, argument), and two steps."""

    @initialize(algorithm=ALGORITHMS, budget=st.sampled_from([0, history.BUDGET]))
    def begin(self, algorithm, budget):
        self.first = MAPS[0], Settings(algorithm=algorithm, max_steps=9, planning_steps=2, epsilon=0.3)
        self.run = Run.start(*self.first, budget=budget)
        self.script, self.step, self.furthest, self.replaced = [], 0, 0, None

    def model(self):
        return self.first, self.script, self.step, self.furthest

    def arrive(self, step):
        self.step, self.furthest = step, max(self.furthest, step)

    def branch(self):
        if self.furthest > self.step:
            self.replaced = self.model()
            self.script = [entry for entry in self.script if entry[0] <= self.step]
            self.furthest = self.step

    def note(self, method, argument):
        self.script = [*self.script, (self.step, method, argument)]

    @rule(steps=st.integers(1, 25))
    def go_on(self, steps):
        self.run.advance(steps=steps)
        self.arrive(self.step + steps)

    @rule()
    def end_the_episode(self):
        before = self.run.episodes
        self.run.advance(episodes=1)
        assert (self.run.episodes, self.run.frame().between_episodes) == (before + 1, True)
        self.arrive(self.run.step)

    @rule(steps=st.integers(1, 30))
    def go_back(self, steps):
        self.run.go_to(self.step - steps)
        self.arrive(max(self.step - steps, 0))

    @rule(condition=st.sampled_from(["explored", "terminated", "flipped"]), backwards=st.booleans())
    def search(self, condition, backwards):
        self.run.break_on(condition)
        hit = self.run.search_back() if backwards else self.run.advance(steps=20)
        self.run.breakpoints = ()
        self.arrive(hit.step if hit else self.step + 20 * (not backwards))

    @rule(changes=CHANGES)
    def change(self, changes):
        if (changed := self.run.settings.changed(**changes)) != self.run.settings:
            self.branch()
            self.note("retune", changed)
        self.run.change(**changes)

    @rule(world=st.sampled_from(MAPS))
    def draw(self, world):
        self.run.redraw(world)
        self.branch()
        self.note("redraw", world)

    @rule(action=ACTIONS, following=st.none() | ACTIONS)
    def steer(self, action, following):
        self.run.move(action)
        self.branch()
        self.arrive(self.step + 1)
        self.note("move", action)
        if following is not None:
            self.run.follow_with(following)
            self.note("follow_with", following)

    @precondition(lambda self: self.furthest > 0)
    @rule()
    def reset(self):
        self.replaced = self.model()
        self.first = self.run.world, self.run.settings
        self.script, self.step, self.furthest = [], 0, 0
        self.run.reset()

    @precondition(lambda self: self.replaced)
    @rule()
    def undo(self):
        self.run.undo()
        (self.first, self.script, self.step, self.furthest), self.replaced = self.replaced, self.model()

    @rule()
    def save_and_reopen(self):
        with TemporaryDirectory() as folder:
            save_run(self.run, Path(folder, "run.qtui"))
            self.run, self.replaced = open_run(Path(folder, "run.qtui")), None

    @rule()
    def carry_on_in_a_fork(self):
        self.run, self.replaced = self.run.fork(), None

    @invariant()
    def matches_a_plain_run(self):
        plain = Run.start(*self.first)
        for step, method, argument in self.script:
            if step <= self.step:
                plain.advance(steps=step - plain.step - (method == "move"))
                getattr(plain, method)(argument)
        plain.advance(steps=self.step - plain.step)
        assert all_shown(self.run) == all_shown(self.run.fork()) == all_shown(plain)
        assert self.run.frame().furthest == self.furthest


def test_any_order(monkeypatch):
    # A checkpoint after every slice at first, whatever the clock says.
    monkeypatch.setattr(history, "FIRST_SPACING", 1e-9)
    monkeypatch.setattr(history, "SECONDS_PER_BYTE", 0)
    with interpreted():
        explore(Wanderer, settings=settings(max_examples=40, stateful_step_count=25))
