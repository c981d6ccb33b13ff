"""Loops over arrays that run in the interpreter while that is quick, and are compiled once it is not."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

WORTH_COMPILING = 0.3
"""Seconds. Loading numba and a cached loop costs about this much."""
SECONDS_PER_STEP = 1e-7


def jitted(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """The function compiled by numba, which keeps the machine code for later runs if it has anywhere to."""
    import numba

    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # A read-only install, and no home to write in.
        compiled = numba.njit(nogil=True, **options)(function)
    return compiled


class HotLoop:
    """A function of integers and flat arrays. The same source runs, whether interpreted or compiled.

    It must call no other function of ours: numba's cache would not notice a change in the callee.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._compiled: Callable[..., Any] | None = None
        self._seconds = 0.0

    def expect(self, steps: int) -> None:
        """Compile now if this many steps are sure to come, and they make it worth while."""
        if self._compiled is None and self._seconds + steps * SECONDS_PER_STEP > WORTH_COMPILING:
            self._compiled = jitted(self.function)

    def __call__(self, *arguments: Any) -> Any:
        self.expect(0)
        if self._compiled:
            return self._compiled(*arguments)
        began = time.thread_time()
        # A memoryview gives Python integers, several times as fast as an array gives numpy's.
        answer = self.function(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))
        self._seconds += time.thread_time() - began
        return answer
