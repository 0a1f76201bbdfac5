"""Every kind of run, through the presenter's protocol: as a viewer's picture, and as a copy."""

import asyncio
import socket
from pathlib import Path

import numpy as np
import pytest

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.setups import set_up
from qtui.agents.user_rules.loading import load_rule
from qtui.envs.catalog import BUILT_IN
from qtui.tui.debugger.analysis import Analysis
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState
from qtui.tui.serving.presenting.copies import packed_copy, unpacked_copy
from qtui.tui.serving.presenting.protocol import Sender, write_message
from qtui.tui.serving.presenting.slides import Slide, shared_view
from qtui.tui.serving.viewers.feed import PresenterFeed
from qtui.tui.serving.viewers.picture import Display, Picture
from qtui.tui.terminal.abilities import Abilities

EXAMPLES = Path(__file__).parents[3] / "examples"
ALGORITHMS = [*RULES, *PLANNERS]


def started(world, algorithm=None):
    run = set_up(world).start()
    if algorithm:
        run.change(algorithm=algorithm)
    return run


async def assert_viewers_see_the_same(timeline):
    debugger = Debugger(timeline)
    debugger.go_to(30)
    debugger.step_into()
    scene, view_state = debugger.scene(), ViewState(steers=False, state=1)
    *_, insight = Analysis(timeline.fork).insights(scene.frame, Interest(), Insight(), lambda wanted: None)
    ours, theirs = socket.socketpair()
    _, writer = await asyncio.open_unix_connection(sock=ours)
    slide = Slide(shared_view(view_state))
    write_message(writer, Sender().changes(scene=scene, insight=insight, slide=slide, studies={}))
    feed = await PresenterFeed.opened(theirs)
    (picture := Picture(feed, Display((100, 30), Abilities(), dark=True))).draw()
    feed.close()
    writer.close()

    own = Canvas(100, 30, shaded=True)
    draw_board(own, DrawContext(scene, insight, view_state), (), lambda command: False, "following")
    assert str(picture.canvas).splitlines()[:28] == str(own).splitlines()[:28]


@pytest.mark.parametrize("world", [*BUILT_IN, EXAMPLES / "mdps" / "machine.toml"], ids=str)
async def test_viewers_see_every_world(world):
    await assert_viewers_see_the_same(started(world))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
async def test_viewers_see_every_algorithm(algorithm):
    await assert_viewers_see_the_same(started("four-by-three", algorithm))


async def test_viewers_see_a_duel():
    await assert_viewers_see_the_same(started("cliffwalking").side_by_side())


def assert_a_copy_goes_on_alike(timeline):
    timeline.go_to(60)
    copy = unpacked_copy(packed_copy(timeline.fork(), 40, 1_000_000))
    assert (copy.step, copy.frame().furthest) == (40, 40)
    for step in (40, 90, 7):
        copy.go_to(step), timeline.go_to(step)
        for ours, theirs in zip(copy.frame().sides, timeline.frame().sides, strict=True):
            np.testing.assert_array_equal(ours.q, theirs.q)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_copy_goes_on_and_rewinds_as_the_presenters_run_does(algorithm):
    assert_a_copy_goes_on_alike(started("four-by-three", algorithm))


def test_a_duel_is_copied_with_its_changes():
    run = started("cliffwalking")
    run.go_to(10)
    run.change(alpha=0.9)
    assert_a_copy_goes_on_alike(run.side_by_side())


@pytest.mark.parametrize("file", ["my_q_learning.py", "accumulating_traces.py"])
def test_the_hosts_own_rule_is_copied(file):
    assert_a_copy_goes_on_alike(started("cliffwalking", load_rule(EXAMPLES / "rules" / file)))


def test_a_copy_keeps_to_a_guests_history_and_names_no_file():
    run = started(EXAMPLES / "maps" / "lake.txt")
    for step in range(1, 50):
        run.go_to(step)
        run.checkpoint()
    budget = 5 * run.history.checkpoints[0].size
    data = packed_copy(run.fork(), 49, budget)
    assert unpacked_copy(data).history.size <= budget
    assert str(EXAMPLES).encode() not in data


def test_a_live_world_is_not_copied():
    assert packed_copy(started("cartpole").fork(), 0, 1_000_000) == b""
