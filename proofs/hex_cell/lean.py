"""What Lean proves about the hex-cell, and the functions that those theorems speak of."""

from topocert.algorithms.hex_cell import array, network
from topocert.verify.lean.paper import Function, LeanPaper, LeanResult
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
    results=(
        LeanResult(
            "hex-cell/array",
            "The linear array lands on each node once, and each of its links on a link of its own: "
            "dilation, congestion and expansion are 1",
            "all depths",
            theorems=(
                "HexCell.array_lands_on_nodes",
                "HexCell.array_is_one_to_one",
                "HexCell.array_is_onto",
                "HexCell.array_has_dilation_one",
                "HexCell.array_has_congestion_one",
            ),
        ),
        LeanResult(
            "hex-cell/loop",
            "The paper's double loop, with the inner one bounded by its own level, lists that array",
            "all depths",
            theorems=("HexCell.array_is_the_papers_loop",),
        ),
    ),
)
