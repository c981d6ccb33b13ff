"""Qatawneh, New Efficient Algorithm for Mapping Linear Array into Hex-Cell Network

The figures are missing from our copy, and with them the place where each level starts.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from typing import Any

from topocert.algorithms.hex_cell.array import array_node, visit_levels
from topocert.algorithms.hex_cell.family import hex_cell
from topocert.algorithms.hex_cell.network import Node, ring_size, size
from topocert.proofs.claim import claim, untestable
from topocert.proofs.hex_cell import array as array_theorems
from topocert.proofs.hex_cell import network as network_theorems
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, fails
from topocert.verify.network import show
from topocert.verify.result import Result

DEPTHS = {"d": range(1, 13)}
STARTS = (
    "the figures are lost; each level is taken to start at the first node of a corner, the same corner for "
    "all, and the inner loop to end at 6(2X−1), as in the worked example"
)
OWN_STEPS = "the printed Y++ and X-- are the loops' own steps, not further ones"
LOOSE_WORD = (
    "The introduction uses the word in passing and does not define it. It fits the honeycomb pattern, "
    "and the strict sense is ours."
)


def _graph(d: int) -> Any:
    import networkx

    network = hex_cell(d)
    return networkx.Graph((u, v) for u in network.addresses for v in network.neighbours(u))


@claim("hex-cell/cells-per-level", "Section 2", "Levels 1, 2 and 3 have 1, 6 and 12 hexagons")
def cells_per_level() -> Result:
    import networkx

    levels = [max(cell)[0] for cell in networkx.simple_cycles(_graph(3), length_bound=6)]
    return equal([levels.count(level) for level in (1, 2, 3)], [1, 6, 12])


claim("hex-cell/levels-are-rings", "Section 2", "The nodes of each level form a ring")(
    network_theorems.levels_are_rings
)

claim(
    "hex-cell/addresses",
    "Section 3.1",
    "Each (level, position) names a corner of its own, on that level",
    reading=STARTS,
)([network_theorems.nodes_are_lattice_points, network_theorems.nodes_are_distinct_points])


@claim(
    "hex-cell/printed-loop-bound",
    "Figure 5",
    "With Y up to 6(2d−1), the loop lists just the nodes",
    over=DEPTHS,
    reading=OWN_STEPS,
    flaw=Flaw.MISPRINT,
    if_refuted="The paper's own example counts 30, 18 and 6 nodes, so X was meant where d is printed.",
)
def printed_loop_bound(d: int) -> Result:
    network, listed = hex_cell(d), list(visit_levels(d, as_printed=True))
    if strays := [node for node in listed if node not in network]:
        why = f"{len(strays)} of the {len(listed)} addresses are no nodes, the first being {show(strays[0])}"
        return fails(why, {"address": strays[0]})
    return equal(sorted(listed), network.addresses)


@printed_loop_bound.corrected(
    "With Y up to 6(2X−1), it lists each node once, in the array's order", over=DEPTHS
)
def _corrected_loop_bound(d: int) -> bool:
    listed = list(visit_levels(d))
    return sorted(listed) == hex_cell(d).addresses and listed == [array_node(i, d) for i in range(size(d))]


@claim("hex-cell/worked-example", "Section 3.3", "HC(3) is walked (3,1)..(3,30), (2,1)..(2,18), (1,1)..(1,6)")
def worked_example() -> Result:
    stated = [(level, y) for level, last in ((3, 30), (2, 18), (1, 6)) for y in range(1, last + 1)]
    return equal([array_node(index, 3) for index in range(hex_cell(3).size)], stated)


claim("hex-cell/dilation-one", "Abstract", "The linear array has dilation 1", reading=STARTS)(
    array_theorems.array_is_a_path
)

claim("hex-cell/congestion-one", "Abstract", "The linear array has congestion 1", reading=STARTS)(
    array_theorems.array_takes_no_link_twice
)

claim("hex-cell/expansion-one", "Section 4", "The array is one-to-one and onto: expansion 1", reading=STARTS)(
    array_theorems.array_visits_each_node
)


def array_from(starts: Sequence[int]) -> list[Node]:
    """The array, if each level, from the innermost, starts at the given position."""
    return [(x, (y + starts[x - 1] - 2) % ring_size(x) + 1) for x, y in visit_levels(len(starts))]


def _first_jumps(d: int) -> Iterator[tuple[tuple[int, ...], tuple[Node, Node] | None]]:
    """Each choice of starts, with the array's first step over no link, if it has one."""
    linked = cache(hex_cell(d).linked)
    for starts in product(*(range(1, ring_size(level) + 1) for level in range(1, d + 1))):
        yield starts, next((step for step in pairwise(array_from(starts)) if not linked(*step)), None)


@claim(
    "hex-cell/text-fixes-the-starts",
    "Section 3.1",
    "The text alone gives dilation 1, wherever levels start",
    over={"d": range(1, 4)},
    reading="the text asks only that each level be numbered clockwise",
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The author does not say that any start will do. The figures, which we lack, may show a good one.",
)
def any_starts(d: int) -> Result | bool:
    for starts, jump in _first_jumps(d):
        if jump:
            why = f"with levels starting at {show(starts)}, {show(jump[0])} is not linked to {show(jump[1])}"
            return fails(why, {"starts": starts})
    return True


@any_starts.corrected("Only our starts and their five rotations give dilation 1", over={"d": range(1, 4)})
def _six_starts(d: int) -> Result:
    rotations = [tuple(1 + turn * (2 * x - 1) for x in range(1, d + 1)) for turn in range(6)]
    return equal([starts for starts, jump in _first_jumps(d) if not jump], rotations)


claim("hex-cell/no-readdressing", "Section 4", "Adding a level changes no address", reading=STARTS)(
    network_theorems.a_new_level_changes_no_address
)


@claim(
    "hex-cell/regular",
    "Section 1",
    "The network is regular in the strict sense",
    over=DEPTHS,
    reading="regular means that all nodes have one degree",
    flaw=Flaw.UNSTATED_CHOICE,
    remark=LOOSE_WORD,
)
def regular(d: int) -> Result | bool:
    degrees = sorted(set(hex_cell(d).links.degree.tolist()))
    return len(degrees) == 1 or fails(f"there are nodes of degrees {degrees}", {"degrees": degrees})


@regular.corrected("Every node has degree 3, but for 6d of degree 2 on the outer level", over=DEPTHS)
def _regular_inside(d: int) -> Result:
    network = hex_cell(d)
    degrees = zip(network.addresses, network.links.degree.tolist(), strict=True)
    return equal([(node[0], degree) for node, degree in degrees if degree != 3], [(d, 2)] * 6 * d)


def _automorphisms(d: int) -> list[dict[Node, Node]]:
    import networkx

    return list(networkx.vf2pp_all_isomorphisms(_graph(d), _graph(d)))


@claim(
    "hex-cell/symmetric",
    "Section 1",
    "The network is symmetric in the strict sense",
    over={"d": range(1, 5)},
    reading="symmetric means that every node looks the same",
    flaw=Flaw.UNSTATED_CHOICE,
    remark=LOOSE_WORD,
)
def symmetric(d: int) -> Result | bool:
    unlike = sorted(set(hex_cell(d).addresses) - {symmetry[1, 1] for symmetry in _automorphisms(d)})
    return not unlike or fails(f"no automorphism takes (1,1) to {show(unlike[0])}", {"node": unlike[0]})


@symmetric.corrected("It has 12 automorphisms, as a hexagon does", over={"d": range(1, 5)})
def _hexagonal(d: int) -> Result:
    return equal(len(_automorphisms(d)), 12)


untestable(
    "hex-cell/superior",
    "Section 1",
    "Resilience and simple routing put it above many networks",
    reason="The paper names no rival and no measure.",
)
untestable(
    "hex-cell/old-addressing",
    "Section 4",
    "The earlier addresses change when a level is added",
    reason="That scheme is given only in a figure, which our copy lacks.",
)
