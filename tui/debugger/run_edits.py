"""The commands that change a timeline, and so need an editable one."""

from collections.abc import Callable, Mapping
from functools import partial

from qtui.agents.algorithms import RULES
from qtui.agents.debugging.exploring import explored_target, next_explored_target
from qtui.agents.explain.explanation import ACT, CHOOSE, OBSERVE
from qtui.agents.presets import page_after
from qtui.agents.run.duel import Duel, other_algorithm, runs_in
from qtui.agents.run.sweeper import plans
from qtui.agents.settings import Settings
from qtui.agents.setups import as_its_page_opens, set_up_page
from qtui.agents.timeline.breakpoints import still_valid
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.errors import InputError
from qtui.envs.world import World
from qtui.tui.debugger.autosave import Draft
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import Activity, PartialUpdate


def _editable(debugger: Debugger) -> EditableTimeline:
    if not debugger.editable:
        raise InputError("Only qtui's own learner can be changed from here.")
    debugger.settle()
    return debugger.editable


def _leave(debugger: Debugger) -> None:
    """`undo` holds one run, and only until the app ends, so the outgoing one is kept as well."""
    timeline = _editable(debugger)
    if debugger.autosave:
        debugger.autosave.leave(timeline)


def _changing(debugger: Debugger, change: Callable[[EditableTimeline], object]) -> None:
    """Make a change, and say so if it replaces something."""
    timeline = _editable(debugger)
    step, ahead, worked = timeline.step, timeline.furthest - timeline.step, timeline.has_work
    change(timeline)
    if debugger.replaced and timeline.can_undo:  # undo holds one thing: the later, if it is any work
        if worked:
            debugger.replaced = None
        else:
            timeline.forget_undo()
    if timeline.step < step:
        debugger.pause()
        debugger.say("Back at the start. u brings the old run back.")
    elif ahead > 1 and timeline.furthest <= step + 1:
        debugger.say(f"A new future starts here. u brings back the {ahead:,} steps that it replaced.")


def retune(debugger: Debugger, *each: Settings) -> None:
    now = _editable(debugger).settings
    if each[0].seed != now.seed or plans(each[0]) != plans(now):
        _leave(debugger)
    _changing(debugger, lambda timeline: timeline.retune(*each))


def choose_algorithm(debugger: Debugger, algorithm: str | None = None) -> None:
    """Switch to an algorithm: by default the other of Q-learning and Sarsa."""
    settings = _editable(debugger).settings
    retune(debugger, settings.changed(algorithm=algorithm or other_algorithm(settings)))


def use_versions(debugger: Debugger, versions: Mapping[str, str]) -> None:
    """Go on with the rules that were just loaded, which are given by the paths of their files."""
    old = [side.settings for side in _editable(debugger).sides]
    new = [each.changed(algorithm=versions.get(RULES[each.algorithm].path, each.algorithm)) for each in old]
    if new == old:
        return debugger.say("The code has not changed.")
    retune(debugger, *new)
    notes = [RULES[name].note for name in versions.values() if RULES[name].note]
    return debugger.say(" ".join(notes) or "Reloaded. The new code takes the next step; r starts again.")


def redraw(debugger: Debugger, world: World) -> None:
    _changing(debugger, lambda timeline: timeline.redraw(world))
    debugger.keep()


def keep_draft(debugger: Debugger, draft: Draft | None) -> None:
    """Keep the drawing that is in the editor for `--last`; or, with None, say that there is none."""
    if debugger.autosave and debugger.editable:
        debugger.autosave.keep_draft(debugger.editable, draft)


def reset(debugger: Debugger) -> None:
    _leave(debugger)
    _changing(debugger, lambda timeline: timeline.reset())
    debugger.pause()


def undo(debugger: Debugger) -> None:
    timeline = _editable(debugger)
    if debugger.replaced or timeline.can_undo:
        _leave(debugger)
    if other := debugger.replaced:
        debugger.replaced = timeline
        _hand_over(debugger, other, timeline)
    else:
        timeline.undo()
    debugger.keep()
    debugger.pause()
    debugger.say("Undone. u again undoes that.")


def become(debugger: Debugger, other: EditableTimeline) -> None:
    """Put another timeline in this one's place, where `undo` can still reach this one."""
    _leave(debugger)
    old = _editable(debugger)
    worked = old.has_work
    if worked or not debugger.replaced:
        if not worked and old.can_undo:
            old.undo()  # what a reset left behind is worth more than an empty table
        debugger.replaced = old
    if debugger.run:
        for run in runs_in(other):
            run.history.budget = debugger.run.history.budget
    _hand_over(debugger, other, other if other.breakpoints else old)
    debugger.pause()
    debugger.say(" ".join([*other.world.notes, *(["u brings the old run back."] if worked else [])]))


def _hand_over(debugger: Debugger, other: EditableTimeline, with_breakpoints: EditableTimeline) -> None:
    for side in (_editable(debugger), *_editable(debugger).sides):
        side.forget_undo()
    other.breakpoints = still_valid(with_breakpoints.breakpoints, other.world)
    debugger.take(other)


def turn_page(debugger: Debugger, direction: int) -> None:
    old, run = _editable(debugger), debugger.run
    if not (old.page and run):
        return
    if not (place := page_after(old.page, direction)):
        raise InputError(f"This is the {'last' if direction > 0 else 'first'} page.")
    first = set_up_page(place, old.settings.seed).start(budget=run.history.budget)
    first.patient = False
    new = as_its_page_opens(first, lambda: debugger.report(f"Opening page {place.number}"))
    if old.unsaved or old.can_undo or old.file:
        become(debugger, new)
    else:  # `undo` and the recent runs are for real work, which a page as it opened is not
        _hand_over(debugger, new, old)
    debugger.pause()
    undo = ". u brings the old run back." if old.unsaved else ""
    debugger.say(f"{place.lesson.title}, page {place.number} of {len(place.lesson.pages)}{undo}", "muted")


def split_or_join(debugger: Debugger) -> None:
    timeline = _editable(debugger)
    if debugger.activity is Activity.BY_HAND:
        debugger.pause()
    debugger.take(timeline.side_by_side())
    if len(timeline.sides) == 1:
        alike = "Both back up the same state." if debugger.plans else "Same random numbers on both sides."
        debugger.say(f"{alike} f finds where they differ, p changes one, x closes.")


def first_difference(debugger: Debugger) -> None:
    """Where the updates first differ; from there, where the paths do; and then where exploring counts."""
    duel = _editable(debugger)
    if not isinstance(duel, Duel):
        raise InputError("There is only one run: x splits the view.")
    debugger.pause()
    looking = partial(debugger.report, "Looking for a difference")
    if any(run.plans for run in duel.sides):
        debugger.go_to(duel.first_difference(("state", "new"), looking))
        debugger.say("The first step that writes a different value.")
        return
    step, moves = duel.first_difference(("state", "action", "new"), looking), ("state", "action")
    apart = len({side.effects.whole.move for side in duel.frame().sides}) > 1
    if (apart and duel.first_difference(moves, looking) == duel.step) or (
        step < duel.step and explored_target(duel.frame())
    ):
        _to_explored_target(debugger, duel)
        return
    step = duel.first_difference(moves, looking) if step == duel.step else step
    debugger.go_to(step)
    ours, theirs = (run.update and run.update.experience.choice.action for run in runs_in(duel))
    if ours == theirs:
        debugger.say("The first update that differs. f again finds the first move that does.")
    else:
        debugger.say("Their paths part here. f again finds a target that exploring changed.")


def _to_explored_target(debugger: Debugger, duel: Duel) -> None:
    step = next_explored_target(duel.fork(), partial(debugger.report, "Looking for an a' that explored"))
    if step is None:
        raise InputError("No target in the next steps rests on an a' that explored.")
    debugger.go_to(step)
    debugger.say("a' explored, so the target uses it and not the best action. f finds the next.")


def play_by_hand(debugger: Debugger) -> None:
    if debugger.activity is Activity.BY_HAND:
        debugger.pause()
    elif debugger.plans:
        raise InputError("A planner has no agent to steer. t lets one follow its arrows.")
    elif len(_editable(debugger).sides) > 1:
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
    _changing(debugger, lambda _: run.move(action))
    # A rule that bootstraps from the next action has to wait for the next key.
    if RULES[run.settings.algorithm].chooses_first and run.cursor.episode_step:
        debugger.inside = PartialUpdate(before, (OBSERVE, CHOOSE, ACT))
