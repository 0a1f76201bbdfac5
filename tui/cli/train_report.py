"""What `qtui train` prints."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from qtui.agents.algorithms import PLANNERS, RULES, predicts
from qtui.agents.debugging.diagnosis import LOOPS, why_not_learning
from qtui.agents.debugging.trial import try_greedy
from qtui.agents.exact.process import model_of
from qtui.agents.greedy import best_actions
from qtui.agents.notation import counted, number
from qtui.agents.run.run import Run
from qtui.agents.settings import LEVEL_OF, Settings, declared, shown
from qtui.agents.timeline.breakpoints import Hit
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.agents.used_settings import is_used
from qtui.tui.cli.prediction_report import prediction_data, prediction_lines
from qtui.tui.cli.printing import PrintedLine, page, paragraph
from qtui.tui.cli.table_print import grid_lines, table_data, table_lines
from qtui.tui.cli.value_print import value_lines

_ROLE_INKS = {"plain": ""}


def as_lines(
    frame: Frame, seconds: float, hit: Hit | None, earlier: Iterable[Frame] = ()
) -> Iterator[PrintedLine]:
    """One by one, so that the table is out even if the test is slow or fails.

    A planner's values are also shown as they were in the `earlier` frames.
    """
    world, settings = frame.world, frame.settings
    yield from paragraph(f"{world.title} · {frame.algorithm}", "bold")
    yield from paragraph(" · ".join(_described(settings)), "muted")
    steps = counted(frame.step, "backup" if frame.sweeps else "step")
    done = f"{counted(frame.cursor.episodes, _unit(frame))} · {steps}"
    yield from paragraph(f"{done} · {seconds:.2f} s", "muted")
    yield []
    yield from _planned_lines(frame, frame.sweeps, earlier) if frame.sweeps else _learned_lines(frame)
    if hit:
        yield []
        yield from _update_lines(frame, hit)


def _unit(frame: Frame) -> str:
    return "sweep" if frame.sweeps else "episode"


def _learned_lines(frame: Frame) -> Iterator[PrintedLine]:
    world = frame.world
    if predicts(frame.settings):
        yield from prediction_lines(frame)
        return
    yield from table_lines(world, frame.q, frame.q, frame.visits.sum(axis=1), "those most visited")
    yield []
    trial = try_greedy(world, frame.q, frame.settings)
    yield from grid_lines(world, frame.q, trial.path[0].state)
    yield from paragraph(trial.summary, lead=("Test: ", "bold"))
    if (cause := why_not_learning(frame)) not in ("", LOOPS):  # the test has said that
        yield from paragraph(cause, lead=("Note: ", "bold"))


def _planned_lines(frame: Frame, sweeps: SweepStatus, earlier: Iterable[Frame]) -> Iterator[PrintedLine]:
    world, model, planner = frame.world, model_of(frame.world), PLANNERS[frame.settings.algorithm]
    assert frame.v is not None
    if not (past := list(earlier)) and predicts(frame.settings):
        yield from (*prediction_lines(frame), [])
    elif not past:
        yield from table_lines(world, frame.q, frame.ranks, frame.v, "those of highest value")
        yield []
    for each in (*past, frame):
        assert each.v is not None
        if predicts(frame.settings) and not (past or world.layout):
            break  # it would be the same list again
        heading = f"V after {counted(each.cursor.episodes, 'sweep')}" if past else "V"
        yield from value_lines(world, each.v, each.ranks, int(model.start.argmax()), heading)
    if planner.arrows_are_greedy(frame.settings):
        yield from paragraph(
            "The arrows are greedy for V. They are not the policy that is evaluated.", "muted"
        )
    yield from paragraph(number(float(model.start @ frame.v)), lead=("The start's value: ", "bold"))
    if planner.heads_for == "best policy":
        yield from paragraph(try_greedy(world, frame.ranks, frame.settings).summary, lead=("Test: ", "bold"))
    going_on = f"Not converged yet: the largest change in sweep {sweeps.sweep:,} was {number(sweeps.change)}."
    if frame.step:
        yield from paragraph(
            sweeps.verdict or going_on, "bad" if sweeps.verdict and not sweeps.converged else ""
        )


def _described(settings: Settings) -> Iterator[str]:
    def setting_text(name: str, decay: str = "constant", floor: float = 0.0) -> str:
        value = shown(name, getattr(settings, name))
        start = f"{declared()[name].meta.title} {value if isinstance(value, str) else number(value)}"
        if decay == "constant":
            return start
        if decay == "visits":
            return "α 1/N" + (f", at least {number(floor)}" if floor else "")
        if decay == "inverse":
            return f"{start}/episode" + (f", at least {number(floor)}" if floor else "")
        return f"{start} → {number(floor)} ({decay})"

    if planner := PLANNERS.get(settings.algorithm):
        yield from map(
            setting_text, ("gamma", *planner.settings, *(["initial_q"] if settings.initial_q else []))
        )
        return
    yield setting_text("alpha", settings.alpha_decay, settings.alpha_floor)
    yield setting_text("gamma")
    if is_used("exploration", settings):
        yield setting_text(
            LEVEL_OF[settings.exploration], settings.exploration_decay, settings.exploration_floor
        )
    yield from map(setting_text, RULES[settings.algorithm].settings)
    if settings.initial_q:
        yield setting_text("initial_q")
    yield f"seed {settings.seed}"


def _update_lines(frame: Frame, hit: Hit) -> Iterator[PrintedLine]:
    where = f"at step {hit.step:,}, in {_unit(frame)} {frame.episode:,}"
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
    lines = frame.explanation.lines if frame.explanation else ()
    update = [{"phase": line.label, "text": line.text, "note": line.note} for line in lines]
    return {
        "world": frame.world.title,
        "settings": {
            name: shown(name, value) for name, value in msgspec.structs.asdict(frame.settings).items()
        },
        "steps": frame.step,
        "episodes": frame.cursor.episodes,
        "seconds": seconds,
        "test": None if predicts(frame.settings) and not frame.sweeps else _test_data(frame),
        "breakpoint": hit and {"step": hit.step, "conditions": hit.conditions, "update": update},
        **table_data(frame.world, frame.q),
        **({} if frame.v is None else {"v": frame.v}),
        **(prediction_data(frame) if predicts(frame.settings) else {}),
        **(_sweep_data(frame, frame.sweeps) if frame.sweeps else {}),
    }


def _test_data(frame: Frame) -> dict[str, Any]:
    trial = try_greedy(frame.world, frame.ranks, frame.settings)
    names = "summary", "loops", "mean_return", "mean_steps", "success_rate", "sampled", "margin"
    return {name: getattr(trial, name) for name in names} | {"best": trial.best and trial.best._asdict()}


def _sweep_data(frame: Frame, sweeps: SweepStatus) -> dict[str, Any]:
    best = best_actions(frame.ranks, frame.world.legal & frame.world.acts[:, None])
    return {
        "sweeps": frame.cursor.episodes,
        "converged": sweeps.converged,
        "largest_change": sweeps.change,
        "verdict": sweeps.verdict,
        "arrows": [np.flatnonzero(row).tolist() for row in best],
    }


def figure_frames(run: Run) -> Iterator[Frame]:
    """The earlier sweeps that a planner's preset shows as a figure, if it has one."""
    for sweep in run.page.page.figure if run.plans and run.page else ():
        if sweep < run.episodes:
            twin = run.fork()
            twin.go_to_end_of(sweep)
            yield twin.frame()
