"""The one interface through which the app changes a timeline, whatever kind it is."""

from abc import abstractmethod
from collections.abc import Hashable
from pathlib import Path

from qtui.agents.lessons.lesson import OpenPage, PageCaption
from qtui.agents.presets import COURSE_PAGES
from qtui.agents.settings import Settings
from qtui.agents.timeline.timeline import Timeline
from qtui.envs.world import World

EDITED = " (edited)"  # ends the name of a world that was drawn on


class EditableTimeline(Timeline):
    """A timeline that qtui computes itself, so that it can be changed, reset, split and saved.

    It need not have an agent. Where settings are passed, there is one for each of its `sides`, and a side
    that is left out keeps its own.
    """

    page: OpenPage | None = None  # of a lesson, if it began on one
    file: Path | None = None  # the one that it was opened from, or last saved to
    saved_revision: Hashable = None  # the one in that file
    _opened_at: Hashable = None

    @property
    def preset(self) -> str:
        """The name of its page, if that is built in."""
        return self.page.name if self.page else ""

    @preset.setter
    def preset(self, name: str) -> None:
        self.page = COURSE_PAGES.get(name)

    @property
    def caption(self) -> PageCaption | None:
        return self.page.caption if self.page else None

    @property
    def sides(self) -> tuple["EditableTimeline", ...]:
        """Itself, or the two that it holds side by side."""
        return (self,)

    @property
    @abstractmethod
    def settings(self) -> Settings:
        """Those in force now, on the first side."""

    @property
    @abstractmethod
    def furthest(self) -> int:
        """The last step that it has ever reached."""

    @property
    @abstractmethod
    def worlds(self) -> list[World]:
        """The world that its history begins in, and then each that an edit has brought in."""

    @property
    @abstractmethod
    def revision(self) -> Hashable:
        """A value that changes with every new step and edit, on any side. A fork has the same one.

        Moving through steps that are already known leaves it as it is.
        """

    @property
    def has_work(self) -> bool:
        """Whether a step has been taken, or the map drawn on."""
        return self.furthest > 0 or len(self.worlds) > 1

    @property
    def drawings(self) -> frozenset[str]:
        """The text of each map in its history that was drawn by hand."""
        first, *edited = self.worlds
        return frozenset(world.map_text for world in [*[first] * first.name.endswith(EDITED), *edited])

    @property
    def unsaved(self) -> bool:
        """Whether it has steps or edits that its file lacks."""
        return self.has_work and self.revision != self.saved_revision

    @property
    def bookmark(self) -> Hashable:
        """All that tells one saved file of it from another."""
        return self.revision, self.step, self.breakpoints

    def mark_opened(self, file: Path) -> None:
        self.file, self.saved_revision, self._opened_at = file, self.revision, self.bookmark

    @property
    def as_opened(self) -> bool:
        """Whether it came from a file, and nothing at all has been done with it since."""
        return self.bookmark == self._opened_at

    @abstractmethod
    def retune(self, *each: Settings) -> None:
        """Go on with other settings."""

    @abstractmethod
    def redraw(self, world: World) -> None:
        """Go on in an edited world, with the same table."""

    @abstractmethod
    def reset(self, *each: Settings) -> None:
        """Go back to step 0, with today's world."""

    @abstractmethod
    def forget_future(self) -> None:
        """Drop the steps after this one, which nobody has seen."""

    @property
    @abstractmethod
    def can_undo(self) -> bool:
        """Whether a reset or an edit has replaced something."""

    @abstractmethod
    def undo(self) -> None:
        """Bring back what was last replaced. Doing so again undoes that."""

    @abstractmethod
    def forget_undo(self) -> None:
        """Let go of what `undo` would bring back."""

    @abstractmethod
    def side_by_side(self) -> "EditableTimeline":
        """Itself beside a rival that starts from this moment; or, if it has two sides, the first alone."""

    def warm_up(self) -> None:
        """Get ready for full speed."""
