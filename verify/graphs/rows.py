"""Give each distinct key a row number, in the order in which keys are first seen, a whole array at a time."""

import numpy as np

from topocert.verify.graphs.links import NONE, Ints

DIRECT_LIMIT = 2**21
"""Keys below this index the table directly. Once one is not, all are hashed."""


class Rows:
    def __init__(self) -> None:
        self.count = 0
        self._row = np.empty(0, np.int64)
        self._key: Ints | None = None

    def assign(self, keys: Ints) -> tuple[Ints, Ints]:
        """The row of each key, which is not negative; and, in row order, where in `keys` each new one is."""
        slots = self._slots(keys)
        rows = self._row[slots]
        unseen = np.flatnonzero(rows == NONE)
        if not len(unseen):
            return rows, unseen
        claimed = slots[unseen]
        self._row[claimed[::-1]] = unseen[::-1]
        fresh = unseen[self._row[claimed] == unseen]
        self._row[slots[fresh]] = np.arange(self.count, self.count + len(fresh))
        self.count += len(fresh)
        return self._row[slots], fresh

    def _slots(self, keys: Ints) -> Ints:
        if self._key is None and (needed := int(keys.max(initial=0)) + 1) <= DIRECT_LIMIT:
            if needed > len(self._row):
                self._row = np.concatenate((self._row, np.full(needed - len(self._row), NONE)))
            return keys
        if self._key is None or 2 * (self.count + len(keys)) > len(self._key):
            used = np.flatnonzero(self._row != NONE)
            old_keys, old_rows = used if self._key is None else self._key[used], self._row[used]
            self._key, self._row = np.full((2, 4 << (self.count + len(keys)).bit_length()), NONE)
            self._row[_probe(self._key, old_keys)] = old_rows
        return _probe(self._key, keys)


def _probe(table: Ints, keys: Ints) -> Ints:
    """Each key's slot in an open-addressed table, claiming one if it has none."""
    slots = ((keys * 0x5851F42D4C957F2D) >> (64 - len(table).bit_length())) & (len(table) - 1)
    pending = np.arange(len(keys))
    while len(pending):
        tried, wanted = slots[pending], keys[pending]
        free = table[tried] == NONE
        table[tried[free]] = wanted[free]
        pending = pending[table[tried] != wanted]
        slots[pending] = (slots[pending] + 1) & (len(table) - 1)
    return slots
