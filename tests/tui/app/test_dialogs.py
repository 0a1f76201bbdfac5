"""How dialogs look."""

import pytest

from qtui.tui.terminal.abilities import Abilities

from support.driving import driving


@pytest.mark.parametrize("depth", ["truecolor", "256", "standard", "none"])
async def test_what_is_behind_a_dialog_is_dim_but_legible_until_it_closes(depth):
    async with driving(abilities=Abilities(False, depth)) as app:

        def is_dim():
            style = app.app.screen.get_style_at(app.text.index("Corridor"), 0)
            return style.color and 150 < sum(style.color.get_truecolor()) < 550

        assert not is_dim()
        await app.press("g")
        await app.until(lambda: "Go to" in app.text and is_dim())
        await app.press("escape")
        await app.until(lambda: not is_dim())
