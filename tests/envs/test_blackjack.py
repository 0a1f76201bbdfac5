"""Blackjack's model, against Gymnasium's own environment played through every sequence of cards."""

from collections import defaultdict
from functools import cache

import gymnasium
import numpy as np
import pytest

from qtui.agents.exact.solver import solve
from qtui.envs.catalog import open_world
from qtui.envs.tables import reachable

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
RULES = [{}, {"natural": True}, {"sab": False}, {"sab": False, "natural": True}]


class OutOfCards(Exception):
    pass


class Deck:
    """In place of the environment's generator, it deals the cards that it is given."""

    def __init__(self, cards):
        self.cards = list(cards)

    def choice(self, _):
        if not self.cards:
            raise OutOfCards
        return self.cards.pop(0)


def name_of(observation, cards):
    total, dealer, ace = observation
    hand = "natural" if sorted(cards) == [1, 10] else f"{'soft ' * ace}{total}"
    return f"{hand} v {'A' if dealer == 1 else dealer}"


def stepped(env, player, dealer, action, cards=()):
    env.player, env.dealer, env._np_random = list(player), list(dealer), Deck(cards)
    return env.step(action)


def payouts(env, player, dealer):
    """The chance of each reward for sticking, as Gymnasium's dealer plays on."""

    @cache
    def onward(total, ace, two):
        # Any cards with this sum will do, so long as they are a natural only if the real ones are.
        cards = [total - ace, *[1] * ace, *[0] * (not two)]
        try:
            return {stepped(env, player, cards, 0)[1]: 1.0}
        except OutOfCards:
            return mixed(total, ace, False)

    def mixed(total, ace, two):
        chances = defaultdict(float)
        for card, chance in CARDS.items():
            for reward, rest in onward(total + card, ace or card == 1, two).items():
                chances[reward] += chance * rest
        return chances

    return mixed(dealer, dealer == 1, True)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_every_outcome_has_gymnasiums_chance(rules):
    world, env = open_world("blackjack", rules), gymnasium.make("Blackjack-v1", **rules).unwrapped
    model, names = world.model, world.state_names
    hands, start = {}, np.zeros(len(names))
    for first, second, dealer in np.ndindex(10, 10, 10):
        env.player, env.dealer = [first + 1, second + 1], [dealer + 1]
        state = names.index(name_of(env._get_obs(), env.player))
        hands[state] = env.player, dealer + 1
        start[state] += CARDS[first + 1] * CARDS[second + 1] * CARDS[dealer + 1]
    assert model.start == pytest.approx(start, abs=1e-15)

    for state in (queue := list(hands)):
        player, dealer = hands[state]
        hit = defaultdict(float)
        for card, chance in CARDS.items():
            seen, reward, ended, *_ = stepped(env, player, [dealer], 1, [card])
            after = names.index("bust" if ended else name_of(seen, env.player))
            hit[after, reward, ended] += chance
            if not (ended or after in hands):
                hands[after] = env.player, dealer
                queue.append(after)
        stick = {
            (names.index(["lost", "drew", "won"][int(np.sign(reward)) + 1]), reward, True): chance
            for reward, chance in payouts(env, player, dealer).items()
        }
        for action, theirs in enumerate((stick, hit)):
            parts = (part[state, action] for part in (model.next_state, model.reward, model.ends))
            ours = zip(zip(*parts, strict=True), model.probability[state, action], strict=True)
            assert {key: chance for key, chance in ours if chance} == pytest.approx(theirs, abs=1e-14)
    assert sorted(hands) == np.flatnonzero(world.acts).tolist() == np.flatnonzero(reachable(model)).tolist()


def test_the_optimal_value_and_the_books_chart():
    world = open_world("blackjack")
    q = dict(zip(world.state_names, (solution := solve(world, 1.0)).q, strict=True))
    assert solution.values @ world.model.start == pytest.approx(-0.043113, abs=5e-7)
    assert q["natural v 10"][0] == pytest.approx(12 / 13)
    assert q["soft 21 v 10"][0] < 0.89, "it draws with any 21 of the dealer's"

    def lowest_to_stick(kind):
        dealers = ["A", *range(2, 11)]
        return [next(n for n in range(12, 22) if q[f"{kind}{n} v {d}"].argmax() == 0) for d in dealers]

    # Sutton & Barto, Figure 5.2
    assert lowest_to_stick("") == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
    assert lowest_to_stick("soft ") == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]
