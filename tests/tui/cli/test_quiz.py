"""`qtui quiz`, at the prompt and on paper."""

import io
import re
from pathlib import Path

import pytest

from support.command_line import caller


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


def written(qtui, line):
    assert qtui(f"quiz {line} --sheet sheet.md --key key.md").status == 0
    return Path("sheet.md").read_text(encoding="utf-8"), Path("key.md").read_text(encoding="utf-8")


def test_the_seed_fixes_the_sheet_and_only_the_key_has_answers(qtui):
    sheet, key = written(qtui, "--seed 3")
    assert (sheet, key) == written(qtui, "--seed 3")
    assert sheet != written(qtui, "--seed 4")[0].replace("seed 4", "seed 3")
    assert re.findall("^## .*", sheet, re.MULTILINE) == re.findall("^## .*", key, re.MULTILINE)
    assert (sheet.count("What is"), key.count(" is **"), sheet.count(" is **")) == (10, 10, 0)
    assert "update  " not in sheet


def test_it_picks_steps_that_teach(qtui):
    _, key = written(qtui, "cliffwalking --algorithm sarsa --questions 4")
    assert all(point in key for point in ("episode's end", "time limit is not", "are tied", "not the best"))


def test_the_key_follows_from_the_sheet(qtui):
    sheet, key = written(qtui, "cliffwalking --questions 12")
    expected = []
    for question in sheet.split("\n## ")[1:]:
        alpha, gamma, reward = (float(re.search(rf"{name} = ([-\d.]+)", question)[1]) for name in "αγr")
        row, onward = (
            dict(re.findall(r"(\S) ([-\d.e]+)", text)) for text in re.findall(r"Q\(s'?,·\)(.*)", question)
        )
        old = float(row[re.search(r" a = (\S),", question)[1]])
        target = reward + (0 if "ends the" in question else gamma * max(map(float, onward.values())))
        expected += [target, old + alpha * (target - old)]
    assert list(map(float, re.findall(r"\*\*(.*)\*\*", key))) == pytest.approx(expected, abs=5.1e-4)


def test_answers_are_graded_at_the_prompt(qtui, monkeypatch):
    line = "cs188-grid --algorithm value-iteration --questions 3"
    right = re.findall(r"\*\*(.*)\*\*", written(qtui, line)[1])
    typed = ["two", right[0].replace(".", ","), right[1], "77", ""]  # and then the input ends
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    out = qtui(f"quiz {line}").out
    assert (out.count("Type one number"), out.count("Right."), out.count("No known mistake")) == (1, 2, 1)
    assert "You got 1 of 2 right." in out


def test_refusals_lose_nothing(qtui):
    Path("notes.md").write_text("Mine")
    assert "not a quiz that qtui wrote" in qtui("quiz --sheet notes.md").refusal
    assert "would write over the sheet" in qtui("quiz --sheet a.md --key a.md").refusal
    assert "A quiz needs" in qtui("quiz --algorithm dyna-q").refusal
    assert "worth asking" in qtui("quiz --algorithm value-iteration --questions 50").refusal
    assert Path("notes.md").read_text() == "Mine"
