"""What Lean proves about hypercycles, and the functions that those theorems speak of."""

from topocert.algorithms.hypercycle import network, routing
from topocert.verify.lean.paper import Function, LeanPaper, LeanResult
from topocert.verify.lean.types import INT, INTS
from topocert.verify.network import is_in_grid

_ALL = "all sides, reaches and numbers of dimensions"

PAPER = LeanPaper(
    "Hypercycle",
    functions=(
        Function(is_in_grid, (INTS, INTS)),
        Function(network.hypercycle_neighbour, (INTS, INT, INTS, INTS)),
        Function(network.mesh_neighbour, (INTS, INT, INTS)),
        Function(network.port_count, (INTS,)),
        Function(routing.e_cube, (INTS, INTS, INTS, INTS, INT, INT)),
        Function(routing.e_cube, (INTS, INTS, INTS, INTS), "e_cube_by_default"),
        Function(routing.dateline, (INTS, INTS, INTS, INTS, INT, INT)),
        Function(routing.line, (INTS, INTS, INTS)),
        Function(routing.two_length, (INTS, INTS, INTS, INTS, INT)),
    ),
    results=(
        # These are not the paper's. Its proofs import them, and verdicts by z3 cite them.
        LeanResult(
            "packets/model",
            "A rising rank rules out deadlock, as escape channels do where a blocked packet can choose again, "
            "and without loops the network then drains",
            "all networks and routings",
            theorems=(
                "Packets.rank_rules_out_deadlock",
                "Packets.escapes_rule_out_deadlock",
                "Packets.network_drains",
                "Packets.ring_can_deadlock",
                "Packets.progress_rules_out_loops",
                "Packets.count_is_the_distance",
                "Packets.hops_are_as_counted",
                "Packets.no_path_beats_the_count",
            ),
        ),
        LeanResult(
            "hypercycle/e-cube",
            "Each hop of e-cube is a link, routes are shortest, and where m ≤ 4ρ on every axis the default "
            "tie-break cannot deadlock",
            _ALL,
            theorems=(
                "Hypercycle.e_cube_takes_shortest_routes",
                "Hypercycle.e_cube_never_deadlocks",
                "Hypercycle.e_cube_never_deadlocks_with_a_safe_tie",
                "Hypercycle.e_cube_can_deadlock",
            ),
        ),
        LeanResult(
            "hypercycle/dateline",
            "Each hop of dateline routing is a link, routes are shortest, and in full duplex it cannot deadlock",
            _ALL,
            theorems=("Hypercycle.dateline_takes_shortest_routes", "Hypercycle.dateline_never_deadlocks"),
        ),
        LeanResult(
            "hypercycle/one-vc",
            "Line routing, and two-length routing where it exists, deliver over links, and in full duplex "
            "cannot deadlock",
            _ALL,
            theorems=("Hypercycle.line_never_deadlocks", "Hypercycle.two_length_never_deadlocks"),
        ),
        LeanResult(
            "hypercycle/mesh",
            "On a mesh, each hop of e-cube is a link, routes are shortest, and in full duplex it cannot deadlock",
            "all sides and numbers of dimensions",
            theorems=("Hypercycle.mesh_never_deadlocks",),
        ),
    ),
)
