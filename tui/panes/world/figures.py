"""The pictures of the agent: a small figure, or a taxi."""

from functools import lru_cache
from typing import Literal, NamedTuple

from qtui.tui.drawing.pixels import Sprite, enlarged, mirrored, sprite

Stance = Literal["standing", "striding", "cheering"]

_COLOURS = {"Y": "agent", "y": "agent/wood/45", "k": "black", "w": "glass", "t": "tyre", "s": "skin"}


class _Body(NamedTuple):
    """A figure without its eyes, which look the way that it goes."""

    stances: dict[Stance, str]
    eyes: tuple[tuple[int, int], ...]  # by row and column


_BODIES = (
    _Body(
        {
            "standing": ".YYY. YYYYY YYYYY .y.y.",
            "striding": ".YYY. YYYYY YYYYY y...y",
            "cheering": "yYYYy YYYYY .YYY. .y.y.",
        },
        ((1, 1), (1, 3)),
    ),
    _Body(
        {
            "standing": "..YYY.. .YYYYY. YYYYYYY YYYYYYY .yyyyy. .y...y.",
            "striding": "..YYY.. .YYYYY. YYYYYYY YYYYYYY .yyyyy. ..y.y..",
            "cheering": "y.YYY.y yYYYYYy .YYYYY. .YYYYY. .yyyyy. .y...y.",
        },
        ((2, 2), (2, 4)),
    ),
    _Body(
        {
            "standing": "..YYYYY.. .YYYYYYY. .YYYYYYY. YYYYYYYYY yYYYYYYYy .YYYYYYY. ..yyyyy.. .yy...yy.",
            "striding": "..YYYYY.. .YYYYYYY. .YYYYYYY. YYYYYYYYY yYYYYYYYy .YYYYYYY. ..yyyyy.. ..yy.yy..",
            "cheering": "y.YYYYY.y yYYYYYYYy YYYYYYYYY .YYYYYYY. .YkYYYkY. .YYkkkYY. ..yyyyy.. .yy...yy.",
        },
        ((2, 3), (3, 3), (2, 5), (3, 5)),
    ),
)
# `?` is a window, in which the passenger shows.
_TAXIS = (
    ".Y?w. YYYYY YYYYY .t.t.",
    "..YYY.. .Y?YwY. YYYYYYY yyyyyyy .t...t.",
    ".....t..... ..YYYYYYY.. ..Y??YwwY.. YYY??YwwYYY YYYYYYYYYYY ykykykykyky yttyyyyytty .tt.....tt.",
)
LARGEST = len(_BODIES)  # the sizes count from 0


def size_for(across: int, down: int) -> int | None:
    """The figure that suits a tile; None if there is room only for a letter."""
    fitting = [
        size
        for size, (wide, tall) in enumerate(((5, 2), (7, 4), (11, 6), (20, 10)))
        if across >= wide and down >= tall
    ]
    return fitting[-1] if fitting else None


@lru_cache(maxsize=64)
def figure(size: int, stance: Stance, facing: tuple[int, int]) -> Sprite:
    if size == LARGEST:
        return enlarged(figure(1, stance, facing), 2)
    body = _BODIES[size]
    rows = [list(row) for row in body.stances[stance].split()]
    down, across = facing if size else (max(facing[0], 0), 0)
    for row, column in body.eyes:
        rows[row + down][column + across] = "k"
    return sprite(" ".join(map("".join, rows)), _COLOURS)


@lru_cache(maxsize=16)
def taxi(size: int, *, occupied: bool, leftwards: bool) -> Sprite:
    picture = sprite(_TAXIS[min(size, len(_TAXIS) - 1)], _COLOURS | {"?": "coat" if occupied else "glass"})
    return mirrored(picture) if leftwards else picture
