"""The text of `prove`: a few lines for each theorem, as soon as it is decided, that fit the terminal."""

import shutil
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any

from topocert.verify.claims.answers import ProofSummary
from topocert.verify.lean_steps import is_proved_in_lean
from topocert.verify.result import Result, printable

_WIDEST = 100
_INDENT = " " * len("REFUTED  ")


def _wrapped(line: str) -> list[str]:
    """No word is broken, so that a name or a path can be copied."""
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    deeper = " " * (len(line) - len(line.lstrip())) + "  " if line.startswith(" ") else _INDENT
    return textwrap.wrap(
        printable(line), width, subsequent_indent=deeper, break_long_words=False, break_on_hyphens=False
    )


class _Summary(ProofSummary):
    def to_text(self, whole_assumptions: bool = False) -> str:
        lines = super().to_text(whole_assumptions).split("\n")
        return "\n".join(part for line in lines for part in _wrapped(line))


class TheoremList:
    """`main` names the theorems to show if they hold, each with its scope in words. None shows all in full.

    The lines go to `say`, or else into the summary.
    """

    def __init__(self, main: Mapping[str, str | None] | None, say: Callable[[str], None] | None) -> None:
        self._main, self._say = main, say
        self._kept: list[str] = []
        self._left_out = 0

    def add(self, result: Result) -> None:
        first = str(result).partition("\n")[0]
        if not result:
            notes = [*result.details, result.reason]
        elif self._main is None:
            notes = [f"for {result.scope}", *result.assumptions]
        elif result.name and result.name in self._main:
            is_written = not all(map(is_proved_in_lean, result.assumptions))
            remarks = [self._main[result.name], "with a written step" if is_written else None]
            first, notes = first + (f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""), []
        else:
            self._left_out += 1
            return
        for line in (first, *(_INDENT + note for note in notes if note)):
            if self._say:
                for part in _wrapped(line):
                    self._say(part)
            else:
                self._kept.append(line)

    def summary(self, result: Result) -> Result:
        details = list(self._kept)
        if self._main is not None:
            more = f"Also proved: {self._left_out} more. " * bool(self._left_out)
            details.append(f"{more}--lemmas lists every theorem, with its exact scope and its written steps.")
        # With no details, a result would list its parts again.
        details = details or ["Each theorem is listed above."]
        given: dict[str, Any] = {
            field.name: getattr(result, field.name) for field in fields(result) if field.init
        }
        return replace(_Summary(**given), details=tuple(details))
