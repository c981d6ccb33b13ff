"""Loops over arrays that run in the interpreter while that is quick, and are compiled once it is not."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any, cast

import numpy as np

WORTH_COMPILING = 0.3
"""Seconds. Loading numba and a cached loop costs about this much, and each further loop a tenth of it."""
SECONDS_PER_STEP = 1e-7


def rows_of(column: Any) -> Iterable[Any]:
    """What an `ArrayLoop` loops over: all rows at once in the interpreter, and one after another once compiled."""
    return (slice(None),)


def at(index: Any) -> Any:
    """An index in an `ArrayLoop` that is not negative. To say so spares numba a test on each look-up."""
    return index


@cache
def _numba() -> Any:
    import numba.extending

    numba.extending.overload(rows_of, strict=False)(lambda column: lambda column: range(at(len(column))))
    numba.extending.overload(at, strict=False)(lambda index: lambda index: np.uint64(index))
    return numba


def jitted(function: Callable[..., Any], allocates: bool = False, **options: Any) -> Callable[..., Any]:
    """The function compiled by numba, which keeps the machine code for later runs if it has anywhere to.

    `allocates` is for one that makes lists or arrays, or takes a random generator.
    """
    njit = partial(_numba().njit, nogil=True, _nrt=allocates, **options)
    try:
        compiled = njit(cache=True)(function)
    except RuntimeError:  # A read-only install, and no home to write in.
        compiled = njit()(function)
    if not allocates:
        # Before it reads its cache, numba imports all that it can compile. That doubles the wait, and such a function
        # links to none of it.
        with suppress(AttributeError):
            compiled._cache.load_overload = compiled._cache._load_overload
    return cast(Callable[..., Any], compiled)


class HotLoop:
    """A function of integers and flat arrays. The same source runs, whether interpreted or compiled.

    It must call no other function of ours: numba's cache would not notice a change in the callee.
    """

    def __init__(self, function: Callable[..., Any], allocates: bool = False) -> None:
        self.function, self._allocates = function, allocates
        self._compiled: Callable[..., Any] | None = None
        self._seconds = 0.0

    def expect(self, steps: int) -> None:
        """Compile now if this many steps are sure to come, and they make it worth while."""
        cost = WORTH_COMPILING / 10 if "numba" in sys.modules else WORTH_COMPILING
        if self._compiled is None and self._seconds + steps * SECONDS_PER_STEP > cost:
            self._compiled = jitted(self.function, self._allocates)

    def __call__(self, *arguments: Any) -> Any:
        self.expect(0)
        if self._compiled:
            return self._compiled(*arguments)
        began = time.thread_time()
        answer = self._interpreted(*arguments)
        self._seconds += time.thread_time() - began
        return answer

    def _interpreted(self, *arguments: Any) -> Any:
        # A memoryview gives Python integers, several times as fast as an array gives numpy's.
        return self.function(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))


class ArrayLoop(HotLoop):
    """A loop over `rows_of` a column, in which no row reads what another writes, and nothing branches on a row.

    So numpy can run it on whole columns. Compiled, it keeps no column in between, and is twice as fast.
    """

    def _interpreted(self, *arguments: Any) -> Any:
        return self.function(*arguments)
