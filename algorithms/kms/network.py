"""The KMS-cube KMSC(k, m, s), and the metacube MC(k, m), which is KMSC(k, m, 0).

From its low end, an address has t = k - s bits of class, s free bits, and m fields of 2^t bits each.
Column j is bit j of every field. A link flips one of the k low bits, or one bit of the node's own column.
Yamin Li, "KMS-Cube: A General Alternative to Hypercubes for Reducing the Node Degree".
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from topocert.algorithms.family import Family, Measures, NamedRouting, member, require, require_word
from topocert.algorithms.hypercycle.network import highest_differing_bit
from topocert.algorithms.kms import routing as routings
from topocert.algorithms.kms.walks import shortening_flips
from topocert.verify.network import FormulaNetwork, Network, integers


def neighbour(node: int, port: int, k: int, s: int) -> int:
    """Ports below k flip that bit. Port k + f flips the node's own column of field f."""
    t, field = k - s, port - k
    own_bit = k + (field << t) + (node & ((1 << t) - 1))
    return node ^ (1 << (port + (field >= 0) * (own_bit - port)))


def _likely_port(tail: Any, head: Any, k: int, s: int) -> Any:
    bit = highest_differing_bit(tail, head)
    return bit + (bit >= k) * (k + ((bit - k) >> (k - s)) - bit)


def _build(name: str, k: int, m: int, s: int) -> FormulaNetwork:
    require(min(k, m, s) >= 0, name, "no parameter may be negative")
    require(s <= k, name, f"S may be at most K, but {s} is more than {k}")
    require_word(k, name)
    bits = k + (m << (k - s))
    require_word(bits, name)
    parameters = {"k": k, "m": m, "s": s}
    return member(
        name, parameters, integers(1 << bits), neighbour, k + m, on_arrays=True, likely_port=_likely_port
    )


def kms(k: int, m: int, s: int) -> FormulaNetwork:
    """KMSC(k, m, s). It is a hypercube if s = k or m = 0.

    >>> kms(5, 3, 2).neighbours(2)
    [0, 3, 6, 10, 18, 130, 32770, 8388610]
    """
    return _build(f"kms:{k},{m},{s}", k, m, s)


def metacube(k: int, m: int) -> FormulaNetwork:
    return _build(f"metacube:{k},{m}", k, m, 0)


class Layout(NamedTuple):
    """The parts of an address. With no field a class selects nothing, so then all k bits count as free."""

    k: int
    m: int
    t: int

    @property
    def bits(self) -> int:
        return self.k + (self.m << self.t)


def layout(network: Network) -> Layout:
    k, m, s = (network.parameters[name] for name in "kms")
    return Layout(k, m, k - s if m else 0)


def diameter(k: int, m: int, t: int) -> int:
    """Every bit outside the class, and a round of all classes if there are several."""
    return (m << t) + k - t + (1 << t if t else 0)


def bisection_width(k: int, m: int, t: int) -> int:
    """The links that flip the highest bit."""
    return (1 << ((m << t) + k - t)) // 2


def _measures(network: FormulaNetwork) -> Measures:
    return Measures(
        network.size * network.ports // 2, network.ports, network.ports, diameter(*layout(network))
    )


def _extra_facts(network: FormulaNetwork) -> Mapping[str, Any]:
    return {"bisection_width": bisection_width(*layout(network))}


def _constants(network: FormulaNetwork) -> dict[str, Any]:
    k, m, t = layout(network)
    return {"t": t, "column": routings.first_column(k, m, t)}


def _constants_and_table(network: FormulaNetwork) -> dict[str, Any]:
    return {**_constants(network), "flips": shortening_flips(layout(network).t)}


ROUTINGS = {
    "tour": NamedRouting(routings.tour, prepare=_constants),
    "shortest": NamedRouting(routings.shortest, prepare=_constants_and_table),
    "two-vc": NamedRouting(routings.two_vc, prepare=_constants),
}

KMS = Family("K,M,S", kms, _measures, ROUTINGS, transitive=True, extra_facts=_extra_facts)
METACUBE = Family("K,M", metacube, _measures, ROUTINGS, transitive=True, extra_facts=_extra_facts)
