"""Run numpy or compiled work on several threads, and keep its results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import on_this_thread, seconds_left

T = TypeVar("T")
R = TypeVar("R")


def workers(jobs: int | None) -> int:
    """As many as asked for, or else one for each core that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    return jobs


def in_order(function: Callable[[T], R], tasks: Iterable[T], jobs: int | None = None) -> Iterator[R]:
    """`map`, working only a few tasks ahead, so that memory is bounded and stopping is prompt."""
    count = workers(jobs)
    if count == 1:
        yield from map(function, tasks)
        return
    pending: deque[Future[R]] = deque()
    stop = Event()
    pool = ThreadPoolExecutor(count, initializer=on_this_thread, initargs=(seconds_left(), stop))
    try:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
