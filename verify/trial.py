"""Run a theorem in plain Python: on given arguments, on all small ones, or on random ones."""

import itertools
import math
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from topocert.verify.errors import InputError
from topocert.verify.limits import OutOfTime, tracked
from topocert.verify.network import plain
from topocert.verify.result import Result, Verdict
from topocert.verify.smt.domains import Functions, Numbers, Table, variables
from topocert.verify.smt.values import leaves
from topocert.verify.theorem import Rejected, Theorem

MAX_RUNS = 20_000


class Outcome(NamedTuple):
    admitted: bool
    """Whether no assumption turned the arguments away."""
    failure: str | None = None


def run(theorem: Theorem, arguments: Mapping[str, Any]) -> Outcome:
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
    theorem: Theorem, arguments: Mapping[str, Any], failure: str, method: str, smallest: bool
) -> Result:
    def as_json(value: Any) -> Any:
        if isinstance(value, Table):
            return [[as_json(given), as_json(answer)] for given, answer in value.seen.items()]
        return (
            list(map(as_json, value))
            if isinstance(value, tuple)
            else value
            if type(value) is bool
            else plain(value)
        )

    values = {name: as_json(value) for name, value in arguments.items()}
    note = "No smaller arguments fail." if smallest else "Smaller arguments may fail too."
    return Result(
        theorem.claim,
        Verdict.REFUTED,
        "these arguments",
        method,
        counterexample={"kind": "values", "values": values, "smallest": smallest},
        name=theorem.name,
        details=(f"It {failure} for {shown(arguments)}.", f"Replayed in Python. {note}"),
    )


def _count(theorem: Theorem, radius: int) -> int:
    parts = [
        v.label
        for name, d in theorem.domains.items()
        for v in variables(getattr(d, "result", d).unknown(name))
    ]
    return math.prod(len(Numbers(s.low, s.high, s.is_bool).small(radius)) for s in parts)


def exhaust(theorem: Theorem, most: int = MAX_RUNS) -> Result:
    """Try every argument within some distance of 0, smallest first. Functions are tried only as constants."""
    radius, step = 0, 1 << most.bit_length()
    while step := step // 2:
        radius += step * (_count(theorem, radius + step) <= most)
    columns = {name: domain.small(radius) for name, domain in theorem.domains.items()}
    rows = [dict(zip(columns, row, strict=True)) for row in itertools.product(*columns.values())]
    functions = any(isinstance(domain, Functions) for domain in theorem.domains.values())
    complete = not functions and _count(theorem, radius) == _count(theorem, radius + 1)
    admitted = 0
    for arguments in tracked(sorted(rows, key=size), len(rows), f"Running {theorem.name}"):
        outcome = run(theorem, arguments)
        if outcome.failure:
            least = not functions and (complete or size(arguments) <= radius + 1)
            return refutation(theorem, arguments, outcome.failure, "exhaustive", least)
        admitted += outcome.admitted
    if complete and not admitted:
        raise InputError(f"no arguments meet the assumptions of the theorem {theorem.name}")
    return Result(
        theorem.claim,
        Verdict.HOLDS if complete else Verdict.UNKNOWN,
        "all arguments that its annotations and assumptions allow"
        if complete
        else f"arguments within {radius} of the least",
        assumptions=tuple(f"written argument: {step}" for step in theorem.written),
        facts={"runs": admitted},
        reason=None
        if complete
        else f"It is true for {admitted:,} small arguments, which are not all of them.",
        name=theorem.name,
    )


def sample(theorem: Theorem, examples: int) -> None:
    import hypothesis
    from hypothesis import strategies

    def within(radius: int | None) -> Any:
        free = {name: domain.strategy(radius) for name, domain in theorem.domains.items()}
        listed = {
            name: [v for v in values if theorem.domains[name].has(v)]
            for name, values in theorem.cases.items()
        }
        return strategies.fixed_dictionaries(
            free | {n: strategies.sampled_from(v) for n, v in listed.items() if v}
        )

    # Assumptions that tie arguments together are met far more often by small ones.
    @hypothesis.given(strategies.one_of(*map(within, (2, 6, 40, None))))
    @hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        derandomize=True,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def property_holds(arguments: dict[str, Any]) -> None:
        outcome = run(theorem, arguments)
        hypothesis.assume(outcome.admitted)
        if outcome.failure:
            raise AssertionError(f"{theorem.name} {outcome.failure} for {shown(arguments)}")

    try:
        property_holds()
    except hypothesis.errors.Unsatisfiable:
        raise InputError(
            f"Hypothesis found no arguments that meet the assumptions of {theorem.name}"
        ) from None
