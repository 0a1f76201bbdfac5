"""An MDP in the world pane, as a graph and as a list."""

import random
import re

import pytest

from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.drawing.palette import palette_for
from qtui.tui.panes.view_state import ViewState, act
from qtui.tui.panes.views import view_names

from support.boards import drawn, look_at
from support.mdps import ROBOT, STUDENT, mdp, rows_text


def after(text, steps, view_state=None):
    debugger = Debugger(Run.start(mdp(text), Settings(epsilon=1.0, gamma=0.9)))
    for _ in range(steps):
        debugger.next()
    return look_at(debugger, view_state)


def place_of(canvas, text):
    return next((line.index(text), y) for y, line in enumerate(str(canvas).split("\n")) if text in line)


def arcs_in(canvas):
    """Each label of a graph, with the boxes that its arc leaves and enters, as a reader would follow them."""
    lines = str(canvas).split("\n")
    right = lines[1].index("╮")
    lines = [line[1:right] for line in lines]  # the world pane alone
    names = next(line for line in lines if re.search(r"│ *o? +s0 ", line))
    boxes = {x: found[1] for found in re.finditer(r"│[ o]*(s\d)[^│]*", names) for x in range(*found.span())}
    middle, arcs = lines.index(names), set()
    for y, line in enumerate(lines):
        for found in re.finditer(r"[╭╰┏┗][─━│┃]*[ \[(](a\d (?:\d+% )?\+\d+)[ \])][─━│┃]*[╮╯┓┛]", line):
            between = lines[y + 1 : middle] if y < middle else lines[middle + 1 : y]
            ends = found.start(), found.end() - 1
            start, end = sorted(ends, key=lambda x: any(row[x] in "▼▲" for row in between))
            arcs.add((boxes[start], found[1], boxes[end]))
    return arcs


@pytest.mark.parametrize("seed", range(12))
def test_every_arc_of_a_graph_joins_the_right_states_under_the_right_label(seed):
    chooser, rows = random.Random(seed), []
    states = [f"s{number}" for number in range(chooser.randint(2, 4))]
    for state in states:
        for action in ["a0", "a1"][: chooser.randint(1, 2)]:
            targets = chooser.sample(states, chooser.randint(1, 2))
            for target in targets:
                rows.append([state, action, target, 1 / len(targets), len(rows) + 1])
    written = {(s, f"{a} {'50% ' if p < 1 else ''}+{r}", target) for s, a, target, p, r in rows}
    assert arcs_in(drawn(after(rows_text("s0", *rows), 3), (200, 50))) == written


def test_a_small_mdp_is_a_graph_even_in_the_smallest_terminal():
    context = after(ROBOT, 0)
    canvas = drawn(context, (80, 24))
    for text in ("o high", "search 80% +3", "search 60% -3", "recharge 0"):
        assert text in str(canvas)
    assert canvas.actions_at(*place_of(canvas, "recharge 0"))[-1] == act("select", 1, 2)
    assert str(drawn(context, (80, 24), ascii_only=True)).isascii()


def test_the_latest_step_is_bracketed():
    text = str(drawn(after(rows_text("a", ["a", "go", "b", 1, 2], ["b", "stop", "c", 1, 0]), 1)))
    assert all(part in text for part in ("[go +2]", "(stop 0)", "o b"))


def test_what_does_not_fit_is_a_list():
    text = str(drawn(after(STUDENT, 0, ViewState(state=3)), (80, 24)))
    assert re.search(r"pub +┬ 20% +\+1 . class 1", text)
    assert "of 5 states" in text


def test_the_list_and_the_table_follow_the_agent():
    rows = [[f"s{n}", f"to {n + 1}", f"s{n + 1}", 1, n] for n in range(500)]
    text = str(drawn(after(rows_text("s0", *rows), 60), (80, 24)))
    assert re.search(r"s59 +─\[to 60\].*\+59 ▶ s60", text)
    assert re.search(r"▶s59 +to 60 +\[", text)


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
def test_every_view_is_drawn_in_inks_that_exist(size):
    context, palette = after(STUDENT, 30), palette_for(True, "truecolor")
    for view in view_names(context):
        context.view_state.view = view
        canvas = drawn(context, size)
        assert all(palette.style(ink) for row in canvas.inks for ink in row)
        assert "class 2" in str(canvas)


def test_a_backup_names_its_successors():
    debugger = Debugger(Run.start(mdp(ROBOT), Settings(algorithm="value-iteration", gamma=0.9)))
    debugger.next()
    assert "s' = high, low" in str(drawn(look_at(debugger)))
