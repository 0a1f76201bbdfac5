from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import OWN_LETTERS, CellRules, GridMap
from qtui.envs.maps.reading import parse_map
from qtui.envs.maps.writing import needs_toml, to_text, to_toml
from qtui.envs.world import Event

from support.world_values import outcomes

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
PAYS = {"S": -1, "F": -1, "G": 7, "H": -3, "C": -50, "X": 2, "$": 5}


@st.composite
def maps(draw):
    width = draw(st.integers(1, 4))
    rows = draw(st.lists(st.text("SFFGH#CX$", min_size=width, max_size=width), min_size=1, max_size=4))
    return GridMap(
        rows=(*rows[:-1], "S" + rows[-1][1:]),
        cells={"X": CellRules(reward=2), "$": CellRules(reward=5, ends=True)},
        step_reward=-1,
        goal_reward=7,
        hole_reward=-3,
        cliff_reward=-50,
        slip=draw(st.sampled_from([0, 0.3, 1])),
        wind=draw(st.just(()) | st.tuples(*[st.integers(-2, 2)] * width)),
        actions=tuple(draw(st.permutations(["up", "down", "left", "right"]))[: draw(st.integers(0, 4))]),
    )


def walked(grid, row, column, down, right):
    """The rules of a map for one move, a cell at a time."""
    cells = {(r, c): letter for r, letters in enumerate(grid.rows) for c, letter in enumerate(letters)}
    down -= grid.wind[column] if grid.wind else 0
    place = (row, column)
    for rows, columns in [(0, right)] + [(np.sign(down), 0)] * abs(down):
        ahead = (place[0] + rows, place[1] + columns)
        place = place if cells.get(ahead, "#") == "#" else ahead
    letter = cells[place]
    reward = -1 if place == (row, column) else PAYS[letter]
    ends_in = [each for each in cells if cells[each] == "S"] if letter == "C" else [place]
    return [((r * len(grid.rows[0]) + c, reward, letter in "GH$"), 1 / len(ends_in)) for r, c in ends_in]


@seeded
@given(maps())
def test_the_table_agrees_with_walking_the_map(grid):
    world = map_world(grid)
    assert world.acts.tolist() == [letter in "SFX" for letter in "".join(grid.rows)]
    for state in np.flatnonzero(world.acts):
        for action, (_, (down, right)) in enumerate(world.actions):
            expected = Counter()
            ways = {
                (down, right): 1 - grid.slip,
                (right, down): grid.slip / 2,
                (-right, -down): grid.slip / 2,
            }
            for move, chance in ways.items():
                for result, share in walked(grid, *divmod(state, len(grid.rows[0])), *move):
                    expected[result] += chance * share
            assert outcomes(world, state, action) == pytest.approx(dict(+expected))


@seeded
@given(maps())
def test_a_written_map_reads_back_the_same(grid):
    assert parse_map(to_toml(grid)) == grid


def test_plain_text_is_written_only_when_nothing_is_lost():
    plain = parse_map("o.\n#T")
    assert (needs_toml(plain), to_text(plain)) == (False, "SF\n#G\n")
    with pytest.raises(InputError, match=r"slip, own letters.*\.toml"):
        to_text(plain.with_rules({"slip": 0.1}).with_reward(0, 1, 3))


def test_one_row_has_left_and_right_only():
    assert [action.name for action in parse_map("SG").moves] == ["left", "right"]
    assert [action.name for action in parse_map("S\nG").moves] == ["left", "down", "right", "up"]


@pytest.mark.parametrize(("reward", "event"), [(1, Event.GOAL), (0, Event.END), (-1, Event.HOLE)])
def test_an_own_ending_is_judged_by_its_reward(reward, event):
    world = map_world(GridMap(rows=("SX",), cells={"X": CellRules(reward=reward, ends=True)}))
    assert (world.model.event[0, 1, 0], world.layout.rewards) == (event, {"X": reward})


def test_too_many_starts_to_fall_back_to():
    with pytest.raises(InputError, match="can have 15 starts; it has 256"):
        map_world(GridMap(rows=("S" * 256, *["C" * 256] * 255)))


def test_editing_returns_a_new_map():
    grid = parse_map("SF\nFG")
    assert grid.with_cell(0, 1, "h").with_cell(1, 0, "o").rows == ("SH", "SG")
    assert grid.rows == ("SF", "FG")
    with pytest.raises(InputError, match="no start"):
        map_world(grid.with_cell(0, 0, "F"))


def test_rewards_share_letters_and_free_them():
    grid = parse_map("SFFFG").with_reward(0, 1, 5).with_reward(0, 2, 5).with_reward(0, 3, -2)
    assert (grid.rows, grid.cells) == (("SAABG",), {"A": CellRules(reward=5), "B": CellRules(reward=-2)})
    assert grid.with_cell(0, 3, "#").cells == {"A": CellRules(reward=5)}
    assert grid.with_reward(0, 1, 0).with_reward(0, 2, 0).with_reward(0, 3, 0) == parse_map("SFFFG")


def test_a_rewarded_goal_still_ends_and_leaves_the_others_alone():
    assert parse_map("SG").with_reward(0, 1, 4) == GridMap(rows=("SG",), goal_reward=4)
    world = map_world(parse_map("GSG").with_reward(0, 2, 4))
    assert [outcomes(world, 1, action) for action in (0, 1)] == [{(0, 1, True): 1}, {(2, 4, True): 1}]


def test_running_out_of_letters():
    grid = parse_map("S" + "F" * 99)
    for column in range(1, len(OWN_LETTERS) + 1):
        grid = grid.with_reward(0, column, column)
    assert parse_map(to_toml(grid)) == grid
    with pytest.raises(InputError, match="use one of them again"):
        grid.with_reward(0, 99, -1)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda grid: grid.with_cell(0, -1, "F"), "no cell 0,-1"),
        (lambda grid: grid.with_cell(0, 1, "X"), "'X' is not a cell"),
        (lambda grid: grid.with_cell(0, 1, ""), "is not a cell"),
        (lambda grid: grid.with_reward(0, 0, 1), "A start or a wall"),
        (lambda grid: grid.with_reward(0, 1, float("nan")), "reward must be a number"),
    ],
)
def test_bad_edits(edit, message):
    with pytest.raises(InputError, match=message):
        edit(parse_map("SFG"))
