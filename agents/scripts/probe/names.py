"""What scripts tend to call things. A name only tells qtui where to look; numbers settle every verdict."""

from __future__ import annotations

import os
import re

CELL = ", cell "  # between a notebook's path and a cell's number, in the name of the cell's code

Q_TABLE = re.compile(
    r"(?i)_*(q|q[_0-9ab].*|q(tab|val|mat|func|sa|dict).*|.*_q[0-9]?|.*_q_.*|(state_)?action_?val.*)"
)
VALUE_TABLE = re.compile(r"(?i)_*([vu]|[vu][_0-9].*|.*_[vu]|.*(value|util|table|estimat).*)")
STATE_VALUES = re.compile(r"(?i)_*([vu]|[vu][_0-9].*|.*_[vu]|(?!.*action).*(value|util).*)")
OTHER_TABLE = re.compile(
    r"(?i)_*([enzc]|[enz]_.*|pi|.*(policy|prob|count|trace|elig|stats|episode|return|reward|total|visit|model|hist).*)"
)
REWARD = re.compile(
    r"(?i)_*(r|r_?[0-9t]?|r_(next|t.*)|.*_r|(?!.*(total|sum|episode|cum|all)).*(rew|recomp|payoff).*)"
)
ENDED = re.compile(r"(?i)_*(d|te|.*(done|term|over|end|finish).*)")
TRUNCATED = re.compile(r"(?i)_*(tr|cut|.*(trunc|time).*)")
STEP = re.compile(r"(?i)_?(\w*_)?(step|move|act|transition|feedback|take_?action|next_?state)(_\w*)?")
RESET = re.compile(r"(?i)_?(\w*_)?(reset|restart)\w*")
STATE = re.compile(r"(?i)_*(s[_0-9p]?|s_?(next|new|prime|t.*)|(next|new|n)_?s|.*(state|pos|obs|loc).*)")
MODEL = re.compile(r"(?i)_*(p|.*transition.*|dynamics|mdp)")
NOT_A_STEP = re.compile(
    r"(?i)sample|choice|pop|model|plan|replay|episode|train|evaluat|rand|divmod|unravel|where|start"
)


def place_text(file: str, line: int | None) -> str:
    name = os.path.basename(file)
    return f"{name}, line {line}" if CELL in name else f"{name}:{line}"
