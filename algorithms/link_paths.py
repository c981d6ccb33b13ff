"""Choose a shortest host path for each guest link, so that few of them share a host link."""

from typing import Any

import numpy as np

from topocert.verify.kernel import Kernel
from topocert.verify.limits import check_time
from topocert.verify.links import NONE, Ints
from topocert.verify.network import FormulaNetwork
from topocert.verify.placement import Demand, Paths

BALANCING_STEPS = 2**28
"""Long links times host links. Past this, a host with a closed form for distance is crossed port by port."""


def find_paths(demand: Demand) -> Paths:
    host = demand.host
    start = np.concatenate(([0], np.cumsum(demand.distance + 1)))
    nodes = np.empty(start[-1], np.int64)
    nodes[start[:-1]], nodes[start[1:] - 1] = demand.source, demand.target
    long = np.flatnonzero(demand.distance > 1)
    if not len(long):
        return Paths(start, nodes)
    if (
        isinstance(host, FormulaNetwork)
        and host.distance
        and len(long) * host.size * host.ports > BALANCING_STEPS
    ):
        _descend(host, demand, long, Paths(start, nodes))
    else:
        _balance(demand, long, Paths(start, nodes))
    return Paths(start, nodes)


def _descend(host: FormulaNetwork, demand: Demand, long: Ints, paths: Paths) -> None:
    """Take each port in turn for as long as it leads nearer: dimension order, on a grid or a cube."""
    assert host.distance
    address, number = host.numbering.address, host.numbering.number
    node, target, left, place = (
        demand.source[long],
        demand.target[long],
        demand.distance[long],
        paths.start[long],
    )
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


def _balance(demand: Demand, long: Ints, paths: Paths) -> None:
    """Lay each path where the load is least, then lift and lay each again, a few times if that is cheap."""
    links, (start, nodes) = demand.host.links, paths
    cable = np.arange(len(links))
    cable = np.minimum(cable, links.reverse) if demand.two_way else cable
    short = demand.distance == 1
    load = np.bincount(cable[links.find(demand.source[short], demand.target[short])], minlength=len(links))
    taken, scratch = np.full(len(nodes), NONE), np.full(5 * links.size, NONE)
    ends = np.ascontiguousarray(links.tail), np.ascontiguousarray(links.head)
    _lay.expect(30 * len(long))
    for _ in range(4 if len(long) * len(links) < BALANCING_STEPS else 1):
        done = 0
        scratch[:] = NONE
        while done < len(long):
            check_time()
            done = _lay(links.start, *ends, cable, load, long, done, start, nodes, taken, scratch)


@Kernel
def _lay(
    first: Any,
    tail: Any,
    head: Any,
    cable: Any,
    load: Any,
    long: Any,
    done: int,
    start: Any,
    nodes: Any,
    taken: Any,
    scratch: Any,
) -> int:
    size, steps = len(first) - 1, 0
    visitor, depth, cost = scratch[:size], scratch[size : 2 * size], scratch[2 * size : 3 * size]
    way_in, queue = scratch[3 * size : 4 * size], scratch[4 * size :]
    while done < len(long) and steps < 500_000:
        begin, end = start[long[done]], start[long[done] + 1] - 1
        for place in range(begin, end):
            if taken[place] >= 0:
                load[taken[place]] -= 1
        source = queue[0] = nodes[begin]
        visitor[source], depth[source], cost[source] = done, 0, 0
        seen, count = 0, 1
        while seen < count and depth[queue[seen]] < end - begin:
            node = queue[seen]
            seen += 1
            for link in range(first[node], first[node + 1]):
                steps += 1
                other, busy = head[link], min(load[cable[link]], 10_000)
                price = cost[node] + busy * busy * busy
                if visitor[other] != done:
                    visitor[other], depth[other], cost[other], way_in[other] = (
                        done,
                        depth[node] + 1,
                        price,
                        link,
                    )
                    queue[count] = other
                    count += 1
                elif depth[other] > depth[node] and price < cost[other]:
                    cost[other], way_in[other] = price, link
        for place in range(end - 1, begin - 1, -1):
            link = way_in[nodes[place + 1]]
            nodes[place], taken[place] = tail[link], cable[link]
            load[cable[link]] += 1
        done += 1
    return done
