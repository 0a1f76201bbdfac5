"""`qtui record`."""

import json

import pyte
import pytest
from PIL import Image, ImageSequence

from support.command_line import caller


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


def played(path):
    header, *events = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    screen = pyte.Screen(header["width"], header["height"])
    stream = pyte.Stream(screen)
    for _, _, output in events:
        stream.feed(output)
    return "\n".join(screen.display), [seconds for seconds, _, _ in events]


def test_a_cast_plays_to_the_end_of_the_test_and_is_the_same_each_time(qtui, tmp_path):
    line = "record corridor --size 80x24 --seconds 5 --out a.cast"
    assert qtui(line).status == 0
    text, times = played(tmp_path / "a.cast")
    assert "All 30 episodes are done. Test: reached the goal in 5 steps" in text
    assert times == sorted(times)
    assert 8 < times[-1] < 13
    first = (tmp_path / "a.cast").read_bytes()
    assert qtui(line).status == 0
    assert (tmp_path / "a.cast").read_bytes() == first


def test_a_planner_is_recorded_until_it_converges(qtui, tmp_path):
    assert (
        qtui("record corridor --algorithm value-iteration --size 80x24 --seconds 5 --out a.cast").status == 0
    )
    assert "0.656" in played(tmp_path / "a.cast")[0]


def test_a_gif_moves_and_stops_at_a_breakpoint(qtui, tmp_path):
    for _ in range(2):  # the second replaces the first
        assert qtui("record corridor --size 80x24 --zoom --out a.gif --break step==3").status == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.size == (80 * 9, 24 * 18)
        assert 3 < len({frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)}) < 20


def test_what_cannot_be_recorded_is_refused(qtui, tmp_path):
    (tmp_path / "cat.gif").write_bytes(b"GIF89a a cat")
    assert "not a recording that qtui wrote" in qtui("record --out cat.gif").refusal
    assert ".gif or .cast" in qtui("record --out a.mp4").refusal
    assert "from 80x24 to 240x70" in qtui("record --out a.gif --size 10x10").refusal
