"""The family of Linear Crossed Cubes: how one is built, and what the commands know about it."""

from typing import Any

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.algorithms.lcq.network import (
    PORTS,
    diameter,
    extension,
    level_of,
    neighbour,
    nodes_at,
    shortest,
)
from topocert.algorithms.networks.circulant import regular_measures
from topocert.verify.network import FormulaNetwork, integers


def _lcq(n: int) -> FormulaNetwork:
    name = f"lcq:{n}"
    require(n >= 1, name, "it needs at least 1 node")
    require_word(n.bit_length(), name)
    return FormulaNetwork(name, {"n": n}, integers(n), neighbour, PORTS, on_arrays=True)


def _measures(network: FormulaNetwork) -> Measures:
    return regular_measures(network, diameter(network.size))


def _extension_facts(network: FormulaNetwork) -> dict[str, Any]:
    n = network.size
    level = level_of(n)
    grown = {"one_node": n + 1, "two_nodes": n + 2, "next_level": nodes_at(level + 1)}
    steps = {name: {"nodes": size, **extension(n, size - n)._asdict()} for name, size in grown.items()}
    unplugged = " ".join(f"{u}–{v}" for u, v in extension(n, grown["next_level"] - n).unplugged)
    return {
        "complete_levels": level,
        "next_level": f"lcq:{grown['next_level']} (unplug {unplugged or 'nothing'})",
        "extension": steps,
    }


lcq = Family(
    "N",
    _lcq,
    _measures,
    routings={"shortest": NamedRouting(shortest)},
    transitive=True,
    two_way=True,
    layout="circle",
    extra_facts=_extension_facts,
    paper="lcq",
)
