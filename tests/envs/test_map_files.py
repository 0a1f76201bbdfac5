from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import CellRules, GridMap
from qtui.envs.maps.reading import MAX_BYTES, parse_map

from support.world_values import start_value

MAPS = Path(__file__).parent / "maps"
LAKE = GridMap(rows=("SFFH", "FHFF", "FFFG"))
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def read_map(path):
    return parse_map(open_world(path).map_text)


@pytest.mark.parametrize(
    "path", [*sorted(MAPS.glob("lake*")), MAPS / "titled.txt"], ids=lambda path: path.name
)
def test_a_lake_however_it_was_saved(path):
    assert read_map(path) == LAKE


@pytest.mark.parametrize(
    "text",
    [
        "SFFH\rFHFF\rFFFG",
        "o..h\n-H--\n...t",
        "S F F H\nF H F F\nF F F G",
        "S\u00a0F\u00a0F\u00a0H\nF H F F\nF F F G",
        'sep=,\n,,,,\n,"S","F","F","H",\n,"F","H","F","F",\n,"F","F","F","G",',
        "| S | F | F | H |\n| F | H | F | F |\n| F | F | F | G |",
        "\tSFFH\n\t\tFHFF\nFFFG",
        '"SFFH",\n"FHFF",\n"FFFG"',
        "# my lake\nversion 2\n\nSFFH\nFHFF\nFFFG",
        'Lake ("mine")\nSFFH\nFHFF\nFFFG',
        "```text\nSFFH\nFHFF\nFFFG\n```",
        "desc = [  # mine\n  'SFFH',  # it's the top\n  'FHFF',\n  'FFFG',\n]",
        "('SFFH', 'FHFF', 'FFFG')",
        'np.array([["S","F","F","H"], ["F","H","F","F"], ["F","F","F","G"]])',
        "[[b'S' b'F' b'F' b'H']\n [b'F' b'H' b'F' b'F']\n [b'F' b'F' b'F' b'G']]",
        'MAP = ["SFFH", "FHFF", "FFFG"]',
        "\ufeffmap = '''\r\n  sffh\r\n  fhff\r\n  fffg'''\r\n",
    ],
)
def test_a_lake_however_it_was_pasted(text):
    assert parse_map(text) == LAKE


@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("lake.txt", 0.9, 0.6561),
        ("corridor.txt", 0.9, 0.6561),
        ("one-column.txt", 0.9, 0.9),
        ("two-starts.txt", 0.9, 0.8145),
        ("four-by-three.toml", 1, 0.7453),
    ],
)
def test_start_values(name, gamma, value):
    world = open_world(str(MAPS / name))
    assert start_value(world, gamma) == pytest.approx(value, abs=5e-5)
    assert world.notes == ()


def test_options_override_the_file():
    world = open_world(MAPS / "four-by-three.toml", {"slip": 0, "max_steps": 9})
    assert start_value(world, 1) == pytest.approx(1 - 4 * 0.04)
    assert (world.time_limit, world.options) == (9, {"slip": 0, "max_steps": 9})


def test_an_unreachable_goal_opens_with_a_note():
    assert open_world(MAPS / "unreachable-goal.txt").notes == ("No goal can be reached from the start.",)


def test_own_letters_in_any_case():
    grid = parse_map('map = "sx$G"\n[cells.x]\nreward = 2\n[cells."$"]\nends = true')
    assert grid == GridMap(rows=("SX$G",), cells={"X": CellRules(reward=2), "$": CellRules(ends=True)})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bad-letter.txt", "bad-letter.txt': line 2, column 2: 'X' is not a cell"),
        ("bad-no-start.txt", "no start"),
        ("bad-ragged.txt", "line 2, column 3: this row has 2 cells but the first has 3"),
        ("", "Cannot read"),
    ],
)
def test_bad_files(name, message):
    with pytest.raises(InputError, match=message):
        read_map(MAPS / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n\n", "empty"),
        ("\n\n  S F\r\n  x G", "line 4, column 3: 'x' is not a cell"),
        ("SXYZ\nSFFG", "line 1, column 2: 'X'.*title"),
        ("SF\x1b\nFFG", r"line 1, column 3: '\\x1b'"),
        ("SFF\nFFFG", "line 2, column 4: this row has 4"),
        ("S,,G\n,F,F", "line 1, column 3: this cell is empty"),
        ("SFFH FHFF FFFG", "line 1, column 5: a gap"),
        ("#S #\n#G #", "line 1, column 3: a gap"),
        ('["SF", FF, "FG"]', "line 1, column 8: 'F' is outside the quotes"),
        ('["SF",\n "FX"]', "line 2, column 4: 'X'"),
        ('slip = 0.1\nmap = """\nSF\nFX\n"""', "line 4, column 2: 'X'"),
        ('map = ["SF", "FX"]', "row 2 of map, column 2: 'X'"),
        ('map = "SG"\nslop = 0.1', "line 2: Unknown key 'slop'. Did you mean 'slip'"),
        ('map = "SG"\nslip = nan', "line 2: slip must be a number from 0 to 1"),
        ('map = "SG"\nslip = 0\nSlip = 1', "differ only in letter case"),
        ('map = "SG"\ngoal_reward = inf', "goal_reward must be a number"),
        ('map = "SG"\nslip = 0,2', "line 2, column 9"),
        ('map = "SG"\nwind = [1]', "line 2: wind has 1 numbers but the map has 2 columns"),
        ('map = "SG"\nactions = ["lefft"]', "Did you mean 'left'"),
        ('map = "SG"\nactions = ["up", "UP"]', "twice"),
        ('map = "SG"\n[cells.G]\nreward = 2', "'G' is taken"),
        ('map = "SG"\n[cells.X]\nrewrd = 2', "Did you mean 'reward'"),
        ('[cells.X]\nreward = 2\nmap = "SXG"', "map belongs above"),
        ('map = "SG"\ncells = 3', r"such as \[cells.X\]"),
        ("map = 3", "needs its grid"),
        pytest.param("map = " + "[" * 5000, "nested", id="deep"),
        pytest.param("S" * 257, "too many columns", id="wide"),
        pytest.param("S," * 257, "too many columns", id="wide table"),
        pytest.param("S\n" * 257, "line 257, column 1: .*too many rows", id="tall"),
        pytest.param(repr(["S"] * 257), "too many rows", id="tall list"),
        pytest.param("(#" * 500_000, "too many columns", id="comments"),
    ],
)
def test_a_wrong_map_gets_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text)


@pytest.mark.parametrize(
    ("data", "message"),
    [("SG".encode("utf-16"), "Save the file as UTF-8"), (b" " * (MAX_BYTES + 1), "2 MB")],
    ids=["UTF-16", "huge"],
)
def test_unreadable_files(tmp_path, data, message):
    (tmp_path / "map.txt").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_map(tmp_path / "map.txt")


def test_the_largest_map_opens():
    world = map_world(parse_map("\n".join(["S" + "F" * 255, *["F" * 256] * 254, "F" * 255 + "G"])))
    assert (world.shape, world.time_limit, world.notes) == ((65536, 4), 4 * 65536, ())


@st.composite
def grids(draw):
    width = draw(st.integers(1, 5))
    rows = draw(st.lists(st.text("SFGH#C", min_size=width, max_size=width), min_size=1, max_size=5))
    return ("S" + rows[0][1:], *rows[1:])


@seeded
@given(
    grids(),
    st.sampled_from(["", " ", ",", "; ", "\t", "|"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n  "]),
    st.sampled_from([str.lower, str.upper]),
)
def test_formatting_never_changes_a_map(rows, between, line_end, case):
    assert parse_map(case(line_end.join(map(between.join, rows)))).rows == rows


@seeded
@given(grids(), st.data())
def test_a_wrong_letter_is_found_wherever_it_is(rows, data):
    row, column = data.draw(st.integers(0, len(rows) - 1)), data.draw(st.integers(0, len(rows[0]) - 1))
    cells = [list(letters) for letters in rows]
    cells[row][column] = data.draw(st.sampled_from("xZ0ßé\0["))
    with pytest.raises(InputError, match=f"line {row + 1}, column {2 * column + 1}: "):
        parse_map("\n".join(map(",".join, cells)))


@seeded
@given(
    st.sampled_from(
        [path.read_text("utf-8") for path in sorted(MAPS.glob("[!.]*"))]
        + ['wind = [0, 1]\nactions = ["up"]\nmap = ["SX", "CG"]\n[cells.X]\nreward = 1\nends = true']
    ),
    st.lists(
        st.tuples(st.integers(0, 99), st.integers(0, 3), st.text("SG\n\"'[]=,#.1x\x1b\u2028", max_size=3))
    ),
)
def test_a_damaged_map_opens_or_gets_a_printable_message(text, damage):
    for place, lost, added in damage[:4]:
        place %= len(text) + 1
        text = text[:place] + added + text[place + lost :]
    try:
        result = map_world(parse_map(text))
    except InputError as error:
        result = str(error)
    if isinstance(result, str):
        assert result.isprintable()
    else:
        assert result.model.probability.sum(axis=2) == pytest.approx(1)


def test_a_markdown_tables_rule_is_never_taken_for_floor():
    assert parse_map("| S | F |\n|---|:-:|\n| F | G |").rows == ("SF", "FG")
    with pytest.raises(InputError, match=r"(?i)line 2.*Markdown"):
        parse_map("|S|F|\n|-|-|\n|F|G|")


ROOM = ("#####", "#SFF#", "#F#G#", "#####")


@pytest.mark.parametrize(
    ("text", "legend"),
    [
        ("#####\n#S  #\n# #G#\n#####", ""),
        ("My small room\n\n  #####  \r\n  #S  #\r\n  # #G#  \r\n  #####", ""),
        ("# # # # #\n# S     #\n#   # G #\n# # # # #", ""),
        ('map = """\n#####\n#S  #\n# #G#\n#####\n"""', ""),
        ("wwwww\nwa--w\nw-wgw\nWWWWW", "w:wall,a:start"),
        ("█████\n█S  █\n█ █E█\n█████", "█:wall, E:Goal"),
        ("+---+\n|S  |\n| oG|\n+---+", "+:wall,-:wall,|:wall,o:wall"),
        ("11111\n12001\n10131\n11111", "1:wall,0:floor,2:start,3:goal"),
        ("1 1 1 1 1\n1 S 0 0 1\n1 0 1 G 1\n1 1 1 1 1", "1:wall,0:floor"),
        ("-1,-1,-1,-1,-1\n-1,1,0,0,-1\n-1,0,-1,10,-1\n-1,-1,-1,-1,-1", "-1:wall,0:floor,1:start,10:goal"),
        ("1.0 1.0 1.0 1.0 1.0\n1. 2. 0. 0. 1.\n1 0e+00 1 3 1\n1 1 1 1 1", "1:wall,0:floor,2:start,3:goal"),
        (
            "maze = np.array([[1,1,1,1,1],  # 1 is a wall\n [1,2,0,0,1], [1,0,1,3,1], [1,1,1,1,1]])",
            {1: "wall", 0: "floor", 2: "start", 3: "goal"},
        ),
        ('["#####", "#S  #", "# #G#", "#####"]', "space:floor"),
        ('legend = "x:wall"\nmap = ["xxxxx", "xa..x", "x.xGx", "xxxxx"]', "a:start"),
    ],
)
def test_a_maze_in_another_alphabet(text, legend):
    assert parse_map(text, {"legend": legend}) == GridMap(rows=ROOM)


def test_an_opening_in_a_side_wall_is_floor():
    assert parse_map("####\n S #\n#G  \n####").rows == ("####", "FSF#", "#GFF", "####")


@pytest.mark.parametrize(
    ("text", "legend", "message"),
    [
        ("0 0 1\n1 0 0", "", r"--set 'legend=0:\?,1:\?' with .*wall.* type S and G"),
        ("[[0., -1.], [0., 0.]]", "", r"legend=0:\?,-1:\?'"),
        ("www\na-g", "w:wall", r"line 2, column 1: 'a' .*legend=w:wall,a:\?'"),
        ("0 0 1\n1 0 0", "0:floor,1:wall", "no start: type S into a cell, and G"),
        ("#####\n#S G#\n# #\n#####", "", "line 3, column 4: this row has 3 cells"),
        ("0,unknown,1\nS,0,G", "0:floor,1:wall", "line 1, column 3: 'u' is not a cell"),
        ("SG", "1:wal", "Did you mean 'wall'"),
        ("SG", "1:?", "Choose from: start, floor"),
        ("SG", "1:wall,1:floor", "two meanings"),
        ("SG", "wall", "legend must be pairs"),
    ],
)
def test_a_refused_maze_is_told_what_to_add(text, legend, message):
    with pytest.raises(InputError, match=message):
        parse_map(text, {"legend": legend})


def test_a_legend_is_an_option_beside_the_rules(tmp_path):
    (tmp_path / "maze.txt").write_text("2 0 0 3")
    world = open_world(tmp_path / "maze.txt", {"legend": "0:floor,2:start,3:goal", "goal_reward": 2})
    assert start_value(world, 0.9) == pytest.approx(2 * 0.81)
