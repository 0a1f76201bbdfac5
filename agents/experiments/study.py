"""From what a user asks for to plans, and the way to chart their results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from qtui.agents.algorithms import PLANNERS
from qtui.agents.defaults import defaults_for
from qtui.agents.experiments.book import BOOK, Charting, measured_chart
from qtui.agents.experiments.charts import usual_charts
from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.plan import Plan, decaying_over, duel, parse_list, usual_length, variants_of
from qtui.agents.experiments.results import Results
from qtui.agents.presets import PRESETS
from qtui.agents.run.run import Run
from qtui.agents.saving.policy_files import read_policy
from qtui.agents.settings import parse_count
from qtui.agents.setups import set_up
from qtui.agents.user_rules.naming import with_rules_loaded
from qtui.envs.errors import InputError, unknown
from qtui.envs.world import World

USUAL_RUNS = 100
USUAL_LIVE_RUNS = 10
_MOST_SWEEPS = 2000
_LIST = re.compile(r"[-\w.]+(, *[-\w.]+)+")


@dataclass(frozen=True)
class Study:
    """All that one `qtui compare` does: its plans, and how to chart their results."""

    title: str
    plans: tuple[Plan, ...]
    charts: Charting


def set_up_study(
    world: Any = None,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    changes: Mapping[str, Any] | None = None,
    runs: Any = None,
    episodes: Any = None,
    steps: Any = None,
    measure: str | None = None,
) -> Study:
    """The study that these options ask for.

    Each change is a value or a list. With no list and no algorithm, it is Q-learning against Sarsa.
    """
    preset = (preset or "").strip().lower().replace("_", "-")
    if preset and preset not in BOOK and preset not in PRESETS:
        raise unknown("preset", preset, [*BOOK, *PRESETS])
    figure = BOOK.get(preset)
    try:
        setup = set_up(world or figure.world, None, options) if figure else set_up(world, preset, options)
    except InputError as error:
        if any(isinstance(value, str) and _LIST.fullmatch(value) for value in (options or {}).values()):
            raise InputError(
                f"{error} A world's option takes no list: compare once for each value."
            ) from None
        raise
    if figure and setup.world.name != figure.world:
        raise InputError(f"{preset} is set in {figure.world}. Leave out the world, or the preset.")

    given = {**(figure.settings if figure else {}), **(changes or {})}
    if "policy" in given:
        typed = given["policy"]
        several = (
            typed.split(",") if isinstance(typed, str) else typed if isinstance(typed, list) else [typed]
        )
        given["policy"] = [read_policy(policy, setup.world) for policy in several]
    groups = [_lists({**own, **given}) for own in (figure and figure.variants) or [{}]]
    if "algorithm" not in groups[0] and all(len(values) == 1 for values in groups[0].values()):
        groups[0] |= duel(setup.settings)
    algorithms = [name for lists in groups for name in lists.get("algorithm", [setup.settings.algorithm])]
    base, needed = (setup.settings, setup.episodes) if preset else defaults_for(setup.world, algorithms)
    if episodes is not None and steps is not None:
        raise InputError("Give either episodes or steps, not both.")
    if steps is not None:
        length, by_step = parse_count("steps", steps), True
    elif episodes is not None:
        length, by_step = parse_count("episodes", episodes), False
    elif figure:
        length, by_step = figure.episodes, figure.by_step
    else:
        length, by_step = usual_length(setup.world, needed, algorithms)
    if measure and steps is None and by_step:
        length, by_step = setup.episodes, False
    base = base if by_step else decaying_over(length, base)
    usual = figure.runs if figure else usual_runs(setup.world)
    if all(algorithm in PLANNERS for algorithm in algorithms):
        usual = 1  # no seed changes a sweep
    plan = Plan(
        setup.world,
        tuple(dict.fromkeys(variant for lists in groups for variant in variants_of(base, lists))),
        parse_count("runs", usual if runs is None else runs),
        length,
        whole=bool(figure and figure.long_run),
        measure=(measure or "").strip().lower(),
        by_step=by_step,
    )
    if episodes is None and plan.unit == "sweep":
        plan = replace(plan, episodes=_sweeps_to_settle(plan))
    if not figure:
        return Study(setup.world.title, (plan,), usual_charts)
    plans: tuple[Plan, ...] = (plan,)
    if figure.long_run:
        plans += (replace(plan, runs=min(plan.runs, figure.long_run[0]), episodes=figure.long_run[1]),)
    as_in_the_book = plan.measured == (figure.charts is measured_chart)
    return Study(figure.title, plans, figure.charts if as_in_the_book else usual_charts)


def _sweeps_to_settle(plan: Plan) -> int:
    """As many as the slowest planner needs, within reason."""
    sweeps = 1
    for variant in plan.variants:
        run = Run.start(plan.world, variant)
        run.advance(episodes=_MOST_SWEEPS, until_settled=True)
        sweeps = max(sweeps, run.episodes)
    return sweeps


def _lists(given: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {name: parse_list(name, values) for name, values in given.items()}


def usual_runs(world: World) -> int:
    return USUAL_RUNS if world.model else USUAL_LIVE_RUNS


def compare(
    world: Any = None,
    *,
    runs: int | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    measure: str | None = None,
    jobs: int | None = None,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Results:
    """`qtui compare` from Python. Of a figure with a long run as well, only the first part."""
    plan = set_up_study(
        world, preset, options, with_rules_loaded(settings), runs, episodes, steps, measure
    ).plans[0]
    return Experiment([replace(plan, every_episode=True)], jobs).finish()[0]
