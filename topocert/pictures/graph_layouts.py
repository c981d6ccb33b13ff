"""Layouts that come from the links alone: tiers for trees and fabrics, and stress majorisation for the rest."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, depth_first_order, dijkstra

from topocert.pictures.layouts import Layout, Points, circle, snake
from topocert.verify.links import Flags, Ints

ALL_PAIRS = 300
"""Up to this many nodes, each keeps its distance from every other. Beyond, only from the pivots."""
PIVOTS = 40
MAX_TIERS = 6
MAX_PIECES = 50
"""Of more pieces, the smaller ones are put on circles."""


def graph_layout(size: int, tail: Ints, head: Ints, hosts: Flags | None = None) -> Layout:
    """The same links always give the same layout. `hosts` are the nodes that belong in the lowest tier."""
    graph = _matrix(size, tail, head)
    count, piece = connected_components(graph)
    if count > 1:
        return Layout(_packed(graph, piece))
    degree = np.diff(graph.indptr)
    is_tree = graph.nnz == 2 * (size - 1)
    if is_tree and degree.max() <= 2:
        return Layout(snake(size)[_hops(graph, degree.argmin()).astype(np.int64)])
    if is_tree and (hosts is None or not hosts.any()):
        return Layout(_tree(graph), "tiers")
    if (tier := _tiers(graph, degree == 1 if hosts is None else hosts)) is not None:
        return Layout(_in_tiers(graph, tier), "tiers")
    return Layout(_by_stress(graph))


def _packed(graph: Any, piece: Any) -> Points:
    """The connected pieces in rows, largest first."""
    pieces = np.split(np.argsort(piece, kind="stable"), np.cumsum(np.bincount(piece))[:-1])
    pieces.sort(key=len, reverse=True)
    shapes = [
        _by_stress(graph[nodes][:, nodes]) if len(nodes) > 3 and rank < MAX_PIECES else circle(len(nodes))
        for rank, nodes in enumerate(pieces)
    ]
    boxes = np.array([np.ptp(shape, axis=0) + 1 for shape in shapes])
    width = max(boxes[:, 0].max(), 1.3 * boxes.prod(axis=1).sum() ** 0.5)
    points, x, y, bottom = np.zeros((len(piece), 2)), 0.0, 0.0, 0.0
    for nodes, shape, (across, down) in zip(pieces, shapes, boxes.tolist(), strict=True):
        if x + across > width:
            x, y = 0, bottom
        points[nodes] = (shape - shape.min(axis=0) + (x, y)) * (1, -1)
        x, bottom = x + across, max(bottom, y + down)
    return points


def _matrix(size: int, tail: Ints, head: Ints) -> Any:
    ends = np.append(tail, head).astype(np.int32), np.append(head, tail).astype(np.int32)
    return coo_array((np.ones(2 * len(tail)), ends), shape=(size, size)).tocsr()


def _hops(graph: Any, sources: Any, nearest: bool = False) -> Any:
    return dijkstra(graph, indices=sources, unweighted=True, min_only=nearest)  # type: ignore[call-overload]


def _tree(graph: Any) -> Points:
    """Hung from its centre, with each node above the middle of its children."""
    one_end = _hops(graph, _hops(graph, 0).argmax())
    root = int(np.maximum(one_end, _hops(graph, one_end.argmax())).argmin())
    order, parent = depth_first_order(graph, root, return_predecessors=True)
    leaves = order[np.diff(graph.indptr)[order] == 1]
    left, right = np.full(len(order), np.inf), np.full(len(order), -np.inf)
    left[leaves] = right[leaves] = np.arange(len(leaves))
    for node in order[:0:-1].tolist():
        middle, above = (left[node] + right[node]) / 2, parent[node]
        left[above], right[above] = min(left[above], middle), max(right[above], middle)
    return np.stack(((left + right) / 2, -_hops(graph, root)), axis=1)


def _tiers(graph: Any, lowest: Flags) -> Ints | None:
    """The height of each node, if the network is a few tiers with links only from one to the next."""
    size, (tail, head) = graph.shape[0], graph.nonzero()
    if not lowest.any():
        # Leaves and spines with no hosts: each node of one side is linked to all of the other.
        side = _hops(graph, 0) % 2 == 1
        lowest = side if 2 * side.sum() > size else ~side
        if size <= 4 or graph.nnz != 2 * side.sum() * (~side).sum():
            return None
    tier = _hops(graph, np.flatnonzero(lowest), nearest=True).astype(np.int64)
    widths = np.bincount(tier)
    fits = len(widths) <= MAX_TIERS and 3 * widths[0] >= widths.max() and (tier[tail] != tier[head]).all()
    return tier if fits else None


def _in_tiers(graph: Any, tier: Ints) -> Points:
    """Nodes that the tiers up to some height connect, such as a pod, stay together."""
    size, (tail, head) = len(tier), graph.nonzero()
    groups: list[Any] = []
    for height in range(1, tier.max() + 1):
        below = np.maximum(tier[tail], tier[head]) <= height
        groups.append(connected_components(_matrix(size, tail[below], head[below]))[1])
    points, width = np.stack((np.zeros(size), tier), axis=1).astype(float), np.bincount(tier).max()
    for height in range(tier.max() + 1):
        nodes = np.flatnonzero(tier == height)
        nodes = nodes[np.lexsort(np.array(groups[max(height - 1, 0) :])[:, nodes])]
        points[nodes, 0] = (np.arange(len(nodes)) + 0.5) * width / len(nodes)
    return points


def _by_stress(graph: Any) -> Points:
    """Start from classical scaling, and move each node to where its distances best match those in the graph."""
    size = graph.shape[0]
    if size <= ALL_PAIRS:
        pivots, hops = np.arange(size), _hops(graph, None)
    else:
        chosen, rows, nearest = [0], [], np.full(size, np.inf)
        for _ in range(PIVOTS):
            rows.append(_hops(graph, chosen[-1]))
            nearest = np.minimum(nearest, rows[-1])
            chosen.append(int(nearest.argmax()))
        pivots, hops = np.array(chosen[:-1]), np.array(rows).T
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
    tail, head = graph.nonzero() if size > ALL_PAIRS else (pivots[:0], pivots[:0])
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
