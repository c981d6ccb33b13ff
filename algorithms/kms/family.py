"""The families of KMS-cubes and metacubes: how each is built, and what the commands know about it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.algorithms.hypercycle.network import highest_differing_bit
from topocert.algorithms.kms import routing
from topocert.algorithms.kms.network import (
    address_bits,
    bisection_width,
    diameter,
    layout,
    neighbour,
    node_count,
    port_count,
)
from topocert.algorithms.kms.ring import construct
from topocert.algorithms.kms.walks import shortening_flips
from topocert.verify.network import FormulaNetwork, integers


def _likely_port(tail: Any, head: Any, k: int, s: int) -> Any:
    bit = highest_differing_bit(tail, head)
    return bit + (bit >= k) * (k + ((bit - k) >> (k - s)) - bit)


def _build(name: str, k: int, m: int, s: int) -> FormulaNetwork:
    require(min(k, m, s) >= 0, name, "no parameter may be negative")
    require(s <= k, name, f"S may be at most K, but {s} is more than {k}")
    require_word(k, name)
    require_word(address_bits(k, m, s), name)
    parameters, nodes = {"k": k, "m": m, "s": s}, integers(node_count(k, m, s))
    return FormulaNetwork(
        name, parameters, nodes, neighbour, port_count(k, m), on_arrays=True, likely_port=_likely_port
    )


def _kms(k: int, m: int, s: int) -> FormulaNetwork:
    """KMSC(k, m, s). It is a hypercube if s = k or m = 0.

    >>> kms(5, 3, 2).neighbours(2)
    [0, 3, 6, 10, 18, 130, 32770, 8388610]
    """
    return _build(f"kms:{k},{m},{s}", k, m, s)


def _metacube(k: int, m: int) -> FormulaNetwork:
    return _build(f"metacube:{k},{m}", k, m, 0)


def _measures(network: FormulaNetwork) -> Measures:
    return Measures(
        network.size * network.ports // 2, network.ports, network.ports, diameter(*layout(network))
    )


def _extra_facts(network: FormulaNetwork) -> Mapping[str, Any]:
    return {"bisection_width": bisection_width(*layout(network))}


def _constants(network: FormulaNetwork) -> dict[str, Any]:
    k, m, t = layout(network)
    return {"t": t, "column": routing.first_column(k, m, t)}


def _constants_and_table(network: FormulaNetwork) -> dict[str, Any]:
    return {**_constants(network), "flips": shortening_flips(layout(network).t)}


ROUTINGS = {
    "tour": NamedRouting(routing.tour, prepare=_constants),
    "shortest": NamedRouting(routing.shortest, prepare=_constants_and_table),
    "two-vc": NamedRouting(routing.two_vc, prepare=_constants),
}


_Family = partial(
    Family,
    measures=_measures,
    routings=ROUTINGS,
    transitive=True,
    two_way=True,
    addresses="bits",
    construct=construct,
    layout="cube",
    advice=lambda *_: "Try --routing two-vc.",
    extra_facts=_extra_facts,
    paper="kms",
)
kms = _Family("K,M,S", _kms)
metacube = _Family("K,M", _metacube)
