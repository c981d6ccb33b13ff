"""The list that `prove` prints: each theorem, with its scope or else what went wrong."""

from dataclasses import replace

from topocert.verify.result import Result


def listed(summary: Result) -> Result:
    """The summary of `prove`, with the list as its text."""
    return replace(summary, details=tuple(line for result in summary.results for line in _lines(result)))


def _lines(result: Result) -> list[str]:
    notes = [f"for {result.scope}", *result.assumptions] if result else [*result.details, result.reason]
    return [str(result).partition("\n")[0], *(f"           {note}" for note in notes if note)]
