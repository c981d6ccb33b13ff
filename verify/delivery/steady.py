"""Catch a user's function that gives different answers for the same arguments, where its bytecode did not show it."""

import itertools
import math
import pickle
import random
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from topocert.verify.functions.hidden_inputs import RANDOM
from topocert.verify.functions.user_function import unsteady
from topocert.verify.graphs.links import Ints, distinct, offsets, spans
from topocert.verify.headers import MAX_HEADERS
from topocert.verify.routing import MAX_VCS, Offers, Routing, States

T = TypeVar("T")


def refusing_randomness(name: str, work: Callable[[], T], is_map: bool = False) -> T:
    """Do work that calls the named function, and refuse the function if a global random generator is used."""
    before, numpys, done = random.getstate(), _state_of_numpy(), work()
    alone = threading.active_count() == 1
    # Another thread may have drawn, as a Dask worker's do. A second run misses a routing that keeps what it drew.
    drew = random.getstate() != before and (alone or _draws_on_this_thread(work))
    if drew or (alone and numpys and _state_of_numpy() != numpys):
        raise unsteady(name, RANDOM, is_map)
    return done


def _state_of_numpy() -> bytes | None:
    return pickle.dumps(np.random.get_state()) if "numpy.random" in sys.modules else None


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
    # The rows may form a grid, and a stride that shares a factor with its width would skip whole destinations.
    stride = next(step for step in itertools.count(count // 1000 + 1) if math.gcd(step, count) == 1)
    # Few states are asked several times, or a function that tosses one coin would pass every other run.
    rows = np.tile(np.arange(count)[::-stride], min(16, 256 // (count + 1) + 1))
    again = routing.offers(states.take(rows))
    if not np.array_equal(_choices(offers, count, rows), _choices(again, len(rows), np.arange(len(rows)))):
        raise unsteady(routing.name, "gave two different answers for the same arguments")


def _choices(offers: Offers, states: int, rows: Ints) -> Ints:
    """One number for each channel that each of the rows offers."""
    start = offsets(offers.rows, states)
    taken = spans(start[rows], counts := start[rows + 1] - start[rows])
    channel = offers.link[taken] * MAX_VCS + offers.vcs[taken]
    if offers.header is not None:
        channel = channel * MAX_HEADERS + offers.header[taken]
    return distinct(channel * len(rows) + np.arange(len(rows)).repeat(counts))
