"""A map: its letters and its rules. Editing one returns another."""

import string
from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec
from msgspec.structs import replace

from qtui.envs.errors import InputError, unknown
from qtui.envs.options import MAX_SIDE, Chance, Flag, Options, Reward, Steps, brief, read_options, whole
from qtui.envs.world import CELL_NAMES, DOWN, LEFT, RIGHT, UP, Action

STANDARD_LETTERS = "".join(CELL_NAMES)
ALIASES = {"O": "S", ".": "F", "-": "F", "T": "G"}
OWN_LETTERS = [
    letter
    for letter in string.ascii_uppercase + string.digits + "$*+!?@%&=~^<>"
    if letter not in STANDARD_LETTERS and letter not in ALIASES
]
MOVES = {action.name: action for action in (LEFT, DOWN, RIGHT, UP)}
_REWARD_RULES = {letter: f"{CELL_NAMES[letter]}_reward" for letter in "GHC"}


class CellRules(Options, frozen=True):
    """What a map's own letter means. Without a reward it pays the step reward."""

    reward: Reward | None = None
    ends: Flag = False


class MapRules(Options, frozen=True, kw_only=True):
    """A map's settings apart from its cells: slipping, rewards, wind, actions and the time limit."""

    slip: Chance = 0.0
    step_reward: Reward = 0.0
    goal_reward: Reward = 1.0
    hole_reward: Reward = 0.0
    cliff_reward: Reward = -100.0
    wind: Annotated[
        tuple[Annotated[int, whole(-MAX_SIDE, MAX_SIDE)], ...],
        msgspec.Meta(description=f"a list with a whole number (within ±{MAX_SIDE}) for each column"),
    ] = ()
    actions: Annotated[tuple[str, ...], msgspec.Meta(description='a list such as ["up", "down"]')] = ()
    max_steps: Steps | None = None
    exit: Flag = False  # the agent stands in an ending cell, and is paid on leaving it


RULE_NAMES = MapRules.__struct_fields__


class GridMap(MapRules, frozen=True, kw_only=True):
    """A map's cells and rules. It may lack a start while it is being drawn; `map_world` insists on one."""

    rows: tuple[str, ...]  # in STANDARD_LETTERS and the keys of `cells`
    cells: Mapping[str, CellRules] = {}

    def __post_init__(self) -> None:
        if self.wind and len(self.wind) != self.shape[1]:
            raise InputError(
                f"wind has {len(self.wind)} numbers but the map has {self.shape[1]} columns: "
                "give one for each column."
            )
        for name in self.actions:
            if name.lower() not in MOVES:
                raise unknown("action", name[:80], MOVES)
        if len(set(self.moves)) < len(self.moves):
            raise InputError("actions names a move twice: list each one once.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def moves(self) -> tuple[Action, ...]:
        if self.actions:
            return tuple(MOVES[name.lower()] for name in self.actions)
        return (LEFT, RIGHT) if len(self.rows) == 1 else tuple(MOVES.values())

    def check_start(self) -> None:
        if "S" not in "".join(self.rows):
            raise InputError("The map has no start: type S into a cell, and G into the goal.")

    def reward_of(self, letter: str) -> float:
        """What a cell with this letter pays."""
        if letter in _REWARD_RULES:
            return float(getattr(self, _REWARD_RULES[letter]))
        own = self.cells.get(letter, CellRules()).reward
        return self.step_reward if own is None else own

    def ends_at(self, letter: str) -> bool:
        return letter in "GH" or self.cells.get(letter, CellRules()).ends

    def with_rules(self, rules: Mapping[str, Any]) -> Self:
        checked = read_options(MapRules, rules)
        return replace(self, **{name: getattr(checked, name) for name in rules})

    def with_cell(self, row: int, column: int, letter: str) -> Self:
        """An own letter that this paints over for the last time is forgotten."""
        old = self._letter_at(row, column)
        letter = ALIASES.get(letter.upper(), letter.upper())
        if letter not in (*STANDARD_LETTERS, *self.cells):
            raise InputError(
                f"{brief(letter)} is not a cell. Use one of {' '.join([*STANDARD_LETTERS, *self.cells])}."
            )
        rows = list(self.rows)
        rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
        cells = {own: cell for own, cell in self.cells.items() if own != old or old in "".join(rows)}
        return replace(self, rows=tuple(rows), cells=cells)

    def with_reward(self, row: int, column: int, reward: float) -> Self:
        """Makes entering one cell pay `reward`. Cliffs have one reward between them."""
        letter = self._letter_at(row, column)
        if letter in "S#":
            raise InputError("A start or a wall has no reward of its own: choose another cell.")
        cell = read_options(CellRules, {"reward": reward, "ends": self.ends_at(letter)})
        if reward == self.reward_of(letter):
            return self
        if letter == "C" or (letter in "GH" and "".join(self.rows).count(letter) == 1):
            return self.with_rules({_REWARD_RULES[letter]: reward})
        cleared = self.with_cell(row, column, "F")
        if cell == CellRules(reward=self.step_reward):
            return cleared
        same = [own for own, known in cleared.cells.items() if known == cell]
        letters = same or [own for own in OWN_LETTERS if own not in cleared.cells]
        if not letters:
            raise InputError(f"A map can have {len(OWN_LETTERS)} rewards of its own: use one of them again.")
        return replace(cleared, cells={**cleared.cells, letters[0]: cell}).with_cell(row, column, letters[0])

    def _letter_at(self, row: int, column: int) -> str:
        height, width = self.shape
        if not (0 <= row < height and 0 <= column < width):
            raise InputError(f"There is no cell {row},{column} in a map of {height}×{width}.")
        return self.rows[row][column]
