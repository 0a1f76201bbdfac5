"""The manual's commands and code are run, and its links followed."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from qtui.tui.cli.main import SUBCOMMANDS, main
from qtui.tui.commands.catalog import COMMANDS

from support.command_line import PROGRAM
from support.driving import driving
from support.platforms import WINDOWS
from support.pseudo_terminal import QTUI, PseudoTerminal

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HEADLESS = set(SUBCOMMANDS) - {"serve", "debug"}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for line in lines if (words := shlex.split(line, comments=True))[:1] == ["qtui"]]


def pages_with(content):
    return pytest.mark.parametrize("page", [*filter(content, PAGES)], ids=lambda page: page.name)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with(commands)
def test_commands(page, scratch):
    for words in commands(page):
        if words[:1] == ["check"]:
            status = subprocess.run([*PROGRAM, *words], capture_output=True).returncode
            assert status == ("examples/planted_bug.py" in words), words
        elif set(words[:1]) & HEADLESS:
            assert main(words) == 0, words
        elif not WINDOWS:  # which has no pseudo-terminal
            with PseudoTerminal(QTUI, *words) as terminal:
                terminal.until(r"step \d")
                terminal.press("q")
                assert terminal.wait() == 0, words


@pages_with(lambda page: blocks(page, "python"))
def test_python(page, scratch):
    Path("page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    result = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pages_with(bool)
def test_links(page):
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_letter_key_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    letters = {
        key for command in COMMANDS.values() for key in command.keys if len(key) == 1 and key.isalpha()
    }
    assert {key for key in letters - set("hjkl") if f"`{key}`" not in manual} == set()


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for block in blocks(PAGES[0], "sh") for line in block.splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


async def test_the_tutorial_shows_what_it_says():
    first, second, third = (block.splitlines() for block in blocks(ROOT / "docs" / "tutorial.md", "text"))
    async with driving(size=(80, 24)) as app:
        await app.press("e")
        assert all(line in app.text for line in first)
        await app.go_to(30)
        await app.press(*"sssss")
        assert all(line in app.text for line in second)
        await app.press("y")
        assert all(line in app.text for line in first)
        await app.press(*"vvv")
        await app.until(r"Q\* ─")
        await app.press("w")
        await app.type("cliff-q")
        await app.until("CliffWalking")
        await app.press("b")
        await app.type("reward < -10")
        await app.until("Breakpoint set")
        await app.press("c")
        await app.until("Breakpoint: ")
        await app.press("4", "enter", "c")
        await app.until(re.escape(third[0]))
