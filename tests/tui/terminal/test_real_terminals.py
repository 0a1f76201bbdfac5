"""The installed command, in pseudo-terminals that misbehave as real ones do."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile

import psutil
import pytest

from qtui.agents.saving.last import kept
from qtui.agents.saving.run_file import open_run

from support.pseudo_terminal import QTUI, PseudoTerminal

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

SMALL = 80, 24
DIALOGS = {"w": "World or preset", "p": "Apply", "?": "Help", "ctrl+p": "Commands"}


def qtui(*arguments, size=SMALL, **options):
    return PseudoTerminal(QTUI, *arguments, size=size, **options)


def take_steps(terminal, steps=3):
    terminal.until("step 0")
    terminal.press(*"n" * steps)
    terminal.until(rf"step {steps}\b")


def open_and_close(terminal, key):
    terminal.press(key)
    terminal.until(DIALOGS[key])
    terminal.press("escape")
    terminal.until(lambda: DIALOGS[key] not in terminal.text)


def assert_restored(terminal):
    assert terminal.modes == terminal.first_modes
    last_set = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.output))
    assert {b"1049", b"1000", b"1006"} <= last_set.keys()  # the alternate screen, and the mouse
    assert {mode for mode, state in last_set.items() if state == b"h"} == {
        b"7",
        b"25",
    }  # wrapping; the cursor


def test_the_installed_command_takes_keys_clicks_and_resizes_and_quits_cleanly():
    with qtui("cliffwalking", env={"COLUMNS": 100, "LINES": 30}) as terminal:
        take_steps(terminal)
        terminal.until(lambda: terminal.line(1).endswith("╮") and "q quit" in terminal.line(23))
        terminal.click_on("Next")
        terminal.until("step 4")
        terminal.resize(130, 40)
        terminal.until(lambda: terminal.line(1).endswith("╮") and "q quit" in terminal.line(39))
        terminal.press("q")
        assert terminal.wait() == 0
        assert_restored(terminal)


@pytest.mark.parametrize("controlling", [False, True], ids=["without SIGHUP", "with SIGHUP"])
def test_when_the_terminal_goes_away_the_run_is_saved_and_qtui_exits(controlling):
    with qtui(controlling=controlling) as terminal:
        take_steps(terminal)
        terminal.hang_up()
        assert terminal.wait() == 0
    assert open_run(kept()[0].path).step == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_saves_the_run(number):
    with qtui() as terminal:
        take_steps(terminal)
        terminal.process.send_signal(number)
        assert terminal.wait() == 0
        assert_restored(terminal)
    assert open_run(kept()[0].path).step == 3


def test_it_gives_the_terminal_back_when_suspended_and_paints_afresh_when_resumed():
    with qtui() as terminal:
        take_steps(terminal)
        terminal.process.send_signal(signal.SIGTSTP)
        terminal.until(lambda: psutil.Process(terminal.process.pid).status() == psutil.STATUS_STOPPED)
        terminal.until_quiet()
        assert_restored(terminal)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.until(r"(?s)step 3.*q quit")
        terminal.press("n")
        terminal.until("step 4")


def test_bytes_that_are_not_utf_8_and_ctrl_s_stop_nothing():
    with qtui() as terminal:
        terminal.until("step 0")
        terminal.send(b"\xff\xe9n\x80n")
        terminal.until("step 2")
        assert not terminal.modes[0] & termios.IXON
        terminal.press("ctrl+s")
        terminal.until(r"\.qtui")


@pytest.mark.parametrize(
    "env",
    [{"LANG": "de_DE.ISO-8859-1"}, {"LANG": "C"}, {"LANG": "ja_JP.UTF-8"}, {"PYTHONIOENCODING": "latin-1"}],
    ids=str,
)
def test_ascii_is_chosen_by_itself(env):
    with qtui(env=env) as terminal:
        take_steps(terminal)
        terminal.until("alpha")
        assert terminal.output.isascii()
        assert b"\\u" not in terminal.output


def test_a_utf_8_locale_that_the_host_lacks_still_gets_arrows():
    with qtui(env={"LANG": "xx_XX.UTF-8"}) as terminal:
        assert terminal.until("→")


def test_in_ascii_mode_no_dialog_plot_or_typed_text_writes_another_byte():
    with qtui("--ascii") as terminal:
        take_steps(terminal)
        terminal.press(*"eee2")
        terminal.until("episode 3")
        for key in DIALOGS:
            open_and_close(terminal, key)
        terminal.press("w")
        terminal.until(DIALOGS["w"])
        terminal.send("café地z")
        terminal.until(r"cafe\? z")
        assert terminal.output.isascii()


@pytest.mark.parametrize(("setting", "animated"), [(None, True), ("none", False)])
def test_a_reward_shows_only_once_the_agent_arrives_unless_animations_are_off(setting, animated):
    with qtui(
        "corridor", "--set", "length=2", size=(120, 36), env={"TEXTUAL_ANIMATIONS": setting}
    ) as terminal:
        terminal.until("step 0")
        terminal.press("e")
        terminal.until("goal!")
        terminal.until(r" \+1 ")
        assert (terminal.output.index(b"goal!") < terminal.output.index(b"+1")) == animated


def cell_of(terminal, text, offset=0):
    terminal.until(re.escape(text))
    x, y = terminal.find(text)
    return terminal.screen.buffer[y][x + offset]


def ground(cell):
    return (cell.fg, "reversed") if cell.reverse else cell.bg


def assert_legible(terminal):
    """The agent and a list's highlight stand out, and hazards and arrows are told by their characters."""
    take_steps(terminal, 1)
    terminal.until(r"(?s)H.*H.*H.*H")
    terminal.until_quiet()
    paper = ground(cell_of(terminal, "step 1"))
    agent = terminal.until(r"[\[( ]o[\]) ]|▄▀ ▀▄")[0]  # a letter, or the figure's head
    assert ground(cell_of(terminal, agent, 2 if "▀" in agent else 1)) != paper
    for row in terminal.screen.buffer.values():
        assert all(
            cell.fg != cell.bg or cell.fg == "default" for cell in row.values() if cell.data not in " ▀▄"
        )
    terminal.press("w")
    terminal.until("frozenlake8x8")
    terminal.press("down")
    terminal.until(lambda: ground(cell_of(terminal, "Six cells")) != paper)
    assert ground(cell_of(terminal, "frozenlake8x8")) == paper


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"NO_COLOR": "1"}, r"(3|4|9|10)\d"),
        ({"TERM": "xterm"}, r"[34]8"),
        ({"TERM": "screen"}, r"[34]8"),
        ({"TERM": "linux"}, r"[34]8"),
        ({"TERM": "xterm-256color"}, r"[34]8;2"),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_few_colours_are_legible_and_no_others_are_written(env, forbidden):
    with qtui("frozenlake", env=env | {"COLORTERM": None}) as terminal:
        assert_legible(terminal)
        assert not re.search(rf"\x1b\[([\d;]*;)?{forbidden}(;[\d;]*)?m".encode(), terminal.output)


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_inside_tmux():
    with tempfile.TemporaryDirectory() as folder:  # short, as a socket's path must be
        tmux = ["tmux", "-S", f"{folder}/socket", "-f", os.devnull, "-u"]
        command = [*tmux, "new-session", QTUI, "frozenlake"]
        try:
            with PseudoTerminal(*command, size=(100, 31), env={"COLORTERM": None}) as terminal:
                assert_legible(terminal)
        finally:
            subprocess.run([*tmux, "kill-server"], check=False, capture_output=True)


def test_the_app_imports_without_termios_as_on_windows():
    script = "import sys; sys.modules['termios'] = sys.modules['tty'] = None; import qtui.tui.app.app"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
