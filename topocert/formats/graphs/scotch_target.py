"""Scotch's target architectures (.tgt), as networks defined by formula."""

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
from topocert.formats.graphs.scotch_numbers import Numbers
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.graphs.links import Ints
from topocert.verify.network import FormulaNetwork, integers

_TARGET = re.compile(r"hcub|cmplt|(mesh|torus)([23x])d", re.IGNORECASE)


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


def read(path: Path, text: str) -> FormulaNetwork:
    """The addresses are Scotch's processor numbers, in which x varies fastest."""
    kind, line = text.split()[0], line_at(text, len(text) - len(text.lstrip()))
    if not (match := _TARGET.fullmatch(kind)):
        known = "hcub, cmplt, mesh2D, mesh3D, meshXD, torus2D, torus3D and torusXD"
        raise bad_line(
            path, line, f"the targets read are {known}, not {quoted(kind)}. Give its graph instead"
        )
    sides = Numbers(path, text.replace(kind, "0", 1)).values[1:].tolist()
    count = 1 if not match[2] else int(match[2]) if match[2].isdigit() else sides.pop(0) if sides else 1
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
    else:
        network = complete(sides[0])
    network.name, network.family, network.links_checked = str(path), None, True
    return network
