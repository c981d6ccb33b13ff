"""What a network is: nodes that have addresses and are numbered from 0, and the links between them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from topocert.verify.functions.arguments import bind
from topocert.verify.graphs.links import NONE, Flags, Ints, Links, distinct
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time, tracked

Address = Any
"""An integer, a tuple of integers, or any hashable name."""
T = TypeVar("T")

MAX_LINKS = 2**27
"""One-way links that may be listed."""
_NODES_AT_ONCE = 2**14


def show(address: Address) -> str:
    """An address as text: 45, (3,1) or a name."""
    if not isinstance(address, tuple):
        return str(address)
    return show(address[0]) if len(address) == 1 else f"({','.join(map(show, address))})"


def plain(address: Address) -> Any:
    """An address as JSON: a number, a list or a string."""
    if isinstance(address, tuple):
        return [plain(part) for part in address]
    return int(address) if is_integer(address) else str(address)


def is_integer(value: object) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


class Resized(NamedTuple):
    """What differs between the networks of one family. In a proof for all sizes, it contains unknowns."""

    parameters: Mapping[str, Any]
    is_node: Callable[[Any], Any]
    ports: Any


class BaseFamily:
    """What the checks need to know of a family of networks. `algorithms.family.Family` has the rest."""

    name: str
    is_hypercube: bool
    resize: Callable[["FormulaNetwork", Sequence[Any]], Resized] | None
    """Given one network, describes the one with other numbers in its name. Proofs for all sizes trust it."""
    definition: object
    """For a user's family, its `FamilyDefinition`. Proofs translate that, and need no `resize`."""


class Network(ABC):
    name: str
    size: int
    """The number of nodes. It may be far too large to list."""
    family: BaseFamily | None = None
    """The family that built it, if one did."""
    parameters: Mapping[str, Any] = {}
    """What a routing or a map may read by name."""
    directed: bool = False
    senders: range | None = None
    """The numbers of the nodes that send and receive, unless all do."""
    reading: str | None = None
    """For a network from a file, one sentence that says how the file was read."""

    @abstractmethod
    def __contains__(self, address: object) -> bool: ...

    @abstractmethod
    def address(self, number: int) -> Address: ...

    @abstractmethod
    def number(self, address: Address) -> int:
        """The inverse of `address`, for an address that is in the network."""

    @abstractmethod
    def neighbours(self, address: Address) -> list[Address]:
        """Where the node's links lead, in node order."""

    @abstractmethod
    def _list_links(self) -> Links: ...

    @cached_property
    def links(self) -> Links:
        """Every link. Raises TooLarge if they are too many to list."""
        return self._list_links()

    @cached_property
    def addresses(self) -> Sequence[Address]:
        refuse_above(MAX_LINKS, self.size, f"{self.name} has {{}} nodes to list", "Try a smaller network.")
        return self._list_addresses()

    def _list_addresses(self) -> list[Address]:
        return [self.address(number) for number in range(self.size)]

    @cached_property
    def numbers(self) -> dict[Address, int]:
        return {address: number for number, address in enumerate(self.addresses)}

    @property
    def is_hypercube(self) -> bool:
        return self.family is not None and self.family.is_hypercube

    def linked(self, tail: Address, head: Address) -> bool:
        return head in self.neighbours(tail)

    def linked_in_bulk(self, tail: Ints, head: Ints) -> Flags:
        """`linked`, for arrays of node numbers."""
        return np.asarray(self.links.find(tail, head) != NONE)

    def __repr__(self) -> str:
        return f"<network {self.name}>"


class ListedNetwork(Network):
    """A network given by a list of its nodes and links."""

    weights: Mapping[tuple[Address, Address], Sequence[object]] = {}
    """The weights that were given for the link between two nodes. Only a routing that follows weights reads them."""

    def __init__(self, name: str, addresses: Sequence[Address], links: Links, directed: bool = False) -> None:
        self.name, self.size, self.directed = name, len(addresses), directed
        self.addresses = addresses
        self._links = links

    def __contains__(self, address: object) -> bool:
        try:
            return address in self.numbers
        except TypeError:
            return False

    def address(self, number: int) -> Address:
        return self.addresses[number]

    def number(self, address: Address) -> int:
        return self.numbers[address]

    def neighbours(self, address: Address) -> list[Address]:
        number, start = self.number(address), self.links.start
        heads = self.links.head[start[number] : start[number + 1]].tolist()
        return [self.addresses[head] for head in dict.fromkeys(heads)]

    def _list_links(self) -> Links:
        return self._links


class Numbering(NamedTuple):
    """The addresses of a network defined by formula. Numbers rise with the addresses."""

    size: int
    length: int | None
    """Coordinates in an address, or None where it is one integer."""
    is_node: Callable[[Any], bool]
    """Translatable, so that a proof can assume it."""
    address: Callable[[Any], Any]
    number: Callable[[Any], Any]


def is_below(node: int, size: int) -> bool:
    return 0 <= node < size


def is_in_grid(node: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    inside = True
    for axis in range(len(shape)):
        inside = inside and 0 <= node[axis] < shape[axis]
    return inside


def _same(number: T) -> T:
    return number


def _coordinates(number: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
    backwards = []
    for side in reversed(shape):
        number, coordinate = divmod(number, side)
        backwards.append(coordinate)
    return tuple(reversed(backwards))


def _row_major(node: tuple[Any, ...], shape: tuple[int, ...]) -> Any:
    number = 0
    for coordinate, side in zip(node, shape, strict=True):
        number = number * side + coordinate
    return number


def integers(size: int) -> Numbering:
    return Numbering(size, None, partial(is_below, size=size), _same, _same)


def grid(shape: tuple[int, ...]) -> Numbering:
    """Coordinate tuples from 0, the last axis varying fastest."""
    address, number = partial(_coordinates, shape=shape), partial(_row_major, shape=shape)
    return Numbering(math.prod(shape), len(shape), partial(is_in_grid, shape=shape), address, number)


class FormulaNetwork(Network):
    """A network defined by one function, so that naming it builds nothing. Unless `directed`, links are two-way.

    `neighbour(node, port)`, for `0 <= port < ports`, is where that port leads, or the node itself if it
    leads nowhere. Ports that lead to the same node are one link. The function may name the network's
    parameters. Exhaustive checks run it and proofs translate it.

    With `on_arrays`, it and the numbering are free of branches on the node, and are run on numpy arrays.
    `likely_port(tail, head)` guesses the port between two nodes, or two arrays of them where `on_arrays`
    holds. It saves a scan of all ports and is not trusted. `distance(tail, head)` is a closed form on
    arrays of addresses, for hosts too large to search; a result that uses it says so.
    """

    links_checked = False
    """Whether its links are known to stay inside it and, unless it is directed, to come back.

    Those of a user's formula are checked when it is loaded."""

    def __init__(
        self,
        name: str,
        parameters: Mapping[str, Any],
        numbering: Numbering,
        neighbour: Callable[..., Address],
        ports: int,
        *,
        directed: bool = False,
        on_arrays: bool = False,
        likely_port: Callable[..., Any] | None = None,
        distance: Callable[..., Any] | None = None,
    ) -> None:
        self.name, self.parameters, self.directed = name, parameters, directed
        self.numbering, self.size, self.ports = numbering, numbering.size, ports
        self.neighbour = bind(neighbour, parameters)
        self.on_arrays = on_arrays and self.size <= 2**60
        self._likely_port = likely_port and bind(likely_port, parameters)
        self.distance = bind(distance, parameters) if distance and self.on_arrays else None

    def unlisted(self) -> "FormulaNetwork":
        """A copy that has forgotten any links that were listed."""
        network = copy(self)
        vars(network).pop("links", None)
        return network

    def __contains__(self, address: object) -> bool:
        if self.numbering.length is None:
            well_formed = is_integer(address)
        else:
            well_formed = (
                isinstance(address, tuple)
                and len(address) == self.numbering.length
                and all(map(is_integer, address))
            )
        return well_formed and bool(self.numbering.is_node(address))

    def address(self, number: int) -> Address:
        return self.numbering.address(int(number))

    def number(self, address: Address) -> int:
        # Arithmetic on a narrow numpy integer would wrap round.
        exact = int(address) if self.numbering.length is None else tuple(map(int, address))
        return int(self.numbering.number(exact))

    def neighbours(self, address: Address) -> list[Address]:
        refuse_above(MAX_LINKS, self.ports, f"a node of {self.name} has {{}} ports", "Try a smaller network.")
        return sorted({self.neighbour(address, port) for port in range(self.ports)} - {address})

    def linked(self, tail: Address, head: Address) -> bool:
        if self._likely_port and tail != head and head in self:
            port = int(self._likely_port(tail, head))
            if 0 <= port < self.ports and self.neighbour(tail, port) == head:
                return True
        return super().linked(tail, head)

    def linked_in_bulk(self, tail: Ints, head: Ints) -> Flags:
        if not self.on_arrays:
            pairs = zip(map(self.address, tail.tolist()), map(self.address, head.tolist()), strict=True)
            return np.fromiter((self.linked(*pair) for pair in pairs), bool, len(tail))
        linked = np.zeros(len(tail), bool)
        if self._likely_port and self.ports:
            tails = self.numbering.address(tail)
            port = np.clip(self._likely_port(tails, self.numbering.address(head)), 0, self.ports - 1)
            linked = self.numbering.number(self.neighbour(tails, port)) == head
        apart = tail != head
        if len(rest := np.flatnonzero(apart & ~linked)):
            wanted, found = head[rest], linked[rest]
            for heads in self._heads_by_port(tail[rest]):
                found |= heads == wanted
            linked[rest] = found
        return np.asarray(linked & apart)

    def _list_addresses(self) -> list[Address]:
        if not self.on_arrays:
            return super()._list_addresses()
        every = self.numbering.address(np.arange(self.size))
        if self.numbering.length is None:
            return list(every.tolist())
        return list(zip(*(column.tolist() for column in every), strict=True))

    def _heads_by_port(self, tail: Ints) -> Iterator[Ints]:
        number, neighbour = self.numbering.number, self.neighbour
        nodes = self.numbering.address(tail) if self.on_arrays else list(map(self.address, tail.tolist()))
        for port in range(self.ports):
            check_time()
            if self.on_arrays:
                yield number(neighbour(nodes, port))
            else:
                yield np.array([number(neighbour(node, port)) for node in nodes], np.int64)

    def _list_links(self) -> Links:
        refuse_above(
            MAX_LINKS,
            self.size * max(self.ports, 1),
            f"{self.name} has {{}} ports to list",
            "Try a smaller network.",
        )
        # Pages that stay empty take no memory.
        tails, heads = np.empty((2, self.size * self.ports), np.int64)
        count, firsts = 0, range(0, self.size, _NODES_AT_ONCE)
        for first in tracked(firsts, len(firsts), f"Listing the links of {self.name}"):
            nodes = np.arange(first, min(first + _NODES_AT_ONCE, self.size))
            keys = [(nodes * self.size + head)[head != nodes] for head in self._heads_by_port(nodes)]
            found = distinct(np.concatenate([nodes[:0], *keys]))
            end = count + len(found)
            np.divmod(found, self.size, out=(tails[count:end], heads[count:end]))
            count = end
        return Links(self.size, tails[:count], heads[:count])
