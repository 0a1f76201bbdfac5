"""The cells of a table in text, whatever separates them, and the numbers in them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from qtui.envs.errors import InputError
from qtui.envs.options import brief

_SEPARATORS = "\t;|, "  # the rarer within a cell, the earlier
_SAMPLED_LINES = 50
_MISSING = ("", "na", "n/a", "#n/a", "none", "null")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_COMMA_DECIMAL = r"[-+\deE]+(,[-+\deE]+)?"
_SPACED_DECIMALS = re.compile(f"{_COMMA_DECIMAL}( +{_COMMA_DECIMAL})+")  # 0,5 0,25


class TextRow(NamedTuple):
    """The cells of one line of text, with that line's number."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_comment(self) -> bool:
        """A spreadsheet's #N/A or #DIV/0! is not."""
        return bool(re.match(r"#(?![A-Z/0]+[!?A]$)", self.cells[0]))


def rows_in(text: str) -> list[TextRow]:
    """The rows of the text that are not blank."""
    lines = [line.strip(" ") for line in io.StringIO(text.replace("−", "-"), newline=None).read().split("\n")]
    sample = [line for line in lines if re.search(r"\d", line)][:_SAMPLED_LINES]
    separator = next(
        (mark for mark in _SEPARATORS if 2 * sum(_separates(mark, line) for line in sample) > len(sample)),
        ",",
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [TextRow(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        raise InputError(
            f"line {reader.line_num} has a cell that is too long, or an unclosed quote."
        ) from None
    return [row for row in rows if any(row.cells) and not row.cells[0].startswith("```")]


def _separates(mark: str, line: str) -> bool:
    bare = re.sub(r'"[^"]*"', "0", line)
    return mark in bare and not (mark == "," and _SPACED_DECIMALS.fullmatch(bare))


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    try:
        float(cell.replace(",", "").replace(".", ""))
    except ValueError:
        return False
    return True


def numbers_in(rows: Sequence[TextRow]) -> list[list[float]]:
    """NaN for an empty cell."""
    mark = _decimal_mark(rows)
    return [[_value(cell, mark, row.line) for cell in row.cells] for row in rows]


def _decimal_mark(rows: Sequence[TextRow]) -> str:
    """The other of `.` and `,` then groups thousands."""
    cells = [(row.line, cell) for row in rows for cell in row.cells if "," in cell or "." in cell]
    clear = {max(".,", key=cell.rfind): (line, cell) for line, cell in cells if not _GROUPED.fullmatch(cell)}
    if len(clear) == 2:
        (line, cell), (other_line, other) = clear[","], clear["."]
        raise InputError(
            f"line {line} has {brief(cell)} and line {other_line} has {brief(other)}. Use one decimal mark."
        )
    for line, cell in cells if not clear else ():
        if "," in cell:
            raise InputError(
                f"{brief(cell)} on line {line} may have a decimal comma or a thousands separator. "
                "Write decimals with a point, and nothing between thousands."
            )
    return next(iter(clear), ".")


def _value(cell: str, mark: str, line: int) -> float:
    if cell.lower() in _MISSING:
        return math.nan
    whole, point, fraction = cell.partition(mark)
    if _GROUPED.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    try:
        return float(f"{whole}{'.' * len(point)}{fraction}")
    except ValueError:
        raise InputError(f"line {line} has {brief(cell)} where a number should be.") from None
