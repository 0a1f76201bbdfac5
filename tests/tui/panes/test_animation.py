"""The agent's motions, frame by frame, on a clock that the test moves."""

import math
from functools import partial

import pytest

from qtui.agents import start
from qtui.envs.world import Event
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight
from qtui.tui.drawing.palette import palette_for
from qtui.tui.panes.animation import Animator
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.screen_diff import ScreenDiff

from support.boards import cells_in, pane_of


class Viewer:
    def __init__(self, run, size=(110, 18)):
        self.size = size
        self.now, self.debugger = 0.0, Debugger(run)
        self.animator = Animator(lambda: self.now)
        self.view_state = ViewState(animator=self.animator)
        self.look()

    def look(self):
        return pane_of(DrawContext(self.debugger.scene(), Insight(), self.view_state), self.size)

    def film(self, act, after=5.0):
        """Every frame from an action until the picture has settled."""
        self.now += after
        act()
        frames = [self.look()]
        while wait := self.animator.next_frame_in:
            self.now += wait
            frames.append(self.look())
        return frames


def track(frames, ink="agent"):
    """The top left corner of what has this ink, in each frame."""
    return [
        tuple(map(min, zip(*cells, strict=True)))
        for cells in (cells_in(frame, ink) for frame in frames)
        if cells
    ]


def moving(world, *actions):
    run = start(world)
    for action in actions[:-1]:
        run.move(action)
    return Viewer(run).film(lambda: run.move(actions[-1]))


def test_the_agent_glides_a_whole_cell_and_sets_off_in_the_first_frame():
    run = start("corridor")
    viewer = Viewer(run)
    ((start_x, _),) = track([viewer.look()])
    xs = [x for x, _ in track(viewer.film(lambda: run.move(1)))]
    assert start_x < xs[0]
    assert xs == sorted(xs)
    assert (len(set(xs)) >= 5, xs[-1] - start_x) == (True, 18)


def test_a_bump_leans_into_the_wall_and_comes_back():
    frames = moving("maze", 2, 2)
    xs = [x for x, _ in track(frames)]
    assert xs[0] < max(xs) > xs[-1]
    assert any("*" in str(frame) for frame in frames)
    assert "bumped" in str(frames[-1])


def test_a_fall_goes_over_the_edge_before_the_agent_is_back_at_the_start():
    frames = moving("cliffwalking", 0, 1, 1, 2)
    *falling, back = dict.fromkeys(track(frames))
    assert min(x for x, _ in falling) > back[0] + 9
    assert falling[-1][1] > falling[0][1] + 3
    assert all(word in str(frames[-1]) for word in ("✗", "-100"))


def test_a_goal_shows_its_reward_where_it_was_paid():
    frames = moving("corridor", 1, 1, 1, 1, 1)
    assert min(x for x, _ in cells_in(frames[-1], "won")) > 5 * 18
    assert "+1" in str(frames[-1])
    assert any("*" in str(frame) for frame in frames)


def test_a_slip_sets_out_the_way_that_was_chosen():
    run = start("frozenlake")
    while True:
        run.advance(steps=1)
        move = run.frame().effects.whole.move
        if (move.action, move.moved, move.event) == (2, 1, Event.NOTHING):  # right, but down
            break
    run.go_to(run.step - 1)
    viewer = Viewer(run)
    corners = track(viewer.film(viewer.debugger.next))
    assert max(x for x, _ in corners) > corners[-1][0]
    assert corners[-1][1] > corners[0][1]


def test_on_a_step_into_an_update_the_value_travels_to_the_cell_that_is_updated():
    run = start("corridor", q=[[0, 0.5]] * 6, epsilon=0)
    viewer = Viewer(run)
    observe, choose, act, target, update = (viewer.film(viewer.debugger.step_into) for _ in range(5))
    assert [len(frames) > 1 for frames in (observe, choose, act, target, update)] == [0, 0, 1, 1, 0]
    xs = [x for x, _ in track(target, "carried")]
    assert xs == sorted(xs, reverse=True)
    assert xs[0] > 18 > xs[-1]
    assert " 0.5" in str(target[len(target) // 2])


def test_the_last_frame_is_the_picture_that_there_would_be_with_no_animation():
    animated, still = (Viewer(start("frozenlake")) for _ in range(2))
    still.animator.enabled = False
    for _ in range(12):
        *_, last = animated.film(animated.debugger.next)
        (only,) = still.film(still.debugger.next)
        assert (last.characters, last.inks) == (only.characters, only.inks)


def test_going_back_is_not_animated():
    viewer = Viewer(start("cliffwalking"))
    viewer.debugger.go_to(5)
    viewer.look()
    assert len(viewer.film(viewer.debugger.previous)) == 1


@pytest.mark.parametrize(
    ("between_steps", "slow_link", "most"), [(0.1, False, 4), (0.03, False, 1), (5, True, 3)]
)
def test_it_thins_out_at_speed_and_on_a_slow_link(between_steps, slow_link, most):
    run = start("corridor")
    viewer = Viewer(run)
    viewer.animator.slow_link = slow_link
    run.move(1)
    viewer.look()
    assert len(viewer.film(lambda: run.move(1), between_steps)) <= most


@pytest.mark.parametrize(
    ("world", "actions", "size"),
    [
        ("corridor", [1] * 5, (200, 47)),
        ("cliffwalking", [0, 1, 2], (200, 47)),
        ("four-by-three", [3, 2], (120, 33)),
    ],
)
def test_a_whole_animated_step_takes_under_ten_kilobytes(world, actions, size):
    run, palette, diff = start(world), palette_for(True, "truecolor"), ScreenDiff(Abilities())
    viewer = Viewer(run, size)
    diff.reset(*size)

    def sent(canvas):
        rows = (
            "".join(palette.style(ink).render(text) for text, ink in canvas.runs(y)) for y in range(size[1])
        )
        diff.take("".join(f"\x1b[{y};1H{row}" for y, row in enumerate(rows, 1)))
        return len(diff.catch_up(math.inf))

    sent(viewer.look())
    for action in actions:
        assert 0 < sum(map(sent, viewer.film(partial(run.move, action)))) < 10_000
        assert sent(viewer.look()) == 0
