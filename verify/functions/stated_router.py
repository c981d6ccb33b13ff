"""The decorator with which a routing states the router that it is meant for."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple, TypeVar, get_args

from topocert.verify.functions.arguments import layers
from topocert.verify.routing import Buffers, Choice
from topocert.verify.runtime.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

STATED = "_topocert_router"


class StatedRouter(NamedTuple):
    buffers: Buffers | None = None
    choice: Choice | None = None


def routing(*, buffers: Buffers | None = None, choice: Choice | None = None) -> Callable[[F], F]:
    """State the router that a routing function is meant for. The function itself is returned.

    Args:
        buffers: one-packet or shared, as for `deadlock`.
        choice: adaptive or oblivious, likewise.
    """
    for name, value, kind in (("buffers", buffers, Buffers), ("choice", choice, Choice)):
        if value is not None and value not in get_args(kind):
            raise InputError(f"{name} must be {' or '.join(get_args(kind))}, not {value!r}")
    stated = StatedRouter(buffers, choice)

    def state(function: F) -> F:
        if not callable(function) or not hasattr(function, "__dict__") or hasattr(function, "__func__"):
            raise InputError(f"@routing goes on the definition of a function, not on {function!r:.80}")
        earlier = vars(function).get(STATED)
        copied = getattr(getattr(function, "__wrapped__", None), STATED, None)
        if earlier is not None and earlier is not copied and earlier != stated:
            raise InputError(
                "this function already states another router. State the second on a partial of it"
            )
        setattr(function, STATED, stated)
        return function

    return state


def stated_router(function: Any) -> StatedRouter:
    """What the function states, or else the one that it hands its arguments to."""
    found = (getattr(layer, STATED, None) for layer in islice(layers(function), 100))
    return next((stated for stated in found if isinstance(stated, StatedRouter)), StatedRouter())
