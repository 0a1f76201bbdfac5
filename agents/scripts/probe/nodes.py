"""The pieces of syntax that rewritten code is made of."""

from __future__ import annotations

import ast
import itertools
from typing import Any

PREFIX = "_@"  # of the hooks' and the temporaries' names, which no program can spell
_temporaries = itertools.count()


def named(name: str, context: type[ast.expr_context] = ast.Load) -> ast.Name:
    return ast.Name(name, context())


def hook_call(name: str, like: ast.AST, *arguments: Any) -> ast.expr:
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.copy_location(ast.Call(named(PREFIX + name), nodes, []), like)


def temporary() -> str:
    return f"{PREFIX}{next(_temporaries)}"


def kept_in(name: str, value: ast.expr) -> ast.expr:
    return ast.copy_location(ast.NamedExpr(named(name, ast.Store), value), value)


def assignment(names: list[str], value: ast.expr) -> ast.stmt:
    return ast.Assign([named(name, ast.Store) for name in names], value)
