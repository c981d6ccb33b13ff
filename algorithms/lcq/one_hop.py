"""The best that any schedule can do if no task moves more than one hop, by a maximum flow (push and relabel).

A node above the peak moves tasks to another place within a hop of their home, one that is nearer to a node with
room. Where no room can be reached, some tasks do not fit in their neighbourhood (Hall's condition), and the peak
is raised to what they need. The last of those show that no lower peak is possible.
"""

from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.lcq.balance import Schedule, cap_for
from topocert.verify.graphs.links import Links, distinct
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time

MAX_TASKS = 2**60


class Optimum(NamedTuple):
    schedule: Schedule
    bottleneck: list[int]
    """Nodes whose tasks, spread evenly over them and their neighbours, already reach the schedule's peak."""


class OneHop:
    """For any loads on one network. A *way* leads from the home of some tasks to a place where they may be."""

    def __init__(self, links: Links, runs: int = 1) -> None:
        n, self._runs = links.size, runs
        self._ways = ways = Links(
            n, *np.divmod(distinct(np.append(links.tail * n + links.head, np.arange(n) * (n + 1))), n)
        )
        self._at_home = np.flatnonzero(ways.tail == ways.head)
        self._into = ways.turned_round.start, np.argsort(ways.head, kind="stable")

    def best(self, before: list[int], known: Schedule) -> Optimum:
        """A schedule with the lowest peak. `known` is any one-hop schedule, which is kept if none is better."""
        ways, n = self._ways, len(before)
        donor, acceptor, moved = known.moves.T
        tasks, load = np.zeros(len(ways), np.int64), np.array(known.loads, np.int64)
        tasks[self._at_home] = before
        np.subtract.at(tasks, self._at_home[donor], moved)
        np.add.at(tasks, ways.find(donor, acceptor), moved)
        highest, peak, bottleneck = int(load.max()), cap_for(sum(before), n), np.arange(n)
        label, scratch = np.empty(n, np.int64), np.empty(3 * n, np.int64)
        while peak < min(highest, load.max()):
            check_time()
            _push.expect(20 * len(ways) * self._runs)
            if not _push(ways.start, ways.tail, ways.head, *self._into, tasks, load, peak, label, scratch):
                full = label == n
                peak = cap_for(int(load[full].sum()), int(full.sum()))
                bottleneck = ways.tail[full[ways.head] & (tasks > 0)]
        self._runs -= 1
        if peak == highest:
            return Optimum(known, distinct(bottleneck).tolist())
        # Tasks that would pass each other on a link, or stay at home, need not move.
        tasks = np.where(ways.reverse < 0, tasks, tasks - tasks[ways.reverse])
        moves = np.column_stack([column[tasks > 0] for column in (ways.tail, ways.head, tasks)])
        return Optimum(Schedule(load.tolist(), moves), distinct(bottleneck).tolist())


@HotLoop
def _push(
    start: Any, tail: Any, head: Any, into_start: Any, into: Any, tasks: Any, load: Any,
    peak: int, label: Any, scratch: Any,
) -> bool:  # fmt: skip
    """Label each place with its distance from room, or n if there is no way. Then push tasks for a while.

    False, with none pushed, if a place above the peak has no way to room.
    """
    n, count = len(load), 0
    queue, nearest, lowest = (
        scratch[:n],
        scratch[n : 2 * n],
        scratch[2 * n :],
    )  # A home's best way, and its label.
    for place in range(n):
        label[place] = lowest[place] = n
        if load[place] < peak:
            label[place], queue[count] = 0, place
            count += 1
    seen = 0
    while seen < count:
        place = queue[seen]
        seen += 1
        for new in into[into_start[place] : into_start[place + 1]]:
            home = tail[new]
            if lowest[home] == n:
                nearest[home], lowest[home] = new, label[place]
                for old in range(start[home], start[home + 1]):
                    if tasks[old] and label[head[old]] == n:
                        label[head[old]], queue[count] = label[place] + 1, head[old]
                        count += 1
    for place in range(n):
        if load[place] > peak and label[place] == n:
            return False
    # The queue is a ring, now read backwards: the farthest go first, so that their tasks gather on the way.
    first, last = count - 1, count - 1
    for place in queue[:count][::-1]:
        if load[place] > peak:
            queue[last] = place
            last -= 1
    steps = 2 * len(tasks)
    while first > last and steps > 0:
        place, least = queue[first % n], n
        first -= 1
        steps -= into_start[place + 1] - into_start[place]
        for old in into[into_start[place] : into_start[place + 1]]:
            if tasks[old] == 0 or load[place] == peak:
                continue
            home = tail[old]
            if label[head[nearest[home]]] > lowest[home]:
                lowest[home] = n
                steps -= start[home + 1] - start[home]
                for new in range(start[home], start[home + 1]):
                    if label[head[new]] < lowest[home]:
                        nearest[home], lowest[home] = new, label[head[new]]
            if lowest[home] >= label[place]:
                least = min(least, lowest[home])
                continue
            moved, other = min(tasks[old], load[place] - peak), head[nearest[home]]
            if load[other] <= peak < load[other] + moved:
                queue[last % n] = other
                last -= 1
            tasks[old], tasks[nearest[home]] = tasks[old] - moved, tasks[nearest[home]] + moved
            load[place], load[other] = load[place] - moved, load[other] + moved
        if load[place] > peak:
            label[place] = least + 1
            if label[place] >= n:
                break
            queue[last % n] = place
            last -= 1
    return True
