"""Circulants: the nodes 0 .. N - 1, with each node linked to those a fixed jump ahead and behind (mod N).

The Linear Crossed Cube is the circulant with jumps 2 and 3; see `algorithms/lcq/`.
"""

from topocert.algorithms.family import Family, Measures, require, require_word
from topocert.algorithms.hypercycle.routing import wrap
from topocert.verify.network import FormulaNetwork, integers

LEC_GUESS = (
    "a guess: the circulant with jumps 1 and 2, as the LCQ paper gives only a degree of 4 and 2n nodes"
)


def neighbour(node: int, port: int, n: int, jumps: tuple[int, ...]) -> int:
    """Even ports jump forwards and odd ones backwards. Each jump is less than n."""
    return wrap(node + jumps[port // 2] * (1 - 2 * (port % 2)), n)


def _build(name: str, n: int, jumps: tuple[int, ...]) -> FormulaNetwork:
    require(n >= 1, name, "it needs at least 1 node")
    require_word(n.bit_length(), name)
    shortest = tuple(sorted({min(jump % n, -jump % n) for jump in jumps} - {0}))
    parameters = {"n": n, "jumps": shortest}
    return FormulaNetwork(name, parameters, integers(n), neighbour, 2 * len(shortest), on_arrays=True)


def _circulant(size: tuple[int, ...], jumps: tuple[int, ...]) -> FormulaNetwork:
    """`size` holds the one number before the slash."""
    name = f"circulant:{'x'.join(map(str, size))}/{','.join(map(str, jumps))}"
    require(len(size) == 1, name, "one number of nodes goes before the slash, as in circulant:120/7,8")
    require(min(jumps, default=0) >= 1, name, "each jump must be at least 1")
    return _build(name, size[0], jumps)


def _lec(n: int) -> FormulaNetwork:
    """The Linearly Extensible Cube, as we guess it. Its name says so, wherever it is shown."""
    return _build(f"lec:{n} (a guess)", n, (1, 2))


def regular_measures(network: FormulaNetwork, diameter: int | None = None) -> Measures:
    """For a network whose nodes all have the same degree."""
    degree = len(network.neighbours(network.address(0)))
    return Measures(network.size * degree // 2, degree, degree, diameter)


def _lec_measures(network: FormulaNetwork) -> Measures:
    return regular_measures(network, (network.size + 2) // 4)


circulant = Family("N/7,8", _circulant, regular_measures, transitive=True, two_way=True, layout="circle")
lec = Family(
    "N",
    _lec,
    _lec_measures,
    transitive=True,
    two_way=True,
    layout="circle",
    extra_facts=lambda _: {"definition": LEC_GUESS},
)
