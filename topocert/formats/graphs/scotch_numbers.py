"""What Scotch's files are made of: whole numbers, among which line ends mean nothing."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.threads import in_order

TOO_BIG = 10**18
_WORD = re.compile(r"[^ \t\n]+")
_PIECE = re.compile(r"(?s).{1,1000000}\S*")
"""A large file is read in pieces, which the cores share."""


class Numbers:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.values: Ints = np.concatenate(list(in_order(self._read, _PIECE.finditer(text))))
        if self.values.max() >= TOO_BIG:
            raise self.error(int(self.values.argmax()), "a number has more than 18 digits")

    def _read(self, piece: re.Match[str]) -> Ints:
        data = piece[0].encode()
        if data.translate(None, b"0123456789 \t\n"):
            word = next(w for w in _WORD.finditer(self.text, piece.start()) if w[0].strip("0123456789"))
            what = f"expected a whole number, not {quoted(word[0])}"
            raise bad_line(self.path, line_at(self.text, word.start()), what)
        # numpy would find a number in mere spaces.
        return np.fromstring(data.strip(), np.int64, sep=" ")

    def error(self, place: int, what: str) -> InputError:
        """A complaint about the number at this place, or past the last, about the end of the file."""
        found = next(islice(_WORD.finditer(self.text), place, None), None)
        return bad_line(
            self.path, line_at(self.text, found.start() if found else len(self.text.rstrip())), what
        )

    def refuse(self, wrong: Flags, place: Callable[[int], Any], what: Callable[[int], str]) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            raise self.error(int(place(first)), what(first))


def repeats(values: Ints) -> Flags:
    """Where a value has come before."""
    order = np.argsort(values, kind="stable")
    again = np.zeros(len(values), bool)
    again[order[1:]] = values[order[1:]] == values[order[:-1]]
    return again


def places_in(names: Sequence[int], wanted: Ints) -> Ints:
    """Where each wanted name is, or NONE. No name is negative."""
    if isinstance(names, range):
        if names.start == 0 and wanted.max(initial=0) < names.stop:
            return wanted
        places = wanted - names.start
        places[(wanted < names.start) | (wanted >= min(names.stop, TOO_BIG))] = NONE
        return places
    known = np.array(names, np.int64)
    order = np.argsort(known)
    found = order[np.searchsorted(known[order], wanted).clip(max=len(known) - 1)]
    return np.where(known[found] == wanted, found, NONE)
