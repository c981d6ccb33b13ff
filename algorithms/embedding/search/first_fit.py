"""A quick greedy try at dilation 1. It prepares nothing, so an easy case costs little in a host of any size."""

import random
from collections.abc import Iterator
from functools import cache

from topocert.algorithms.embedding.search.graph import grown
from topocert.verify.graphs.links import Links
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.placement import around
from topocert.verify.runtime.limits import check_time

TRIES = 4
PATIENCE = 5000
"""A try ends once it has looked at this many host links without placing more nodes than before."""


def first_fit(guest: Links, copies: int, host: Network, seed: int) -> list[int] | None:
    """The image of each node, copy after copy, for two-way links with none parallel. None proves nothing."""
    size, rng, steps = copies * guest.size, random.Random(seed), 0
    if isinstance(host, FormulaNetwork) and host.ports > PATIENCE // 8:
        return None
    start, head = guest.start.tolist(), guest.head.tolist()
    neighbours = [
        [first + other for other in head[start[node] : start[node + 1]]]
        for first in range(0, size, guest.size)
        for node in range(guest.size)
    ]
    order = list(grown(neighbours, sorted(range(size), key=lambda node: -len(neighbours[node]))))
    image: dict[int, int] = {}
    taken: set[int] = set()

    @cache
    def near(at: int) -> set[int]:
        nonlocal steps
        found = set(around(host, at))
        steps -= 4 * len(found)
        return found

    def place(node: int) -> Iterator[bool]:
        """Put the node on each of its candidates in turn."""
        nonlocal steps
        beside = [near(image[other]) for other in neighbours[node] if other in image]
        candidates = set.intersection(*beside) if beside else {rng.randrange(host.size) for _ in range(4)}
        steps -= 4 + len(candidates) + sum(map(len, beside))
        for at in sorted(candidates - taken):
            if steps > 0 and len(near(at) - taken) >= len(neighbours[node]) - len(beside):
                image[node] = at
                taken.add(at)
                yield True
                taken.remove(image.pop(node))

    # Backtracking seldom mends an early mistake, so start afresh a few times.
    for _ in range(TRIES):
        image.clear()
        taken.clear()
        placing, deepest, steps = [place(order[0])], 0, PATIENCE
        while placing and steps > 0:
            check_time()
            if not next(placing[-1], False):
                placing.pop()
            elif len(placing) == size:
                return [image[node] for node in range(size)]
            else:
                if len(placing) > deepest:
                    deepest, steps = len(placing), PATIENCE
                placing.append(place(order[len(placing)]))
    return None
