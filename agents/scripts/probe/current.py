"""The recorder of the script that qtui is running, if any. A process follows one script at a time."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qtui.agents.scripts.probe.recorder import Recorder

recorder: "Recorder | None" = None
