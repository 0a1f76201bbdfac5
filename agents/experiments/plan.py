"""What to compare: a world, the variants of its settings, and how many runs of each."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from qtui.agents.algorithms import PLANNERS, RULES, predicts
from qtui.agents.experiments.measures import exact_values
from qtui.agents.run.duel import other_algorithm
from qtui.agents.run.sweeper import check_settings, plans
from qtui.agents.settings import LARGEST, Settings, declared, parse, shown
from qtui.agents.used_settings import is_used, users_of
from qtui.envs.errors import InputError, unknown
from qtui.envs.world import Floats, World

MOST_VARIANTS = 200
MOST_RUNS = 100_000_000
MOST_EPISODES = 10_000_000
MOST_ROWS = 5_000_000  # variants × episodes, when every episode is kept
USUAL_SWEEPS = 100
VALUED_RUNS = 1000  # solving a final policy can take as long as learning it, so later runs skip that
COARSE, FINE = 100, 500  # points in a curve: for a terminal, and for a picture

MEASURES = "return", "error"

Lists = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Plan:
    """A comparison to carry out: so many runs of each variant of the settings, in one world."""

    world: World
    variants: tuple[Settings, ...]
    runs: int  # of each variant
    episodes: int  # of each run; or its steps, if it goes `by_step`
    whole: bool = False  # early and final return both cover all the episodes
    every_episode: bool = False  # keep the curves in full as well
    q: Floats | None = None  # the table to start from
    measure: str = ""  # one of MEASURES; empty for whichever suits the algorithms
    by_step: bool = False  # the curve is the reward so far, after each step

    def __post_init__(self) -> None:
        for name, count, most in (
            ("runs", self.runs, MOST_RUNS),
            (f"{self.unit}s", self.episodes, MOST_EPISODES),
        ):
            if not 1 <= count <= most:
                raise InputError(f"{name} must be from 1 to {most:,}, not {count:,}.")
        if max(variant.seed for variant in self.variants) + self.runs - 1 > LARGEST:
            raise InputError(f"The last run's seed would be above {LARGEST:g}. Use a smaller seed.")
        if self.every_episode and (rows := len(self.variants) * self.episodes) > MOST_ROWS:
            raise InputError(
                f"That is {rows:,} rows, one for each variant and {self.unit}, "
                f"and the limit is {MOST_ROWS:,}. Use fewer of either, or do without the CSV file."
            )
        if self.measure and self.measure not in MEASURES:
            raise unknown("measure", self.measure, MEASURES)
        for variant in self.variants:
            check_settings(self.world, variant)
        if any(map(plans, self.variants)) and not self.of_error:
            raise InputError("A planner earns no rewards. Compare it by --measure error, sweep by sweep.")
        if self.by_step and self.of_error:
            raise InputError("The error is measured after each episode. Give episodes rather than steps.")
        for variant in self.variants if self.of_error else ():
            exact_values(self.world, variant)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread may fill in a cached property while this is pickled for viewers."""
        return vars(self).copy()

    @cached_property
    def acts_on_values(self) -> bool:
        """Whether every variant has an agent that seeks a better policy, so that returns show learning."""
        return not any(predicts(variant) or plans(variant) for variant in self.variants)

    @property
    def of_error(self) -> bool:
        """Whether the curve is the error in V."""
        if self.measure or self.by_step:
            return self.measure == "error"
        return bool(self.world.model) and not self.acts_on_values

    @property
    def measured(self) -> bool:
        """Whether its curves have a third quantity, MEASURED: the error, or the reward so far."""
        return self.of_error or self.by_step

    @property
    def unit(self) -> str:
        """What `episodes` counts."""
        return "step" if self.by_step else "sweep" if all(map(plans, self.variants)) else "episode"

    @property
    def window(self) -> int:
        """The episodes at each end that early and final return cover."""
        return self.episodes if self.whole else max(1, self.episodes // 5)

    def stride(self, points: int) -> int:
        """The episodes that each point averages, in a curve of at most so many."""
        return math.ceil(self.episodes / points)

    @property
    def strides(self) -> set[int]:
        return {self.stride(COARSE), self.stride(FINE)} | (
            {1} if self.every_episode or self.unit == "sweep" else set()
        )

    @cached_property
    def varying(self) -> tuple[str, ...]:
        return tuple(name for name in declared() if len({getattr(v, name) for v in self.variants}) > 1)

    @cached_property
    def rivals(self) -> tuple[int, ...]:
        """The variants, less repeats: Q-learning is one learner, whatever λ it is listed with."""
        first: dict[tuple[Any, ...], int] = {}
        for index, variant in enumerate(self.variants):
            read = tuple((name, getattr(variant, name)) for name in self.varying if is_used(name, variant))
            first.setdefault(read, index)
        return tuple(first.values())

    @property
    def swept(self) -> str | None:
        """The one number that varies, if there is just one."""
        numbers = [name for name in self.varying if not declared()[name].choices and name != "seed"]
        return numbers[0] if len(numbers) == 1 else None

    def label(self, variant: int, without: str | None = None) -> str:
        """What sets this variant apart."""
        names = [name for name in self.varying if name != without] or ["algorithm"]
        return describe(self.variants[variant], names)

    def run(self, variant: int, k: int) -> Settings:
        """The settings that repeat run `k`, counted from 0."""
        if not 0 <= k < self.runs:
            raise InputError(f"Choose a run from 0 to {self.runs - 1:,}.")
        return msgspec.structs.replace(self.variants[variant], seed=self.variants[variant].seed + k)


def describe(settings: Settings, names: Iterable[str]) -> str:
    def one(name: str) -> str:
        value = getattr(settings, name)
        if name in ("algorithm", "exploration"):
            return RULES[value].title if name == "algorithm" else str(value)
        if name == "max_steps" and not value:
            return "no step limit"
        return f"{declared()[name].meta.title} {typed(shown(name, value))}"

    return ", ".join(map(one, names))


def typed(value: Any) -> str:
    """A setting's value as one would type it, to the last digit."""
    return str(value).removesuffix(".0")


def parse_list(name: str, given: Any) -> list[Any]:
    """A setting's values, from one value, a sequence or text such as `0.1,0.5`. Repeats are dropped."""
    if isinstance(given, str):
        if re.search(r"\d,0\d", given):
            raise InputError(
                f"Commas separate the values of {name.replace('_', '-')}, so {given!r} is unclear. "
                "Write numbers like 1000 and 0.05."
            )
        given = re.findall(r"[^\s,;\[\]]+", given) or [given]
    return list(
        dict.fromkeys(parse(name, item) for item in (given if isinstance(given, Iterable) else [given]))
    )


def usual_length(world: World, episodes: int, algorithms: Sequence[str]) -> tuple[int, bool]:
    """How long runs are unless the user says, and whether that is in steps, as where walls change at one."""
    if all(algorithm in PLANNERS for algorithm in algorithms):
        return USUAL_SWEEPS, False
    if world.change and all(
        RULES[name].heads_for != "fixed policy" and name not in PLANNERS for name in algorithms
    ):
        return min(3 * world.change.step, MOST_EPISODES), True
    return min(episodes, MOST_EPISODES), False


def decaying_over(episodes: int, settings: Settings) -> Settings:
    """The settings with decays that end as the runs do. Else a short run would be all exploring."""
    return settings.changed(decay_episodes=max(1, episodes))


def variants_of(base: Settings, lists: Lists) -> tuple[Settings, ...]:
    """Every combination of the values."""
    if (count := math.prod(map(len, lists.values()))) > MOST_VARIANTS or not count:
        raise InputError(f"The lists make {count:,} variants, and there can be from 1 to {MOST_VARIANTS}.")
    names = [name for name in declared() if name in lists]
    combinations = itertools.product(*(lists[name] for name in names))
    variants = tuple(base.changed(**dict(zip(names, values, strict=True))) for values in combinations)
    for name in names:
        if len(lists[name]) > 1 and not any(is_used(name, variant) for variant in variants):
            raise InputError(
                f"{name.replace('_', '-')} would make no difference here: it needs {_needs(name)}."
            )
    return variants


def _needs(name: str) -> str:
    return " or ".join(map(" ".join, users_of(name))) or "a linear or exponential decay"


def duel(settings: Settings) -> dict[str, list[Any]]:
    if settings.algorithm == "policy-evaluation":  # no other planner heads for the same values
        return {"backups": ["synchronous", "in-place"]}
    return {"algorithm": [settings.algorithm, other_algorithm(settings)]}


def parse_lists(text: str) -> dict[str, list[Any]]:
    """Several lists in one line, such as `algorithm q-learning,sarsa alpha 0.1,0.5`."""
    by_title = {setting.meta.title: name for name, setting in declared().items()}
    # Spaces after a comma or between numbers are inside a list. The rest part names from lists.
    joined = re.sub(r"\s*,\s+|\s+,|(?<=\d)\s+(?=-?[\d.])", "|", text.lower())
    words = re.findall(r"[^\s=:;]+", joined)
    if not words or len(words) % 2:
        raise InputError("Type each setting and then its values, such as: alpha 0.1,0.5")
    names = [by_title.get(word, word.lstrip("-").replace("-", "_")) for word in words[::2]]
    return {
        name: parse_list(name, values.replace("|", " "))
        for name, values in zip(names, words[1::2], strict=True)
    }
