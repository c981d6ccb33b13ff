"""Uses this folder's theorems to decide a claim on one hex-cell that is too large to enumerate."""

from functools import partial
from typing import Annotated

from topocert.algorithms.family import Construction
from topocert.algorithms.hex_cell.array import (
    array_index,
    array_node,
    fold,
    place_path,
    place_ring,
)
from topocert.algorithms.hex_cell.network import (
    PORTS,
    Node,
    distance,
    is_node,
    neighbour,
    shortest,
)
from topocert.proofs.hex_cell.array import _after, array_is_a_path, array_is_one_to_one, folding_crowds_to_two
from topocert.proofs.hex_cell.network import (
    diameter_is_the_greatest_distance,
    no_link_beats_the_distance,
    opposite_corners,
    routing_is_shortest,
)
from topocert.proofs.theorem import Theorem, assume, theorem, use
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.result import Result
from topocert.verify.routing import Claim
from topocert.verify.symbolic.by_distance import Distances, prove_shortest
from topocert.verify.symbolic.by_theorems import embedded
from topocert.verify.symbolic.maps import prove_map


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Shortest routes, by the formula for distances. None if that does not decide the claim."""
    return prove_shortest(routing, claim, distances_at_any_size(routing.network))


def _recall(node: Node, dst: Node, port: int, d: int) -> None:
    use(routing_is_shortest, node, dst, d)
    use(diameter_is_the_greatest_distance, node, dst, d)
    use(no_link_beats_the_distance, node, port, dst, d)
    use(no_link_beats_the_distance, dst, 0, dst, d)


def distances_at_any_size(network: Network) -> Distances:
    """The lemmas are about this network, until they are given another depth."""
    d, hide = network.parameters["d"], (shortest, distance, neighbour, is_node)
    return Distances(distance, opposite_corners(d), partial(_recall, d=d), hide)


def certify_embedding(
    guest: FormulaNetwork, host: FormulaNetwork, construction: Construction
) -> Result | None:
    """None if the construction is not proved right."""
    place, copies, most = construction.place, construction.copies, construction.dilation
    if getattr(place, "func", None) not in (place_path, place_ring):
        return prove_map(guest, host, place, construction.name, copies) or None
    lemmas = [folding_crowds_to_two] if most == 2 else []
    return embedded(along_the_array(guest, host, construction), guest, copies, most, lemmas) or None


def along_the_array(guest: FormulaNetwork, host: FormulaNetwork, construction: Construction) -> Theorem:
    """That this very construction lays each copy of a path, or of a folded ring, along the array. It is trusted."""
    place, copies, most = construction.place, construction.copies, construction.dilation
    in_guest, along, ports = guest.numbering.is_node, guest.neighbour, guest.ports
    in_host, cross, n, d = host.numbering.is_node, host.neighbour, guest.size, host.parameters["d"]

    def index(copy: int, node: int) -> int:
        return copy * n + (fold(node, n) if most == 2 else node)

    def joined(tail: Node, head: Node) -> bool:
        return any(cross(tail, port) == head for port in range(PORTS))

    @theorem(
        claim=f"{construction.name} places {copies} disjoint copies of {guest.name} in {host.name}",
        types={"port": Annotated[int, range(ports)]},
        hide=[array_node, array_index, neighbour, is_node],
    )
    def lies_along_the_array(copy: int, u: int, other: int, v: int, port: int) -> bool:
        assume(0 <= copy < copies and 0 <= other < copies and in_guest(u) and in_guest(v))
        step = along(u, port)
        i, j = index(copy, u), index(copy, step)
        for place_used in (i, j, index(other, v), min(i, j) + 1):
            use(array_is_one_to_one, place_used, d)
        use(array_is_a_path, min(i, j), d)
        use(array_is_a_path, min(i, j) + 1, d)
        here, there = place(copy, u), place(copy, step)
        assert (
            here == array_node(i, d)
            and in_host(here)
            and (here != place(other, v) or (copy, u) == (other, v))
        )
        # The paths follow the array, and the guest is a ring or part of one, which bounds the congestion.
        assert abs(i - j) <= most and (step in (u, _after(u, n)) or u == _after(step, n))
        if abs(i - j) == 2:
            between = array_node(min(i, j) + 1, d)
            return joined(here, between) and joined(between, there)
        return i == j or joined(here, there)

    return lies_along_the_array
