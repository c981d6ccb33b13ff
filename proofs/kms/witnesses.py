"""Packets that show a routing of a huge KMS-cube at fault. Each is found by running the routing itself."""

from topocert.algorithms.kms.network import layout
from topocert.verify.hop import Hop
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import Routing, State
from topocert.verify.symbolic.refutations import Jam, Packet


def _first_hop(routing: Routing, src: int, dst: int) -> tuple[Hop, ...]:
    return routing.hops(State(src, dst, src, src, 0))


def detour(routing: Routing) -> tuple[int, int] | None:
    """Two neighbours, between which a packet does not take the link."""
    flows = ((src, dst) for src in (0, 1) for dst in routing.network.neighbours(src))
    return next(((src, dst) for src, dst in flows if _first_hop(routing, src, dst)[0].next != dst), None)


def _packet(routing: Routing, src: int, middle: int, beyond: int, changes: list[int]) -> Packet | None:
    """One that is offered only these two hops, both on virtual channel 0. Its destination is near."""
    for dst in (beyond ^ change for change in changes):
        states = State(src, dst, src, src, 0), State(middle, dst, src, src, 0)
        if dst not in (src, middle) and [*map(routing.hops, states)] == [(Hop(middle),), (Hop(beyond),)]:
            return Packet(src, dst, Hop(middle), Hop(beyond))
    return None


def jam(routing: Routing, network: FormulaNetwork) -> Jam | None:
    """Eight packets, each one hop from its source, round a cycle on which field and class hops alternate."""
    k, _, t = layout(network)
    for class_port in reversed(range(t)):
        nodes = [0]
        for port in (k, class_port) * 5:
            nodes.append(network.neighbour(nodes[-1], port))
        changes = [low ^ flip for low in range(min(1 << t, 4)) for flip in (0, 1 << class_port)]
        packets = [_packet(routing, nodes[i], nodes[i + 1], nodes[i + 2], changes) for i in range(8)]
        if len(set(nodes[:8])) == 8 and nodes[8:10] == nodes[:2] and all(packets):
            return Jam(8, [packet for packet in packets if packet])
    return None
