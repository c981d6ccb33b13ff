"""Room for labels, links that curve round the nodes in their way, and arrows that stop short of nodes."""

import numpy as np
from numpy.typing import NDArray

from topocert.pictures.shapes import CORNER_RADIUS, Places, along
from topocert.verify.graphs.links import Ints

Lengths = NDArray[np.float64]

MAX_NODES, MAX_COMPARISONS = 300, 10**6
"""Nodes, and links times nodes. Beyond these, links are curved by a rule of thumb."""
SHOULDER = 0.1
"""How far along a curved link its control points are. A small share gives a flat top."""
_SHARES = np.linspace(0, 1, 65)


def least_scale(offsets: Places, sizes: Places, gap: float) -> float:
    """The scale at which boxes that are so far apart, and together so large, have the gap between them."""
    with np.errstate(divide="ignore"):
        across = (sizes.real / 2 + gap) / np.abs(offsets.real)
        down = (sizes.imag / 2 + gap) / np.abs(offsets.imag)
    needed = np.minimum(across, down)
    return float(needed[np.isfinite(needed)].max(initial=0))


def normals(start: Places, end: Places) -> Places:
    """Of length 1, and upwards or else to the left, whichever end comes first."""
    normal = 1j * (end - start) / np.maximum(np.abs(end - start), 1e-9)
    return np.where(normal.imag + 1e-3 * normal.real > 0, -normal, normal)


def curves(start: Places, end: Places, heights: Lengths, shoulder: float = SHOULDER) -> Places:
    lift = normals(start, end) * heights * 4 / 3
    step = (end - start) * np.where(heights == 0, 1 / 3, shoulder)
    return np.stack((start, start + step + lift, end - step + lift, end), axis=1)


def chord_heights(places: Places, tail: Ints, head: Ints) -> Lengths:
    """On a circle, links between nodes that are not side by side curve towards the centre."""
    start, end = places[tail], places[head]
    inwards = ((places.mean() - (start + end) / 2) * normals(start, end).conj()).real
    beside = np.isin(np.abs(tail - head), (1, len(places) - 1))
    return np.where(
        beside, 0, np.sign(inwards) * np.minimum(0.18 * np.abs(end - start), 0.3 * np.abs(inwards))
    )


def clear_heights(places: Places, sizes: Places, tail: Ints, head: Ints, berth: Lengths) -> Lengths:
    """How far each link bows out, since one that ran through a node would seem to end there.

    A link that has to bow out does so by its `berth` more.
    """
    start, end = places[tail], places[head]
    length, normal = np.maximum(np.abs(end - start), 1e-9), normals(start, end)
    if len(places) > MAX_NODES or len(tail) * len(places) > MAX_COMPARISONS:
        short = np.quantile(length, 0.1)
        on_axis = np.abs(normal.real * normal.imag) < 1e-9
        return np.where(on_axis & (length > 1.9 * short), 0.4 * short + 0.01 * length, 0)
    frame = (places - start[:, None]) * normal.conj()[:, None]
    share = frame.imag / ((end - start) * normal.conj() + 1e-9j).imag[:, None]
    reach = (np.abs(normal.real)[:, None] * sizes.real + np.abs(normal.imag)[:, None] * sizes.imag) / 2
    reach = np.minimum(reach, np.maximum(sizes.real, sizes.imag) / 2) * 1.25 + 2
    between = (share > 1e-6) & (share < 1 - 1e-6)
    heights = np.zeros(len(tail))
    blocked = np.flatnonzero((between & (np.abs(frame.real) < reach)).any(axis=1))
    profile = along(curves(np.array([0j]), np.array([1 + 0j]), np.array([1.0])), *[_SHARES] * 3)
    rise = np.interp(share[blocked], profile.real, -profile.imag)
    side, reach, between = frame.real[blocked], reach[blocked], between[blocked]
    base, least = 0.7 * np.median(sizes.imag) + 0.025 * length[blocked], np.full(len(blocked), np.inf)
    for factor in (0, 1, 1.25, 1.5, 1.8, -1, -1.25, -1.5, -1.8, 2.2, -2.2, 0.5, -0.5, 2.8, -2.8):
        depth = 1 - np.abs(side - rise * (factor * base)[:, None]) / reach
        cost = (np.maximum(depth, 0) * between).sum(axis=1)
        better = cost < least - 1e-6
        heights[blocked[better]], least[better] = factor * base[better], cost[better]
    return heights + np.sign(heights) * berth


def outside(controls: Places, centres: Places, sizes: Places, margin: float) -> Lengths:
    """The share of each curve that lies in the box at its start, or within the margin of it."""
    low, high = np.zeros(len(controls)), np.full(len(controls), 0.5)
    radius = np.minimum(sizes.imag / 2, CORNER_RADIUS)
    for _ in range(12):
        middle = (low + high) / 2
        offset = along(controls, middle, middle, middle) - centres
        beyond = np.hypot(
            np.maximum(np.abs(offset.real) - sizes.real / 2 + radius, 0),
            np.maximum(np.abs(offset.imag) - sizes.imag / 2 + radius, 0),
        )
        inside = beyond < radius + margin
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    return low


def portions(controls: Places, first: Lengths, last: Lengths) -> Places:
    shares = [(first, first, first), (first, first, last), (first, last, last), (last, last, last)]
    return np.stack([along(controls, *three) for three in shares], axis=1)


def with_heads(controls: Places, length: float) -> tuple[Places, Places]:
    """The shafts and the heads of arrows along these curves."""
    tips = controls[:, 3]
    cut = 1 - outside(controls[:, ::-1], tips, np.zeros(len(tips), complex), 0.8 * length)
    shafts = portions(controls, np.zeros(len(tips)), cut)
    back = shafts[:, 3] - tips
    back *= length / np.maximum(np.abs(back), 1e-9)
    return shafts, np.stack((tips, tips + back * (1 + 0.45j), tips + back * (1 - 0.45j)), axis=1)
