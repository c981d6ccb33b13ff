"""The decorator with which a routing states its headers, and the router that it is meant for."""

from collections.abc import Callable, Iterable
from inspect import Parameter, getattr_static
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
    headers: Callable[..., Any] | None = None


def routing(
    *, headers: Callable[..., Any] | None = None, buffers: Buffers | None = None, choice: Choice | None = None
) -> Callable[[F], F]:
    """State a routing function's headers, and the router that it is meant for. The function itself is returned.

    Args:
        headers: Gives the headers from which a source may pick. It names what it reads: src, dst, message and
            the network's parameters. By default every packet starts with the header 0.
        buffers: one-packet or shared, as for `deadlock`.
        choice: adaptive, oblivious or port, likewise.
    """
    for name, value, kind in (("buffers", buffers, Buffers), ("choice", choice, Choice)):
        if value is not None and value not in get_args(kind):
            raise InputError(f"{name} must be {' or '.join(get_args(kind))}, not {value!r}")
    if headers is not None and not callable(headers):
        raise InputError(
            f"headers must be a function, such as lambda src, dst: range(4), not {headers!r:.80}"
        )
    stated = StatedRouter(buffers, choice, headers)

    def state(function: F) -> F:
        if not callable(function) or not hasattr(function, "__dict__") or hasattr(function, "__func__"):
            raise InputError(f"@routing goes on the definition of a function, not on {function!r:.80}")
        earlier = vars(function).get(STATED)
        copied = getattr(getattr(function, "__wrapped__", None), STATED, None)
        if earlier is not None and earlier is not copied and earlier != stated:
            raise InputError(
                "this function already states another router. State the second on a partial of it"
            )
        inherited = copied.headers if isinstance(copied, StatedRouter) else None
        setattr(function, STATED, stated._replace(headers=headers or inherited))
        return function

    return state


def stated_router(function: Any) -> StatedRouter:
    """What the function states, or else the one that it hands its arguments to."""
    found = (getattr(layer, STATED, None) for layer in islice(layers(function), 100))
    layered = [stated for stated in found if isinstance(stated, StatedRouter)] or [StatedRouter()]
    # A second router may be stated on a partial, whose packets still start with the same headers.
    return layered[0]._replace(headers=next(filter(None, (stated.headers for stated in layered)), None))


def refuse_unstated_headers(name: str, header: Parameter, reached: Iterable[Any]) -> None:
    """Without `headers`, packets start with 0. Refuse a routing whose code says that they start otherwise."""
    advice = "State what a source may pick, as in @routing(headers=lambda: [0])"
    default = header.default
    if default is not header.empty and not (isinstance(default, int) and default == 0):
        raise InputError(
            f"{name} has the default header={default!r:.40}, which no packet would get. {advice}"
        )
    for function in filter(callable, reached):
        if isinstance(stated := getattr_static(function, STATED, None), StatedRouter) and stated.headers:
            other = getattr(function, "__name__", "a routing")
            raise InputError(f"{name} states no headers, but refers to {other}, which does. {advice}")
