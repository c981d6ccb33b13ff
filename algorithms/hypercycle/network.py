"""Hypercycles: products of factors G(m, rho), in which x is linked to x ± 1 .. x ± rho (mod m).

Rings, tori, complete graphs and hypercubes are special cases. Meshes are products of paths.
Dimopoulos, Chowdhury, Sivakumar and Dimakopoulos, "Routing in Hypercycles".
"""

from typing import Any

import numpy as np

from topocert.algorithms.hypercycle.routing import Node, factor_distance, wrap
from topocert.verify.hop import replace
from topocert.verify.network import FormulaNetwork


def factor_neighbour(x: int, port: int, m: int) -> int:
    """Ports 0, 1, 2, 3, .. make the hops +1, -1, +2, -2, .."""
    length = port // 2 + 1
    return wrap(x + length - 2 * length * (port % 2), m)


def hypercycle_neighbour(node: Node, port: int, shape: Node, reach: Node) -> Node:
    for axis in range(len(shape)):
        if port < 2 * reach[axis]:
            return replace(node, axis, factor_neighbour(node[axis], port, shape[axis]))
        port -= 2 * reach[axis]
    return node


def port_count(reach: Node) -> int:
    return 2 * sum(reach)


def path_neighbour(node: int, port: int, n: int) -> int:
    moved = node + 1 - 2 * port
    return moved + (moved < 0) - (moved >= n)


def mesh_neighbour(node: Node, port: int, shape: Node) -> Node:
    axis = port // 2
    return replace(node, axis, path_neighbour(node[axis], port % 2, shape[axis]))


def ring_neighbour(node: int, port: int, n: int) -> int:
    return factor_neighbour(node, port, n)


def complete_neighbour(node: int, port: int, n: int) -> int:
    return wrap(node + port + 1, n)


def cube_neighbour(node: int, port: int) -> int:
    return node ^ (1 << port)


def hypercycle_distance(tail: Node, head: Node, shape: Node, reach: Node) -> int:
    return sum(map(factor_distance, tail, head, shape, reach))


def path_distance(tail: int, head: int) -> int:
    return abs(head - tail)


def mesh_distance(tail: Node, head: Node) -> int:
    return sum(map(path_distance, tail, head))


def ring_distance(tail: int, head: int, n: int) -> int:
    return factor_distance(tail, head, n, 1)


def complete_distance(tail: int, head: int) -> int:
    return 1 * (tail != head)


def cube_distance(tail: Any, head: Any) -> Any:
    difference = tail ^ head
    return difference.bit_count() if isinstance(difference, int) else np.bitwise_count(difference)


def highest_differing_bit(tail: Any, head: Any) -> Any:
    """For two words, or two arrays of them. It is only a guess on arrays of more than 53 bits."""
    difference = tail ^ head
    if isinstance(difference, np.ndarray):
        return (difference.astype(np.float64).view(np.int64) >> 52) - 1023
    return int(difference).bit_length() - 1


def steps_forward(tail: Any, head: Any, n: int) -> Any:
    return wrap(head - tail, n) - 1


def factors(network: FormulaNetwork) -> list[tuple[int, int]]:
    """(m, rho) for each dimension of a ring, torus, complete graph, hypercube or hypercycle."""
    parameters = network.parameters
    if "shape" in parameters:
        return list(zip(parameters["shape"], parameters["reach"], strict=True))
    n = parameters["n"]
    if network.is_hypercube:
        return [(2, 1)] * n
    return [(n, max((network.ports + 1) // 2, 1))]


def diameter_of(network: FormulaNetwork) -> int:
    return sum(factor_distance(0, m // 2, m, rho) for m, rho in factors(network))
