"""Where the nodes of each family go. A unit is about the length of a short link, and y points up."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from topocert.algorithms.family import traits
from topocert.algorithms.hex_cell.network import point
from topocert.verify.network import Address, ListedNetwork, Network, is_integer

Points = NDArray[np.float64]


class Positions(NamedTuple):
    points: Points
    kind: Literal["free", "circle", "rings", "tiers"] = "free"
    """On a circle, chords curve inwards. Between rings and tiers, links are straight. Tiers may be stretched apart."""


def is_flat(network: Network) -> bool:
    """Whether the family's layout keeps most links short, so that any part of it can be drawn as it lies."""
    if traits(network).layout == "grid":
        return sum(side > 1 for side in network.parameters["shape"]) == 2
    return traits(network).layout == "honeycomb"


def natural_layout(network: Network, nodes: Sequence[Address]) -> Positions | None:
    """The layout of a whole network, or of part of a flat one. None if it has no shape of its own."""
    layout, wraps = traits(network).layout, traits(network).wraps
    if layout == "honeycomb":
        return Positions(_honeycomb(nodes))
    if layout == "grid" and sum(side > 1 for side in network.parameters["shape"]) > 1:
        return Positions(_grid(nodes, network.parameters["shape"], wraps))
    if layout in ("line", "grid") and not wraps:
        return Positions(snake(len(nodes)))
    if layout in ("circle", "grid"):
        return Positions(circle(len(nodes)), "circle")
    if layout == "levels":
        return Positions(np.array(nodes, float)[:, ::-1], "tiers")
    if layout in ("cube", "exchanged cube"):
        return Positions(_cube(network, np.array(nodes)))
    if isinstance(network, ListedNetwork) and _has_coordinates(network):
        return Positions(np.array(nodes, float))
    return None


def circle(count: int) -> Points:
    """Clockwise from the top."""
    angle = 2 * np.pi * np.arange(count) / count
    radius = 1 / (2 * math.sin(math.pi / max(count, 2)))
    return np.asarray(radius * np.stack((np.sin(angle), np.cos(angle)), axis=1))


def snake(count: int) -> Points:
    """Rows that run right and left by turns."""
    best = math.ceil(math.sqrt(1.3 * count))
    # An even number of full rows ends below the start, so a ring closes along the edge.
    even = [width for width in range(best * 2 // 3 + 1, best * 3 // 2 + 1) if count % (2 * width) == 0]
    width = count if count <= 8 else min(even, key=lambda width: abs(width - best), default=best)
    row, column = np.divmod(np.arange(count), max(width, 1))
    return np.stack((np.where(row % 2, width - 1 - column, column), -row), axis=1).astype(float)


def _honeycomb(nodes: Sequence[Address]) -> Points:
    origin = point(nodes[0])  # Subtracted in whole numbers, which may be too large for floats.
    lattice = np.array([[a - b for a, b in zip(point(node), origin, strict=True)] for node in nodes], float)
    return np.asarray(lattice @ np.array([[0, 1], [math.sqrt(0.75), -0.5], [-math.sqrt(0.75), -0.5]]))


def _unrolled(values: list[int], side: int, wraps: bool) -> list[int]:
    """Coordinates from 0, with the seam of a ring moved to the widest gap, and wide gaps narrowed."""
    seen = sorted(set(values))
    gaps = [(value - before) % side for before, value in zip([seen[-1], *seen], seen, strict=False)]
    seam = gaps.index(max(gaps)) if wraps else 0
    place, at = {}, 0
    for index in range(seam, seam + len(seen)):
        at += min(gaps[index % len(seen)], 2) * (index > seam)
        place[seen[index % len(seen)]] = at
    return [place[value] for value in values]


def _grid(nodes: Sequence[Address], shape: tuple[int, ...], wraps: bool) -> Points:
    """The first two axes span a plane. Further axes set planes side by side, and then one above another."""
    axes = [
        np.array(_unrolled([node[axis] for node in nodes], side, wraps))
        for axis, side in enumerate(shape)
        if side > 1
    ]
    points = np.stack(axes[:2], axis=1).astype(float)
    for number, coordinate in enumerate(axes[2:]):
        along = number % 2
        step = np.zeros(2)
        # The slant keeps links between planes off the rows.
        step[along], step[1 - along] = np.ptp(points[:, along]) + 1.5, 0.5
        points = points + coordinate[:, None] * step
    return points


def _cube(network: Network, words: NDArray[np.int64]) -> Points:
    """The low bits make a small cube, and each further bit sets a copy of all that beside it."""
    bits, sizes = network.size.bit_length() - 1, network.parameters
    inner = sizes["k"] if "k" in sizes and sizes["m"] else 3
    if traits(network).layout == "exchanged cube":
        s, t = sizes["s"], sizes["t"]
        a, b, c = words >> (t + 1), (words >> 1) & ((1 << t) - 1), words & 1
        words, inner = np.where(c, a << t | b, b << s | a) | c << (s + t), min(s, t)
    steps = [np.array(step) for step in ((1.0, 0.0), (0.0, -1.0), (0.42, 0.36))][: min(inner, bits)]
    while len(steps) < bits:
        extent = np.abs(steps).sum(axis=0) if steps else np.zeros(2)
        gap = (0.75 if inner == 3 else 1.3) + 0.2 * max(len(steps) - inner, 0)
        wide = extent[0] > 1.2 * extent[1]
        steps.append(np.array((0, -extent[1] - gap) if wide else (extent[0] + gap, 0)))
    return np.asarray(((words[:, None] >> np.arange(bits)) & 1) @ np.reshape(steps, (bits, 2)), float)


def _has_coordinates(network: ListedNetwork) -> bool:
    """As the grids of networkx have: each node is a pair of small integers, and links follow the axes."""
    for node in network.addresses:
        if not (isinstance(node, tuple) and len(node) == 2):
            return False
        if not all(is_integer(part) and abs(part) <= network.size for part in node):
            return False
    points, links = np.array(network.addresses), network.links
    return bool((points[links.tail] == points[links.head]).any(axis=1).all())
