"""No output may replace an input or another output, by any path or link.

Most inputs are named, and are compared with the outputs at once. The rest show only as they are read: a module
that the user's file imports, or a table that it opens. Python reports those to an audit hook.
"""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from topocert.verify.runtime.errors import InputError


class _Watch(NamedTuple):
    replaced: dict[Hashable, str]
    """The outputs that exist already, by their identities."""
    complaints: list[str]


_watches: ContextVar[tuple[_Watch, ...]] = ContextVar("watches", default=())


@contextmanager
def sparing(inputs: Iterable[str], outputs: Iterable[str]) -> Iterator[None]:
    """Refuse outputs that are one file, or that are among the inputs or what the block goes on to read."""
    replaced = _to_be_replaced(outputs)
    if not replaced:
        yield
        return
    _install_hook()
    token = _watches.set((*_watches.get(), _Watch(replaced, [])))
    try:
        for path in (*inputs, *_imported_files()):
            _note_read(path)
        yield
        refuse_if_read()
    except Exception:
        refuse_if_read()  # The user's code may have turned the refusal into another error.
        raise
    finally:
        _watches.reset(token)


def refuse_if_read() -> None:
    """Refuse to go on if an output has been read, even if the reader caught the first refusal."""
    for watch in _watches.get():
        if watch.complaints:
            raise InputError(watch.complaints[0])


def _identity(file: str | int) -> Hashable | None:
    """What all the paths and links to one regular file share. None for anything else."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _to_be_replaced(outputs: Iterable[str]) -> dict[Hashable, str]:
    taken = {_identity(2): "standard error", _identity(1): "standard output"}
    replaced: dict[Hashable, str] = {}
    for path in outputs:
        if identity := _identity(path):
            replaced[identity] = path
        elif os.path.exists(path):
            continue  # A device or a pipe loses nothing.
        key = identity or os.path.realpath(path)
        if key in taken:
            raise InputError(
                f"cannot write {path}: it is the same file as {taken[key]}. Give it another name"
            )
        taken[key] = f"another output, {path}"
    return replaced


def _imported_files() -> list[str]:
    # Asking a lazy module for an attribute would load it.
    modules = (module for module in list(sys.modules.values()) if issubclass(type(module), ModuleType))
    files = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    return [file for file in files if isinstance(file, str)]


def _note_read(path: str) -> None:
    identity = _identity(path)
    for watch in _watches.get():
        if output := watch.replaced.get(identity):
            alias = f" ({path})" * (path != output)
            watch.complaints.append(
                f"cannot write {output}: that would replace one of the inputs{alias}. Give it another name"
            )
            refuse_if_read()


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and _watches.get():
        path, _, flags = details
        if not isinstance(path, int) and not flags & os.O_WRONLY:
            _note_read(os.fsdecode(path))
    elif event == "exec" and _watches.get():  # A module with cached bytecode runs with its source unopened.
        _note_read(getattr(details[0], "co_filename", ""))


@cache
def _install_hook() -> None:
    """A hook cannot be removed, so it waits until a file is first to be replaced."""
    sys.addaudithook(_on_event)
