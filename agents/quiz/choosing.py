"""Choosing the steps of a run that teach the most. The run's seed fixes the choice."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from qtui.agents.loop.draws import draw, stream
from qtui.agents.loop.records import Records
from qtui.agents.progress import carry_on
from qtui.agents.quiz.asking import check_askable, problem_between
from qtui.agents.quiz.question import Problem
from qtui.agents.run.run import Run
from qtui.agents.settings import LARGEST
from qtui.agents.setups import Setup
from qtui.envs.errors import InputError
from qtui.envs.world import Ints

MOST_QUESTIONS = 50
MOST_STEPS = 100_000  # that are searched

_STRIDE = 1000  # steps between looks at whether there are enough
_ENOUGH = 300  # updates that change a value
_SWEEPS = 12  # later ones change only the last digits
_ORDER = 99  # a stream of random numbers that no run draws from


def choose_problems(setup: Setup, count: int) -> list[Problem]:
    """At most so many problems, of as many kinds as the run has, in the order of their steps."""
    run = setup.start()
    check_askable(run.frame())
    records = _search(run)
    pool = _problems(run, _likely_steps(run, records, count))
    if not run.plans and not records["truncated"].any():
        pool += _at_a_time_limit(setup, records, count)
    kinds = defaultdict(list)
    for problem in {each.question.given: each for each in pool}.values():
        kinds[problem.solution.point].append(problem)
    for kind in kinds.values():  # the more mistakes a question tells apart, the more it teaches
        kind.sort(key=lambda each: -min(len(each.solution.answers[-1].mistakes), 12))
    in_turn = chain.from_iterable(zip_longest(*(kinds[point] for point in sorted(kinds, reverse=True))))
    chosen = [problem for problem in in_turn if problem][:count]
    return sorted(chosen, key=lambda problem: problem.step)


def _search(run: Run, most: int = MOST_STEPS, enough: int = _ENOUGH) -> Records:
    """The records of a run's first steps, until enough of them have changed a value."""
    parts, changes, sweeps = [], 0, _SWEEPS if run.plans else LARGEST
    while run.step < most and run.episodes < sweeps and (changes < enough or not run.episodes):
        for records in run.slices(run.step + _STRIDE, sweeps, (0, 0), carry_on):
            parts.append(records.copy())
            changes += int(np.count_nonzero(records["new"] != records["old"]))
    return np.concatenate(parts)


def _likely_steps(run: Run, records: Records, count: int) -> Ints:
    """A few of each kind of step that may teach something."""
    changed = ~np.isclose(records["new"], records["old"], rtol=2e-3, atol=0)
    bootstraps = changed & (records["target"] != records["reward"])
    goes_on = bootstraps & ~records["terminated"] & ~records["truncated"]
    early = goes_on & (goes_on.cumsum() <= _ENOUGH // 3)  # while there are still ties
    before_exploring = goes_on & np.r_[records["explored"][1:], False]
    kinds = (
        changed & records["terminated"],
        bootstraps & records["truncated"],
        before_exploring,
        early,
        goes_on,
    )
    return np.concatenate([_shuffled(run, records["step"][kind])[: 10 + count] for kind in kinds])


def _shuffled(run: Run, steps: Ints) -> Ints:
    with np.errstate(over="ignore"):  # random bits wrap round
        key = stream(run.settings.seed, _ORDER)
        return steps[np.argsort([draw(key, step) for step in steps.tolist()], kind="stable")]


def _problems(run: Run, steps: Ints) -> list[Problem]:
    """In a random order."""
    found = {}
    for step in np.unique(steps).tolist():
        run.go_to(step - 1)
        before = run.frame()
        run.go_to(step)
        with suppress(InputError):  # it cannot be done by hand
            found[step] = problem_between(before, run.frame())
    return [found[step] for step in _shuffled(run, np.array([*found], np.int64)).tolist()]


def _at_a_time_limit(setup: Setup, records: Records, count: int) -> list[Problem]:
    """Problems from a second run, whose time limit is short enough to be met."""
    lengths = np.diff(np.r_[0, records["step"][records["terminated"]]])
    limit = int(np.quantile(lengths, 0.75)) if len(lengths) else 0
    if limit < 2:
        return []
    run = replace(setup, settings=setup.settings.changed(max_steps=limit)).start()
    cut = _search(run, 5 * len(records), 3 * _ENOUGH)
    steps = cut["step"][cut["truncated"] & (cut["target"] != cut["reward"])]
    return [
        each._replace(
            question=each.question._replace(title=f"{each.question.title} with --max-steps {limit}")
        )
        for each in _problems(run, _shuffled(run, steps)[: 3 + count // 4])
    ]
