"""Mazes in other alphabets: a legend gives their characters meanings, and a space between walls is floor.

Both rewrite a text in standard letters without moving anything, so that a fault keeps its line and column.
"""

import re
from collections.abc import Iterable, Mapping

from qtui.envs.errors import InputError, unknown
from qtui.envs.options import brief
from qtui.envs.world import CELL_NAMES

Legend = Mapping[str, str]  # what is typed → a standard letter

NUMBER = re.compile(r"-?\d{1,9}(\.\d*)?(e[-+]?\d{1,3})?", re.IGNORECASE)
_LETTERS = {name: letter for letter, name in CELL_NAMES.items()}
_ENTRY = re.compile(r"\s*(\S|[^\s:,]+)\s*[:=]\s*([^,]*?)\s*(?:,|\Z)")
_SEPARATE_WORD = re.compile(r"""[^\s,;|"'\[\]]{2,}""")
_PADDING = "\u200b"  # has no width, and is no cell
_OUTER_WALL = re.compile(r"\s*#[#SG ]+#\s*", re.IGNORECASE)
_LONGEST, _MOST_SHOWN = 2_000, 8


def parse_legend(given: object) -> Legend:
    """From text such as `1:wall,0:floor`, or a table of the same pairs."""
    if isinstance(given, Mapping):
        pairs = [(str(typed), str(name)) for typed, name in given.items()]
    elif isinstance(given, str) and len(given) <= _LONGEST and not _ENTRY.sub("", given):
        pairs = _ENTRY.findall(given)
    else:
        raise InputError(f"legend must be pairs such as 1:wall,0:floor,2:start,3:goal, not {brief(given)}.")
    legend: dict[str, str] = {}
    for typed, name in pairs:
        if name.lower() not in _LETTERS:
            raise InputError(f"legend, at {brief(typed)}: {unknown('kind of cell', name[:80], _LETTERS)}")
        letter = _LETTERS[name.lower()]
        if legend.setdefault(" " if typed == "space" else typed, letter) != letter:
            raise InputError(f"legend gives {brief(typed)} two meanings: keep one.")
    return legend


def legend_advice(strangers: Iterable[str], legend: Legend) -> str:
    """The option to fill in for these unknown characters, after what `legend` already has."""
    known = [f"{'space' if typed == ' ' else typed}:{CELL_NAMES[letter]}" for typed, letter in legend.items()]
    blank = [f"{typed}:?" for typed in strangers if typed.isprintable()][:_MOST_SHOWN]
    if not blank:
        return ""
    *others, last = _LETTERS
    return (
        f" For other characters, add --set 'legend={','.join(known + blank)}' with "
        f"{', '.join(others)} or {last} in place of each ?. "
        "If none of them is the start or the goal, type S and G into those cells."
    )


def respelt(text: str, legend: Legend) -> str:
    """A letter that the legend has in one case only means the same in the other."""
    if not legend:
        return text
    numbers = {float(typed): letter for typed, letter in legend.items() if NUMBER.fullmatch(typed)}

    def whole_word(word: re.Match[str]) -> str:
        # Plain digits, as in 0110, are a cell each.
        is_number = NUMBER.fullmatch(word[0]) and not word[0].isdigit()
        letter = legend.get(word[0]) or (is_number and numbers.get(float(word[0])))
        return letter.ljust(len(word[0]), _PADDING) if letter else word[0].translate(characters)

    single = {typed: letter for typed, letter in legend.items() if len(typed) == 1}
    other_case = {typed.swapcase(): letter for typed, letter in single.items() if len(typed.swapcase()) == 1}
    characters = str.maketrans(other_case | single)
    return re.sub(f"{_SEPARATE_WORD.pattern}|.", whole_word, text)


def with_floor_between_walls(text: str) -> str:
    """If the maze has a wall of `#` along its top and bottom, its spaces become floor."""
    lines = text.split("\n")
    walls = [number for number, line in enumerate(lines) if _OUTER_WALL.fullmatch(line)]
    if len(walls) < 2:
        return text
    top = lines[walls[0]]
    indent, width = top.index("#"), len(top.strip())
    pitch = 1 if "##" in top else 2  # a space may also stand between each cell and the next
    for number in range(walls[0], walls[-1] + 1):
        line = lines[number]
        # A shorter line has an opening in a side wall.
        start = len(line) - len(line.lstrip()) if len(line.strip()) >= width else indent
        cells = list(line[start : start + width])
        if line.strip() and (pitch == 1 or set(cells[1::2]) == {" "}):
            cells[::pitch] = ["F" if cell == " " else cell for cell in cells[::pitch]]
            lines[number] = line[:start] + "".join(cells) + line[start + width :]
    return "\n".join(lines)
