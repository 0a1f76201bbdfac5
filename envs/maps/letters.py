"""Finding a grid's rows in text as people type, paste or export it."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qtui.envs.errors import InputError
from qtui.envs.maps.grid import ALIASES, STANDARD_LETTERS
from qtui.envs.maps.legend import NUMBER, Legend, legend_advice, respelt, with_floor_between_walls
from qtui.envs.options import MAX_SIDE
from qtui.envs.world import CELL_NAMES

_SPELLINGS = str.maketrans(
    {letter: ALIASES.get(letter.upper(), letter.upper()) for letter in string.ascii_letters + ".-"}
)
_FIELD_BREAK = re.compile(r"[,;|\t]")
_WORD = re.compile(r"""[^\s,;|"'`“”‘’\u200b\ufeff]+""")
_TABLE_RULE = re.compile(r"\s*\|(?: *:?-+:? *\|)+\s*")
_LINE = re.compile(r"^(?!sep=.$|```\w*$).+", re.MULTILINE)  # not Excel's hint, nor a Markdown fence
_LIST_START = re.compile(
    r"""(?:\s|\#.*)*+ (?:\w++\s*+=\s*+)? (?:[\w.]++(?=\(\s*+\[))?  # comments, `desc =`, `np.array`
        (?= [\[(] (?:[\[(\s]|\#.*)*+ (?: (?P<quote>b?["']) | -?\d ) )""",
    re.VERBOSE,
)
_LIST_TOKEN = re.compile(r"""b?(["'])(?P<string>.*?)\1|(?P<bracket>[\[\]()])|#.*|(?P<bare>[^\s,\[\]()]+)""")
_LIST_OF_LISTS = re.compile(r"\[\s*+\[")
_MAX_TITLE_LINES = 20


class Word(NamedTuple):
    """Some adjacent letters in a map's text, and where they start."""

    offset: int
    text: str


Words = list[Word]


class Misread(Exception):
    """A fault at an offset in the text. The caller knows which line of which file that is."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


def read_rows(text: str, own_letters: Iterable[str], legend: Legend) -> tuple[str, ...]:
    """The rows in standard spelling. Lines of `text` end in a bare line feed."""
    known = {*STANDARD_LETTERS, *own_letters}
    listed = _LIST_START.match(text)
    if listed:
        rows = _bounded(_list_rows(text, listed, respelt(text, legend)))
    else:
        text = with_floor_between_walls(respelt(text, legend))
        rows = _without_title(text, _bounded(_line_rows(text)), known)
    if not rows:
        raise InputError("The map is empty: write a row of cells on each line, such as SFFG.")
    grid = tuple(map(_letters, rows))
    for row, letters in zip(rows, grid, strict=True):
        if not known.issuperset(letters):
            raise _unknown_letter(row, rows, known, legend)
        if _has_groups(row):
            raise Misread(
                row[0].offset + len(row[0].text),
                "a gap between groups of cells could be floor or a new row. Put each row on its own line. "
                "If a space is floor, add --set legend=space:floor.",
            )
    if not listed:
        _check_fields(text, rows)
    for row, letters in zip(rows, grid, strict=True):
        if len(letters) != len(grid[0]):
            raise Misread(
                _offset(row, min(len(letters), len(grid[0]))),
                f"this row has {len(letters)} cells but the first has {len(grid[0])}. "
                "Make all rows the same length.",
            )
    if len(grid) > MAX_SIDE:
        raise _too_large(rows[MAX_SIDE], "rows")
    return grid


def _line_rows(text: str) -> Iterator[Words]:
    rows = 0
    for line in _LINE.finditer(text):
        if rows == 1 and _TABLE_RULE.fullmatch(line[0]):
            if "--" not in line[0] and ":" not in line[0]:
                raise Misread(
                    line.start(),
                    "this could be floor or a Markdown table's rule. Delete it, or use F for floor.",
                )
        elif row := _words(text, *line.span()):
            rows += 1
            yield row


def _list_rows(text: str, start: re.Match[str], spelt: str) -> Iterator[Words]:
    """In a Python list of strings each string is a row; in a list of lists, each list is.

    The brackets and comments are those of `text`, and the cells those of `spelt`.
    """
    lists: list[list[Words]] = [[]]
    for token in _LIST_TOKEN.finditer(text, start.end()):
        if token["bare"] and start["quote"]:
            raise Misread(
                token.start(), f'{token[0][0]!r} is outside the quotes. Write a list such as ["SF", "FG"].'
            )
        if token["bracket"] and lists[-1]:
            lists.append([])
        elif row := _words(spelt, *token.span("bare" if token["bare"] else "string")):
            lists[-1].append(row)
            if len(lists[-1]) > MAX_SIDE or len(lists) > MAX_SIDE:
                raise _too_large(row, "rows or columns")
    lists = [strings for strings in lists if strings]
    if len(lists) == 1 and start["quote"] and not _LIST_OF_LISTS.search(text):
        yield from lists[0]
    else:
        yield from ([word for words in strings for word in words] for strings in lists)


def _words(text: str, start: int, end: int) -> Words:
    row: Words = []
    for word in _WORD.finditer(text, start, end):
        row.append(Word(word.start(), word[0]))
        if len(row) > MAX_SIDE:
            raise _too_large(row, "columns")
    return row


def _bounded(rows: Iterable[Words]) -> list[Words]:
    kept: list[Words] = []
    for row in rows:
        kept.append(row)
        if len(_letters(row)) > MAX_SIDE:
            raise _too_large(row, "columns")
        if len(kept) > MAX_SIDE + _MAX_TITLE_LINES:
            raise _too_large(row, "rows")
    return kept


def _without_title(text: str, rows: list[Words], known: set[str]) -> list[Words]:
    """Drops leading lines of prose, but never one that could be a row with typing mistakes."""
    for count, row in enumerate(rows):
        letters = _letters(row)
        could_be_row = len(letters) == len(_letters(rows[-1])) and not _has_groups(row)
        # A spreadsheet's row is one whatever is in its cells.
        fields = [
            len(_FIELD_BREAK.findall(text, each[0].offset, each[-1].offset)) for each in (row, rows[-1])
        ]
        if could_be_row or fields[0] == fields[1] > 1 or len(set(letters) - known) < 3:
            return rows[count:]
    return rows


def _unknown_letter(row: Words, rows: list[Words], known: set[str], legend: Legend) -> Misread:
    index = next(index for index, letter in enumerate(_letters(row)) if letter not in known)
    strangers: dict[str, None] = {}
    for each in rows:
        for _, text in each:
            if len(each) > 1 and NUMBER.fullmatch(text):
                strangers[f"{float(text):g}"] = None
            else:
                strangers |= {typed: None for typed in text if typed.translate(_SPELLINGS) not in known}
    letters = [f"{letter} {name}" for letter, name in CELL_NAMES.items()] + sorted(known - set(CELL_NAMES))
    return Misread(
        _offset(row, index),
        f"{_typed(row)[index]!r} is not a cell. The cells are {', '.join(letters)}."
        + legend_advice(strangers, legend)
        + (" If this line is a title, delete it." if row is rows[0] else ""),
    )


def _check_fields(text: str, rows: list[Words]) -> None:
    """Skipping an empty cell of a spreadsheet would shift the rest of its row."""
    filled: set[int] = set()
    empty: dict[int, int] = {}
    for row in rows:
        if not _FIELD_BREAK.search(text, row[0].offset, row[-1].offset):
            continue
        offset = text.rfind("\n", 0, row[0].offset) + 1
        for index, field in enumerate(_FIELD_BREAK.split(text[offset : row[-1].offset + 1])):
            if _WORD.search(field):
                filled.add(index)
            else:
                empty.setdefault(index, offset)
            offset += len(field) + 1
    if holes := filled.intersection(empty):
        raise Misread(min(empty[index] for index in holes), "this cell is empty. Write F for floor.")


def _too_large(row: Words, what: str) -> Misread:
    return Misread(row[0].offset, f"the map has too many {what}. The limit is {MAX_SIDE}×{MAX_SIDE}.")


def _has_groups(row: Words) -> bool:
    return 1 < len(row) < len(_typed(row))


def _typed(row: Words) -> str:
    return "".join([word.text for word in row])


def _letters(row: Words) -> str:
    return _typed(row).translate(_SPELLINGS)


def _offset(row: Words, index: int) -> int:
    """Where a row's cell is in the text; one past the last cell is the row's end."""
    offsets = [word.offset + each for word in row for each in range(len(word.text))]
    return [*offsets, offsets[-1] + 1][index]
