"""Breakpoint conditions: parsed as Python, never run as Python, and tried on many records at once."""

import ast
import operator
import re
import warnings
from collections.abc import Callable
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from qtui.agents.loop.records import Records
from qtui.envs.errors import InputError, unknown
from qtui.envs.world import Ints, World, whole_numbers

Term = Callable[[Records], Any]

LONGEST = 500  # characters
DEEPEST = 50

_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_STATE_FIELDS = ("state", "next_state")

NUMBERS: dict[str, Term] = {
    name: operator.itemgetter(name)
    for name in (
        "step",
        "episode",
        "state",
        "action",
        "reward",
        "next_state",
        "target",
        "old",
        "new",
        "episode_return",
    )
} | {
    "td_error": lambda records: records["target"] - records["old"],
    "change": lambda records: records["new"] - records["old"],
    "sweep": operator.itemgetter("episode"),
}
FLAGS = ("flipped", "explored", "terminated", "truncated")

_ARITHMETIC: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
}
_COMPARISONS: dict[type, Any] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: lambda a, b: (a < b) | (a > b),  # false for the NaN of a step without an update
}


def parse_condition(text: str, world: World) -> Term:
    """A function that says which records meet the condition."""
    if len(text) > LONGEST:
        raise InputError(f"A condition can have {LONGEST} characters, and this has {len(text):,}.")
    return _Parser(" ".join(text.lower().replace("−", "-").split()), world).whole()


def action_word(name: str) -> str:
    """How the name of an action or a state is typed without quotes."""
    return re.sub(r"\W+", "_", name.lower())


class _Parser:
    """A translator from one condition's text to a function of records."""

    def __init__(self, text: str, world: World) -> None:
        self.text, self.world = text, world
        self.quoted = {found.start(): found[0][1:-1] for found in _QUOTED.finditer(text)}

    def mistake(self, start: int, end: int, message: str) -> InputError:
        return InputError(f"{message}\n  {self.text}\n  {' ' * start}{'^' * max(end - start, 1)}")

    def mistake_in(self, node: ast.expr, message: str) -> InputError:
        return self.mistake(node.col_offset, node.end_col_offset or 0, message)

    def whole(self) -> Term:
        if not self.text:
            raise InputError("A breakpoint needs a condition, such as: reward < -10")
        # What is in quotes stands in as a name of the same length, so that every column stays put.
        code = _QUOTED.sub(lambda found: "_" * len(found[0]), self.text)
        for pattern, message in (
            (r"(?<![<>=!])=(?![=])", "Compare with ==, <= or >=."),
            (r"&+|\|+", "Join conditions with `and` or `or`."),
            (r"[^\w\s.<>=!()+*/-]|[^ -~]", "This character has no meaning in a condition."),
        ):
            if found := re.search(pattern, code):
                self.text = re.sub(r"[^ -~]", "?", self.text)
                raise self.mistake(*found.span(), message)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code, mode="eval").body
        except SyntaxError as error:
            at = min((error.offset or len(self.text) + 1) - 1, len(self.text))
            what = "This bracket has no partner." if "'('" in error.msg or "')'" in error.msg else ""
            raise self.mistake(at, at, what or "Something is missing or out of place here.") from None
        except (MemoryError, RecursionError):
            raise InputError(f"A condition can be nested {DEEPEST} deep.") from None
        return self.alternative(tree, 0)

    def alternative(self, node: ast.expr, depth: int) -> Term:
        """One side of an `or`. If it mentions only `episode`, it holds on that episode's first step."""
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or) and depth < DEEPEST:
            return _joined(np.logical_or, [self.alternative(part, depth + 1) for part in node.values])
        condition = self.condition(node, depth)
        fields = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)} & {*NUMBERS, *FLAGS}
        if not fields:
            raise self.mistake_in(node, "This mentions nothing about the update, such as reward or state.")
        return (
            _joined(np.logical_and, [condition, operator.itemgetter("first")])
            if fields <= {"episode", "sweep"}
            else condition
        )

    def condition(self, node: ast.expr, depth: int) -> Term:
        if depth > DEEPEST:
            raise InputError(f"A condition can be nested {DEEPEST} deep.")
        match node:
            case ast.BoolOp(join, parts):
                both = np.logical_and if isinstance(join, ast.And) else np.logical_or
                return _joined(both, [self.condition(part, depth + 1) for part in parts])
            case ast.UnaryOp(ast.Not(), inner):
                return _applied(np.logical_not, self.condition(inner, depth + 1))
            case ast.Name(name) if name in FLAGS:
                return operator.itemgetter(name)
            case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                self.check_range(node)
                parts = [first, *others]
                of_states = any(isinstance(part, ast.Name) and part.id in _STATE_FIELDS for part in parts)
                sides = [(of_states and self.state(part)) or self.number(part, depth + 1) for part in parts]
                pairs = zip(signs, pairwise(sides), strict=True)
                return _joined(
                    np.logical_and, [_joined(_COMPARISONS[type(sign)], list(two)) for sign, two in pairs]
                )
        self.number(node, depth + 1)
        raise self.mistake_in(node, "This is a number. Compare it with something, as in: reward < -10")

    def check_range(self, node: ast.Compare) -> None:
        states, actions = self.world.shape
        match node:
            case ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(int(value)) as constant]):
                count = {"state": states, "next_state": states, "action": actions}.get(name)
                if name in _STATE_FIELDS and self.state_numbers is not None:
                    if value not in self.state_numbers:
                        raise self.mistake_in(constant, "This world has no state of this name.")
                elif count and value >= count:
                    raise self.mistake_in(constant, f"In this world {name} goes from 0 to {count - 1}.")

    @cached_property
    def state_numbers(self) -> Ints | None:
        """The states' names, if they are numbers. A condition then means those, and not positions."""
        names = self.world.state_names
        return np.array([int(name) for name in names]) if whole_numbers(names) else None

    def state(self, node: ast.expr) -> Term | None:
        """The state that `node` names; None if it is something else, such as a field or a number."""
        if not isinstance(node, ast.Name) or node.id in NUMBERS or not self.world.state_names:
            return None
        typed, names = self.quoted.get(node.col_offset, node.id), self.world.state_names
        found = [at for at, name in enumerate(names) if name.lower() == typed] or [
            at for at, name in enumerate(names) if action_word(name) == action_word(typed)
        ]
        if not found:
            message = str(unknown("state", typed, names))
            raise self.mistake_in(node, message if len(message) < LONGEST else f"Unknown state {typed!r}.")
        if found[1:]:
            raise self.mistake_in(node, f"This could be state {found[0]} or {found[1]}. Use its number.")
        number = found[0] if self.state_numbers is None else self.state_numbers[found[0]]
        return lambda records: number

    def number(self, node: ast.expr, depth: int) -> Term:
        if depth > DEEPEST:
            raise InputError(f"A condition can be nested {DEEPEST} deep.")
        match node:
            case ast.Constant(int(value) | float(value)):
                constant = value if value < 2**15 else float(str(value))  # no narrow field overflows
                return lambda records: constant
            case ast.Name(name):
                quoted = self.quoted.get(node.col_offset)
                return self.named(node, name) if quoted is None else self.action(node, action_word(quoted))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, inner):
                inside = self.number(inner, depth + 1)
                return _applied(lambda value: -1.0 * value, inside) if isinstance(sign, ast.USub) else inside
            case ast.Call(ast.Name("abs"), [inner], []):
                return _applied(abs, self.number(inner, depth + 1))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                sides = [_applied(np.float64, self.number(side, depth + 1)) for side in (left, right)]
                return _joined(_ARITHMETIC[type(sign)], sides)
        raise self.mistake_in(
            node, "A condition has fields, numbers, abs( ), + - * /, comparisons, and, or, not."
        )

    def named(self, node: ast.expr, name: str) -> Term:
        if name in _STATE_FIELDS and (numbers := self.state_numbers) is not None:
            return lambda records: numbers[records[name]]
        if name in NUMBERS:
            return NUMBERS[name]
        if name in FLAGS:
            return operator.itemgetter(name)
        if name in ("true", "false"):
            return lambda records: name == "true"
        return self.action(node, name)

    def action(self, node: ast.expr, name: str) -> Term:
        usual = [action_word(action.name) for action in self.world.actions]
        own = {
            state: [action_word(action.name) for action in actions]
            for state, actions in self.world.own_actions.items()
        }
        shared = usual if len(own) < self.world.acts.sum() else []
        words = [*shared, *(word for words in own.values() for word in words)]
        if name not in words:
            raise self.mistake_in(node, str(unknown("field or action", name, [*NUMBERS, *FLAGS, *words])))
        if not own:
            column = usual.index(name)
            return lambda records: column
        columns = np.array(
            [[*own.get(state, usual), name].index(name) for state in range(self.world.shape[0])]
        )
        return lambda records: columns[records["state"]]


def _applied(function: Callable[[Any], Any], term: Term) -> Term:
    return lambda records: function(term(records))


def _joined(function: Callable[[Any, Any], Any], terms: list[Term]) -> Term:
    return lambda records: reduce(function, (term(records) for term in terms))
