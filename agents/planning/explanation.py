"""One state's backup as lines of text, and as the cells that it lights."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from qtui.agents.explain.explanation import OBSERVE, UPDATE, Explanation
from qtui.agents.explain.lines import Line, Span, line
from qtui.agents.loop.records import NONE
from qtui.agents.notation import counted, number, state_name, symbol
from qtui.agents.planning.backup import Successor
from qtui.agents.planning.planner import Planner, StateBackup
from qtui.agents.settings import Settings
from qtui.envs.world import Event, World

FORMULA = "Σ p·(r + γ·V(s'))"
MOST_TERMS = 12  # that are written out for one action


def action_phase(action: int) -> str:
    return f"act {action}"


def chance(probability: float) -> str:
    """A third is written 1/3, so that the arithmetic on show comes out right."""
    fraction = Fraction(probability).limit_denominator(36)
    rounded = abs(float(number(probability)) - probability) > 1e-12
    return str(fraction) if rounded and abs(fraction - probability) < 1e-12 else number(probability)


def taken_actions(world: World, state: int, policy: Sequence[float]) -> str:
    return " ".join(symbol(world, state, action) for action, p in enumerate(policy) if p > 0)


def value_line(backup: StateBackup, term: str, arithmetic: str) -> Line:
    """The line that writes V(s). `term` is the planner's formula, and `arithmetic` that with numbers."""
    steps = f" = {arithmetic} = " if arithmetic and len(backup.q) > 1 else " = "
    new = Span(number(backup.new), "updated")
    return line(UPDATE, "V(s) = ", Span(term, "term"), steps, new, note=f"was {number(backup.old)}")


def term_spans(term: Successor, gamma: float, times: str = " × ") -> list[Span]:
    """p × (r + γ × V(s′)) with its numbers. A certain outcome has no p, and an ending no V."""
    spans = [Span(number(term.reward))]
    if not term.ends:
        spans += [Span(f" + {number(gamma)}{times}"), Span(number(term.value), "source")]
    if term.probability >= 1:
        return spans
    return [Span(f"{chance(term.probability)}{times}("), *spans, Span(")")]


def sum_spans(terms: Sequence[Successor], gamma: float, times: str = " × ") -> Iterator[Span]:
    for index, term in enumerate(terms[:MOST_TERMS]):
        yield from [Span(" + ")] if index else []
        yield from term_spans(term, gamma, times)
    if len(terms) > MOST_TERMS:
        yield Span(f" + {counted(len(terms) - MOST_TERMS, 'more term')}")


def explain_backup(
    world: World, settings: Settings, planner: Planner, backup: StateBackup, sweep: int
) -> Explanation:
    stale = settings.backups == "synchronous" and not backup.improving
    read = f"V as it was after sweep {sweep - 1:,}" if sweep > 1 else "V as it began"
    lines = [line(OBSERVE, f"s = {state_name(world, backup.state)}", note=f"reads {read}" if stale else "")]
    for action, (terms, value) in enumerate(zip(backup.successors, backup.q, strict=True)):
        name = f"Q(s,{symbol(world, backup.state, action)}) = "
        ending = "the episode ends" if all(term.ends for term in terms) else ""
        result = "" if ending and len(terms) == 1 else f" = {number(value)}"
        lines.append(line(action_phase(action), name, *sum_spans(terms, backup.gamma), result, note=ending))
    return Explanation((*lines, planner.conclude(world, backup)), Event.NOTHING, NONE, (), settings)
