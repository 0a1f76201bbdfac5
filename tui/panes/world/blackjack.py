"""Blackjack: the book's charts of when to hit, each beside the optimal one, and the hand being played."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import counted
from qtui.envs.blackjack import CARDS, HIT, STICK, Hand, card_name, deals_of
from qtui.envs.world import Bools, Floats, World
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.pixels import paint
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet

_LOWEST = 4, 12  # total, without a usable ace and with one
_FEWEST_ROWS = 11  # 21 down to 11, as in the book
_GAPS = 0.02, 0.1, 0.3  # between the two actions' values, at which a cell's colour deepens
_HAND_ROWS = 4


class _Square(NamedTuple):
    """How one state looks in a chart."""

    letter: str
    colour: str
    ink: str = ""  # in place of the colour, if it is marked
    wrong: bool = False


def draw_blackjack(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet) -> list[TextRun]:
    """Draw the charts and the hand, and return the captions."""
    world, insight = context.world, context.insight_of(side)
    answer, wrong = insight.answer, None if sheet.view == "Q*" else insight.wrong
    charts = {"learned" if sheet.view != "Q*" else sheet.title: _learned(context, side, sheet, wrong)}
    if world.model and canvas.width >= 44:
        title = {"Q*": "optimal", "Qε": "ε-optimal"}.get(answer.name, "improved") if answer else "optimal"
        charts[title] = _squares(world, answer.q if answer else np.zeros(world.shape))

    has_hand = canvas.height >= _FEWEST_ROWS + 3 + _HAND_ROWS
    room = canvas.height - 3 - _HAND_ROWS * has_hand
    halved = room < _FEWEST_ROWS - 1 and canvas.pictorial
    count = min(2 * room if halved else room, 18)
    first = 0
    if count < _FEWEST_ROWS - 1:
        deal = _deal(world, context.following(side.centre))
        first = context.view_state.scroll("totals", deal and 21 - deal[0].total, count, 18)
    totals = range(21 - first, 21 - first - count, -1)
    rows = (count + halved) // (1 + halved)

    top = max(canvas.height - rows - 3 - _HAND_ROWS * has_hand, 0) // 2
    _draw_charts(canvas.part(0, top, height=rows + 3), world, charts, totals, halved)
    hand = _hand(world, side)
    if has_hand and hand:
        _draw_hand(canvas.part(0, top + rows + 4), *hand)
    key = [("hit", "in:series1"), ("stick", "accent")] if halved else [("H hit, S stick", "muted")]
    if hand and not has_hand:
        key.insert(0, (f"{hand[0].against(hand[1])}{': ' if hand[2][0] else ''}{hand[2][0]}", hand[2][1]))
    if wrong is not None and side.frame.visits.any():
        key.append(
            (f"✗ {counted(int(wrong.sum()), 'choice')} wrong", "bad")
            if wrong.any()
            else ("all optimal", "good")
        )
    return key


def neighbour(world: World, state: int, down: int, across: int) -> int:
    """Going sideways leads from one chart to the other."""
    hand, dealer = _deal(world, state) or (Hand(12), CARDS[0])
    column = min(max(hand.soft * len(CARDS) + CARDS.index(dealer) + across, 0), 2 * len(CARDS) - 1)
    soft, card = divmod(column, len(CARDS))
    return chart_states(world)[min(max(hand.total - down, _LOWEST[soft]), 21), bool(soft), CARDS[card]]


def _deal(world: World, state: int | None) -> tuple[Hand, int] | None:
    return deals_of(world)[state] if state is not None and world.acts[state] else None


@lru_cache(maxsize=4)
def chart_states(world: World) -> dict[tuple[int, bool, int], int]:
    """By total, softness and dealer's card. A natural has no square."""
    deals = enumerate(deals_of(world))
    return {
        (hand.total, hand.soft, dealer): s
        for s, (hand, dealer) in deals
        if world.acts[s] and not hand.natural
    }


def _squares(world: World, q: Floats) -> list[_Square]:
    """The deeper the colour, the more the choice is worth."""
    best = preferred_actions(q, world.legal).tolist()
    depths = np.searchsorted(_GAPS, np.abs(q[:, HIT] - q[:, STICK])).tolist()
    return [
        _Square("H", f"gap{4 + depth}")
        if row[HIT]
        else _Square("S", f"heat{4 + depth}")
        if row[STICK]
        else _Square("·", "heat0")
        for row, depth in zip(best, depths, strict=True)
    ]


def _learned(context: DrawContext, side: Side, sheet: Sheet, wrong: Bools | None) -> list[_Square]:
    squares = _squares(context.world, sheet.numbers if sheet.view == "Q*" else sheet.ranks)
    by_heat = sheet.view not in ("values", "Q*", "arrows")
    for state in np.flatnonzero(sheet.known.any(axis=1)).tolist():
        if by_heat or squares[state].letter == "·":  # a rule that learns V prefers neither action
            squares[state] = squares[state]._replace(
                colour=sheet.heat.ink(sheet.hotness[state].max()).split()[0]
            )
    for state in np.flatnonzero(wrong).tolist() if wrong is not None else ():
        squares[state] = squares[state]._replace(wrong=squares[state].letter != "·")
    marks = side.inks_by_state()
    agent = None if context.scene.blurred else side.agent
    for marked, ink in (*marks.items(), (agent, "agent"), (context.selected, "chosen")):
        if marked is not None:
            squares[marked] = squares[marked]._replace(ink=ink)
    return squares


def _draw_charts(
    canvas: Canvas, world: World, charts: dict[str, list[_Square]], totals: range, halved: bool
) -> None:
    count = 2 * len(charts)
    across = min(max((canvas.width - count) // (count * len(CARDS)), 1), 4)
    width = across * len(CARDS)
    spare = canvas.width - count * width - 2
    # The totals stand in the middle, between the charts without an ace and those with one.
    gap = min(max(spare // 5, 1), 3)
    margin = min(max((spare - gap * (count - 2)) // 2, 0), 3)
    half = len(charts) * (width + gap) - gap
    left = max(canvas.width - 2 * (half + margin) - 2, 0) // 2
    for row, total in enumerate(totals[:: 1 + halved]):
        canvas.write(left + half + margin, 2 + row, f"{total:>2}", "muted")
    for soft, heading in enumerate(("no usable ace", "usable ace")):
        group = canvas.part(left + soft * (half + 2 * margin + 2), 0, half)
        group.write_centred(0, heading if group.measure(heading) <= half else "no ace", "bold")
        for index, (title, squares) in enumerate(charts.items()):
            chart = group.part(index * (width + gap), 1, width)
            chart.write_centred(0, title, "muted")
            states = [
                [chart_states(world).get((total, bool(soft), card)) for card in CARDS] for total in totals
            ]
            states = [row for row in states if row[0] is not None]
            body = chart.part(0, 1, height=(len(states) + halved) // (1 + halved))
            (_paint_squares if halved else _write_squares)(body, states, squares, across)
            body.on_click(partial(_clicked, states[:: 1 + halved], across))
            for column, card in enumerate(CARDS):
                name = "T" if card == 10 and across < 3 else card_name(card)
                chart.write(column * across + (across - len(name)) // 2, 1 + body.height, name, "muted")


def _clicked(states: list[list[int | None]], across: int, x: int, y: int) -> str:
    return act("select", states[y][x // across] or 0)


def _write_squares(
    canvas: Canvas, states: list[list[int | None]], squares: list[_Square], across: int
) -> None:
    for y, row in enumerate(states):
        for column, state in enumerate(row):
            letter, colour, mark, wrong = squares[state or 0]
            text = f" {letter}✗"[-across:] if wrong else letter
            if mark == "updated" and across > 2:
                text = f"[{letter}]"
            ink = mark or ("lost" if wrong else "faint" if letter == "·" else "")
            canvas.write(column * across, y, f"{text:^{across}}", f"{colour} {ink}")


def _paint_squares(
    canvas: Canvas, states: list[list[int | None]], squares: list[_Square], across: int
) -> None:
    """Two totals to a row, in colour alone."""
    marks = {"agent": "agent", "chosen": "text", "updated": "updated", "carried": "source"}
    rows = ((squares[state or 0] for state in row for _ in range(across)) for row in states)
    colours = (
        tuple(marks.get(each.ink, "bad" if each.wrong else each.colour) for each in row) for row in rows
    )
    paint(canvas, 0, 0, tuple(colours))


def _hand(world: World, side: Side) -> tuple[Hand, int, TextRun] | None:
    """The hand on show, the dealer's card, and what has just happened."""
    move = side.move or (side.latest.effects.whole.move if side.quiet else None)
    deal = _deal(world, move.state if move and move.terminated else side.agent)
    if not (deal and move):
        return deal and (*deal, ("", "muted"))
    if move.terminated:
        result = "bust" if move.action == HIT else ("lost", "drew", "won")[int(np.sign(move.reward)) + 1]
        ink = "good" if move.reward > 0 else "bad" if move.reward < 0 else "muted"
        return *deal, (f"{world.actions[move.action].name}, {result}", ink)
    before, _ = deals_of(world)[move.state]
    drawn = [card_name(card) for card in CARDS if before.plus(card) == deal[0]]
    return *deal, (f"hit on {before.total}, got {drawn[0]}" if drawn else "", "muted")


def _draw_hand(canvas: Canvas, hand: Hand, dealer: int, news: TextRun) -> None:
    left = max(canvas.width - 62, 0) // 2
    left = _draw_card(canvas, canvas.write(left, 1, "dealer ", "muted"), card_name(dealer), "card")
    left = _draw_card(canvas, left, "", "rock1")
    left = _draw_card(canvas, canvas.write(left + 3, 1, "player ", "muted"), hand.name.center(7), "agent")
    canvas.write_runs(left + 2, 1, [news])


def _draw_card(canvas: Canvas, x: int, face: str, colour: str) -> int:
    """Face down if it has no face. Returns the column after it."""
    text = f" {face:^3} " if face else " ▒▒▒ "
    if canvas.pictorial:
        paint(canvas, x, 0, ((colour,) * len(text),) * 6)
        canvas.write(x, 1, text, f"on:{colour} bold in:{'black' if face else 'rock0'}")
    else:
        edge = "─" * (len(text) - 2)
        for y, line in enumerate((f"╭{edge}╮", f"│{text[1:-1]}│", f"╰{edge}╯")):
            canvas.write(x, y, line, "bold" if face else "muted")
    return x + len(text) + 1
