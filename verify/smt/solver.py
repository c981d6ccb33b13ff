"""Ask z3. It reads the very text that is exported, so another solver can be asked the same question."""

import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topocert.verify.limits import OutOfTime, seconds_left
from topocert.verify.smt.encode import Script, encode
from topocert.verify.smt.terms import Expr, Symbol, evaluate

DEFAULT_SECONDS = 120.0
"""For one question, where no time limit is set."""
_PATIENCE = 200
"""Hundredths of a second in which an interrupted solver may stop, before it is left behind."""


class Undecided(OutOfTime):
    """The solver gave no answer."""

    def __init__(self, script: Script, why: str) -> None:
        super().__init__(why)
        self.script, self.why = script, why

    def reason(self) -> str:
        """Save the question, and say where."""
        saved = self.script.save(Path(tempfile.gettempdir()), "topocert-unknown")
        return f"The solver gave no answer ({self.why}). Its question is saved in {saved}"


class Model:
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


def solve(facts: Sequence[Expr], seconds: float | None = None) -> Model | None:
    """Values that make all the facts true, or None if there are none. Raises Undecided or Untranslatable."""
    return decide(encode(facts), seconds)


def decide(script: Script, seconds: float | None = None) -> Model | None:
    import z3

    left = seconds_left()
    allowed = min(left, seconds or (DEFAULT_SECONDS if left == float("inf") else left))
    if allowed <= 0:
        raise Undecided(script, "timeout")
    # A context of its own makes the answer, and the time that it takes, independent of earlier questions.
    context = z3.Context()
    solver = z3.SolverFor(script.logic, ctx=context) if "BV" in script.logic else z3.SimpleSolver(ctx=context)
    solver.set(ctrl_c=False)
    solver.from_string(script.text)
    # z3 works in a thread, so that this one still hears Ctrl-C and keeps the time.
    answers: list[Any] = []
    worker = threading.Thread(target=lambda: answers.append(solver.check()), daemon=True)
    worker.start()
    try:
        worker.join(min(allowed, threading.TIMEOUT_MAX))
        in_time = bool(answers)
    finally:
        for _ in range(_PATIENCE):
            if not answers:
                context.interrupt()
                time.sleep(0.01)
    if not in_time or answers[0] == z3.unknown:
        raise Undecided(script, solver.reason_unknown() if in_time else "timeout")
    return Model(script, solver.model()) if answers[0] == z3.sat else None
