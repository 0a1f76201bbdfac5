"""Finding the update that shows why an on-policy rule differs from Q-learning."""

from qtui.agents.loop.records import Reason
from qtui.agents.loop.rows import highest
from qtui.agents.progress import Progress, carry_on
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Timeline

_FURTHEST = 3000  # steps that are looked through


def explored_target(frame: Frame) -> bool:
    """Whether two runs' latest targets differ, and one used an a′ that explored and is not the best."""
    updates = [(side.update, side.q) for side in frame.sides if side.update]
    return len({update.backup.target for update, _ in updates}) > 1 and any(
        step.next_choice.reason == Reason.EXPLORED
        and backup.bootstrap_action == step.next_choice.action
        and step.next_state != backup.state  # else the row has changed since it was read
        and backup.bootstrap < highest(q[step.next_state])
        for (step, backup), q in updates
    )


def next_explored_target(timeline: Timeline, progress: Progress = carry_on) -> int | None:
    """The next step of which `explored_target` holds; None if none comes soon. It moves `timeline`."""
    for step in range(timeline.step + 1, timeline.step + _FURTHEST):
        timeline.go_to(step)
        if explored_target(timeline.frame()):
            return step
        progress()
    return None
