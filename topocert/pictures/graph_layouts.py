"""Layouts that come from the links alone: tiers for trees and fabrics, and stress majorisation for the rest.

scipy takes longer to load than a small network takes to draw, so it is imported only where it is needed.
"""

from typing import Any

import numpy as np

from topocert.algorithms.networks.pieces import pieces
from topocert.pictures.layouts import Points, Positions, circle, snake
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import Flags, Ints, Links, distinct

ALL_PAIRS = 300
"""Up to this many nodes, each keeps its distance from every other. Beyond, only from the pivots."""
PIVOTS = 40
MAX_TIERS = 6
SIDEWAYS = 0.1
"""The share of a fabric's links that may stay within a tier."""
MAX_PIECES = 50
"""Of more pieces, the smaller ones are put on circles."""


def graph_layout(size: int, tail: Ints, head: Ints, hosts: Flags | None = None) -> Positions:
    """The same links always give the same layout. `hosts` are the nodes that belong in the lowest tier."""
    graph = Links(size, *np.divmod(distinct(np.append(tail * size + head, head * size + tail)), size))
    if (piece := pieces(graph)).any():
        return Positions(_packed(graph, piece))
    degree, is_tree = graph.degree, len(graph) == 2 * (size - 1)
    if is_tree and degree.max() <= 2:
        return Positions(snake(size)[_hops(graph, degree.argmin())])
    if is_tree and (hosts is None or not hosts.any()):
        return Positions(_tree(graph), "tiers")
    if (
        tier := _tiers(graph, degree == 1, 0) if hosts is None else _tiers(graph, hosts, SIDEWAYS)
    ) is not None:
        return Positions(_in_tiers(graph, tier), "tiers")
    return Positions(_by_stress(graph))


def _packed(graph: Links, piece: Ints) -> Points:
    """The connected pieces in rows, largest first."""
    order = np.argsort(piece, kind="stable")
    groups = sorted(np.split(order, np.flatnonzero(np.diff(piece[order])) + 1), key=len, reverse=True)
    shapes = [
        _by_stress(_piece(graph, nodes)) if len(nodes) > 3 and rank < MAX_PIECES else circle(len(nodes))
        for rank, nodes in enumerate(groups)
    ]
    boxes = np.array([np.ptp(shape, axis=0) + 1 for shape in shapes])
    width = max(boxes[:, 0].max(), 1.3 * boxes.prod(axis=1).sum() ** 0.5)
    points, x, y, bottom = np.zeros((len(piece), 2)), 0.0, 0.0, 0.0
    for nodes, shape, (across, down) in zip(groups, shapes, boxes.tolist(), strict=True):
        if x + across > width:
            x, y = 0, bottom
        points[nodes] = (shape - shape.min(axis=0) + (x, y)) * (1, -1)
        x, bottom = x + across, max(bottom, y + down)
    return points


def _piece(graph: Links, nodes: Ints) -> Links:
    links = graph.leaving(nodes)
    return Links(
        len(nodes), np.searchsorted(nodes, graph.tail[links]), np.searchsorted(nodes, graph.head[links])
    )


def _matrix(graph: Links) -> Any:
    from scipy.sparse import csr_array

    rows = np.ones(len(graph)), graph.head.astype(np.int32), graph.start.astype(np.int32)
    return csr_array(rows, shape=(graph.size, graph.size))


def _hops(graph: Links, sources: Any) -> Ints:
    """From the nearest of the sources, in a network that is connected."""
    if graph.size <= ALL_PAIRS:
        return np.asarray(distances_from(graph, np.atleast_1d(sources)).min(axis=0), np.int64)
    from scipy.sparse.csgraph import dijkstra

    return np.asarray(dijkstra(_matrix(graph), indices=sources, unweighted=True, min_only=True), np.int64)


def _tree(graph: Links) -> Points:
    """Hung from its centre, with each node above the middle of its children."""
    from scipy.sparse.csgraph import depth_first_order

    one_end = _hops(graph, _hops(graph, 0).argmax())
    root = int(np.maximum(one_end, _hops(graph, one_end.argmax())).argmin())
    order, parent = depth_first_order(_matrix(graph), root, return_predecessors=True)
    leaves = order[graph.degree[order] == 1]
    left, right = np.full(len(order), np.inf), np.full(len(order), -np.inf)
    left[leaves] = right[leaves] = np.arange(len(leaves))
    for node in order[:0:-1].tolist():
        middle, above = (left[node] + right[node]) / 2, parent[node]
        left[above], right[above] = min(left[above], middle), max(right[above], middle)
    return np.stack(((left + right) / 2, -_hops(graph, root)), axis=1)


def _tiers(graph: Links, lowest: Flags, sideways: float) -> Ints | None:
    """The height of each node, if the network is a few tiers and at most that share of links stay in one."""
    size, tail, head = graph.size, graph.tail, graph.head
    if not lowest.any():
        # Leaves and spines with no hosts: each node of one side is linked to all of the other.
        side = _hops(graph, 0) % 2 == 1
        lowest = side if 2 * side.sum() > size else ~side
        if size <= 4 or len(graph) != 2 * side.sum() * (~side).sum():
            return None
    tier = _hops(graph, np.flatnonzero(lowest))
    widths = np.bincount(tier)
    sideways *= len(widths) > 2  # Switches that all have hosts, as in a torus, would be one row.
    fits = (
        len(widths) <= MAX_TIERS
        and 3 * widths[0] >= widths.max()
        and (tier[tail] == tier[head]).mean() <= sideways
    )
    return tier if fits else None


def _in_tiers(graph: Links, tier: Ints) -> Points:
    """Nodes that the tiers up to some height connect, such as a pod, stay together."""
    size, tail, head = graph.size, graph.tail, graph.head
    groups: list[Any] = []
    for height in range(1, tier.max() + 1):
        below = (np.maximum(tier[tail], tier[head]) <= height) & (tier[tail] != tier[head])
        groups.append(pieces(Links(size, tail[below], head[below])))
    points, width = np.stack((np.zeros(size), tier), axis=1).astype(float), np.bincount(tier).max()
    for height in range(tier.max() + 1):
        nodes = np.flatnonzero(tier == height)
        nodes = nodes[np.lexsort(np.array(groups[max(height - 1, 0) :])[:, nodes])]
        points[nodes, 0] = (np.arange(len(nodes)) + 0.5) * width / len(nodes)
    return points


def _by_stress(graph: Links) -> Points:
    """Start from classical scaling, and move each node to where its distances best match those in the graph."""
    size = graph.size
    if size <= ALL_PAIRS:
        pivots, hops = np.arange(size), distances_from(graph, np.arange(size)).astype(float)
    else:
        chosen, rows, nearest = [0], [], np.full(size, np.inf)
        for _ in range(PIVOTS):
            rows.append(_hops(graph, chosen[-1]))
            nearest = np.minimum(nearest, rows[-1])
            chosen.append(int(nearest.argmax()))
        pivots, hops = np.array(chosen[:-1]), np.array(rows, float).T
    centred = hops**2 - (hops**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    # Unlike an eigensolver, power iteration settles the ties of a symmetric network alike on every machine.
    random = np.random.default_rng(0)
    axes, gram = random.normal(size=(len(pivots), 2)), centred.T @ centred
    for _ in range(40):
        axes = np.linalg.qr(gram @ axes)[0]
    start = centred @ axes @ np.array([1, 1j])
    start *= hops.mean() / max(np.abs(start[:, None] - start[pivots]).mean(), 1e-9)
    place = start + random.normal(scale=0.05, size=(size, 2)) @ np.array([1, 1j])
    weight = np.where(hops > 0, 1 / np.maximum(hops, 1) ** 2, 0) * min(size / len(pivots), 8)
    tail, head = (graph.tail, graph.head) if size > ALL_PAIRS else (pivots[:0], pivots[:0])
    total = weight.sum(axis=1) + np.bincount(tail, minlength=size)
    for _ in range(120 if size <= ALL_PAIRS else 30):
        pull = (weight * (place[pivots] + hops * _unit(place[:, None] - place[pivots]))).sum(axis=1)
        np.add.at(pull, tail, place[head] + _unit(place[tail] - place[head]))
        place += 0.9 * (pull / total - place)
    for _ in range(30 * (size <= ALL_PAIRS)):
        apart = place[:, None] - place
        place += 0.4 * (_unit(apart) * np.maximum(0.7 - np.abs(apart), 0)).sum(axis=1)
    return np.stack((place.real, place.imag), axis=1)


def _unit(vectors: Any) -> Any:
    return vectors / np.maximum(np.abs(vectors), 1e-9)
