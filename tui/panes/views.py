"""The ways of looking at the table, which `v` goes through. The grid follows the same view."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qtui.agents.algorithms import RULES, predicts
from qtui.agents.notation import counted, number
from qtui.agents.planning.explanation import action_phase
from qtui.envs.world import Bools, Floats, Ints
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.heat import Heat
from qtui.tui.panes.side import Side

_NOTABLE_ERROR = 0.05  # of the size of the right values


@dataclass(frozen=True)
class Sheet:
    """A number for each state and action."""

    numbers: Floats
    ranks: Floats  # the best of these get the arrow
    known: Bools  # the other cells are drawn faintly
    hotness: Floats
    whole: bool = False
    summed: bool = False  # a state's number is its row's sum, rather than its hottest
    wrong: Bools | None = None  # by state
    v: Floats | None = None  # each state's own number, if the run keeps V; else its row gives one
    flipped: Bools | None = None  # by state: a planner has just changed its arrow
    caption: str = ""
    instead: str = ""  # a sentence in place of the numbers
    view: str = ""
    run: int = 0  # whose it is: side by side, 1 for the right one
    scale: str = "heat"  # of colours; `gap` is for errors, and `count` for visits and traces
    title: str = ""  # what the numbers are
    least: float = 0  # that the hottest colour stands for, so that a negligible error looks it

    @cached_property
    def heat(self) -> Heat:
        cells, deep = np.flatnonzero(self.known), self.view == "map"
        states = cells[:: len(cells) // 8192 + 1] // self.known.shape[1]
        states = states[np.diff(states, prepend=-1) > 0]
        rows = self.hotness[states] if deep else self.hotness_of(states)[:, None]
        return Heat(rows, self.scale, deep=deep, least=self.least)

    def number_of(self, state: int, actions: int) -> float:
        """The number that stands for a state, which has so many actions."""
        if self.v is not None:
            return float(self.v[state])
        numbers = self.numbers[state, :actions]
        return float(numbers.sum() if self.summed else numbers[self.hotness[state, :actions].argmax()])

    def has_flipped(self, state: int) -> bool:
        return self.flipped is not None and bool(self.flipped[state])

    def hotness_of(self, states: int | Ints) -> Floats:
        if self.v is None:
            return np.asarray(np.fmax.reduce(self.hotness[states], axis=-1))
        return np.asarray(np.abs(self.v[states]) if self.scale == "gap" else self.v[states])

    def cache_key(self, states: int | Ints) -> tuple[object, ...]:
        """All that the look of these states depends on."""
        own = [
            None if each is None else each[states].tobytes() for each in (self.wrong, self.v, self.flipped)
        ]
        cells = self.numbers[states].tobytes(), self.ranks[states].tobytes(), self.known[states].tobytes()
        return self.view, self.scale, self.heat.low, self.heat.high, *own, *cells


def _learned(side: Side, table: Floats) -> Sheet:
    frame = side.frame
    return Sheet(
        table, frame.ranks, (frame.visits > 0) | (np.abs(table - frame.settings.initial_q) > 0), table
    )


def values(context: DrawContext, side: Side) -> Sheet:
    frame, sheet = side.frame, _learned(side, side.frame.q)
    if not frame.sweeps:
        return replace(sheet, v=frame.v)
    known = frame.world.legal & frame.world.acts[:, None]
    q, flipped = _as_worked_out(side), None if side.quiet else frame.sweeps.flipped
    return replace(sheet, numbers=q, hotness=q, known=known, v=_as_read(side), flipped=flipped)


def _as_worked_out(side: Side) -> Floats:
    """A planner's table, with those actions' values that a backup has shown so far."""
    q, backup = side.frame.q, side.latest.sweeps and side.latest.sweeps.backup
    if backup and side.phases:
        q = q.copy()
        for action, value in enumerate(backup.q):
            if side.reached(action_phase(action)):
                q[backup.state, action] = value
    return q


def _as_read(side: Side) -> Floats:
    """A planner's V, with each lit successor as its backup read it: perhaps before this sweep changed it."""
    assert side.frame.v is not None
    v, backup = side.frame.v, side.latest.sweeps and side.latest.sweeps.backup
    if backup and (lit := {state for state, _ in side.read} - {backup.state}):
        v = v.copy()
        for term in (term for terms in backup.successors for term in terms):
            if term.state in lit and not term.ends:
                v[term.state] = term.value
    return v


def visits(context: DrawContext, side: Side) -> Sheet:
    counts = side.frame.visits.astype(float)
    return Sheet(
        counts, side.frame.ranks, counts > 0, np.log1p(counts), whole=True, summed=True, scale="count"
    )


def _has_traces(side: Side) -> bool:
    return "trace_decay" in RULES[side.frame.settings.algorithm].settings


def traces(context: DrawContext, side: Side) -> Sheet:
    if not _has_traces(side):
        return replace(values(context, side), title="values")
    weights = np.zeros(side.frame.q.shape)
    effects = side.frame.effects.whole
    for state, action, weight in effects.held:
        weights[state, action] = weight
    for cell in effects.written:
        weights[cell] = 1
    return Sheet(weights, side.frame.q, weights > 0, weights, scale="count")


def _with_answer(make: Callable[[DrawContext, Side, Sheet], Sheet]) -> Callable[[DrawContext, Side], Sheet]:
    def view(context: DrawContext, side: Side) -> Sheet:
        insight = context.insight_of(side)
        if not (answer := insight.answer):
            return replace(values(context, side), title="values", instead=insight.obstacle or "Solving…")
        known = answer.reachable[:, None] & context.world.legal
        right = np.where(known, answer.q, 0.0)
        aim = f"best ε-greedy policy, ε {number(answer.epsilon)}" if answer.epsilon else ""
        if context.frame.gamma_note and not aim:
            aim = f"at the {context.frame.gamma_note}"
        sheet = Sheet(right, answer.optimal.astype(float), known, right, caption=aim, title=answer.name)
        if side.frame.v is not None:
            sheet = replace(sheet, v=np.where(answer.reachable, answer.v, 0.0), title=answer.v_name)
        if answer.fixed_policy:  # the best actions by Qπ are not the policy's
            sheet = replace(sheet, ranks=side.frame.ranks)
        return make(context, side, sheet)

    return view


@_with_answer
def right_answer(context: DrawContext, side: Side, answer: Sheet) -> Sheet:
    return answer


@_with_answer
def error(context: DrawContext, side: Side, answer: Sheet) -> Sheet:
    gap = np.where(answer.known, side.frame.q - answer.numbers, 0.0)
    return replace(
        answer,
        numbers=gap,
        ranks=side.frame.ranks,
        v=None if answer.v is None or side.frame.v is None else side.frame.v - answer.v,
        hotness=np.abs(gap),
        scale="gap",
        least=_NOTABLE_ERROR * max(abs(answer.heat.low), abs(answer.heat.high)),
        title=f"error {answer.title[0]} − {answer.title}",
    )


@_with_answer
def wrong_arrows(context: DrawContext, side: Side, answer: Sheet) -> Sheet:
    insight = context.insight_of(side)
    wrong = insight.wrong
    assert wrong is not None
    if predicts(side.frame.settings):
        return replace(values(context, side), title="values")
    against = " for ε-greedy" if insight.answer and insight.answer.epsilon else ""
    return replace(
        values(context, side),
        wrong=wrong,
        title="wrong arrows",
        caption=f"✗ {counted(int(wrong.sum()), 'arrow')} not optimal{against}",
    )


VIEWS: dict[str, Callable[[DrawContext, Side], Sheet]] = {
    "values": values,
    "map": values,
    "visits": visits,
    "traces": traces,
    "Q*": right_answer,
    "error": error,
    "arrows": wrong_arrows,
}


def view_names(context: DrawContext) -> list[str]:
    """The views that mean something for this world and algorithm."""
    exact = context.world.model is not None
    has_traces = any(_has_traces(side) for side in context.sides)
    has_actions = any(side.frame.sweeps or not predicts(side.frame.settings) for side in context.sides)
    means = {
        "map": context.world.layout is not None and has_actions,
        "visits": not context.frame.sweeps,
        "traces": has_traces,
        "Q*": exact,
        "error": exact,
        "arrows": exact and not all(predicts(side.frame.settings) for side in context.sides),
    }
    names = [name for name in VIEWS if means.get(name, True)]
    return [
        *names[:3],
        *dict.fromkeys(name for side in context.sides for name in side.frame.tables),
        *names[3:],
    ]


def current_view(context: DrawContext) -> str:
    return context.view_state.view if context.view_state.view in view_names(context) else "values"


def sheet_of(context: DrawContext, side: Side) -> Sheet:
    """A run that has nothing to show in this view shows its values, and says so."""
    view = current_view(context)
    if view in VIEWS:
        sheet = VIEWS[view](context, side)
    elif view in side.frame.tables:
        sheet = _learned(side, side.frame.tables[view])
    else:
        sheet = replace(values(context, side), title="values")
    return replace(sheet, view=view, run=context.index_of(side), title=sheet.title or view)
