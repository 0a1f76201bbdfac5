"""The latest episodes."""

from qtui.agents.explain.explanation import what_happened
from qtui.agents.notation import number
from qtui.envs.world import Event
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import draw_list
from qtui.tui.panes.tabs.sweeps import draw_sweeps
from qtui.tui.panes.titles import whose
from qtui.tui.panes.view_state import act

_ENDINGS = {Event.GOAL: ("goal", "good"), Event.HOLE: ("fell in", "bad")}


def draw_episodes(canvas: Canvas, context: DrawContext) -> None:
    if context.frame.sweeps:
        draw_sweeps(canvas, context, context.frame.sweeps)
        return
    recent = context.frame.recent
    if not len(recent):
        canvas.write(1, 0, "No episode has ended yet: e runs to the end of this one.", "muted")
        return
    width = max(len(f"{recent[0]['episode']:,}"), 7)
    canvas.write(1, 0, f"{'episode':>{width}}{'return':>12}{'steps':>10}   ended", "muted")
    canvas.write_right(0, f"{whose(context).removesuffix(': ')} ", "series0")

    def runs_of(row: int) -> list[TextRun]:
        episode, total, steps, state, action, outcome, terminated = recent[row].item()
        model = context.world.model
        known = model is not None and outcome < model.event.shape[2]  # an edit may have changed the outcomes
        event = what_happened(context.world, state, action, outcome)[0] if known else Event.END
        ending = _ENDINGS.get(event, ("the end", "")) if terminated else ("time limit", "bad")
        return [(f"{episode:>{width},}{number(total):>12}{steps:>10,}   ", ""), ending]

    draw_list(canvas.part(0, 1), context, len(recent), runs_of)


def episode_actions(context: DrawContext) -> list[str]:
    if context.frame.sweeps:
        return [act("go_to_sweep", sweep) for sweep in context.frame.sweeps.recent["sweep"].tolist()]
    return [act("go_to_episode", episode) for episode in context.frame.recent["episode"].tolist()]
