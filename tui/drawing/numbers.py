"""Formatting numbers to fit a narrow space."""

import math


def fitted(value: float, width: int, decimals: int) -> str:
    """A number in `width` characters, with `decimals` places if they fit.

    Nothing but zero is shown as zero, while there is room.
    """
    if value == 0 or not math.isfinite(value):
        return f"{value + 0.0:g}"
    for places in range(decimals, -1, -1):
        text = f"{value:.{places}f}"
        if float(text) == 0:
            break
        if len(text) > width:
            text = text.replace("0.", ".", 1) if abs(float(text)) < 1 else text
        if len(text) <= width:
            return text
    text = f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text if len(text) <= width else "≈0" if abs(value) < 1 else "#" * width


def cell_number(value: float, width: int, decimals: int) -> str:
    """A value among many, with no exponent: `≈0` if it is tiny, and empty if two digits do not fit."""
    if value == 0 or not math.isfinite(value):
        return f"{value + 0.0:g}"[:width]
    if abs(value) < 1:
        decimals = max(decimals, -math.floor(math.log10(abs(value))))
    if "e" not in (text := fitted(value, width, min(decimals, width))) and "#" not in text:
        return text
    if abs(value) < 1:
        return "≈0"
    for size, suffix in (1e3, "k"), (1e6, "M"), (1e9, "B"), (1e12, "T"):
        for places in 1, 0:
            digits = f"{value / size:.{places}f}"
            if (
                len(digits) < width
                and 1 <= abs(float(digits)) < 1000
                and (places or abs(float(digits)) >= 10)
            ):
                return digits + suffix
    return text.strip("#") if abs(value) >= 1e15 else ""


def short(value: float) -> str:
    """About three digits, with k, M or B for the large."""
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")):
        if 1e15 > abs(value) >= size * 0.9995:
            return f"{value / (1e3 if suffix == 'k' else size):.3g}{suffix}"
    return f"{value:.0f}" if 1e4 > abs(value) >= 999.5 else f"{value + 0.0:.3g}"
