"""Distances in hops, by breadth-first search from 62 sources at once, one bit of a word each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.verify.graphs.links import NONE, Ints, Links
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.runtime.threads import in_order

BATCH = 62
MAX_STEPS = 2**40
"""Sources times links, in one job."""

# Powers of two below 2^66 differ mod 67, which finds the position of a lone bit.
_BIT_POSITION = np.zeros(67, np.int64)
_BIT_POSITION[[pow(2, bit, 67) for bit in range(BATCH)]] = range(BATCH)


@HotLoop
def _search(
    start: Any, head: Any, sources: Any, scratch: Any, position: Any, distance: Any
) -> tuple[int, bool]:
    """The greatest distance, and whether every source reaches every node. Fills `distance` unless it is empty."""
    size = len(start) - 1
    unseen, fresh, arriving = scratch[:size], scratch[size : 2 * size], scratch[2 * size : 3 * size]
    frontier, touched = scratch[3 * size : 4 * size], scratch[4 * size :]
    count, recording = 0, len(distance) > 0
    for node in range(size):
        unseen[node] = (1 << len(sources)) - 1
    for bit in range(len(sources)):
        if arriving[sources[bit]] == 0:
            touched[count] = sources[bit]
            count += 1
        arriving[sources[bit]] |= 1 << bit
    level = -1
    while count:
        level += 1
        for i in range(count):
            node = frontier[i] = touched[i]
            bits = fresh[node] = arriving[node]
            arriving[node] = 0
            unseen[node] ^= bits
            while recording and bits:
                distance[position[(bits & -bits) % 67] * size + node] = level
                bits &= bits - 1
        expanding, count = count, 0
        for i in range(expanding):
            node = frontier[i]
            passing = fresh[node]
            for link in range(start[node], start[node + 1]):
                other = head[link]
                bits = passing & unseen[other]
                if bits:
                    if arriving[other] == 0:
                        touched[count] = other
                        count += 1
                    arriving[other] |= bits
    everywhere = True
    for node in range(size):
        everywhere = everywhere and unseen[node] == 0
    return level, everywhere


def _run(links: Links, sources: Ints, distance: NDArray[np.int32]) -> tuple[int, bool]:
    scratch = np.zeros(5 * links.size, np.int64)
    head, sources = np.ascontiguousarray(links.head), np.ascontiguousarray(sources)
    level, everywhere = _search(links.start, head, sources, scratch, _BIT_POSITION, distance.reshape(-1))
    return level, everywhere


def distances_from(links: Links, sources: Ints) -> NDArray[np.int32]:
    """A row for each source and a column for each node. NONE where there is no way."""
    _search.expect(len(sources) * (8 * links.size + len(links) // 4))
    distance = np.full((len(sources), links.size), NONE, np.int32)
    for first in range(0, len(sources), BATCH):
        check_time()
        _run(links, sources[first : first + BATCH], distance[first : first + BATCH])
    return distance


def distances_to(links: Links, targets: Ints) -> NDArray[np.int32]:
    return distances_from(links.turned_round, targets)


def refuse_long_search(steps: int) -> None:
    refuse_above(MAX_STEPS, steps, "the diameter takes {} steps or more", "Try a smaller network.")


def _far_ends(links: Links) -> tuple[int, Ints]:
    """A distance that occurs, and the nodes from which a greater one still might.

    No node is farther from v than the way to u and then the greatest distance from u. In a mesh or a tree, a few
    nodes u near the middle rule out nearly every v.
    """
    greatest, nodes = 0, np.arange(links.size)
    at_least, at_most, ends = np.zeros_like(nodes), np.full_like(nodes, 2 * links.size), nodes
    for turn in range(links.size):
        if len(ends) <= 8 * BATCH:
            break
        probes = np.array([at_least.argmin(), at_most.argmax()])
        away, towards = distances_from(links, probes), distances_to(links, probes)
        if away.min() == NONE or towards.min() == NONE:
            return greatest, np.append(probes, np.flatnonzero((towards == NONE).any(axis=0))[:1])
        reach = away.max(axis=1, keepdims=True)
        greatest = max(greatest, int(reach.max()))
        at_least, at_most = (
            np.maximum(at_least, towards.max(axis=0)),
            np.minimum(at_most, (towards + reach).min(axis=0)),
        )
        at_least[probes] = links.size
        before, ends = len(ends), np.flatnonzero(at_most > greatest)
        if turn >= 3 and before - len(ends) < 4 * BATCH:
            break
    return greatest, ends


def diameter(links: Links, transitive: bool = False) -> int | None:
    """None if some node cannot reach another. If every node looks the same, node 0 stands for all."""
    greatest, sources = (0, np.arange(1)) if transitive else _far_ends(links)
    refuse_long_search(len(sources) * len(links))
    _search.expect(len(sources) * len(links) // 10)
    batches = [sources[first : first + BATCH] for first in range(0, len(sources), BATCH)]
    found = in_order(lambda batch: _run(links, batch, np.empty(0, np.int32)), batches)
    for level, everywhere in tracked(found, len(batches), "Measuring the diameter"):
        if not everywhere:
            return None
        greatest = max(greatest, level)
    return greatest
