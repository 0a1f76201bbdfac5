"""A user's update, as their own lines with the numbers in them; and what went wrong, when something did."""

import math
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from numbers import Real

from qtui.agents.explain.explanation import TARGET, UPDATE
from qtui.agents.explain.lines import ROOM, Line, Role, UpdateContext, change_line, fitted, line, writes_line
from qtui.agents.explain.source import source_line, written
from qtui.agents.notation import counted
from qtui.agents.user_rules.calls import NoSuchAction, NotFinite
from qtui.agents.user_rules.functions import CodeLocation, is_users
from qtui.agents.user_rules.tracing import Executed, Trace
from qtui.envs.adapters.plain import plain_text

_MOST_LINES = 4  # on each side of the update


def lines_of(context: UpdateContext, trace: Trace, tables: Sequence[str]) -> Iterator[Line]:
    """A statement in a loop is shown once, as it first ran."""
    times = Counter(each.statement for each in trace.executed)
    firsts = {each.statement: each for each in reversed(trace.executed)}
    shown = [
        firsts[statement] for statement in times if not statement.source.startswith(("return", "print("))
    ]
    writes = [index for index, each in enumerate(shown) if _writes_q(each, context, tables)]
    after_q = (index + 1 for index, each in enumerate(shown) if each.statement.name == "Q")
    split = writes[0] if writes else next(after_q, len(shown))

    def told(each: Executed, label: str = "") -> Line:
        statement = each.statement
        repeats = f" (first of {times[statement]:,})" if times[statement] > 1 else ""
        role: Role = "updated" if label == UPDATE else "plain"
        place = f"line {statement.place.line}{repeats}: " if label or repeats else ""
        label = label or f"line {statement.place.line}"
        return source_line(label, statement.source, each.leaves, each.result, role, place)

    before = shown[:split][-_MOST_LINES:]
    for each in before:
        yield told(each, TARGET if each is before[-1] and "target" in each.statement.name.lower() else "")
    yield told(shown[split], UPDATE) if writes else change_line(context)
    yield from map(told, shown[split + bool(writes) :][:_MOST_LINES])
    if context.written > 1:
        yield writes_line(context, "in all", counted(context.written, "write"), context.writes)
    if trace.printed:
        yield line(
            "printed", fitted((" ".join(plain_text(text).split()) for text in trace.printed), "; ", ROOM)
        )


def _writes_q(each: Executed, context: UpdateContext, tables: Sequence[str]) -> bool:
    """Whether it wrote one value of Q, by that name or through a row."""
    statement = each.statement
    if not (statement.indexed and isinstance(each.result, Real)) or statement.name in tables:
        return False
    return statement.name == "Q" or math.isclose(each.result, context.backup.new)


def place_of(error: BaseException) -> CodeLocation | None:
    """The innermost line of the user's in a traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    return CodeLocation(frames[-1].filename, frames[-1].lineno or 0) if frames else None


def described(error: BaseException) -> str:
    text = " ".join(plain_text(str(error)).split())[:200].rstrip(".")
    if "read-only" in text:
        return "N is counted by qtui, and only update may change Q. Keep your own numbers in TABLES"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def fault_in(error: BaseException, trace: Trace, start: CodeLocation) -> tuple[CodeLocation, str]:
    """Where a traced call went wrong, and how. `start` is where its function begins."""
    if isinstance(error, NoSuchAction):
        what = "which is not the number of one of this state's actions"
        if not (trace.executed and (last := trace.executed[-1]).statement.source.startswith("return")):
            return start, f"choose returned something {what}"
        shown = written(last.result) or type(last.result).__name__.removesuffix("Type")
        kind = "the float " if isinstance(last.result, float) else ""
        return last.statement.place, f"choose returned {kind}{shown}, {what}"
    if isinstance(error, NotFinite):
        numbers = [each for each in trace.executed if isinstance(each.result, Real)]
        suspects = [each for each in numbers if math.isnan(each.result)]
        suspects += [each for each in numbers if math.isinf(each.result) and each.statement.indexed]
        # A NaN that was read from Q was put there by an earlier line.
        if suspects and not any(
            text.startswith("Q[") and written(value) == "nan" for text, value in suspects[0].leaves
        ):
            statement, leaves, result = suspects[0]
            return (
                statement.place,
                f"{source_line('', statement.source, leaves, result).text}. Q must stay finite",
            )
        earlier = takewhile(lambda each: not suspects or each is not suspects[0], trace.executed)
        writes = [each.statement.place for each in earlier if each.statement.name == "Q"]
        return writes[-1] if writes else start, "a value of Q became NaN or infinite"
    return place_of(error) or start, described(error)
