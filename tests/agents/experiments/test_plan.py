import io
import pickle

import pytest

from qtui.agents.experiments.plan import parse_list, parse_lists
from qtui.agents.experiments.study import set_up_study
from qtui.agents.setups import set_up
from qtui.envs.errors import InputError


def plan_of(world="cliffwalking", preset=None, **changes):
    return set_up_study(world, preset, None, changes).plans[0]


@pytest.mark.parametrize("text", ["0.1,0.5", "0.1, 0.5", " .1 .5 ", "0.1;0.5,", "[0.1, 0.5]", "0.1,0.5,0.10"])
def test_a_list_as_people_type_it(text):
    assert parse_list("alpha", text) == [0.1, 0.5]


@pytest.mark.parametrize(
    ("text", "values"), [("0,0.1", [0, 0.1]), ("0.1,0", [0.1, 0]), ("1,0,0.05", [1, 0, 0.05])]
)
def test_zero_is_a_value(text, values):
    assert parse_list("epsilon", text) == values


@pytest.mark.parametrize(("name", "text"), [("max_steps", "1,000"), ("alpha", "0,05")])
def test_a_comma_inside_a_number_is_refused(name, text):
    with pytest.raises(InputError, match="Commas separate"):
        parse_list(name, text)


@pytest.mark.parametrize(
    "text",
    [
        "algorithm q-learning,sarsa alpha 0.1,0.5",
        "--algorithm Q_Learning, Sarsa --alpha=0.1 0.5",
        "α: 0.1 , 0.5; algorithm = q-learning ,sarsa",
    ],
)
def test_several_lists_in_a_line(text):
    assert parse_lists(text) == {"algorithm": ["q-learning", "sarsa"], "alpha": [0.1, 0.5]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "Type each"), ("alpha", "Type each"), ("alpah 1", "'alpha'"), ("alpha 2", "from 0 to 1")],
)
def test_a_bad_line_says_why(text, message):
    with pytest.raises(InputError, match=message):
        parse_lists(text)


def test_every_combination_is_a_variant():
    plan = plan_of(alpha="0.1,0.5", algorithm="sarsa,q-learning")
    labels = ["Sarsa, α 0.1", "Sarsa, α 0.5", "Q-learning, α 0.1", "Q-learning, α 0.5"]
    assert [plan.label(variant) for variant in range(4)] == labels
    assert plan.swept == "alpha"
    assert plan_of(alpha="0.1,0.5", gamma="0.9,1").swept is None


def test_without_a_list_or_an_algorithm_it_is_a_duel():
    assert [v.algorithm for v in plan_of(alpha=0.3).variants] == ["q-learning", "sarsa"]
    assert [v.algorithm for v in plan_of(None, "cliff-sarsa").variants] == ["sarsa", "q-learning"]
    assert len(plan_of(algorithm="sarsa").variants) == 1


def test_options_override_a_figure():
    plan = plan_of(None, "Figure_8.2", planning_steps="1,2", gamma=0.5)
    assert [(v.planning_steps, v.gamma, v.alpha) for v in plan.variants] == [(1, 0.5, 0.1), (2, 0.5, 0.1)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"planning_steps": "0,5"}, "needs algorithm dyna-q"),
        ({"temperature": "1,2"}, "needs exploration boltzmann"),
        ({"alpha_floor": "0,0.1", "alpha": 0.5}, "needs a linear or exponential decay"),
        ({"seed": range(15), "max_steps": range(15)}, "225 variants"),
        ({"seed": 10**15}, "smaller seed"),
    ],
)
def test_pointless_or_oversized_plans_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        plan_of(**changes)


def test_a_list_for_a_worlds_option_is_told_what_to_do():
    with pytest.raises(InputError, match="compare once for each value"):
        set_up_study("maze", None, {"slip": "0,0.2"})


@pytest.mark.parametrize("listed", ["q-learning,monte-carlo,sarsa", "monte-carlo"])
def test_algorithms_share_the_defaults_of_the_one_that_needs_most_episodes(listed):
    plan, slowest = plan_of(algorithm=listed), set_up("cliffwalking", changes={"algorithm": "monte-carlo"})
    assert {variant.changed(algorithm="monte-carlo") for variant in plan.variants} == {slowest.settings}
    assert plan.episodes == slowest.episodes


@pytest.mark.parametrize("listed", ["q-learning,sarsa", "sarsa,q-learning"])
def test_with_equal_episodes_the_rule_with_needs_of_its_own_has_its_way(listed):
    assert {variant.alpha_decay for variant in plan_of("maze", algorithm=listed).variants} == {"exponential"}


@pytest.mark.parametrize(("given", "lengths"), [({}, [300, 300]), ({"decay_episodes": "50,900"}, [50, 900])])
def test_a_decay_fits_the_episodes_unless_its_length_is_given(given, lengths):
    plan = set_up_study("frozenlake", changes=given, episodes=300).plans[0]
    assert [variant.decay_episodes for variant in plan.variants] == lengths


def test_a_label_names_a_difference_that_was_only_implied():
    # The given ε is constant, and the temperature keeps the world's decay.
    plan = plan_of("frozenlake", exploration="epsilon-greedy,boltzmann", epsilon=0.2)
    assert "ε decay constant" in plan.label(0)
    assert "ε decay linear" in plan.label(1)


def test_a_plan_can_be_read_while_it_is_pickled():
    plan = set_up_study("cliffwalking", None, None, {}, 5, 10).plans[0]

    class Interrupted(pickle.Pickler):
        def persistent_id(self, part):
            if part is plan.world:
                assert plan.rivals == (0, 1)

    Interrupted(file := io.BytesIO()).dump(plan)
    assert pickle.loads(file.getvalue()).variants == plan.variants
