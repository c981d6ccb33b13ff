"""What every counterexample is: a typed value, with its JSON and its words."""

from abc import ABC, abstractmethod
from typing import Any


class Counterexample(ABC):
    """Why a claim is false."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """What `Result.counterexample` and `--json` give. The key `kind` tells the kinds apart."""

    @abstractmethod
    def words(self) -> tuple[str, ...]:
        """Lines for a person, in the user's own node names."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: _portable(value) for name, value in vars(self).items()}


def _portable(value: Any) -> Any:
    """A node may be an object of the user's, which another process cannot rebuild. Its text serves as well."""
    is_known = type(value).__module__.partition(".")[0] in ("builtins", "numpy", "topocert")
    if isinstance(value, tuple):
        parts = map(_portable, value)
        return value._make(parts) if is_known and hasattr(value, "_make") else tuple(parts)
    return value if is_known else str(value)
