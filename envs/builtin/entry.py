"""What the catalog knows of a built-in world."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from qtui.envs.chapters import Chapter
from qtui.envs.options import GymnasiumOptions, Options
from qtui.envs.world import World


@dataclass(frozen=True)
class Entry:
    """A built-in world in the catalog: its summary, its options and how to build it."""

    summary: str
    options: type[Options]
    build: Callable[[Any], World]  # from an instance of `options`
    gymnasium_id: str = ""
    guest_limits: Mapping[str, int] = field(default_factory=dict)  # of options that cost time or memory
    chapter: Chapter = Chapter.TEMPORAL_DIFFERENCE  # under which it is listed


def gymnasium_entry(
    summary: str, env_id: str, options: type[GymnasiumOptions], chapter: Chapter = Chapter.TEMPORAL_DIFFERENCE
) -> Entry:
    def build(chosen: GymnasiumOptions) -> World:
        from qtui.envs.adapters.registry import registered_world

        return registered_world(env_id, chosen.keywords())

    return Entry(summary, options, build, env_id, chapter=chapter)
