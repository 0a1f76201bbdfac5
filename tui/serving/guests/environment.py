"""The few variables that a guest may set: those that describe a terminal."""

import os
import re
from collections.abc import Mapping

ACCEPTED = "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE"

_PLAIN = re.compile(r"[\w.@+-]{1,64}", re.ASCII)  # with no slash, none can name a file
_OF_A_TERMINAL = re.compile(
    r"(LC_|LANG|TERM|TMUX|TEXTUAL|SSH_|TTY_).*|.*COLOR.*|COLUMNS|LINES|ESCDELAY|STY|WT_SESSION"
)
# Python would otherwise set an LC_CTYPE, which would overrule each guest's LANG.
_ALWAYS_UTF8 = {"PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8", "PYTHONCOERCECLOCALE": "0"}
_DEFAULTS = {"TERM": "xterm", "LANG": "C.UTF-8"}  # Windows's ssh sends no locale


def filtered(sent: Mapping[str, str]) -> dict[str, str]:
    return _DEFAULTS | {name: sent[name] for name in ACCEPTED if _PLAIN.fullmatch(sent.get(name, ""))}


def for_worker() -> dict[str, str]:
    """The host's variables, without those of its own terminal, and with one thread for each library."""
    kept = {name: value for name, value in os.environ.items() if not _OF_A_TERMINAL.fullmatch(name)}
    threads = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"
    return kept | dict.fromkeys(threads, "1") | _ALWAYS_UTF8
