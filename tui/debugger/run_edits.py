"""The commands that change a run, and so need the built-in learner."""

from collections.abc import Callable
from contextlib import suppress

from qtui.agents.algorithms import RULES
from qtui.agents.explain.explanation import ACT, CHOOSE, OBSERVE
from qtui.agents.presets import PRESETS
from qtui.agents.run.duel import Duel, other_algorithm, runs_in
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.agents.timeline.breakpoints import still_valid
from qtui.envs.errors import InputError
from qtui.envs.world import World
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import Activity, Inside


def _learner(debugger: Debugger) -> Run | Duel:
    if not isinstance(debugger.timeline, Run | Duel):
        raise InputError("Only qtui's own learner can be changed from here.")
    debugger.settle()
    return debugger.timeline


def _run(debugger: Debugger) -> Run:
    return runs_in(_learner(debugger))[0]


def _leave(debugger: Debugger) -> None:
    """`undo` holds one run, and only until the app ends, so the outgoing one is kept as well."""
    learner = _learner(debugger)
    if debugger.unsaved:
        with suppress(InputError):  # nowhere to keep it is no reason to stay
            debugger.keep(learner.fork())


def _changing(debugger: Debugger, change: Callable[[], object]) -> None:
    """Make a change, and say so if it replaces something."""
    run = _run(debugger)
    step, ahead = run.step, run.history.furthest - run.step
    change()
    if run.step < step:
        debugger.pause()
        debugger.say("Back at the start. u brings the old run back.")
    elif ahead > 1 and run.history.furthest <= step + 1:
        debugger.say(f"A new future starts here. u brings back the {ahead:,} steps that it replaced.")


def retune(debugger: Debugger, settings: Settings, rivals: Settings | None = None) -> None:
    learner = _learner(debugger)
    if settings.seed != _run(debugger).settings.seed:
        _leave(debugger)
    if isinstance(learner, Duel):
        _changing(debugger, lambda: learner.retune(settings, rivals or learner.second.settings))
    else:
        _changing(debugger, lambda: learner.retune(settings))


def choose_algorithm(debugger: Debugger, algorithm: str | None = None) -> None:
    """By default the other of Q-learning and Sarsa."""
    settings = _run(debugger).settings
    retune(debugger, settings.changed(algorithm=algorithm or other_algorithm(settings)))


def redraw(debugger: Debugger, world: World) -> None:
    learner = _learner(debugger)
    _changing(debugger, lambda: learner.redraw(world))


def reset(debugger: Debugger) -> None:
    _leave(debugger)
    _changing(debugger, _learner(debugger).reset)
    debugger.pause()


def undo(debugger: Debugger) -> None:
    _learner(debugger).undo()
    debugger.pause()
    debugger.say("Undone. u again undoes that.")


def become(debugger: Debugger, other: Run | Duel) -> None:
    """Put another run in this one's place, where `undo` can still reach this one."""
    _leave(debugger)
    run, newcomer = _run(debugger), runs_in(other)[0]
    worked = run.history.furthest > 0
    breakpoints = other.breakpoints or debugger.timeline.breakpoints
    for side in runs_in(other):
        side.history.budget = run.history.budget
    run.replace(newcomer.history, newcomer.step, newcomer.preset)
    debugger.timeline = run
    if isinstance(other, Duel):
        other.second.patient = run.patient
        debugger.timeline = Duel(run, other.second)
    debugger.timeline.breakpoints = still_valid(breakpoints, run.world)
    debugger.pause()
    debugger.mark_saved()
    debugger.say(" ".join([*run.world.notes, *["u brings the old run back."] * worked]))


def with_rival(run: Run) -> Run | Duel:
    """A new run, side by side if its preset says so."""
    lesson = PRESETS.get(run.preset)
    return Duel.split(run, **lesson.rival) if lesson and lesson.rival else run


def split_or_join(debugger: Debugger) -> None:
    learner = _learner(debugger)
    if debugger.activity is Activity.BY_HAND:
        debugger.pause()
    if isinstance(learner, Duel):
        debugger.timeline, learner.first.breakpoints = learner.first, learner.breakpoints
    else:
        debugger.timeline = Duel.split(learner)
        debugger.say("Same random numbers on both sides. f finds where they differ, p changes one, x closes.")


def first_difference(debugger: Debugger) -> None:
    """Where the updates first differ; and from there, where the paths do."""
    duel = _learner(debugger)
    if not isinstance(duel, Duel):
        raise InputError("There is only one run: x splits the view.")
    debugger.pause()
    step = duel.first_difference(
        ("state", "action", "new"), lambda: debugger.report("Looking for a difference")
    )
    if step == duel.step:
        step = duel.first_difference(("state", "action"), lambda: debugger.report("Looking for another move"))
    debugger.go_to(step)
    ours, theirs = (run.update and run.update.experience.choice.action for run in runs_in(duel))
    if ours == theirs:
        debugger.say("The first update that differs. f again finds the first move that does.")
    else:
        debugger.say("The first move that differs: their paths part here.")


def play_by_hand(debugger: Debugger) -> None:
    if debugger.activity is Activity.BY_HAND:
        debugger.pause()
    elif isinstance(_learner(debugger), Duel):
        raise InputError("One person cannot steer two agents: x closes the second.")
    else:
        debugger.activity = Activity.BY_HAND


def move_towards(debugger: Debugger, direction: tuple[int, int]) -> None:
    actions = debugger.timeline.world.actions_in(debugger.timeline.cursor.state)
    for index, action in enumerate(actions):
        if action.move == direction:
            move(debugger, index)


def move(debugger: Debugger, action: int) -> None:
    run = debugger.run
    if not run or debugger.activity is not Activity.BY_HAND:
        return
    if debugger.inside:
        run.follow_with(action)
    before = run.frame()
    _changing(debugger, lambda: run.move(action))
    # A rule that bootstraps from the next action has to wait for the next key.
    if RULES[run.settings.algorithm].chooses_first and run.cursor.episode_step:
        debugger.inside = Inside(before, (OBSERVE, CHOOSE, ACT))
