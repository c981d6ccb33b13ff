"""The SAT solver CaDiCaL, made to keep to the time limit and to Ctrl-C, and to prove each "unsatisfiable"."""

import os
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

from topocert.verify.runtime.drat import refutes
from topocert.verify.runtime.limits import check_time

MAX_PROOF_BYTES = 2**30


class NoProof(Exception):
    """The solver has no proof that can be accepted. Whoever catches this leaves the question open."""


class Solver:
    """CaDiCaL, and our own record of the clauses, against which its proofs are checked."""

    def __init__(self, cadical: Any) -> None:
        self._cadical = cadical
        self._proof = cadical.prfile
        self._given = array("i")

    def add(self, clauses: Iterable[list[int]]) -> None:
        rest = iter(clauses)
        while batch := list(islice(rest, 10_000)):
            check_time()
            self._cadical.append_formula(batch)
            for clause in batch if self._proof else ():
                self._given.fromlist(clause)
                self._given.append(0)

    def satisfiable(self, assumed: Iterable[int] = (), patience: int | None = None) -> bool | None:
        """Whether the clauses and the assumed literals can all hold. None if `patience` conflicts pass first.

        False always has a checked proof. A solver that keeps no proof answers None in its place.
        """
        literals = list(assumed)
        if (answer := self._answer(literals, patience)) is not False:
            return answer
        if not self._proof:
            return None
        from pysolvers import flushpr

        # The solver's own get_proof would turn it all into text, slowly and with no time limit.
        flushpr(self._cadical.prfp)
        self._proof.seek(0)
        proved = refutes(self._proof, self._given + array("i", [n for one in literals for n in (one, 0)]))
        self._proof.seek(0, os.SEEK_END)
        if not proved:
            raise NoProof("The SAT solver finds no solution, but its proof of that fails the check.")
        return False

    def solution(self) -> list[int]:
        """The true literals, after an answer of True."""
        return list(self._cadical.get_model())

    def _answer(self, assumed: list[int], patience: int | None) -> bool | None:
        """CaDiCaL cannot be given a time limit, so it is run for a few conflicts at a time."""
        spent, conflicts = 0, 100
        while patience is None or spent < patience:
            check_time()
            if self._proof and os.fstat(self._proof.fileno()).st_size > MAX_PROOF_BYTES:
                raise NoProof(f"The SAT solver's proof has passed the limit of {MAX_PROOF_BYTES:,} bytes.")
            began = time.monotonic()
            self._cadical.conf_budget(conflicts)
            # On the main thread python-sat takes over Ctrl-C, and once it has been pressed never gives it back.
            with ThreadPoolExecutor(1) as elsewhere:
                answer = elsewhere.submit(self._cadical.solve_limited, assumed).result()
            if answer is not None:
                return bool(answer)
            spent += conflicts
            # A search with a patience must not depend on the clock, so that it gives the same answer each time.
            if patience is None:
                conflicts = conflicts * 2 if time.monotonic() - began < 0.1 else max(conflicts // 2, 100)
        return None


@contextmanager
def sat_solver(clauses: Iterable[list[int]], with_proof: bool = True) -> Iterator[Solver]:
    """A solver that holds the clauses. A search that has no use for "unsatisfiable" can spare the proof."""
    from pysat.solvers import Cadical195

    with Cadical195(with_proof=with_proof) as cadical:
        solver = Solver(cadical)
        solver.add(clauses)
        yield solver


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
