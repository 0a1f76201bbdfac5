"""Blackjack's charts, and the pictures and maps of binned worlds."""

import re

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.exact.solver import solve
from qtui.envs.catalog import open_world
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.panes.view_state import ViewState, act
from qtui.tui.panes.world.diagrams import neighbour

from support.boards import cells_in, look_at, pane_of


def pane(run, size, view_state=None, **abilities):
    return pane_of(look_at(Debugger(run), view_state), size, **abilities)


def place_of(canvas, text):
    return next((line.index(text), y) for y, line in enumerate(str(canvas).splitlines()) if text in line)


def test_the_learned_chart_stands_beside_the_optimal_one():
    world = open_world("blackjack")
    q = solve(world, 1.0).q.copy()
    q[world.state_names.index("16 v 10")] = 1, 0
    canvas = pane(start("blackjack", q=q), (88, 22), ViewState(state=0))
    rows = {found[2]: found for found in re.finditer(r"([HS✗ ]{40,})(\d\d)([HS✗ ]{40,})", str(canvas))}
    # Sutton & Barto, Figure 5.2, with the dealer's ace first.
    assert rows["16"][1].replace(" ", "") == "HSSSSSHHHS✗" + "HSSSSSHHHH"
    assert rows["18"][3].replace(" ", "") == "HSSSSSSSHH" * 2
    assert canvas.actions_at(*place_of(canvas, "S✗"))[-1] == act("select", world.state_names.index("16 v 10"))


def test_the_hand_says_which_card_came():
    run = start("blackjack")
    while not (
        run.cursor.episode_step
        and re.fullmatch(r"\d+", (after := run.world.place(run.cursor.state)).split()[0])
    ):
        run.advance(steps=1)
    before = run.world.place(run.update.experience.state).removeprefix("soft ").replace("natural", "21")
    total, card = re.search(r"hit on (\d+), got (\w+)", str(pane(run, (88, 22)))).groups()
    assert total == before.split()[0]
    assert (int(total) + int(card.replace("A", "1")) - int(after.split()[0])) in (0, 10)


def test_the_map_has_position_across_and_velocity_up():
    q = np.zeros((4, 3, 3))
    q[3, 2, 2] = q[0, 0, 0] = 1
    canvas = pane(start("mountaincar", options={"bins": [4, 3]}, q=q.reshape(12, 3)), (80, 20))
    right, left = place_of(canvas, "→"), place_of(canvas, "←")
    assert (right[0] > left[0], right[1] < left[1]) == (True, True)
    assert [canvas.actions_at(*at)[-1] for at in (right, left)] == [act("select", 11), act("select", 0)]


def test_rewinding_shows_the_observation_of_that_step():
    run = start("mountaincar")
    seen = []
    for _ in range(30):
        run.advance(steps=1)
        seen.append(re.search(r"position .* (-0\.\d{3})", str(pane(run, (88, 22))))[1])
    run.go_to(12)
    assert len(set(seen)) > 10, "not only the middles of bins"
    assert f" {seen[11]} " in str(pane(run, (88, 22)))


def test_the_cart_and_the_pole_follow_the_observation():
    run = start("cartpole")
    while not run.episodes:
        run.move(1)  # pushing right tips the pole to the left
    lines = str(canvas := pane(run, (88, 22), ascii_only=True)).splitlines()
    cart, _ = place_of(canvas, "o=o")
    assert next(line.index("\\") for line in lines if "\\" in line) < cart
    assert "fell" in lines[-1]


@pytest.mark.parametrize(
    ("name", "options"),
    [("blackjack", {}), ("mountaincar", {"bins": [1, 300]}), ("cartpole", {}), ("Pendulum-v1", {"bins": 6})],
)
def test_the_agent_is_in_sight_at_every_size(name, options):
    run = train(name, options=options, steps=0)
    for size in (46, 10), (40, 10), (88, 22), (150, 36), (200, 47), (30, 6):
        for abilities in {}, {"ascii_only": True}, {"shaded": False}:
            canvas = pane(run, size, **abilities)
            assert (
                cells_in(canvas, "agent")
                or size == (30, 6)
                or run.world.place(run.cursor.state) in str(canvas)
            )
            assert str(canvas).isascii() or "ascii_only" not in abilities


def test_arrow_keys_move_as_the_diagram_is_drawn():
    def moved(world, name, *way):
        return world.place(neighbour(world, world.state_names.index(name), *way))

    cards, pole = open_world("blackjack"), open_world("cartpole")
    assert [moved(cards, "9 v 10", *way) for way in ((-1, 0), (10, 0), (0, 1))] == [
        "10 v 10",
        "4 v 10",
        "soft 12 v A",
    ]
    assert [moved(pole, "1,2,3,7", *way) for way in ((-1, 0), (1, 0), (0, 1))] == [
        "1,2,3,7",
        "1,2,3,6",
        "1,2,4,7",
    ]
