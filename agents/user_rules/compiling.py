"""Compiles a user's functions, with bounds checks, or finds the line that Numba cannot take.

A rule is compiled whole or not at all, before its first step. NumPy and Numba can round differently,
so a rule that ran both ways might not repeat its own past.
"""

import ast
import re
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.loop import compiler
from qtui.agents.loop.backup import Values
from qtui.agents.loop.records import WRITE, Table
from qtui.agents.user_rules import calls
from qtui.agents.user_rules.calls import ARGUMENTS, WRITER, Call
from qtui.agents.user_rules.functions import CodeLocation, UserCode, rebuilt, start_of
from qtui.agents.user_rules.rng import Rng
from qtui.agents.user_rules.unset import unset_read

_OPTIONS = {"_nrt": True, "boundscheck": True, "error_model": "numpy"}
_STORE = "_store"


class Compiled(NamedTuple):
    """A user's functions as machine code."""

    calls: dict[str, Call]  # by the function's name
    stores: int | None  # how many stores into Q go through the writer; None if it is written in other ways


class CannotCompile(Exception):
    """Its message is a note for the user, which names the line."""


def compile_rule(code: UserCode, tables: Sequence[str]) -> Compiled:
    import numba

    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined,unused-ignore]
        raise CannotCompile("NUMBA_DISABLE_JIT is set")
    if code.draws_at:
        raise CannotCompile(f"{code.draws_at} draws random numbers that do not come from rng")
    if place := next(filter(None, map(unset_read, code.functions)), None):
        raise CannotCompile(f"{place} might read a variable that is not set")
    _register_own()
    compiler.register(code.functions, _OPTIONS)
    compiled, stores = {}, None
    for kind, function in code.entries.items():
        try:
            if kind == "update" and (noted := _with_noted_stores(code, function, tables)):
                compiled[kind], stores = noted
            else:
                compiled[kind] = _compile(kind, function, tables, writes_q=kind == "update")
        except Exception as error:
            raise CannotCompile(f"Numba cannot compile {_place_in(str(error), code, function)}") from error
    return Compiled(compiled, stores)


@cache
def _register_own() -> None:
    compiler.register([Rng, calls.store], _OPTIONS)


def _with_noted_stores(
    code: UserCode, update: FunctionType, tables: Sequence[str]
) -> tuple[Call, int] | None:
    """`update` with each `Q[x, y] = …` sent through the writer, if it then compiles with Q read-only.

    That proves that no other write is hidden in it, so a step need not look through the whole table.
    """
    if not (source := code.tree_of(update)):
        return None
    tree, rewriter = source[0], _StoreRewriter()
    names = (node for statement in tree.body for node in ast.walk(statement))
    if any(_rebinds_q(node) for node in names):
        return None
    update.__globals__[_STORE] = calls.store
    try:
        function = rebuilt(update, rewriter.visit(tree), WRITER)
        compiler.register([function], _OPTIONS)
        return _compile("update", function, tables, writes_q=False), rewriter.count
    except Exception:
        return None


def _rebinds_q(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id == "Q" and not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.arg) and node.arg == "Q"


class _StoreRewriter(ast.NodeTransformer):
    """A rewriter of assignments to `Q[s, a]`, so that each store is recorded."""

    count = 0

    def visit_Assign(self, node: ast.Assign) -> Any:
        match _indices(node.targets[0]) if len(node.targets) == 1 else None:
            case (state, action):
                return self._store(node, f"_new = {ast.unparse(node.value)}; _s, _a = {state}, {action}")
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        match _indices(node.target):
            case (state, action):
                new = ast.unparse(ast.BinOp(ast.Name("Q[_s, _a]"), node.op, node.value))
                return self._store(node, f"_s, _a = {state}, {action}; _new = {new}")
        return node

    def _store(self, node: ast.stmt, preparation: str) -> list[ast.stmt]:
        self.count += 1
        text = f"{preparation}; {_STORE}({WRITER}, _s, _a, _new)"
        return ast.increment_lineno(ast.parse(text), node.lineno - 1).body


def _indices(target: ast.expr) -> tuple[str, str] | None:
    match target:
        case ast.Subscript(ast.Name("Q"), ast.Tuple([state, action])) | ast.Subscript(
            ast.Subscript(ast.Name("Q"), state), action
        ):
            return ast.unparse(state), ast.unparse(action)
    return None


def _compile(kind: str, function: FunctionType, tables: Sequence[str], *, writes_q: bool) -> Call:
    import numba
    from numba import types

    q, counts = np.zeros((1, 1)), np.zeros((1, 1), np.int64)
    writer = Values(Table(q, counts, counts, np.zeros(0, WRITE), counts[0]), 0, 0) if kind == "update" else 0
    known = {
        "Q": types.Array(types.float64, 2, "C", readonly=not writes_q),
        "N": types.Array(types.int64, 2, "C", readonly=True),
        **dict.fromkeys(("terminated", "truncated"), types.boolean),
        **dict.fromkeys(("r", "alpha", "gamma", "epsilon", "trace_decay"), types.float64),
    }
    others = map(numba.typeof, (q[None], np.zeros(1, np.uint64), writer))
    dispatcher = numba.njit(nogil=True, forceinline=True, **_OPTIONS)(calls.call_of(kind, function, tables))
    with compiler.compiling(), warnings.catch_warnings(action="ignore"):  # Numba's advice on speed
        dispatcher.compile((*(known.get(name, types.int64) for name in ARGUMENTS[kind]), *others))
    if kind == "choose" and not isinstance(dispatcher.nopython_signatures[0].return_type, types.Integer):
        raise TypeError("choose must return a whole number")
    dispatcher.disable_compile()
    call: Call = dispatcher
    return call


def _place_in(message: str, code: UserCode, function: FunctionType) -> CodeLocation:
    """The first line of the user's that Numba's message names, which is the innermost."""
    files = {Path(each.__code__.co_filename).name: each.__code__.co_filename for each in code.functions}
    for file, line in re.findall(r'(?:File "|Raised from )(.+?)(?:", line | \()(\d+)', message):
        if Path(file).name in files:
            return CodeLocation(files[Path(file).name], int(line))
    return start_of(function)
