"""Text from an environment, made safe for a terminal."""

import re
from typing import Any

_MAX_LENGTH = 100_000
_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_X][^\x07\x1b]*\x07?|[ -/]*[0-~])")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain_text(text: str) -> str:
    return _CONTROL.sub("", _ESCAPE_CODE.sub("", text[:_MAX_LENGTH]).expandtabs())


def title_of(env: Any) -> str:
    inner = env.unwrapped
    return plain_text(inner.spec.name if inner.spec else type(inner).__name__)
