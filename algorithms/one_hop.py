"""The best that any schedule can do if no task moves more than one hop, by maximum flow.

Tasks flow from a source to the node that has them, on to that node or a neighbour, and to a sink that takes
at most `peak` from each. If some are stuck, the cut names nodes whose tasks do not fit in their neighbourhood
(Hall's condition), and so a higher peak to try. The last such nodes show that no lower peak is possible.
"""

from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.balance import Move, Schedule, cap_for
from topocert.verify.limits import check_time
from topocert.verify.links import Ints, Links, distinct

MAX_TASKS = 2**60
_CAPACITY_BITS = 29
"""scipy's flows are 32-bit integers, and it adds the two directions of a link."""


class Optimum(NamedTuple):
    schedule: Schedule
    bottleneck: list[int]
    """Nodes whose tasks, spread evenly over them and their neighbours, already reach the schedule's peak."""


def _saturate(residual: Any, source: int, sink: int, most: int) -> Any:
    """The residual network of a maximum flow. Large capacities are met a few leading bits at a time."""
    from scipy.sparse.csgraph import maximum_flow

    shift = max(0, most.bit_length() - _CAPACITY_BITS)
    while True:
        check_time()
        coarse = residual.copy()
        coarse.data = np.minimum(coarse.data >> shift, 1 << _CAPACITY_BITS).astype(np.int32)
        flow = maximum_flow(coarse, source, sink).flow.astype(np.int64)
        residual = residual - flow * (1 << shift)
        if most.bit_length() <= _CAPACITY_BITS or (shift == 0 and not flow.count_nonzero()):
            return residual
        shift = max(0, shift - _CAPACITY_BITS // 2)


def _flow(tail: Ints, head: Ints, loads: Ints, peak: int) -> tuple[Ints, Ints]:
    """The tasks that take each of the ways from tail to head, and the nodes that are left with some."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    n = len(loads)
    nodes, source, sink = np.arange(n), 2 * n, 2 * n + 1
    rows = np.concatenate((np.full(n, source), tail, n + nodes)).astype(np.int32)
    columns = np.concatenate((nodes, n + head, np.full(n, sink))).astype(np.int32)
    most = int(loads.max())
    capacities = np.concatenate((loads, np.full(len(tail), most + 1), np.full(n, peak)))
    network = csr_array((capacities, (rows, columns)), shape=(2 * n + 2, 2 * n + 2))
    residual = _saturate(network, source, sink, most)
    residual.eliminate_zeros()
    reached = breadth_first_order(residual, source, return_predecessors=False).astype(np.int64)
    return residual[n + head, tail], np.sort(reached[reached < n])


def _without_swaps(ways: Links, tasks: Ints) -> Ints:
    """Tasks that would pass each other on a link, or stay at home, need not move."""
    back = ways.reverse
    return np.where(back < 0, tasks, np.maximum(tasks - tasks[back], 0))


def best_one_hop(links: Links, before: list[int], known: Schedule) -> Optimum:
    """A schedule with the lowest peak. `known` is any one-hop schedule, which is kept if none is better."""
    n = links.size
    bottleneck, peak = np.arange(n), cap_for(sum(before), n)
    loads = np.array(before, np.int64)
    tail, head = np.divmod(distinct(np.append(links.tail * n + links.head, bottleneck * (n + 1))), n)
    while peak < max(known.loads):
        tasks, stuck = _flow(tail, head, loads, peak)
        if not len(stuck):
            after = np.zeros(n, np.int64)
            np.add.at(after, head, tasks)
            moved = np.column_stack((tail, head, _without_swaps(Links(n, tail, head), tasks)))
            moves = list(map(Move._make, moved[moved[:, 2] > 0].tolist()))
            return Optimum(Schedule(after.tolist(), moves), bottleneck.tolist())
        bottleneck = stuck
        peak = cap_for(int(loads[stuck].sum()), len(distinct(head[np.isin(tail, stuck)])))
    return Optimum(known, bottleneck.tolist())
