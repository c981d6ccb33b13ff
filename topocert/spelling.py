"""The error for a word that names nothing, with the nearest word that does."""

from collections.abc import Iterable

from topocert.verify.runtime.errors import InputError


def unknown_word(kind: str, word: str, known: Iterable[str]) -> InputError:
    """An error that offers the nearest match."""
    import difflib

    choices = list(known)
    nearest = difflib.get_close_matches(word.lower(), choices, 1, 0.5)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from {', '.join(choices) or 'nothing'}."
    return InputError(f"unknown {kind} '{word}'. {hint}")
