"""The families of hypercycles and meshes: how each is built, and what the commands know about it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from topocert.algorithms.embedding import gray_codes, grid_layouts
from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.algorithms.hypercycle import routing
from topocert.algorithms.hypercycle.network import (
    complete_distance,
    complete_neighbour,
    cube_distance,
    cube_neighbour,
    diameter_of,
    factors,
    highest_differing_bit,
    hypercycle_distance,
    hypercycle_neighbour,
    mesh_distance,
    mesh_neighbour,
    path_distance,
    path_neighbour,
    port_count,
    ring_distance,
    ring_neighbour,
    steps_forward,
)
from topocert.algorithms.hypercycle.routing import Node
from topocert.algorithms.routing import standard
from topocert.verify.network import FormulaNetwork, Resized, grid, integers, is_below, is_in_grid
from topocert.verify.runtime.errors import InputError


def _grid_name(family: str, shape: Node) -> str:
    name = f"{family}:{'x'.join(map(str, shape))}"
    require(min(shape) >= 1, name, "each side must be at least 1")
    require_word(sum(side.bit_length() for side in shape), name)
    return name


def _on_grid(name: str, shape: Node, reach: Node, neighbour: Any, distance: Any) -> FormulaNetwork:
    parameters, ports = {"shape": shape, "reach": reach}, port_count(reach)
    return FormulaNetwork(name, parameters, grid(shape), neighbour, ports, on_arrays=True, distance=distance)


def _hypercycle(shape: Node, reach: Node) -> FormulaNetwork:
    name = f"{_grid_name('hypercycle', shape)}/{','.join(map(str, reach))}"
    require(len(reach) == len(shape), name, f"it needs {len(shape)} reaches, one for each side")
    for m, rho in zip(shape, reach, strict=True):
        require(1 <= rho <= m // 2, name, f"a reach must be from 1 to half its side, but {m} has {rho}")
    return _on_grid(name, shape, reach, hypercycle_neighbour, hypercycle_distance)


def _torus(shape: Node) -> FormulaNetwork:
    """A side of 2 is one link, and a side of 1 is none."""
    name = _grid_name("torus", shape)
    return _on_grid(name, shape, (1,) * len(shape), hypercycle_neighbour, hypercycle_distance)


def _mesh(shape: Node) -> FormulaNetwork:
    return _on_grid(_grid_name("mesh", shape), shape, (1,) * len(shape), mesh_neighbour, mesh_distance)


def _on_integers(name: str, n: int, size: int, neighbour: Any, ports: int, **hints: Any) -> FormulaNetwork:
    return FormulaNetwork(name, {"n": n}, integers(size), neighbour, ports, on_arrays=True, **hints)


def _ring(n: int) -> FormulaNetwork:
    return _on_integers(_grid_name("ring", (n,)), n, n, ring_neighbour, 2, distance=ring_distance)


def _path(n: int) -> FormulaNetwork:
    return _on_integers(_grid_name("path", (n,)), n, n, path_neighbour, 2, distance=path_distance)


def _complete(n: int) -> FormulaNetwork:
    hints = {"likely_port": steps_forward, "distance": complete_distance}
    return _on_integers(_grid_name("complete", (n,)), n, n, complete_neighbour, n - 1, **hints)


def _hypercube(n: int) -> FormulaNetwork:
    name = f"hypercube:{n}"
    require_word(n, name)
    hints = {"likely_port": highest_differing_bit, "distance": cube_distance}
    return _on_integers(name, n, 1 << n, cube_neighbour, n, **hints)


def _hypercycle_measures(network: FormulaNetwork) -> Measures:
    degree = sum(min(2 * rho, m - 1) for m, rho in factors(network))
    return Measures(network.size * degree // 2, degree, degree, diameter_of(network))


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
        "block": routing.BLOCK,
        "plus": routing.PLUS,
        "parity": routing.PARITY,
        "nowrap": routing.NOWRAP,
    }
}
_GREEDY = {**_TIE, "order": {"long-first": routing.LONG_FIRST, "long-last": routing.LONG_LAST}}


def _routings(e_cube: Any, dateline: Any, line: Any, two_length: Any) -> dict[str, NamedRouting]:
    return {
        "e-cube": NamedRouting(e_cube, _GREEDY),
        "dateline": NamedRouting(dateline, _GREEDY),
        "line": NamedRouting(line),
        "two-length": NamedRouting(two_length, _TIE, _needs_two_lengths),
    }


_ON_TUPLES = _routings(routing.e_cube, routing.dateline, routing.line, routing.two_length)
_ON_RINGS = _routings(routing.ring_e_cube, routing.ring_dateline, routing.ring_line, routing.ring_e_cube)
# A factor of two nodes has one link, which leaves the four routings nothing to differ on.
_ON_CUBES = _routings(*[routing.cube_e_cube] * 4)


def _needs_a_plane(network: FormulaNetwork) -> dict[str, Any]:
    if len(network.parameters["shape"]) != 2:
        raise InputError(
            f"this routing needs a mesh of two dimensions, not {network.name}. Try negative-first or duato."
        )
    return {}


_ON_MESHES = {
    "e-cube": NamedRouting(routing.line),
    "xy": NamedRouting(routing.line),
    "west-first": NamedRouting(standard.west_first, prepare=_needs_a_plane),
    "north-last": NamedRouting(standard.north_last, prepare=_needs_a_plane),
    "negative-first": NamedRouting(standard.negative_first),
    "odd-even": NamedRouting(standard.odd_even, prepare=_needs_a_plane),
    "duato": NamedRouting(standard.mesh_duato),
}


def _advice(network: FormulaNetwork, on_one_vc: bool) -> str | None:
    if not on_one_vc:
        return None
    if any(m > 4 * rho for m, rho in factors(network)):
        return "No minimal routing avoids this with one virtual channel. Try --routing dateline."
    return "The default e-cube routing cannot deadlock on this network."


def _resize_grid(network: FormulaNetwork, sides: Sequence[Any]) -> Resized:
    shape = tuple(sides)
    return Resized({**network.parameters, "shape": shape}, partial(is_in_grid, shape=shape), network.ports)


def _resize_line(network: FormulaNetwork, sides: Sequence[Any]) -> Resized:
    (n,) = sides
    return Resized({"n": n}, partial(is_below, size=n), network.ports)


def _resize_cube(network: FormulaNetwork, sides: Sequence[Any]) -> Resized:
    from topocert.verify.smt.terms import arithmetic  # Only proofs need it.

    (n,) = sides
    return Resized({"n": n}, partial(is_below, size=arithmetic("shl", 1, n)), n)


_Open = partial(Family, measures=_mesh_measures, two_way=True, paper="hypercycle")
_Closed = partial(_Open, measures=_hypercycle_measures, transitive=True, wraps=True)
_HOSTS_GRIDS: dict[str, Any] = {
    "is_grid": True,
    "construct": grid_layouts.construct,
    "why_not_dilation_one": grid_layouts.why_not_dilation_one,
}

hypercycle = _Closed(
    "8x9/2,3", _hypercycle, routings=_ON_TUPLES, addresses="coordinates", layout="grid", advice=_advice
)
torus = _Closed(
    "8x4x4",
    _torus,
    routings={**_ON_TUPLES, "duato": NamedRouting(standard.torus_duato)},
    addresses="coordinates",
    layout="grid",
    advice=_advice,
    resize=_resize_grid,
    **_HOSTS_GRIDS,
)
ring = _Closed(
    "N",
    _ring,
    routings={**_ON_RINGS, "duato": NamedRouting(standard.ring_duato)},
    addresses="place on a line",
    layout="circle",
    advice=_advice,
    resize=_resize_line,
    **_HOSTS_GRIDS,
)
hypercube = _Closed(
    "N",
    _hypercube,
    routings={**_ON_CUBES, "duato": NamedRouting(standard.cube_duato)},
    addresses="bits",
    is_grid=True,
    is_hypercube=True,
    layout="cube",
    resize=_resize_cube,
    construct=gray_codes.construct,
    why_not_dilation_one=grid_layouts.why_not_dilation_one,
)
complete = _Closed("N", _complete, routings={"e-cube": NamedRouting(routing.direct)}, layout="circle")
mesh = _Open(
    "8x4",
    _mesh,
    routings=_ON_MESHES,
    addresses="coordinates",
    layout="grid",
    resize=_resize_grid,
    **_HOSTS_GRIDS,
)
path = _Open(
    "N",
    _path,
    routings={"e-cube": NamedRouting(routing.ring_line)},
    addresses="place on a line",
    layout="line",
    resize=_resize_line,
    **_HOSTS_GRIDS,
)
