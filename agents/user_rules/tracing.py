"""Runs a user's function once more, noting the numbers in each statement."""

import ast
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from qtui.agents.explain.source import Leaf
from qtui.agents.user_rules.functions import CodeLocation, UserCode, rebuilt

TRACE = "_trace"  # the extra argument of a traced function
_MOST_STATEMENTS = 100_000  # that are noted; a loop may run any number


class Statement(NamedTuple):
    """A simple statement in a user's function."""

    place: CodeLocation
    source: str
    name: str  # of the variable or table that it assigns to, if any
    indexed: bool  # whether it assigns to an item


class Executed(NamedTuple):
    """One statement that was run, with the values that it read and its result."""

    statement: Statement
    leaves: list[Leaf]
    result: Any


class Trace:
    """The statements that one call executed, in order."""

    def __init__(self, statements: list[Statement]) -> None:
        self.executed: list[Executed] = []
        self.printed: list[str] = []
        self._statements = statements
        self._leaves: list[Leaf] = []

    def begin(self) -> None:
        self._leaves = []

    def leaf(self, text: str, value: Any) -> Any:
        self._leaves.append((text, value))
        return value

    def end(self, index: int, result: Any) -> Any:
        if len(self.executed) < _MOST_STATEMENTS:
            self.executed.append(Executed(self._statements[index], self._leaves, result))
        self._leaves = []
        return result

    def print(self, *values: object, sep: str = " ", **_: object) -> None:
        self.printed.append(sep.join(map(str, values)))


def traced(code: UserCode, function: FunctionType) -> tuple[FunctionType, Callable[[], Trace]]:
    """`function` with a `Trace` as its first argument, and a maker of those. They need its source."""
    statements: list[Statement] = []
    if source := code.tree_of(function):
        tree, lines = source
        _Tracer(function.__code__.co_filename, "\n".join(lines), statements).generic_visit(tree)
        function = rebuilt(function, tree, TRACE)
    return function, lambda: Trace(statements)


def _hook(name: str, *arguments: ast.expr | str | int) -> ast.Call:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name(TRACE, ast.Load()), name, ast.Load()), given, [])


def _read(target: ast.expr) -> ast.expr:
    return ast.copy_location(ast.parse(ast.unparse(target), mode="eval").body, target)


class _Leaves(ast.NodeTransformer):
    """Has each name, item, attribute, call and condition report its value."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(
            node, ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp | ast.JoinedStr
        ):
            return node
        if isinstance(node, ast.Name) and node.id == "print":
            return _hook("print").func
        text = ast.unparse(node)
        test = ast.unparse(node.test) if isinstance(node, ast.IfExp) else ""
        self.generic_visit(node)
        if isinstance(node, ast.IfExp):
            node.test = _hook("leaf", test, node.test)
        stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute | ast.Call) and not stored:
            return ast.copy_location(_hook("leaf", text, node), node)
        return node


class _Tracer(ast.NodeTransformer):
    """A rewriter of a user's statements, so that running them fills in a `Trace`."""

    def __init__(self, file: str, source: str, statements: list[Statement]) -> None:
        self._file, self._source, self._statements = file, source, statements

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.expr):
            return node
        match node:
            case ast.Assign([target, *_]) | ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
                assigned: ast.expr | None = target
            case ast.Return(ast.expr()) | ast.Expr(ast.Call()):
                assigned = None
            case _:
                return self.generic_visit(node)
        index, steps = self._add(node, assigned), [ast.Expr(_hook("begin")), node]
        if isinstance(node, ast.AugAssign):
            steps.insert(1, ast.Expr(_hook("leaf", ast.unparse(node.target), _read(node.target))))
            steps.append(ast.Expr(_hook("end", index, _read(node.target))))
            _Leaves().generic_visit(node)
        elif isinstance(assigned, ast.Subscript):  # its indices are worked out after the value
            steps.append(ast.Expr(_hook("end", index, _read(assigned))))
            _Leaves().generic_visit(node)
        else:
            node.value = _hook("end", index, _Leaves().visit(node.value))  # type: ignore[arg-type]
        for step in steps:
            for part in ast.walk(step):
                if step is not node:
                    ast.copy_location(part, node)
        return steps

    def _add(self, node: ast.stmt, assigned: ast.expr | None) -> int:
        root = assigned
        while isinstance(root, ast.Subscript):
            root = root.value
        name = root.id if isinstance(root, ast.Name) else ""
        source = ast.get_source_segment(self._source, node) or ast.unparse(node)
        self._statements.append(
            Statement(CodeLocation(self._file, node.lineno), source, name, root is not assigned)
        )
        return len(self._statements) - 1
