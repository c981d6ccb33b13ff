"""Hypercycles: products of factors G(m, rho), in which x is linked to x ± 1 .. x ± rho (mod m).

Rings, tori, complete graphs and hypercubes are special cases. Meshes are products of paths.
Dimopoulos, Chowdhury, Sivakumar and Dimakopoulos, "Routing in Hypercycles".
"""

import math
from typing import Any

import numpy as np

from topocert.algorithms.family import Family, Measures, NamedRouting, member, require, require_word
from topocert.algorithms.hypercycle import routing as routings
from topocert.algorithms.hypercycle.routing import factor_distance, wrap
from topocert.verify.hop import replace
from topocert.verify.network import FormulaNetwork, grid, integers
from topocert.verify.runtime.errors import InputError

Node = tuple[int, ...]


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


def _steps_forward(tail: Any, head: Any, n: int) -> Any:
    return wrap(head - tail, n) - 1


def _grid_name(family: str, shape: Node) -> str:
    name = f"{family}:{'x'.join(map(str, shape))}"
    require(min(shape) >= 1, name, "each side must be at least 1")
    require_word(sum(side.bit_length() for side in shape), name)
    return name


def _on_grid(name: str, shape: Node, reach: Node, neighbour: Any, distance: Any) -> FormulaNetwork:
    parameters, ports = {"shape": shape, "reach": reach}, 2 * sum(reach)
    return member(name, parameters, grid(shape), neighbour, ports, on_arrays=True, distance=distance)


def hypercycle(shape: Node, reach: Node) -> FormulaNetwork:
    name = f"{_grid_name('hypercycle', shape)}/{','.join(map(str, reach))}"
    require(len(reach) == len(shape), name, f"it needs {len(shape)} reaches, one for each side")
    for m, rho in zip(shape, reach, strict=True):
        require(1 <= rho <= m // 2, name, f"a reach must be from 1 to half its side, but {m} has {rho}")
    return _on_grid(name, shape, reach, hypercycle_neighbour, hypercycle_distance)


def torus(shape: Node) -> FormulaNetwork:
    """A side of 2 is one link, and a side of 1 is none."""
    name = _grid_name("torus", shape)
    return _on_grid(name, shape, (1,) * len(shape), hypercycle_neighbour, hypercycle_distance)


def mesh(shape: Node) -> FormulaNetwork:
    return _on_grid(_grid_name("mesh", shape), shape, (1,) * len(shape), mesh_neighbour, mesh_distance)


def _on_integers(name: str, n: int, size: int, neighbour: Any, ports: int, **hints: Any) -> FormulaNetwork:
    return member(name, {"n": n}, integers(size), neighbour, ports, on_arrays=True, **hints)


def ring(n: int) -> FormulaNetwork:
    return _on_integers(_grid_name("ring", (n,)), n, n, ring_neighbour, 2, distance=ring_distance)


def path(n: int) -> FormulaNetwork:
    return _on_integers(_grid_name("path", (n,)), n, n, path_neighbour, 2, distance=path_distance)


def complete(n: int) -> FormulaNetwork:
    hints = {"likely_port": _steps_forward, "distance": complete_distance}
    return _on_integers(_grid_name("complete", (n,)), n, n, complete_neighbour, n - 1, **hints)


def hypercube(n: int) -> FormulaNetwork:
    name = f"hypercube:{n}"
    require_word(n, name)
    hints = {"likely_port": highest_differing_bit, "distance": cube_distance}
    return _on_integers(name, n, 1 << n, cube_neighbour, n, **hints)


def factors(network: FormulaNetwork) -> list[tuple[int, int]]:
    """(m, rho) for each dimension of a ring, torus, complete graph, hypercube or hypercycle."""
    parameters = network.parameters
    if "shape" in parameters:
        return list(zip(parameters["shape"], parameters["reach"], strict=True))
    n = parameters["n"]
    if network.family == "hypercube":
        return [(2, 1)] * n
    return [(n, max(n // 2, 1) if network.family == "complete" else 1)]


def _hypercycle_measures(network: FormulaNetwork) -> Measures:
    degree = sum(min(2 * rho, m - 1) for m, rho in factors(network))
    diameter = sum(factor_distance(0, m // 2, m, rho) for m, rho in factors(network))
    return Measures(network.size * degree // 2, degree, degree, diameter)


def _mesh_measures(network: FormulaNetwork) -> Measures:
    shape = network.parameters.get("shape", (network.size,))
    return Measures(
        links=sum(math.prod(shape) // side * (side - 1) for side in shape),
        min_degree=sum(side > 1 for side in shape),
        max_degree=sum(min(side - 1, 2) for side in shape),
        diameter=sum(side - 1 for side in shape),
    )


def _needs_two_lengths(network: FormulaNetwork) -> dict[str, Any]:
    for m, rho in factors(network):
        if rho < 2 and m > 3:
            raise InputError(
                f"two-length routing on {network.name} does not exist: a side of {m} needs a reach of 2 or more. "
                "Try the routing dateline or line"
            )
    return {}


_TIE = {
    "tie": {
        "block": routings.BLOCK,
        "plus": routings.PLUS,
        "parity": routings.PARITY,
        "nowrap": routings.NOWRAP,
    }
}
_GREEDY = {**_TIE, "order": {"long-first": routings.LONG_FIRST, "long-last": routings.LONG_LAST}}


def _routings(e_cube: Any, dateline: Any, line: Any, two_length: Any) -> dict[str, NamedRouting]:
    return {
        "e-cube": NamedRouting(e_cube, _GREEDY),
        "dateline": NamedRouting(dateline, _GREEDY),
        "line": NamedRouting(line),
        "two-length": NamedRouting(two_length, _TIE, _needs_two_lengths),
    }


_ON_TUPLES = _routings(routings.e_cube, routings.dateline, routings.line, routings.two_length)
_ON_RINGS = _routings(routings.ring_e_cube, routings.ring_dateline, routings.ring_line, routings.ring_e_cube)
# A factor of two nodes has one link, which leaves the four routings nothing to differ on.
_ON_CUBES = _routings(*[routings.cube_e_cube] * 4)

HYPERCYCLE = Family("8x9/2,3", hypercycle, _hypercycle_measures, _ON_TUPLES, transitive=True)
TORUS = Family("8x4x4", torus, _hypercycle_measures, _ON_TUPLES, transitive=True)
RING = Family("N", ring, _hypercycle_measures, _ON_RINGS, transitive=True)
HYPERCUBE = Family("N", hypercube, _hypercycle_measures, _ON_CUBES, transitive=True)
COMPLETE = Family(
    "N", complete, _hypercycle_measures, {"e-cube": NamedRouting(routings.direct)}, transitive=True
)
MESH = Family("8x4", mesh, _mesh_measures, {"e-cube": NamedRouting(routings.line)})
PATH = Family("N", path, _mesh_measures, {"e-cube": NamedRouting(routings.ring_line)})
