"""What an algorithm consists of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from qtui.agents.explain.lines import Line, Mark, UpdateContext, other_writes
from qtui.agents.loop.steps import Learn
from qtui.agents.settings import Settings
from qtui.envs.world import Floats


def _no_memory(q: Floats, settings: Settings) -> tuple[()]:
    return ()


def _no_tables(memory: Any) -> Mapping[str, Floats]:
    return {}


@dataclass(frozen=True)
class Rule:
    """An update rule: how it learns, how its updates are explained, and what it needs."""

    title: str
    summary: str
    learn: Learn
    explain: Callable[[UpdateContext], Iterable[Line]]  # from the target on
    chooses_first: bool = False  # its next action, before it learns
    on_policy: bool = False  # it learns the values of its own exploring policy
    settings: tuple[str, ...] = ()  # beyond those that every rule has
    new_memory: Callable[[Floats, Settings], Any] = _no_memory  # a NamedTuple of arrays
    marks: Callable[[UpdateContext], Iterable[Mark]] = other_writes
    tables: Callable[[Any], Mapping[str, Floats]] = _no_tables
