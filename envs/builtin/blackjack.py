"""Gymnasium's Blackjack as an exact model (Sutton & Barto, Example 5.1). Cards come from an endless deck."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from qtui.envs.blackjack import ACTIONS, BUST, CARDS, DEALS, DREW, HIT, LOST, NAMES, STATES, WON, Hand
from qtui.envs.builtin.entry import Entry
from qtui.envs.chapters import Chapter
from qtui.envs.options import Flag, GymnasiumOptions
from qtui.envs.tables import blank_model, fill_outcomes
from qtui.envs.world import Event, World

_CHANCES = {card: (4 if card == 10 else 1) / 13 for card in CARDS}
_ID = "Blackjack-v1"


class BlackjackOptions(GymnasiumOptions, frozen=True, kw_only=True):
    """The options of Gymnasium's Blackjack, with the defaults that it is registered with."""

    natural: Flag = False  # a natural that wins pays 1.5, unless `sab`
    sab: Flag = True  # a natural beats the dealer's drawn 21


def as_observed(options: Mapping[str, Any]) -> World:
    """Gymnasium's own environment, with a state for each of its 704 observations and no model."""
    from qtui.envs.adapters.registry import registered_world

    return replace(registered_world(_ID, options), name="blackjack")


def _dealt(first: int, second: int) -> Hand:
    hand = Hand(0).plus(first).plus(second)
    return hand._replace(natural=hand.total == 21)


@cache
def _played_out(hand: Hand) -> Mapping[Hand, float]:
    """The chance of each hand that the dealer ends on, drawing to 17 or more."""
    if hand.total >= 17:
        return {hand: 1.0}
    ends: defaultdict[Hand, float] = defaultdict(float)
    for card, chance in _CHANCES.items():
        for end, onward in _played_out(hand.plus(card)).items():
            ends[end] += chance * onward
    return ends


def _showdown(hand: Hand, dealers: Hand, options: BlackjackOptions) -> tuple[int, float]:
    """The state that the game ends in, and the reward."""
    if dealers.total > 21 or hand.total > dealers.total:
        return WON, 1.5 if hand.natural and options.natural and not options.sab else 1.0
    if options.sab and hand.natural and not dealers.natural:
        return WON, 1.0
    return (DREW, 0.0) if hand.total == dealers.total else (LOST, -1.0)


def _outcomes(
    hand: Hand, dealer: int, action: int, options: BlackjackOptions
) -> Iterator[tuple[tuple[int, float], float]]:
    """The next state and reward, with their chance, for each card that is drawn or turned over."""
    for card, chance in _CHANCES.items():
        if action == HIT:
            after = hand.plus(card)
            yield (BUST, -1.0) if after.total > 21 else (STATES[after, dealer], 0.0), chance
        else:
            for dealers, onward in _played_out(_dealt(dealer, card)).items():
                yield _showdown(hand, dealers, options), chance * onward


def _build(options: BlackjackOptions) -> World:
    model, entries = blank_model(len(NAMES), len(ACTIONS), len(CARDS)), []
    for state, action in np.ndindex(len(DEALS), len(ACTIONS)):
        chances: defaultdict[tuple[int, float], float] = defaultdict(float)
        for result, chance in _outcomes(*DEALS[state], action, options):
            chances[result] += chance
        for outcome, ((after, reward), chance) in enumerate(sorted(chances.items())):
            ends = after >= WON
            event = Event.END if ends else Event.NOTHING
            entries.append((state, action, outcome, min(chance, 1.0), after, reward, ends, event))
    fill_outcomes(model, ("probability", "next_state", "reward", "ends", "event"), entries)
    for first, second, dealer in np.ndindex((len(CARDS),) * 3):
        cards = CARDS[first], CARDS[second], CARDS[dealer]
        model.start[STATES[_dealt(*cards[:2]), cards[2]]] += np.prod([_CHANCES[card] for card in cards])
    return World(
        name="blackjack",
        title="Blackjack",
        actions=ACTIONS,
        acts=np.arange(len(NAMES)) < len(DEALS),
        time_limit=options.max_episode_steps or 500,
        model=model,
        state_names=NAMES,
    )


BLACKJACK = Entry(
    "Stick or hit, to get nearer to 21 than the dealer (Sutton & Barto, Example 5.1)",
    BlackjackOptions,
    _build,
    _ID,
    chapter=Chapter.MONTE_CARLO,
)
