"""Meshes and tori in hypercubes: each axis walks a reflected Gray code on bits of its own."""

from functools import partial
from typing import Any

from topocert.algorithms.crossed_cube.tori import gray
from topocert.algorithms.embedding.grid_layouts import Axis, axes, by_formula
from topocert.algorithms.family import Construction, Impossible
from topocert.algorithms.kms.ring import cycle_position
from topocert.verify.network import Network

OWN_BITS = (
    "written argument: opposite links of a square flip the same bit of a hypercube, so no two axes of a grid "
    "share a bit"
)


def _walk(axis: Axis, bits: int) -> tuple[int, int]:
    """`out` and `gap` for `cycle_position`. A ring of odd length takes the next even one, less its last node."""
    if not axis.closed:
        return axis.side, 0
    out = (axis.side + 1) // 2
    return out, (1 << bits) - 2 * out


def place_line(copy: int, node: Any, out: int, gap: int) -> int:
    return gray(cycle_position(copy, node[0], out, gap))


def place_grid(copy: int, node: Any, walks: tuple[tuple[int, int, int], ...]) -> int:
    word = copy
    for axis in range(len(walks)):
        bits, out, gap = walks[axis]
        word = word << bits | gray(cycle_position(0, node[axis], out, gap))
    return word


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """Place a grid in a hypercube with dilation 1, or 2 where a ring has odd length. None for other guests."""
    if (sides := axes(guest)) is None:
        return None
    n, widths = host.parameters["n"], [(axis.side - 1).bit_length() for axis in sides]
    if sum(widths) > n:
        need = f"The sides of {guest.name} need {' + '.join(map(str, widths))} bits, and {host.name} has {n}."
        return Impossible(need, (OWN_BITS,))
    dilation = 1 + any(axis.closed and axis.side % 2 for axis in sides)
    if len(sides) == 1:
        out, gap = _walk(sides[0], n)
        copies, formula = host.size // (out << sides[0].closed), partial(place_line, out=out, gap=gap)
    else:
        walks = tuple((bits, *_walk(axis, bits)) for axis, bits in zip(sides, widths, strict=True))
        copies, formula = 1 << (n - sum(widths)), partial(place_grid, walks=walks)
    return by_formula("Gray codes", guest, host, formula, copies, dilation)
