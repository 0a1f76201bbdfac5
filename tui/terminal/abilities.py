"""What the terminal can show."""

import os
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple

from qtui.tui.drawing.palette import Depth

# The Linux console's fonts have neither braille nor round corners.
_FEW_CHARACTERS = re.compile(r"linux|vt\d|ansi|dumb|cons\d")
_NO_COLOURS = re.compile(r"vt\d|dumb|.*-(m|mono)$")
# In these languages, terminals draw arrows, Greek letters and borders two cells wide.
_DOUBLE_WIDTH = re.compile(r"(ja|ko|zh)[_.]")


class Abilities(NamedTuple):
    """The characters and the colours that a terminal can show."""

    ascii_only: bool = False
    depth: Depth = "truecolor"


def detect_abilities(*, ascii_only: bool = False, variables: Mapping[str, str] = os.environ) -> Abilities:
    term = variables.get("TERM", "").lower()
    return Abilities(ascii_only or not _shows_unicode(term, variables), _depth(term, variables))


def _shows_unicode(term: str, variables: Mapping[str, str]) -> bool:
    if sys.platform == "win32":
        return True
    locale = _locale(variables).lower()
    if _FEW_CHARACTERS.match(term) or _DOUBLE_WIDTH.match(locale):
        return False
    return all(re.search("utf-?8", name) for name in (locale, (sys.stdout.encoding or "utf-8").lower()))


def _locale(variables: Mapping[str, str]) -> str:
    everything, characters, language = (variables.get(name, "") for name in ("LC_ALL", "LC_CTYPE", "LANG"))
    # Started in the C locale, or in one that is not installed, Python itself sets LC_CTYPE to this.
    coerced = characters == "C.UTF-8" and sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ
    return everything or ("" if coerced else characters) or language


def _depth(term: str, variables: Mapping[str, str]) -> Depth:
    if variables.get("NO_COLOR") or _NO_COLOURS.match(term):
        return "none"
    # GNU screen passes COLORTERM on but not the colours. tmux, which may call itself screen, converts them.
    believable = "TMUX" in variables or not term.startswith(("screen", "linux"))
    claimed = variables.get("COLORTERM", "").lower() in ("truecolor", "24bit")
    if (claimed and believable) or sys.platform == "win32":
        return "truecolor"
    if re.search("direct|kitty|ghostty|alacritty|wezterm|foot", term):
        return "truecolor"
    return "256" if "256" in term else "standard"
