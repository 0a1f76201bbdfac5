"""Finds where Python could raise UnboundLocalError. Numba would go on there, with a zero."""

import dis
import sys
from types import FunctionType

from qtui.agents.user_rules.functions import CodeLocation

_NO_NEXT = "JUMP_FORWARD", "JUMP_BACKWARD", "RETURN_VALUE", "RAISE_VARARGS", "RERAISE"


def unset_read(function: FunctionType) -> CodeLocation | None:
    """The first line that reads a local variable which some path to it has not set."""
    code = function.__code__
    steps = list(dis.get_instructions(code))
    if sys.version_info >= (3, 12):  # its compiler has worked this out
        reads = [step for step in steps if step.opname == "LOAD_FAST_CHECK"]
    else:
        is_set = _set_before(steps, frozenset(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]))
        reads = [
            steps[at]
            for at in sorted(is_set)
            if steps[at].opname == "LOAD_FAST" and steps[at].argval not in is_set[at]
        ]
    return CodeLocation(code.co_filename, getattr(reads[0].positions, "lineno", 0)) if reads else None


def _set_before(steps: list[dis.Instruction], arguments: frozenset[str]) -> dict[int, frozenset[str]]:
    """For each instruction that can be reached, the variables that every path to it sets."""
    index_of = {step.offset: index for index, step in enumerate(steps)}
    known: dict[int, frozenset[str]] = {}
    waiting = [(0, arguments)]
    while waiting:
        index, names = waiting.pop()
        if index in known and known[index] <= names:
            continue
        step, known[index] = steps[index], names & known.get(index, names)
        names = known[index] | {step.argval} if step.opname == "STORE_FAST" else known[index]
        if step.opcode in dis.hasjrel:
            waiting.append((index_of[step.argval], names))
        if step.opname not in _NO_NEXT:
            waiting.append((index + 1, names))
    return known
