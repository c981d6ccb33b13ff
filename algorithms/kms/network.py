"""The KMS-cube KMSC(k, m, s), and the metacube MC(k, m), which is KMSC(k, m, 0).

From its low end, an address has t = k - s bits of class, s free bits, and m fields of 2^t bits each.
Column j is bit j of every field. A link flips one of the k low bits, or one bit of the node's own column.
Yamin Li, "KMS-Cube: A General Alternative to Hypercubes for Reducing the Node Degree".
"""

from typing import NamedTuple

from topocert.verify.network import Network


def address_bits(k: int, m: int, s: int) -> int:
    return k + (m << (k - s))


def node_count(k: int, m: int, s: int) -> int:
    return 1 << address_bits(k, m, s)


def port_count(k: int, m: int) -> int:
    return k + m


def neighbour(node: int, port: int, k: int, s: int) -> int:
    """Ports below k flip that bit. Port k + f flips the node's own column of field f."""
    t, field = k - s, port - k
    own_bit = k + (field << t) + (node & ((1 << t) - 1))
    return node ^ (1 << (port + (field >= 0) * (own_bit - port)))


def class_bits(k: int, m: int, s: int) -> int:
    """The t of the routings. With no field a class selects nothing, so then all k bits count as free."""
    return k - s if m else 0


class AddressParts(NamedTuple):
    k: int
    m: int
    t: int

    @property
    def bits(self) -> int:
        return self.k + (self.m << self.t)


def layout(network: Network) -> AddressParts:
    k, m, s = (network.parameters[name] for name in "kms")
    return AddressParts(k, m, class_bits(k, m, s))


def diameter(k: int, m: int, t: int) -> int:
    """Every bit outside the class, and a round of all classes if there are several."""
    return (m << t) + k - t + (1 << t if t else 0)


def bisection_width(k: int, m: int, t: int) -> int:
    """The links that flip the highest bit."""
    return (1 << ((m << t) + k - t)) // 2
