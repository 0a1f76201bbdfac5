"""Charts count episodes in whole numbers, and a picture holds all of its caption."""

import numpy as np
from matplotlib.image import imread

from qtui.agents.experiments.charts import curve_chart
from qtui.agents.experiments.study import compare
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.chart import draw_chart
from qtui.tui.drawing.chart_image import save_picture


def chart_of(episodes):
    return curve_chart(compare("corridor", runs=2, episodes=episodes, jobs=1), 100)


def test_the_axis_runs_from_the_first_episode_to_the_last():
    canvas = Canvas(60, 12)
    draw_chart(canvas, chart_of(1000))
    axis = next(line for line in str(canvas).splitlines() if "└" in line)
    assert axis.replace("─", " ").split() == ["└1", "episode", "1000"]


def test_a_picture_marks_only_whole_episodes(tmp_path):
    save_picture(tmp_path / "a.svg", "", "", [chart_of(4)])
    text = (tmp_path / "a.svg").read_text()
    assert ("<!-- 2 -->" in text, "<!-- 2.5 -->" in text) == (True, False)


def test_a_long_caption_stays_inside_the_picture(tmp_path):
    caption = " · ".join(["exploration decay exponential", "x" * 130] * 4)
    save_picture(tmp_path / "a.png", "A very long name of a map " * 6, caption, [chart_of(4)])
    pixels = imread(tmp_path / "a.png")
    edges = pixels[:2], pixels[-2:], pixels[:, :2], pixels[:, -2:]
    assert all(np.all(edge == 1) for edge in edges)
