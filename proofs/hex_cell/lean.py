"""What Lean proves about the hex-cell, and the functions that those theorems speak of."""

from topocert.algorithms.hex_cell import array, network
from topocert.verify.lean.paper import Function, LeanPaper
from topocert.verify.lean.types import BOOL, INT, PAIR

PAPER = LeanPaper(
    "HexCell",
    functions=(
        Function(network.size, (INT,)),
        Function(network.is_node, (PAIR, INT)),
        Function(network.neighbour, (PAIR, INT, INT)),
        Function(lambda: network.PORTS, (), "ports"),
        Function(array.place_path, (INT,) * 4),
        Function(array.visit_levels, (INT, BOOL)),
    ),
    results=(),
)
