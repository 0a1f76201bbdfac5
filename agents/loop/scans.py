"""Copying a whole table, and finding what has changed in it since, for rules that write to it freely."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from qtui.agents.loop import compiler
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE
from qtui.envs.world import Floats

_BLOCK = 32  # values compared at once, with no branch between them


@cache
def table_scans() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """`copy_table` and `next_change` as machine code, which interpreted rules need too."""
    table = np.zeros((1, 1))
    return (
        compiler.compiled(compiler.named(copy_table, "copy_table"), (table, table)),
        compiler.compiled(compiler.named(next_change, "next_change"), (table, table, 0)),
    )


def copy_table(source: Floats, target: Floats) -> None:
    for index in range(source.size):
        target.flat[index] = source.flat[index]


def next_change(q: Floats, before: Floats, start: int) -> int:
    """The flat index of the first value from `start` on that is no longer what it was, or NONE."""
    if start < q.size and _differs(q, before, start):
        return start
    for first in range(start, q.size, _BLOCK):
        end, changes = min(first + _BLOCK, q.size), 0
        for index in range(first, end):
            changes += 1 if _differs(q, before, index) else 0
        for index in range(first, end if changes else first):
            if _differs(q, before, index):
                return index
    return NONE


@kernel
def _differs(q: Floats, before: Floats, index: int) -> bool:
    """A missing action, which holds NaN, never does."""
    new, old = q.flat[index], before.flat[index]
    return bool((new != old) & (old == old))
