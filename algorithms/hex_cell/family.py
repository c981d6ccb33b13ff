"""The family of hex-cells: how one is built, and what the commands know about it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.algorithms.hex_cell.array import construct, why_not_dilation_one
from topocert.algorithms.hex_cell.network import (
    PORTS,
    address_or_addresses,
    diameter,
    distance,
    is_node,
    neighbour,
    node_number,
    shortest,
    size,
)
from topocert.verify.network import FormulaNetwork, Numbering, Resized


def _hex_cell(d: int) -> FormulaNetwork:
    name = f"hex-cell:{d}"
    require(d >= 1, name, "its depth must be at least 1")
    require_word(size(d).bit_length(), name)
    numbering = Numbering(size(d), 2, partial(is_node, d=d), address_or_addresses, node_number)
    return FormulaNetwork(name, {"d": d}, numbering, neighbour, PORTS, on_arrays=True)


def _measures(network: FormulaNetwork) -> Measures:
    d = network.parameters["d"]
    return Measures(9 * d * d - 3 * d, 2, 2 if d == 1 else 3, diameter(d))


def _resize(network: FormulaNetwork, sides: Sequence[Any]) -> Resized:
    (d,) = sides
    return Resized({"d": d}, partial(is_node, d=d), PORTS)


hex_cell = Family(
    "D",
    _hex_cell,
    _measures,
    routings={"shortest": NamedRouting(shortest)},
    two_way=True,
    resize=_resize,
    distance=distance,
    construct=construct,
    why_not_dilation_one=why_not_dilation_one,
    layout="honeycomb",
    paper="hex_cell",
)
