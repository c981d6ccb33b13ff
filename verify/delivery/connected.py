"""Which flows still have a path when links have failed."""

from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import Network, show
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time
from topocert.verify.traffic import AllPairs, Flows, Traffic

_CELLS = 2**22
"""Distances that are held at once."""


class Pairs(NamedTuple):
    source: Ints
    dst: Ints


def _flows_with(traffic: Traffic, a_path: bool) -> Pairs:
    """The nodes at the ends of each flow that has a path, or of each that has none."""
    links, ends, parts = traffic.network.links, traffic.destinations, []
    step = max(1, _CELLS // links.size)
    for first in range(0, len(ends), step):
        check_time()
        source, place, _ = traffic.sent_to(ends[first : first + step])
        target = traffic.target(ends[first : first + step])
        chosen: Flags = (distances_to(links, target)[place, source] != NONE) == a_path
        parts.append((source[chosen], target[place[chosen]]))
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def _is_connected(network: Network) -> bool:
    return not network.directed and NONE not in distances_to(network.links, np.zeros(1, np.int64))


def still_connected(traffic: Traffic) -> Traffic:
    """The flows that have a path in the traffic's network. There may be none."""
    if type(traffic) not in (AllPairs, Flows):
        raise InputError(
            "--connected-only cannot be used with a fabric's own tables, or flows that cause others"
        )
    if not traffic.count or _is_connected(traffic.network):
        return traffic
    flows = Flows(traffic.network, *_flows_with(traffic, a_path=True))
    flows.subject, flows.description = traffic.subject, traffic.description
    return flows


def cut_off(traffic: Traffic) -> str | None:
    """A sentence on the flows that have no path, if there are any."""
    network = traffic.network
    if _is_connected(network) or not len((lost := _flows_with(traffic, a_path=False)).source):
        return None
    node = int(np.bincount(np.concatenate(lost)).argmax())
    others = np.union1d(lost.dst[lost.source == node], lost.source[lost.dst == node])
    more = f" and {len(others) - 1:,} more" * (len(others) > 1)
    return (
        f"Node {show(network.address(node))} is cut off from {show(network.address(others[0]))}{more}, so no routing "
        "can pass. --connected-only asks only about pairs that are still connected."
    )
