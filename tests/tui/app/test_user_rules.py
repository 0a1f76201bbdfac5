from qtui.tui.screens.command import Power

from support.driving import driving

RULE = "def update(Q, s, a):\n    Q[s, a] = {} + 1\n"


async def test_a_rule_is_stepped_mended_and_reloaded(tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format("Q[9, 9]"))
    async with driving(algorithm=path) as app:
        await app.press("n")
        await app.until("Step 1 failed. mine.py, line 2: IndexError")
        path.write_text(RULE.format("("))
        await app.press("R")
        await app.until("mine.py, line 2: '[(]' was never closed")
        path.write_text(RULE.format(6))
        await app.press("R")
        await app.until("Reloaded")
        await app.press("n")
        await app.until(r"Q\[0, \d\] = 6 \+ 1 = \[7\]")
        await app.press("R")
        await app.until("has not changed")


async def test_a_guest_cannot_reload(tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format(6))
    async with driving(algorithm=path, powers=Power.STEER | Power.TUNE) as app:
        path.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        await app.press("R")
        await app.until("Guests cannot")
    assert not (tmp_path / "ran").exists()
