"""Choose a shortest host path for each guest link, so that few of them share a host link."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from topocert.algorithms.hypercycle.network import path_distance, ring_distance
from topocert.verify.embedding.congestion import achieved
from topocert.verify.embedding.obstacles import countable
from topocert.verify.embedding.pair_distance import (
    SMALL_TABLE,
    TRIAL_STEPS,
    both_ways,
    shortest_path,
    table_pays,
)
from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Ints, distinct
from topocert.verify.network import FormulaNetwork
from topocert.verify.placement import Demand, Paths, around, listable, number_type
from topocert.verify.runtime.jit import SECONDS_PER_STEP, WORTH_COMPILING, HotLoop
from topocert.verify.runtime.limits import check_time

BALANCING_STEPS = 2**28
"""Long links times host links. Past this, a host with a closed form for distance is crossed port by port."""
ROUNDS = 12


def find_paths(demand: Demand) -> Paths:
    host = demand.host
    start = np.concatenate(([0], np.cumsum(demand.distance + 1)))
    if _on_a_line(demand):
        return _along_the_line(demand, start)
    nodes = np.empty(start[-1], number_type(host))
    nodes[start[:-1]], nodes[start[1:] - 1] = demand.source, demand.target
    paths, long = Paths(start, nodes), np.flatnonzero(demand.distance > 1)
    if not len(long):
        return paths
    if isinstance(host, FormulaNetwork) and host.distance:
        too_many = len(long) * host.size * host.ports > BALANCING_STEPS
        if too_many or not countable(host):
            _descend(host, demand, long, paths)
            # A large host is slow to list, and paths that share no link cannot be bettered.
            if too_many or achieved(demand, paths)[1] == 1:
                return paths
    if listable(host):
        _balance(demand, long, paths)
    else:
        _one_by_one(demand, long, paths)
    return paths


def _on_a_line(demand: Demand) -> bool:
    """Whether the host is a path, or a ring on which few pairs are opposite, and so have a choice."""
    host = demand.host
    form = host.distance.func if isinstance(host, FormulaNetwork) and host.distance else None
    return form is path_distance or (
        form is ring_distance and np.mean(2 * demand.distance == host.size) < 0.01
    )


def _along_the_line(demand: Demand, start: Ints) -> Paths:
    size, lengths = demand.host.size, demand.distance + 1
    step = np.where((demand.source + demand.distance) % size == demand.target, 1, -1)
    step[demand.source - demand.distance == demand.target] = -1  # A path cannot wrap round.
    nodes = np.arange(start[-1])
    nodes *= step.repeat(lengths)
    nodes += (demand.source - step * start[:-1]).repeat(lengths)
    return Paths(start, nodes % size)


def _descend(host: FormulaNetwork, demand: Demand, long: Ints, paths: Paths) -> None:
    """Take each port in turn for as long as it leads nearer: dimension order, on a grid or a cube."""
    assert host.distance
    address, number = host.numbering.address, host.numbering.number
    node, target = demand.source[long], demand.target[long]
    left, place = demand.distance[long], paths.start[long]
    while (before := left.sum()) > 0:
        for port in range(host.ports):
            moving = np.flatnonzero(left)
            while len(moving):
                check_time()
                ahead = host.neighbour(address(node[moving]), port)
                nearer = host.distance(ahead, address(target[moving])) < left[moving]
                moving = moving[nearer]
                node[moving] = number(ahead)[nearer]
                left[moving] -= 1
                place[moving] += 1
                paths.nodes[place[moving]] = node[moving]
        assert left.sum() < before, "the closed form for distance is wrong"


def _one_by_one(demand: Demand, long: Ints, paths: Paths) -> None:
    """Take links that are still unused, if they make a path as short."""
    short = demand.distance == 1
    used = set(map(frozenset, zip(demand.source[short].tolist(), demand.target[short].tolist(), strict=True)))
    every = partial(around, demand.host)

    def unused(node: int) -> list[int]:
        return [other for other in every(node) if frozenset((node, other)) not in used]

    for link in long.tolist():
        job = int(demand.source[link]), int(demand.target[link]), int(demand.distance[link])
        path = shortest_path(unused, *job) or shortest_path(every, *job)
        assert path
        paths.nodes[paths.start[link] : paths.start[link + 1]] = path
        used.update(map(frozenset, pairwise(path)))


def _balance(demand: Demand, todo: Ints, paths: Paths) -> None:
    """Lay each of these paths where the load is least. Then lift those on the busiest links, and lay them again."""
    links, (start, nodes) = demand.host.links, paths
    cable = np.arange(len(links))
    cable = np.minimum(cable, links.reverse) if demand.two_way else cable
    short = demand.distance == 1
    # The extra last entry is NONE's.
    load = np.bincount(
        cable[links.find(demand.source[short], demand.target[short])], minlength=len(links) + 1
    )
    taken, scratch = np.full(len(nodes), NONE), np.full(12 * links.size, NONE)
    cable = np.append(cable, cable[np.argsort(links.head, kind="stable")])
    state = *both_ways(links), cable, load, start, nodes, taken, scratch
    left, row = np.empty(0, np.int32), np.zeros(len(short), np.int64)

    def trial(done: int) -> tuple[int, int]:
        """Lay a few, and estimate the steps that the rest will take."""
        now = _lay(*state, left, row, todo, done, TRIAL_STEPS)
        return now, TRIAL_STEPS * (len(todo) - now) // max(now - done, 1)

    (done, steps), targets = trial(0), distinct(demand.target[todo])
    entries = len(targets) * links.size
    if entries <= SMALL_TABLE and table_pays(entries, int(demand.distance.max()), steps):
        left, row = distances_to(links, targets).ravel(), np.searchsorted(targets, demand.target) * links.size
        done, steps = trial(done)
    _lay.expect(2 * steps)
    # Laying every path again gains little, so it is done where that is quick, compiled or not, or a bound is to be met.
    quick = steps < 100_000 or WORTH_COMPILING < 2 * steps * SECONDS_PER_STEP < 4 * WORTH_COMPILING
    whole_rounds, spare = 4 if quick or demand.congestion else 1, len(todo) // 2 + 100
    for finished in range(1, ROUNDS + 1):
        while done < len(todo):
            check_time()
            done = _lay(*state, left, row, todo, done, 500_000)
        busiest = np.maximum.reduceat(load[taken], start[:-1])
        if busiest.max() == 1 or not spare:
            break
        if finished >= whole_rounds:
            todo = np.flatnonzero(busiest >= 0.97 * busiest.max())[:spare]
            spare -= len(todo)
        done, scratch[:] = 0, NONE


@HotLoop
def _lay(
    first: Any, head: Any, cable: Any, load: Any, start: Any, nodes: Any, taken: Any, scratch: Any,
    left: Any, row: Any, todo: Any, done: int, steps: int,
) -> int:  # fmt: skip
    """Lay paths for about so many steps, and give how many of `todo` are then done.

    The search is of `both_ways`, from the two ends to the middle. If `left` has the distances to each target, it
    goes from the source alone, and only to nodes that are nearer.
    """
    size, guided = (len(first) - 1) // 2, len(left) > 0
    visitor, depth, cost = scratch[: 2 * size], scratch[2 * size : 4 * size], scratch[4 * size : 6 * size]
    parent, way_in, queue = scratch[6 * size : 8 * size], scratch[8 * size : 10 * size], scratch[10 * size :]
    while done < len(todo) and steps > 0:
        begin, end, own = start[todo[done]], start[todo[done] + 1] - 1, row[todo[done]]
        for used in taken[begin:end]:
            load[used] -= used >= 0
        middle = end if guided else (begin + end + 1) // 2
        # `depth` counts the hops that a search has still to make.
        for root, hops in ((nodes[end] + size, end - middle), (nodes[begin], middle - begin)):
            queue[0], visitor[root], depth[root], cost[root] = root, done, hops, 0
            seen, count = 0, 1
            while seen < count and depth[queue[seen]] > 0:
                node = queue[seen]
                seen += 1
                ahead, paid = depth[node] - 1, cost[node]
                steps -= 8 + first[node + 1] - first[node]
                for link in range(first[node], first[node + 1]):
                    other = head[link]
                    if guided and left[own + other] != ahead:
                        continue
                    busy = load[cable[link]]
                    price = paid + (busy * busy * busy if busy < 10_000 else 10**8 * busy)
                    if visitor[other] != done:
                        visitor[other], depth[other], queue[count] = done, ahead, other
                        count += 1
                    elif depth[other] != ahead or price >= cost[other]:
                        continue
                    cost[other], parent[other], way_in[other] = price, node, cable[link]
        meeting, least = -1, 0
        for node in queue[seen:count]:
            if visitor[node + size] == done and (meeting < 0 or cost[node] + cost[node + size] < least):
                meeting, least = node, cost[node] + cost[node + size]
        nodes[middle] = meeting
        for place in range(middle - 1, begin - 1, -1):
            nodes[place], taken[place] = parent[nodes[place + 1]], way_in[nodes[place + 1]]
        for place in range(middle, end):
            nodes[place + 1], taken[place] = parent[nodes[place] + size] - size, way_in[nodes[place] + size]
        for used in taken[begin:end]:
            load[used] += 1
        done += 1
    return done
