"""The headers of one routing's packets. Each value gets a number when it is first met, and arrays hold those."""

import threading
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.hop import Header
from topocert.verify.runtime.errors import TooLarge

MAX_HEADERS = 2**19
MAX_FIELDS, MAX_BITS = 256, 4096
"""Of a tuple, and of each integer."""
WANTED = "an integer or a tuple of integers"

_numbering = threading.Lock()


def as_header(value: Any) -> Header | None:
    """The value in Python's own integers, or None if it is no header."""
    fields = value if type(value) is tuple else (value,)
    if not all(type(field) in (int, bool) or isinstance(field, np.integer | np.bool_) for field in fields):
        return None
    return tuple(map(int, value)) if type(value) is tuple else int(value)


def most_changes(nodes: int) -> int:
    """How many different headers one packet may have on its way."""
    return 1024 + 4 * nodes


def unbounded(name: str, what: str, header: Header) -> TooLarge:
    fields = header if isinstance(header, tuple) else (header,)
    last = f" (the last is {header!r:.60})" if all(abs(field) < 2**64 for field in fields) else ""
    return TooLarge(
        f"the header of {name} seems to grow without bound: {what}{last}",
        "Keep it to a fixed range, as a field of so many bits would.",
    )


class Headers:
    def __init__(self, name: str) -> None:
        self._name = name
        self.values: list[Header] = []
        """By number."""
        self._numbers: dict[Header, int] = {}

    def number(self, header: Header) -> int:
        with _numbering:
            if header not in self._numbers:
                self.refuse_large(header)
                if len(self.values) >= MAX_HEADERS:
                    raise unbounded(self._name, f"it takes more than {MAX_HEADERS:,} values", header)
                self.values.append(header)
                self._numbers[header] = len(self._numbers)
            return self._numbers[header]

    def refuse_large(self, header: Header) -> None:
        fields = header if isinstance(header, tuple) else (header,)
        if len(fields) > MAX_FIELDS:
            raise unbounded(self._name, f"it has more than {MAX_FIELDS} fields", header)
        if max(map(int.bit_length, fields), default=0) > MAX_BITS:
            raise unbounded(self._name, f"it has more than {MAX_BITS:,} bits", header)

    def numbers(self, headers: Sequence[Header]) -> Ints:
        found = np.fromiter(map(self._numbers.get, headers, repeat(NONE)), np.int64, len(headers))
        for place in np.flatnonzero(found == NONE).tolist():
            found[place] = self.number(headers[place])
        return found

    def of(self, numbers: Ints) -> list[Header]:
        return list(map(self.values.__getitem__, numbers.tolist()))
