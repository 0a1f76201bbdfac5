from qtui.agents.presets import PRESETS
from qtui.agents.settings import declared
from qtui.envs.catalog import BUILT_IN

from support.command_line import caller


def test_everything_is_listed_within_80_columns(capsys, monkeypatch, tmp_path):
    status, out, err = caller(capsys, monkeypatch, tmp_path)("list")
    assert (status, err) == (0, "")
    assert max(map(len, out.splitlines())) <= 80
    for name in (*BUILT_IN, *PRESETS, *declared()["algorithm"].choices, *declared()["exploration"].choices):
        assert f"\n  {name} " in out
    unwrapped = "".join(out.split())
    for text in ("is_slippery", "--planning-steps", *(preset.text for preset in PRESETS.values())):
        assert "".join(text.split()) in unwrapped


def test_each_name_is_under_its_chapter(capsys, monkeypatch, tmp_path):
    out = caller(capsys, monkeypatch, tmp_path)("list").out
    chapters = {part.split(":")[0]: part for part in out.split("Chapter ")[1:]}
    assert list(chapters) == sorted(chapters, key=int)
    names = {
        "4": ["four-by-four"],
        "5": ["blackjack", "monte-carlo"],
        "8": ["dyna-q", "maze-dyna", "figure-8.2"],
        "10": ["mountaincar", "cartpole", "car-swing"],
    }
    assert all(f"\n  {name} " in chapters[number] for number in names for name in names[number])
