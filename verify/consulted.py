"""Record the results that a user's claim looks at while it is checked.

Python has two truth values for three verdicts, so a check's own answer cannot show that it rests on an unknown.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

Listener = Callable[[Any], None]

_listener: ContextVar[Listener | None] = ContextVar("listener")
_running: list[Listener] = []
"""A thread does not know which check started it, so it tells them all."""


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    if listener:
        _running.append(listener)
    try:
        yield
    finally:
        if listener:
            _running.remove(listener)
        _listener.reset(token)


def consult(result: object) -> None:
    try:
        listeners = [_listener.get()]
    except LookupError:
        listeners = [*_running]
    for listener in filter(None, listeners):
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
