"""Figures from Sutton & Barto, Reinforcement Learning: An Introduction (2nd edition)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qtui.agents.experiments.charts import MOST_LINES, Chart, curve_chart, sweep_lines, usual_charts
from qtui.agents.experiments.results import FINAL, Results, stretches
from qtui.agents.loop.episode_stats import STEPS

Charting = Callable[[Sequence[Results], int], list[Chart]]  # from each plan's results, with so many points


@dataclass(frozen=True)
class Figure:
    """The experiment behind one of the book's figures, and how to chart it."""

    title: str
    world: str
    settings: Mapping[str, Any]  # a value or a list of them
    runs: int
    episodes: int
    charts: Charting
    long_run: tuple[int, int] | None = None  # the runs and episodes of a second experiment
    by_step: bool = False  # `episodes` counts steps
    variants: Sequence[Mapping[str, Any]] = ()  # settings that go together, unless the user gives their own


def _episodes_by_step(parts: Sequence[Results], points: int) -> list[Chart]:
    chart, plan = curve_chart(parts[0], points, STEPS), parts[0].plan
    _, lengths = stretches(plan, plan.stride(points))
    episodes = np.r_[0.0, lengths.cumsum()]
    lines = [
        line._replace(x=np.r_[0, (line.y * lengths).cumsum()], y=episodes, margin=episodes * np.nan)
        for line in chart.lines
    ]
    return [Chart("time steps", "episodes", lines)]


def _cliff_returns(parts: Sequence[Results], points: int) -> list[Chart]:
    chart = curve_chart(parts[0], points)
    return [replace(chart, y_label="sum of rewards during episode", y_range=(-100, -20))]


def _interim_and_asymptotic(parts: Sequence[Results], points: int) -> list[Chart]:
    interim, asymptotic = (sweep_lines(results, "alpha", FINAL) for results in parts)
    lines = [line._replace(label=f"{line.label}, asymptotic") for line in asymptotic]
    lines += [line._replace(label=f"{line.label}, interim", dashed=True) for line in interim]
    lines.sort(key=lambda line: line.colour)
    note = f"interim: {parts[0].plan.episodes:,} episodes; asymptotic: {parts[1].plan.episodes:,}"
    return [Chart("α", "sum of rewards per episode", lines[:MOST_LINES], (-160, 0), sweep=True, note=note)]


def _left_moves(parts: Sequence[Results], points: int) -> list[Chart]:
    chart = curve_chart(parts[0], points, STEPS)
    # An episode has two steps if it went left, and one if not.
    lines = [line._replace(y=100 * (line.y - 1), margin=100 * line.margin) for line in chart.lines]
    levels = {(v.exploration, v.exploration_decay, v.epsilon) for v in parts[0].plan.variants}
    epsilon = parts[0].plan.variants[0].epsilon
    level = ("optimal", 50 * epsilon) if levels == {("epsilon-greedy", "constant", epsilon)} else None
    return [replace(chart, y_label="% left actions from A", lines=lines, y_range=(0, 100), level=level)]


def _steps_after_the_first(parts: Sequence[Results], points: int) -> list[Chart]:
    chart = curve_chart(parts[0], points, STEPS)
    # The first episode is a random walk, whatever the planning.
    rest = slice(1 if parts[0].plan.episodes > 1 else 0, None)
    lines = [line._replace(x=line.x[rest], y=line.y[rest], margin=line.margin[rest]) for line in chart.lines]
    return [replace(chart, lines=lines)]


def measured_chart(parts: Sequence[Results], points: int) -> list[Chart]:
    return usual_charts(parts, points)[:1]


def _changing_maze(title: str, world: str, steps: int, **settings: Any) -> Figure:
    shared = {"algorithm": "dyna-q-plus,dyna-q", "alpha": 1, "gamma": 0.95, "epsilon": 0.1, "max_steps": 0}
    return Figure(
        title, world, {"initial_q": 0} | shared | settings, 100, steps, measured_chart, by_step=True
    )


_UNDISCOUNTED = {"gamma": 1, "epsilon": 0.1, "max_steps": 0}

BOOK = {
    "example-6.2": Figure(
        "Example 6.2: the random walk",
        "random-walk",
        {"gamma": 1, "initial_q": 0.5, "max_steps": 0},
        1000,
        100,
        measured_chart,
        variants=[
            {"algorithm": "td-0", "alpha": "0.05,0.1,0.15"},
            {"algorithm": "mc-prediction", "alpha": "0.01,0.02,0.04"},
        ],
    ),
    "example-6.5": Figure(
        "Example 6.5: Sarsa in the windy gridworld",
        "windy",
        _UNDISCOUNTED | {"algorithm": "sarsa", "alpha": 0.5},
        100,
        170,
        _episodes_by_step,
    ),
    "example-6.6": Figure(
        "Example 6.6: cliff walking",
        "cliffwalking",
        _UNDISCOUNTED | {"algorithm": "q-learning,sarsa", "alpha": 0.5},
        1000,
        500,
        _cliff_returns,
    ),
    "figure-6.3": Figure(
        "Figure 6.3: interim and asymptotic performance on the cliff",
        "cliffwalking",
        _UNDISCOUNTED
        | {"algorithm": "q-learning,sarsa,expected-sarsa", "alpha": [n / 10 for n in range(1, 11)]},
        500,
        100,
        _interim_and_asymptotic,
        long_run=(10, 100_000),
    ),
    "figure-6.5": Figure(
        "Figure 6.5: maximization bias",
        "maximization-bias",
        _UNDISCOUNTED | {"algorithm": "q-learning,double-q", "alpha": 0.1},
        10_000,
        300,
        _left_moves,
    ),
    "figure-8.2": Figure(
        "Figure 8.2: planning in the Dyna maze",
        "maze",
        _UNDISCOUNTED | {"algorithm": "dyna-q", "alpha": 0.1, "gamma": 0.95, "planning_steps": "0,5,50"},
        30,
        50,
        _steps_after_the_first,
    ),
    "figure-8.4": _changing_maze(
        "Figure 8.4: Dyna-Q+ when the way is blocked", "blocking-maze", 3000, planning_steps=50, kappa=0.001
    ),
    "figure-8.5": _changing_maze(
        "Figure 8.5: Dyna-Q+ when a shortcut opens", "shortcut-maze", 6000, planning_steps=50, kappa=0.001
    ),
}
