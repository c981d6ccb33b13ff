"""What Lean proves about the crossed cube, and the functions that those theorems speak of."""

from topocert.algorithms.crossed_cube import network, tori
from topocert.verify.lean.paper import Function, LeanPaper
from topocert.verify.lean.types import BOOL, INT, INTS
from topocert.verify.network import is_below, is_in_grid

PAPER = LeanPaper(
    "CrossedCube",
    functions=(
        Function(is_below, (INT, INT)),
        Function(is_in_grid, (INTS, INTS)),
        Function(network.neighbour, (INT,) * 3),
        Function(tori.fits, (INT, INT, INT, BOOL)),
        Function(tori.place, (INT, INTS, INTS, INT, INT)),
        Function(tori.place_line, (INT,) * 4),
        Function(tori.place_cube, (INT,) * 4),
        Function(tori.second_half, (INT,) * 5),
    ),
    results=(),
)
