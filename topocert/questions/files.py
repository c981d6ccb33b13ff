"""Which of a command's arguments name files, so that what it writes spares what it reads."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, ParamSpec

from topocert.formats.overwriting import sparing
from topocert.user_code.neighbours import each_file_once
from topocert.verify.ranges import filled, names_in
from topocert.verify.result import Result

P = ParamSpec("P")

_WRITTEN_AT_EACH_SIZE = ("certificate", "draw", "output", "report")
_READ = (
    *("network", "networks", "guest", "host", "routing", "map", "flows", "keep", "loads", "paper", "subject"),
    *("rank", "distance", "invariant"),
)


def sparing_inputs(
    arguments: Mapping[str, Any], sizes: Callable[[], Sequence[Mapping[str, int]]] | None = None
) -> AbstractContextManager[None]:
    """The context in which to run a command with these arguments, once or at each size of a sweep."""

    writes = any(map(arguments.get, (*_WRITTEN_AT_EACH_SIZE, "save_test")))
    every = sizes() if sizes and writes else ()

    def named(options: Iterable[str]) -> Iterator[str]:
        for text in _texts([arguments.get(option) for option in options]):
            yield from (filled(text, size) for size in every) if every and names_in(text) else [text]

    outputs = [*named(_WRITTEN_AT_EACH_SIZE), *_texts(arguments.get("save_test"))]
    return sparing(_files_behind(named(_READ)), outputs)


def spares_inputs(command: Callable[P, Result]) -> Callable[P, Result]:
    """Run a command that has no sweep in `sparing_inputs`."""

    @wraps(command)
    def guarded(*positional: P.args, **named: P.kwargs) -> Result:
        with (
            sparing_inputs(inspect.signature(command).bind(*positional, **named).arguments),
            each_file_once(),
        ):
            return command(*positional, **named)

    return guarded


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str | os.PathLike):
        yield os.fspath(value)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part)


def _files_behind(texts: Iterable[str]) -> Iterator[str]:
    """Each text itself, and the FILE of FILE.py:NAME. The files of a folder are noticed as they are read."""
    for text in dict.fromkeys(texts):
        yield text
        yield from (text[: found.end()] for found in re.finditer(r"(?i)\.py(?=:)", text))
