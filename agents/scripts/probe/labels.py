"""A script's keys, numbers and results as plain values, which can be sent."""

from __future__ import annotations

import enum
import math
from typing import Any

PLAIN = frozenset({int, float, bool, str, type(None)})
_CUT, _UNCUT = {"truncated": True}, {"truncated": False}
LONGEST = 64  # parts of a state that a call returns
_BY_KIND = {"f": float, "i": int, "u": int, "b": bool}
_SCALARS: dict[type, type] = {}  # NumPy's, as they are met
_objects: dict[Any, str] = {}


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array_interface__") and hasattr(type(value), "tolist")


def number_of(value: Any) -> float:
    """NaN for what is not one number."""
    if is_array(value):
        value = value.item() if value.size == 1 else None
    try:
        return float(value) if isinstance(value, (int, float)) else math.nan
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) or (
        is_array(value) and not value.ndim and value.dtype.kind in "fiub"
    )


def plain(value: Any) -> Any:
    """None for what is large or is no data. Of a dict, only old Gym's word on the time limit is kept."""
    if type(value) in PLAIN:
        return value
    if convert := _SCALARS.get(type(value)):
        return convert(value)
    if isinstance(value, (tuple, list)):
        short = len(value) <= LONGEST
        return tuple([part if type(part) in PLAIN else plain(part) for part in value]) if short else None
    if isinstance(value, dict):
        return _CUT if dict.get(value, "TimeLimit.truncated") is True else _UNCUT
    if is_array(value):
        if not value.ndim and value.dtype.kind in _BY_KIND and type(value).__name__ != "ndarray":
            _SCALARS[type(value)] = _BY_KIND[value.dtype.kind]
        return plain(value.tolist()) if value.size <= LONGEST and value.dtype.kind in "fiubU" else None
    if isinstance(value, enum.Enum):
        return int(value) if isinstance(value, int) else value.name
    return None


def label_of(key: Any) -> Any:
    """Equal keys get equal labels. None stands for a slice, or for many keys at once."""
    if isinstance(key, tuple):
        return tuple([label_of(part) for part in key])
    if key is None or isinstance(key, (bytes, frozenset)):
        return repr(key)
    if is_array(key) or isinstance(key, list):
        one = key.size == 1 if is_array(key) else len(key) == 1
        return plain(key.item() if is_array(key) else key[0]) if one else None
    if (label := plain(key)) is not None or isinstance(key, slice) or key is Ellipsis:
        return label
    try:
        return _objects.setdefault(key, f"{type(key).__name__} {len(_objects)}")
    except TypeError:
        return None
