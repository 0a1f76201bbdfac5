"""Importing this module registers qtui's grid worlds with Gymnasium.

gymnasium.make("qtui.envs.registered:qtui/Map-v0", path="lake.txt", slip=0.2)
"""

from os import PathLike
from typing import Any

import gymnasium

from qtui.envs.adapters.world_env import WorldEnv
from qtui.envs.catalog import open_map, open_world
from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import parse_map


class MapEnv(WorldEnv):
    """A map from a file or from text. Other keywords override its rules."""

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        text: str | None = None,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        if path is not None and text is None:
            world = open_map(path, rules)
        elif text is not None and path is None:
            world = map_world(parse_map(text, rules))
        else:
            raise InputError("Give the map as either path or text.")
        super().__init__(world, render_mode)


class BuiltInEnv(WorldEnv):
    """A built-in grid world, by its name in the catalog. Other keywords are its options."""

    def __init__(self, name: str, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(open_world(name, options), render_mode)


gymnasium.register("qtui/Map-v0", f"{__name__}:MapEnv")
for _name in "corridor", "windy", "maze", "four-by-three", "randomlake":
    _id = _name.title().replace("-", "").replace("lake", "Lake")
    gymnasium.register(f"qtui/{_id}-v0", f"{__name__}:BuiltInEnv", kwargs={"name": _name})
