"""Minimum Distance Scheduling (MDS): nodes above the ideal load hand tasks to neighbours below it.

The LCQ paper gives neither rounding nor order. Here the cap is the ideal load rounded up, and donors and
acceptors are taken in node order. With a fractional cap, one task would pass between two nodes for ever.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from topocert.verify.limits import check_time
from topocert.verify.links import Links


class Move(NamedTuple):
    donor: int
    acceptor: int
    tasks: int


class Schedule(NamedTuple):
    """The load of each node afterwards, and the moves that lead there. Nodes are given by number."""

    loads: list[int]
    moves: list[Move]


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


def minimum_distance_schedule(links: Links, before: Sequence[int]) -> Schedule:
    """One stage of MDS."""
    loads, moves = list(before), []
    cap = cap_for(sum(loads), len(loads))
    start = links.start.tolist()
    for donor in [node for node, load in enumerate(loads) if load > cap]:
        check_time()
        for acceptor in links.head[start[donor] : start[donor + 1]].tolist():
            had = loads[donor]
            loads[donor], loads[acceptor] = hand_over(had, loads[acceptor], cap)
            if loads[donor] != had:
                moves.append(Move(donor, acceptor, had - loads[donor]))
    return Schedule(loads, moves)
