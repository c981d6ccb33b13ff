"""The linear array of the hex-cell, and the paths and rings laid along it, for all depths."""

from topocert.algorithms.hex_cell.array import (
    array_index,
    array_node,
    fold,
    place_level,
    place_path,
    place_ring,
)
from topocert.algorithms.hex_cell.network import (
    Node,
    is_node,
    node_address,
    node_number,
    ring_size,
    size,
)
from topocert.proofs.hex_cell.network import ALL, linked
from topocert.proofs.theorem import assume, theorem, use


@theorem(scope=ALL)
def nodes_are_numbered_in_order(node: Node, later: Node, number: int, d: int) -> bool:
    """The nodes, in order, have the numbers below 6d²."""
    assume(is_node(node, d) and is_node(later, d) and node < later and 0 <= number < size(d))
    assert is_node(node_address(number), d) and node_number(node_address(number)) == number
    return 0 <= node_number(node) < node_number(later) < size(d)


@theorem(scope=ALL)
def array_is_one_to_one(index: int, d: int) -> bool:
    """Each of the 6d² places of the array is a node, and no node has two."""
    assume(d >= 1 and 0 <= index < size(d))
    node = array_node(index, d)
    return is_node(node, d) and array_index(node, d) == index


@theorem(scope=ALL)
def array_visits_each_node(node: Node, d: int) -> bool:
    """Each node has exactly one place in the array, so the expansion is 1."""
    assume(is_node(node, d))
    index = array_index(node, d)
    use(array_is_one_to_one, index, d)
    return 0 <= index < size(d) and array_node(index, d) == node


@theorem(scope=ALL)
def array_follows_the_loop(index: int, d: int) -> bool:
    """The array starts at (d, 1), goes round each level, and then starts the level inside it."""
    assume(d >= 1 and 0 <= index < size(d) - 1)
    level, position = array_node(index, d)
    following = (level - 1, 1) if position == ring_size(level) else (level, position + 1)
    return (index > 0 or (level, position) == (d, 1)) and array_node(index + 1, d) == following


@theorem(scope=ALL, hide=[array_node, array_index, size])
def array_is_a_path(index: int, d: int) -> bool:
    """Consecutive nodes of the array are linked, both ways, so the dilation is 1."""
    assume(d >= 1 and 0 <= index < size(d) - 1)
    use(array_follows_the_loop, index, d)
    use(array_is_one_to_one, index, d)
    use(array_is_one_to_one, index + 1, d)
    here, there = array_node(index, d), array_node(index + 1, d)
    return linked(here, there, d) and linked(there, here, d)


@theorem(scope=ALL, hide=[array_node, array_index, size, is_node, linked])
def array_takes_no_link_twice(i: int, j: int, d: int) -> bool:
    """Different links of the array lie on different links of the network, so the congestion is 1."""
    assume(d >= 1 and 0 <= i < j < size(d) - 1)
    for index in (i, i + 1, j, j + 1):
        use(array_is_one_to_one, index, d)
    use(array_is_a_path, i, d)
    a, b, x, y = (array_node(index, d) for index in (i, i + 1, j, j + 1))
    return linked(a, b, d) and (a, b) != (x, y) and (a, b) != (y, x)


@theorem(scope=ALL, hide=[array_node, array_index, size])
def copies_share_no_node(copy: int, u: int, other: int, v: int, n: int, d: int) -> bool:
    """As many paths or folded rings of n nodes as there is room for land on nodes, and no two on the same."""
    assume(d >= 1 and 0 <= u < n and 0 <= v < n and 0 <= copy <= other and (other + 1) * n <= size(d))
    for index in (copy * n + u, other * n + v, copy * n + fold(u, n), other * n + fold(v, n)):
        use(array_is_one_to_one, index, d)
    for place in (place_path, place_ring):
        here, there = place(copy, u, n, d), place(other, v, n, d)
        assert is_node(here, d) and (here == there) == ((copy, u) == (other, v))
    return True


def _after(node: int, n: int) -> int:
    return node + 1 if node + 1 < n else 0


@theorem(scope="all lengths")
def folding_stretches_to_two(u: int, v: int, n: int) -> bool:
    """A folded ring takes each place of a line once, and its neighbours are at most 2 places apart."""
    assume(0 <= u < n and 0 <= v < n)
    assert 0 <= fold(u, n) < n and (fold(u, n) == fold(v, n)) == (u == v)
    return abs(fold(u, n) - fold(_after(u, n), n)) <= 2


@theorem(scope="all lengths")
def folding_crowds_to_two(u: int, v: int, w: int, gap: int, n: int) -> bool:
    """No three links of a folded ring pass between the same two places of the line."""
    assume(0 <= u < v < w < n)
    return not all((fold(x, n) <= gap) != (fold(_after(x, n), n) <= gap) for x in (u, v, w))


@theorem(scope=ALL)
def a_level_is_a_ring(u: int, v: int, level: int, d: int) -> bool:
    """A ring as long as a level lands on it one-to-one, with dilation 1."""
    assume(1 <= level <= d and 0 <= u < ring_size(level))
    here, there = place_level(0, u, level), place_level(0, _after(u, ring_size(level)), level)
    return is_node(here, d) and linked(here, there, d) and (here == place_level(0, v, level)) == (u == v)
