"""The rows of an MDP file, each checked by itself, and the lines that they are on."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from qtui.envs.errors import InputError
from qtui.envs.options import MAX_REWARD, brief
from qtui.envs.text_files import key_pattern

MAX_ROWS = 100_000
LONGEST_NAME = 60
TRANSITIONS = key_pattern("transitions")

_ROW_FORM = '[state, action, next state, probability, reward], such as ["low", "wait", "high", 0.5, -1]'
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"|'[^']*'|#.*|[\[\]{},\n]|[^\s\[\]{},#"']+""")
_TYPED_NUMBER = re.compile(r"\s*[-+]?(\d{1,15}\s*/\s*[1-9]\d{0,14}|\d{0,15}\.?\d{1,17})\s*")


class MdpRow(NamedTuple):
    """One outcome of one action."""

    line: int
    state: str
    action: str
    next_state: str
    probability: float
    reward: float

    def fault(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")


def read_rows(listed: Any, text: str) -> list[MdpRow]:
    """Check `listed`, which is the value of `transitions` in the TOML `text`."""
    if not isinstance(listed, list) or not listed:
        raise InputError(f"transitions must be a list of rows. A row is {_ROW_FORM}.")
    if len(listed) > MAX_ROWS:
        raise InputError(f"An MDP can have {MAX_ROWS:,} rows, and this has {len(listed):,}.")
    rows, lines, line = [], _row_lines(text), 1
    for cells in listed:
        line = next(lines, line)
        try:
            if not isinstance(cells, list) or len(cells) != 5:
                raise InputError(f"a row is {_ROW_FORM}, not {brief(cells)}.")
            state, action, after = map(read_name, cells[:3])
            rows.append(MdpRow(line, state, action, after, read_chance(cells[3]), _read_reward(cells[4])))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    return rows


def read_name(given: Any) -> str:
    """A name, from text or a whole number."""
    if type(given) is int and abs(given) < 10**15:
        return str(given)
    name = " ".join(unicodedata.normalize("NFC", given).split()) if isinstance(given, str) else ""
    if not (0 < len(name) <= LONGEST_NAME and name.replace("\u200d", "").isprintable()):
        raise InputError(f"a name is a whole number or up to {LONGEST_NAME} characters, not {brief(given)}.")
    return name


def read_chance(given: Any) -> float:
    chance = _number(given)
    if chance is None or not 0 <= chance <= 1:
        raise InputError(f'a probability is a number from 0 to 1, or such as "1/3", not {brief(given)}.')
    return float(chance)


def _read_reward(given: Any) -> float:
    reward = _number(given)
    if reward is None or not -MAX_REWARD <= reward <= MAX_REWARD:
        raise InputError(f"a reward is a number within ±1e12, not {brief(given)}.")
    return float(reward)


def _number(given: Any) -> float | Fraction | None:
    if isinstance(given, str) and _TYPED_NUMBER.fullmatch(given):
        return Fraction("".join(given.split()))
    return given if type(given) in (int, float) else None


def _row_lines(text: str) -> Iterator[int]:
    """The line on which each item of `transitions` begins, which tomllib does not say."""
    key = TRANSITIONS.search(text)
    start = key.end() if key else len(text)
    line, depth = text.count("\n", 0, start) + 1, 0
    if key and not key[0].endswith("="):
        yield line
    for found in _TOKEN.finditer(text, start):
        token = found[0]
        if depth == 1 and token[0] not in "#],\n":
            yield line
        depth += (token in "[{") - (token in "]}")
        line += token.count("\n")
