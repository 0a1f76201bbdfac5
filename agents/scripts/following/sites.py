"""The statements of a script that the probe follows: its stores and its calls."""

import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from qtui.agents.explain.lines import Line
from qtui.agents.explain.source import source_line
from qtui.agents.scripts.probe.names import (
    CELL,
    ENDED,
    NOT_A_STEP,
    RESET,
    REWARD,
    STEP,
    TRUNCATED,
    place_text,
)

_DOUBLE = struct.Struct("<d")


class Site:
    """A line of the script. In a notebook, `file` ends with the cell's number."""

    def __init__(self, number: int, facts: dict[str, Any]) -> None:
        self.number = number
        self.file: str = facts["file"]
        self.line: int = facts["line"]

    @property
    def place(self) -> str:
        return place_text(self.file, self.line)

    @property
    def path_and_cell(self) -> tuple[str, int | None]:
        path, _, cell = self.file.rpartition(CELL)
        return (path, int(cell)) if Path(path).suffix == ".ipynb" else (self.file, None)

    def shown(self, numbers: bytes, old: float, new: float) -> list[Line]:
        """The lines that made a value, with their numbers."""
        return []


class UpdateSite(Site):
    """A statement that stores into a container, and the lines that feed it."""

    def __init__(self, number: int, facts: dict[str, Any]) -> None:
        super().__init__(number, facts)
        self.learns: bool = facts["learns"]  # it computes, and is no mere setting to a constant
        self.score: int = facts.get("score", 0)
        self.opaque: bool = facts.get("opaque", False)  # a call or a caller works out part of its value
        self.names_source: bool = facts.get("names_source", False)  # its lines read the next state's value
        self.subtracts: bool = facts.get("subtracts", False)  # another cell's value, as traces do
        self._lines: list[dict[str, Any]] = facts.get("lines", [])
        self._reward: int | None = facts.get("reward")
        self._fixed_reward: float = facts.get("fixed_reward", math.nan)

    @property
    def has_reward(self) -> bool:
        return self._reward is not None or not math.isnan(self._fixed_reward)

    def reward(self, numbers: bytes) -> float:
        """The number that stood where a reward belongs; NaN if there is no such place."""
        if self._reward is None:
            return self._fixed_reward
        return _DOUBLE.unpack_from(numbers, 8 * self._reward)[0]  # type: ignore[no-any-return]

    def uses(self, computed: bytes, numbers: bytes, new: float) -> bool:
        """Whether what a function returned, the first of `computed`, is this update's target or result."""
        (value,) = _DOUBLE.unpack_from(computed)
        used = math.isclose(value, new, rel_tol=1e-6) or value in values_in(numbers)
        return used and not self.names_source and self.reward(numbers) != value

    def shown(self, numbers: bytes, old: float, new: float) -> list[Line]:
        return list(self._shown(values_in(numbers), old, new)) if numbers or self._lines else []

    def _shown(self, values: list[float], old: float, new: float) -> Iterator[Line]:
        for facts in self._lines:
            leaves = [(text, values[slot]) for text, slot in facts["leaves"] if not math.isnan(values[slot])]
            leaves += [
                (text, values[slot] != 0) for text, slot in facts["tests"] if not math.isnan(values[slot])
            ]
            label = f"line {facts['line']}"
            if "ran" not in facts:
                own = [(facts["target"], old)] if not math.isnan(old) else []
                yield source_line(label, facts["text"], [*leaves, *own], new, "updated")
            elif leaves and values[facts["ran"]] == facts["line"] and not math.isnan(values[facts["value"]]):
                yield source_line(label, facts["text"], leaves, values[facts["value"]])


class HelpedSite(UpdateSite):
    """A store together with the function that worked out its target. That function's numbers come first."""

    def __init__(self, number: int, helper: UpdateSite, store: UpdateSite, size: int) -> None:
        vars(self).update(vars(store), number=number)
        self._helper, self._store, self._size = helper, store, size

    def reward(self, numbers: bytes) -> float:
        return self._helper.reward(numbers)

    def shown(self, numbers: bytes, old: float, new: float) -> list[Line]:
        returned = self._helper.shown(numbers[: self._size], math.nan, values_in(numbers)[0])
        return returned + self._store.shown(numbers[self._size :], old, new)


def values_in(numbers: bytes) -> list[float]:
    return [value for (value,) in _DOUBLE.iter_unpack(numbers)]


class StepResults(NamedTuple):
    """Where a step call's results stand. None is for one that it does not give."""

    state: tuple[int, ...]
    reward: int
    terminated: int | None
    truncated: int | None
    info: int | None


class CallSite(Site):
    """A call whose results are unpacked, or whose name is that of a step or a reset."""

    def __init__(self, number: int, facts: dict[str, Any]) -> None:
        super().__init__(number, facts)
        self.function: str = facts["function"]
        self.targets: list[str] = facts["targets"]
        self.with_state: bool = facts["with_state"]  # its first argument is the script's current state
        # Its first result is the key that the script made of the observation, as a tuple of bins is.
        self.derives_state: bool = self.with_state and len(self.targets) > 3
        self.resets = bool(RESET.fullmatch(self.function))
        self.results: StepResults | None = None  # once it has been seen to return something like a step
        self.is_step = False  # and updates have followed it
        self.plays = False  # it is called again and again with no update, as in a test game
        self.calls = 0

    def read_results(self, results: Any, reward: float) -> None:
        """Work out `results` from an example. `reward` is what the next update used, or NaN."""
        if (
            self.resets
            or type(results) is not tuple
            or not 2 <= len(results) <= 8
            or NOT_A_STEP.search(self.function)
        ):
            return
        kinds = [type(each) for each in results]
        numbers = [at for at, kind in enumerate(kinds) if kind in (int, float)]
        named = self.targets if len(self.targets) == len(results) else []

        def called(pattern: re.Pattern[str]) -> list[int]:
            return [at for at, name in enumerate(named) if pattern.fullmatch(name)]

        paid = [at for at in called(REWARD) if at in numbers and named[at : at + 2] != ["r", "c"]]
        if not paid and STEP.fullmatch(self.function) and (bool in kinds or dict in kinds):
            paid = [at for at in numbers if at == 1]
        paid = paid or [at for at in numbers[::-1] if results[at] == reward and at]
        if not paid:
            return
        flags = [
            at
            for at, kind in enumerate(kinds)
            if at and at != paid[0] and (kind is bool or at in called(ENDED))
        ]
        flags = [at for at in flags if at in called(ENDED) + called(TRUNCATED)] or flags
        if len(results) == 5 and paid[0] == 1 and kinds[3] is bool:
            flags = [2, 3]
        ended = flags[0] if flags else None
        cut = flags[1] if flags == [2, 3] or (len(flags) > 1 and flags[1] in called(TRUNCATED)) else None
        info = kinds.index(dict) if dict in kinds[1:] else None
        state = tuple(at for at in range(len(results)) if at not in (paid[0], *flags, info))
        gym_like = paid[0] == 1 and ended == 2
        self.results = StepResults((0,) if gym_like else state, paid[0], ended, cut, info)

    def observation(self, results: tuple[Any, ...]) -> Any:
        assert self.results
        state = self.results.state
        return results[state[0]] if len(state) == 1 else tuple([results[at] for at in state]) or None


def reset_observation(site: CallSite, results: Any) -> Any:
    """The first of several results, unless they are all parts of the state, as in `row, column = reset()`."""
    if type(results) is not tuple or len(results) < 2:
        return results
    extras = any(name == "_" or REWARD.fullmatch(name) or ENDED.fullmatch(name) for name in site.targets[1:])
    return results[0] if extras or type(results[-1]) is dict else results
