"""A user's file as text, and complaints that name the file and the line."""

import gc
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from topocert.verify.runtime.errors import InputError, refuse_above

MAX_BYTES = 2**30
MAX_TABLE_BYTES = 2**29


def bad_line(path: Path, line: int, what: str) -> InputError:
    return InputError(f"{path}, line {line}: {what}")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = str(value)
    return f"'{text}'" if len(text) <= 60 else f"'{text[:60]}…'"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def refuse_large(path: Path, size: int, limit: int) -> None:
    refuse_above(limit, size, f"{path} has {{}} bytes", "Try a smaller file.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        refuse_large(path, path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return as_text(path, read_bytes(path, limit))


def as_text(path: Path, data: bytes) -> str:
    """The text, in which every line ends in "\\n". An empty file is bad input."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise bad_line(path, line, "this is not UTF-8 text. Save the file as UTF-8") from error
    if "\0" in text:
        raise bad_line(path, line_at(text, text.index("\0")), "this is not text. Save the file as UTF-8")
    if not text or text.isspace():
        raise bad_line(path, 1, "the file is empty")
    return text


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work on a large JSON value, in whose many lists the collector would look for cycles in vain."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def library_errors(path: Path, title: str, *errors: type[Exception]) -> Iterator[None]:
    """A library's reader meets a damaged file with its own `errors`, or with almost any of Python's."""
    errors += ValueError, TypeError, LookupError, AttributeError, OverflowError, RuntimeError
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"{path} is not valid {title}: {str(error)[:200]}") from error


def read_json(path: Path, text: str) -> Any:
    try:
        # A call into Python lets Ctrl-C and the time limit through.
        return json.loads(text, object_hook=lambda value: value)
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"this is not JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise bad_line(path, 1, f"this JSON cannot be read: {error}") from error


def json_line(text: str, wanted: list[str | int]) -> int:
    """The line of the value that these keys and indexes lead to, in valid JSON."""
    place: list[str | int] = []
    for token in re.finditer(r'("(?>[^"\\]|\\.)*+")(\s*:)?|[][{},]|[^][{},\s]+', text):
        if token[2]:
            place[-1] = json.loads(token[1])
        elif token[0] in "]}":
            place.pop()
        elif token[0] == ",":
            place[-1] = place[-1] + 1 if isinstance(place[-1], int) else ""
        elif place == wanted:
            return line_at(text, token.start())
        elif token[0] in "[{":
            place.append(0 if token[0] == "[" else "")
    return 1
