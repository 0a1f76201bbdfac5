"""The closing of a Windows console, for which there is no signal that a program can outlive."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_CTRL_C_EVENT = 0


@contextmanager
def closing_as_sigterm() -> Iterator[None]:
    """Turn a closed window, or Ctrl-Break, into SIGTERM. Elsewhere than on Windows it does nothing.

    Windows ends the process when the handler returns, or after five seconds, so it waits for the context.
    """
    if sys.platform != "win32":
        yield
        return
    import ctypes
    from ctypes.wintypes import BOOL, DWORD

    left = threading.Event()

    def handle(event: int) -> bool:
        if event == _CTRL_C_EVENT:  # Python makes SIGINT of it
            return False
        signal.raise_signal(signal.SIGTERM)
        return left.wait()

    handler = ctypes.WINFUNCTYPE(BOOL, DWORD)(handle)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        left.set()
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)
