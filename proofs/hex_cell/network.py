"""The hex-cell and its routing, for all depths.

The network is first shown to be a piece of the honeycomb lattice, where distance is a sum of differences.
"""

from typing import Annotated

from topocert.algorithms.hex_cell.network import (
    ANTICLOCKWISE,
    CLOCKWISE,
    PORTS,
    SPOKE,
    Node,
    Point,
    diameter,
    distance,
    is_node,
    lattice_distance,
    neighbour,
    point,
    ring_size,
    shortest,
)
from topocert.proofs.theorem import assume, theorem, use
from topocert.verify.lean_steps import COUNT_IS_THE_DISTANCE

ALL = "all depths"
Port = Annotated[int, range(PORTS)]


def on_lattice(p: Point, d: int) -> bool:
    """Whether the point is a corner of a hexagon within d - 1 steps of the central one."""
    return 1 <= sum(p) <= 2 and 1 - d <= min(p) and max(p) <= d


def linked(tail: Node, head: Node, d: int) -> bool:
    return tail != head and any(neighbour(tail, port, d) == head for port in range(PORTS))


@theorem(scope=ALL)
def nodes_are_lattice_points(node: Node, d: int) -> bool:
    """Each node is a corner of the d layers of hexagons, and its level is the first layer that has it."""
    assume(is_node(node, d))
    p, level = point(node), node[0]
    return on_lattice(p, d) and on_lattice(p, level) and not on_lattice(p, level - 1)


@theorem(scope=ALL)
def nodes_are_distinct_points(u: Node, v: Node, d: int) -> bool:
    """Different nodes are different points."""
    assume(is_node(u, d) and is_node(v, d))
    use(nodes_are_lattice_points, u, d)
    use(nodes_are_lattice_points, v, d)
    return (point(u) == point(v)) == (u == v)


@theorem(scope=ALL, cases={"port": range(PORTS)})
def links_are_lattice_edges(node: Node, port: Port, d: int) -> bool:
    """Each port leads to a node at an adjacent point, or nowhere."""
    assume(is_node(node, d))
    step = neighbour(node, port, d)
    return is_node(step, d) and (step == node or lattice_distance(point(node), point(step)) == 1)


@theorem(scope=ALL)
def lattice_edges_are_links(node: Node, p: Point, d: int) -> bool:
    """Each corner that is adjacent to a node is one of that node's neighbours."""
    assume(is_node(node, d) and on_lattice(p, d) and lattice_distance(point(node), p) == 1)
    return any(point(neighbour(node, port, d)) == p for port in range(PORTS))


@theorem(scope=ALL, hide=[point, neighbour, is_node])
def links_are_two_way(node: Node, port: Port, d: int) -> bool:
    """Each link has a link back."""
    assume(is_node(node, d))
    step = neighbour(node, port, d)
    use(links_are_lattice_edges, node, port, d)
    use(nodes_are_lattice_points, node, d)
    use(lattice_edges_are_links, step, point(node), d)
    for back in range(PORTS):
        use(links_are_lattice_edges, step, back, d)
        use(nodes_are_distinct_points, neighbour(step, back, d), node, d)
    return step == node or linked(step, node, d)


@theorem(scope=ALL)
def levels_are_rings(node: Node, d: int) -> bool:
    """Within a level, a node is linked to the positions before and after it, and to no other."""
    assume(is_node(node, d))
    (level, position), last = node, ring_size(node[0])
    assert neighbour(node, CLOCKWISE, d) == (level, 1 if position == last else position + 1)
    assert neighbour(node, ANTICLOCKWISE, d) == (level, last if position == 1 else position - 1)
    spoke = neighbour(node, SPOKE, d)
    return abs(spoke[0] - level) == 1 or (spoke == node and level == d)


@theorem(scope=ALL)
def a_new_level_changes_no_address(node: Node, port: Port, d: int) -> bool:
    """HC(d + 1) keeps each address and link of HC(d), and adds no link between those nodes."""
    assume(is_node(node, d))
    old, new = neighbour(node, port, d), neighbour(node, port, d + 1)
    return is_node(node, d + 1) and (new == old or (old == node and not is_node(new, d)))


def towards(p: Point, q: Point) -> Point:
    """A step on the lattice. A sum of 1 has to rise, and a sum of 2 has to fall."""
    change = 1 if sum(p) == 1 else -1
    if (q[0] - p[0]) * change > 0:
        return p[0] + change, p[1], p[2]
    if (q[1] - p[1]) * change > 0:
        return p[0], p[1] + change, p[2]
    return p[0], p[1], p[2] + change


@theorem(scope=ALL)
def lattice_is_convex(p: Point, q: Point, d: int) -> bool:
    """Between two corners of the d layers, some step stays within them and is 1 nearer."""
    assume(on_lattice(p, d) and on_lattice(q, d) and p != q)
    step = towards(p, q)
    nearer = lattice_distance(step, q) == lattice_distance(p, q) - 1
    return on_lattice(step, d) and lattice_distance(p, step) == 1 and nearer


@theorem(scope=ALL, hide=[point, neighbour, is_node])
def no_link_beats_the_distance(node: Node, port: Port, dst: Node, d: int) -> bool:
    """`distance` is 0 only at the destination, and no hop lowers it by more than 1."""
    assume(is_node(node, d) and is_node(dst, d))
    use(links_are_lattice_edges, node, port, d)
    use(nodes_are_distinct_points, node, dst, d)
    hops, step = distance(node, dst), neighbour(node, port, d)
    return hops >= 0 and (hops == 0) == (node == dst) and is_node(step, d) and distance(step, dst) >= hops - 1


@theorem(
    scope=ALL,
    hide=[point, neighbour, is_node, on_lattice, lattice_distance, towards],
    written=[COUNT_IS_THE_DISTANCE],
)
def routing_is_shortest(node: Node, dst: Node, d: int) -> bool:
    """Routing takes a link to the first neighbour that is 1 nearer, so each route is a shortest one."""
    assume(is_node(node, d) and is_node(dst, d) and node != dst)
    use(nodes_are_lattice_points, node, d)
    use(nodes_are_lattice_points, dst, d)
    use(nodes_are_distinct_points, node, dst, d)
    use(lattice_is_convex, point(node), point(dst), d)
    use(lattice_edges_are_links, node, towards(point(node), point(dst)), d)
    hops, step = distance(node, dst), shortest(node, dst, d)
    for port in range(PORTS):
        use(no_link_beats_the_distance, node, port, dst, d)
        rival = neighbour(node, port, d)
        assert distance(rival, dst) >= hops or step <= rival
    return linked(node, step, d) and distance(step, dst) == hops - 1


def opposite_corners(d: int) -> tuple[Node, Node]:
    return (d, 1), (d, 1 + ring_size(d) // 2)


@theorem(scope=ALL, hide=[point])
def distances_are_bounded(u: Node, v: Node, d: int) -> bool:
    """No two nodes are more than 4d - 1 apart."""
    assume(is_node(u, d) and is_node(v, d))
    use(nodes_are_lattice_points, u, d)
    use(nodes_are_lattice_points, v, d)
    return distance(u, v) <= 4 * d - 1


@theorem(scope=ALL, written=[COUNT_IS_THE_DISTANCE])
def diameter_is_the_greatest_distance(u: Node, v: Node, d: int) -> bool:
    """The diameter is 4d - 1, and opposite corners are that far apart."""
    assume(is_node(u, d) and is_node(v, d))
    use(distances_are_bounded, u, v, d)
    # Not needed for the formula, but for `distance` to be the length of a shortest path.
    use(routing_is_shortest, u, u, d)
    here, there = opposite_corners(d)
    return is_node(here, d) and is_node(there, d) and distance(u, v) <= distance(here, there) == diameter(d)
