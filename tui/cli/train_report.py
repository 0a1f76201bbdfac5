"""What `qtui train` prints."""

from collections.abc import Iterator
from typing import Any

from qtui.agents.algorithms import RULES
from qtui.agents.debugging.diagnosis import LOOPS, why_not_learning
from qtui.agents.debugging.trial import try_greedy
from qtui.agents.notation import counted, number
from qtui.agents.settings import LEVEL_OF, Settings, declared
from qtui.agents.timeline.breakpoints import Hit
from qtui.agents.timeline.frame import Frame
from qtui.tui.cli.printing import Line, page, paragraph
from qtui.tui.cli.table_print import grid_lines, table_data, table_lines

_ROLE_INKS = {"plain": ""}


def as_lines(frame: Frame, seconds: float, hit: Hit | None) -> Iterator[Line]:
    """One by one, so that the table is out even if the test is slow or fails."""
    world, settings = frame.world, frame.settings
    yield from paragraph(f"{world.title} · {frame.algorithm}", "bold")
    yield from paragraph(" · ".join(_described(settings)), "muted")
    done = f"{counted(frame.cursor.episodes, 'episode')} · {counted(frame.step, 'step')}"
    yield from paragraph(f"{done} · {seconds:.2f} s", "muted")
    yield []
    yield from table_lines(world, frame.q, frame.q, frame.visits.sum(axis=1), "those most visited")
    yield []
    trial = try_greedy(world, frame.q, settings)
    yield from grid_lines(world, frame.q, trial.path[0].state)
    yield from paragraph(trial.summary, lead=("Test: ", "bold"))
    if (cause := why_not_learning(frame)) not in ("", LOOPS):  # the test has said that
        yield from paragraph(cause, lead=("Note: ", "bold"))
    if hit:
        yield []
        yield from _update_lines(frame, hit)


def _described(settings: Settings) -> Iterator[str]:
    def setting_text(name: str, decay: str = "constant", floor: float = 0.0) -> str:
        start = f"{declared()[name].meta.title} {number(getattr(settings, name))}"
        if decay == "constant":
            return start
        if decay == "inverse":
            return f"{start}/episode" + (f", at least {number(floor)}" if floor else "")
        return f"{start} → {number(floor)} ({decay})"

    yield setting_text("alpha", settings.alpha_decay, settings.alpha_floor)
    yield setting_text("gamma")
    yield setting_text(LEVEL_OF[settings.exploration], settings.exploration_decay, settings.exploration_floor)
    yield from map(setting_text, RULES[settings.algorithm].settings)
    if settings.initial_q:
        yield setting_text("initial_q")
    yield f"seed {settings.seed}"


def _update_lines(frame: Frame, hit: Hit) -> Iterator[Line]:
    where = f"at step {hit.step:,}, in episode {frame.episode:,}"
    yield from paragraph(f"{where}: {'; '.join(hit.conditions)}", lead=("Breakpoint ", "bold"))
    sheet = page(0)
    for line in frame.explanation.lines if frame.explanation else ():
        runs = [
            (f"  {line.label:<9}", "accent"),
            *((text, _ROLE_INKS.get(role, role)) for text, role in line.spans),
        ]
        if sheet.measure(*(text for text, _ in runs), line.note) + 2 <= sheet.width or not line.note:
            yield [*runs, (f"  {line.note}", "faint")]
        else:
            yield runs
            yield from paragraph(line.note, "faint", (" " * 11, ""))


def as_data(frame: Frame, seconds: float, hit: Hit | None) -> dict[str, Any]:
    trial = try_greedy(frame.world, frame.q, frame.settings)
    lines = frame.explanation.lines if frame.explanation else ()
    update = [{"phase": line.label, "text": line.text, "note": line.note} for line in lines]
    return {
        "world": frame.world.title,
        "settings": frame.settings,
        "steps": frame.step,
        "episodes": frame.cursor.episodes,
        "seconds": seconds,
        "test": {
            name: getattr(trial, name)
            for name in ("summary", "loops", "mean_return", "mean_steps", "success_rate", "sampled", "margin")
        }
        | {"best": trial.best and trial.best._asdict()},
        "breakpoint": hit and {"step": hit.step, "conditions": hit.conditions, "update": update},
        **table_data(frame.world, frame.q),
    }
