"""Making text safe for a terminal, and spelling it in ASCII for those that show no more."""

import re
import unicodedata
from functools import lru_cache

# One cell for one cell, so a finished picture can be translated too.
CELLS = dict(
    zip(
        "←→↑↓─━│┃╭╮╰╯┌┐└┘├┤┬┴┼▶◀▲▼▒░█▄▀▔▁▏▎▊▌▐·•●○×✗✓−–—′‹›“”’≈αγελτπΣ…²≠╴╶╸╺╷╵╻╹╎┇¦↻▸◂╱",
        "<>^v-=||+++++++++++++><^v~:#  -_|||||.**o*x+---'<>\"\"'~agelTpS~2#----||||::|@></",
        strict=True,
    )
)
_WORDS = {
    "γ·": "gamma*",
    "Σπ·": "sum pi*",
    "γr": "gamma r",
    "α": "alpha",
    "γ": "gamma",
    "ε": "eps",
    "λ": "lambda",
    "τ": "tau",
    "∞": "inf",
    "θ": "theta",
    "Σ ": "sum ",
    "π": "pi",
    "κ": "kappa",
    "…": "...",
    "²": "^2 ",
    "±": "+/-",
    " · ": ", ",
}
_NOT_ASCII = re.compile("|".join(_WORDS) + r"|[^\x00-\x7f]")


def printable(text: str) -> str:
    """Users' text with anything that a terminal would obey replaced."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
    )


def in_ascii(text: str) -> str:
    return text if text.isascii() else _NOT_ASCII.sub(_spelt, text)


def _spelt(found: re.Match[str]) -> str:
    return _WORDS.get(found[0]) or cell_in_ascii(found[0])


@lru_cache(maxsize=1024)
def cell_in_ascii(cell: str) -> str:
    """Always one character; a space for the empty cell after a wide one."""
    if cell in CELLS:
        return CELLS[cell]
    bare = unicodedata.normalize("NFKD", cell or " ")[0]
    if "─" <= bare <= "▟":  # the rest of the borders and blocks, as in scrollbars
        return "+" if bare < "▀" else " "
    return bare if bare.isascii() else "?"
