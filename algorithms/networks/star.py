"""The star graph S(n), and its products with a hypercube and with a crossed cube.

A node of S(n) is a permutation of 1 .. n, and a link swaps its first symbol with another. A node of a product
is the cube's word followed by the permutation. Everything here is free of branches on the node.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from topocert.algorithms.crossed_cube import network as crossed_cube
from topocert.algorithms.family import Family, Measures, require, require_word
from topocert.algorithms.hypercycle.network import cube_neighbour
from topocert.algorithms.networks.circulant import regular_measures
from topocert.verify.hop import replace
from topocert.verify.network import FormulaNetwork, Numbering

Node = tuple[int, ...]


def swap(node: Node, i: int, j: int) -> Node:
    return replace(replace(node, i, node[j]), j, node[i])


def star_neighbour(node: Node, port: int) -> Node:
    return swap(node, 0, port + 1)


def star_cube_neighbour(node: Node, port: int, m: int) -> Node:
    """The first m ports cross the cube."""
    if port < m:
        return replace(node, 0, cube_neighbour(node[0], port))
    return swap(node, 1, port - m + 2)


def star_crossed_cube_neighbour(node: Node, port: int, m: int) -> Node:
    if port < m:
        return replace(node, 0, crossed_cube.neighbour(node[0], port, m))
    return swap(node, 1, port - m + 2)


def is_permutation(node: Node, first: int = 0) -> bool:
    """Whether the coordinates from `first` on are 1, 2, .. in some order."""
    valid = True
    for i in range(first, len(node)):
        valid = valid and 1 <= node[i] <= len(node) - first
        for j in range(first, i):
            valid = valid and node[j] != node[i]
    return valid


def is_product_node(node: Node, m: int) -> bool:
    return 0 <= node[0] < (1 << m) and is_permutation(node, 1)


def _rank(symbols: tuple[Any, ...], word: Any = 0) -> Any:
    """The place in lexicographic order: each symbol's digit counts the smaller ones after it."""
    number = word
    for i, symbol in enumerate(symbols):
        number = number * (len(symbols) - i) + sum(later < symbol for later in symbols[i + 1 :])
    return number


def _product_node(number: Any, n: int) -> tuple[Any, ...]:
    symbols: list[Any] = []
    for length in range(1, n + 1):
        number, digit = divmod(number, length)
        symbols = [digit + 1, *(later + (later > digit) for later in symbols)]
    return (number, *symbols)


def _product_number(node: tuple[Any, ...]) -> Any:
    return _rank(node[1:], node[0])


def _permutation(number: Any, n: int) -> tuple[Any, ...]:
    return _product_node(number, n)[1:]


def _size(name: str, m: int, n: int) -> int:
    require(n >= 1, name, "it needs at least 1 symbol")
    require_word(m + n * n.bit_length(), name)
    return math.factorial(n) << m


def _star(n: int) -> FormulaNetwork:
    name = f"star:{n}"
    numbering = Numbering(_size(name, 0, n), n, is_permutation, partial(_permutation, n=n), _rank)
    return FormulaNetwork(name, {"n": n}, numbering, star_neighbour, n - 1, on_arrays=True)


def _product(family: str, neighbour: Callable[..., Node], m: int, n: int) -> FormulaNetwork:
    name = f"{family}:{m},{n}"
    require(m >= 1, name, "the cube needs at least 1 dimension")
    is_node, address = partial(is_product_node, m=m), partial(_product_node, n=n)
    numbering = Numbering(_size(name, m, n), n + 1, is_node, address, _product_number)
    return FormulaNetwork(name, {"m": m, "n": n}, numbering, neighbour, m + n - 1, on_arrays=True)


def _star_cube(m: int, n: int) -> FormulaNetwork:
    """The product of the m-cube and S(n)."""
    return _product("star-cube", star_cube_neighbour, m, n)


def _star_crossed_cube(m: int, n: int) -> FormulaNetwork:
    """The product of the crossed cube CQ(m) and S(n)."""
    return _product("star-crossed-cube", star_crossed_cube_neighbour, m, n)


def _measures(network: FormulaNetwork) -> Measures:
    """Diameters add in a product. That of S(n) is due to Akers, Harel and Krishnamurthy."""
    m, n = network.parameters.get("m", 0), network.parameters["n"]
    cube = crossed_cube.diameter(m) if network.family is star_crossed_cube else m
    return regular_measures(network, cube + 3 * (n - 1) // 2)


star = Family("N", _star, _measures, transitive=True, two_way=True)
star_cube = Family("M,N", _star_cube, _measures, transitive=True, two_way=True)
star_crossed_cube = Family("M,N", _star_crossed_cube, _measures, two_way=True)
