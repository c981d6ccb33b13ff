"""Exchanged cubes: a node is a word of s bits a, then t bits b, then one bit c.

One link flips c. The others cross a cube on a where c is 0, and a cube on b where c is 1. The cubes are
hypercubes in EH(s, t) and crossed cubes in ECQ(s, t). The LCQ paper calls ECQ "extended", and gives no
definition: that it means the exchanged crossed cube is our inference from its description.
"""

from collections.abc import Callable
from functools import partial

from topocert.algorithms.crossed_cube import network as crossed_cube
from topocert.algorithms.family import Family, Measures, require, require_word
from topocert.algorithms.hypercycle.network import cube_neighbour
from topocert.verify.network import FormulaNetwork, integers


def field_in_use(node: int, s: int, t: int) -> tuple[int, int]:
    """The lowest bit and the width of a, if c is 0, or else of b."""
    c = node & 1
    return 1 + t * (1 - c), s + (t - s) * c


def exchanged_neighbour(node: int, port: int, s: int, t: int) -> int:
    """Port 0 flips c, and port d + 1 crosses dimension d of the field in use, if it has one."""
    if port == 0:
        return node ^ 1
    low, width = field_in_use(node, s, t)
    return node + (port <= width) * (cube_neighbour(node, low + port - 1) - node)


def exchanged_crossed_neighbour(node: int, port: int, s: int, t: int) -> int:
    if port == 0:
        return node ^ 1
    low, width = field_in_use(node, s, t)
    word = node >> low
    return node ^ ((port <= width) * (word ^ crossed_cube.neighbour(word, port - 1, max(s, t))) << low)


def _build(family: str, neighbour: Callable[..., int], s: int, t: int) -> FormulaNetwork:
    name = f"{family}:{s},{t}"
    require(min(s, t) >= 1, name, "each field needs at least 1 bit")
    require_word(s + t + 1, name)
    nodes = integers(2 << (s + t))
    return FormulaNetwork(name, {"s": s, "t": t}, nodes, neighbour, max(s, t) + 1, on_arrays=True)


def _exchanged_cube(s: int, t: int) -> FormulaNetwork:
    return _build("exchanged-cube", exchanged_neighbour, s, t)


def _exchanged_crossed_cube(s: int, t: int) -> FormulaNetwork:
    return _build("exchanged-crossed-cube", exchanged_crossed_neighbour, s, t)


def _measures(network: FormulaNetwork) -> Measures:
    """A longest route crosses both cubes, and flips c there and back."""
    s, t = network.parameters["s"], network.parameters["t"]
    crossed = network.family is exchanged_crossed_cube
    cubes = crossed_cube.diameter(s) + crossed_cube.diameter(t) if crossed else s + t
    return Measures(network.size * (s + t + 2) // 4, min(s, t) + 1, max(s, t) + 1, cubes + 2)


_Family = partial(Family, two_way=True, addresses="bits", layout="exchanged cube")
exchanged_cube = _Family("S,T", _exchanged_cube, _measures)
exchanged_crossed_cube = _Family("S,T", _exchanged_crossed_cube, _measures)
