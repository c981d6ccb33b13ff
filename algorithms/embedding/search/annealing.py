"""A placement with short links, by simulated annealing. It proves nothing, and what it gives is checked."""

import math
from typing import Any

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.runtime.jit import HotLoop

STAGES = 40
COLDEST = 0.2
FORBIDDEN = 2**40
MOVES_AT_ONCE = 2**16


def anneal(
    guest: DenseGraph,
    host: DenseGraph,
    hops: int | None,
    sweeps: int,
    rng: np.random.Generator,
    start: Ints | None = None,
) -> Steps[Ints]:
    """Each node is moved about `sweeps` times at each temperature. A `start` within the hops stays within them."""
    length = np.arange(host.distance.max() + 2)
    price = length + (4 * np.maximum(length - min(hops, host.size), 0) if hops else length**2 // 8)
    # A short run would only lose the order that it starts with, if it began hot.
    hottest = min(float(price.max()), sweeps * rng.uniform(0.1, 1)) + COLDEST
    price[-1] *= 4  # The price of -1, which is no way at all.
    if start is not None:
        price[min((hops or host.size) + 1, len(price) - 1) :] = FORBIDDEN
    image = _grown(guest, host, price, rng) if start is None else start.copy()
    holder = np.full(host.size, NONE)
    holder[image] = np.arange(guest.size)
    ours, theirs = guest.links, host.links
    fixed = ours.start, ours.head, ours.degree, theirs.start, theirs.head, host.distance.ravel(), price
    work = 20 + 6 * len(ours) // guest.size
    _move.expect(STAGES * sweeps * guest.size * work)
    for heat in np.geomspace(hottest, COLDEST, STAGES).tolist():
        for done in range(0, sweeps * guest.size, MOVES_AT_ONCE):
            moves = min(MOVES_AT_ONCE, sweeps * guest.size - done)
            _move(*fixed, image, holder, heat, moves, int(rng.integers(1, 2**31 - 1)))
            yield moves * work
    return image


def _grown(guest: DenseGraph, host: DenseGraph, price: Ints, rng: np.random.Generator) -> Ints:
    """Each node in turn goes to the free host node that is nearest to its neighbours so far."""
    image, taken = np.full(guest.size, NONE), rng.random(host.size) / 2
    for node in guest.grown_from(int(rng.integers(guest.size))):
        placed = image[guest.neighbours[node]]
        image[node] = (price[host.distance[placed[placed != NONE]]].sum(axis=0) + taken).argmin()
        taken[image[node]] = np.inf
    return image


@HotLoop
def _move(
    start: Any,
    head: Any,
    degree: Any,
    host_start: Any,
    host_head: Any,
    distance: Any,
    price: Any,
    image: Any,
    holder: Any,
    heat: float,
    moves: int,
    draw: int,
) -> None:
    hosts = len(holder)
    for _ in range(moves):
        draw = draw * 48271 % 2147483647
        node = draw % len(image)
        draw = draw * 48271 % 2147483647
        here, there = image[node], (draw >> 3) % hosts
        if degree[node] and draw & 7:  # Mostly, go next to a neighbour.
            beside = image[head[start[node] + (draw >> 3) % degree[node]]]
            ways = host_start[beside + 1] - host_start[beside]
            draw = draw * 48271 % 2147483647
            there = host_head[host_start[beside] + draw % ways] if ways else there
        other, rise = holder[there], 0
        for mover, old, new in ((node, here, there), (other, there, here)):
            if mover >= 0:
                for link in range(start[mover], start[mover + 1]):
                    at = image[head[link]]
                    if at != new:
                        rise += price[distance[new * hosts + at]] - price[distance[old * hosts + at]]
        draw = draw * 48271 % 2147483647
        if rise <= 0 or draw < 2147483647 * math.exp(-rise / heat):
            image[node], holder[there], holder[here] = there, node, other
            if other >= 0:
                image[other] = here
