"""What every counterexample is: a typed value, with its JSON and its words."""

from abc import ABC, abstractmethod
from typing import Any


class Counterexample(ABC):
    """Why a claim is false. It holds only plain data, so that it can be sent between processes."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """What `Result.counterexample` and `--json` give. The key `kind` tells the kinds apart."""

    @abstractmethod
    def words(self) -> tuple[str, ...]:
        """Lines for a person, in the user's own node names."""
