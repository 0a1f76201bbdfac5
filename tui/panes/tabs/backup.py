"""A planner's latest backup: Σ p·(r + γ·V(s′)) for each action, with its real numbers."""

from collections.abc import Iterator, Sequence
from functools import partial

from qtui.agents.explain.explanation import OBSERVE, UPDATE
from qtui.agents.explain.lines import Line, Span
from qtui.agents.notation import number, operand, state_name, symbol
from qtui.agents.planning.backup import Successor
from qtui.agents.planning.explanation import FORMULA, MOST_TERMS, action_phase, chance, term_spans
from qtui.agents.planning.planner import StateBackup
from qtui.envs.world import World
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.side import Side

Runs = list[TextRun]

_LONGEST_NAME = 14


def draw_backup(canvas: Canvas, side: Side, backup: StateBackup) -> int:
    """The state, a row for each action, and the result. Returns the rows used."""
    assert side.latest.explanation
    first, *_, last = side.latest.explanation.lines
    actions = _actions_on_show(side, backup, max(canvas.height - 2 + bool(side.phases), 1))
    rows = _action_rows(canvas.part(2, 0), side, backup, actions)
    formula = [(f"   Q(s,a) = {FORMULA}", "accent")]
    heading = _widest(canvas.width - 1, canvas, [(first.text, "bold")], formula, _note(first))
    phases = [OBSERVE, *map(action_phase, actions), UPDATE]
    current = side.phases[-1] if side.phases else UPDATE
    texts = [heading, *([(" ", ""), *row] for row in rows), _conclusion(canvas.part(1, 0), last)]
    for y, (phase, runs) in enumerate(zip(phases, texts, strict=True)):
        if side.reached(phase):
            canvas.write_runs(0, y, [("▶" if phase == current else " ", "updated"), *runs])
    return len(phases)


def draw_backup_briefly(canvas: Canvas, side: Side, backup: StateBackup, name: TextRun) -> None:
    """In three rows, for side by side: only the action of the moment, or else the best."""
    assert side.latest.explanation
    first, *_, last = side.latest.explanation.lines
    canvas.write_runs(
        1, 0, [name, (f"  {first.text}", ""), ("  improving" if backup.improving else "", "good")]
    )
    body = canvas.part(3, 1)
    if side.reached(action_phase(0)):
        body.write_runs(0, 0, _action_rows(body, side, backup, _actions_on_show(side, backup, 1))[0])
    if side.reached(UPDATE):
        body.write_runs(0, 1, _conclusion(body, last))


def _actions_on_show(side: Side, backup: StateBackup, room: int) -> Sequence[int]:
    """Part way through, those up to the present one. After it, the best that there is room for."""
    actions = range(len(backup.q))
    if side.phases:
        reached = sum(side.reached(action_phase(action)) for action in actions)
        return actions[max(reached - room, 0) :][:room]
    return sorted(sorted(actions, key=lambda action: (-backup.policy[action], -backup.q[action]))[:room])


def _action_rows(canvas: Canvas, side: Side, backup: StateBackup, actions: Sequence[int]) -> list[Runs]:
    """In columns, and in the fullest form that fits."""
    names = [symbol(side.frame.world, backup.state, action)[:_LONGEST_NAME] for action in actions]
    labels = _column(canvas, [[(f"{name}  ", "bold")] for name in names])
    chosen = [side.reached(UPDATE) and backup.policy[action] > 0 for action in actions]
    chosen = chosen if len(set(backup.policy)) > 1 else [False] * len(actions)
    results = _column(
        canvas,
        [
            [
                (" = ", ""),
                (number(backup.q[action]), "good bold" if taken else "bold"),
                (" ◀" if taken else "", "good"),
            ]
            for action, taken in zip(actions, chosen, strict=True)
        ],
    )
    # Measured as if marked, so that the form does not change when the mark appears.
    room = canvas.width - _width(canvas, labels[0]) - max(len(number(backup.q[a])) for a in actions) - 5
    all_terms = [backup.successors[action] for action in actions]
    for sums in _forms(canvas, all_terms, backup.gamma):
        if _width(canvas, sums[0]) <= room:
            break
    rows = [[*label, *total, *result] for label, total, result in zip(labels, sums, results, strict=True)]
    notes = [[(f"   {_destinations(side.frame.world, terms)}", "muted")] for terms in all_terms]
    if _width(canvas, sums[0]) + max(_width(canvas, note) for note in notes) > room:
        return rows
    width = canvas.width - room + _width(canvas, sums[0])
    return [
        [*row, (" " * (width - _width(canvas, row)), ""), *note]
        for row, note in zip(rows, notes, strict=True)
    ]


def _forms(canvas: Canvas, all_terms: list[tuple[Successor, ...]], gamma: float) -> Iterator[list[Runs]]:
    """Ever shorter ways to write each action's sum, each padded to one width."""
    most = max(map(len, all_terms))
    if most <= MOST_TERMS:
        for times in (" × ", "×"):
            columns = [
                _column(canvas, [_term(terms, place, gamma, times) for terms in all_terms])
                for place in range(most)
            ]
            yield [[run for cell in row for run in cell] for row in zip(*columns, strict=True)]
        tight = [
            [run for place in range(most) for run in _term(terms, place, gamma, "×")] for terms in all_terms
        ]
        yield _column(canvas, tight)
        yield _column(canvas, [[(text.replace(" ", ""), ink) for text, ink in runs] for runs in tight])
    for count in range(min(most, MOST_TERMS), -1, -1):
        yield _column(canvas, [_factored(terms, gamma, count) for terms in all_terms])


def _term(terms: Sequence[Successor], place: int, gamma: float, times: str) -> Runs:
    if place >= len(terms):
        return []
    return [(" + " if place else "", "muted"), *_inked(term_spans(terms[place], gamma, times))]


def _factored(terms: Sequence[Successor], gamma: float, count: int) -> Runs:
    """The mean reward, plus γ times the mean of V(s′), of which only `count` terms are written."""
    runs = [(number(sum(term.probability * term.reward for term in terms)), "")]
    going_on = [term for term in terms if not term.ends]
    parts = [
        [(f"{chance(term.probability)}×", ""), (operand(term.value), "source")] for term in going_on[:count]
    ]
    parts += [[("…", "muted")]] if len(going_on) > count else []
    inside = [run for part in parts for run in ((" + ", "muted"), *part)][1:]
    return [*runs, (f" + {number(gamma)}×(", ""), *inside, (")", "")] if parts else runs


def _destinations(world: World, terms: Sequence[Successor]) -> str:
    name = partial(state_name, world) if world.is_graph else str
    return "s' = " + ", ".join("the end" if term.ends else name(term.state) for term in terms[:MOST_TERMS])


def _conclusion(canvas: Canvas, line: Line) -> Runs:
    """Its arithmetic gives way to its result, and then its note does."""
    *lead, middle, result = _inked(line.spans)
    end = [(f"[{result[0]}]", result[1])]
    choices = (
        [*lead, middle, *end, *_note(line)],
        [*lead, middle, *end],
        [*lead, (" = ", ""), *end, *_note(line)],
    )
    return next((runs for runs in choices if _width(canvas, runs) <= canvas.width), choices[-1])


def _note(line: Line) -> Runs:
    return [(f"   {line.note}", "muted")] if line.note else []


def _widest(room: int, canvas: Canvas, *parts: Runs) -> Runs:
    """The first part, and as many of the others as fit."""
    runs = parts[0]
    for part in parts[1:]:
        runs = [*runs, *part] if _width(canvas, [*runs, *part]) <= room else runs
    return runs


def _inked(spans: Sequence[Span]) -> Runs:
    return [(text, "" if role == "plain" else role) for text, role in spans]


def _width(canvas: Canvas, runs: Runs) -> int:
    return canvas.measure(*(text for text, _ in runs))


def _column(canvas: Canvas, cells: list[Runs]) -> list[Runs]:
    width = max(_width(canvas, cell) for cell in cells)
    return [[*cell, (" " * (width - _width(canvas, cell)), "")] for cell in cells]
