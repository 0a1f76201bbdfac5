"""What each cell of the grid says."""

from collections.abc import Container, Iterator
from functools import cached_property

from qtui.agents.greedy import preferred_actions
from qtui.envs.world import Bools
from qtui.tui.drawing.arrows import HEADS, spelled
from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import cell_number
from qtui.tui.drawing.pixels import mixed
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.geometry import Viewport
from qtui.tui.panes.world.route_line import DIRECTIONS, NO_ARMS, RouteLine
from qtui.tui.panes.world.scenery import VARIANTS
from qtui.tui.panes.world.terrain import Terrain, is_slippery, signed, terrain_at
from qtui.tui.panes.world.tile_art import (
    NOTHING,
    Backdrop,
    Tile,
    arrow_size,
    has_pictures,
    room_beside_the_route,
)

FLIPPED: TextRun = ("*", "good bold")


class Tiler:
    """A maker of the tiles of one grid in one frame."""

    def __init__(
        self, context: DrawContext, side: Side, sheet: Sheet, port: Viewport, route: RouteLine
    ) -> None:
        self._world, self._sheet, self._port, self._route = context.world, sheet, port, route
        self._numbers = context.view_state.numbers and port.down >= 2
        self.colour = f"series{context.index_of(side)}"
        self.pictures = has_pictures(port.canvas, port.across, port.down)
        self.arrow_size = arrow_size(
            port.canvas,
            port.across,
            port.down,
            numbers=context.view_state.numbers,
            zoomed=context.view_state.zoomed,
        )
        self._states = port.states
        self._plain: dict[tuple[object, ...], Tile] = {}
        self._icy = is_slippery(self._world.model)
        markers = port.layout.markers[port.layer] if port.layout.markers else ()
        self._fares = {(row, column): letter for row, column, letter in markers}

    def cache_key(self, row: int) -> tuple[object, ...]:
        """All that a row's look depends on."""
        layout, states, route = self._port.layout, self._states[row - self._port.rows.start], self._route
        return (
            (row, self._port.columns, layout.cells[max(row - 1, 0) : row + 1], layout.rewards, layout.wind),
            (self._world.actions, self._world.acts[states].tobytes(), self._icy, self._fares),
            (self._numbers, self.arrow_size, self.colour, bool(route.states), route.ring),
            (
                route.arms.get(row),
                {state: route.taken.get(state) for state in route.states.intersection(states.tolist())},
            ),
            self._sheet.cache_key(states),
        )

    @cached_property
    def _arrows(self) -> Bools:
        states, world = self._states, self._world
        return preferred_actions(
            self._sheet.ranks[states], world.legal[states] & world.acts[states][..., None]
        )

    def tiles(self, row: int, columns: range) -> Iterator[Tile]:
        first = self._port.columns.start
        span = row - self._port.rows.start, slice(columns.start - first, columns.stop - first)
        states, sheet = self._states[span], self._sheet
        hottest = sheet.hotness_of(states).astype(object)
        hottest[~sheet.known[states].any(axis=1)] = None
        by_cell = (each.tolist() for each in (states, self._arrows[span], hottest))
        for column, state, best, hot in zip(columns, *by_cell, strict=True):
            ink = "heat0" if hot is None else sheet.heat.ink(hot)
            if self._port.down > 1 or state in self._special or column in self._route.arms.get(row, ()):
                yield self._tile(row, column, state, best, ink, known=hot is not None)
                continue
            # A large map has thousands of cells on show, and most of them look like another.
            look = self._port.layout.cells[row][column], ink, sheet.has_flipped(state), *best
            if look not in self._plain:
                self._plain[look] = self._tile(row, column, state, best, ink, known=False)
            yield self._plain[look]

    @cached_property
    def _special(self) -> Container[int]:
        """The states whose tiles depend on more than a letter, a heat and the best actions."""
        layout = self._port.layout
        if any(layout.wind) or layout.markers or self._sheet.wrong is not None:
            return range(self._world.shape[0])
        return self._route.states

    def _tile(self, row: int, column: int, state: int, best: list[bool], heat: str, *, known: bool) -> Tile:
        layout, sheet = self._port.layout, self._sheet
        terrain = terrain_at(self._world, layout, row, column, state)
        paper, _, far = heat.partition(" ")
        if terrain.ground != "floor":
            paper = terrain.ground if terrain.ground in ("goal", "end") else "heat0"
        arms = self._route.arms.get(row, {}).get(column, NO_ARMS) if terrain.ground == "floor" else NO_ARMS
        fare = self._fares.get((row, column), "")
        backdrop = Backdrop(terrain, "goal" if fare == "D" else paper, arms=arms, line=self.colour)
        if self.pictures:
            backdrop = backdrop._replace(
                variant=(row + column) % (VARIANTS if terrain.ground == "cliff" else 2),
                top=not row or layout.cells[row - 1][column] != layout.cells[row][column],
                icy=self._icy,
                fare=fare,
            )
        if layout.wind:
            backdrop = backdrop._replace(wind=layout.wind[column])
        shown = self._numbers and known and (row, column) not in self._route.ring
        shown = shown and not (fare and self.pictures and self._port.down < 4)
        beside = room_beside_the_route(self._port.across)
        value = (
            (self._number(state, beside if arms[1] else 99), far)
            if shown and self._world.acts[state]
            else NOTHING
        )
        if arms[1] and (row, column) in layout.fences:
            value = NOTHING
        if terrain.ground != "floor":
            return self._scenery(backdrop, terrain, value, is_exit=bool(self._world.acts[state]))
        letter = (fare, "bold") if fare else terrain.label
        if terrain.reward is not None and self._port.down >= 3:
            letter = f"{terrain.letter} {signed(terrain.reward)}"[: self._port.across], letter[1]
        flag = ("✗", "bad bold") if sheet.wrong is not None and sheet.wrong[state] else NOTHING
        flag = FLIPPED if sheet.has_flipped(state) and flag is NOTHING else flag
        return self._with_arrow(Tile(backdrop, NOTHING, flag, letter, value), state, best)

    def _with_arrow(self, tile: Tile, state: int, best: list[bool]) -> Tile:
        across, backdrop = self._port.across, tile.backdrop
        actions = [
            action for action, chosen in zip(self._world.actions_in(state), best, strict=False) if chosen
        ]
        if not actions:
            if across < 3 and tile.letter[0]:
                return tile._replace(symbol=tile.letter)
            dot = "-" if len(self._port.layout.cells) == 1 and not self.pictures else "·"
            return tile if any(backdrop.arms) and across == 1 else tile._replace(symbol=(dot, "faint"))
        on_route, wrong = state in self._route.states, tile.flag[0] == "✗"
        if not (on_route or tile.flag[0]) and sum(map(bool, backdrop.arms)) > 1:
            return tile  # the route only passes over it, as the wind carries the agent
        if state in self._route.taken and (across < 6 or self.arrow_size == "painted"):
            actions = [self._world.actions_in(state)[self._route.taken[state]]]  # a tie would break the line
        ink = "bad" if wrong else "good" if tile.flag is FLIPPED else self.colour if on_route else ""
        faded = mixed(backdrop.paper, "text", 50 if self._route.states else 85)
        plain = f"in:{faded}" if self._port.canvas.pictorial else "muted" if self._route.states else "bold"
        direction = actions[0].move if len(actions) == 1 and actions[0].move in DIRECTIONS else None
        if direction and self.arrow_size == "painted":
            faded = mixed(backdrop.paper, "text", 28 if self._route.states else 65)
            return tile._replace(backdrop=backdrop._replace(arrow=direction, arrow_colour=ink or faded))
        if direction and self.arrow_size == "long" and not any(backdrop.arms):
            return tile._replace(backdrop=backdrop._replace(arrow=direction, arrow_colour=ink or plain))
        moves = tuple(action.move for action in actions if action.move and action.move in DIRECTIONS)
        if self.arrow_size != "character" and len(set(moves)) == len(actions) and not any(backdrop.arms):
            return tile._replace(backdrop=backdrop._replace(tied=moves, arrow_colour=ink or plain))
        if self.arrow_size == "painted" and any(backdrop.arms):  # text would be lost on the painted line
            return tile._replace(symbol=(f" {spelled(actions, across - 4)} ", f"{ink} bold on:paper"))
        arrow = spelled(actions, 3 if across >= 6 else 2 if across >= 4 else 1)
        return tile._replace(
            symbol=(HEADS.get(arrow, arrow) if on_route else arrow, f"{ink} bold" if ink else plain)
        )

    def _scenery(self, backdrop: Backdrop, terrain: Terrain, value: TextRun, *, is_exit: bool) -> Tile:
        if terrain.ground in ("wall", "cliff"):
            return Tile(backdrop)
        reward = "" if terrain.reward is None else signed(terrain.reward)
        if not self.pictures or (is_exit and self._port.down < 4):  # its value needs the room
            backdrop = backdrop._replace(plain=True)
            return Tile(backdrop, (terrain.letter, ""), value=value if value[0] else (reward, ""))
        value = value[0], f"{value[1]} on:paper"  # an exit's own value, which its picture must not hide
        if terrain.ground == "goal":
            return Tile(
                backdrop, letter=(terrain.letter, "bold"), value=value if value[0] else (reward, "bold")
            )
        name = reward if 0 < len(reward) < self._port.across - 1 else terrain.letter
        return Tile(backdrop, (name, "bold in:ember" if terrain.ground == "hole" else "bold"), value=value)

    def _number(self, state: int, most: int) -> str:
        return self.fitted(self._sheet.number_of(state, len(self._world.actions_in(state))), most)

    def fitted(self, value: float, most: int = 99) -> str:
        """A number in the room of a tile; empty if that is too little."""
        across = self._port.across
        room = min(across - 1 - (across >= 7), 7, most)
        decimals = max(1, min(2 + (across >= 13), room - self._sheet.heat.digits - (room > 3)))
        return cell_number(value, room, 0 if self._sheet.whole else decimals) if room >= 3 else ""
