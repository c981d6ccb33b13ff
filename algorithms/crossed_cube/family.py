"""The family of crossed cubes: how one is built, and what the commands know about it."""

from typing import Any

from topocert.algorithms.crossed_cube.network import MAX_ROUTED_BITS, diameter, neighbour, shortest
from topocert.algorithms.crossed_cube.tori import construct
from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.algorithms.hypercycle.network import highest_differing_bit
from topocert.verify.network import FormulaNetwork, integers
from topocert.verify.runtime.errors import refuse_above


def _crossed_cube(n: int) -> FormulaNetwork:
    name = f"crossed-cube:{n}"
    require(n >= 1, name, "its dimension must be at least 1")
    require_word(n, name)
    return FormulaNetwork(
        name, {"n": n}, integers(1 << n), neighbour, n, on_arrays=True, likely_port=highest_differing_bit
    )


def _measures(network: FormulaNetwork) -> Measures:
    n = network.parameters["n"]
    return Measures(n << (n - 1), n, n, diameter(n))


def _needs_short_words(network: FormulaNetwork) -> dict[str, Any]:
    what = f"shortest routing on {network.name} reads addresses of {{}} bits"
    refuse_above(MAX_ROUTED_BITS, network.parameters["n"], what, "Try a smaller dimension.")
    return {}


crossed_cube = Family(
    "N",
    _crossed_cube,
    _measures,
    routings={"shortest": NamedRouting(shortest, prepare=_needs_short_words)},
    two_way=True,
    addresses="bits",
    construct=construct,
    layout="cube",
    paper="crossed_cube",
)
