"""Declaring a command. The bindings, the footer, the help and the palette are all made from these."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, TypeVar

from qtui.envs.errors import InputError
from qtui.tui.panes.bottom_lines import Hint
from qtui.tui.panes.draw_context import DrawContext

Handler = TypeVar("Handler", bound=Callable[..., Any])

_KEY_NAMES = {
    "plus": "+",
    "minus": "-",
    "equals_sign": "=",
    "question_mark": "?",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "escape": "esc",
}


class Power(Flag):
    """What a viewer may do beyond looking."""

    NONE = 0
    STEER = auto()  # move through time
    TUNE = auto()  # change the learner or its world
    FILES = auto()  # read and write files, and load code
    ALL = STEER | TUNE | FILES


_REFUSALS = {
    Power.STEER: "The presenter steers this run. You can look around: try v, the arrows, or 1 to 6.",
    Power.TUNE: "The script sets its own world and parameters.",
    Power.FILES: "Guests cannot read or write files.",
}


@dataclass(frozen=True)
class Command:
    """Something that a key, a click or the palette can do."""

    name: str
    do: Callable[..., Any]  # takes the main screen, then the arguments
    keys: Mapping[str, tuple[int | str, ...]]  # each with its arguments
    help: str  # empty if only a click can give the command
    group: str
    needs: Power
    hint: Callable[[DrawContext], str]  # for the footer
    rank: Callable[[DrawContext], int]  # of the hint; the lowest are shown first
    key_names: tuple[str, ...]

    def check(self, powers: Power) -> None:
        for power in self.needs & ~powers:
            raise InputError(_REFUSALS[Power.STEER if Power.STEER not in powers else power])


def hints_for(commands: Iterable[Command], context: DrawContext) -> list[Hint]:
    labelled = ((command, command.hint(context)) for command in commands)
    return [
        Hint(each.key_names[0], label, each.name, each.rank(context)) for each, label in labelled if label
    ]


class Group:
    """A section of the help, whose `command` decorator declares the commands in it."""

    def __init__(self, title: str, needs: Power = Power.NONE) -> None:
        self.title, self.needs = title, needs
        self.commands: list[Command] = []

    def command(
        self,
        keys: str | Mapping[str, tuple[int | str, ...]] = "",
        help: str = "",
        *,
        hint: str | Callable[[DrawContext], str] = "",
        rank: int | Callable[[DrawContext], int] = 0,
        needs: Power | None = None,
        shown_as: str = "",
    ) -> Callable[[Handler], Handler]:
        bound = dict.fromkeys(keys.split(), ()) if isinstance(keys, str) else keys
        names = (shown_as,) if shown_as else tuple(_KEY_NAMES.get(key, key) for key in bound)
        hinter = (lambda context: hint) if isinstance(hint, str) else hint
        ranker = (lambda context: rank) if isinstance(rank, int) else rank
        power = self.needs if needs is None else needs

        def declare(do: Handler) -> Handler:
            self.commands.append(
                Command(do.__name__.rstrip("_"), do, bound, help, self.title, power, hinter, ranker, names)
            )
            return do

        return declare
