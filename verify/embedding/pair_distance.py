"""The distances between given pairs of nodes, in whichever way suits the size of the network."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from topocert.verify.graphs.distance import BATCH, distances_to
from topocert.verify.graphs.links import NONE, Ints, Links, among_distinct
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.placement import around, listable
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time, tracked

SEARCH_STEPS = 2**26
"""Pairs times host links. Past this, distances come from the host's closed form, if it has one."""
LISTING_PAIRS = 16
"""To list the host's links costs no less than to search for so many pairs."""
UNLISTED_STEPS = 2**22
"""Links to look at, in a host that has neither a list of links nor a closed form."""
TRIAL_STEPS = 20_000
"""Enough to tell how long a job will take."""
SMALL_TABLE = 2**23
"""Distances that take less time to find than numba takes to load."""


def host_distances(host: Network, source: Ints, target: Ints, assumptions: list[str]) -> Ints:
    """From each source to its own target, or NONE. Adds what that rests on to the assumptions."""
    if (
        isinstance(host, FormulaNetwork)
        and host.distance
        and max(len(source), LISTING_PAIRS) * host.size * host.ports > SEARCH_STEPS
    ):
        assumptions.append(f"Distances in {host.name} are those that its closed form gives.")
        return np.asarray(
            host.distance(host.numbering.address(source), host.numbering.address(target)), np.int64
        )
    if not listable(host):
        pairs = tracked(
            zip(source.tolist(), target.tolist(), strict=True), len(source), "Measuring long links"
        )
        return np.array([_distance_unlisted(host, *pair, len(source)) for pair in pairs], np.int64)
    return distances_between(host.links, source, target)


def _distance_unlisted(host: Network, source: int, target: int, pairs: int) -> int:
    steps = 0

    def neighbours(node: int) -> list[int]:
        nonlocal steps
        found = around(host, node)
        steps += len(found) * pairs
        what = f"{host.name} is too large to list, and to measure the long links in it takes about {{}} steps or more"
        refuse_above(UNLISTED_STEPS, steps, what, "Try a smaller host.")
        return found

    return len(shortest_path(neighbours, source, target, host.size) or ()) - 1


def both_ways(links: Links) -> tuple[Ints, Ints]:
    """`start` and `head` of the links and of a copy that is turned round, in which node v is `size + v`."""
    back = links.turned_round
    return np.append(links.start, back.start[1:] + len(links)), np.append(links.head, back.head + links.size)


@HotLoop
def _search_pairs(
    start: Any, head: Any, source: Any, target: Any, found: Any, pair: int, steps: int, scratch: Any
) -> int:
    """Search `both_ways` from the two ends of each pair. Gives the next pair to do, after about so many steps.

    The two sides take whole levels in turn, so the first node that both reach is on a shortest path.
    """
    size = (len(start) - 1) // 2
    visitor, depth, queue = scratch[: 2 * size], scratch[2 * size : 4 * size], scratch[4 * size :]
    while pair < len(source) and steps > 0:
        queue[0], queue[1] = source[pair], size + target[pair]
        for root in queue[:2]:
            visitor[root], depth[root] = pair, 0
        done, count, hops = 0, 2, 0 if source[pair] == target[pair] else -1
        while done < count and hops < 0:
            node = queue[done]
            done += 1
            steps -= start[node + 1] - start[node]
            for other in head[start[node] : start[node + 1]]:
                if visitor[other] != pair:
                    visitor[other], depth[other], queue[count] = pair, depth[node] + 1, other
                    count += 1
                    twin = other + size if other < size else other - size
                    if visitor[twin] == pair:
                        hops = depth[other] + depth[twin]
                        break
        found[pair] = hops
        pair += 1
    return pair


def distances_between(links: Links, source: Ints, target: Ints) -> Ints:
    """Pairs that are near cost little, however large the network."""
    found, scratch = np.empty(len(source), np.int64), np.full(6 * links.size, NONE)
    job = *both_ways(links), source, target, found
    pair = _search_pairs(*job, 0, TRIAL_STEPS, scratch)
    steps = TRIAL_STEPS * (len(source) - pair) // max(pair, 1)
    targets, row = among_distinct(target)
    if table_pays(len(targets) * links.size, int(found[:pair].max(initial=0)), steps):
        rows = BATCH * max(1, SMALL_TABLE // (BATCH * links.size))
        for first in range(0, len(targets), rows):
            some = np.flatnonzero(row // rows == first // rows)
            found[some] = distances_to(links, targets[first : first + rows])[row[some] - first, source[some]]
        return found
    _search_pairs.expect(2 * steps)
    while pair < len(source):
        check_time()
        pair = _search_pairs(*job, pair, 500_000, scratch)
    return found


def table_pays(entries: int, hops: int, steps: int) -> bool:
    """Whether a table of all distances, of about `hops` each, is quicker than a search for each pair."""
    work = entries * (1 + hops // 100)
    return work < (25 * steps if work <= SMALL_TABLE else steps // 4)


def shortest_path(
    neighbours: Callable[[int], Iterable[int]], source: int, target: int, most: int
) -> list[int] | None:
    """Over two-way links that are too many to list. None if there is none of at most so many hops."""
    behind, fronts = ({source: NONE}, {target: NONE}), [[source], [target]]

    def back(side: int, node: int) -> Iterator[int]:
        while (node := behind[side][node]) != NONE:
            yield node

    for hop in range(most):
        ours, theirs, fresh = behind[hop % 2], behind[1 - hop % 2], []
        for node in fronts[hop % 2]:
            check_time()
            for other in neighbours(node):
                if other not in ours:
                    ours[other] = node
                    fresh.append(other)
                    if other in theirs:
                        return [*list(back(0, other))[::-1], other, *back(1, other)]
        if not fresh:
            break
        fronts[hop % 2] = fresh
    return None
