"""If one of these fails after an upgrade, Textual has changed a private name that qtui relies on."""

import pytest
from textual import events
from textual.app import App
from textual.widgets import Static

from qtui.tui.terminal import internals

from support.platforms import needs_unix


class Recording(App):
    def compose(self):
        self.frames = []
        yield Static("before")

    def _display(self, screen, renderable):
        if renderable is not None:
            self.frames.append(renderable.render_segments(self.console))


async def test_a_repaint_can_skip_the_timer_and_is_not_repeated():
    async with Recording().run_test() as pilot:
        await pilot.pause()
        app, label = pilot.app, pilot.app.query_one(Static)
        app.frames.clear()
        label.update("after", layout=False)
        internals.repaint_now(label)
        assert ["after" in frame for frame in app.frames] == [True]
        await pilot.pause(0.05)
        assert len(app.frames) == 1


async def test_keys_can_be_bound_on_one_widget():
    class Counter(Static, can_focus=True):
        total = 0

        def action_add(self, amount):
            self.total += amount

    async with App().run_test() as pilot:
        bound, other = Counter(), Counter()
        internals.bind_keys(bound, {"a": "add(1)", "b": "add(10)"})
        await pilot.app.mount(bound, other)
        for widget in bound, other:
            pilot.app.set_focus(widget)
            await pilot.press("a", "b", "a", "c")
        assert (bound.total, other.total) == (12, 0)


@needs_unix("TERM")
def test_the_console_can_be_made_to_write_full_colour(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("COLORTERM", raising=False)
    app = App()
    assert app.console.color_system == "standard"
    internals.write_in_full_colour(app)
    assert app.console.color_system == "truecolor"


async def test_an_error_from_outside_a_handler_ends_the_app():
    with pytest.raises(ZeroDivisionError):
        async with App().run_test() as pilot:
            internals.crash(pilot.app, ZeroDivisionError())


def test_the_parser_tells_cursor_reports_from_keys():
    report, key = internals.XTermParser().feed("\x1b[1;2Rn")
    assert isinstance(report, events.CursorPosition)
    assert key.key == "n"
    assert (internals.SYNC_START, internals.SYNC_END) == ("\x1b[?2026h", "\x1b[?2026l")
