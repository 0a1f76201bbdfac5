"""From what a terminal sends to Textual's events, however late the parts of an escape sequence come.

Textual's parser waits a tenth of a second for the rest of a sequence, and then takes each character for a
key. So it is given only whole sequences that it knows.
"""

import math
import re
from functools import lru_cache

from textual import constants, events
from textual.message import Message

from qtui.tui.terminal.internals import XTermParser

_ESC = "\x1b"
_BEGUN = r"(?:\[M[^\x1b]{0,2}|\[\[|\[\?[\d;]{0,32}\$|\[[0-?]{0,32}|O)"
_UNFINISHED = re.compile(rf"\x1b{_BEGUN}?\Z")
_SEQUENCE = re.compile(r"\x1b(?:\[M[^\x1b]{3}|\[\[[A-E]|\[[0-?]*(?:\$y|[$@-~])|O[@-~])")
_ABANDONED = re.compile(rf"\x1b{_BEGUN}(?=[\x00-\x1f])")
_PASTE_START = "\x1b[200~"
_LATEST_TAIL, _TAIL_GAP = 2.0, 0.5  # seconds: after an Esc, and between the characters that follow it


class KeyReader:
    """A parser of the terminal's input, which holds back an escape sequence until it is whole."""

    def __init__(self, *, pastes: bool = True) -> None:
        """Without `pastes`, pasted text comes as keys, and so is never stored up."""
        self._unwanted = "" if pastes else _PASTE_START
        self._parser = XTermParser()
        self._held, self._held_at = "", 0.0
        self._escaped_at = -math.inf  # when an Esc was sent on that may yet prove to have begun a sequence
        self._doubtful = False  # what is held begins with that Esc

    def events(self, text: str, now: float) -> list[Message]:
        """Call often, with no text if none has come."""
        messages = self._take(text, now) if text else self._give_up(now)
        return [*messages, *self._parser.tick()]

    def _take(self, text: str, now: float) -> list[Message]:
        if now - self._escaped_at < _LATEST_TAIL and text[0] in "[O":
            self._held, self._doubtful = _ESC, True
        text, self._escaped_at = self._held + text, -math.inf
        unfinished = _UNFINISHED.search(text)
        cut = unfinished.start() if unfinished else len(text)
        text, self._held, self._held_at = text[:cut], text[cut:], now
        if self._doubtful and text:
            self._doubtful = False
            if not ((sequence := _SEQUENCE.match(text)) and _is_known(sequence[0])):
                text = text[1:]
        text = _SEQUENCE.sub(lambda found: found[0] if _is_known(found[0]) else "", _ABANDONED.sub("", text))
        text = text.replace(self._unwanted, "")
        return list(self._parser.feed(text)) if text else []

    def _give_up(self, now: float) -> list[Message]:
        waited = now - self._held_at
        if self._held == _ESC and waited >= constants.ESCAPE_DELAY:
            self._held, self._escaped_at = "", now
            return [events.Key("escape", _ESC)]
        if self._doubtful and waited >= _TAIL_GAP:
            typed, self._held, self._doubtful = self._held[1:], "", False
            return list(self._parser.feed(typed))
        return []


@lru_cache(maxsize=256)
def _is_known(sequence: str) -> bool:
    """If it is, the parser is ready for the next key as soon as it ends."""
    following = list(XTermParser().feed(f"{sequence}é"))[-1:]
    return sequence == _PASTE_START or any(
        isinstance(key, events.Key) and key.key == "é" for key in following
    )
