"""The right ways to compute an update, and the known wrong ones. A new mistake is one more entry."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.loop import bootstraps
from qtui.agents.loop.backup import moved_towards, td_target
from qtui.agents.scripts.checker.samples import Samples, across, at
from qtui.envs.world import Floats


class ValueSource(NamedTuple):
    """Where the value that is bootstrapped from comes from."""

    symbol: str
    values: Callable[[Samples], Floats] | None  # None: it has to be worked out from the updates
    rule: str | None = None
    kind: str = ""  # of mistake
    fault: str = ""


class Formula(NamedTuple):
    """`new` takes (old, reward, bootstrap, alpha, gamma), and is linear in alpha.

    Unless gamma comes only as alpha × gamma, it cannot be solved for, and just the usual values are tried.
    """

    text: str
    new: Callable[[Any, Any, Any, Any, Any], Any]
    fault: str = ""
    gammas: tuple[float, float] = (0, 1)


def mean_next(samples: Samples) -> Floats:
    return np.asarray(across(np.add, samples.next_row) / samples.next_row.shape[1])


def _wrong(symbol: str, values: Callable[[Samples], Floats], fault: str) -> ValueSource:
    return ValueSource(symbol, values, None, "wrong-bootstrap", f"The update bootstraps from {fault}.")


BEST = ValueSource(bootstraps.BEST.term, lambda s: s.best_next, "q-learning")
TAKEN = ValueSource(bootstraps.TAKEN.term, lambda s: at(s.next_row, s.next_action), "sarsa")
EXPECTED = ValueSource(bootstraps.AVERAGE.term, None, "expected-sarsa")
BEST_ALLOWED = ValueSource("max Q(s',allowed)", None, "q-learning")
RESAMPLED = ValueSource(
    "Q(s',another a')",
    None,
    "sarsa",
    "sarsa-resamples",
    "The update learns from an action in the next state that the script then does not take.",
)
BEST_OR_MISSING = ValueSource(  # a dict's missing entries count as 0, though the script never reads them
    BEST.symbol, lambda s: np.where(s.next_incomplete, np.maximum(s.best_next, 0), s.best_next), "q-learning"
)
RIGHT_SOURCES = (BEST, TAKEN, EXPECTED, BEST_OR_MISSING)

DOUBLE = ValueSource(
    "B(s',argmax A(s',·))", lambda s: at(s.other_next_row, s.next_row.argmax(axis=1)), "double-q"
)
WRONG_DOUBLES = (
    _wrong(
        "B(s',argmax A(s,·))",
        lambda s: at(s.other_next_row, s.row.argmax(axis=1)),
        "the action that is best in the state that it left",
    ),
    _wrong(
        "B(s,argmax A(s',·))",
        lambda s: at(s.other_row, s.next_row.argmax(axis=1)),
        "the next state's best action, but in the row of the state that it left",
    ),
    _wrong(
        "max B(s',·)",
        lambda s: across(np.maximum, s.other_next_row),
        "the other table's own best value, so one table both picks the action and values it",
    ),
)

FROM_ZERO = ValueSource(
    "max(0, Q(s',·))",
    lambda s: np.maximum(s.best_next, 0),
    "q-learning",
    "max-from-zero",
    "The next state's best value counts as 0 when all its values are negative: the maximum starts from zero.",
)
OWN_ROW = (
    _wrong(
        "max Q(s,·)", lambda s: across(np.maximum, s.row), "the state that it left, not the one it reached"
    ),
    _wrong("Q(s,a)", lambda s: s.old, "the very cell that it updates"),
    _wrong(
        "Q(s,argmax Q(s',·))",
        lambda s: at(s.row, s.next_row.argmax(axis=1)),
        "the next state's best action, but in the row of the state that it left",
    ),
)
WRONG_SOURCES = (
    FROM_ZERO,
    ValueSource(
        "argmax Q(s',·)",
        lambda s: s.next_row.argmax(axis=1).astype(np.float64),
        "q-learning",
        "argmax-as-value",
        "The update adds the index of the next state's best action, instead of that action's value.",
    ),
    *OWN_ROW,
    _wrong("Q(s',a)", lambda s: at(s.next_row, s.action), "the action just taken, not the best or the next"),
    _wrong("Q(s,a')", lambda s: at(s.row, s.next_action), "the next action in the state that it left"),
    _wrong("min Q(s',·)", lambda s: across(np.minimum, s.next_row), "the next state's worst value"),
    _wrong("Σ Q(s',·)", lambda s: across(np.add, s.next_row), "the sum of the next state's values"),
    _wrong("max Q", lambda s: s.table_best, "the best value in the whole table, not in the next state's row"),
    _wrong(
        "Q(s',argmax Q(s,·))",
        lambda s: at(s.next_row, s.row.argmax(axis=1)),
        "the action that is best in the state that it left",
    ),
    _wrong("Q(s',first)", lambda s: s.next_row[:, 0], "the next state's first action, whichever is best"),
    _wrong("Q(s',last)", lambda s: s.next_row[:, -1], "the next state's last action, whichever is best"),
)


def _right(old: Any, reward: Any, bootstrap: Any, alpha: Any, gamma: Any) -> Any:
    return moved_towards(old, td_target(reward, gamma, bootstrap), alpha)


RIGHT = Formula("{Q} + {α} × ({r} + {γ} × {b} - {Q})", _right)
WIDE_BRACKET = Formula(
    "{Q} + {α} × ({r} + {γ} × ({b} - {Q}))",
    lambda q, r, b, a, g: q + a * td_target(r, g, b - q),
    "γ multiplies the old value too: a bracket is misplaced.",
)
WRONG_FORMULAS = (
    Formula(
        "{Q} + {α} × ({r} + {γ} × {b})",
        lambda q, r, b, a, g: q + a * td_target(r, g, b),
        "The old value is not subtracted from the target, so values grow without bound.",
    ),
    Formula(
        "{Q} + {α} × ({r} + {γ} × {b} + {Q})",
        lambda q, r, b, a, g: q + a * (td_target(r, g, b) + q),
        "The old value is added to the target instead of subtracted from it.",
    ),
    Formula(
        "{Q} - {α} × ({r} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, r, b, -a, g),
        "The value moves away from its target: the TD error has the wrong sign.",
    ),
    Formula(
        "{Q} + {α} × ({r} - {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, r, -b, a, g),
        "The next state's value is subtracted from the reward instead of added to it.",
    ),
    Formula(
        "{Q} + {α} × (-{r} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, -r, b, a, g),
        "The reward has the wrong sign.",
    ),
    Formula(
        "{Q} + {α} × ({γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, 0, b, a, g),
        "The reward is missing from the target.",
    ),
    Formula(
        "{α} × ({r} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, r, b, a, g) - q,
        "The value is replaced by its change instead of moved by it: = where += was meant.",
    ),
    Formula(
        "{α} × ({r} + {γ} × {b})",
        lambda q, r, b, a, g: a * td_target(r, g, b),
        "The old value is lost: the term (1 - α) × Q(s,a) is missing, or a bracket is misplaced.",
        (0, np.inf),
    ),
    Formula(
        "(1 - {α}) × {Q} + {α} × ({r} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, r, b, a, g) - a * q,
        "The old value is subtracted twice: the two ways of writing the update are mixed.",
    ),
    Formula(
        "{Q} + {Q} + {α} × ({r} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: q + _right(q, r, b, a, g),
        "The new value is added to the old one instead of replacing it: += where = was meant.",
    ),
    WIDE_BRACKET,
    Formula(
        "{Q} + {α} × ({r} + {γ} - {b} - {Q})",
        lambda q, r, b, a, g: moved_towards(q, r + g - b, a),
        "The next state's value is subtracted from γ instead of multiplied by it.",
    ),
    Formula(
        "{Q} + {α} × ({r} + {γ} + {b} - {Q})",
        lambda q, r, b, a, g: moved_towards(q, r + g + b, a),
        "The next state's value is added to γ instead of multiplied by it.",
        (0.01, 1),
    ),
    Formula(
        "{Q} + {α} × ({Q} + {γ} × {b} - {Q})",
        lambda q, r, b, a, g: _right(q, q, b, a, g),
        "The reward is never used: the old value stands in its place.",
    ),
    RIGHT._replace(
        fault="The next state's value has a weight above 1: γ is too large, or is outside α's bracket.",
        gammas=(1.001, np.inf),
    ),
    Formula(
        "(1 - {α}) × {Q} + {r} + {γ} × {b}",
        lambda q, r, b, a, g: (1 - a) * q + td_target(r, g, b),
        "The target is not multiplied by α.",
    ),
)
