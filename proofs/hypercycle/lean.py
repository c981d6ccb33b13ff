"""What Lean proves about hypercycles, and the functions that those theorems speak of."""

from topocert.algorithms.hypercycle import network, routing
from topocert.verify.lean.paper import Function, LeanPaper
from topocert.verify.lean.types import INT, INTS
from topocert.verify.network import is_in_grid

PAPER = LeanPaper(
    "Hypercycle",
    functions=(
        Function(is_in_grid, (INTS, INTS)),
        Function(network.hypercycle_neighbour, (INTS, INT, INTS, INTS)),
        Function(network.hypercycle_distance, (INTS,) * 4),
        Function(routing.e_cube, (INTS, INTS, INTS, INTS, INT, INT)),
        Function(routing.dateline, (INTS, INTS, INTS, INTS, INT, INT)),
    ),
    results=(),
)
