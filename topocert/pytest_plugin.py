"""Let pytest collect theorems. Each becomes two tests: a proof by z3, and a Hypothesis property."""

import sys
from collections.abc import Generator
from typing import Any

import pytest

from topocert.verify.functions.declared import collecting

_MADE = pytest.StashKey[list[Any]]()


def _is_theorem(value: object) -> bool:
    module = sys.modules.get("topocert.proofs.theorem")  # If it is not loaded, there are no theorems.
    return module is not None and issubclass(type(value), module.Theorem)


@pytest.hookimpl(wrapper=True)
def pytest_collection(session: pytest.Session) -> Generator[None, object, object]:
    """A module runs only once, and that may be when another imports it."""
    with collecting() as session.stash[_MADE]:
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, name: str, obj: object) -> list[pytest.Function] | None:
    """A theorem that is named as a test is collected where it stands, with the marks of its class."""
    if not _is_theorem(obj):
        return None
    return _tests(collector, name, obj) if collector.funcnamefilter(name) else []


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, Any]:
    """Adds the other theorems that a module makes, wherever it keeps them."""
    with collecting() as made:
        report = yield
    if (
        type(collector) is not pytest.Module
        or not report.passed
        or not getattr(collector.obj, "__test__", True)
    ):
        return report
    names = vars(collector.obj)
    earlier = filter(_is_theorem, collector.session.stash.get(_MADE, []))
    theorems: list[Any] = [
        *filter(_is_theorem, made),
        *(one for one in earlier if one.function.__globals__ is names),
    ]
    if not theorems:
        return report
    from topocert.proofs.library import by_name

    classes = [node.obj for node in report.result if isinstance(node, pytest.Class)]
    holders = [collector.obj, *(base for kind in classes for base in kind.__mro__)]
    tests = [
        value for one in holders for name, value in vars(one).items() if collector.istestfunction(value, name)
    ]
    # Beside ordinary tests a theorem may be their subject, and false on purpose.
    has_tests = not all(map(_is_theorem, tests))
    for name, theorem in by_name(one for one in theorems if not any(one is test for test in tests)).items():
        items = _tests(collector, name, theorem)
        if has_tests and not any(map(collector.funcnamefilter, (name, theorem.function.__name__))):
            collector.config.hook.pytest_deselected(items=items)
        else:
            report.result += items
    return report


def _tests(collector: Any, name: str, theorem: Any) -> list[pytest.Function]:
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
