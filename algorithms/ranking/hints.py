"""The parts of a witness that a user gives: --rank, --distance and --invariant."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from topocert.verify.functions.user_function import UserFunction
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import State

ARGUMENTS: Mapping[str, tuple[str, ...]] = {
    "rank": ("node", "next", "vc", "header"),
    "distance": ("node", "dst", "header"),
    "invariant": State._fields,
}
"""What each may read, besides the network's parameters."""


class Hints(NamedTuple):
    rank: UserFunction | None = None
    distance: UserFunction | None = None
    invariant: UserFunction | None = None

    def given(self) -> dict[str, UserFunction]:
        return {part: function for part, function in self._asdict().items() if function}

    @property
    def words(self) -> str:
        return " and ".join(f"the {part} {function.name}" for part, function in self.given().items())

    def failed(self, why: str) -> str:
        return f"No proof was found with {self.words}. {why}"


def noted(result: Result, note: str) -> Result:
    """A verdict that was reached without the hints, with why. If it is unknown, that is the first reason."""
    if result.verdict is Verdict.UNKNOWN:
        return replace(result, reason=f"{note} {result.reason or ''}".strip())
    return replace(result, details=(*result.details, note))


NO_HINTS = Hints()
