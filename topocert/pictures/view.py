"""Which part of a network a picture has room for, and where each of its nodes goes."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from topocert.algorithms.family import traits
from topocert.pictures.layouts import Positions, circle, is_flat, natural_layout, snake
from topocert.pictures.scene import Scene
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import Address, FormulaNetwork, Network

MAX_NODES, MAX_LINKS = 10_000, 50_000
"""A network by itself is drawn whole up to these."""
CLEAR_NODES, CLEAR_LINKS = 128, 320
"""Up to these, a route or a deadlock can still be followed in the whole network."""
FABRIC_NODES = 300
"""Of a larger fabric, the switches are drawn, and only the hosts that matter."""
WINDOW = 18
"""The most links across a part of a grid or honeycomb that is drawn as it lies."""
BALL = 64
"""Nodes that are drawn round a given one."""
STUBS = 4
"""Neighbours that are drawn beside each node of a route or a cycle."""
MAX_PORTS = 256


class View(NamedTuple):
    nodes: Sequence[Address]
    layout: Positions
    tail: Ints
    head: Ints
    """The links, as places in `nodes`. A two-way link is there once."""
    minor: Flags
    """Nodes whose labels matter least."""
    remark: str = ""
    one_way: Flags | None = None
    unnamed: bool = False
    """Whether the minor nodes are mere dots, however much room there is."""


def view_of(scene: Scene) -> View:
    network, focus = scene.network, scene.focus
    if scene.shaped_like:
        return _as_guest(*scene.shaped_like)
    most_nodes, most_links = (CLEAR_NODES, CLEAR_LINKS) if focus else (MAX_NODES, MAX_LINKS)
    if 3 * len(focus) >= network.size:
        most_nodes, most_links = MAX_NODES, max(CLEAR_LINKS, 4 * len(scene.strokes))
    if not scene.around:
        hosts = _hosts(network)
        if (
            network.size <= (most_nodes if hosts is None else min(most_nodes, FABRIC_NODES))
            and _count_links(network) <= most_links
        ):
            return _whole(network)
        if hosts is not None:
            shown = ~hosts
            shown[[network.number(node) for node in focus]] = True
            if shown.sum() <= most_nodes and _between(network, shown).sum() <= 2 * most_links:
                view = _whole(network, shown)
                return view._replace(remark=f"{network.size - len(view.nodes):,} hosts are left out.")
    centres = focus or [network.address(0)]
    if is_flat(network):
        nodes = _window(network, centres)
        view = _part(network, nodes, natural_layout(network, nodes))
        if scene.tints or np.ptp(view.layout.points, axis=0).max() <= WINDOW:
            return view
    if scene.strokes and not scene.tints:
        return _strung_out(scene)
    layers = _layers(network, centres, max(BALL, len(centres)))
    if (
        len(centres) == 1
        and len(layers) == 2
        and len(further := _layers(network, centres, 2 * BALL + 1)) == 3
    ):
        layers = further
    nodes = [node for layer in layers for node in layer]
    if len(centres) > 1 or len(layers) != 3:
        return _part(network, nodes)
    # Rings round the centre. The outer one is in order of the neighbours through which it is reached.
    rings = [np.zeros((1, 2))]
    for radius, layer in zip((1, 1.8), layers[1:], strict=True):
        angle = 2 * np.pi * (np.arange(len(layer)) + 0.5) / len(layer)
        rings.append(radius * np.stack((np.sin(angle), np.cos(angle)), axis=1))
    view = _part(network, nodes, Positions(np.concatenate(rings), "rings"))
    return view._replace(minor=np.arange(len(nodes)) > len(layers[1]), unnamed=len(layers[2]) > 24)


def _count_links(network: Network) -> int:
    if isinstance(network, FormulaNetwork) and network.size * network.ports > 8 * MAX_LINKS:
        return network.size * network.ports // 2
    return len(network.links) // 2


def _hosts(network: Network) -> Flags | None:
    """In a fabric, the nodes that are not switches."""
    subnet = getattr(network, "subnet", None)  # Not isinstance, which would load the readers of fabrics.
    return None if subnet is None else np.arange(network.size) >= subnet.switches


def _between(network: Network, shown: Flags) -> Flags:
    return shown[network.links.tail] & shown[network.links.head]


def _whole(network: Network, shown: Flags | None = None) -> View:
    links, hosts = network.links, _hosts(network)
    shown = np.ones(network.size, bool) if shown is None else shown
    one_way = links.reverse == NONE
    kept = _between(network, shown) & (one_way | (links.tail < links.head))
    nodes, place = (
        [network.address(number) for number in np.flatnonzero(shown).tolist()],
        np.cumsum(shown) - 1,
    )
    tail, head = place[links.tail[kept]], place[links.head[kept]]
    layout = natural_layout(network, nodes)
    if layout is None:
        from topocert.pictures.graph_layouts import graph_layout

        if hosts is None or shown.all():
            layout = graph_layout(len(nodes), tail, head, hosts)
        else:
            layout = _without_hosts(network, hosts, shown, tail, head)
    minor = np.bincount(np.append(tail, head), minlength=len(nodes)) <= 1 if hosts is None else hosts[shown]
    return View(nodes, layout, tail, head, minor, one_way=one_way[kept])


def _without_hosts(network: Network, hosts: Flags, shown: Flags, tail: Ints, head: Ints) -> Positions:
    """The switches that have hosts take the lowest tier, and any host that is shown hangs below its own."""
    from topocert.pictures.graph_layouts import graph_layout

    links, switches = network.links, int((~hosts).sum())
    leaves = np.isin(np.arange(switches), links.head[hosts[links.tail]])
    inner = head < switches
    layout = graph_layout(switches, tail[inner], head[inner], leaves)
    points = np.zeros((np.count_nonzero(shown), 2))
    points[:switches] = layout.points
    for number, (switch, host) in enumerate(zip(tail[~inner], head[~inner], strict=True)):
        earlier = np.count_nonzero(tail[~inner][:number] == switch)
        points[host] = points[switch] - (0, 0.6 * (1 + earlier))
    return layout._replace(points=points)


def _as_guest(guest: Network, part: list[Address], copies: list[list[Address]]) -> View:
    if traits(guest).is_line and (not traits(guest).wraps or guest.size > 32):
        layout = Positions(snake(len(part)))
    elif len(part) == guest.size:
        layout = _whole(guest).layout
    else:
        layout = _part(guest, part, natural_layout(guest, part) if is_flat(guest) else None).layout
    width, height = np.ptp(layout.points, axis=0) + 1.6
    columns = min(
        range(1, len(copies) + 1), key=lambda c: max(c * width, 1.2 * -(-len(copies) // c) * height)
    )
    shifts = [(copy % columns * width, -(copy // columns) * height) for copy in range(len(copies))]
    points = np.concatenate([layout.points + shift for shift in shifts])
    nodes, nothing = [node for copy in copies for node in copy], np.empty(0, np.int64)
    kind = layout.kind if len(copies) == 1 else "free"
    return View(nodes, Positions(points, kind), nothing, nothing, np.zeros(len(nodes), bool))


def _neighbours(network: Network, node: Address) -> list[Address]:
    """Of a node with very many, only some."""
    if isinstance(network, FormulaNetwork):
        return sorted(
            {network.neighbour(node, port) for port in range(min(network.ports, MAX_PORTS))} - {node}
        )
    return network.neighbours(node)


def _layers(network: Network, centres: list[Address], most: int) -> list[list[Address]]:
    """The centres, and whole layers of neighbours while they fit. If the first does not, part of it."""
    layers, seen = [centres], set(centres)
    while len(seen) < most:
        layer = list(
            {new: None for node in layers[-1] for new in _neighbours(network, node) if new not in seen}
        )
        if not layer or (len(layers) > 1 and len(seen) + len(layer) > most):
            break
        layers.append(layer[: most - len(seen)])
        seen.update(layers[-1])
    return layers


def _window(network: Network, centres: list[Address]) -> list[Address]:
    """In a grid, a rectangle with a margin where that is small. Otherwise a band."""
    if traits(network).layout == "grid":
        spans = []
        for axis, side in enumerate(network.parameters["shape"]):
            margin = 1 if len(centres) > 1 else 3
            near = {node[axis] + step for node in centres for step in range(-margin, margin + 1)}
            spans.append(sorted({at % side for at in near if traits(network).wraps or 0 <= at < side}))
        if math.prod(map(len, spans)) <= max(400, 3 * len(centres)):
            return list(product(*spans))
    return [node for layer in _layers(network, centres, BALL + 3 * len(centres)) for node in layer]


def _links_among(network: Network, nodes: list[Address]) -> tuple[Ints, Ints, Flags]:
    place = {node: number for number, node in enumerate(nodes)}
    pairs = {(place[u], place[v]) for u in nodes for v in _neighbours(network, u) if v in place}
    one_way = {(u, v) for u, v in pairs if network.directed and (v, u) not in pairs}
    listed = sorted(one_way | {(min(pair), max(pair)) for pair in pairs - one_way})
    tail, head = np.array(listed, np.int64).reshape(-1, 2).T
    return tail, head, np.array([pair in one_way for pair in listed], bool)


def _remark(network: Network, shown: int) -> str:
    size = f"{network.size:,}" if network.size < 10**15 else f"about 2^{network.size.bit_length() - 1}"
    return f"{shown:,} of the {size} nodes are drawn." if shown < network.size else ""


def _part(network: Network, nodes: list[Address], layout: Positions | None = None) -> View:
    tail, head, one_way = _links_among(network, nodes)
    if layout is None:
        from topocert.pictures.graph_layouts import graph_layout

        layout = graph_layout(len(nodes), tail, head, np.zeros(len(nodes), bool))
    return View(nodes, layout, tail, head, np.zeros(len(nodes), bool), _remark(network, len(nodes)), one_way)


def _strung_out(scene: Scene) -> View:
    """A cycle on a circle, or a route in rows, with a few of each node's other neighbours beside it."""
    network, nodes = scene.network, scene.focus
    count, seen = len(nodes), set(nodes)
    points = list(circle(count) if scene.cycle else snake(count))
    tail, head, one_way = _links_among(network, nodes)
    stubs = []
    for number, node in enumerate(nodes[: count * (count <= CLEAR_NODES)]):
        others = [other for other in _neighbours(network, node) if other not in seen][:STUBS]
        x, y = points[number]
        for turn, other in enumerate(others):
            if scene.cycle:
                angle = math.atan2(y, x) + 0.32 * (turn - (len(others) - 1) / 2)
            else:
                angle = math.radians((55, 125, 235, 305)[turn])
            stubs.append((number, len(nodes)))
            points.append(points[number] + 0.36 * np.array([math.cos(angle), math.sin(angle)]))
            nodes.append(other)
            seen.add(other)
    near, far = np.array(stubs, np.int64).reshape(-1, 2).T
    remark = _remark(network, len(nodes)) + " Dots are some of the neighbours." * bool(stubs)
    return View(
        nodes,
        Positions(np.array(points)),
        np.append(tail, near),
        np.append(head, far),
        np.arange(len(nodes)) >= count,
        remark.strip(),
        np.append(one_way, np.zeros(len(stubs), bool)),
        unnamed=True,
    )
