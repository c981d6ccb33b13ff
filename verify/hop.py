"""`Hop` and `replace`, for writing a routing function. Both work in proofs and in compiled code."""

from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Hop(NamedTuple):
    """Go to the node `next` on the virtual channel `vc`. A bare address means virtual channel 0."""

    next: Any
    vc: int = 0


def replace(node: tuple[T, ...], axis: int, value: T) -> tuple[T, ...]:
    """The address with one coordinate changed.

    >>> replace((3, 1), 0, 4)
    (4, 1)
    """
    coordinates = list(node)
    coordinates[axis] = value
    return tuple(coordinates)
