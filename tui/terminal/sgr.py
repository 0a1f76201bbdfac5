"""The colours and attributes that a terminal writes with, and the shortest way from one set to the next."""

from functools import cache, lru_cache
from typing import NamedTuple

from rich.color import Color, ColorSystem
from rich.color_triplet import ColorTriplet

from qtui.tui.drawing.palette import Depth

_SHOW_ON_A_SPACE = frozenset({"4", "7", "9", "21", "53"})  # underline, reverse, strike, and their like
_SWITCHED_OFF_BY = {"1": "22", "2": "22", "3": "23", "4": "24", "7": "27"}
_NUMBERS = {"256": range(16, 256), "standard": range(16)}
_HALF_BRIGHT = 3 * 128


class Sgr(NamedTuple):
    """A cell's attributes and colours, as SGR parameters. An empty colour is the terminal's own."""

    attributes: frozenset[str] = frozenset()
    foreground: str = ""
    background: str = ""

    def same_on_a_space(self, other: "Sgr") -> bool:
        return self.background == other.background and _SHOW_ON_A_SPACE.isdisjoint(
            self.attributes | other.attributes
        )


PLAIN = Sgr()


@lru_cache(maxsize=4096)
def read_sgr(parameters: str, depth: Depth) -> Sgr:
    """What these SGR parameters make of the plain style, in the colours that the terminal has."""
    attributes: set[str] = set()
    colours = {True: "", False: ""}
    numbers = (int(number or 0) for number in parameters.split(";"))
    for number in numbers:
        if number < 30 or 50 <= number < 90:
            attributes |= {str(number)} - {"0"}
            continue
        in_front, last_digit = number // 10 in (3, 9), number % 10
        if last_digit == 9:
            colour = Color.default()
        elif last_digit < 8:
            colour = Color.from_ansi(last_digit + 8 * (number >= 90))
        elif next(numbers) == 5:
            colour = Color.from_ansi(next(numbers))
        else:
            colour = Color.from_rgb(next(numbers), next(numbers), next(numbers))
        if colour.is_default:
            colours[in_front] = ""
        elif depth != "none":
            colours[in_front] = ";".join(_within(colour, depth).get_ansi_codes(in_front))
        elif not in_front and sum(colour.get_truecolor()) > _HALF_BRIGHT:
            attributes ^= {"7"}  # a highlight must still show
    return Sgr(frozenset(attributes), colours[True], colours[False])


def _within(colour: Color, depth: Depth) -> Color:
    if depth == "truecolor":
        return colour
    system = ColorSystem.EIGHT_BIT if depth == "256" else ColorSystem.STANDARD
    return _exact_colours(depth).get(colour.triplet) or colour.downgrade(system)


@cache
def _exact_colours(depth: Depth) -> dict[ColorTriplet | None, Color]:
    """Rich would pick a neighbour for some of these."""
    return {colour.get_truecolor(): colour for colour in map(Color.from_ansi, _NUMBERS[depth])}


@lru_cache(maxsize=4096)
def change_sgr(old: Sgr, new: Sgr) -> str:
    if old == new:
        return ""
    ways = [["0", *_additions(PLAIN, new)]]
    if (dropped := old.attributes - new.attributes) <= _SWITCHED_OFF_BY.keys():
        off = {_SWITCHED_OFF_BY[attribute] for attribute in dropped}
        kept = frozenset(a for a in old.attributes if _SWITCHED_OFF_BY.get(a) not in off)
        ways.append([*sorted(off), *_additions(old._replace(attributes=kept), new)])
    return f"\x1b[{min(map(';'.join, ways), key=len)}m"


def _additions(old: Sgr, new: Sgr) -> list[str]:
    parameters = sorted(new.attributes - old.attributes)
    if new.foreground != old.foreground:
        parameters.append(new.foreground or "39")
    if new.background != old.background:
        parameters.append(new.background or "49")
    return parameters
