"""The SAT solver CaDiCaL, made to keep to the time limit and to Ctrl-C."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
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
    """Whether the solver's clauses and the assumed literals can all hold. None if `patience` conflicts pass first.

    CaDiCaL cannot be given a time limit, so it is run for a few conflicts at a time.
    """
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


def at_most(most: int, literals: Sequence[int], fresh: Callable[[], int]) -> list[list[int]]:
    """Clauses that allow at most so many of the literals to be true. `fresh` gives an unused variable."""
    if len(literals) <= most:
        return []
    counter = _sequential_counter(most, len(literals))
    named = [0, *literals, *(fresh() for _ in range(counter.nv - len(literals)))]
    return [[named[k] if k > 0 else -named[-k] for k in clause] for clause in counter.clauses]


@lru_cache(maxsize=64)
def _sequential_counter(most: int, count: int) -> Any:
    """python-sat's encoding, for the variables 1 to `count`. It too is kept off the main thread."""
    from pysat.card import CardEnc, EncType

    with ThreadPoolExecutor(1) as elsewhere:
        return elsewhere.submit(
            CardEnc.atmost, range(1, count + 1), most, encoding=EncType.seqcounter
        ).result()
