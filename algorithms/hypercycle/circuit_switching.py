"""Circuit switching in hypercycles: the strategies, and the network as tables that are quick to read.

A header takes one channel after another from its source to its destination, and keeps them all until the
data has been sent. The strategies differ in which channels it may take, and in what it does when blocked.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from topocert.algorithms.hypercycle.family import complete, hypercube, hypercycle, ring, torus
from topocert.algorithms.hypercycle.network import factors
from topocert.algorithms.hypercycle.routing import BLOCK, LONG_FIRST, factor_distance, greedy_step
from topocert.verify.graphs.links import Ints, offsets
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.runtime.errors import InputError, refuse_above

FAMILIES = (hypercube, hypercycle, torus, ring, complete)
MAX_CHANNELS = 2**23


class Strategy(StrEnum):
    E_CUBE = "e-cube"
    """Follow the one e-cube route, and wait at a busy channel."""
    ORIGIN = "origin"
    """Take any free channel of a shortest route. When there is none, retreat to the source."""
    RANDOM = "random"
    """Retreat to a node of the path that is chosen at random."""
    PERSIST = "persist"
    """Try again a fixed number of times before retreating at random."""
    PERSIST_LENGTH = "persist-length"
    """Try again that many times for each channel that is held."""
    MIXED = "mixed"
    """E-cube for long routes, and random retreat for the others."""
    UNORDERED = "unordered"
    """Not in the paper: take any free channel of a shortest route, and never retreat."""
    KEEP_FIRST = "keep-first"
    """Random retreat, where the source does not count as an intermediate node."""


PAPERS_STRATEGIES = tuple(Strategy)[:6]


def strategies_named(names: str | Sequence[str], known: Sequence[Strategy]) -> list[Strategy]:
    """Each text may list several, between commas. No name, or "all", is all of those known."""
    words = ",".join([names] if isinstance(names, str) else names).lower().replace(",", " ").split()
    for word in words:
        if word != "all" and word not in known:
            raise InputError(f"there is no strategy '{word}' here; choose from {', '.join(known)}")
    return list(known if not words or "all" in words else dict.fromkeys(map(Strategy, words)))


class ChannelTables(NamedTuple):
    """Channel `node * degree + port` leaves that node. A row is `first_row[axis]` plus a number mod m."""

    head: Ints
    resource: Ints
    """What each channel occupies. In half duplex, the two directions of a link occupy the same."""
    coordinate: Ints
    """By node and axis."""
    first_row: Ints
    first_choice: Ints
    choices: Ints
    """The ports that lead nearer, by the row of the places to go: from `first_choice[row]` to the next's."""
    hops: Ints
    """The distance, by the row of the places to go."""
    e_cube_port: Ints
    """By the row of the places to go, unless they are m / 2."""
    tie_port: Ints
    """By the row of the coordinate, where the places to go are m / 2."""

    @property
    def nodes(self) -> int:
        return len(self.coordinate)

    @property
    def degree(self) -> int:
        return len(self.head) // self.nodes

    @property
    def resources(self) -> int:
        return int(np.count_nonzero(self.resource == np.arange(len(self.resource))))

    @property
    def diameter(self) -> int:
        return int(np.maximum.reduceat(self.hops, self.first_row[:-1]).sum())

    @property
    def mean_distance(self) -> float:
        """Between two different nodes."""
        by_axis = np.add.reduceat(self.hops, self.first_row[:-1]) / np.diff(self.first_row)
        return float(by_axis.sum()) * self.nodes / (self.nodes - 1)


def long_route(diameter: int, chosen: int | None) -> int:
    """The hops from which the mixed strategy follows e-cube."""
    if chosen is not None and chosen < 1:
        raise InputError(f"a long route must have at least 1 hop, not {chosen}")
    return min(chosen or math.ceil(diameter * 3 / 4), diameter + 1)


def as_hypercycle(network: Network) -> FormulaNetwork:
    if not isinstance(network, FormulaNetwork) or network.family not in FAMILIES:
        names = ", ".join(family.name for family in FAMILIES)
        raise InputError(f"circuit switching needs a hypercycle ({names}), not {network.name}")
    if network.size < 2:
        raise InputError(f"{network.name} has one node, so it carries no traffic")
    return network


def axes(network: FormulaNetwork) -> list[tuple[int, int, int]]:
    """(m, rho, stride in the node's number) for each dimension that has links, in e-cube's order."""
    sides = factors(network)
    strides = [math.prod(m for m, _ in sides[axis + 1 :]) for axis in range(len(sides))]
    if network.is_hypercube:
        strides.reverse()
    return [(m, rho, stride) for (m, rho), stride in zip(sides, strides, strict=True) if m > 1]


def known_deadlock(network: FormulaNetwork, strategies: Sequence[Strategy]) -> list[str]:
    """A line for a result that met no deadlock, where one is known to exist."""
    if Strategy.E_CUBE in strategies and any(m > 4 * rho for m, rho in factors(network)):
        return [f"Other traffic does deadlock e-cube here: see `topocert deadlock {network.name}`."]
    return []


def channel_tables(network: FormulaNetwork, half_duplex: bool) -> ChannelTables:
    dimensions = axes(network)
    degree = sum(min(2 * rho, m - 1) for m, rho, _ in dimensions)
    what = f"{network.name} has {{}} channels to simulate"
    refuse_above(MAX_CHANNELS, network.size * degree, what, "Try a smaller network.")
    node = np.arange(network.size)[:, None]
    heads, backs, coordinates, rows, choices, hops, e_cube, ties = ([] for _ in range(8))
    first_row, first_port = [0], 0
    for m, rho, stride in dimensions:
        x, places = node // stride % m, np.arange(m)
        distance = np.array([factor_distance(0, t, m, rho) for t in range(m)])
        steps = np.flatnonzero(distance == 1)
        port_of = first_port + np.searchsorted(steps, places)
        row, port = np.nonzero(distance[(places[:, None] - steps) % m] < distance[:, None])
        opposite = [greedy_step(at, (at + m // 2) % m, m, rho, BLOCK, LONG_FIRST) - at for at in range(m)]
        heads.append(node + ((x + steps) % m - x) * stride)
        backs.append(port_of[m - steps])
        coordinates.append(x)
        rows.append(first_row[-1] + row)
        choices.append(first_port + port)
        hops.append(distance)
        e_cube.append(port_of[[greedy_step(0, t, m, rho, BLOCK, LONG_FIRST) for t in range(m)]])
        ties.append(port_of[np.array(opposite) % m])
        first_row.append(first_row[-1] + m)
        first_port += len(steps)
    head = np.hstack(heads)
    resource = np.arange(head.size)
    if half_duplex:
        resource = np.minimum(resource, (head * degree + np.hstack(backs)).ravel())
    return ChannelTables(
        head.ravel(),
        resource,
        np.hstack(coordinates),
        np.array(first_row),
        offsets(np.hstack(rows), first_row[-1]),
        *map(np.hstack, (choices, hops, e_cube, ties)),
    )
