"""Moving through a lesson."""

from qtui.agents.lessons import reading
from qtui.agents.presets import COURSE_PAGES
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.setups import set_up_page
from qtui.tui.panes.tabs.catalog import TABS
from qtui.tui.panes.views import VIEWS

from support.driving import driving

LONGEST = " ".join(["[b]word[/b]", *["lengthy"] * 33, "end."])


async def test_two_keys_turn_the_pages_and_the_text_stays(tmp_path):
    (path := tmp_path / "week.toml").write_text(
        f'[[page]]\ntext = "{LONGEST}"\nstep = 7\nview = "visits"\ntab = "Curve"\n'
        '[[page]]\ntext = "The cliff."\nworld = "cliffwalking"\n'
        'rival = { algorithm = "sarsa" }\nepisode = 1\n'
    )
    async with driving(str(path), size=(80, 24), seed=5) as app:
        view = app.app.main.view_state
        assert (app.frame.step, view.view, view.tab) == (7, "visits", "Curve")
        await app.press("n", ",")
        await app.until("This is the first page")
        assert f"1/2 {LONGEST}" in " ".join(app.text.split())
        await app.press(".")
        await app.until("2/2 The cliff.")
        assert (app.frame.cursor.episodes, app.frame.rival.algorithm, app.frame.settings.seed) == (
            1,
            "Sarsa",
            5,
        )
        assert (view.view, view.tab) == ("values", "Update")
        await app.press(",", "u")  # the step taken on page 1 outlasts a page that was only looked at
        await app.until(lambda: app.frame.step == 8)


async def test_a_preset_is_a_page_of_the_course():
    async with driving(preset="lake-random") as app:
        await app.press(*"......")
        await app.until("7/8 On ice")
        assert app.frame.world.model.stochastic


def test_a_saved_run_opens_on_its_page(tmp_path):
    save_run(set_up_page(COURSE_PAGES["corridor/2"]).start(), tmp_path / "run.qtui")
    assert open_run(tmp_path / "run.qtui").caption.number == 2


def test_a_page_can_name_every_view_and_tab():
    assert tuple(VIEWS) == reading.VIEWS
    assert tuple(name for name in TABS if name not in ("Output", "Checker")) == reading.TABS
