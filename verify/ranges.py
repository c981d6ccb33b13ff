"""The sizes that a claim is about: a range of whole numbers for each name, as in k=2..8."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from topocert.verify.runtime.errors import refuse_above

MAX_SIZES = 10**6


class From(NamedTuple):
    """Every value from `least` on."""

    least: int


Ranges = dict[str, Sequence[int] | From]
Size = dict[str, int]


def is_open(ranges: Ranges) -> bool:
    return any(isinstance(span, From) for span in ranges.values())


def in_rising_order(ranges: Ranges) -> list[Size]:
    """Every size of closed ranges. "Smallest" means of least sum, and then first in the order of the names."""
    spans = list(ranges.values())
    refuse_above(MAX_SIZES, math.prod(map(len, spans)), "the sweep has {} sizes", "Narrow a range.")
    sizes = sorted(itertools.product(*spans), key=lambda values: (sum(values), values))
    return [dict(zip(ranges, values, strict=True)) for values in sizes]


def show_size(size: Mapping[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in size.items())


def show_ranges(ranges: Ranges) -> str:
    def shown(values: Sequence[int] | From) -> str:
        if isinstance(values, From):
            return f"{values.least}.."
        unbroken = len(values) > 1 and values[-1] - values[0] == len(values) - 1
        return f"{values[0]}..{values[-1]}" if unbroken else ",".join(map(str, values))

    return ", ".join(f"{name}={shown(values)}" for name, values in ranges.items())
