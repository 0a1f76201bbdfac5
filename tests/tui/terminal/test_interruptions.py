"""The app in a real terminal, when the process is paused or a key comes in pieces."""

import signal
import time

import psutil

from support.pseudo_terminal import QTUI, PseudoTerminal


def test_an_app_that_is_paused_again_and_again_starts_no_threads_and_can_quit():
    with PseudoTerminal(QTUI, size=(80, 24)) as terminal:
        terminal.until("step 0")
        process = psutil.Process(terminal.process.pid)
        threads = process.num_threads()
        for step in range(1, 11):
            process.send_signal(signal.SIGSTOP)
            process.send_signal(signal.SIGCONT)
            terminal.press("n")
            terminal.until(rf"step {step}\b")
        assert process.num_threads() < threads + 10  # a restart would start two each time
        assert terminal.output.count(b"\x1b[?1049h") == 1
        terminal.press("q")
        assert terminal.wait() == 0


def test_the_tail_of_a_slow_arrow_key_does_not_rewind():
    with PseudoTerminal(QTUI, size=(80, 24)) as terminal:
        terminal.until("step 0")
        terminal.press(*"nnn")
        terminal.until(r"step 3\b")
        for part in "\x1b[C":
            terminal.send(part)
            time.sleep(0.15)
        terminal.press("n")
        terminal.until(r"step 4\b")
