import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from qtui.envs.catalog import open_world
from qtui.tui.drawing.arrows import arrows
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import cell_number, fitted, short
from qtui.tui.drawing.plot import Series, draw_plot


@pytest.mark.parametrize(
    ("world", "state", "row", "width", "shown"),
    [
        ("frozenlake", 0, [0, 0, 1, 0], 1, "→"),
        ("cliffwalking", 0, [0, 0, 1, 0], 1, "↓"),
        ("frozenlake", 0, [2, 2, 2, 2], 3, ""),
        ("frozenlake", 0, [1, 0, 0, 1], 2, "←↑"),
        ("frozenlake", 0, [1, 0, 0, 1], 1, "="),
        ("frozenlake", 5, [0, 0, 1, 0], 1, ""),
        ("maximization-bias", 0, [0, 0, *[math.nan] * 8], 3, ""),
    ],
)
def test_an_arrow_is_never_a_lie(world, state, row, width, shown):
    assert arrows(open_world(world), state, row, width) == shown


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (-6.217, 6, "-6.22"),
        (-103.02, 5, "-103"),
        (0.59, 3, ".59"),
        (0.0003, 5, "3e-4"),
        (-0.0, 4, "0"),
        (1.2e9, 4, "1e9"),
    ],
)
def test_a_number_gives_up_decimals_to_fit_but_never_turns_into_zero(value, width, text):
    assert fitted(value, width, 2) == text


@given(st.floats(), st.integers(4, 9))
def test_any_number_fits(value, width):
    assert len(fitted(value, width, 3)) <= width


def test_large_numbers_are_shortened():
    assert [short(n) for n in (12.34, 9876, 66_092, 999_999, 5.83e7)] == [
        "12.3",
        "9876",
        "66.1k",
        "1M",
        "58.3M",
    ]


@given(st.text(), st.integers(0, 12), st.booleans())
def test_any_text_is_clipped_and_cannot_command_the_terminal(text, x, ascii_only):
    canvas = Canvas(12, 1, ascii_only=ascii_only)
    canvas.write(0, 0, "界" * 6)
    canvas.part(0, 0, 10).write(x, 0, text)
    row = "".join(canvas.characters[0])
    assert cell_len(row) == 12
    assert row.isprintable()
    assert row.isascii() or not ascii_only


def test_a_plot_puts_its_points_where_its_axes_say():
    canvas = Canvas(16, 4, ascii_only=True)
    draw_plot(canvas, [Series(np.array([0.0, 10]), np.array([0.0, 8]))], "t", on_click=lambda x: f"{x:g}")
    rows = str(canvas).split("\n")
    assert (rows[0][:5], len(rows[0])) == ("   8+", 16)
    assert rows[2][:6] in ("   0+_", "   0+.")
    assert rows[3] == "    +0 - t -- 10"
    assert (canvas.actions_at(5, 1), canvas.actions_at(15, 1)) == (["0"], ["10"])


@given(st.lists(st.floats(), min_size=1, max_size=9), st.integers(0, 30), st.integers(0, 9))
def test_any_values_can_be_plotted_in_any_room(values, width, height):
    canvas = Canvas(width, height)
    draw_plot(canvas, [Series(np.arange(float(len(values))), np.array(values))], "x")
    assert [len(row) for row in canvas.characters] == [width] * height


def test_values_off_the_scale_are_not_drawn_as_if_on_its_edge():
    canvas = Canvas(26, 5, ascii_only=True)
    draw_plot(canvas, [Series(np.arange(4.0), np.array([-500.0, -400, -2, -1]))], "t", y_range=(-10, 0))
    assert {row[5:12].strip() for row in str(canvas).split("\n")[:4]} == {""}


@pytest.mark.parametrize(("x", "y"), [(0, -8), (-8, 0), (3, 0)])
def test_a_box_that_starts_outside_its_canvas_is_not_drawn(x, y):
    canvas = Canvas(3, 3)
    canvas.part(x, y, 9, 9).box("Summary").write(0, 0, "text")
    assert not str(canvas).strip()


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (4e-12, 6, "≈0"),
        (0.0004, 5, ".0004"),
        (1234, 4, "1234"),
        (-1234, 4, ""),
        (1234, 3, ""),
        (12_345, 4, "12k"),
        (-1_234_567, 5, "-1.2M"),
    ],
)
def test_a_cell_shows_two_digits_or_none_and_no_exponent(value, width, text):
    assert cell_number(value, width, 2) == text


@given(st.floats(), st.integers(2, 9))
def test_any_number_fits_a_cell(value, width):
    assert len(cell_number(value, width, 3)) <= width
