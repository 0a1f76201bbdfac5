"""What each ink looks like: light or dark, in as many colours as the terminal has."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from rich.color import Color, ColorSystem, blend_rgb
from rich.style import Style

Depth = Literal["truecolor", "256", "standard", "none"]

HEAT_LEVELS = 8

# Each colour in full, then the nearest of 256, and of 16, that keeps it apart from its neighbours.
# Meanings that sit side by side differ in lightness or along blue-yellow, which colour-blind people see.
_COLOURS = {
    #              dark theme             light theme
    "paper":   (("#12151c", 233, 0), ("#fbfaf7", 231, 15)),
    "text":    (("#dde1ea", 253, 7), ("#22262e", 235, 0)),
    "muted":   (("#98a1b3", 247, 7), ("#5f6877", 241, 0)),
    "faint":   (("#485062", 239, 8), ("#b4bac4", 249, 8)),
    "raised":  (("#2a3040", 236, 4), ("#e4e6ea", 254, 7)),
    "accent":  (("#7cbaff", 111, 6), ("#1560bd", 25, 4)),
    "agent":   (("#ffd84d", 221, 11), ("#ffc400", 220, 11)),
    "updated": (("#ffe27a", 222, 11), ("#7a5c00", 94, 3)),
    "series0": (("#8fdcff", 117, 14), ("#0a58b8", 25, 4)),
    "series1": (("#ffab5e", 215, 3), ("#d1490a", 166, 3)),
    "source":  (("#e0b0ff", 183, 13), ("#7b2fc4", 91, 5)),
    "good":    (("#6fdca8", 79, 10), ("#0a7a4b", 29, 2)),
    "bad":     (("#ff8585", 210, 9), ("#c0262d", 160, 1)),
    "goal":    (("#1d6b4a", 22, 2), ("#a9e8c6", 157, 10)),
    "danger":  (("#4a1f28", 52, 1), ("#f8d3d0", 224, 1)),
    "hatch":   (("#8f3c4b", 124, 9), ("#e0948e", 174, 1)),
    "stone":   (("#4d5568", 240, 8), ("#9aa1ad", 247, 8)),
    "black":   (("#12151c", 233, 0), ("#12151c", 233, 0)),
    # Only in pictures.
    "end":     (("#39404f", 238, 8), ("#d0d4db", 252, 7)),
    "rock0":   (("#a8414f", 131, 1), ("#e58f88", 174, 1)),
    "rock1":   (("#7a2e3a", 88, 1), ("#c9655f", 131, 1)),
    "rock2":   (("#4a1f28", 52, 1), ("#96403f", 95, 1)),
    "rock3":   (("#26141b", 232, 0), ("#5c262b", 52, 1)),
    "abyss":   (("#08090d", 16, 0), ("#2b151a", 234, 0)),
    "ember":   (("#ff8585", 210, 9), ("#ffb0aa", 217, 9)),
    "ice":     (("#8fd3ff", 117, 14), ("#3d9fd8", 74, 4)),
    "breeze":  (("#6c93b5", 67, 6), ("#5f8db5", 67, 6)),
    "fence":   (("#c3c9d6", 251, 7), ("#4a5160", 239, 0)),
    "wood":    (("#b0702f", 130, 3), ("#96591c", 130, 3)),
    "skin":    (("#f3c9a5", 223, 7), ("#c98f63", 173, 3)),
    "coat":    (("#f2f4f8", 255, 15), ("#30384a", 237, 0)),
    "glass":   (("#5f93c4", 67, 4), ("#7fb2e0", 110, 14)),
    "card":    (("#f2f4f8", 255, 15), ("#e4e6ea", 254, 7)),
    "tyre":    (("#79839a", 244, 8), ("#22262e", 235, 0)),
}  # fmt: skip
_HEAT = (
    (("#1b202b", 234, 0), ("#f0f0ee", 255, 15)),
    (("#1b2839", 235, 0), ("#e3ebf2", 254, 15)),
    (("#1b3149", 236, 0), ("#d5e5f4", 253, 15)),
    (("#1a3a59", 237, 0), ("#c5def4", 189, 15)),
    (("#194469", 238, 0), ("#b3d5f3", 153, 15)),
    (("#184f79", 24, 4), ("#a0cbf1", 117, 14)),
    (("#175a8a", 25, 4), ("#8cc1ef", 111, 14)),
    (("#16669b", 26, 4), ("#77b6ec", 75, 14)),
)
# Values are blue. Errors and counts have scales of their own, which run from the coolest heat to these.
_OTHER_SCALES = {
    "gap": (
        ("#8c5a2b", (235, 236, 237, 58, 58, 94, 130), 3),
        ("#e8b67c", (254, 253, 230, 223, 223, 222, 215), 11),
    ),
    "count": (("#5d6577", range(235, 242), 8), ("#aab0bb", range(254, 247, -1), 7)),
}

# An ink with full colour, with 16 colours, and with none.
_INKS = {
    "bold":     ("bold", "bold", "bold"),
    "muted":    ("{muted}", "none", "none"),
    "faint":    ("{faint}", "{faint}", "dim"),
    "focus":    ("{accent}", "{accent}", "bold"),
    "accent":   ("{accent}", "{accent}", "none"),
    "key":      ("bold {accent}", "bold {accent}", "bold"),
    "button":   ("on {raised}", "none", "none"),
    "chosen":   ("bold {paper} on {accent}", "bold reverse", "bold reverse"),
    "selected": ("bold underline {accent}", "bold underline {accent}", "bold underline"),
    "agent":    ("bold {black} on {agent}", "{black} on {agent}", "bold reverse"),
    "won":      ("bold {paper} on {good}", "{black} on bright_green", "bold reverse"),
    "lost":     ("bold {paper} on {bad}", "bright_white on red", "bold reverse"),
    "carried":  ("bold {paper} on {source}", "{black} on {source}", "bold reverse"),
    "breeze":   ("{breeze}", "{breeze}", "dim"),
    "updated":  ("bold {updated}", "bold {updated} on {paper}", "bold"),
    "source":   ("bold {source}", "bold {source} on {paper}", "bold"),
    "term":     ("bold underline", "bold underline", "bold underline"),
    "good":     ("{good}", "{good} on {paper}", "none"),
    "bad":      ("{bad}", "{bad} on {paper}", "none"),
    "goal":     ("bold on {goal}", "{black} on {goal}", "bold"),
    "hole":     ("bold {bad} on {danger}", "bold bright_white on {danger}", "bold"),
    "cliff":    ("{hatch} on {danger}", "{hatch}", "none"),
    "wall":     ("{stone} on {stone}", "{stone}", "none"),
    "end":      ("bold on {end}", "bold", "bold"),
    "series0":  ("{series0}", "{series0}", "none"),
    "series1":  ("{series1}", "{series1}", "none"),
    "series2":  ("{good}", "{good}", "none"),
    "series3":  ("{source}", "{source}", "none"),
    "series4":  ("{bad}", "{bad}", "none"),
    "series5":  ("{text}", "none", "none"),
}  # fmt: skip
SERIES = 6


class Palette:
    """The Rich style of each ink, for one theme and colour depth."""

    def __init__(self, dark: bool, depth: Depth, *, whole_screen: bool = False) -> None:
        """Unless it has the `whole_screen`, plain text keeps the terminal's own colours."""
        self.rich_colours = depth in ("truecolor", "256")
        self.colours = {name: _pick(shades, dark, depth) for name, shades in _COLOURS.items()}
        paper, text = self.colours["paper"], self.colours["text"]
        if depth == "none" or not whole_screen:
            self.colours |= {"paper": "default", "text": "default"}
        column = 0 if self.rich_colours else 1 if depth == "standard" else 2
        self._inks = {name: Style.parse(ways[column].format(**self.colours)) for name, ways in _INKS.items()}
        for scale, colours in _scales(dark, depth).items():
            for level, heat in enumerate(colours):
                self.colours[f"{scale}{level}"] = heat
                plain = f"{text} on {heat}" if depth == "standard" and heat != paper else "none"
                self._inks[f"{scale}{level}"] = Style.parse(f"on {heat}" if self.rich_colours else plain)
        painted = whole_screen and depth != "none"
        self._base = Style.parse(f"{text} on {paper}" if painted else "none")
        self._styles: dict[str, Style] = {}

    def style(self, ink: str) -> Style:
        """The style of an ink. Later names in it win.

        `in:` names a colour and `on:` a background, and `edge` paints with what was the background.
        """
        if ink not in self._styles:
            style = self._base
            for name in ink.split():
                style = (
                    self._base + Style(color=style.bgcolor) if name == "edge" else style + self._named(name)
                )
            self._styles[ink] = style
        return self._styles[ink]

    def _named(self, name: str) -> Style:
        role, _, colour = name.partition(":")
        if not colour:
            return self._inks[name]
        return Style(bgcolor=self._colour(colour)) if role == "on" else Style(color=self._colour(colour))

    def _colour(self, name: str) -> str:
        """A colour of the palette, or `one/other/percent` for a mixture."""
        if "/" not in name:
            return self.colours[name]
        first, second, percent = name.rsplit("/", 2)
        one, other = (Color.parse(self._colour(each)) for each in (first, second))
        if one.number is not None and int(percent) < 15:  # 256 colours have no such fine shades
            return one.name
        mixture = Color.from_triplet(
            blend_rgb(one.get_truecolor(), other.get_truecolor(), int(percent) / 100)
        )
        return (
            mixture.name
            if one.number is None
            else f"color({mixture.downgrade(ColorSystem.EIGHT_BIT).number})"
        )


def _scales(dark: bool, depth: Depth) -> dict[str, list[str]]:
    scales = {"heat": [_pick(shades, dark, depth) for shades in _HEAT]}
    coolest = Color.parse(_pick(_HEAT[0], dark, "truecolor")).get_truecolor()
    for name, themes in _OTHER_SCALES.items():
        hottest, of_256, of_16 = themes[0 if dark else 1]
        scales[name] = scales["heat"][:1]
        for level in range(1, HEAT_LEVELS):
            full = blend_rgb(coolest, Color.parse(hottest).get_truecolor(), level / (HEAT_LEVELS - 1)).hex
            shade = full, of_256[level - 1], of_16 if level > 4 else _HEAT[0][0 if dark else 1][2]
            scales[name].append(_pick((shade, shade), dark, depth))
    return scales


def _pick(shades: Sequence[tuple[str, int, int]], dark: bool, depth: Depth) -> str:
    full, of_256, of_16 = shades[0 if dark else 1]
    return {"256": f"color({of_256})", "standard": f"color({of_16})"}.get(depth, full)


@cache
def palette_for(dark: bool, depth: Depth) -> Palette:
    return Palette(dark, depth, whole_screen=True)
