"""A long path or cycle, by Pósa's rotations. Where there is one, this mostly finds it long before backtracking."""

import random
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.embedding.obstacles import Question, countable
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


class Line(NamedTuple):
    """A guest that is one path or one cycle."""

    order: Ints
    closed: bool

    def placed(self, question: Question, seed: int, like: Ints | None = None) -> Steps[Ints]:
        """The image of each guest node. `like` is a line that almost fits, from end to end, with NONE for gaps."""
        host, pins, order = question.host.links, dict(question.pins), self.order
        first, last = pins.get(int(order[0])), pins.get(int(order[-1]))
        start_with = [] if first is None else [first]
        if like is not None and (first is None or like[0] == first):
            start_with = _unbroken(
                host, like if last is None else np.where(like == last, NONE, like), not pins
            )
        images = np.empty(len(order), np.int64)
        images[order] = yield from find_line(host, len(order), self.closed, seed, start_with, last)
        return images


def as_line(question: Question) -> Line | None:
    """The guest, if rotations can place it: a line with no pin, or a path whose two ends are pinned apart."""
    guest, pins = question.guest, dict(question.pins)
    if question.copies > 1 or not (question.two_way and countable(guest) and countable(question.host)):
        return None
    line = _line(guest.links)
    if line is None or not pins:
        return line
    at_ends = not line.closed and pins.keys() == {line.order[0], line.order[-1]}
    return line if at_ends and len(set(pins.values())) == 2 else None


@lru_cache(maxsize=2)
def _line(links: Links) -> Line | None:
    order = line_order(links)
    return None if order is None else Line(np.array(order), bool(links.degree.min() == 2))


def _unbroken(host: Links, nodes: Ints, anywhere: bool) -> list[int]:
    """The longest stretch of the nodes, read round a circle, that is a path. Or else the one that they start with."""
    nodes = np.concatenate((nodes, nodes))
    tail, head = nodes[:-1], nodes[1:]
    linked = host.find(np.maximum(tail, 0), np.maximum(head, 0)) != NONE
    gaps = np.flatnonzero((tail == NONE) | (head == NONE) | ~linked).tolist()
    stretches = list(pairwise([-1, *gaps, len(tail)]))
    before, last = max(stretches, key=lambda ends: ends[1] - ends[0]) if anywhere else stretches[0]
    return [node for node in nodes[before + 1 : last + 1][: len(nodes) // 2].tolist() if node != NONE]


def find_line(
    host: Links, length: int, closed: bool, seed: int, start_with: Sequence[int] = (), last: int | None = None
) -> Steps[Ints]:
    """Distinct nodes, each linked to the next. It never ends if there are none.

    `start_with` is a path to go on from. With `last`, the line ends there, and keeps the first node of that path.
    """
    rng, start, head = random.Random(seed), host.start.data, np.ascontiguousarray(host.head).data
    path, place, numbers = np.empty(length, np.int64), np.full(host.size, NONE), np.arange(length)
    at, loose = place.data, last is None
    if last is not None:
        path[-1], place[last], length = last, length, length - 1
    size = min(len(start_with), length)
    path[:size], patience = start_with[:size], 16 * length * bool(size)
    place[path[:size]] = numbers[:size]

    def free(node: int) -> list[int]:
        return [other for other in head[start[node] : start[node + 1]] if at[other] == NONE]

    def turn(first: int) -> None:
        path[first:size] = path[first:size][::-1]
        place[path[first:size]] = numbers[first:size]

    def cut(kept: int) -> int:
        place[path[kept:size]] = NONE
        return kept

    for step in count():
        if step % STEPS_AT_ONCE == 0:
            yield STEPS_AT_ONCE * (2000 + size)
        if step == patience:
            cut(0)
            path[0], size = rng.randrange(host.size) if loose else path[0], 1
            place[path[0]], patience = 0, 2 * step + 16 * length
        end = int(path[size - 1])
        around = head[start[end] : start[end + 1]]
        behind = [at[other] for other in around if 0 <= at[other] < size - 2]
        if size == length and (not closed or 0 in behind) and (loose or last in around):
            break
        ahead = free(end)
        if ahead and (size < length or (loose and rng.random() < 0.3)):
            if size == length:  # Crawl on.
                place[path[0]], size = NONE, size - 1
                path[:size] = path[1:]
                place[path[:size]] = numbers[:size]
            path[size] = node = min(ahead, key=lambda other: len(free(other)) + 1.5 * rng.random())
            place[node], size = size, size + 1
        elif behind and rng.random() < 0.9:
            # A link back into the path gives another path through the same nodes, with a new end.
            turn(rng.choice(behind) + 1)
        elif loose:
            turn(0)
        else:
            size = cut(max(1, size - rng.randint(1, 3)))
    return path
