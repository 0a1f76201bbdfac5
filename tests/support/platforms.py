"""Marks for tests that not every system can run."""

import sys

import pytest

WINDOWS = sys.platform == "win32"
needs_windows = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


def needs_unix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"needs {what}")
