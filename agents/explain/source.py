"""A line of someone's own code, with its numbers in it. No code is run here, so it may come from anywhere."""

import ast
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from qtui.agents.explain.lines import Line, Role, Span, line
from qtui.agents.notation import number

# The source text of a part of a statement, such as `np.max(Q[s2])`, and the value that it had.
Leaf = tuple[str, object]


def source_line(
    label: str,
    source: str,
    leaves: Iterable[Leaf],
    result: object = None,
    role: Role = "plain",
    place: str = "",
) -> Line:
    """A statement with numbers in place of its `leaves`, then its `result`; the note is the code itself.

    `Q[s, a] += alpha * (target - Q[s, a])` becomes `Q[3, 1] = 2 + 0.5 * (-1 - 2) = 0.5`. A leaf that is
    listed several times takes its values in turn. What has no leaf, or is not a number, stays as it was.
    """
    code = " ".join(source.split())
    try:
        (statement,) = ast.parse(textwrap.dedent(source)).body
        text = _Filler(leaves).text_of(statement)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # another Python's, or not one statement
        text = code
    spans: list[Span | str] = [text]
    if (shown := written(result)) is not None:
        spans = [text.removesuffix(f" = {shown}"), " = ", Span(shown, role)]
    told = line(label, *spans)
    return told._replace(note=place.rstrip(": ") if told.text == code else f"{place}{code}")


def written(value: object) -> str | None:
    """A number or a truth value as text, and None for anything else."""
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, Integral):
        return str(value)
    return number(float(value)) if isinstance(value, Real) else None


class _Filler(ast.NodeTransformer):
    """Puts numbers in place of the outermost parts whose values are known."""

    def __init__(self, leaves: Iterable[Leaf]) -> None:
        self._values: dict[str, list[object]] = defaultdict(list)
        for text, value in leaves:
            self._values[ast.unparse(ast.parse(f"({text})", mode="eval"))].append(value)

    def text_of(self, statement: ast.stmt) -> str:
        if isinstance(statement, ast.AugAssign):
            old = self._take(statement.target)
            target = self._place(statement.target)
            if old is None:
                return ast.unparse(ast.AugAssign(target, statement.op, self.visit(statement.value)))  # type: ignore[arg-type]
            value = ast.BinOp(ast.Name(old), statement.op, self.visit(statement.value))
            return f"{ast.unparse(target)} = {ast.unparse(_bracketed(value))}"
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            text = _text(self.visit(statement.value))
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            return " = ".join([*(_text(self._place(target)) for target in targets), text])
        return ast.unparse(self.visit(statement))

    def _place(self, target: ast.expr) -> ast.expr:
        """What is assigned to keeps its name, and only its indices become numbers."""
        if isinstance(target, ast.Subscript):
            return ast.Subscript(self._place(target.value), self.visit(target.slice))
        return target

    def _take(self, node: ast.expr) -> str | None:
        values = self._values.get(ast.unparse(node))
        return written(values.pop(0) if len(values) > 1 else values[0]) if values else None

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr) and (text := self._take(node)) is not None:
            return ast.Name(text)
        if isinstance(node, ast.IfExp) and (branch := self._branch_taken(node)):
            return self.visit(branch)
        if isinstance(node, ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            return node  # its names are its own
        return _bracketed(self.generic_visit(node))

    def _branch_taken(self, node: ast.IfExp) -> ast.expr | None:
        values = self._values.get(ast.unparse(node.test))
        if values and written(values[0]) is not None:
            return node.body if values[0] else node.orelse
        return None


def _text(node: ast.expr) -> str:
    """Without the brackets that `unparse` puts round a whole tuple."""
    return ast.unparse(node)[1:-1] if isinstance(node, ast.Tuple) and node.elts else ast.unparse(node)


def _bracketed(node: ast.AST) -> ast.AST:
    """A negative number needs brackets after an operator, and as the base of a power."""

    def operand(part: ast.expr) -> ast.expr:
        return ast.Name(f"({part.id})") if isinstance(part, ast.Name) and part.id.startswith("-") else part

    if isinstance(node, ast.BinOp):
        node.right = operand(node.right)
        node.left = operand(node.left) if isinstance(node.op, ast.Pow) else node.left
    elif isinstance(node, ast.UnaryOp):
        node.operand = operand(node.operand)
    return node
