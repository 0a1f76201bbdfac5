"""The key that asks for the next update."""

from support.driving import driving


async def test_the_update_is_hidden_then_graded_then_taken():
    async with driving(size=(80, 24), preset="treasure") as app:
        await app.press("e", "N", "Q")
        await app.until(r"What is the target\?")
        step = app.frame.step
        assert "r = 1" in app.text
        assert "0 + 0.1 ×" not in app.text.split("Predict")[1]
        await app.type("1/0")
        await app.until("Type one number")
        await app.send(*["backspace"] * 3)
        await app.type("1,0")
        await app.until("✓ Right")
        await app.type("1")
        await app.until(r"That is the target(?s:.*)0 \+ 0.1 × \(1 - 0\) = 0.1")
        assert app.frame.step == step
        await app.press("enter")
        await app.until(lambda: app.frame.step == step + 1)


async def test_a_rule_that_cannot_be_asked_about_says_so():
    async with driving(algorithm="monte-carlo") as app:
        await app.press("Q")
        await app.until("A quiz needs Q-learning")
