"""The sizes that pictures are drawn at. A class has as many sizes as laptops, and each costs a drawing."""

from bisect import bisect_right

Size = tuple[int, int]

MOST_SIZES, FEW_SIZES = 12, 8  # sizes are shared once there are more than the first, until they are few again
_COLUMNS = 80, 96, 112, 132, 156, 184, 220, 260, 320, 400
_ROWS = 24, 28, 33, 39, 46, 54, 64, 80, 110, 150


def shared_size(size: Size) -> Size:
    """The largest standard size that fits. A terminal that is too small keeps its own, to be told so."""
    columns, rows = bisect_right(_COLUMNS, size[0]), bisect_right(_ROWS, size[1])
    return (_COLUMNS[columns - 1], _ROWS[rows - 1]) if columns and rows else size
