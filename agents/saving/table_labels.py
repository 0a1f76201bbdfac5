"""Which states and actions the labels in a table's file stand for."""

import re
from collections.abc import Sequence
from functools import cache

from qtui.agents.notation import action_symbol, state_name
from qtui.envs.errors import InputError
from qtui.envs.options import brief
from qtui.envs.world import Action, World

_COMPASS = {"up": "north", "down": "south", "left": "west", "right": "east"}
_NUMBERED = re.compile(r"(?:s|state|a|action|q)?[ _]?(\d{1,9}(?:\.\d*)?(?:e\+?\d\d?)?|\d{1,9},0+)")
_TUPLE = re.compile(r"[(\[]?\s*-?\d{1,9}(?:[\s,;_]+-?\d{1,9})*[\s,]*[)\]]?")


def as_cell(name: str) -> str:
    """A name that a spreadsheet will not take for a formula."""
    name = "".join(character if character.isprintable() else " " for character in name).strip()
    return f"'{name}" if name.startswith(tuple("=+-@")) else name


def word(label: str) -> str:
    """What is left of a name however it is spaced and capitalised."""
    return re.sub(r"[\s_#'-]", "", as_cell(label).lower())


def action_spellings(actions: Sequence[Action]) -> list[list[str]]:
    """Each way to name all of these actions, as words: names, arrows, compass points, and initials."""
    names = [word(action.name) for action in actions]
    points = [_COMPASS.get(name, name) for name in names]
    symbols = [word(action_symbol(action)) for action in actions]
    ways = names, symbols, points, [name[:1] for name in names], [point[:1] for point in points]
    return [way for way in ways if len(set(way)) == len(actions)]


def numbered(labels: Sequence[str], count: int) -> list[int] | None:
    """From labels such as `3`, `s3` or `action 3`. They count from 1 if they reach `count` and lack a 0."""
    matches = [_NUMBERED.fullmatch(label.strip().lower()) for label in labels]
    numbers = [float(match[1].replace(",", ".")) for match in matches if match]
    if not numbers or len(numbers) < len(labels) or not all(map(float.is_integer, numbers)):
        return None
    first = int(min(numbers) == 1 and max(numbers) == count)
    return [int(number) - first for number in numbers]


def actions_named(labels: Sequence[str], world: World, state: int) -> list[int]:
    """The action of `state` that each label stands for."""
    actions = world.actions_in(state)
    names, words = [action.name for action in actions], [word(label) for label in labels]
    for typed, spelling in [(labels, names), *((words, way) for way in action_spellings(actions))]:
        if set(typed) <= set(spelling):
            return [spelling.index(each) for each in typed]
    if (numbers := numbered(labels, len(actions))) and max(numbers) < len(actions):
        return numbers
    stranger = next((label for label in labels if word(label) not in map(word, names)), labels[0])
    raise InputError(
        f"state {state_name(world, state)} has no action {brief(stranger)}. It has {', '.join(names)}."
    )


def states_named(labels: Sequence[str], world: World, *, numbers_first: bool = False) -> list[int | None]:
    """The state of each label, or None. All are read in one way: the one that fits most of them."""
    count = world.shape[0]
    names = [world.place(state) for state in range(count)]
    key = cache(_state_key)
    exact = {f"({as_cell(name)})": state for state, name in enumerate(names) if name}
    exact |= {name: state for state, name in enumerate(names) if name}
    loose = {key(name): state for state, name in enumerate(names) if name}
    if world.layout and len(world.layout.states) == 1:
        loose |= {tuple(place[1:]): state for state, place in enumerate(world.layout.places.tolist())}
    readings = [[exact.get(label, loose.get(key(label))) for label in labels]]
    if numbers := numbered(labels, count):
        by_number = [number if number < count else None for number in numbers]
        readings.insert(0 if numbers_first else 1, by_number)
    if world.layout:  # rows and columns may count from 1
        places = [key(label) for label in labels]
        readings.append(
            [loose.get(tuple(n - 1 for n in place)) if isinstance(place, tuple) else None for place in places]
        )
    return min(readings, key=lambda states: states.count(None))


def unknown_state(label: str, world: World) -> str:
    """Completes "line 3 has …"."""
    last = world.shape[0] - 1
    or_name = f", or by name, as in {brief(world.place(last))}" if world.place(last) else ""
    return f"{brief(label)}, which is no state of {world.title}. Label states 0 to {last}{or_name}."


def _state_key(label: str) -> str | tuple[int, ...]:
    plain = re.sub(r"np\.\w+\((\w+)\)", r"\1", label.strip().lower())
    numbers = plain.replace("true", "1").replace("false", "0")
    if _TUPLE.fullmatch(numbers):
        return tuple(map(int, re.findall(r"-?\d+", numbers)))
    return word(plain.strip("()"))
