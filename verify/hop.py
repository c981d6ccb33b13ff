"""`Hop`, `EJECT` and `replace`, for writing a routing function. They also work in compiled code."""

from enum import Enum
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

Header = int | tuple[int, ...]
"""What a packet carries for its routing to read and write."""


class Ejection(Enum):
    EJECT = "EJECT"

    def __repr__(self) -> str:
        return "EJECT"


EJECT = Ejection.EJECT
"""In place of a hop: the packet leaves the network here."""


class HopFields(NamedTuple):
    next: Any
    vc: int = 0


class Hop(HopFields):
    """Go to the node `next` on the virtual channel `vc`. A bare address means virtual channel 0.

    `header=` gives the packet a new header. The hop still unpacks as a pair.

    >>> next, vc = Hop(3, 1, header=7)
    """

    __slots__ = ()
    header: Header | None = None

    def __new__(cls, next: Any, vc: int = 0, *, header: Header | None = None) -> "Hop":
        if header is None:
            return tuple.__new__(cls, (next, vc))
        hop = tuple.__new__(_HopWithHeader, (next, vc))
        hop.header = header
        return hop


class _HopWithHeader(Hop):
    """Equal only to a hop that writes the same header, so that a set of hops loses none."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hop) and (*self, self.header) == (*other, other.header)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((*self, self.header))

    def __repr__(self) -> str:
        return f"Hop(next={self.next!r}, vc={self.vc!r}, header={self.header!r})"

    def _replace(self, /, **changes: Any) -> Any:
        return Hop(**{**self._asdict(), "header": self.header, **changes})

    __replace__ = _replace


def replace(node: tuple[T, ...], axis: int, value: T) -> tuple[T, ...]:
    """The address with one coordinate changed.

    >>> replace((3, 1), 0, 4)
    (4, 1)
    """
    coordinates = list(node)
    coordinates[axis] = value
    return tuple(coordinates)
