"""What the text of a script says about a store: which lines feed it, and whether it may be an update.

Names and shapes only tell qtui where to look. Whether an update is right is settled by its numbers.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Union

from .names import OTHER_TABLE, Q_TABLE, REWARD, STATE, VALUE_TABLE

Assignment = Union[ast.Assign, ast.AugAssign]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
INDEXERS = ("loc", "iloc", "at", "iat")
GETTERS = ("get", "setdefault")
MOST_LINES = 8  # that feed one store

_OVER_VALUES = re.compile(
    r"(nan|a)?(max|min)(imum)?|f?sum|mean|average|dot|float(32|64)?|int|round|array|list|values|item|copy"
)
_MAKERS = re.compile(r"zeros|ones|full|rand.*|uniform|normal|fromkeys|Series")
_AVERAGES = re.compile(r"mean|average|sum|max|amax|dot")


def last_name(node: ast.AST) -> str:
    while isinstance(node, (ast.Subscript, ast.Call)):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_getter(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in GETTERS
        and len(node.args) in (1, 2)
        and not node.keywords
        and not any(isinstance(argument, ast.Starred) for argument in node.args)
    )


def is_indexer(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in INDEXERS


def chain(node: ast.AST) -> tuple[ast.AST, list[ast.AST]]:
    """The container and the keys of `Q[s][a]`, `Q.loc[s, a]` or `Q.get((s, a))`."""
    keys: list[ast.AST] = []
    while isinstance(node, ast.Subscript) or is_getter(node):
        if isinstance(node, ast.Subscript):
            key, node = node.slice, node.value
        else:
            key, node = node.args[0], node.func.value  # type: ignore[attr-defined]
        node = getattr(node, "value", node) if is_indexer(node) else node
        keys[:0] = key.elts if isinstance(key, ast.Tuple) else [key]
    return node, keys


def cell_text(node: ast.AST) -> list[str]:
    container, keys = chain(node)
    return [ast.unparse(part) for part in (container, *keys)]


def looks_like_q(name: str) -> bool:
    return bool(Q_TABLE.fullmatch(name))


def target_of(statement: Assignment) -> ast.expr:
    return statement.targets[0] if isinstance(statement, ast.Assign) else statement.target


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Those of a module or function, but not of the functions and classes in it."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef)):
            yield from own_nodes(child)


def operands(node: ast.expr) -> list[ast.expr]:
    """What arithmetic is done on; nothing if the expression is not arithmetic."""
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
        return [node.operand]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.Call) and last_name(node) in ("round", "float") and node.args:
        return [node.args[0]] if operands(node.args[0]) else []
    return []


def arithmetic(node: ast.expr) -> Iterator[ast.expr]:
    yield node
    for part in operands(node):
        yield from arithmetic(part)


def leaves(node: ast.expr) -> list[ast.expr]:
    return [part for part in arithmetic(node) if not operands(part) and not isinstance(part, ast.Constant)]


def value_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of an expression whose values flow into it: not keys, tests or most arguments."""
    yield node
    inner: list[ast.AST] = []
    if isinstance(node, ast.Subscript) or is_getter(node):
        inner = [chain(node)[0]]
    elif isinstance(node, ast.Call):
        if _OVER_VALUES.fullmatch(last_name(node)):
            inner = [*node.args, *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
    elif isinstance(node, (ast.ListComp, ast.GeneratorExp)):
        inner = [node.elt, *(loop.iter for loop in node.generators)]
    elif isinstance(node, (ast.List, ast.Tuple)):
        inner = list(node.elts)
    elif isinstance(node, ast.Starred) or (isinstance(node, ast.Attribute) and node.attr == "values"):
        inner = [node.value]
    elif isinstance(node, ast.expr):
        inner = list(operands(node))
    for part in inner:
        yield from value_nodes(part)


def computed_with(node: ast.AST) -> list[ast.expr]:
    """Those of its parts that are used up at once, as in `max(Q[s])` and `Q[s].argmax()`."""
    if isinstance(node, ast.Call) and re.fullmatch(r"(nan|a|arg)?(max|min)|sum|mean", last_name(node)):
        return [*node.args, *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
    return [node.left, node.right] if isinstance(node, ast.BinOp) else []


class Scope:
    """A module's or a function's own assignments to names."""

    def __init__(self, node: ast.AST) -> None:
        self.node, self.nodes = node, list(own_nodes(node))
        arguments = node.args if isinstance(node, FUNCTIONS) else None
        self.parameters = [each.arg for each in arguments.args + arguments.kwonlyargs] if arguments else []
        self._loops: dict[ast.AST, ast.AST] = {}  # each node's outermost
        for loop in self.nodes:
            if isinstance(loop, (ast.For, ast.While)) and loop not in self._loops:
                self._loops.update(dict.fromkeys(own_nodes(loop), loop))
        self.returns = [each for each in self.nodes if isinstance(each, ast.Return) and each.value]
        self.statements: list[Assignment] = [
            each
            for each in self.nodes
            if isinstance(each, ast.AugAssign) or (isinstance(each, ast.Assign) and len(each.targets) == 1)
        ]
        self._assignments: dict[str, list[Assignment]] = {}
        for statement in self.statements:
            if isinstance(target := target_of(statement), ast.Name):
                self._assignments.setdefault(target.id, []).append(statement)

    def as_assignment(self, statement: ast.Return) -> ast.Assign:
        assignment = ast.Assign([ast.Name("result", ast.Store())], statement.value)  # type: ignore[arg-type]
        return ast.copy_location(assignment, statement)

    def current_state(self, arrival: str) -> str:
        """The variable that takes over the next state's value, as in `s = s2`; or else that one itself."""
        for statement in self.statements:
            sides = (getattr(side, "elts", [side]) for side in (target_of(statement), statement.value))
            for target, value in zip(*sides):
                if (
                    isinstance(target, ast.Name)
                    and getattr(value, "id", "") == arrival
                    and STATE.fullmatch(target.id)
                ):
                    return arrival if re.search("(?i)old|prev|last", target.id) else target.id
        return arrival

    def assigning(self, name: str, store: Assignment) -> list[Assignment]:
        """The statements that may have given the name its value: in the store's own loop, if it has one."""
        loop = self._loops.get(store)
        return [
            each
            for each in self._assignments.get(name, ())
            if each is not store and (self._loops.get(each) is loop if loop else each.lineno < store.lineno)
        ]

    def table_of(self, store: Assignment) -> ast.AST:
        """The container stored into, looking through `row = Q[s]`."""
        container, _ = chain(target_of(store))
        if isinstance(container, ast.Name):
            for statement in self.assigning(container.id, store):
                outer, keys = chain(statement.value)
                if keys and isinstance(outer, (ast.Name, ast.Attribute)):
                    return outer
        return container


class Store:
    """A statement that stores into a container, with the assignments that feed it."""

    def __init__(self, statement: Assignment, scope: Scope) -> None:
        self.statement, self._scope = statement, scope
        self.table = scope.table_of(statement)
        self.name = ast.unparse(self.table)
        self.feeds: list[Assignment] = []
        self.values = list(value_nodes(statement.value))
        tables = {last_name(self.table), last_name(chain(target_of(statement))[0])}
        for node in self.values:  # which grows
            if isinstance(node, ast.Name) and node.id not in tables:
                for feed in scope.assigning(node.id, statement):
                    if feed not in self.feeds and len(self.feeds) < 4 * MOST_LINES:
                        self.feeds.append(feed)
                        self.values += value_nodes(feed.value)
        own = cell_text(target_of(statement))
        reads = [node for node in self.values if isinstance(node, ast.Subscript) or is_getter(node)]
        self.other_reads = [node for node in reads if cell_text(node) != own]
        self._reads_itself = isinstance(statement, ast.AugAssign) or len(reads) > len(self.other_reads)
        self._tables = tables
        # With traces, the cell that is written is not the one whose error is worked out.
        self.subtracted = self._subtracted() if len(reads) == len(self.other_reads) else None
        self.reward = self._reward()
        self.score = self._score()

    @property
    def is_opaque(self) -> bool:
        """Whether part of its value is worked out elsewhere: by a call, or by a caller."""
        return any(
            isinstance(node, ast.Call) or (isinstance(node, ast.Name) and node.id in self._scope.parameters)
            for node in self.values
        )

    @property
    def is_target(self) -> bool:
        """Whether it adds a reward to something that is scaled, as a TD target does."""
        sums = [node for node in self.values if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)]
        scales = any(isinstance(getattr(node, "op", None), ast.Mult) for node in self.values)
        rewarded = isinstance(self.reward, ast.expr) and bool(REWARD.fullmatch(last_name(self.reward)))
        return bool(sums) and scales and rewarded

    @property
    def lines(self) -> list[Assignment]:
        """Those worth showing with their numbers, in the order of the text; the store is last."""
        named = {leaf.id for leaf in leaves(self.statement.value) if isinstance(leaf, ast.Name)}
        lines: list[Assignment] = []
        for feed in self.feeds:
            if last_name(target_of(feed)) in named and len(lines) < MOST_LINES:
                lines.append(feed)
                named |= {leaf.id for leaf in leaves(feed.value) if isinstance(leaf, ast.Name)}
        return [*sorted(lines, key=lambda line: line.lineno), self.statement]

    @property
    def handed_rows(self) -> list[ast.expr]:
        """Another table's rows that a helper makes a value of, as in `action, value = best(Q2[s2])`."""
        used = {node.id for node in self.values if isinstance(node, ast.Name)}
        calls = [node for node in self.values if isinstance(node, ast.Call)]
        for each in self._scope.statements:
            if isinstance(each.value, ast.Call) and used & set(
                map(last_name, getattr(target_of(each), "elts", ()))
            ):
                calls.append(each.value)
        rows = [row for call in calls for row in call.args if self._is_table_read(row)]
        return [row for row in rows if last_name(row) not in self._tables and row not in self.other_reads]

    def _is_table_read(self, node: ast.AST) -> bool:
        container, keys = chain(node)
        return bool(keys) and (last_name(container) in self._tables or looks_like_q(last_name(container)))

    def _from_table(self, node: ast.AST, depth: int = 0) -> bool:
        return any(
            self._is_table_read(part)
            or (
                isinstance(part, ast.Name)
                and depth < 4
                and any(
                    self._from_table(feed.value, depth + 1)
                    for feed in self._scope.assigning(part.id, self.statement)
                )
            )
            for part in value_nodes(node)
        )

    def _subtracted(self) -> ast.AST | None:
        """The read of Q(s,a) in r + γ × Q(s',a') - Q(s,a)."""
        for node in self.values:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and self._from_table(node.left):
                feeds = self._scope.assigning(getattr(node.right, "id", ""), self.statement)
                old = feeds[0].value if len(feeds) == 1 else node.right
                if self._is_table_read(old):
                    return old
        return None

    def _is_own(self, node: ast.expr) -> bool:
        """As in (1 - α) × Q[s, a]."""
        reads = [part for part in value_nodes(node) if self._is_table_read(part)]
        return bool(reads) and not any(read in self.other_reads for read in reads)

    def _is_whole_target(self, leaf: ast.expr) -> bool:
        """As when a function that returns r + γ × max Q is called `next_reward`."""
        calls = [node for node in self.values if isinstance(node, ast.Call) and not is_getter(node)]
        feeds = self._scope.assigning(leaf.id, self.statement) if isinstance(leaf, ast.Name) else []
        makers = [leaf, *(feed.value for feed in feeds)]
        return bool(calls) and not self.other_reads and all(call in makers for call in calls)

    def _reward(self) -> ast.expr | str | None:
        """The operand that stands where a reward belongs; or the name of a parameter that may be one."""
        found = [leaf for line in reversed(self.lines) for leaf in leaves(line.value)]
        for node in self.values:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                for term, rest in ((node.left, node.right), (node.right, node.left)):
                    sums = any(
                        isinstance(getattr(part, "op", None), (ast.Add, ast.Sub))
                        for part in value_nodes(rest)
                        if not _is_mask(part)
                    )
                    future = self._from_table(rest) and not sums and not self._is_own(rest)
                    if future and (is_constant(term) or term in found) and not self._from_table(term):
                        return term
        for leaf in found:
            if (
                REWARD.fullmatch(last_name(leaf))
                and not self._from_table(leaf)
                and not self._is_whole_target(leaf)
            ):
                return leaf
        return next((name for name in self._scope.parameters if REWARD.fullmatch(name)), None)

    def _sums_up_scratch(self) -> bool:
        """As in `V[s] = max(q)`, where `q` was made blank and then filled in."""
        value = self.statement.value
        if not (isinstance(value, ast.Call) and _AVERAGES.fullmatch(last_name(value))):
            return False
        targets = map(target_of, self._scope.statements)
        filled = {last_name(target) for target in targets if isinstance(target, ast.Subscript)}
        return any(isinstance(node, ast.Name) and node.id in filled for node in value_nodes(value))

    def _score(self) -> int:
        """From 3 up, it looks like an update of a table of values. At 0 it is none."""
        statement, name = self.statement, last_name(self.table)
        keys = chain(target_of(statement))[1]
        if isinstance(statement, ast.AugAssign) and not isinstance(statement.op, (ast.Add, ast.Sub)):
            return 0
        fixed = keys and all(map(is_constant, keys)) and not any(map(self._is_table_read, self.other_reads))
        if fixed or not isinstance(self.table, (ast.Name, ast.Attribute)):
            return 0
        operators = {type(getattr(node, "op", None)) for node in (statement, *self.values, *self.feeds)}
        sums, scales = bool(operators & {ast.Add, ast.Sub}), bool(operators & {ast.Mult, ast.Div})
        calls = [
            last_name(node) for node in self.values if isinstance(node, ast.Call) and not is_getter(node)
        ]
        makes = any(map(_MAKERS.fullmatch, calls)) and not self._sums_up_scratch()
        if makes and not self.other_reads and not self._reads_itself:
            return 0
        value = statement.value
        handed = (isinstance(value, ast.Name) and value.id in self._scope.parameters) or (
            isinstance(value, (ast.Call, ast.Name)) and bool(calls)
        )
        if sums and any(map(self._is_table_read, self.other_reads)) and (scales or calls or self.reward):
            score = 3
        elif sums and scales and (self._reads_itself or calls or self.reward):
            score = 2
        elif (
            scales
            or handed
            or any(map(_AVERAGES.fullmatch, calls))
            or (self._reads_itself and self.feeds and looks_like_q(name))
        ):
            score = 1
        else:
            return 0
        if looks_like_q(name) or (VALUE_TABLE.fullmatch(name) and not OTHER_TABLE.fullmatch(name)):
            return score + 2
        return max(0, score + (self.reward is not None) - 3 * bool(OTHER_TABLE.fullmatch(name)))


def _is_mask(node: ast.AST) -> bool:
    """As in 1 - done."""
    return (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and isinstance(node.left, ast.Constant)
    )


def is_constant(node: ast.AST) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Constant)
