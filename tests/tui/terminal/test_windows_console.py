"""qtui in a Windows console of its own, which has no window."""

import subprocess
import sys

import pytest

from qtui.agents.saving.last import open_last
from qtui.agents.saving.run_file import open_run

from support.platforms import needs_windows

pytestmark = needs_windows

INTERRUPT_LEARNING = """
import ctypes, functools
from qtui.tui.cli.main import main
from qtui.tui.cli.outputs import Outputs

# Windows delivers an event by starting a thread at CtrlRoutine. Wine cannot be asked to, for Ctrl-Break.
routine, event = ctypes.windll.kernelbase.CtrlRoutine, ctypes.c_void_p({event})
send = functools.cache(lambda: ctypes.windll.kernel32.CreateThread(None, None, routine, event, 0, None))
Outputs.write_if_due = lambda self: send()
raise SystemExit(main("train corridor --steps 1e15 --save run.qtui".split()))
"""
TYPE_INTO_THE_APP = """
import ctypes, sys
from textual.drivers import win32
from qtui.tui.cli.main import main

for key in "nnnq":
    record = win32.INPUT_RECORD(EventType=1)
    record.Event.KeyEvent.bKeyDown, record.Event.KeyEvent.uChar.UnicodeChar = True, key
    keyboard = win32.GetStdHandle(win32.STD_INPUT_HANDLE)
    win32.KERNEL32.WriteConsoleInputW(keyboard, ctypes.byref(record), 1, ctypes.byref(ctypes.c_ulong()))
raise SystemExit(main(["corridor"]))
"""


def in_a_console(code, folder):
    """The exit status and what went to stderr. A pipe would take the place of the console."""
    command = [sys.executable, "-c", f"import sys; sys.stderr = open('errors', 'w', encoding='utf-8'){code}"]
    status = subprocess.call(command, cwd=folder, creationflags=subprocess.CREATE_NO_WINDOW, timeout=120)
    return status, (folder / "errors").read_text(encoding="utf-8")


def test_the_app_takes_keys_and_keeps_the_run(tmp_path):
    assert in_a_console(TYPE_INTO_THE_APP, tmp_path) == (0, "")
    assert open_last().step == 3


@pytest.mark.parametrize(("event", "expected"), [(0, 130), (1, 143)], ids=["Ctrl-C", "Ctrl-Break"])
def test_an_interruption_loses_nothing(tmp_path, event, expected):
    status, said = in_a_console(INTERRUPT_LEARNING.format(event=event), tmp_path)
    assert status == expected, said
    assert f"Stopped after {open_run(tmp_path / 'run.qtui').step:,} step" in said
