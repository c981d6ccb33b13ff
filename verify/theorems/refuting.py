"""Ask z3 for arguments on which Python then runs a theorem. This can refute one, but never prove it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from topocert.verify.result import Result
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.smt.domains import value_in, variables
from topocert.verify.smt.solver import Solution, Undecided, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, absolute, add, le
from topocert.verify.smt.values import is_number, leaves
from topocert.verify.theorems import trial
from topocert.verify.theorems.obligations import TranslatedTheorem, cases
from topocert.verify.theorems.theorem import Proposition

SHRINK_SECONDS = 20.0


class ProofGap(Exception):
    """The proof has a gap, which the message names."""


def run_once(theorem: Proposition, statements: Sequence[TranslatedTheorem], shrink: bool) -> Result | None:
    """None if it is true for some arguments that meet its assumptions. If none meet them, it says nothing."""
    for statement in statements:
        # The assumptions may call a hidden function, which the solver must then see after all.
        for reveal in (False, True) if theorem.hide else (False,):
            shown = _bare(statement) if reveal else statement
            if not (model := _modest(shown, shown.admissible())):
                break
            arguments = _arguments(shown, model)
            outcome = trial.run(theorem, arguments)
            if outcome.failure:
                return refute(shown, model, shrink)
            if outcome.admitted:
                return None
        else:
            raise ProofGap(f"Python and the formula disagree on the assumptions at {trial.shown(arguments)}.")
    raise trial.vacuous(theorem)


def refute(statement: TranslatedTheorem, model: Solution, shrink: bool) -> Result:
    """From a model of an obligation. Raises ProofGap unless Python finds the theorem false."""
    theorem, arguments = statement.theorem, _arguments(statement, model)
    failure = trial.run(theorem, arguments).failure
    if not failure and (theorem.hide or theorem.decreases):
        # The solver may have given a hidden function values that it does not have.
        with suppress(OutOfTime, Untranslatable), time_limit(SHRINK_SECONDS):
            arguments, failure = next(_failures(_bare(statement), None), (arguments, None))
    if not failure:
        cause = (
            "its lemmas say too little about what is hidden"
            if theorem.hide
            else "a generator may fault on an item that is never read"
        )
        raise ProofGap(f"The proof fails at {trial.shown(arguments)}, where Python finds no fault: {cause}.")
    smallest = False
    if shrink:
        with suppress(OutOfTime, Untranslatable, ProofGap), time_limit(SHRINK_SECONDS):
            for fixed in cases(theorem):
                if trial.size(fixed) < (size := trial.size(arguments)):
                    for found in _smaller(TranslatedTheorem(theorem, fixed, rules=False).translate(), size):
                        arguments, failure = found
            general = TranslatedTheorem(theorem, {}, rules=False)
            smallest = not theorem.cases or solve(general.uncovered().facts) is None
    return trial.refutation(theorem, arguments, failure, "smt", smallest)


def _bare(statement: TranslatedTheorem) -> TranslatedTheorem:
    fixed = {name: statement.arguments[name] for name in statement.theorem.cases}
    return TranslatedTheorem(statement.theorem, fixed, rules=False).translate()


def _arguments(statement: TranslatedTheorem, model: Solution) -> dict[str, Any]:
    return {name: value_in(model.lookup, value) for name, value in statement.arguments.items()}


def _size(statement: TranslatedTheorem) -> Expr:
    numbers = filter(is_number, leaves(tuple(statement.arguments.values())))
    return reduce(add, map(absolute, numbers), 0)


def _at_most(statement: TranslatedTheorem, most: int) -> list[Expr]:
    each = [v for v in variables(tuple(statement.arguments.values())) if not v.is_bool]
    return [le(_size(statement), most), *(le(v, most) for v in each), *(le(-most, v) for v in each)]


def _modest(statement: TranslatedTheorem, facts: list[Expr]) -> Solution | None:
    """A model, and a small one if that is easy, since Python will run on it."""
    with suppress(Undecided):
        if model := solve([*facts, *_at_most(statement, 100)], 2):
            return model
    return solve(facts)


def _failures(statement: TranslatedTheorem, most: int | None) -> Iterator[tuple[dict[str, Any], str]]:
    """Failing arguments, if there are any up to this size."""
    for obligation in statement.obligations():
        if model := solve([*obligation.facts, *([] if most is None else _at_most(statement, most))]):
            arguments = _arguments(statement, model)
            failure = not obligation.limits and trial.run(statement.theorem, arguments).failure
            if not failure:
                raise ProofGap("The solver's arguments do not fail in Python.")
            yield arguments, failure


def _smaller(statement: TranslatedTheorem, size: int) -> Iterator[tuple[dict[str, Any], str]]:
    """Ever smaller failing arguments below this size. The last are the smallest."""
    clear, most = -1, size - 1
    while clear + 1 < size:
        if found := next(_failures(statement, most), None):
            size = trial.size(found[0])
            yield found
        else:
            clear = most
        most = min((clear + size) // 2, max(clear, 2) ** 2)
