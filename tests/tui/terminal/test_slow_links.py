"""A small app that would repaint its whole screen for ever, on links that cannot keep up."""

import re
import signal
import sys

import pytest

from support.pseudo_terminal import PseudoTerminal

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

APP = """
import random, select, sys, tty
from pathlib import Path
from qtui.tui.screens.surface import Surface
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.terminal_app import TerminalApp

class Noise(TerminalApp):
    ticks, status, used = 0, "running", False

    def compose(self):
        self.surface = Surface(self.draw)
        yield self.surface

    def on_mount(self):
        self.timer = self.set_interval(0.01, self.tick)

    def tick(self):
        self.ticks += 1
        Path("ticks").write_text("." * self.ticks)
        self.surface.redraw()

    def on_key(self):
        self.used = True

    def key_space(self):
        self.timer.stop()
        self.status = "paused"
        self.surface.redraw()

    def key_x(self):
        self.when_link_is_free(lambda: 1 / 0)

    def draw(self, canvas):
        canvas.write(0, 0, "used" if self.used else "idle")
        for y in range(1, canvas.height - 2):
            for x in range(0, canvas.width, 10):
                text = "." * 10 if self.status == "paused" else str(random.randrange(10**9, 10**10))
                canvas.write(x, y, text, f"heat{random.randrange(8)}")
        canvas.part(0, canvas.height - 2).box("Control", self.status)

app = Noise(Abilities())
app.run()
tty.setcbreak(0, 0)
print("left unread:", bool(select.select([0], [], [], 0.5)[0]))
sys.exit(app.return_code)
"""
SCREENFUL = 14_000  # bytes, a little over


def noise(folder, **options):
    return PseudoTerminal(sys.executable, "-c", APP, size=(120, 36), cwd=folder, **options)


def let_run(terminal, folder, ticks):
    counter = folder / "ticks"
    terminal.until(lambda: counter.exists() and counter.stat().st_size)
    wanted = terminal.until(lambda: counter.stat().st_size) + ticks
    terminal.until(lambda: counter.stat().st_size >= wanted)


def until_all_is_paused(terminal):
    terminal.until(lambda: terminal.lines[1:-2] == ["." * 120] * 33)


def test_on_a_slow_link_pause_is_never_behind_much_output_and_the_rest_follows(tmp_path):
    with noise(tmp_path, kbit=256) as terminal:
        terminal.until(lambda: len(terminal.output) > 5 * SCREENFUL)
        assert "idle" in terminal.line(0)  # cursor reports are not input
        before = len(terminal.output)
        terminal.press("space")
        terminal.until("paused")
        assert terminal.output.index(b"paused") - before < 16_000  # half a second's worth
        until_all_is_paused(terminal)
        assert "used" in terminal.line(0)


def test_no_answer_is_left_for_the_shell(tmp_path):
    with noise(tmp_path, kbit=256) as terminal:
        terminal.until(lambda: len(terminal.output) > 3 * SCREENFUL)
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.wait() == 0
        assert b"left unread: False" in terminal.output
        assert not re.search(rb"\^\[\[\d+;\d+R", terminal.output)  # nor echoed


def test_a_stalled_terminal_holds_up_nothing_and_gets_no_backlog(tmp_path):
    with noise(tmp_path) as terminal:
        terminal.until("running")
        terminal.stalled = True
        let_run(terminal, tmp_path, 200)
        before = len(terminal.output)
        terminal.press("space")
        terminal.stalled = False
        until_all_is_paused(terminal)
        assert len(terminal.output) - before < 7 * SCREENFUL


def test_sigterm_works_on_a_stalled_terminal(tmp_path):
    with noise(tmp_path, answering=False) as terminal:
        terminal.until("running")
        terminal.stalled = True
        let_run(terminal, tmp_path, 200)
        terminal.process.send_signal(signal.SIGTERM)
        terminal.until(lambda: terminal.modes[3] & termios.ISIG)
        terminal.stalled = False
        assert terminal.wait() == 0


def test_a_terminal_that_never_answers_is_still_painted(tmp_path):
    with noise(tmp_path, answering=False) as terminal:
        terminal.until(lambda: len(terminal.output) > 10 * SCREENFUL)
        terminal.press("space")
        until_all_is_paused(terminal)
        assert terminal.output.count(b"\x1b[6n") <= 4


def test_lost_answers_do_not_freeze_the_screen(tmp_path):
    with noise(tmp_path) as terminal:
        terminal.until(lambda: len(terminal.output) > 3 * SCREENFUL)
        terminal.answering = False
        terminal.until_quiet()
        terminal.answering = True
        terminal.press("space")
        until_all_is_paused(terminal)
        assert "paused" in terminal.text


def test_an_error_while_painting_ends_the_app_with_its_traceback(tmp_path):
    with noise(tmp_path) as terminal:
        terminal.until("running")
        terminal.press("x")
        assert terminal.wait() == 1
        assert b"ZeroDivisionError" in terminal.output
