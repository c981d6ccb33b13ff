"""Follow a route again on the routing as the user gave it, and describe it in the user's names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from topocert.verify.delivery.explore import Channel, Route
from topocert.verify.graphs.links import NONE
from topocert.verify.network import Address, Network, plain, show
from topocert.verify.routing import Routing
from topocert.verify.traffic import Traffic


class ReplayFailed(Exception):
    """A search reported something that the routing does not do. This is a bug, and never a verdict."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise ReplayFailed(what)


def replay(routing: Routing, traffic: Traffic, route: Route) -> list[Channel] | None:
    """Confirm that the flow is sent and may take the route. Give its next hops, or None if it has arrived."""
    flow, links = route.flow, routing.network.links
    dst = np.array([flow.dst])
    require(flow.dst in traffic.destinations, f"nothing is sent to {flow.dst}")
    sources, _, labels = traffic.sent_to(dst)
    require(((sources == flow.source) & (labels == flow.label)).any(), f"{flow} is not sent")
    via, vc = np.array([(NONE, 0), *route.channels]).T
    require((via[1:] != NONE).all(), "a route leaves the network")
    node = np.append(flow.source, links.head[via[1:]])
    arrived = node == traffic.target(dst)
    require(not arrived[:-1].any(), "a route goes on after it has arrived")
    same = np.ones_like(node)
    states = routing.states(node, flow.dst * same, flow.label * same, via.copy(), vc.copy()).take(~arrived)
    offers = routing.offers(states)
    offered: list[list[Channel]] = [[] for _ in states.node]
    for row, link, lane in zip(offers.rows.tolist(), offers.link.tolist(), offers.vcs.tolist(), strict=True):
        offered[row].append((link, lane))
    for channel, choices in zip(route.channels, offered, strict=False):
        require(channel in choices, "a route takes a hop that is not offered")
    return None if arrived[-1] else offered[-1]


def nodes_of(network: Network, route: Route) -> list[Address]:
    heads = (network.links.head[link] for link, _ in route.channels)
    return [network.address(node) for node in (route.flow.source, *heads)]


def show_path(path: Sequence[Address]) -> str:
    shown = list(map(show, path))
    if len(shown) > 60:
        shown[30:-20] = [f"… {len(shown) - 50} more …"]
    return "→".join(shown)


def channel_json(network: Network, channel: Channel) -> dict[str, Any]:
    links, (link, vc) = network.links, channel
    tail, head = (plain(network.address(end[link])) for end in (links.tail, links.head))
    port = {} if links.ports is None else {"port": plain(links.ports[link])}
    return {"from": tail, "to": head, "vc": vc, **port}


def show_channel(network: Network, channel: Channel, with_vc: bool) -> str:
    links, (link, vc) = network.links, channel
    port = "" if links.ports is None else f"[{links.ports[link]}]"
    text = f"{show(network.address(links.tail[link]))}{port}→{show(network.address(links.head[link]))}"
    return f"{text} (VC {vc})" if with_vc else text
