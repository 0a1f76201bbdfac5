"""The key that saves the screen."""

from xml.etree import ElementTree

from qtui.tui.screens.command import Power

from support.driving import driving


async def test_the_screen_is_saved_as_it_was_before_the_dialog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "<a&b>.txt").write_text("S.G")
    async with driving("<a&b>.txt") as app:
        await app.press("n", "P", "enter")
        await app.until("Saved a-b.*-1.svg")
    (path,) = tmp_path.glob("*.svg")
    words = " ".join(text.text for text in ElementTree.parse(path).iterfind(".//{*}text"))
    assert "<a&b>" in words
    assert "step 1 " in words
    assert "Save a picture" not in words


async def test_a_guest_cannot_save_it():
    async with driving(powers=Power.STEER | Power.TUNE) as app:
        await app.press("P")
        assert "Guests cannot read or write files." in app.text
