"""What the screen looks like. After a deliberate change, run with --snapshot-update and read the diff."""

import pytest

from qtui.tui.terminal.abilities import Abilities

from support.driving import driving

SIZES = pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])


@SIZES
@pytest.mark.parametrize(
    ("world", "keys"),
    [("corridor", ""), ("cliffwalking", ""), ("cliffwalking", "x"), ("frozenlake", "v3"), ("taxi", "a")],
    ids=["corridor", "cliff", "side-by-side", "lake-map", "taxi"],
)
async def test_snapshot(world, keys, size, snapshot):
    async with driving(world, size=size) as app:
        await app.press(*keys)
        await app.go_to(1500 if world != "corridor" else 60)
        await app.analysed()
        assert app.text == snapshot


@SIZES
async def test_ascii_snapshot(size, snapshot):
    async with driving("cliffwalking", size=size, abilities=Abilities(True, "none")) as app:
        await app.go_to(1500)
        await app.analysed()
        assert app.text.isascii()
        assert app.text == snapshot


async def test_a_small_terminal_is_told_the_size_it_needs_until_it_grows():
    async with driving(size=(79, 24)) as app:
        assert "qtui needs 80×24, and this terminal is 79×24" in app.text
        await app.pilot.resize_terminal(80, 24)
        await app.until("Q-table")


async def test_help_lists_the_keys_and_the_theme_switches():
    async with driving() as app:
        await app.press("?")
        for words in ("step into", "side by side", "save the run", "discount"):
            assert words in app.text
        await app.press("q", "ctrl+t")
        assert not app.app.current_theme.dark


async def test_help_is_laid_out_again_when_the_terminal_narrows():
    async with driving(size=(130, 36)) as app:
        await app.press("?")
        await app.pilot.resize_terminal(80, 36)
        await app.settle()
        await app.until("step into: one phase")


async def test_a_state_is_selected_alike_in_grid_and_table():
    async with driving("cliffwalking") as app:
        await app.press("k", "l", "up")
        assert app.app.main.view_state.state == 13
        await app.press("tab", "down", "right")
        assert app.app.main.context.cell == (14, 1)
        await app.send_click(
            *next((row.index("G"), y) for y, row in enumerate(app.text.split("\n")) if "G" in row)
        )
        await app.settle()
        assert app.app.main.view_state.state == 47
        assert "47 3,11" in app.text
        await app.press("escape")
        assert app.app.main.view_state.state is None
