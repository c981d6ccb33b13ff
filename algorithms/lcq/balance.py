"""Minimum Distance Scheduling (MDS): nodes above the ideal load hand tasks to neighbours below it.

The LCQ paper gives neither rounding nor order. Here the cap is the ideal load rounded up, and donors and
acceptors are taken in node order. With a fractional cap, one task would pass between two nodes for ever.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import Ints, Links


class Schedule(NamedTuple):
    """The load of each node afterwards, and the moves that lead there. Nodes are given by number."""

    loads: list[int]
    moves: Ints
    """A row for each: the donor, the acceptor, and how many tasks."""


def cap_for(total: int, nodes: int) -> int:
    """The ideal load, rounded up: the least that the busiest node can have."""
    return -(-total // nodes)


def imbalance(loads: Sequence[int]) -> Fraction:
    """The load imbalance factor (LIF): how far the busiest node is above the ideal load, as a share of it.

    >>> float(imbalance([2, 0, 1, 1, 0]))
    1.5
    """
    total = sum(loads)
    return Fraction(max(loads) * len(loads) - total, total) if total else Fraction(0)


def hand_over(donor: int, acceptor: int, cap: int) -> tuple[int, int]:
    """The loads of two linked nodes, once the first has given what it can spare and the second can take."""
    tasks = max(0, min(donor - cap, cap - acceptor))
    return donor - tasks, acceptor + tasks


def stage(before: Sequence[int], start: Sequence[int], head: Sequence[int]) -> tuple[list[int], list[int]]:
    """One stage of MDS: the loads afterwards, and the tasks that each link carried.

    The links out of node u are numbered from `start[u]` up to `start[u + 1]`, and each leads to its `head`.
    """
    cap = cap_for(sum(before), len(before))
    after = list(before)
    carried = [0] * len(head)
    for donor in range(len(before)):
        if before[donor] > cap:
            for link in range(start[donor], start[donor + 1]):
                had, acceptor = after[donor], head[link]
                after[donor], after[acceptor] = hand_over(had, after[acceptor], cap)
                carried[link] = had - after[donor]
    return after, carried


def minimum_distance_schedule(links: Links, before: Sequence[int]) -> Schedule:
    # Views give Python's own integers, with no copy of the links.
    loads, carried = stage(before, links.start.data, links.head.data)
    tasks = np.fromiter(carried, np.int64, len(carried))
    used = tasks.nonzero()
    return Schedule(loads, np.array((links.tail[used], links.head[used], tasks[used])).T)
