"""With no options, each algorithm learns. benchmarks/defaults.py has the whole survey."""

from pathlib import Path

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import RULES
from qtui.agents.exact.goals import best_success_rate, shortest_path
from qtui.agents.exact.policies import assess
from qtui.agents.experiments.book import BOOK
from qtui.agents.experiments.study import set_up_study
from qtui.agents.presets import PRESETS
from qtui.agents.run.run import Run
from qtui.agents.setups import set_up

from support.runs import trained

SEEDS = 10
MAPS = Path(__file__).with_name("maps")
HARD_TO_PLEASE = "sarsa", "double-q", "n-step-sarsa", "sarsa-lambda", "monte-carlo"
DRY = {"is_slippery": False}


def greedy(world, options=None, seeds=SEEDS):
    return [
        assess(run.world, run.q, run.settings.max_steps) for run in trained(seeds, world, options=options)
    ]


@pytest.mark.parametrize(
    ("world", "options", "steps"),
    [
        ("corridor", None, 5),
        ("corridor", {"length": 20}, 19),
        ("corridor", {"length": 100}, 99),
        ("cliffwalking", None, 13),
        ("frozenlake", DRY, 6),
        ("frozenlake8x8", DRY, 14),
        ("windy", None, 15),
        ("maze", None, 14),
    ],
)
def test_the_shortest_path(world, options, steps):
    assert np.mean([result.mean_steps == pytest.approx(steps) for result in greedy(world, options)]) >= 0.9


@pytest.mark.parametrize(("world", "best"), [("frozenlake", 0.7442), ("frozenlake8x8", 0.9132)])
def test_nearly_the_best_success_rate_on_ice(world, best):
    results = greedy(world)
    assert np.mean([result.success_rate >= 0.95 * best for result in results]) >= 0.9


@pytest.mark.parametrize(
    ("world", "options", "best"),
    [
        ("cliffwalking-slippery", None, -64.709),
        ("cliffwalking", {"is_slippery": True}, -64.709),
        ("four-by-three", None, 0.7453),
        ("taxi", None, 7.93),
    ],
)
def test_nearly_the_best_return(world, options, best):
    assert [result.mean_return for result in greedy(world, options, 3)] == pytest.approx([best] * 3, rel=0.03)


@pytest.mark.parametrize("options", [{}, {"size": 12, "p": 0.9}, DRY, DRY | {"size": 20}, DRY | {"size": 64}])
def test_random_lakes(options):
    for run in trained(2, "randomlake", options=options):
        limit = run.settings.max_steps
        assert assess(run.world, run.q, limit).success_rate >= 0.9 * best_success_rate(run.world, limit)


@pytest.mark.parametrize(
    "rows",
    [
        ["SFFF", "FHFH", "FFFG"],
        ["SFFFF", "HHHHF", "FFFFF", "FHHHH", "FFFFG"],
        ["SFFFFFFFFF", "#########F", "FFFFFFFFFF", "F#########", "FFFFCCFFFF", "FFFFFFFFFG"],
        ["S" + "F" * 39, *["F" * 40] * 38, "F" * 39 + "G"],
    ],
    ids=["small", "narrow", "winding", "large"],
)
def test_map_files(rows, tmp_path):
    (tmp_path / "map.txt").write_text("\n".join(rows))
    for seed in range(3):
        run = train(tmp_path / "map.txt", seed=seed)
        result = assess(run.world, run.q, run.settings.max_steps)
        assert (result.success_rate, result.mean_steps) == pytest.approx(
            (1, shortest_path(run.world)), rel=0.01
        )


def results_of(world, algorithm, seeds, options=None):
    setup = set_up(world, None, options, {"algorithm": algorithm})
    for seed in range(2000, 2000 + seeds):  # none that the defaults were tuned on
        run = Run.start(setup.world, setup.settings.changed(seed=seed))
        run.warm_up()
        run.advance(episodes=setup.episodes)
        yield assess(run.world, run.q, run.settings.max_steps)


@pytest.mark.parametrize("algorithm", HARD_TO_PLEASE)
@pytest.mark.parametrize("world", ["cliffwalking", "windy", "maze"])
def test_other_rules_reach_the_goal(world, algorithm):
    assert sum(result.success_rate >= 0.9 for result in results_of(world, algorithm, 10)) >= 9


@pytest.mark.parametrize("algorithm", ["sarsa", "n-step-sarsa", "monte-carlo"])
def test_other_rules_drive_the_taxi(algorithm):
    assert min(result.mean_return for result in results_of("taxi", algorithm, 3)) >= 5


@pytest.mark.parametrize(
    ("name", "algorithm", "seeds"),
    [
        *(("maze20.txt", algorithm, 1 if algorithm == "monte-carlo" else 2) for algorithm in HARD_TO_PLEASE),
        *(("lake40.txt", algorithm, 2) for algorithm in ("q-learning", "sarsa", "double-q")),
    ],
)
def test_other_rules_cross_large_maps(name, algorithm, seeds):
    assert min(result.success_rate for result in results_of(MAPS / name, algorithm, seeds)) >= 0.9


def test_a_large_slippery_lake():
    (result,) = results_of("randomlake", "q-learning", 1, {"size": 20, "seed": 1})
    assert result.success_rate >= 0.9 * 0.0967


@pytest.mark.parametrize("algorithm", RULES)
def test_the_cliff_has_the_defaults_of_its_slips_and_not_of_its_name(algorithm):
    for slips, name, other in (
        (True, "cliffwalking", "cliffwalking-slippery"),
        (False, "cliffwalking-slippery", "cliffwalking"),
    ):
        one = set_up(name, None, {"is_slippery": slips}, {"algorithm": algorithm})
        another = set_up(other, changes={"algorithm": algorithm})
        assert (one.settings, one.episodes) == (another.settings, another.episodes)


@pytest.mark.parametrize("world", ["cliffwalking", "taxi", "randomlake", MAPS / "maze20.txt"])
def test_every_algorithm_is_set_the_same_problem(world):
    each = [set_up(world, changes={"algorithm": algorithm}).settings for algorithm in RULES]
    assert len({(settings.gamma, settings.max_steps) for settings in each}) == 1


def test_a_given_step_size_and_epsilon_do_not_decay():
    settings = start("maze", algorithm="monte-carlo", alpha=0.3, epsilon=0.2).settings
    assert (settings.alpha_decay, settings.exploration_decay, settings.initial_q) == (
        "constant",
        "constant",
        0,
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_an_algorithm_changes_nothing_else_in_a_preset(preset):
    lesson, changed = set_up(preset=preset), set_up(preset=preset, changes={"algorithm": "monte-carlo"})
    assert changed.settings == lesson.settings.changed(algorithm="monte-carlo")
    assert changed.episodes == PRESETS[preset].episodes  # even in a planner's, which counts sweeps


@pytest.mark.parametrize("preset", [*PRESETS, *BOOK])
def test_lessons_and_figures_take_no_schedule_or_optimism_from_the_defaults(preset):
    asked = (BOOK.get(preset) or PRESETS[preset]).settings
    plain = {"alpha_decay": "constant", "exploration_decay": "constant", "initial_q": 0}
    for variant in set_up_study(preset=preset).plans[0].variants:
        assert all(getattr(variant, name) == asked.get(name, value) for name, value in plain.items())
