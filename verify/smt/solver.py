"""Ask z3. It reads the very text that is exported, so another solver can be asked the same question."""

import math
import queue
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from topocert.verify.runtime.limits import OutOfTime, seconds_left
from topocert.verify.smt.encode import Script, encode
from topocert.verify.smt.terms import Expr, Symbol, evaluate

DEFAULT_SECONDS = 120.0
"""For one question, where no time limit is set."""
_HEAD_START = 1.5
_SECONDS_TO_STOP = 2.0
"""An interrupted solver that takes longer is left behind."""


class Undecided(OutOfTime):
    """The solver gave no answer."""

    def __init__(self, script: Script, why: str) -> None:
        super().__init__(why)
        self.script, self.why = script, why

    def reason(self) -> str:
        """Save the question, and say where."""
        saved = self.script.save(Path(tempfile.gettempdir()), "topocert-unknown")
        return f"The solver gave no answer ({self.why}). Its question is saved in {saved}"


class Solution:
    """Values for the unknowns. `model[term]` is a term's value."""

    def __init__(self, script: Script, model: Any) -> None:
        declared = {declaration.name(): declaration for declaration in model.decls()}
        self._model, self._signed = model, script.signed
        self._declared = {symbol: declared.get(name) for symbol, name in script.names.items()}

    def __getitem__(self, term: Expr) -> int:
        return evaluate(term, self.lookup)

    def lookup(self, symbol: Symbol, *arguments: int) -> int:
        import z3

        value: Any = 0
        if (declaration := self._declared.get(symbol)) is not None:
            given = (declaration.domain(i).cast(argument) for i, argument in enumerate(arguments))
            found = self._model.eval(declaration(*given), model_completion=True)
            if symbol.is_bool:
                value = z3.is_true(found)
            else:
                value = found.as_signed_long() if symbol in self._signed else found.as_long()
        return bool(value) if symbol.is_bool else int(max(symbol.low, min(value, symbol.high)))


def solve(facts: Sequence[Expr], seconds: float | None = None) -> Solution | None:
    """Values that make all the facts true, or None if there are none. Raises Undecided or Untranslatable."""
    return decide(encode(facts), seconds)


def decide(script: Script, seconds: float | None = None) -> Solution | None:
    """z3 works in other threads, so that this one keeps the time and still hears Ctrl-C."""
    import z3

    left = seconds_left()
    end = time.monotonic() + min(left, seconds or (DEFAULT_SECONDS if left == math.inf else left))
    waiting, why = _solvers(script.logic), "timeout"
    running: list[Any] = []
    finished: queue.SimpleQueue[tuple[Any, Any]] = queue.SimpleQueue()
    try:
        while (waiting or running) and time.monotonic() < end:
            if waiting:
                running.append(solver := waiting.pop(0)())
                solver.set(ctrl_c=False)
                solver.from_string(script.text)
                threading.Thread(target=_check, args=(solver, finished), daemon=True).start()
            with suppress(queue.Empty):
                patience = min(end - time.monotonic(), _HEAD_START if waiting else 3600)
                solver, answer = finished.get(timeout=max(patience, 0))
                running.remove(solver)
                if answer in (z3.sat, z3.unsat):
                    return Solution(script, solver.model()) if answer == z3.sat else None
                why = solver.reason_unknown()
        raise Undecided(script, "timeout" if running else why)
    finally:
        _stop(running, finished)


def _solvers(logic: str) -> list[Callable[[], Any]]:
    """The ways to set up z3, best first. On integers no one way always ends soon, so they race.

    Each has a context of its own, which makes its work independent of earlier questions.
    """
    import z3

    def by_tactics() -> Any:
        return z3.SolverFor(logic, ctx=z3.Context())

    def direct(**options: int) -> Any:
        solver = z3.SimpleSolver(ctx=z3.Context())
        solver.set(**options)
        return solver

    if "BV" in logic:
        return [by_tactics]
    return [direct, by_tactics] if "NIA" in logic else [partial(direct, **{"arith.solver": 2}), direct]


def _check(solver: Any, finished: "queue.SimpleQueue[tuple[Any, Any]]") -> None:
    import z3

    answer = z3.unknown
    with suppress(z3.Z3Exception):  # such as running out of memory
        answer = solver.check()
    finished.put((solver, answer))


def _stop(running: list[Any], finished: "queue.SimpleQueue[tuple[Any, Any]]") -> None:
    end = time.monotonic() + _SECONDS_TO_STOP
    while running and time.monotonic() < end:
        for solver in running:
            solver.ctx.interrupt()
        with suppress(queue.Empty):
            running.remove(finished.get(timeout=0.01)[0])
