"""A `Rule` made from a user's functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from qtui.agents.explain.lines import Line, UpdateContext, line, target_line, update_line
from qtui.agents.loop.arguments import Choose, Learn, wanted_by
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.exploration import no_formula
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import QUIET, WRITE, Table
from qtui.agents.loop.scans import table_scans
from qtui.agents.rule import Rule
from qtui.agents.rules import q_learning
from qtui.agents.user_rules import calls
from qtui.agents.user_rules.calls import Call
from qtui.agents.user_rules.compiling import CannotCompile, compile_rule
from qtui.agents.user_rules.explanation import fault_in, lines_of
from qtui.agents.user_rules.functions import UserCode, start_of
from qtui.agents.user_rules.memory import InterpretedMemory, Variables, new_user_memory
from qtui.agents.user_rules.tracing import TRACE, Trace, traced
from qtui.envs.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class UserRule(Rule):
    """A user's algorithm, which may fail, and which is never kept in Numba's cache."""

    code: UserCode
    names: Sequence[str]  # its TABLES
    learning: Learn
    choosing: Choose | None
    built_in: ClassVar[bool] = False

    @property
    def learn(self) -> Learn:
        return self.learning

    def policy(self, exploration: str) -> Choose:
        return self.choosing or super().policy(exploration)

    def fault(self, take_step: Callable[[Rule], object]) -> str | None:
        retrace = _Retrace(self.code, self.names, not self.compiles)
        try:
            take_step(replace(self, learning=retrace.learn, choosing=retrace.choose))
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            place, what = fault_in(error, retrace.trace, start_of(self.code.entries[retrace.kind]))
            return f"{place}: {what}."
        return None


def user_rule(title: str, summary: str, code: UserCode, names: Sequence[str], path: str) -> UserRule:
    """Compiles the functions if Numba can, which takes a second or two."""
    update = code.entries.get("update")
    try:
        (compiled, stores), note, variables = compile_rule(code, names), "", None
    except CannotCompile as reason:
        compiled = {
            kind: _interpreted(code, kind, calls.call_of(kind, function, names))
            for kind, function in code.entries.items()
        }
        stores, note, variables = None, f"{reason}, so it runs interpreted.", Variables.now(code.variables)
    if update and stores == 0 and not names:
        raise InputError(f"{start_of(update)}: update never changes Q. Assign to it, as in Q[s, a] += …")
    learn, choose = _for_the_loop(compiled, stores is not None, bool(note))
    if not note:
        learn, choose = kernel(learn) if update else learn, choose and kernel(choose)

    def explain(context: UpdateContext) -> Iterator[Line]:
        if update:
            yield from lines_of(context, _Retrace(code, names, bool(note)).again(context), names)
        else:
            yield from (target_line(context, BEST.term), update_line(context))
        if note:
            yield line("note", "", note=note)

    return UserRule(
        title,
        summary,
        update or q_learning.update,
        explain,
        heads_for="unknown" if update else "best policy",
        settings=tuple(
            name for name in ("trace_decay", "planning_steps") if update and name in wanted_by(update)
        ),
        new_memory=lambda q, settings: new_user_memory(q, len(names), variables),
        tables=lambda memory: {
            f"table {name}": table for name, table in zip(names, memory.tables, strict=True)
        },
        note=note,
        code=code,
        names=names,
        learning=learn,
        choosing=choose,
        path=path,
    )


def _interpreted(code: UserCode, kind: str, call: Call) -> Call:
    return calls.interpreted(call, kind, reseeds=bool(code.draws_at))


def _for_the_loop(
    functions: Mapping[str, Call], stores: bool, variables: bool
) -> tuple[Learn, Choose | None]:
    learn, choose = q_learning.RULE.learn, None
    if "update" in functions:
        learn = calls.learning_with(functions["update"], stores, *table_scans())
        learn = calls.with_variables(learn) if variables else learn
    if "choose" in functions:
        choose = calls.choosing_with(functions["choose"])
        choose = calls.with_variables(choose) if variables else choose
    return learn, choose


class _Retrace:
    """A rule's functions, interpreted and traced, for going through one step again."""

    def __init__(self, code: UserCode, names: Sequence[str], variables: bool) -> None:
        self.kind, self.trace = next(iter(code.entries)), Trace([])  # of the latest call
        self._code, self._names = code, names
        self.learn, self.choose = _for_the_loop(
            {kind: self._call(kind) for kind in code.entries}, False, variables
        )

    def _call(self, kind: str) -> Call:
        def call(*arguments: Any) -> Any:
            function, new_trace = traced(self._code, self._code.entries[kind])
            self.kind, self.trace = kind, new_trace()
            return calls.call_of(kind, function, self._names, **{TRACE: self.trace})(*arguments)

        return _interpreted(self._code, kind, call)

    def again(self, context: UpdateContext) -> Trace:
        """The trace of the latest update; an empty one if that does not give the same table again."""
        before = context.memory.before.copy()
        memory = context.memory._replace(tables=before[1:], before=before.copy(), bits=np.zeros(1, np.uint64))
        if isinstance(memory, InterpretedMemory):
            memory = memory._replace(variables=memory.variables_before.copy())
        unused = np.zeros(context.q.shape, np.int64), np.zeros(0, WRITE), np.zeros(2, np.int64)
        table = Table(before[0], context.visits, *unused)
        try:
            self.learn(table, memory, context.hyper, context.experience._replace(detail=QUIET), no_formula)
        except (Exception, SystemExit):
            return Trace([])
        return self.trace if np.allclose(table.q, context.q, 1e-9, 1e-12, equal_nan=True) else Trace([])
