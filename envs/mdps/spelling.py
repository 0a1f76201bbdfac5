"""Finding a misspelt state. Left alone, it would be one more state, and would end the episode."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from qtui.envs.mdps.rows import MdpRow

_SERIAL = re.compile(r"-?\d+|(?:(?<![^\W\d_])[^\W\d_]|(?<=[a-z])[A-Z])(?![^\W\d_])")  # a number or a letter
_SHORTEST = 3  # of a name in which one wrong letter is taken for a slip


def check_spelling(rows: Sequence[MdpRow], starts: Collection[str], ends: Collection[str] | None) -> None:
    """Refuse a state that has no way in or no way out, if its name is nearly another's.

    `ends`, if the file has it, lists every state with no way out, and then no other name is doubted.
    """
    sources, targets = {row.state for row in rows}, {row.next_state for row in rows}
    uses = Counter(name for row in rows for name in (row.state, row.next_state))
    sound = sources & (targets | set(starts)) if ends is None else sources | set(ends)
    if not (doubtful := uses.keys() - sound):
        return
    rank = {name: (name not in sound, name not in sources, -count) for name, count in uses.items()}
    nearest = dict(_nearest(sorted(uses, key=rank.__getitem__), doubtful))
    for row in rows:
        for name in (name for name in (row.state, row.next_state) if name in doubtful):
            guess = f" Did you mean {nearest[name]!r}?" if name in nearest else ""
            if name in sources and guess:
                raise row.fault(
                    f"no row leads to {name!r}, and it is not a start.{guess} If it is right, "
                    "list the states that end the episode above the rows, or none: ends = []"
                )
            if ends is not None:
                raise row.fault(f"{name!r} has no rows of its own, and is not in ends.{guess}")
            if guess:
                raise row.fault(
                    f"{name!r} has no rows of its own.{guess} If it does end the episode, "
                    f'list every such state above the rows: ends = ["{name}"]'
                )


def _nearest(names: Iterable[str], doubtful: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each doubtful name that is nearly an earlier one, and that one."""
    wanted = {variant for name in doubtful for variant in _variants(name)}
    by_letters: dict[str, str] = {}
    by_variant: dict[str, dict[str, str]] = {}  # the first name of each series
    for name in names:
        series = _SERIAL.sub("#", name).casefold()  # `room 1`, `room 2` and `room B` are no slips
        near = [by_letters.setdefault(_letters(name), name)]
        for variant in sorted(wanted.intersection(_variants(name))):
            earlier = by_variant.setdefault(variant, {})
            near.append(next((other for kind, other in earlier.items() if kind != series), name))
            earlier.setdefault(series, name)
        if name in doubtful and (meant := next((other for other in near if other != name), None)):
            yield name, meant


def _letters(name: str) -> str:
    """The name in lower case, with spaces only between digits."""
    return re.sub(r"(?<!\d)[ _]|[ _](?!\d)", "", name.casefold())


def _variants(name: str) -> list[str]:
    """Spellings that a name shares with one in which a letter was added, dropped, changed or moved."""
    letters = _letters(name)
    if len(letters) < _SHORTEST:
        return [letters]
    return [letters, *(letters[:at] + letters[at + 1 :] for at in range(len(letters)))]
