"""Distances in hops, by breadth-first search from 62 sources at once, one bit of a word each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.verify.errors import refuse_above
from topocert.verify.kernel import Kernel
from topocert.verify.limits import check_time, tracked
from topocert.verify.links import NONE, Ints, Links
from topocert.verify.threads import in_order

BATCH = 62
MAX_STEPS = 2**40
"""Sources times links, in one job."""
FEW_PAIRS = 1000
"""The interpreter is quicker than numpy on so few."""

# Powers of two below 2^66 differ mod 67, which finds the position of a lone bit.
_BIT_POSITION = np.zeros(67, np.int64)
_BIT_POSITION[[pow(2, bit, 67) for bit in range(BATCH)]] = range(BATCH)


@Kernel
def _search(
    start: Any, head: Any, sources: Any, scratch: Any, position: Any, distance: Any
) -> tuple[int, bool]:
    """The greatest distance, and whether every source reaches every node. Fills `distance` unless it is empty."""
    size = len(start) - 1
    seen, fresh, arriving = scratch[:size], scratch[size : 2 * size], scratch[2 * size : 3 * size]
    frontier, touched = scratch[3 * size : 4 * size], scratch[4 * size :]
    count = 0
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
            seen[node] |= bits
            while bits and len(distance):
                distance[position[(bits & -bits) % 67] * size + node] = level
                bits &= bits - 1
        expanding, count = count, 0
        for i in range(expanding):
            node = frontier[i]
            for link in range(start[node], start[node + 1]):
                other = head[link]
                bits = fresh[node] & ~seen[other]
                if bits:
                    if arriving[other] == 0:
                        touched[count] = other
                        count += 1
                    arriving[other] |= bits
    everywhere = True
    for node in range(size):
        everywhere = everywhere and seen[node] == (1 << len(sources)) - 1
    return level, everywhere


def _search_in_numpy(links: Links, sources: Ints, distance: NDArray[np.int32]) -> tuple[int, bool] | None:
    """The same, visiting every link at each level. It spares loading numba, and gives None once that would pay."""
    cells = links.size * int(links.turned_round.degree.max())
    if not _search.put_off(cells * 1e-8):
        return None
    seen, levels = np.zeros(links.size, np.int64), 0
    np.bitwise_or.at(seen, sources, 1 << np.arange(len(sources)))
    digits: list[Ints] = []  # Bit s of digits[d][v] is binary digit d of the distance from source s to v.
    while (fresh := np.bitwise_or.reduce(seen.take(links.tails_into)) & ~seen).any():
        if not _search.put_off(cells * 1e-9 + 1e-5):
            return None
        seen |= fresh
        levels += 1
        digits += [np.zeros_like(seen) for _ in range(levels.bit_length() - len(digits))]
        for place, digit in enumerate(digits):
            if levels >> place & 1:
                digit |= fresh

    def bits(words: Ints) -> NDArray[np.uint8]:
        return np.unpackbits(words.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)

    if len(distance):
        found = bits(seen).astype(np.int32) - 1
        for place, digit in enumerate(digits):
            found += bits(digit) * np.min_scalar_type(levels).type(1 << place)
        distance[:] = found.T[: len(sources)]
    return levels, bool((seen == (1 << len(sources)) - 1).all())


def _run(links: Links, sources: Ints, distance: NDArray[np.int32]) -> tuple[int, bool]:
    if len(sources) * links.size > FEW_PAIRS and (found := _search_in_numpy(links, sources, distance)):
        return found
    scratch = np.zeros(5 * links.size, np.int64)
    head, sources = np.ascontiguousarray(links.head), np.ascontiguousarray(sources)
    level, everywhere = _search(links.start, head, sources, scratch, _BIT_POSITION, distance.reshape(-1))
    return level, everywhere


def distances_from(links: Links, sources: Ints) -> NDArray[np.int32]:
    """A row for each source and a column for each node. NONE where there is no way."""
    _search.expect(len(sources) * links.size // 20)
    distance = np.full((len(sources), links.size), NONE, np.int32)
    for first in range(0, len(sources), BATCH):
        check_time()
        _run(links, sources[first : first + BATCH], distance[first : first + BATCH])
    return distance


def distances_to(links: Links, targets: Ints) -> NDArray[np.int32]:
    return distances_from(links.turned_round, targets)


def refuse_long_search(steps: int) -> None:
    refuse_above(MAX_STEPS, steps, "the diameter takes {} steps or more", "Try a smaller network.")


def diameter(links: Links, transitive: bool = False) -> int | None:
    """None if some node cannot reach another. If every node looks the same, node 0 stands for all."""
    sources = np.arange(1 if transitive else links.size)
    refuse_long_search(len(sources) * len(links))
    _search.expect(len(sources) * len(links) // 500)
    batches = [sources[first : first + BATCH] for first in range(0, len(sources), BATCH)]
    found = in_order(lambda batch: _run(links, batch, np.empty(0, np.int32)), batches)
    greatest = 0
    for level, everywhere in tracked(found, len(batches), "Measuring the diameter"):
        if not everywhere:
            return None
        greatest = max(greatest, level)
    return greatest


@Kernel
def _search_pairs(
    start: Any, head: Any, source: Any, target: Any, found: Any, pair: int, scratch: Any
) -> int:
    """For a while, search from each source only as far as its targets. Gives the next pair to do."""
    size, steps = len(start) - 1, 0
    visitor, depth, queue = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    while pair < len(source) and steps < 500_000:
        root = source[pair]
        queue[0], visitor[root], depth[root] = root, root, 0
        done, count = 0, 1
        while pair < len(source) and source[pair] == root:
            while visitor[target[pair]] != root and done < count:
                node = queue[done]
                done += 1
                for link in range(start[node], start[node + 1]):
                    steps += 1
                    if visitor[head[link]] != root:
                        visitor[head[link]], depth[head[link]], queue[count] = (
                            root,
                            depth[node] + 1,
                            head[link],
                        )
                        count += 1
            found[pair] = depth[target[pair]] if visitor[target[pair]] == root else -1
            pair += 1
    return pair


def distances_between(links: Links, source: Ints, target: Ints) -> Ints:
    """From each source to its own target, or NONE. Pairs that are near cost little, however large the network."""
    order = np.argsort(source, kind="stable")
    source, target, head = source[order], target[order], np.ascontiguousarray(links.head)
    found, scratch, pair = np.empty_like(source), np.full(3 * links.size, NONE), 0
    _search_pairs.expect(10 * len(source))
    while pair < len(source):
        check_time()
        pair = _search_pairs(links.start, head, source, target, found, pair, scratch)
    distance = np.empty_like(found)
    distance[order] = found
    return distance
