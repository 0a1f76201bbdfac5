"""What `qtui train` prints of a policy that is evaluated: V beside the true values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qtui.agents.exact.arrows import state_value_error
from qtui.agents.exact.solver import Solution
from qtui.agents.fixed_policy import finite_values
from qtui.agents.notation import number
from qtui.agents.timeline.frame import Frame
from qtui.envs.errors import InputError
from qtui.tui.cli.printing import PrintedLine, page, paragraph
from qtui.tui.cli.table_print import ABRIDGED_ROWS, MOST_ROWS, decimals_for, left_out
from qtui.tui.drawing.numbers import fitted

_WIDTH = 9  # of a value


def _truth(frame: Frame) -> Solution | str:
    """The true values, or why they are not known."""
    try:
        return finite_values(frame.world, frame.settings)
    except InputError as error:
        return str(error)


def prediction_lines(frame: Frame) -> Iterator[PrintedLine]:
    assert frame.v is not None
    world, truth, visits = frame.world, _truth(frame), frame.visits.sum(axis=1)
    states = acting = np.flatnonzero(world.acts)
    if len(acting) > MOST_ROWS:
        interest = np.abs(frame.v) if frame.sweeps else visits
        states = np.sort(acting[np.argsort(-interest[acting], kind="stable")[:ABRIDGED_ROWS]])
    values = {"V": frame.v}
    if not isinstance(truth, str):
        values |= {"true": truth.values, "error": frame.v - truth.values}
    decimals = decimals_for(frame.v[states])
    columns = [
        [name, *(fitted(each, _WIDTH, decimals) for each in column[states])]
        for name, column in values.items()
    ]
    if not frame.sweeps:
        columns.append(["visits", *(f"{count:,}" for count in visits[states])])

    names, measure = (
        ["state", *(world.place(state)[:30] or str(state) for state in states.tolist())],
        page(0).measure,
    )
    widths = [max(_WIDTH, *map(len, column)) + 2 for column in columns]
    for row, (name, *cells) in enumerate(zip(names, *columns, strict=True)):
        yield [
            (name + " " * (max(map(measure, names)) - measure(name)), "muted" if row else "bold"),
            ("".join(map(str.rjust, cells, widths)), "" if row else "bold"),
        ]
    yield from left_out(
        len(states), len(acting), "those of largest value" if frame.sweeps else "those most visited"
    )
    yield []
    if isinstance(truth, str):
        yield from paragraph(truth, "muted")
    else:
        yield from paragraph(number(state_value_error(world, frame.v, truth)), lead=("RMS error: ", "bold"))


def prediction_data(frame: Frame) -> dict[str, Any]:
    """The fields that `--json` gains. They are null where the true values are not known."""
    truth = _truth(frame)
    if isinstance(truth, str) or frame.v is None:
        return {"true_v": None, "error": None}
    return {"true_v": truth.values, "error": state_value_error(frame.world, frame.v, truth)}
