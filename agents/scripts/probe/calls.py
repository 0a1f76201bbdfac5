"""Rewriting the calls that may be steps or resets, so that their arguments and results are logged."""

from __future__ import annotations

import ast
from typing import Any

from . import sites
from .dataflow import Scope, last_name
from .names import RESET, REWARD, STATE, STEP
from .nodes import assignment, hook_call, kept_in, named, temporary

NEARBY = 4  # statements, within which a move's reward or next state is fetched


class CallRewriter:
    """For one module or function.

    A step is a call whose results are unpacked or that has a step's name; or else a pair of statements, as
    in `r = grid.move(a)` and `s = grid.state()`. Where it is not Gym's, the variable that holds the current
    state is logged as its first argument.
    """

    def __init__(self, file: str, scope: Scope) -> None:
        self._file = file
        self._targets: dict[ast.AST, list[str]] = {}  # by call
        self._functions: dict[ast.AST, str] = {
            node: last_name(node) for node in scope.nodes if isinstance(node, ast.Call)
        }
        self._current: dict[ast.AST, tuple[str, str]] = {}  # by call: that variable, and a temporary for it
        self._calls: dict[ast.AST, ast.AST] = {}  # by the statement that assigns its results
        self._pairs: dict[ast.AST, tuple[ast.Call, list[str]]] = {}  # by the second statement: call and names
        self._logged: dict[ast.AST, list[Any]] = {}  # by the call of a pair: its receiver and arguments
        self._results: dict[ast.AST, str] = {}  # by such a call of Gym's: a temporary for what it returned
        for node in (scope.node, *scope.nodes):
            for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                if isinstance(block, list) and (node is scope.node or not hasattr(node, "decorator_list")):
                    self._scan(block, scope)

    def _scan(self, block: list[ast.stmt], scope: Scope) -> None:
        for index, statement in enumerate(block):
            if not isinstance(statement, ast.Assign):
                continue
            target, call = statement.targets[0], statement.value
            if isinstance(call, ast.Subscript) and isinstance(call.slice, ast.Slice):
                call = call.value
            if not isinstance(call, ast.Call):
                continue
            parts = getattr(target, "elts", [target])
            names = self._targets[call] = [last_name(part) for part in parts]
            self._calls[statement] = call
            if isinstance(target, ast.Name) and STEP.fullmatch(last_name(call)):
                names = self._pair(call, target.id, block[index + 1 : index + 1 + NEARBY])
            elif len(parts) > 3 and isinstance(parts[0], ast.Name) and last_name(call) == "step":
                self._derived(call, names, block[index + 1 : index + 1 + NEARBY], scope)
                continue
            elif len(parts) > 3 or not all(isinstance(part, ast.Name) for part in parts):
                continue
            states = [name for name in names if STATE.fullmatch(name)]
            if (
                len(states) == 1
                and any(map(REWARD.fullmatch, names))
                and not RESET.fullmatch(last_name(call))
            ):
                self._current[call] = scope.current_state(states[0]), temporary()

    def _pair(self, call: ast.Call, name: str, following: list[ast.stmt]) -> list[str]:
        is_reward = bool(REWARD.fullmatch(name))
        for statement in following if is_reward or STATE.fullmatch(name) else ():
            other = getattr(statement.targets[0], "id", "") if isinstance(statement, ast.Assign) else ""
            if other != name and (STATE if is_reward else REWARD).fullmatch(other):
                names = [other, name] if is_reward else [name, other]
                self._pairs[statement], self._logged[call] = (call, names), []
                return names
        return []

    def _derived(self, call: ast.Call, names: list[str], following: list[ast.stmt], scope: Scope) -> None:
        """After Gym's step, `s2 = bins(observation)` makes the state that the table knows."""
        for statement in following:
            if not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Expr)):
                return
            name = getattr(statement.targets[0], "id", "") if isinstance(statement, ast.Assign) else ""
            arguments = [getattr(argument, "id", "") for argument in getattr(statement.value, "args", ())]
            if STATE.fullmatch(name) and names[0] in arguments:
                self._pairs[statement], self._logged[call] = (call, [name, *names[1:]]), []
                self._results[call] = temporary()
                self._current[call] = scope.current_state(name), temporary()
                return

    def rewritten(self, call: ast.Call) -> ast.expr:
        function, targets = self._functions.get(call, ""), self._targets.get(call, [])
        plain = isinstance(call.func, (ast.Name, ast.Attribute))
        if not plain or not (len(targets) > 1 or STEP.fullmatch(function) or RESET.fullmatch(function)):
            return call
        site = sites.call_site(self._file, call.lineno, function, targets, call in self._current)
        logged: list[Any] = [None]
        if isinstance(call.func, ast.Attribute):
            logged[0] = named(receiver := temporary())
            call.func.value = kept_in(receiver, call.func.value)
            if function == "step":
                call.func.value = hook_call("before_step", call, call.func.value, site)
        if call in self._current:
            logged.append(named(self._current[call][1]))
        given: list[Any] = [*call.args, *call.keywords]
        for index, argument in enumerate(given[:4]):
            if isinstance(argument, ast.Starred) or (
                isinstance(argument, ast.keyword) and argument.arg is None
            ):
                break
            logged.append(named(name := temporary()))
            if isinstance(argument, ast.keyword):
                argument.value = kept_in(name, argument.value)
            else:
                call.args[index] = kept_in(name, argument)
        if call in self._logged:
            self._logged[call] = logged
            return kept_in(self._results[call], call) if call in self._results else call
        return hook_call("returned", call, call, site, *logged)

    def around(self, statement: ast.AST, rewritten: list[ast.stmt]) -> list[ast.stmt]:
        """With what must be logged before and after it."""
        if (assigned := self._calls.get(statement)) in self._current:
            variable, name = self._current[assigned]
            unset = ast.ExceptHandler(named("NameError"), None, [assignment([name], ast.Constant(None))])
            kept = assignment([name], hook_call("plain", statement, named(variable)))
            rewritten = [ast.Try([kept], [unset], [], []), *rewritten]
        if statement in self._pairs and self._logged[(call := self._pairs[statement][0])]:
            names = self._pairs[statement][1]
            site = sites.call_site(
                self._file, call.lineno, self._functions[call], names, call in self._current
            )
            results: ast.expr = ast.Tuple([named(name) for name in names], ast.Load())
            if call in self._results:
                results = hook_call("with_first", statement, named(self._results[call]), named(names[0]))
            rewritten = [
                *rewritten,
                ast.Expr(hook_call("returned", statement, results, site, *self._logged[call])),
            ]
        return rewritten
