import pytest
from textual import events

from qtui.tui.terminal.keys import KeyReader


def heard(parts, gap):
    """The keys, and the names of other events, when the parts come `gap` seconds apart."""
    reader, messages, now = KeyReader(), [], 0.0
    for part in parts:
        messages += reader.events(part, now)
        for _ in range(round(gap / 0.05)):
            now += 0.05
            messages += reader.events("", now)
    messages += reader.events("", now + 10)
    return [each.key if isinstance(each, events.Key) else type(each).__name__ for each in messages]


SEQUENCES = {
    "\x1b[C": "right",
    "\x1bOC": "right",
    "\x1b[1;2A": "shift+up",
    "\x1b[6~": "pagedown",
    "\x1b[110u": "n",
    "\x1b[12;40R": "CursorPosition",
    "\x1b[<0;12;5M": "MouseDown",
    "\x1b[?2026;2$y": "TerminalSupportsSynchronizedOutput",
}


@pytest.mark.parametrize("sequence", SEQUENCES)
def test_a_sequences_tail_is_never_a_key(sequence):
    meant = SEQUENCES[sequence]
    assert heard(sequence, 0.05) == [meant]
    assert heard(sequence, 0.15) == ["escape", meant]  # Esc itself must not wait
    for cut in range(2, len(sequence)):
        assert heard([f"e{sequence[:cut]}", f"{sequence[cut:]}n"], 30) == ["e", meant, "n"]


@pytest.mark.parametrize(
    ("parts", "keys"),
    [
        (["\x1b"], ["escape"]),
        (["\x1b", "C"], ["escape", "C"]),
        (["\x1b", "["], ["escape", "left_square_bracket"]),
        (["\x1b", "[", "n"], ["escape", "left_square_bracket", "n"]),
        (["\x1b[1;", "\x03"], ["ctrl+c"]),
        (["\x1b[?62;22c", "n"], ["n"]),
        (["\x1b[200~a\x1b[20", "1~n"], ["Paste", "n"]),
    ],
)
def test_what_was_typed_still_arrives(parts, keys):
    assert heard(parts, 0.15) == keys
