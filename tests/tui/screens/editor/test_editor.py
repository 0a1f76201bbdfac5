import numpy as np
import pytest
from textual import events

from qtui.agents import start
from qtui.agents.saving.last import keep_last, open_last
from qtui.envs.catalog import open_world
from qtui.tui.screens.command import Power
from qtui.tui.terminal.abilities import Abilities

from support.driving import driving

GUEST = Power.STEER | Power.TUNE
PLAIN = Abilities(ascii_only=True, depth="none")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "room.txt").write_text("SFFF\nFFFF\nFFFG\n")
    return tmp_path


def cells(app):
    return app.frame.world.layout.cells


def find(app, text):
    return next((line.index(text), y) for y, line in enumerate(app.text.split("\n")) if text in line)


async def drag(app, *points, button=1):
    """As a terminal reports it: the button is named in every move."""
    kinds = [events.MouseDown, *[events.MouseMove] * (len(points) - 1), events.MouseUp]
    for kind, (x, y) in zip(kinds, [*points, points[-1]], strict=True):
        app.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))
        await app.settle()
        await app.settle()


async def test_an_edit_keeps_the_table_and_rewinding_restores_the_old_world():
    run = start("room.txt", gamma=0.5)
    run.advance(steps=300)
    learned = run.q
    assert learned.any()
    async with driving(timeline=run) as app:
        await app.until(lambda: app.player.insight.best == 0.5**4)
        await app.press("d", "pageup", "home", "j", "l", "g", "enter")
        assert cells(app) == ("SFFF", "FGFF", "FFFG")
        assert np.array_equal(app.frame.q, learned)
        assert "room (edited)" in app.text
        await app.until(lambda: app.player.insight.best == 0.5)
        await app.press("N")
        assert cells(app) == ("SFFF", "FFFF", "FFFG")
        await app.press("n")
        assert cells(app)[1] == "FGFF"


async def test_every_brush_the_pen_and_undo():
    async with driving("room.txt", size=(80, 24), abilities=PLAIN) as app:
        await app.press("d", "l", "H", "l", "c", "right", "s", "j", "w", "space", "h", "h", "space", "h")
        assert app.text.isascii()
        assert "[w wall]" in app.text
        await app.press("j", "shift+right", "shift+right", "u", "U", "f", "escape")
        assert cells(app) == ("SHCS", "F###", "##FG")
        await app.press("d", "u", "u", "d")  # undo reaches back into the earlier sitting
        assert cells(app) == ("SHCS", "F###", "FFFG")


async def test_drawing_on_a_maze_that_would_change_says_that_it_will_not():
    async with driving(timeline=start("blocking-maze")) as app:
        await app.press("d", "pageup", "home", "w", "enter")
        await app.until(lambda: "The walls will not move at step 1,000 now." in app.text)


async def test_an_unchanged_map_changes_nothing():
    async with driving("cliffwalking") as app:
        world = app.frame.world
        await app.press("space", "d")
        assert not app.scene.moving
        await app.press("pageup", "w", "u", "enter")
        assert app.frame.world is world
        assert not app.debugger.run.history.changes
        await app.press("q")
        assert not app.app.is_running


async def test_a_reward_is_checked_and_paid():
    async with driving("room.txt") as app:
        await app.press("d", "r")
        assert "A start or a wall has no reward" in app.text
        await app.press("l", "r")
        await app.type("lots")
        await app.until("reward must be")
        await app.press("ctrl+u")
        await app.type("-2.5")
        await app.until("entering pays -2.5")
        await app.press("shift+right", "enter")
        assert app.frame.world.model.reward[[0, 1, 2], 2, 0].tolist() == [-2.5, -2.5, 0]


async def test_a_map_without_a_start_is_neither_finished_nor_saved():
    async with driving("room.txt") as app:
        await app.press("d")
        for key in "enter", "ctrl+s":
            await app.press("f", key)
            assert "has no start" in app.text
        await app.press("j", "s", "enter")
        assert (cells(app)[1], app.frame.cursor.state) == ("SFFF", 4)


@pytest.mark.parametrize(
    ("keys", "note"),
    [
        ("j w", "table is kept"),
        ("l w j h w", "No goal can be reached"),
        ("l w j w j l l f k k g", "7 steps away, but the time limit is 5"),
    ],
)
async def test_notes_follow_an_edit(keys, note):
    async with driving("room.txt", max_steps=5) as app:
        await app.press("d", *keys.split(), "enter")
        assert note in app.scene.notice.text


@pytest.mark.parametrize("split", [False, True])
async def test_the_mouse_picks_a_brush_drags_and_erases(split):
    async with driving("room.txt", size=(80, 24), abilities=PLAIN) as app:
        await app.press(*["x"] * split, "d")
        (left, top), (right, bottom) = find(app, " o "), find(app, " G ")
        await app.click("H hole")
        middle = (top + bottom) // 2
        await drag(app, (left, middle), (right, middle))
        await drag(app, (right, middle), button=3)
        await drag(app, (left, bottom))
        await app.click("u undo")
        await app.click("enter finish")
        assert cells(app) == ("SFFF", "HHHF", "FFFG")
        assert not split or app.frame.rival.world is app.frame.world


async def test_a_large_map_scrolls_with_the_keys_but_not_under_the_mouse(folder):
    (folder / "large.txt").write_text("\n".join(["S" + "F" * 255, *["F" * 256] * 254, "F" * 255 + "G"]))
    async with driving("large.txt", size=(80, 24)) as app:
        await app.press("d", "end", "pagedown", "pagedown", "w")
        shown = (await app.until(r"rows (\d+)–(\d+), columns (\d+)–255")).groups()
        first, _, left = map(int, shown)
        await drag(app, (1, 2), (3, 2))
        assert (await app.until(r"rows (\d+)–(\d+), columns (\d+)–255")).groups() == shown
        await app.press("enter")
        walls = {(y, x) for y, row in enumerate(cells(app)) for x, cell in enumerate(row) if cell == "#"}
        assert walls == {(20, 255), (first, left), (first, left + 1), (first, left + 2)}


async def test_a_plain_map_is_saved_as_text(folder):
    async with driving("room.txt") as app:
        await app.press("d", "l", "w", "ctrl+s", "enter")
        await app.until("room.txt exists")
        await app.press("enter")
        await app.until("Saved room.txt")
        assert (folder / "room.txt").read_text() == "S#FF\nFFFF\nFFFG\n"
        await app.press("enter", "q")
        assert not app.app.is_running


async def test_saving_never_loses_a_rule(folder):
    async with driving("frozenlake") as app:
        await app.press("d", "l", "w", "ctrl+s")
        assert "frozenlake.toml" in app.text
        await app.type("lake.txt")
        await app.until("cannot hold this map's slip")
        await app.press("ctrl+u")
        await app.type("lake")
        await app.until("Saved lake.toml")
    saved = open_world("lake.toml")
    assert not (folder / "lake.txt").exists()
    assert (saved.layout.cells[0], saved.time_limit) == ("S#FF", 100)
    assert saved.model.probability[0, 0] == pytest.approx([1 / 3] * 3)


async def test_a_guest_draws_but_does_not_save():
    async with driving("maze", powers=GUEST) as app:
        await app.press("d", "l", "H", "ctrl+s")
        assert "Guests cannot" in app.text
        assert "save the map" not in app.text
        await app.press("enter", "q")
        assert cells(app)[2].startswith("SH")
        assert "will be lost" in app.text


@pytest.mark.parametrize(
    ("world", "powers", "reason"),
    [("taxi", Power.ALL, "cannot be drawn on"), ("maze", Power.NONE, "presenter steers")],
)
async def test_a_refusal_says_why(world, powers, reason):
    async with driving(world, powers=powers) as app:
        await app.press("d")
        assert reason in app.text
        assert app.app.screen is app.app.main


async def test_discarding_asks_first():
    async with driving("room.txt") as app:
        await app.press("d", "l", "w", "x", "n")
        assert "not saved" in app.text
        await app.press("x", "y")
        await app.until("Control")
        assert cells(app)[0] == "SFFF"
    assert app.debugger.timeline.world.title == "room"


@pytest.mark.parametrize("after", [[], ["enter"], ["enter", "N"]])
async def test_q_asks_first(after):
    async with driving("room.txt") as app:
        await app.press("n", "d", "end", "w", *after, "q")
        assert "not saved. Only" in app.text
        await app.press("n", "q")
        assert app.app.is_running
        await app.press("y")
        await app.until(lambda: not app.app.is_running)


async def test_a_saved_run_holds_the_drawing():
    async with driving("room.txt") as app:
        await app.press("d", "l", "w", "enter", "ctrl+s", "enter")
        await app.until("Saved room-edited.qtui")
        await app.press("q")
        assert not app.app.is_running


async def test_a_run_saved_after_a_new_future_does_not_pass_for_the_drawing():
    async with driving("room.txt") as app:
        await app.press("n", "n", "d", "pageup", "end", "w", "enter", "N", "a", "n", "ctrl+s", "enter")
        await app.until("Saved room.qtui")
        await app.press("q")
        await app.until("no longer part")
        await app.press("n", "u", "n")
        assert cells(app)[0] == "SFF#"


@pytest.mark.parametrize(("key", "name"), [("w", "maze"), ("ctrl+o", "room.txt")])
async def test_another_world_asks_first_and_undo_brings_the_drawing_back(key, name):
    async with driving("corridor") as app:
        await app.press("d", "l", "H", "enter")
        for answer, title in ("n", "Corridor (edited)"), ("y", open_world(name).title):
            await app.press(key)
            await app.type(name)
            await app.until("is not saved")
            await app.press(answer)
            await app.until(lambda title=title: app.frame.world.title == title)
        await app.press("u", "q")
        assert cells(app) == ("SHFFFG",)
        assert "is not saved" in app.text


@pytest.mark.parametrize("keys", [[], ["r"], ["enter"], ["h", "f"]])
async def test_ctrl_c_keeps_the_drawing_for_last_and_says_so(keys, capsys):
    async with driving("room.txt") as app:
        await app.press("d", "l", "H", *keys, "ctrl+c")
    keep_last(app.debugger.timeline)
    assert open_last().world.layout.cells[0] == "SHFF"
    assert "qtui --last" in capsys.readouterr().err
