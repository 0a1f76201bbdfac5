"""Copying nested lists. Comparing them is five times faster than packing them, and a step changes one row."""

import struct
from functools import reduce
from operator import iadd

Rows = list[list[float]]


class Mirror:
    def __init__(self, states: int, actions: int) -> None:
        self._whole, self._row = struct.Struct(f"{states * actions}d"), struct.Struct(f"{actions}d")
        self._rows: Rows = []
        self._bytes = bytearray(self._whole.size)
        self._last = 0  # the row that changed last
        self._successors: list[set[int]] = [set() for _ in range(states)]  # rows seen to change after each

    def copy(self, table: Rows) -> bytes:
        rows = self._rows
        if len(table) != len(rows):
            return self._start_again(table)
        for at in self._successors[self._last]:
            if table[at] != rows[at]:
                self._row.pack_into(self._bytes, at * self._row.size, *table[at])
                rows[at], self._last = table[at][:], at
                break
        if table != rows:
            changed = [at for at, row in enumerate(rows) if row != table[at]]
            if len(changed) > 1:
                return self._start_again(table)
            self._successors[self._last].update(changed)
            return self.copy(table)
        return bytes(self._bytes)

    def _start_again(self, table: Rows) -> bytes:
        self._bytes[:] = self._whole.pack(*reduce(iadd, table, []))
        self._rows = list(map(list, table))
        return bytes(self._bytes)
