"""What becomes of a drawing: a world for the run, or a map file."""

from contextlib import suppress
from pathlib import Path

from qtui.agents.exact.goals import shortest_path
from qtui.agents.saving.files import replacing
from qtui.agents.timeline.editable import EDITED
from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import GridMap
from qtui.envs.maps.reading import parse_map
from qtui.envs.maps.writing import to_text, to_toml
from qtui.envs.world import World
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.screens.editor.drawing import Drawing, first_start

GUEST_STARTS = 8  # each start is one more outcome of every fall, so the table grows with them


def grid_of(world: World) -> GridMap:
    if world.map_text:
        return parse_map(world.map_text, toml=True)
    if world.layout is None:
        reason = "it has no grid"
    elif len(world.layout.states) > 1:
        reason = "its states hold more than the agent's cell"
    else:
        reason = "its rules are not those of a map"
    raise InputError(f"{world.title} cannot be drawn on: {reason}. Press w for a lake, a cliff or a maze.")


def check_start(grid: GridMap) -> None:
    if not first_start(grid):
        raise InputError("The map has no start: paint one with s, or undo with u.")


def edited_world(world: World, grid: GridMap, *, guest: bool) -> World:
    """The world of an edited map. It has a new name and no options, since the old would open the old map."""
    check_start(grid)
    letters = "".join(grid.rows)
    if guest and "C" in letters and letters.count("S") > GUEST_STARTS:
        raise InputError(f"A map with cliffs can have at most {GUEST_STARTS} starts here.")
    name, title = (text.removesuffix(EDITED) + EDITED for text in (world.name, world.title))
    return map_world(grid, name=name, title=title)


def rescued_world(world: World, drawing: Drawing) -> World | None:
    """As much of an interrupted drawing as makes a world. Without a start it gets its old one back."""
    old_start = first_start(drawing.original) or (0, 0)
    for grid in (drawing.grid, *(version.grid for version in reversed(drawing.earlier))):
        if grid == drawing.original:
            break
        with suppress(InputError):
            whole = grid if first_start(grid) else grid.with_cell(*old_start, "S")
            return edited_world(world, whole, guest=False)
    return None


def apply_edit(debugger: Debugger, world: World) -> None:
    change = debugger.timeline.world.change
    run_edits.redraw(debugger, world)
    run_edits.keep_draft(debugger, None)
    notes = world.notes or _time_limit_notes(world, debugger.scene().frame.settings.max_steps)
    if change and not change.done:
        notes = (*notes, f"The walls will not move at step {change.step:,} now.")
    outcome = debugger.notice.text or "The map is changed and the table is kept. Space runs."
    debugger.say(" ".join([*notes, outcome]), "bad" if notes else "accent")


def _time_limit_notes(world: World, limit: int) -> tuple[str, ...]:
    steps = shortest_path(world) or 0
    if not 0 < limit < steps:
        return ()
    return (f"The nearest goal is {steps:,} steps away, but the time limit is {limit:,}: p changes it.",)


def save_map(grid: GridMap, path: Path) -> None:
    write = {".txt": to_text, ".toml": to_toml}.get(path.suffix.lower())
    if write is None:
        raise InputError("A map's file name ends in .txt or .toml.")
    text = write(grid)
    with replacing(path) as file:
        file.write(text.encode())
