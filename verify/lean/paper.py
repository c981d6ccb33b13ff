"""What a paper asks of Lean: the functions to print, and the results that its theorems establish."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from topocert.verify.lean.printer import Printer
from topocert.verify.lean.types import Type


@dataclass(frozen=True)
class LeanResult:
    name: str
    statement: str
    scope: str
    """The sizes, in words that can follow "for"."""
    theorems: tuple[str, ...]
    """Their full names in Lean. Together they say what the statement says."""


@dataclass(frozen=True)
class Function:
    """A function to print, with the types of its arguments."""

    function: Callable[..., Any]
    types: tuple[Type, ...]
    name: str | None = None
    """In Lean, where it is not to be the function's own."""


@dataclass(frozen=True)
class LeanPaper:
    folder: str
    """Its results are proved in <folder>/Theorems.lean, about the definitions in Printed/<folder>.lean."""
    functions: tuple[Function, ...]
    results: tuple[LeanResult, ...]

    def printed(self) -> str:
        """The text of Printed/<folder>.lean, from the functions as they are now."""
        printer = Printer(f"Printed.{self.folder}", accepts_arrays=True)
        for one in self.functions:
            printer.add(one.function, one.types, name=one.name)
        warning = (
            "-- Printed from the Python functions by `python -m topocert.proofs.lean_papers`. Do not edit."
        )
        return f"{warning}\nimport Python\n\n{printer.text()}"
