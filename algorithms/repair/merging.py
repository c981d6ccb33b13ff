"""Merge routes into one order, from their destinations backwards, so that each link appears few times."""

from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints, offsets
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time
from topocert.verify.symbolic.channel_orders import Choices

WAITING, READY, DONE = range(3)


def appearances(order: Ints) -> Ints:
    """For each place in an order, how often its link has appeared before: its virtual channel."""
    by_link = np.argsort(order, kind="stable")
    vc = np.empty_like(order)
    vc[by_link] = np.arange(len(order)) - np.searchsorted(order[by_link], order[by_link])
    return vc


def vcs_in(order: Ints) -> int:
    return int(np.bincount(order).max())


def merge(choices: Choices, links: int, rng: np.random.Generator, noise: float) -> Ints:
    """An order of links that the routes can climb, built from its end.

    A hop is ready once the state that it leads to is done. A link whose hops are all ready is placed for good.
    When there is none, the links that wait only for each other are each placed once, the readiest first.
    """
    start, link, successor, _, keep_all = choices
    owner, states = choices.owner, len(start) - 1
    by_link, by_successor = np.argsort(link, kind="stable"), np.argsort(successor, kind="stable")
    index = (
        offsets(link[by_link], links),
        by_link,
        offsets(successor[by_successor] + 1, states + 1),
        by_successor,
    )
    status = (successor == NONE).astype(np.int8)
    needs = np.diff(start) if keep_all else np.ones(states, np.int64)
    left, ready = np.bincount(link, minlength=links), np.bincount(link[successor == NONE], minlength=links)
    placed, knotted, parts = np.empty(2 * links, np.int64), np.zeros(links, bool), []
    _place.expect(20 * len(link))
    while True:
        check_time()
        bias = 1 + noise * rng.random(links)
        count = _place(start, link, owner, *index, status, needs, left, ready, knotted, bias, placed)
        parts.append(placed[:count].copy())
        if not left.any():
            return np.concatenate(parts)[::-1]
        knotted = _last_knots(choices, status, links)


def _last_knots(choices: Choices, status: Any, links: int) -> Flags:
    """The links of the strongly connected parts that wait for nothing outside themselves."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    waiting, open_ = status == WAITING, status != DONE
    tail = np.concatenate((choices.link[waiting], links + choices.owner[open_]))
    head = np.concatenate((links + choices.successor[waiting], choices.link[open_]))
    size = links + len(choices.start)
    count, part = connected_components(
        csr_array((np.ones(len(tail), bool), (tail, head)), (size, size)), connection="strong"
    )
    last = np.ones(count, bool)
    last[part[tail][part[tail] != part[head]]] = False
    return np.asarray(last[part[:links]])


@HotLoop
def _place(
    start: Any, link: Any, owner: Any, link_start: Any, by_link: Any, into_start: Any, into: Any,
    status: Any, needs: Any, left: Any, ready: Any, knotted: Any, bias: Any, placed: Any,
) -> int:  # fmt: skip
    count = 0
    while True:
        chosen, merit = -1, 0.0
        for candidate in range(len(left)):
            if ready[candidate] > 0 and ready[candidate] == left[candidate]:
                chosen = candidate
                break
            if knotted[candidate] and ready[candidate] * bias[candidate] > merit * left[candidate]:
                chosen, merit = candidate, ready[candidate] * bias[candidate] / left[candidate]
        if chosen < 0:
            return count
        placed[count], knotted[chosen] = chosen, False
        count += 1
        # The hops are marked first, so that none made ready by this placing is taken for part of it.
        for place in range(link_start[chosen], link_start[chosen + 1]):
            if status[by_link[place]] == READY:
                status[by_link[place]] = -1
        left[chosen] -= ready[chosen]
        ready[chosen] = 0
        for place in range(link_start[chosen], link_start[chosen + 1]):
            if status[by_link[place]] == -1:
                status[by_link[place]] = DONE
                state = owner[by_link[place]]
                needs[state] -= 1
                if needs[state] == 0:
                    for hop in range(start[state], start[state + 1]):
                        if status[hop] == WAITING or status[hop] == READY:
                            left[link[hop]] -= 1
                            ready[link[hop]] -= status[hop]
                            status[hop] = DONE
                    for entry in range(into_start[state + 1], into_start[state + 2]):
                        if status[into[entry]] == WAITING:
                            status[into[entry]] = READY
                            ready[link[into[entry]]] += 1


def assign(choices: Choices, order: Ints) -> Ints:
    """The virtual channel of each hop: the highest of its link that is below all that may follow it."""
    owner, size = choices.owner, len(order)
    by_link = np.argsort(order, kind="stable")
    keys = order[by_link] * size + by_link
    ceiling = np.full(len(choices.start), size)  # The extra last entry is NONE's.
    while True:
        check_time()
        place = by_link[np.searchsorted(keys, choices.link * size + ceiling[choices.successor]) - 1]
        assert (order[place] == choices.link).all(), "the order does not serve the routes"
        lowered = ceiling.copy()
        np.minimum.at(lowered, owner, place)
        if (lowered == ceiling).all():
            return np.asarray(appearances(order)[place])
        ceiling = lowered
