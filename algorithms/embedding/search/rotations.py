"""A long path or cycle, by Pósa's rotations. Where there is one, this mostly finds it long before backtracking."""

import random
from itertools import count

import numpy as np

from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.graphs.links import NONE, Ints, Links

STEPS_AT_ONCE = 64


def line_order(links: Links) -> list[int] | None:
    """The nodes from end to end, if these two-way links make one path or one cycle."""
    if links.degree.max() > 2 or links.has_parallel:
        return None
    start, head = links.start.tolist(), links.head.tolist()
    order = dict.fromkeys([node := int(links.degree.argmin())])
    while ahead := [other for other in head[start[node] : start[node + 1]] if other not in order]:
        order[node := ahead[0]] = None
    return list(order) if len(order) == links.size else None


def find_line(host: Links, length: int, closed: bool, seed: int) -> Steps[Ints]:
    """Distinct nodes, each linked to the next. It never ends if there are none."""
    rng, start, head = random.Random(seed), host.start.data, np.ascontiguousarray(host.head).data
    path, place, numbers = np.empty(length, np.int64), np.full(host.size, NONE), np.arange(length)
    at, size, patience = place.data, 0, 0

    def free(node: int) -> list[int]:
        return [other for other in head[start[node] : start[node + 1]] if at[other] == NONE]

    def turn(first: int) -> None:
        path[first:size] = path[first:size][::-1]
        place[path[first:size]] = numbers[first:size]

    for step in count():
        if step % STEPS_AT_ONCE == 0:
            yield STEPS_AT_ONCE * (2000 + size)
        if step == patience:
            place[path[:size]] = NONE
            path[0], size, patience = rng.randrange(host.size), 1, 2 * step + 16 * length
            place[path[0]] = 0
        end = int(path[size - 1])
        behind = [at[other] for other in head[start[end] : start[end + 1]] if 0 <= at[other] < size - 2]
        if size == length and (not closed or 0 in behind):
            break
        ahead = free(end)
        if ahead and (size < length or rng.random() < 0.3):
            if size == length:  # Crawl on.
                place[path[0]], size = NONE, size - 1
                path[:size] = path[1:]
                place[path[:size]] = numbers[:size]
            path[size] = node = min(ahead, key=lambda other: len(free(other)) + 1.5 * rng.random())
            place[node], size = size, size + 1
        else:
            # A link back into the path gives another path through the same nodes, with a new end.
            turn(rng.choice(behind) + 1 if behind and rng.random() < 0.9 else 0)
    return path
