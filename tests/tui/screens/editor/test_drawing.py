import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.envs.catalog import BUILT_IN, open_world
from qtui.envs.errors import InputError
from qtui.envs.maps.reading import parse_map
from qtui.envs.maps.writing import needs_toml
from qtui.tui.screens.editor.applying import edited_world, grid_of, rescued_world, save_map
from qtui.tui.screens.editor.drawing import UNDO_DEPTH, Drawing

REFUSALS = {
    "taxi": "more than the agent's cell",
    "blackjack": "no grid",
    "mountaincar": "no grid",
    "cartpole": "no grid",
    "maximization-bias": "no grid",
}


def room():
    return Drawing(parse_map("SFFF\nFFFF\nFFFF\nFFFG"), (0, 0))


def test_a_stroke_has_no_gaps_and_is_undone_at_once():
    drawing = room()
    drawing.move_to((1, 0))
    drawing.paint_to((1, 9))
    drawing.paint_to((3, 1))
    painted = ("SFFF", "####", "FF#F", "F#FG")
    assert drawing.grid.rows == painted
    drawing.undo()
    assert (drawing.changed, drawing.cursor) == (False, (1, 0))
    drawing.redo()
    assert drawing.grid.rows == painted
    with pytest.raises(InputError, match="Nothing to redo"):
        drawing.redo()


def test_painting_what_is_there_is_no_step_to_undo():
    drawing = room()
    drawing.brush = "S"
    drawing.paint()
    with pytest.raises(InputError, match="Nothing to undo"):
        drawing.undo()


def test_undo_is_bounded():
    drawing = room()
    for stroke in range(UNDO_DEPTH + 5):
        drawing.end_stroke()
        drawing.brush = "#H"[stroke % 2]
        drawing.paint()
    assert len(drawing.earlier) == UNDO_DEPTH


def test_a_reward_passes_over_starts_walls_and_cliffs():
    drawing = Drawing(parse_map("SF#CFG"), (0, 0))
    drawing.brush = -2.0
    drawing.paint_to((0, 4))
    assert drawing.grid.rows == ("SA#CAG",)
    assert [drawing.grid.reward_of(letter) for letter in "AC"] == [-2, -100]


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_world_can_be_drawn_on_or_says_why_not(name):
    world = open_world(name)
    if name in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[name]):
            grid_of(world)
    else:
        edited = edited_world(world, grid_of(world), guest=False)
        assert (edited.shape, edited.actions, edited.time_limit) == (
            world.shape,
            world.actions,
            world.time_limit,
        )


def test_an_edited_world_no_longer_claims_to_be_the_built_in_one():
    lake = open_world("frozenlake", {"is_slippery": False})
    once = edited_world(lake, grid_of(lake).with_cell(0, 1, "#"), guest=False)
    twice = edited_world(once, grid_of(once).with_cell(0, 2, "#"), guest=False)
    assert (twice.name, twice.title, twice.options) == ("frozenlake (edited)", "FrozenLake (edited)", {})
    assert twice.model.next_state[0, 2, 0] == 0


def test_guests_have_few_starts_beside_a_cliff():
    world, grid = open_world("corridor", {"length": 11}), parse_map("SSSSSSSSSCG")
    assert edited_world(world, grid, guest=False).model
    with pytest.raises(InputError, match="at most 8 starts"):
        edited_world(world, grid, guest=True)


def test_an_interrupted_drawing_without_a_start_gets_the_old_one():
    world = open_world("corridor")
    drawing = Drawing(grid_of(world), (0, 0))
    assert rescued_world(world, drawing) is None
    drawing.paint_to((0, 2))
    assert rescued_world(world, drawing).layout.cells == ("S##FFG",)


places = st.tuples(st.integers(0, 3), st.integers(0, 3))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([*"#HCGSF", -1.0, 0.25, 1e9]), places), max_size=8))
def test_any_drawing_comes_back_from_its_file_and_undoes_to_nothing(tmp_path_factory, strokes):
    drawing = room()
    for drawing.brush, place in [*strokes, ("S", (0, 0))]:
        drawing.end_stroke()
        drawing.paint_to(place)
    path = tmp_path_factory.getbasetemp() / ("drawn.toml" if needs_toml(drawing.grid) else "drawn.txt")
    save_map(drawing.grid, path)
    assert parse_map(open_world(path).map_text) == drawing.grid
    while drawing.earlier:
        drawing.undo()
    assert not drawing.changed
