"""Run a theorem in plain Python: on given arguments, or on all small ones."""

import itertools
import math
import traceback
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from topocert.verify.functions.hidden_inputs import random_source
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, tracked
from topocert.verify.smt.domains import FunctionTable, value_in, variables
from topocert.verify.smt.values import Arbitrary, leaves
from topocert.verify.theorems.failing_values import FailingValues
from topocert.verify.theorems.scope import annotated, completed
from topocert.verify.theorems.theorem import Proposition, Rejected

MAX_RUNS = 2**20
"""A theorem with no more arguments than this is run on them all."""
SMALL_RUNS = 20_000


class Outcome(NamedTuple):
    admitted: bool
    """Whether no assumption turned the arguments away."""
    failure: str | None = None


def run(theorem: Proposition, arguments: Mapping[str, Any]) -> Outcome:
    try:
        answer = theorem.function(**arguments)
    except Rejected:
        return Outcome(False)
    except OutOfTime:
        raise
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        said = f" ({error})" if str(error) else ""
        return Outcome(
            True, f"raises {type(error).__name__}{said} in {Path(frame.filename).name}, line {frame.lineno}"
        )
    if type(answer).__name__ != "bool":  # numpy's has this name too
        raise InputError(
            f"the theorem {theorem.name} returns {answer!r}, not True or False, for {shown(arguments)}"
        )
    return Outcome(True, None if answer else "is false")


def shown(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in arguments.items()) or "no arguments"


def size(arguments: Mapping[str, Any]) -> int:
    """The smallest counterexample is one with the least sum of absolute values."""
    return sum(abs(leaf) for leaf in leaves(tuple(arguments.values())) if isinstance(leaf, int))


def refutation(
    theorem: Proposition, arguments: Mapping[str, Any], failure: str, method: str, smallest: bool
) -> Result:
    def as_json(value: Any) -> Any:
        if isinstance(value, FunctionTable):
            return [[as_json(given), as_json(answer)] for given, answer in value.seen.items()]
        return list(map(as_json, value)) if isinstance(value, tuple) else value

    values = {name: as_json(value) for name, value in arguments.items()}
    found = FailingValues(values, f"It {failure} for {shown(arguments)}.", smallest)
    note = "No smaller arguments fail." if smallest else "Smaller arguments may fail too."
    return Result(
        theorem.claim,
        Verdict.REFUTED,
        "these arguments",
        method,
        failure=found,
        name=theorem.name,
        details=(found.why, f"Replayed in Python. {note}"),
    )


def _of_size(ranges: list[tuple[Any, Any]], total: int) -> Iterator[tuple[int, ...]]:
    """The tuples within these ranges whose absolute values add up to `total`."""
    if not ranges:
        yield from [()] * (total == 0)
        return
    (low, high), rest = ranges[0], ranges[1:]
    spare = sum(max(-a, b) for a, b in rest)
    needed = sum(max(a, -b, 0) for a, b in rest)
    for part in range(max(total - spare, low, -high, 0), min(total - needed, max(-low, high)) + 1):
        for value in dict.fromkeys((part, -part)):
            if low <= value <= high:
                yield from ((value, *others) for others in _of_size(rest, total - part))


def exhaust(theorem: Proposition) -> Result:
    """Try arguments in order of size: all, if they are few. Functions are tried only as constants."""
    unknowns = {name: domain.unknown(name) for name, domain in theorem.domains.items()}
    symbols = [leaf.label for value in unknowns.values() for leaf in variables(value)]
    ranges = [(symbol.low, symbol.high) for symbol in symbols]
    functions = any(isinstance(value, Arbitrary) for value in unknowns.values())
    count = math.prod(min(high - low + 1, MAX_RUNS + 1) for low, high in ranges)
    runs = count if count <= MAX_RUNS else SMALL_RUNS
    complete = count <= MAX_RUNS and not functions
    sizes = itertools.count(sum(max(low, -high, 0) for low, high in ranges))
    rows = itertools.islice((row for total in sizes for row in _of_size(ranges, total)), runs)
    admitted = 0
    for row in tracked(rows, runs, f"Running {theorem.name}"):
        numbers = {symbol: bool(x) if symbol.is_bool else x for symbol, x in zip(symbols, row, strict=True)}
        lookup = partial(lambda known, symbol, *_: known[symbol], numbers)
        arguments = {name: value_in(lookup, value) for name, value in unknowns.items()}
        outcome = run(theorem, arguments)
        if outcome.failure:
            return refutation(theorem, arguments, outcome.failure, "exhaustive", not functions)
        admitted += outcome.admitted
    if complete and not admitted:
        raise vacuous(theorem)
    result = partial(
        Result, theorem.claim, assumptions=theorem.assumptions, facts={"runs": admitted}, name=theorem.name
    )
    if complete and (source := random_source(theorem.function)):
        reason = f"It {source}, so one run on each argument does not show that it is always true."
        return result(Verdict.UNKNOWN, "one run on each argument", reason=reason)
    if complete:
        some = f", in the {admitted:,} of {runs:,} cases that meet its assumptions" * (admitted < runs)
        return result(Verdict.HOLDS, completed(theorem, annotated(theorem) + some))
    reason = f"It is true for the {admitted:,} that meet its assumptions, but there are more."
    return result(Verdict.UNKNOWN, f"the {runs:,} smallest arguments", reason=reason)


def vacuous(theorem: Proposition) -> InputError:
    return InputError(f"no arguments meet the assumptions of the theorem {theorem.name}, so it says nothing")
