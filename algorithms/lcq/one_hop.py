"""The best that any schedule can do if no task moves more than one hop, by maximum flows.

The flow takes tasks from nodes above a peak to nodes with room, keeping each task within a hop of its home. Where
no room can be reached, some tasks do not fit in their neighbourhood (Hall's condition), and the peak is raised to
what they need. The last of those show that no lower peak is possible.
"""

from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.lcq.balance import Schedule, cap_for
from topocert.verify.graphs.links import Flags, Ints, Links, distinct
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time

MAX_TASKS = 2**31 - 1
"""The capacities of scipy's maximum flow have 32 bits."""


class Optimum(NamedTuple):
    schedule: Schedule
    bottleneck: list[int]
    """Nodes whose tasks, spread evenly over them and their neighbours, already reach the schedule's peak."""


class OneHop:
    """For any loads on one network. A *way* leads from the home of some tasks to a place where they may be."""

    def __init__(self, links: Links) -> None:
        n = links.size
        self._ways = ways = Links(
            n, *np.divmod(distinct(np.append(links.tail * n + links.head, np.arange(n) * (n + 1))), n)
        )
        self._at_home = np.flatnonzero(ways.tail == ways.head)

    def best(self, before: list[int], known: Schedule) -> Optimum:
        """A schedule with the lowest peak. `known` is any one-hop schedule, which is kept if none is better."""
        refuse_above(MAX_TASKS, sum(before), "the loads add up to {} tasks", "Count in larger units.")
        ways, n = self._ways, len(before)
        donor, acceptor, moved = known.moves.T
        tasks, load = np.zeros(len(ways), np.int64), np.array(known.loads, np.int64)
        tasks[self._at_home] = before
        np.subtract.at(tasks, self._at_home[donor], moved)
        np.add.at(tasks, ways.find(donor, acceptor), moved)
        highest, peak, bottleneck = int(load.max()), cap_for(sum(before), n), np.arange(n)
        while peak < load.max():
            check_time()
            if (full := self._push(np.array(before), tasks, load, peak)).any():
                peak = cap_for(int(load[full].sum()), int(full.sum()))
                bottleneck = ways.tail[full[ways.head] & (tasks > 0)]
        if peak == highest:
            return Optimum(known, distinct(bottleneck).tolist())
        # Tasks that would pass each other on a link, or stay at home, need not move.
        tasks = np.where(ways.reverse < 0, tasks, tasks - tasks[ways.reverse])
        moves = np.column_stack([column[tasks > 0] for column in (ways.tail, ways.head, tasks)])
        return Optimum(Schedule(load.tolist(), moves), distinct(bottleneck).tolist())

    def _push(self, before: Ints, tasks: Ints, load: Ints, peak: int) -> Flags:
        """Move all that can go from places above the peak to places below it, updating `tasks` and `load`.

        Gives the places that tasks still above the peak can reach. None of those has room.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order, maximum_flow

        ways, n = self._ways, len(load)
        # A task is moved by taking it back from its place to its home, and sending it out by another way.
        place, home, source, sink = ways.head, n + ways.tail, 2 * n, 2 * n + 1
        tails = np.concatenate((place, home, np.full(n, source), np.arange(n)))
        heads = np.concatenate((home, place, np.arange(n), np.full(n, sink)))

        def spare_capacity() -> Any:
            spare = np.concatenate((tasks, before[ways.tail] - tasks, load - peak, peak - load))
            ends = tails[spare > 0].astype(np.int32), heads[spare > 0].astype(np.int32)
            return csr_array((spare[spare > 0].astype(np.int32), ends), shape=(sink + 1, sink + 1))

        sent: Any = maximum_flow(spare_capacity(), source, sink).flow[home, place]
        tasks += sent
        np.add.at(load, place, sent)
        reached = breadth_first_order(spare_capacity(), source, return_predecessors=False)
        return np.isin(np.arange(n), reached)
