"""What an algorithm consists of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from qtui.agents.explain.lines import Line, Mark, UpdateContext, other_writes
from qtui.agents.loop.arguments import Choose, Learn, choosing_by, learning_by, wanted_by
from qtui.agents.loop.bootstraps import Bootstrap
from qtui.agents.loop.exploration import EXPLORATIONS
from qtui.agents.loop.records import Choice
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats

Aim = Literal["best policy", "policy followed", "fixed policy", "unknown"]


def _no_memory(q: Floats, settings: Settings) -> tuple[()]:
    return ()


def _no_tables(memory: Any) -> Mapping[str, Floats]:
    return {}


@dataclass(frozen=True, eq=False)
class Rule:
    """An algorithm. Its `update` and `choose` name the arguments that they want; see `loop/arguments.py`."""

    title: str
    summary: str
    update: Callable[..., Any]  # returns the target of Q[s, a] if there is a `bootstrap`, and else a Backup
    explain: Callable[[UpdateContext], Iterable[Line]]  # from the target on
    bootstrap: Bootstrap | None = None
    choose: Callable[..., Choice] | None = (
        None  # the policy that it follows, if not the settings' exploration
    )
    heads_for: Aim = "best policy"  # whose values it learns
    settings: tuple[str, ...] = ()  # beyond those that every rule has
    memory: str = "memory"  # the name by which its functions ask for what `new_memory` makes
    new_memory: Callable[[Floats, Settings], Any] = _no_memory  # a NamedTuple of arrays
    tables: Callable[[Any], Mapping[str, Floats]] = _no_tables  # those in its memory that are shaped like Q
    marks: Callable[[UpdateContext], Iterable[Mark]] = other_writes
    chapter: Chapter = Chapter.TEMPORAL_DIFFERENCE  # under which it is listed
    path: str = ""  # of a user's file
    note: str = ""  # why it cannot be compiled, if it cannot
    built_in: ClassVar[bool] = True

    @property
    def compiles(self) -> bool:
        return not self.note

    @property
    def chooses_first(self) -> bool:
        """Whether it chooses its next action before it learns."""
        return "a2" in wanted_by(self.update)

    @property
    def on_policy(self) -> bool:
        return self.heads_for == "policy followed"

    @property
    def learn(self) -> Learn:
        """`update`, as the loop calls it."""
        return learning_by(self.update, self.bootstrap, self.memory)

    def policy(self, exploration: str) -> Choose:
        """How it chooses, as the loop calls it."""
        return choosing_by(self.choose or EXPLORATIONS[exploration].choose, self.memory)

    def fault(self, take_step: Callable[["Rule"], object]) -> str | None:
        """What is wrong with a step that has failed, which `take_step` tries again with any rule."""
        return None
