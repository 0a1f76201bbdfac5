"""The callback through which a long job can be watched and cancelled."""

from collections.abc import Callable

# Called every few milliseconds of a long job. It may raise, which ends the job cleanly.
Progress = Callable[[], object]


class Cancelled(Exception):
    """Raised from a `Progress` to end its job."""


def carry_on() -> None:
    """The `Progress` that never cancels."""
