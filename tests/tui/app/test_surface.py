from qtui.tui.panes.animation import Animator
from qtui.tui.screens.surface import Surface
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.terminal_app import TerminalApp

from support.driving import driving


class Sign(TerminalApp):
    def __init__(self, **abilities):
        super().__init__(Abilities(**abilities))
        self.words, self.clicked = "one", []

    def compose(self):
        self.surface = Surface(self.draw)
        yield self.surface

    def draw(self, canvas):
        canvas.write(0, 0, f"{canvas.width}×{canvas.height}")
        canvas.part(0, 2).box("Box").button(0, 0, [(self.words, "bold")], "app.note('button')")

    def action_note(self, what):
        self.clicked.append(what)

    @property
    def strips(self):
        return [self.surface.render_line(y) for y in range(self.size.height)]


async def test_only_the_rows_that_changed_are_rendered_again():
    async with Sign().run_test(size=(12, 5)) as pilot:
        app = pilot.app
        before, app.words = app.strips, "two"
        app.surface.redraw()
        assert [y for y, strip in enumerate(app.strips) if strip is not before[y]] == [3]
        assert app.strips[3].text == "│two       │"


async def test_it_follows_the_size_and_the_theme():
    async with Sign().run_test(size=(12, 5)) as pilot:
        await pilot.resize_terminal(20, 6)
        assert pilot.app.strips[0].text == "20×6".ljust(20)
        pilot.app.theme = "textual-light"
        await pilot.pause()
        assert min(next(iter(pilot.app.strips[0])).style.bgcolor.triplet) > 200


async def test_a_click_runs_the_action_drawn_there():
    async with Sign().run_test(size=(12, 5)) as pilot:
        await pilot.click(offset=(4, 3))
        await pilot.click(offset=(3, 3))
        assert pilot.app.clicked == ["button"]


async def test_the_top_line_and_titles_are_urgent_in_ascii_too():
    async with Sign(ascii_only=True).run_test(size=(12, 5)) as pilot:
        assert pilot.app.strips[2].text == "+- Box ----+"
        assert pilot.app.urgent_rows == {0, 2}


async def test_a_motion_is_drawn_to_its_end_with_no_further_key():
    async with driving("cliffwalking") as app:
        now = [0.0]
        animator = Animator(lambda: now[0])
        app.app.main.view_state.animator = animator
        await app.press("m")
        await app.until("playing by hand")
        await app.press("up")
        await app.until(lambda: animator.next_frame_in)
        under_way = app.text
        now[0] = 10
        await app.until(lambda: animator.next_frame_in is None)
        await app.until(lambda: app.text != under_way)
