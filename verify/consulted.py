"""Tells the running check of a claim which results it has consulted.

Python has two truth values for three verdicts, so a check's own answer cannot show that it rests on an unknown.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

Listener = Callable[[Any], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def consult(result: object) -> None:
    if listener := _listener.get():
        listener(result)


def consulting(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command's result counts as consulted. Those that it tried on the way do not."""

    @wraps(command)
    def call(*positional: Any, **named: Any) -> Any:
        with listening(None):
            result = command(*positional, **named)
        consult(result)
        return result

    call.__module__ = "topocert"  # Where pickle will find it.
    return call
