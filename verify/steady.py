"""Catch a routing function that is no function of its arguments, of which one run would check only some choices."""

import random
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from topocert.verify.errors import InputError
from topocert.verify.links import Ints, distinct, offsets, spans
from topocert.verify.routing import MAX_VCS, Offers, Routing, States

T = TypeVar("T")


def without_dice(routing: Routing, work: Callable[[], T]) -> T:
    """Do work that calls the routing, and refuse it if it draws from `random`."""
    before, done = random.getstate(), work()
    # Another thread may have drawn, as a Dask worker's do. A second run misses a routing that keeps what it drew.
    if random.getstate() != before and (threading.active_count() == 1 or _draws_on_this_thread(work)):
        raise _unsteady(routing, "draws random numbers")
    return done


def _draws_on_this_thread(work: Callable[[], object]) -> bool:
    drawn, profile = [], sys.getprofile()

    def watch(frame: object, event: str, called: Any) -> None:
        if event == "c_call" and isinstance(getattr(called, "__self__", None), random.Random):
            drawn.append(called)

    sys.setprofile(watch)
    try:
        work()
    finally:
        sys.setprofile(profile)
    return bool(drawn)


def ask_again(routing: Routing, states: States, offers: Offers) -> None:
    """A second call catches a function with a memory, or a compiled one that differs from its source."""
    count = len(states.node)
    # Few states are asked several times, or a function that tosses one coin would pass every other run.
    rows = np.tile(np.arange(count)[:: -(count // 1000 + 1)], min(16, 256 // (count + 1) + 1))
    again = routing.offers(states.take(rows))
    if not np.array_equal(_choices(offers, count, rows), _choices(again, len(rows), np.arange(len(rows)))):
        raise _unsteady(routing, "gave two different answers for the same arguments")


def _choices(offers: Offers, states: int, rows: Ints) -> Ints:
    """One number for each channel that each of the rows offers."""
    start = offsets(offers.rows, states)
    taken = spans(start[rows], counts := start[rows + 1] - start[rows])
    channel = offers.link[taken] * MAX_VCS + offers.vcs[taken]
    return distinct(channel * len(rows) + np.arange(len(rows)).repeat(counts))


def _unsteady(routing: Routing, what: str) -> InputError:
    return InputError(
        f"{routing.name} {what}. One run would check only some of its choices: yield every hop that it may take"
    )
