"""The Linear Crossed Cube, for all N: its links, its distance, its shortest routing and its diameter."""

from topocert.algorithms.lcq.network import PORTS, diameter, distance, neighbour, shortest
from topocert.proofs.theorem import assume, theorem, use
from topocert.verify.lean_steps import COUNT_IS_THE_DISTANCE


@theorem
def links_are_the_papers(node: int, port: int, n: int) -> bool:
    """The ports of node i lead to i + 2, i - 2, i + 3 and i - 3 (mod N), from N = 3 on."""
    assume(n >= 3 and 0 <= node < n and 0 <= port < PORTS)
    other = neighbour(node, port, n)
    return 0 <= other < n and other - node - (2, -2, 3, -3)[port] in (-n, 0, n)


@theorem
def links_are_two_way(node: int, port: int, n: int) -> bool:
    """Each link of LCQ(N) leads to a node, and that node has a link back."""
    assume(0 <= node < n and 0 <= port < PORTS)
    other = neighbour(node, port, n)
    return 0 <= other < n and any(neighbour(other, back, n) == node for back in range(PORTS))


def _turned(node: int, by: int, n: int) -> int:
    return node + by if node + by < n else node + by - n


@theorem(scope="all N")
def turning_keeps_links(node: int, port: int, by: int, n: int) -> bool:
    """Adding a constant (mod N) keeps every link of LCQ(N), so that all nodes look the same."""
    assume(0 <= node < n and 0 <= port < PORTS and 0 <= by < n)
    return neighbour(_turned(node, by, n), port, n) == _turned(neighbour(node, port, n), by, n)


@theorem(scope="all N")
def degree_is_four_from_seven_nodes(node: int, n: int) -> bool:
    """A node of LCQ(N) has four distinct neighbours exactly when N >= 7."""
    assume(0 <= node < n)
    near = [node] + [neighbour(node, port, n) for port in range(PORTS)]
    return all(near[i] != near[j] for i in range(PORTS + 1) for j in range(i)) == (n >= 7)


@theorem
def no_link_beats_the_distance(node: int, dst: int, port: int, n: int) -> bool:
    """The distance in LCQ(N) is 0 only at the destination, and no link lowers it by more than 1."""
    assume(0 <= node < n and 0 <= dst < n and 0 <= port < PORTS)
    hops = distance(node, dst, n)
    return (
        hops >= 0 and (hops == 0) == (node == dst) and distance(neighbour(node, port, n), dst, n) >= hops - 1
    )


@theorem(scope="all N", written=[COUNT_IS_THE_DISTANCE])
def routing_is_shortest(node: int, dst: int, n: int) -> bool:
    """Each hop of the routing on LCQ(N) takes a link and lowers the distance by 1, so routes are shortest."""
    assume(0 <= node < n and 0 <= dst < n and node != dst)
    for port in range(PORTS):
        use(no_link_beats_the_distance, node, dst, port, n)
    step = shortest(node, dst, n)
    linked = any(neighbour(node, port, n) == step for port in range(PORTS))
    return linked and distance(step, dst, n) == distance(node, dst, n) - 1


@theorem
def ties_go_to_the_first_neighbour(node: int, dst: int, port: int, n: int) -> bool:
    """Of the neighbours that are nearer to the destination, the routing on LCQ(N) takes the least."""
    assume(0 <= node < n and 0 <= dst < n and 0 <= port < PORTS)
    other = neighbour(node, port, n)
    return distance(other, dst, n) >= distance(node, dst, n) or shortest(node, dst, n) <= other


def farthest_from_zero(n: int) -> int:
    return 1 if 5 <= n <= 7 else n // 2


@theorem
def diameter_is_the_greatest_distance(node: int, dst: int, n: int) -> bool:
    """No distance in LCQ(N) passes the diameter, and some distance reaches it."""
    assume(0 <= node < n and 0 <= dst < n)
    use(routing_is_shortest, node, dst, n)
    farthest = farthest_from_zero(n)
    return distance(node, dst, n) <= diameter(n) == distance(0, farthest, n) and 0 <= farthest < n


@theorem(scope="all N")
def diameter_formula(n: int) -> bool:
    """The diameter of LCQ(N) is (N + 4) // 6, except that it is 2 for N = 5, 6 and 7."""
    assume(n >= 1)
    use(diameter_is_the_greatest_distance, 0, 0, n)
    return diameter(n) == 2 if n in (5, 6, 7) else 0 <= n + 4 - 6 * diameter(n) < 6


@theorem(scope="all N >= 38")
def diameter_outgrows_the_root(n: int) -> bool:
    """From N = 38 on, the diameter of LCQ(N) is above the square root of N."""
    assume(n >= 38)
    use(diameter_is_the_greatest_distance, 0, 0, n)
    return diameter(n) > 0 and diameter(n) * diameter(n) > n
