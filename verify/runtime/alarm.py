"""Keep to the time limit in Python code that never looks at the clock, a library's or a user's."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from topocert.verify.runtime.limits import OutOfTime, check_time, seconds_left

_LONGEST = 10**8
"""Seconds. Some systems refuse a longer timer."""


def _ring(*_: object) -> None:
    raise OutOfTime


@contextmanager
def interrupt_at_time_limit() -> Iterator[None]:
    """Raise OutOfTime anywhere in the block, whose work must be safe to abandon.

    Where the timer is someone else's, or there is none (Windows, other threads), the block runs to its end.
    """
    check_time()
    if (
        seconds_left() == math.inf
        or not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL
    ):
        yield
        return
    signal.signal(signal.SIGALRM, _ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds_left(), 1e-3), _LONGEST))
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
    check_time()  # The block may have caught the exception, and gone on to a wrong answer.
