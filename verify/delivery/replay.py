"""Follow a route again on the routing as the user gave it, and describe it in the user's names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.delivery.state_graph import Channel, Route
from topocert.verify.graphs.links import NONE
from topocert.verify.hop import Header
from topocert.verify.network import Address, Network, plain, show
from topocert.verify.routing import EJECTED, Routing
from topocert.verify.traffic import Traffic


class ReplayFailed(Exception):
    """A search reported something that the routing does not do. This is a bug, and never a verdict."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise ReplayFailed(what)


class Ahead(NamedTuple):
    """What a packet may do at the end of its route."""

    channels: list[Channel]
    headers: list[tuple[int, ...]]
    """For each of those, what it adds to the headers of the route."""
    arrives: bool
    """Whether it may leave the network."""


def replay(routing: Routing, traffic: Traffic, route: Route) -> Ahead:
    """Confirm that the flow is sent and may take the route, and give what it may do next."""
    flow, links, has_header = route.flow, routing.network.links, "header" in routing.reads
    dst = np.array([flow.dst])
    require(flow.dst in traffic.destinations, f"nothing is sent to {flow.dst}")
    sources, _, labels = traffic.sent_to(dst)
    require(((sources == flow.source) & (labels == flow.label)).any(), f"{flow} is not sent")
    via, lanes = np.array([(NONE, 0), *route.channels]).T
    require((via[1:] >= 0).all(), "a route leaves the network")
    node = np.append(flow.source, links.head[via[1:]])
    is_there = node == traffic.target(dst)
    require(len(route.headers) == len(node) * has_header, "a route has the wrong number of headers")
    if has_header:
        require(route.headers[0] in routing.first_headers(node[:1], dst)[1], "no source picks that header")
    else:
        require(not is_there[:-1].any(), "a route goes on after it has arrived")
    same, header = np.ones_like(node), np.array(route.headers, np.int64)
    vc = routing.vc_of(lanes)
    states = routing.states(node, flow.dst * same, flow.label * same, via.copy(), vc, header)
    offers = routing.offers(states.take(~is_there | has_header))
    offered: list[list[tuple[Channel, tuple[int, ...]]]] = [[] for _ in node]
    for hop, (row, link, lane) in enumerate(np.stack((offers.rows, offers.link, offers.vcs), 1).tolist()):
        written = () if offers.header is None else (int(offers.header[hop]),)
        offered[row].append(((link if is_there[row] else max(link, NONE), lane), written))
    for step, channel in enumerate(route.channels):
        taken = channel, route.headers[step + 1 : step + 2]
        require(taken in offered[step], "a route takes a hop that is not offered")
    onward = [hop for hop in offered[-1] if hop[0][0] != EJECTED]
    arrives = len(onward) < len(offered[-1]) if has_header else bool(is_there[-1])
    return Ahead([channel for channel, _ in onward], [written for _, written in onward], arrives)


def headers_of(routing: Routing, route: Route) -> tuple[Header, ...]:
    return tuple(routing.headers.values[number] for number in route.headers)


def nodes_of(network: Network, route: Route) -> list[Address]:
    heads = (network.links.head[link] for link, _ in route.channels)
    return [network.address(node) for node in (route.flow.source, *heads)]


def show_path(path: Sequence[Address]) -> str:
    shown = list(map(show, path))
    if len(shown) > 60:
        shown[30:-20] = [f"… {len(shown) - 50} more …"]
    return "→".join(shown)


def channel_json(network: Network, channel: Channel, vnets: Sequence[int] = ()) -> dict[str, Any]:
    links, link, (vc, vnet) = network.links, channel[0], divmod(channel[1], len(vnets) or 1)
    tail, head = (plain(network.address(end[link])) for end in (links.tail, links.head))
    port = {} if links.ports is None else {"port": plain(links.ports[link])}
    return {"from": tail, "to": head, "vc": vc, **({"vnet": vnets[vnet]} if vnets else {}), **port}


def show_channel(network: Network, channel: Channel, with_vc: bool, vnets: Sequence[int] = (0,)) -> str:
    links, link, (vc, vnet) = network.links, channel[0], divmod(channel[1], len(vnets))
    port = "" if links.ports is None else f"[{links.ports[link]}]"
    text = f"{show(network.address(links.tail[link]))}{port}→{show(network.address(links.head[link]))}"
    notes = [f"vnet {vnets[vnet]}"] * (len(vnets) > 1) + [f"VC {vc}"] * with_vc
    return f"{text} ({', '.join(notes)})" if notes else text
