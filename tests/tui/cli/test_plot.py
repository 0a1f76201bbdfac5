"""`--plot` on train and solve."""

import re

import numpy as np
import pytest
from matplotlib.image import imread

from support.command_line import caller


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


def texts_in(path):
    return re.findall(r"<!-- (.*?) -->", path.read_text(encoding="utf-8"))


def test_the_cliff_is_drawn_with_its_values_and_its_route(qtui, tmp_path):
    assert qtui("solve cliffwalking --gamma 1 --plot a.svg").status == 0
    texts = texts_in(tmp_path / "a.svg")
    assert any("route 13 steps" in text for text in texts)
    # The top left corner alone is 14 steps from the goal. The start and two other cells are 13.
    assert (texts.count("-14"), texts.count("-13")) == (1, 3)


def test_the_route_runs_along_the_edge(qtui, tmp_path):
    assert qtui("train cliffwalking --plot a.png").status == 0
    pixels = imread(tmp_path / "a.png")[..., :3]
    route, cliff = (
        np.isclose(pixels, np.array(colour) / 255, atol=0.01).all(axis=2)
        for colour in ((213, 94, 0), (201, 101, 95))
    )
    cliff_rows = np.flatnonzero(cliff.mean(axis=1) > 0.5)
    assert 0 < cliff_rows[0] - route.sum(axis=1).argmax() < len(cliff_rows)


@pytest.mark.parametrize("world", ["taxi", "blackjack", "cartpole", "maximization-bias"])
def test_any_world_can_be_drawn_before_it_is_learned_and_the_picture_replaced(qtui, tmp_path, world):
    assert qtui(f"train {world} --episodes 0 --plot a.pdf").status == 0
    first = (tmp_path / "a.pdf").read_bytes()
    assert qtui(f"train {world} --episodes 3 --plot a.pdf").status == 0
    assert (tmp_path / "a.pdf").read_bytes() != first


def test_a_wrong_name_is_refused_before_any_work(qtui, tmp_path):
    (tmp_path / "mine.png").write_text("a photograph")
    assert "not a picture that qtui wrote" in qtui("solve corridor --plot mine.png").refusal
    assert ".png, .svg or .pdf" in qtui("train --plot a.jpg").refusal
    assert "would write over the table" in qtui("train --csv a.svg --plot a.svg").refusal
