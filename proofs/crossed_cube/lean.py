"""What Lean proves about the crossed cube, and the functions that those theorems speak of."""

from topocert.algorithms.crossed_cube import network, tori
from topocert.algorithms.hypercycle import network as guests
from topocert.verify.lean.paper import Function, LeanPaper, LeanResult
from topocert.verify.lean.types import BOOL, INT, INTS
from topocert.verify.network import _row_major, is_below, is_in_grid

_FILL = "fill the crossed cube with dilation 1, and the dynamic programme gives that same map"
_SIZES = f"all n (the programme's 64-bit arrays are used only up to n = {tori.MAX_ARRAY_BITS})"

PAPER = LeanPaper(
    "CrossedCube",
    functions=(
        Function(is_below, (INT, INT)),
        Function(is_in_grid, (INTS, INTS)),
        Function(_row_major, (INTS, INTS), "row_major"),
        Function(guests.mesh_neighbour, (INTS, INT, INTS)),
        Function(guests.hypercycle_neighbour, (INTS, INT, INTS, INTS)),
        Function(guests.path_neighbour, (INT,) * 3),
        Function(guests.ring_neighbour, (INT,) * 3),
        Function(guests.cube_neighbour, (INT, INT)),
        Function(network.neighbour, (INT,) * 3),
        Function(tori.fits, (INT, INT, INT, BOOL)),
        Function(tori.place, (INT, INTS, INTS, INT, INT)),
        Function(tori.place_line, (INT,) * 4),
        Function(tori.place_cube, (INT,) * 4),
        Function(tori.images, (INT, INTS, INT, INT)),
        Function(tori.images_of_cube, (INT,) * 3),
    ),
    results=(
        LeanResult(
            "crossed-cube/tori",
            f"Disjoint copies of each torus or mesh that fits, as all the paper's tori do, {_FILL}",
            _SIZES,
            theorems=(
                "CrossedCube.grids_fill_the_cube",
                "CrossedCube.programme_gives_the_grids",
                "CrossedCube.the_papers_shapes_fit",
            ),
        ),
        LeanResult(
            "crossed-cube/rings",
            f"Disjoint copies of each ring or path that fits {_FILL}",
            _SIZES,
            theorems=("CrossedCube.lines_fill_the_cube", "CrossedCube.programme_gives_the_lines"),
        ),
        LeanResult(
            "crossed-cube/hypercubes",
            f"Disjoint copies of each hypercube that fits {_FILL}",
            _SIZES,
            theorems=("CrossedCube.hypercubes_fill_the_cube", "CrossedCube.programme_gives_the_hypercubes"),
        ),
    ),
)
