"""Scotch's target architectures (.tgt), as networks defined by formula or, for a tree, by costs."""

import math
import re
from itertools import accumulate
from operator import getitem, mul
from pathlib import Path
from typing import Any

import numpy as np

from topocert.algorithms.family import require_word
from topocert.algorithms.hypercycle import network as hypercycle
from topocert.algorithms.hypercycle.family import complete, hypercube
from topocert.formats.graphs.scotch_numbers import TOO_BIG, Numbers
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.embedding.tree_leaves import TreeLeaves
from topocert.verify.graphs.links import Ints
from topocert.verify.network import FormulaNetwork, Network, integers

_TARGET = re.compile(r"hcub|cmpltw?|tleaf|(mesh|torus)([23x])d", re.IGNORECASE)
_NOT_READ = {
    "deco": "a table of distances. Give the graph that it was made from",
    "dist": "a wrapper for parallel mapping. Give the target inside it",
    "ltleaf": "a tree with relabelled leaves. Give it as a tleaf, and number the map's processors from the left",
    "sub": "a part of another target. Give the whole target, and number the map's processors as that does",
    "varcmplt": "a complete graph of no fixed size. Give cmplt and the number of processors",
    "varhcub": "a hypercube of no fixed size. Give hcub and the number of dimensions",
}


def _grid_neighbour(node: Any, port: Any, sides: tuple[int, ...], wraps: bool) -> Any:
    pick: Any = np.take if isinstance(port, np.ndarray) else getitem
    side, stride = pick(sides, port // 2), pick([1, *accumulate(sides, mul)], port // 2)
    x = node // stride % side
    move = hypercycle.ring_neighbour if wraps else hypercycle.path_neighbour
    return node + (move(x, port % 2, side) - x) * stride


def _grid_distance(tail: Ints, head: Ints, sides: tuple[int, ...], wraps: bool) -> Ints:
    total = np.zeros_like(tail)
    for side in sides:
        (tail, x), (head, y) = np.divmod(tail, side), np.divmod(head, side)
        gap = np.abs(x - y)
        total += np.minimum(gap, side - gap) if wraps else gap
    return total


def _grid_port(tail: Any, head: Any, sides: tuple[int, ...]) -> Any:
    """Right for every link but those that wrap round."""
    gap = abs(head - tail)
    return 2 * sum(gap >= math.prod(sides[:axis]) for axis in range(1, len(sides))) + (head < tail)


def read(path: Path, text: str) -> Network:
    """The addresses are Scotch's processor numbers, in which x varies fastest."""
    kind, line = text.split()[0], line_at(text, len(text) - len(text.lstrip()))
    if what := _NOT_READ.get(kind.lower()):
        raise bad_line(path, line, f"Scotch's target {quoted(kind)} is not read: it is {what}")
    if not (match := _TARGET.fullmatch(kind)):
        known = "hcub, cmplt, cmpltw, tleaf, mesh2D, mesh3D, meshXD, torus2D, torus3D and torusXD"
        raise bad_line(
            path, line, f"the targets read are {known}, not {quoted(kind)}. Give its graph instead"
        )
    sides = Numbers(path, text.replace(kind, "0", 1)).values[1:].tolist()
    if kind.lower() == "tleaf":
        return _tree(path, line, sides)
    is_weighted = kind.lower() == "cmpltw"
    is_counted = is_weighted or match[2] in ("x", "X")
    count = (sides.pop(0) if sides else 1) if is_counted else int(match[2] or 1)
    if len(sides) != count or not sides or min(sides) < 1:
        raise bad_line(path, line, f"{kind} needs {max(count, 1)} positive number{'s' * (count > 1)} here")
    if match[1]:
        require_word(sum(side.bit_length() for side in sides), str(path))
        parameters = {"sides": tuple(sides), "wraps": match[1].lower() == "torus"}
        numbering = integers(math.prod(sides))
        network = FormulaNetwork(
            str(path),
            parameters,
            numbering,
            _grid_neighbour,
            2 * count,
            on_arrays=True,
            likely_port=_grid_port,
            distance=_grid_distance,
        )
    elif kind.lower() == "hcub":
        require_word(sides[0], str(path))
        network = hypercube(sides[0])
    elif is_weighted:
        network = complete(count)
        network.reading = "the processors' weights play no part: loads are not divided by them"
    else:
        network = complete(sides[0])
    network.name, network.family, network.links_checked = str(path), None, True
    return network


def _tree(path: Path, line: int, numbers: list[int]) -> TreeLeaves:
    children, costs = numbers[1::2], numbers[2::2]
    if not numbers or len(numbers) != 1 + 2 * numbers[0]:
        raise bad_line(
            path, line, "tleaf needs the number of levels, and then the children and the cost of each"
        )
    if min(children, default=2) < 2 or min(costs, default=1) < 1:
        raise bad_line(
            path, line, "each level of a tleaf needs at least 2 children, and a cost of at least 1"
        )
    if len(children) > 60 or max(math.prod(children), sum(costs)) >= TOO_BIG:
        raise bad_line(
            path, line, "a tleaf must have fewer than 10^18 leaves, and its costs must add up to less"
        )
    return TreeLeaves(str(path), children, costs)
