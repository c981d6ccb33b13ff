"""Standard output and error as a shell may leave them: closed, full, or not in UTF-8."""

import codecs
import io
import os
import sys
from typing import Any, TextIO

from topocert.verify.runtime.errors import InputError

_IN_ASCII = {
    "→": "->",
    "←": "<-",
    "↔": "<->",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "−": "-",
    "–": "-",
    "—": "--",
    "…": "...",
    "′": "'",
    "²": "^2",
    "√": "sqrt ",
    "§": "sec. ",
    "†": "+",
    "⌊": "floor(",
    "⌋": ")",
    "⌈": "ceil(",
    "⌉": ")",
    "ρ": "rho",
    "γ": "gamma",
    "ℤ": "Z",
}
"""The signs that topocert writes. Other letters are escaped, so that two names never look alike."""
_SPELL_OUT = "topocert-spell-out"


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(sign) or ascii(sign)[1:-1] for sign in signs), error.end


class _Forgiving(io.FileIO):
    """Drops what cannot be written: a lost remark must not cost the verdict."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def prepare_streams() -> None:
    codecs.register_error(_SPELL_OUT, _spell_out)
    # A file that is opened later must not get the number of a closed stream, and with it that stream's text.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(io.FileIO(1, "w", closefd=False))
    sys.stdout.reconfigure(errors=_SPELL_OUT)  # type: ignore[union-attr]
    if sys.stderr is sys.__stderr__:
        file = io.BufferedWriter(_Forgiving(2, "w", closefd=False))
        stream = io.TextIOWrapper(file, sys.stdout.encoding, _SPELL_OUT, line_buffering=True)
        sys.stderr = sys.__stderr__ = stream  # type: ignore[misc]


def write_line(stream: TextIO, text: object) -> None:
    """A reader that stops early, as `head` does, changes nothing. Any other loss of the answer is an error."""
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # Python would try the rest again as it exits, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}") from error
