"""Blackjack's hands and states, as the exact model and as Gymnasium number them.

A natural, 21 in the first two cards, pays differently from a 21 that was drawn to. Gymnasium shows both as
one observation, and here they are two states.
"""

from typing import NamedTuple

import numpy as np

from qtui.envs.world import Action, Floats, World

STICK, HIT = range(2)
ACTIONS = Action("stick"), Action("hit")
ACE = 1
CARDS = range(ACE, 11)
OBSERVATIONS = 32, 11, 2  # Gymnasium's: the player's total, the dealer's card, and a usable ace


class Hand(NamedTuple):
    """Some cards. In a `soft` hand an ace is usable: it counts as 11."""

    total: int
    soft: bool = False
    natural: bool = False

    def plus(self, card: int) -> "Hand":
        hard = self.total - 10 * self.soft + card
        return Hand(hard + 10, True) if (self.soft or card == ACE) and hard <= 11 else Hand(hard)

    @property
    def name(self) -> str:
        return "natural" if self.natural else f"soft {self.total}" if self.soft else str(self.total)

    def against(self, dealer: int) -> str:
        """The name of a state."""
        return f"{self.name} v {card_name(dealer)}"


def card_name(card: int) -> str:
    return "A" if card == ACE else str(card)


_HANDS = [*map(Hand, range(4, 22)), *(Hand(total, True) for total in range(12, 22)), Hand(21, True, True)]
DEALS = [(hand, dealer) for hand in _HANDS for dealer in CARDS]
STATES = {deal: state for state, deal in enumerate(DEALS)}
WON, DREW, LOST, BUST = range(len(DEALS), len(DEALS) + 4)
NAMES = (*(hand.against(dealer) for hand, dealer in DEALS), "won", "drew", "lost", "bust")

OBSERVED_DEALS = [(Hand(total, bool(ace)), dealer) for total, dealer, ace in np.ndindex(OBSERVATIONS)]
OBSERVED_NAMES = tuple(hand.against(dealer) for hand, dealer in OBSERVED_DEALS)


def deals_of(world: World) -> list[tuple[Hand, int]]:
    """Each state's hand and dealer's card, up to the states that end a game. Empty unless it is Blackjack."""
    return DEALS if is_exact(world) else OBSERVED_DEALS if world.state_names == OBSERVED_NAMES else []


def is_exact(world: World) -> bool:
    """Whether it is Blackjack with the exact model's states."""
    return world.state_names == NAMES


def with_exact_states(q: Floats, world: World) -> Floats:
    """A table with a row for each observation, as one for the exact world; any other as it is.

    A natural gets the row of soft 21.
    """
    if not is_exact(world) or q.shape not in (
        (len(OBSERVED_DEALS), len(ACTIONS)),
        (*OBSERVATIONS, len(ACTIONS)),
    ):
        return q
    rows = [
        np.ravel_multi_index((hand.total, dealer, int(hand.soft)), OBSERVATIONS) for hand, dealer in DEALS
    ]
    return np.vstack([q.reshape(-1, len(ACTIONS))[rows], np.zeros((len(NAMES) - len(rows), len(ACTIONS)))])
