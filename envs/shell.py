"""Commands for a person to paste into their shell."""

import shlex
import sys
from collections.abc import Iterable


def shell_line(words: Iterable[str]) -> str:
    if sys.platform == "win32":  # cmd knows no single quotes
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)
