"""Ranges such as k=2..8. A size gives each of their names one value, and a sweep runs a command at each size."""

import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from topocert.algorithms.family import FamilyTemplate
from topocert.verify.network import is_integer
from topocert.verify.ranges import MAX_SIZES, From, Ranges, Size, filled
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time

TRIED_SIZES = 40
TRYING_SECONDS = 20
"""What the search for a failure gets when a range is open and no proof is found."""

RangesLike = str | Sequence[str] | Mapping[str, Iterable[int]]
Command = Callable[..., Result]
AllSizes = Callable[[Mapping[str, Any], Ranges], Result | str | None]
"""Given a command's arguments and ranges, gives one verdict on every size, or may say why it cannot."""


class OutOfReach(str):
    """Why a closed range that is far too large to enumerate has no proof. The sweep then only seeks a failure."""


def parse_ranges(given: RangesLike) -> Ranges:
    if isinstance(given, Mapping):
        return {name: _listed(name, values) for name, values in given.items()}
    ranges: Ranges = {}
    for text in [given] if isinstance(given, str) else given:
        found = re.fullmatch(
            r"([^\W\d]\w*)=(?:(\d{1,18})\.\.(\d{0,18})|(\d{1,18}(?:,\d{1,18})*))", re.sub(r"\s", "", text)
        )
        if not found:
            raise InputError(f"'{text}' is not a range: write k=2..8, k=4,8,16 or, for all sizes, k=2..")
        name, least, most, listed = found.groups()
        if name in ranges:
            raise InputError(f"--for gives {name} twice")
        if listed or most:
            ranges[name] = _listed(
                name, map(int, listed.split(",")) if listed else range(int(least), int(most) + 1)
            )
        else:
            ranges[name] = From(int(least))
    return ranges


def _listed(name: str, values: Iterable[int]) -> Sequence[int]:
    found = list(itertools.islice(values, MAX_SIZES + 1)) if isinstance(values, Iterable) else [values]
    refuse_above(
        MAX_SIZES, len(found), f"{name} takes at least {{}} values", f"To ask about all, write {name}=2.."
    )
    if not found or not all(map(is_integer, found)):
        raise InputError(f"the range of {name} must hold at least one whole number")
    return sorted(set(map(int, found)))


def rising_from(ranges: Ranges, total: int = 0, *first: int) -> Iterator[Size]:
    """The sizes of ranges, open or closed, in rising order, from the given sum and values on.

    >>> list(itertools.islice(rising_from({"a": From(1), "b": [2, 4]}, 5, 2), 3))
    [{'a': 3, 'b': 2}, {'a': 2, 'b': 4}, {'a': 4, 'b': 2}]
    """
    spans = list(ranges.values())
    least = [span.least if isinstance(span, From) else span[0] for span in spans]
    most = [math.inf if isinstance(span, From) else span[-1] for span in spans]

    def adding_up(left: int, at: int, start: Sequence[int]) -> Iterator[tuple[int, ...]]:
        if at == len(spans):
            yield ()
            return
        span = spans[at]
        lowest = int(max(least[at], left - sum(most[at + 1 :]), *start[:1]))
        for value in range(lowest, int(min(most[at], left - sum(least[at + 1 :]))) + 1):
            check_time()
            if isinstance(span, From) or value in span:
                rest = start[1:] if start and value == start[0] else ()
                yield from ((value, *more) for more in adding_up(left - value, at + 1, rest))

    totals = itertools.count(max(total, sum(least)))
    for each in itertools.takewhile(lambda each: each <= sum(most), totals):
        for size in adding_up(each, 0, first if each == total else ()):
            yield dict(zip(ranges, size, strict=True))


def undecided_size(reason: str) -> Result:
    return Result("the claim holds at this size", Verdict.UNKNOWN, reason=reason)


def at_size(arguments: Mapping[str, Any], size: Mapping[str, int]) -> dict[str, Any]:
    """A command's arguments, with the size filled in."""

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(fill, value))
        if isinstance(value, FamilyTemplate):
            return FamilyTemplate(filled(value, size), value.family)
        return filled(str(value), size) if isinstance(value, str | os.PathLike) else value

    return {name: fill(value) for name, value in arguments.items()}
