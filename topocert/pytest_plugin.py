"""Let pytest collect theorems. Each becomes two tests: a proof by z3, and a Hypothesis property."""

import sys
from typing import Any

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, name: str, obj: object) -> list[pytest.Function] | None:
    """A theorem is collected if it is named as a test, or if its module has no tests but its own theorems."""
    module = sys.modules.get("topocert.verify.theorem")  # If it is not loaded, there are no theorems.
    if module is None or not isinstance(obj, module.Theorem):
        return None
    theorem: Any = obj
    has_tests = any(collector.funcnamefilter(n) or collector.classnamefilter(n) for n in vars(collector.obj))
    if not collector.funcnamefilter(name) and (
        has_tests or theorem.function.__globals__ is not vars(collector.obj)
    ):
        return []

    def proof() -> None:
        if not (result := theorem.prove()):
            pytest.fail(str(result), pytrace=False)

    def sample() -> None:
        theorem.test()

    checks = {"smt": proof, "hypothesis": sample}
    return [
        pytest.Function.from_parent(collector, name=f"{name}[{way}]", callobj=check)
        for way, check in checks.items()
    ]
