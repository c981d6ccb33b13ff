"""The time limit and the progress of the running job, which every long loop reports to."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from threading import Event
from typing import TypeVar

from topocert.verify.runtime.errors import InputError

T = TypeVar("T")
Watcher = Callable[[str, int, int], None]

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class OutOfTime(Exception):
    """The time limit passed. Whoever catches this answers *unknown*."""


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Allow the block `seconds`, or less if an outer limit ends sooner."""
    if seconds is not None and not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"the timeout must be a positive number of seconds, not {seconds!r}")
    end = math.inf if seconds is None else time.monotonic() + seconds
    token = _deadline.set(min(end, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def overtime() -> Iterator[None]:
    """Lift the limit, to check and write an answer that was found in time."""
    token = _deadline.set(math.inf)
    try:
        yield
    finally:
        _deadline.reset(token)


def on_this_thread(seconds: float, stop: Event) -> None:
    """Give a new thread a time limit, which `stop` ends early once nobody waits for its work."""
    _deadline.set(time.monotonic() + seconds)
    _stop.set(stop)


def seconds_left() -> float:
    """The time until the limit, which is infinite when there is none."""
    return _deadline.get() - time.monotonic()


def check_time() -> None:
    if seconds_left() <= 0 or ((stop := _stop.get()) and stop.is_set()):
        raise OutOfTime


def tracked(steps: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield the steps, keeping to the time limit and telling the watcher how many are done."""
    report = watcher.get()
    try:
        for done, step in enumerate(steps):
            check_time()
            if report:
                report(description, done, total)
            yield step
    finally:
        if report:
            report(description, total, total)
