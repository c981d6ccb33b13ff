"""The bisection width of a small network: the fewest links whose removal leaves two halves.

If the cut between low and high node numbers meets the bound from congestion, that settles it. Otherwise a
dynamic programme takes the nodes one by one, at a cost exponential only in the width of its frontier.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topocert.verify.network import Network
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import tracked

Adjacency = list[list[int]]

MAX_NODES = 2**11
MAX_FLOW_STEPS = 2**24
"""Nodes times one-way links."""
MAX_CELLS = 2**29
"""Entries in all the tables of the dynamic programme, at two bytes each."""
UNIT = 2**40
"""One unit of flow. Shares of it are rounded up, so that congestion is never understated."""
UNREACHED = 2**15


class Bisection(NamedTuple):
    width: int
    half: tuple[int, ...]
    """The node numbers on the smaller side of a least cut."""


def bisection(network: Network) -> Bisection:
    """The exact width. With an odd number of nodes, the halves differ by one. Parallel links each count.

    >>> from topocert.algorithms.hypercycle.family import mesh
    >>> bisection(mesh((3, 3))).width
    4
    """
    if network.directed:
        raise InputError(f"{network.name} is directed, and bisection width is defined for two-way links")
    advice = "The exact bisection width is NP-hard. Try a smaller network."
    refuse_above(MAX_NODES, network.size, f"{network.name} has {{}} nodes to bisect", advice)
    links = network.links
    adjacency = [
        [head for head in links.head[links.start[node] : links.start[node + 1]].tolist() if head != node]
        for node in range(network.size)
    ]
    half = tuple(range(network.size // 2))
    width = cut_size(adjacency, half)
    bounds = (congestion_bound(adjacency, spread) for spread in (True, False))
    if width == 0 or (network.size * len(links) <= MAX_FLOW_STEPS and width in bounds):
        return Bisection(width, half)
    refuse_above(UNREACHED - 1, len(links) // 2, f"{network.name} has {{}} links to bisect", advice)
    cells, order = min(_sweep_from(first, adjacency) for first in _starts(adjacency))
    refuse_above(MAX_CELLS, cells, f"bisecting {network.name} takes {{}} table entries", advice)
    width, half = _least_cut(adjacency, order)
    assert len(set(half)) == network.size // 2 and cut_size(adjacency, half) == width, "the cut is wrong"
    return Bisection(width, half)


def cut_size(adjacency: Adjacency, half: tuple[int, ...]) -> int:
    inside = set(half)
    return sum(other not in inside for node in inside for other in adjacency[node])


def congestion_bound(adjacency: Adjacency, spread: bool = True) -> int:
    """A lower bound: send a unit from each node to each other. What goes from half to half must cross the cut.

    The unit is spread over all shortest paths, or else takes the one that changes the node's number by the
    largest steps first. In a mesh that is dimension order, which loads the links of the middle evenly.
    """
    size = len(adjacency)
    adjacency = [sorted(near, key=lambda other: -abs(other - node)) for node, near in enumerate(adjacency)]
    load = [[0] * size for _ in adjacency]
    for source in tracked(range(size), size, "Bounding the bisection width"):
        distance, routes, order, steps = [size] * size, [0] * size, [source], []
        distance[source], routes[source] = 0, 1
        for node in order:
            for other in adjacency[node]:
                if distance[other] == size:
                    distance[other] = distance[node] + 1
                    order.append(other)
                if distance[other] > distance[node] and (spread or not routes[other]):
                    routes[other] += routes[node]
                    steps.append((node, other))
        if len(order) < size:
            return 0
        through = [UNIT] * size
        for node, other in reversed(steps):
            share = -(-through[other] * routes[node] // routes[other])
            through[node] += share
            load[node][other] += share
    crossing = (size // 2) * (size - size // 2) * UNIT
    return -(-crossing // max(1, *map(max, load)))


def _starts(adjacency: Adjacency) -> list[int]:
    """A few nodes, of all degrees, from which to try a sweep."""
    by_degree = sorted(range(len(adjacency)), key=lambda node: len(adjacency[node]))
    return by_degree[:: max(1, len(adjacency) // 16)]


def _sweep_from(first: int, adjacency: Adjacency) -> tuple[int, list[int]]:
    """An order that greedily keeps the frontier small: the taken nodes with a neighbour still to take."""
    waiting = [set(others) for others in adjacency]
    rest, frontier, order, cells = set(range(len(adjacency))), set[int](), list[int](), 0

    def growth(node: int) -> tuple[int, int, int]:
        taken = frontier.intersection(adjacency[node])
        return bool(waiting[node]) - sum(len(waiting[other]) == 1 for other in taken), -len(taken), node

    while rest:
        near = set().union(*(waiting[node] for node in frontier)) or rest
        node = min(near, key=growth) if order else first
        cells += (min(len(order) - len(frontier), len(adjacency) // 2) + 2) << (len(frontier) + 1)
        order.append(node)
        rest.remove(node)
        for other in adjacency[node]:
            waiting[other].discard(node)
        frontier = {other for other in (*frontier, node) if waiting[other]}
        if cells > MAX_CELLS**2:
            break
    return cells, order


def _least_cut(adjacency: Adjacency, order: list[int]) -> tuple[int, tuple[int, ...]]:
    """`cost[count, sides]` is the least cut so far with `count` of the nodes behind the frontier in the half.

    Bit i of `sides` says whether node i of the frontier is in the half.
    """
    wanted, waiting = len(order) // 2, [set(others) for others in adjacency]
    cost, frontier = np.zeros((1, 1), np.uint16), list[int]()
    choices: list[tuple[int, tuple[int, ...], NDArray[np.uint8]]] = []
    for node in tracked(order, len(order), "Bisecting"):
        sides = np.arange(cost.shape[1])
        taken = [frontier.index(other) for other in adjacency[node] if other in frontier]
        inside = sum((sides >> place & 1 for place in taken), np.zeros_like(sides)).astype(np.uint16)
        cost = np.concatenate((cost + inside, cost + (len(taken) - inside)), axis=1)
        frontier.append(node)
        for other in adjacency[node]:
            waiting[other].discard(node)
        for done in [other for other in frontier if not waiting[other]]:
            split = cost.reshape(len(cost), -1, 2, 1 << frontier.index(done))
            frontier.remove(done)
            blank = np.full_like(split[:1, :, 0], UNREACHED)
            outside, within = (
                np.concatenate(rows)[: wanted + 1].reshape(-1, 1 << len(frontier))
                for rows in ((split[:, :, 0], blank), (blank, split[:, :, 1]))
            )
            cost = np.minimum(outside, within)
            choices.append((done, tuple(frontier), np.packbits(within < outside, bitorder="little")))
    half: set[int] = set()
    for done, others, joined in reversed(choices):
        row = (wanted - len(half)) << len(others)
        cell = row + sum(1 << place for place, other in enumerate(others) if other in half)
        if joined[cell // 8] >> (cell % 8) & 1:
            half.add(done)
    return int(cost[wanted, 0]), tuple(sorted(half))
