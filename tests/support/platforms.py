"""Marks for tests that not every system can run."""

import sys

import pytest

WINDOWS = sys.platform == "win32"


def needs_unix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"needs {what}")
