"""Packets that show a routing of a huge KMS-cube at fault. Each is found by running the routing itself."""

from topocert.algorithms.kms import layout
from topocert.proofs.hypercycle_jams import Jam, Packet
from topocert.verify.hop import Hop
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import Routing, State

CLASSES_TRIED = 8


def _first_hop(routing: Routing, src: int, dst: int) -> tuple[Hop, ...]:
    return routing.hops(State(src, dst, src, src, 0))


def detour(routing: Routing) -> tuple[int, int] | None:
    """Two neighbours, between which a packet does not take the link."""
    flows = ((src, dst) for src in (0, 1) for dst in routing.network.neighbours(src))
    return next(((src, dst) for src, dst in flows if _first_hop(routing, src, dst)[0].next != dst), None)


def _packet(routing: Routing, src: int, middle: int, beyond: int, classes: int) -> Packet | None:
    """One that is offered only these two hops, both on virtual channel 0."""
    for dst in (beyond ^ change for change in range(min(classes, CLASSES_TRIED))):
        if dst not in (src, middle) and _first_hop(routing, src, dst) == (Hop(middle),):
            if routing.hops(State(middle, dst, src, src, 0)) == (Hop(beyond),):
                return Packet(src, dst, Hop(middle), Hop(beyond))
    return None


def jam(routing: Routing, network: FormulaNetwork) -> Jam | None:
    """Eight packets, each one hop from its source, round a cycle on which field and class hops alternate."""
    k, m, t = layout(network)
    if t == 0:
        return None
    for class_port in range(t):
        nodes = [0]
        for port in (k, class_port) * 5:
            nodes.append(network.neighbour(nodes[-1], port))
        packets = [_packet(routing, *nodes[i : i + 3], 1 << t) for i in range(8)]
        if len(set(nodes[:8])) == 8 and nodes[8:10] == nodes[:2] and all(packets):
            return Jam(8, [packet for packet in packets if packet])
    return None
