"""Congestion: what given paths achieve, and what no choice of paths can beat."""

from typing import NamedTuple

import numpy as np

from topocert.verify.delivery.replay import require
from topocert.verify.graphs.links import Ints, total
from topocert.verify.network import FormulaNetwork, show
from topocert.verify.placement import Demand, Paths


class Bottleneck(NamedTuple):
    """Some host links that the paths must cross so often that one of them carries `bound` or more."""

    bound: int
    reason: str
    tail: int | None = None
    head: int | None = None
    """The links are those from `tail` to `head`, where None stands for any node."""


def _busiest(demand: Demand, tail: Ints, head: Ints) -> tuple[int, int, int]:
    """The most hops on one link, and its ends. Parallel links share their hops evenly."""
    host = demand.host
    if demand.two_way:
        tail, head = np.minimum(tail, head), np.maximum(tail, head)
    hops = (tail if host.size < 2**31 else tail.astype(object)) * host.size + head
    keys, counts = np.unique(hops, return_counts=True)
    if not isinstance(host, FormulaNetwork) and host.links.has_parallel:
        links, parallel = np.unique(host.links.tail * host.size + host.links.head, return_counts=True)
        counts = -(-counts // parallel[np.searchsorted(links, keys)])
    return int(counts.max()), *divmod(int(keys[counts.argmax()]), host.size)


def achieved(demand: Demand, paths: Paths) -> tuple[int, int]:
    """Confirm the paths, and give the length of the longest and their congestion."""
    lengths = np.diff(paths.start) - 1
    require(len(lengths) == len(demand.source) and lengths.min() >= 1, "a guest link has no path")
    require(paths.start[0] == 0 and paths.start[-1] == len(paths.nodes), "the paths are incomplete")
    require(paths.nodes.min() >= 0 and paths.nodes.max() < demand.host.size, "a path leaves the host")
    require((paths.nodes[paths.start[:-1]] == demand.source).all(), "a path starts at the wrong node")
    require((paths.nodes[paths.start[1:] - 1] == demand.target).all(), "a path ends at the wrong node")
    require(demand.longest is None or lengths.max() <= demand.longest, "a path is too long")
    tail, head = paths.hops()
    for first in range(0, len(tail), 2**16):
        hops = slice(first, first + 2**16)
        require(demand.host.linked_in_bulk(tail[hops], head[hops]).all(), "a path uses no link")
    return int(lengths.max()), _busiest(demand, tail, head)[0]


def bottleneck(demand: Demand) -> Bottleneck:
    """The best of three lower bounds, each of which holds for any paths within the demand's length."""
    host = demand.host

    def name(node: int) -> str:
        return show(host.address(node))

    if demand.longest == 1:
        count, tail, head = _busiest(demand, demand.source, demand.target)
        return Bottleneck(
            count, f"At dilation 1, {count} guest links must share {name(tail)}–{name(head)}.", tail, head
        )
    leaving = np.concatenate((demand.source, demand.target)) if demand.two_way else demand.source
    nodes, ends = np.unique(leaving, return_counts=True)
    if isinstance(host, FormulaNetwork) and host.size * host.ports > 2**22:
        degree, links = np.full(len(nodes), host.ports), host.size * host.ports
    else:
        degree, links = host.links.degree[nodes], len(host.links)
    links //= 1 + demand.two_way
    worst = int((each := -(-ends // degree)).argmax())
    node, hops = int(nodes[worst]), total(demand.distance)
    return max(
        Bottleneck(
            -(-hops // links),
            f"The guest links need {hops} hops in all, and the host has at most {links} links.",
        ),
        Bottleneck(
            int(each[worst]),
            f"{ends[worst]} guest links leave {name(node)}, over at most {degree[worst]} links.",
            node,
        ),
        key=lambda found: found.bound,
    )
