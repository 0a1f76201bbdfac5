"""A program in a pseudo-terminal, with the screen that a person would see.

A thread stands in for the terminal emulator, so queries are answered whatever the test is doing.
"""

import os
import re
import select
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import SkipTest

import pyte

if sys.platform != "win32":
    import fcntl
    import termios

QTUI = str(Path(sys.executable).with_name("qtui"))
GIVE_UP_AFTER = 60  # seconds; only a failing test waits this long

_ORDINARY = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
_NOT_INHERITED = re.compile(r"LC_.*|LANG.*|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|TMUX.*|TERM_PROGRAM|SSH_.*")
_NAMED_KEYS = {"space": " ", "enter": "\r", "escape": "\x1b", "tab": "\t", "backspace": "\x7f"}
_NAMED_KEYS |= {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
_WHERE_IS_THE_CURSOR = b"\x1b[6n"
_UNFINISHED = re.compile(rb"\x1b(\[[^@-~]*)?$")
_MISREAD_BY_PYTE = re.compile(rb"\x1b\[([<=>][\d;]*[a-z]|\?\d+\$p)")
_PACKET_TIME = 0.005  # seconds of a slow link's output that arrive together


class PseudoTerminal:
    """`env` adds to an ordinary terminal's variables; None removes one. `kbit` slows the link.

    These can be changed at any time:
    `answering`: whether cursor-position queries get an answer.
    `stalled`: nothing is read, as when a laptop's lid is shut.
    `watching`: if false, output is parsed only when the screen is asked for, which spares a core.
    """

    def __init__(
        self, *command, size=(120, 36), env=None, cwd=None, kbit=None, answering=True, controlling=True
    ):
        """Without `controlling`, the program gets no SIGHUP when the terminal goes away, and no SIGWINCH."""
        if sys.platform == "win32":
            raise SkipTest("needs a pseudo-terminal")
        self.answering, self.stalled, self.watching = answering, False, True
        self.output = bytearray()  # all that has arrived
        self.arrived_at = 0.0  # when the latest of it did, by `time.perf_counter`
        self._parsed = self._searched = 0
        self._bytes_a_second = kbit and kbit * 1000 / 8
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._news = threading.Condition()
        self._closing = False
        self.fd, far_end = os.openpty()
        os.set_blocking(self.fd, False)
        termios.tcsetwinsize(self.fd, size[::-1])
        self.first_modes = self.modes
        variables = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
        variables |= _ORDINARY | (env or {})
        self.started_at = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            **dict.fromkeys(("stdin", "stdout", "stderr"), far_end),
            env={name: str(value) for name, value in variables.items() if value is not None},
            cwd=cwd,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(far_end)
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if not self._closing:
            self._closing = True
            self._thread.join()
            os.close(self.fd)

    def send(self, data):
        """What the program has not read when it ends is dropped; a blocking write would wait for ever."""
        data = data.encode() if isinstance(data, str) else data
        while data and not self._closing:
            try:
                data = data[os.write(self.fd, data) :]
            except BlockingIOError:
                if self.process.poll() is not None:
                    return
                select.select([], [self.fd], [], 0.05)

    def press(self, *keys):
        for key in keys:
            held, _, letter = key.partition("+")
            self.send(bytes([ord(letter.upper()) - 64]) if held == "ctrl" else _NAMED_KEYS.get(key, key))

    def click(self, x, y):
        for motion in "Mm":
            self.send(f"\x1b[<0;{x + 1};{y + 1}{motion}")

    def click_on(self, text):
        self.until(re.escape(text))
        self.click(*self.find(text))

    def resize(self, columns, rows):
        with self._news:
            self.screen.resize(rows, columns)
            termios.tcsetwinsize(self.fd, (rows, columns))

    @property
    def modes(self):
        return termios.tcgetattr(self.fd)

    @property
    def screen(self):
        """pyte's screen: `screen.buffer[y][x]` has `data`, `fg`, `bg`, `bold` and `reverse`."""
        with self._news:
            self._parse(len(self.output))
            return self._screen

    def line(self, y):
        with self._news:
            row = self.screen.buffer[y]
            return "".join([row[x].data for x in range(self._screen.columns)])

    @property
    def lines(self):
        with self._news:
            return [self.line(y) for y in range(self._screen.lines)]

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    def find(self, text):
        """The column and row where this text first stands."""
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    def until(self, wanted, timeout=GIVE_UP_AFTER):
        """Wait for a pattern on the screen, or for a function to be true. Returns the match or the value."""
        met = wanted if callable(wanted) else lambda: re.search(wanted, self.text)
        give_up_at = time.monotonic() + timeout
        with self._news:
            while not (found := met()):
                assert time.monotonic() < give_up_at, f"Never saw {wanted!r} on:\n{self.text}"
                self._news.wait(0.1)
            self.seen_at = self.arrived_at
        return found

    def time_key(self, key, wanted):
        """Seconds from a key to the arrival of the output that shows `wanted`."""
        pressed_at = time.perf_counter()
        self.press(key)
        self.until(wanted)
        return self.seen_at - pressed_at

    def until_quiet(self, seconds=0.3):
        self.until(lambda: self.output and time.perf_counter() - self.arrived_at >= seconds)

    def wait(self, timeout=GIVE_UP_AFTER):
        """The program's exit status, once its last output has arrived."""
        status = self.process.wait(timeout)
        self._thread.join(timeout)
        return status

    def _carry(self):
        """Like SSH, a slow link takes all that is written at once, and hands it over late."""
        queued, due_at, ended = bytearray(), 0.0, False
        while not self._closing and (queued or not ended):
            wait = max(0.0, due_at - time.perf_counter()) if queued and not self.stalled else 0.05
            if select.select([] if self.stalled or ended else [self.fd], [], [], wait)[0]:
                if not queued:
                    due_at = time.perf_counter() + (_PACKET_TIME if self._bytes_a_second else 0)
                data = self._read()
                queued += data or b""
                ended = data == b""
            if queued and not self.stalled and time.perf_counter() >= due_at:
                count = int(self._bytes_a_second * _PACKET_TIME) if self._bytes_a_second else len(queued)
                self._arrive(queued[:count])
                del queued[:count]
                due_at += _PACKET_TIME if self._bytes_a_second else 0

    def _read(self):
        try:
            return os.read(self.fd, 65536)
        except BlockingIOError:
            return None
        except OSError:  # Linux's way to say that the program has closed its end
            return b""

    def _arrive(self, data):
        now = time.perf_counter()
        with self._news:
            self.output += data
            self.arrived_at = now
            while (query := self.output.find(_WHERE_IS_THE_CURSOR, self._searched)) >= 0:
                self._searched = query + len(_WHERE_IS_THE_CURSOR)
                if self.watching:
                    self._parse(query)
                if self.answering:
                    self.send(f"\x1b[{self._screen.cursor.y + 1};{self._screen.cursor.x + 1}R")
            self._searched = max(self._searched, len(self.output) - len(_WHERE_IS_THE_CURSOR))
            self._news.notify_all()

    def _parse(self, end):
        data = _UNFINISHED.sub(b"", self.output[self._parsed : end])
        self._parsed += len(data)
        self._stream.feed(_MISREAD_BY_PYTE.sub(b"", data))
