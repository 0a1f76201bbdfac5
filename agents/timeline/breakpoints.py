"""Breakpoints, and finding the steps that hit them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qtui.agents.loop.records import Records
from qtui.agents.timeline.conditions import parse_condition
from qtui.envs.errors import InputError
from qtui.envs.world import World

MOST = 50


class Breakpoint(NamedTuple):
    """A condition to stop on, as it was typed, and how often it has stopped the run."""

    text: str
    enabled: bool = True
    hits: int = 0


class Hit(NamedTuple):
    """A step that meets breakpoints, and the conditions that it meets."""

    step: int
    conditions: tuple[str, ...]


def with_breakpoint(breakpoints: tuple[Breakpoint, ...], text: str, world: World) -> tuple[Breakpoint, ...]:
    """The breakpoints with one added. If it is already there, it is switched on."""
    parse_condition(text, world)
    text = " ".join(text.split())
    if any(point.text == text for point in breakpoints):
        return tuple(point._replace(enabled=point.enabled or point.text == text) for point in breakpoints)
    if len(breakpoints) >= MOST:
        raise InputError(f"There can be {MOST} breakpoints. Delete one first.")
    return (*breakpoints, Breakpoint(text))


def still_valid(breakpoints: Iterable[Breakpoint], world: World) -> tuple[Breakpoint, ...]:
    """These, with any that mean nothing in `world` switched off."""

    def checked(point: Breakpoint) -> Breakpoint:
        try:
            parse_condition(point.text, world)
        except InputError:
            return point._replace(enabled=False)
        return point

    return tuple(map(checked, breakpoints))


class Search:
    """The enabled breakpoints, parsed, for finding hits in records. It is false if there are none."""

    def __init__(self, breakpoints: Iterable[Breakpoint], world: World) -> None:
        self._conditions = {
            point.text: parse_condition(point.text, world) for point in breakpoints if point.enabled
        }

    def __bool__(self) -> bool:
        return bool(self._conditions)

    def first(self, records: Records) -> Hit | None:
        return min(self._hits(records, 0), default=None)

    def last(self, records: Records) -> Hit | None:
        return max(self._hits(records, -1), default=None)

    def _hits(self, records: Records, which: int) -> list[Hit]:
        by_step: dict[int, tuple[str, ...]] = {}
        for text, condition in self._conditions.items():
            with np.errstate(all="ignore"):
                meets = condition(records)
            if meets.any():
                step = int(records["step"][meets][which])
                by_step[step] = (*by_step.get(step, ()), text)
        return [Hit(*hit) for hit in by_step.items()]
