"""pyte is the judge: what `ScreenDiff` sends must look the same as what Textual wrote."""

import math

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.screen_diff import ScreenDiff

WIDTH, HEIGHT = 12, 4
STYLES = ["0", "1", "1;4", "3;7", "31", "1;92;44", "39;49", "7;38;5;200", "38;2;1;2;3;48;2;0;7;38", "4;103"]

runs = st.tuples(st.sampled_from(STYLES), st.text("ab  →", min_size=1, max_size=3))
strips = st.tuples(st.integers(1, HEIGHT), st.integers(1, 3), st.lists(runs, max_size=3))
frames = st.lists(strips, min_size=1, max_size=5)


def written(frame):
    return "".join(
        f"\x1b[{row};{column}H" + "".join(f"\x1b[{pen}m{text}\x1b[0m" for pen, text in runs)
        for row, column, runs in frame
    )


def looks(data):
    screen = pyte.Screen(WIDTH, HEIGHT)
    pyte.ByteStream(screen).feed(data)
    cells = (screen.buffer[y][x] for y in range(HEIGHT) for x in range(WIDTH))
    return [c.bg if c.data == " " and not (c.reverse or c.underscore) else c for c in cells]


def diff_of(frame="", **abilities):
    diff = ScreenDiff(Abilities(**abilities))
    diff.reset(WIDTH, HEIGHT)
    diff.take(frame)
    return diff


@given(st.lists(st.tuples(frames, st.sampled_from([None, 1, 40, math.inf])), max_size=8))
def test_the_terminal_ends_as_textual_drew_it_however_frames_are_skipped_or_cut(history):
    diff, sent = diff_of(), b""
    for frame, budget in history:
        diff.take(written(frame))
        sent += diff.catch_up(budget) if budget else b""
    sent += diff.catch_up(math.inf)
    assert looks(sent) == looks("".join(written(frame) for frame, _ in history).encode())


def test_only_what_changed_is_sent():
    diff = diff_of("\x1b[2;1H\x1b[1mstep 10\x1b[0m")
    diff.catch_up(math.inf)
    diff.take("\x1b[2;1H\x1b[1mstep 11\x1b[0m\x1b[1;1H")
    assert diff.catch_up(math.inf) == b"\x1b[2;7H\x1b[1m1\x1b[0m\x1b[1;1H"
    diff.take("\x1b[2;1H\x1b[1mstep 11\x1b[0m")
    assert diff.catch_up(math.inf) == b""


def test_urgent_rows_go_first_and_the_others_take_turns():
    diff, shown = diff_of(), []
    for number in range(3):
        diff.take(
            "".join(
                f"\x1b[{row};1H{letter}" for row, letter in enumerate(["abcD", "efgH", "ijkL"][number], 1)
            )
        )
        shown.append(diff.catch_up(1, first={3}))
    assert [bytes(c for c in data if c in b"abcDefgijkL") for data in shown] == [b"Da", b"f", b"Lk"]


def test_wide_characters_and_accents_keep_their_columns():
    diff = diff_of("\x1b[1;1H地図e\u0301x")
    sent = diff.catch_up(math.inf)
    diff.take("\x1b[1;6Hy")
    assert looks(sent + diff.catch_up(math.inf)) == looks("地図e\u0301y".encode())


def test_ascii_is_one_cell_for_one_cell():
    assert diff_of("\x1b[1;1H╭→地é▃╳!", ascii_only=True).catch_up(math.inf).startswith(b"\x1b[1;1H+>? e +!")


@pytest.mark.parametrize(
    ("depth", "pen", "sent"),
    [
        ("256", "48;2;18;18;18", "48;5;233"),
        ("256", "38;2;250;1;1", "38;5;196"),
        ("standard", "38;2;0;128;128;48;2;255;255;255", "36;107"),
        ("none", "1;38;2;255;0;0;48;2;0;0;0", "1"),
        ("none", "38;2;0;0;0;48;2;255;255;255", "7"),
    ],
)
def test_colours_are_brought_within_the_terminals(depth, pen, sent):
    assert f"\x1b[{sent}mx".encode() in diff_of(f"\x1b[1;1H\x1b[{pen}mx", depth=depth).catch_up(math.inf)
