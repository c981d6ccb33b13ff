"""What a verdict on a fabric rests on, as plain data: cables, addresses, tables, lanes and settings."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topocert.verify.graphs.links import Flags, Ints, Links

Bytes = NDArray[np.uint8]

NO_ENTRY = 255
"""The port of a LID that a table does not route."""
SLS = 16
ANY = SLS
"""The level of a path that no file gives."""
DROP = 15
"""The lane for management. Data that is mapped to it is discarded."""
UNKNOWN = 16
"""The lane of a row that no file gives."""


@dataclass(eq=False)
class Wiring:
    """The nodes, by number, and their active links. Switches come first, then the ports of hosts."""

    names: list[str]
    switches: int
    lid: Ints
    """Each node's base LID, or 0 if it has none."""
    links: Links
    attachment: Ints
    """For each node, the switch that delivers to it and the port by which it does."""
    aggregates: Flags
    """For each node, whether it is an aggregation node: an adapter inside a switch, for SHARP's reductions."""

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def out_port(self) -> Ints:
        assert self.links.ports is not None
        return self.links.ports

    @cached_property
    def in_port(self) -> Ints:
        """The port by which each link enters its head. The last entry, for NONE, is the switch's own port 0."""
        return np.append(self.out_port[self.links.reverse], 0)


@dataclass(frozen=True, eq=False)
class Addresses:
    """The LIDs in use, as destinations. Destination n is the base LID of node n, and further LIDs follow."""

    lid: Ints
    owner: Ints
    destination: Ints
    """For each LID, its destination or NONE."""

    def at(self, lid: Ints) -> Ints:
        """The destination of each LID, or NONE."""
        return self.destination.take(lid, mode="clip")


@dataclass(frozen=True, eq=False)
class Forwarding:
    addresses: Addresses
    port: Bytes
    """The out port, by destination and switch. A last column of zeros stands for every host."""
    places: list[str]
    """The file and line at which each switch's table starts."""
    assumptions: tuple[str, ...]


@dataclass(eq=False)
class LaneMaps:
    """The lane that each service level takes on each link, by the port at which the packet came in.

    A turn is an in port with an out link. Those of one link are numbered in a row, from port 0.
    """

    subnet: Wiring
    files: list[str]
    maps: Bytes
    """The distinct rows. The first stands for a row that no file gives."""
    first_turn: Ints
    map_of_turn: NDArray[np.int32]
    hosts_assumed: bool
    """Whether the files cover switches only, so that every host is taken to send on VL0."""

    def __post_init__(self) -> None:
        through, from_port_zero = self._turns()
        self.depend_on_in_port = bool((through != from_port_zero).any())
        used = np.zeros(len(self.maps), bool)
        used[through] = used[self.map_of_turn[self.first_turn]] = True
        self.in_use: Bytes = self.maps[used]
        """The rows that some packet might meet."""

    def lane(self, link: Ints, via: Ints | None, sl: Ints | None) -> Bytes:
        """`via` is NONE at injection. It and `sl` may be left out where they make no difference."""
        turn = self.first_turn[link]
        if via is not None:
            turn += self.subnet.in_port[via]
        number = self.map_of_turn[turn] * SLS
        return np.asarray(self.maps.take(number if sl is None else number + sl))

    def _turns(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The map of each way through a switch from cable to cable, and that of its way out from port 0."""
        links = self.subnet.links
        via = np.flatnonzero(links.head < self.subnet.switches)
        first = self.first_turn[links.leaving(links.head[via])]
        port = np.repeat(self.subnet.in_port[via], links.degree[links.head[via]])
        return self.map_of_turn[first + port], self.map_of_turn[first]

    @cached_property
    def distinct_levels(self) -> Ints:
        """The lowest of each set of service levels that the known rows treat alike."""
        columns = [column.tobytes() for column in self.in_use.T]
        return np.array([sl for sl in range(SLS) if columns.index(columns[sl]) == sl])

    def lanes_of_host(self, link: int) -> bytes:
        """Equal for two hosts on one switch only if their packets get the same lanes into it and out of it."""
        links, subnet = self.subnet.links, self.subnet
        out = np.arange(links.start[links.head[link]], links.start[links.head[link] + 1])
        out = out[links.head[out] < subnet.switches]
        return bytes(
            self.map_of_turn[np.append(self.first_turn[out] + subnet.in_port[link], self.first_turn[link])]
        )


@dataclass(frozen=True, eq=False)
class ServiceLevels:
    """The service level of each path, by source and destination."""

    files: list[str]
    flipped: Bytes
    """Each level with the bit of ANY flipped: untouched zeros then mean ANY, and take no memory."""
    listed: Flags
    """For each destination, whether a file gives some path to it."""
    by_host: bool
    """Whether some line gave the level for several ports of one host at once."""

    def of(self, source: Ints, destination: Ints) -> Bytes:
        return np.asarray(
            np.minimum(self.flipped.take(source * self.flipped.shape[1] + destination) ^ ANY, ANY)
        )

    def row(self, source: int) -> Bytes:
        """In a form that is good only for comparing one source with another."""
        row: Bytes = self.flipped[source]
        return row


class Settings(NamedTuple):
    """What other files show that the tables do not. Each text gives the file and the words that show it."""

    static: str | None = None
    """That the routing engine is one known to be static."""
    doubt: str | None = None
    """That packets may take routes which the tables do not list, and why."""
    lanes: str | None = None
    """That several lanes may be in use."""
    discards: str | None = None
    """That some SL is mapped to VL15."""
    lane_limit: tuple[int, str] | None = None
    """How many lanes a link may have."""
