"""Our constructions with the sizes left open, as candidates for a proof on a range of sizes.

A candidate is chosen by the form of the addresses alone, so it serves a user's family too. None is trusted.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from topocert.algorithms.crossed_cube.tori import gray
from topocert.algorithms.embedding.grid_layouts import Node, folded, snake
from topocert.algorithms.family import Construction, traits
from topocert.algorithms.hex_cell.array import place_path, place_ring
from topocert.algorithms.hex_cell.family import hex_cell
from topocert.algorithms.kms.ring import cycle_position
from topocert.verify.network import FormulaNetwork


def candidates(
    guest: FormulaNetwork, ours: Sequence[Any], host: FormulaNetwork, theirs: Sequence[Any]
) -> Iterator[Construction]:
    """`ours` and `theirs` are the extents of the coordinates, as numbers or unknowns. A hex-cell has its depth."""
    is_line, is_grid = guest.numbering.length is None, host.numbering.length is not None
    ours, theirs, closed = tuple(ours), tuple(theirs), traits(guest).wraps
    if host.family is hex_cell:
        if is_line:
            sizes = {"n": ours[0], "d": theirs[0]}
            yield Construction("the linear array", partial(place_path, **sizes))
            yield Construction("the ring of a level", partial(_on_a_level, n=ours[0]))
            yield Construction("the linear array, folded", partial(place_ring, **sizes), dilation=2)
        return
    form: dict[str, Any] = {"ours": ours, "theirs": theirs, "is_line": is_line, "is_grid": is_grid}
    ways: list[tuple[str, Any, int]] = []
    if len(ours) <= len(theirs):
        ways.append(("the same coordinates", partial(_block, fold=False), 1))
        ways.append(("folded coordinates", partial(_block, fold=True), 2))
    if not is_grid and not traits(host).is_line:
        ways.append(("Gray codes", partial(_gray_codes, closed=closed), 1 + closed))
    if is_line and is_grid:
        ways.append(("a snake", partial(_snake, fold=False), 1))
        for whole, axis in product((True, False), range(len(theirs)) if len(theirs) > 1 else ()):
            ways.append(("a comb", partial(_comb, axis=axis, whole=whole), 2))
        ways.append(("a folded snake", partial(_snake, fold=True), 2))
    for name, formula, dilation in ways:
        yield Construction(name, partial(_place, formula=formula, **form), dilation=dilation)


def _place(copy: int, node: Any, formula: Any, ours: Node, theirs: Node, is_line: bool, is_grid: bool) -> Any:
    image = formula((node,) if is_line else node, ours, theirs)
    return image if is_grid else image[0]


def _on_a_level(copy: int, node: int, n: int) -> Node:
    return (n + 6) // 12, node + 1


def _block(node: Node, ours: Node, theirs: Node, fold: bool) -> Node:
    along = [folded(node[axis], ours[axis]) if fold else node[axis] for axis in range(len(ours))]
    return (*along, *[0] * (len(theirs) - len(ours)))


def _gray_codes(node: Node, ours: Node, theirs: Node, closed: bool) -> Node:
    word = 0
    for axis in range(len(ours)):
        bits, out = (ours[axis] - 1).bit_length(), (ours[axis] + 1) // 2
        place = cycle_position(0, node[axis], out, (1 << bits) - 2 * out) if closed else node[axis]
        word = word << bits | gray(place)
    return (word,)


def _snake(node: Node, ours: Node, theirs: Node, fold: bool) -> Node:
    return snake(folded(node[0], ours[0]) if fold else node[0], theirs)


def _comb(node: Node, ours: Node, theirs: Node, axis: int, whole: bool) -> Node:
    """Up the first column, and back by a snake through the others. It has every row along that axis, or two."""
    rest, index = theirs[:axis] + theirs[axis + 1 :], node[0]
    rows, columns = (theirs[axis], math.prod(rest)) if whole else (2, (ours[0] + 1) // 2)
    if index < rows:
        row, column = rows - 1 - index, 0
    else:
        row, column = snake(index - rows, (rows, columns - 1))
        column += 1
    others = snake(column, rest)
    return (*others[:axis], row, *others[axis:])
