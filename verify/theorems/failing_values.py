"""The counterexample of a theorem or of a paper's claim: values for which it is false."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from topocert.verify.counterexample import Counterexample


@dataclass(frozen=True)
class FailingValues(Counterexample):
    values: Mapping[str, Any]
    """By name, as JSON."""
    why: str
    smallest: bool | None = None
    """Whether it is known that no smaller arguments fail. Only a theorem says."""

    def argument(self, name: str) -> Any:
        """The integer, or the tuple of integers, that a theorem was given."""
        value = self.values[name]
        return tuple(value) if isinstance(value, list) else value

    def to_json(self) -> dict[str, Any]:
        known = {} if self.smallest is None else {"smallest": self.smallest}
        return {"kind": "values", "values": dict(self.values), **known}

    def words(self) -> tuple[str, ...]:
        return (self.why,)
