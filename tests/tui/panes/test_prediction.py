"""A policy that is only evaluated is shown beside its true values, and claims nothing greedy."""

import re

import pytest

from qtui.agents import start
from qtui.agents.run.duel import Duel
from qtui.envs.errors import InputError
from qtui.tui.commands.catalog import COMMANDS
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.panes.view_state import ViewState
from qtui.tui.panes.views import view_names

from support.boards import drawn, look_at, pane_of

SIZES = pytest.mark.parametrize("size", [(80, 24), (120, 36)])
ALGORITHMS = "td-0", "td-lambda", "mc-prediction"


@SIZES
@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "policy-evaluation"])
def test_the_table_has_v_beside_the_true_value(algorithm, size):
    run = start("random-walk", algorithm=algorithm, initial_q=0.5)
    text = str(drawn(look_at(Debugger(run)), size))
    assert re.search(r"1 A +0\.500 +0\.167 +0\.333", text)
    assert "error 0.236" in text  # √(10 / 36 / 5)
    assert not re.search("best|route|greedy policy", text)


def test_the_grid_has_the_true_values():
    context = look_at(Debugger(start("random-walk", algorithm="td-0")))
    assert re.search(r"true 0\.167?.*true 0\.33.*true 0\.667?.*true 0\.83", str(pane_of(context, (100, 12))))


@SIZES
@pytest.mark.parametrize("world", ["random-walk", "frozenlake", "maximization-bias"])
@pytest.mark.parametrize("rival", ["mc-prediction", "q-learning"])
def test_no_view_beside_a_rival_claims_a_best_policy_for_it(rival, world, size):
    debugger = Debugger(Duel.split(start(world, algorithm="td-lambda"), algorithm=rival))
    debugger.go_to(40)
    for view in view_names(look_at(debugger)):
        context = look_at(debugger, ViewState(view=view))
        assert "best" not in str(drawn(context, size)).splitlines()[0]
        assert "route" not in str(pane_of(context, size))


def test_there_is_nothing_to_test():
    with pytest.raises(InputError, match="no greedy policy"):
        Debugger(start("random-walk", algorithm="td-0")).test()


@pytest.mark.parametrize(("algorithm", "hint"), [("td-0", ""), ("q-learning", "test")])
def test_the_footer_offers_a_test_only_where_there_is_one(algorithm, hint):
    assert COMMANDS["test"].hint(look_at(Debugger(start("random-walk", algorithm=algorithm)))) == hint
