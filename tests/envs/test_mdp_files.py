import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.agents import train
from qtui.agents.exact.solver import solve
from qtui.agents.run.run import Run
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.saving.tables import load_table, save_table
from qtui.agents.settings import Settings
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError

from support.mdps import ROBOT, STUDENT, mdp, rows_text


@pytest.mark.parametrize(
    ("text", "gamma", "values"),
    [
        (STUDENT, 1, {"phone": 6, "class 1": 6, "class 2": 8, "class 3": 10}),
        (ROBOT, 0.9, {"high": 25.4237, "low": 22.8814}),
    ],
)
def test_optimal_values(text, gamma, values):
    world = mdp(text)
    best = np.nanmax(solve(world, gamma).q[world.acts], axis=1)
    assert dict(zip(world.state_names, best, strict=False)) == pytest.approx(values, abs=5e-5)
    assert world.notes == ()


def test_a_state_has_only_the_actions_that_it_lists():
    world = mdp(ROBOT)
    assert [action.name for action in world.actions_in(0)] == ["search", "wait"]
    assert world.legal.tolist() == [[True, True, False], [True, True, True]]
    assert mdp(STUDENT).acts.tolist() == [True] * 4 + [False]


def test_actions_that_all_states_share_are_columns_in_whatever_order_they_come():
    world = mdp(
        rows_text(
            "a", ["a", "x", "b", 1, 1], ["a", "y", "b", 1, 2], ["b", "y", "a", 1, 3], ["b", "x", "a", 1, 4]
        )
    )
    assert ([action.name for action in world.actions], world.own_actions) == (["x", "y"], {})
    assert world.model.reward[..., 0].tolist() == [[1, 2], [4, 3]]


def test_numbers_fractions_and_several_starts():
    rows = [2, 1, 10, "1/3", 1], [2, 1, 10, "1/3", 5], [2, 1, 1, "1/3", 0], [1, 1, 0, 1, -3]
    world = mdp(rows_text("x", *rows).replace('"x"', '{ 1 = 0.25, 2 = "3/4" }\ngamma = 1'))
    assert (world.state_names, world.gamma) == (("0", "1", "2", "10"), 1)
    assert solve(world, 1).start_value == pytest.approx(0.25 * -3 + 0.75 * (1 + 5 - 3) / 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '"class 2", 0.4',
            '"class 2", 0.3',
            r"line 10: .*'pub' in 'class 3' add up to 0.9, not 1.*10, 11, 12",
        ),
        ('"quit", "class 1"', '"quit", "clas 1"', "line 4: 'clas 1' has no rows.*Did you mean 'class 1'"),
        ('"quit", "class 1"', '"quit", "Class1"', "line 4: .*Did you mean 'class 1'"),
        ('"scroll", "phone"', '"scroll", "phoen"', "line 3: .*Did you mean 'phone'"),
        ('"study", "asleep"', '"study", "aslep"', "line 9: .*Did you mean 'asleep'"),
        ('["class 2", "sleep"', '["clsas 2", "sleep"', "line 7: no row leads to .*Did you mean 'class 2'"),
        ("transitions", 'ends = ["asleep"]\ntransitions', None),
        ('"quit", "class 1"', '"quit", "class 4"', None),
        ("transitions = [", "ends = []\ntransitions = [", "line 8: 'asleep' .* is not in ends"),
        ("transitions", 'ends = ["phone"]\ntransitions', "line 2: 'phone' ends .* line 4"),
        (
            "transitions = [",
            'transitions = [ # [\n["phone", "quit", "class 1", 1, 0],',
            "line 5: .*repeats line 3",
        ),
        ("0.2, 1]", "0.2]", r"line 10: a row is \[state"),
        ("0.2, 1]", "-0.2, 1]", "line 10: a probability"),
        ("0.2, 1]", "0.2, nan]", "line 10: a reward"),
        ('"quit"', '"\\u001b[2J"', "line 4: a name"),
        ('start = "class 1"', 'start = "class"', "line 1: Unknown state 'class'"),
        ('start = "class 1"', 'start = "asleep"', "line 1: .*cannot start there"),
        ('start = "class 1"', "start = { phone = 0.5 }", "line 1: .*add up to 0.5"),
        ('start = "class 1"', "", 'needs a start, such as: start = "phone"'),
        ("transitions", "gamma = 2\ntransitions", "line 2: gamma must be"),
        ("transitions", "gama = 1\ntransitions", "line 2: .*Did you mean 'gamma'"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    assert old in STUDENT
    if message is None:
        assert mdp(STUDENT.replace(old, new, 1)).shape[1] == 2
        return
    with pytest.raises(InputError, match=message):
        mdp(STUDENT.replace(old, new, 1))


@pytest.mark.parametrize(
    "names", ["ABC", ["s1", "s2", "s12"], ["roomA", "roomB", "roomC"], ["0,0", "0,1", "1,1"]]
)
def test_names_in_a_series_are_not_slips(names):
    rows = [names[0], "go", names[1], 1, 0], [names[1], "go", names[2], 1, 1]
    assert mdp(rows_text(names[0], *rows)).state_names == tuple(names)


def test_an_action_with_many_outcomes_takes_each_as_often_as_it_should():
    rows = [["hub", "go", f"s{number}", f"{number}/210", number] for number in range(1, 21)]
    run, seen = Run.start(mdp(rows_text("hub", *rows)), Settings()), np.zeros(21)
    for _ in range(3000):
        run.advance(steps=1)
        seen[round(run.update.experience.reward)] += 1
    expected = 3000 * np.arange(21) / 210
    assert (np.abs(seen - expected) <= 4 * np.sqrt(expected)).all()


def test_a_state_that_cannot_be_reached_gets_a_note():
    world = mdp(rows_text("here", ["here", "go", "out", 1, 0], ["island", "go", "out", 1, 0]))
    assert world.notes == ("'island' cannot be reached from the start.",)


def test_too_large_a_table_is_refused_with_the_choice_to_split():
    rows = [["hub", "go", f"s{number}", "1/2001", 0] for number in range(2001)]
    with pytest.raises(InputError, match=r"line 3: 2,002 states .* 2,001 outcomes"):
        mdp(rows_text("hub", *rows))


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.integers(0, len(STUDENT)), st.integers(0, 8), st.text("\n\"'[]{}=,#.1x\x1b", max_size=3))
def test_a_damaged_file_opens_or_gets_a_printable_message(place, lost, added):
    try:
        result = mdp(STUDENT[:place] + added + STUDENT[place + lost :]).model.probability.sum(axis=2)
    except InputError as error:
        result = str(error)
    assert result.isprintable() if isinstance(result, str) else result == pytest.approx(1)


def test_names_last_through_a_saved_run_and_a_table(tmp_path):
    (tmp_path / "robot.toml").write_text(ROBOT.replace("\n", "\r\n"), "utf-8-sig", newline="")
    run = train(tmp_path / "robot.toml", steps=50)
    save_run(run, tmp_path / "robot.qtui")
    (tmp_path / "robot.toml").unlink()
    world = open_run(tmp_path / "robot.qtui").world
    assert (world.state_names, world.own_actions) == (("high", "low"), run.world.own_actions)
    save_table(world, run.q, tmp_path / "q.csv")
    assert (tmp_path / "q.csv").read_text().splitlines()[-1].startswith("1,(low),recharge,")
    np.testing.assert_array_equal(load_table(tmp_path / "q.csv", world), run.q)


@pytest.mark.parametrize(
    "text",
    [
        '{"low": {"recharge": 5, "wait": 4, "search": 3}, "high": [1, 2]}',
        ",wait,recharge,search\nlow,4,5,3\nhigh,2,,1",
        "state,action,q\nhigh,wait,2\nlow,search,3\nlow,wait,4\nlow,recharge,5\nhigh,search,1",
    ],
)
def test_a_table_by_names(tmp_path, text):
    (tmp_path / "q").write_text(text)
    np.testing.assert_array_equal(load_table(tmp_path / "q", mdp(ROBOT)), [[1, 2, np.nan], [3, 4, 5]])


class Forks(gymnasium.Env):
    """State 0 has actions 0 and 2, and state 1 only action 1."""

    def __init__(self, bonus=0):
        self.observation_space = self.action_space = gymnasium.spaces.Discrete(3)
        self.P = {0: {0: [(1, 2, 1, True)], 2: [(1, 1, 0, False)]}, 1: {1: [(1, 2, 4, True)]}}
        self.bonus = bonus

    def reset(self, *, seed=None, options=None):
        self.s = 0
        return 0, {}

    def step(self, action):
        _, self.s, reward, ends = self.P[self.s][action][0]
        return self.s, reward + self.bonus, ends, False, {}


@pytest.fixture
def forks():
    gymnasium.register("Forks-v0", Forks)
    yield "Forks-v0"
    del gymnasium.registry["Forks-v0"]


def test_a_gymnasium_table_whose_states_have_different_actions(forks, tmp_path):
    world = open_world(forks)
    assert [[action.name for action in world.actions_in(state)] for state in (0, 1)] == [["0", "2"], ["1"]]
    expected = [[1, 2, np.nan], [4, np.nan, np.nan]]
    np.testing.assert_array_equal(solve(world, 0.5).q[:2], expected)
    np.save(tmp_path / "q.npy", [[1, 0, 2], [0, 4, 0], [0, 0, 0]])  # by the environment's own numbers
    np.testing.assert_array_equal(load_table(tmp_path / "q.npy", world)[:2], expected)


def test_it_learns_through_step_if_that_table_is_wrong(forks):
    run = train(forks, options={"bonus": 1}, episodes=30, alpha=1, alpha_decay="constant", gamma=0.5)
    assert run.world.model is None
    np.testing.assert_array_equal(run.q[:2], [[2, 3.5, np.nan], [5, np.nan, np.nan]])
