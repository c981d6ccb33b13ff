"""The results that a check can make for itself, by comparing what it computed with what a paper states."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from topocert.verify.network import is_integer
from topocert.verify.result import Result, Verdict
from topocert.verify.theorems.failing_values import FailingValues

_EQUAL = Result("the computed value is the stated one", Verdict.HOLDS)


def fails(why: str, values: Mapping[str, Any]) -> Result:
    """A refutation, with the values that show it."""
    return Result(why, Verdict.REFUTED, failure=FailingValues(as_json(values), why))


def equal(computed: Any, stated: Any) -> Result:
    """Holds if the two are equal. A refutation shows both."""
    # numpy would stretch one array to the shape of the other.
    computed, stated = (one.tolist() if isinstance(one, np.ndarray) else one for one in (computed, stated))
    if computed == stated:
        return _EQUAL
    values = {"computed": computed, "stated": stated}
    if isinstance(computed, Mapping) and isinstance(stated, Mapping) and computed.keys() == stated.keys():
        wrong = [key for key in computed if computed[key] != stated[key]]
        computed, stated = (" and ".join(f"{key} {row[key]}" for key in wrong) for row in (computed, stated))
    return fails(f"computed {computed}, stated {stated}", values)


def equal_given(source: Result, computed: Any, stated: Any) -> Result:
    """Like `equal`, for a value computed from the facts of a result. It is no surer or wider than that result."""
    if not source:
        return source
    compared = replace(equal(computed, stated), scope=source.scope, method=source.method)
    return compared.assuming(*source.assumptions)


def is_refuted(result: Result) -> Result:
    """Holds if the result is a refutation, within its scope. An unknown stays unknown."""
    if result.verdict is Verdict.UNKNOWN:
        return result
    compared = replace(equal(result.verdict, Verdict.REFUTED), scope=result.scope, method=result.method)
    return compared.assuming(*result.assumptions)


def as_json(value: Any) -> Any:
    """Numbers, text, lists and mappings as they are, and anything else as text."""
    if isinstance(value, Mapping):
        return {str(key): as_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_json(part) for part in value]
    if is_integer(value):
        return int(value)
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value if is_finite or isinstance(value, bool | str | None) else str(value)
