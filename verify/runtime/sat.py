"""CaDiCaL, made to keep to the time limit and to Ctrl-C."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from topocert.verify.runtime.limits import check_time


@contextmanager
def sat_solver(clauses: Iterable[list[int]]) -> Iterator[Any]:
    """A python-sat solver that holds the clauses."""
    from pysat.solvers import Cadical195

    with Cadical195() as solver:
        rest = iter(clauses)
        while batch := list(islice(rest, 10_000)):
            check_time()
            solver.append_formula(batch)
        yield solver


def satisfiable(solver: Any, assumed: Iterable[int] = (), patience: int | None = None) -> bool | None:
    """None after `patience` conflicts. CaDiCaL cannot be given a time, so it gets a few conflicts at a time."""
    spent, conflicts, literals = 0, 100, list(assumed)
    while patience is None or spent < patience:
        check_time()
        began = time.monotonic()
        solver.conf_budget(conflicts)
        # On the main thread python-sat takes over Ctrl-C, and once it has been pressed never gives it back.
        with ThreadPoolExecutor(1) as elsewhere:
            answer = elsewhere.submit(solver.solve_limited, literals).result()
        if answer is not None:
            return bool(answer)
        spent += conflicts
        # A search with a patience must not depend on the clock, so that it gives the same answer each time.
        if patience is None:
            conflicts = conflicts * 2 if time.monotonic() - began < 0.1 else max(conflicts // 2, 100)
    return None
