"""Paths, rings and smaller grids in meshes and tori. Each formula is free of branches, so it runs on arrays too."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.family import MAX_ARRAY_NODES, Construction, Impossible, traits
from topocert.verify.graphs.links import Ints
from topocert.verify.network import FormulaNetwork, Network

CHEQUERED = "written argument: each link changes the parity of the sum of a node's coordinates"

Node = tuple[Any, ...]


class Axis(NamedTuple):
    side: int
    closed: bool


def axes(network: Network) -> list[Axis] | None:
    """The axes of a product of paths and rings, or else None. A hypercube has a side of 2 for each bit."""
    if network.is_hypercube:
        return [Axis(2, False)] * network.parameters["n"] or [Axis(1, False)]
    if not traits(network).is_grid:
        return None
    wraps = traits(network).wraps
    return [Axis(side, wraps and side > 2) for side in network.parameters.get("shape", (network.size,))]


def _place(copy: int, node: Any, formula: Callable[..., Any], bits: int, listed: bool, single: bool) -> Any:
    if not listed:
        node = tuple([node >> bit & 1 for bit in range(bits)]) if bits else (node,)
    image = formula(copy, node)
    return image[0] if single else image


def by_formula(
    name: str, guest: Network, host: Network, formula: Callable[..., Any], copies: int, dilation: int
) -> Construction:
    """A construction from `formula(copy, coordinates)`, which gives coordinates or a word of a hypercube."""
    assert isinstance(guest, FormulaNetwork) and isinstance(host, FormulaNetwork)
    place = partial(
        _place,
        formula=formula,
        bits=guest.parameters["n"] if guest.is_hypercube else 0,
        listed=guest.numbering.length is not None,
        single=traits(host).is_line,
    )

    def images(copy: int) -> Ints:
        return np.asarray(host.numbering.number(place(copy, guest.numbering.address(np.arange(guest.size)))))

    return Construction(name, place, copies, images if host.size <= MAX_ARRAY_NODES else None, dilation)


def snake(index: Any, shape: Node) -> Node:
    """Row after row, each the opposite way to the one before.

    >>> [snake(index, (2, 3)) for index in range(6)]
    [(0, 0), (0, 1), (0, 2), (1, 2), (1, 1), (1, 0)]
    """
    node: Node = ()
    for axis in range(len(shape) - 1, -1, -1):
        index, along = index // shape[axis], index % shape[axis]
        node = (along + index % 2 * (shape[axis] - 1 - 2 * along), *node)
    return node


def folded(index: Any, n: int) -> Any:
    """A ring along a line: out by the even places and back by the odd ones."""
    return 2 * index + (2 * index >= n) * (2 * n - 1 - 4 * index)


def place_snake(copy: int, node: Node, n: int, shape: Node, fold: bool) -> Node:
    return snake(copy * n + (folded(node[0], n) if fold else node[0]), shape)


def comb(index: Any, n: int, teeth: int) -> tuple[Any, Any]:
    """The row and column in a ring of even length: up column 0, then out and back along each pair of rows."""
    width, wide = (n // 2 - teeth) // teeth, (n // 2 - teeth) % teeth
    along = index - 2 * teeth
    later = along - wide * 2 * (width + 1)
    narrow = later >= 0
    tooth = along // (2 * width + 2) * (1 - narrow) + (wide + later // (2 * width)) * narrow
    step = along % (2 * width + 2) * (1 - narrow) + later % (2 * width) * narrow
    own = width + 1 - narrow
    back, spine = step >= own, along < 0
    row, column = 2 * tooth + back, 1 + step + back * (2 * own - 1 - 2 * step)
    return row + spine * (-1 - along - row), column * (1 - spine)


def place_comb(copy: int, node: Node, n: int, teeth: int, bumps: int, axis: int, rest: Node) -> Node:
    """The last tooth dips into an odd row that is left over, for two more nodes at each bump."""
    row, column = comb(node[0], n - 2 * bumps, teeth)
    from_end = n - 1 - node[0]
    dips = from_end < 4 * bumps
    row = row + dips * (2 * teeth - 1 + (from_end + 1) // 2 % 2 - row)
    others = snake(column + dips * (1 + from_end // 2 - column), rest)
    return (*others[:axis], row + copy * 2 * teeth, *others[axis:])


def place_block(copy: int, node: Node, plan: tuple[tuple[int, int, int, bool], ...]) -> Node:
    """For each host axis: the guest axis on it or -1, that one's side, how many fit, and whether it is folded."""
    image: Node = ()
    for axis, side, blocks, fold in plan:
        along = node[axis] if axis >= 0 else 0 * node[0]
        image = (*image, copy % blocks * side + (folded(along, side) if fold else along))
        copy = copy // blocks
    return image


def _block(ours: list[Axis], theirs: list[Axis]) -> tuple[Callable[..., Any], int, int] | None:
    """Each guest axis along a host axis of its own: rings on rings of their length, then the longest first."""
    plan = [(-1, 1, axis.side, False) for axis in theirs]
    free = sorted(range(len(theirs)), key=theirs.__getitem__)
    waiting = sorted((i for i, axis in enumerate(ours) if axis.side > 1), key=ours.__getitem__, reverse=True)
    for i in waiting:
        fitting = [j for j in free if theirs[j].side >= ours[i].side]
        if not fitting:
            return None
        j = next((j for j in fitting if theirs[j] == ours[i]), fitting[0])
        free.remove(j)
        plan[j] = i, ours[i].side, theirs[j].side // ours[i].side, ours[i].closed and theirs[j] != ours[i]
    copies, folds = math.prod(entry[2] for entry in plan), any(entry[3] for entry in plan)
    return partial(place_block, plan=tuple(plan)), copies, 1 + folds


def _comb(n: int, shape: Node) -> tuple[Callable[..., Any], int, int] | None:
    """A ring of odd length takes the next even one, less its last node."""
    even, size = n + n % 2, math.prod(shape)
    axis = min(range(len(shape)), key=lambda axis: (shape[axis] == 1, shape[axis] % 2, shape[axis]))
    rows, columns = shape[axis], size // shape[axis]
    if columns == 1 or even > size:
        return None
    teeth = min(-(-even // (2 * columns)), rows // 2)
    bumps, rest = max(even // 2 - teeth * columns, 0), shape[:axis] + shape[axis + 1 :]
    formula = partial(place_comb, n=even, teeth=teeth, bumps=bumps, axis=axis, rest=rest)
    return formula, rows // (2 * teeth), 1 + n % 2


def construct(guest: Network, host: Network) -> Construction | None:
    ours, theirs = axes(guest), axes(host)
    if ours is None or theirs is None or guest.size > host.size:
        return None
    n, shape, ways = guest.size, tuple(axis.side for axis in theirs), {"a block": _block(ours, theirs)}
    if len(ours) == 1:
        fold = ours[0].closed
        ways["a snake"] = partial(place_snake, n=n, shape=shape, fold=fold), host.size // n, 1 + fold
        ways["a comb"] = _comb(n, shape) if fold else None
    # A folded snake shares links, which a comb never does.
    found = [(way[2], name != "a comb", -way[1], name) for name, way in ways.items() if way]
    if not found:
        return None
    name = min(found)[-1]
    return by_formula(name, guest, host, *ways[name])  # type: ignore[misc]


def why_not_dilation_one(guest: Network, host: Network) -> Impossible | None:
    ours, theirs = axes(guest), axes(host)
    if ours is None or theirs is None or any(axis.closed and axis.side % 2 for axis in theirs):
        return None
    if odd := [axis.side for axis in ours if axis.closed and axis.side % 2]:
        return Impossible(
            f"The host is bipartite, and the guest has a cycle of odd length {odd[0]}.", (CHEQUERED,)
        )
    return None
