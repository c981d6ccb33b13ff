"""Run a theorem as a Hypothesis property. No verdict rests on this."""

from typing import Any

import hypothesis
from hypothesis import strategies as st

from topocert.verify.runtime.errors import InputError
from topocert.verify.smt.domains import Domain, Functions, FunctionTable, NumberRange, Tuples
from topocert.verify.theorems import trial
from topocert.verify.theorems.theorem import Proposition


def _strategy(domain: Domain, radius: int | None) -> st.SearchStrategy[Any]:
    """With a radius, numbers lie that near to the one that is nearest to 0."""
    match domain:
        case NumberRange(is_bool=True):
            return st.booleans()
        case NumberRange(low, high) if radius is not None:
            centre = max(low, min(0, high))
            return st.integers(max(centre - radius // 4, low), min(centre + radius, high))
        case NumberRange(low, high):
            return st.integers(*(end if type(end) is int else None for end in (low, high)))
        case Tuples(parts):
            return st.tuples(*(_strategy(part, radius) for part in parts)).map(domain.of)
        case Functions(_, result):
            return st.functions(like=lambda *_: None, returns=_strategy(result, radius), pure=True).map(
                FunctionTable
            )
    raise AssertionError(domain)


def sample(theorem: Proposition, examples: int) -> None:
    listed = {name: st.sampled_from(values) for name, values in theorem.allowed_cases.items() if values}

    def within(radius: int | None) -> Any:
        free = {name: _strategy(domain, radius) for name, domain in theorem.domains.items()}
        return st.fixed_dictionaries(free | listed)

    # Assumptions that tie arguments together are met far more often by small ones.
    @hypothesis.given(st.one_of(*map(within, (2, 6, 40, None))))
    @hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        derandomize=True,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def property_holds(arguments: dict[str, Any]) -> None:
        outcome = trial.run(theorem, arguments)
        hypothesis.assume(outcome.admitted)
        if outcome.failure:
            raise AssertionError(f"{theorem.name} {outcome.failure} for {trial.shown(arguments)}")

    try:
        property_holds()
    except hypothesis.errors.Unsatisfiable:
        raise InputError(
            f"Hypothesis found no arguments that meet the assumptions of {theorem.name}"
        ) from None
