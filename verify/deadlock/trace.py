"""A deadlock, with the moves that lead to it from the empty network. None is shown until it is replayed."""

from dataclasses import dataclass
from typing import NamedTuple

from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.replay import replay, require
from topocert.verify.delivery.state_graph import Channel, Route
from topocert.verify.messages import Messages
from topocert.verify.model import Model
from topocert.verify.runtime.limits import tracked


class BlockedPacket(NamedTuple):
    route: Route
    length: int
    """It holds this many channels, the last of its route."""
    waits_for: Channel
    """One of the hops that it is offered at the end, or that the packet which it sends is offered first."""
    sends: Route | None = None
    """If it has arrived, the packet that it causes, which has taken no channel yet."""

    @property
    def held(self) -> tuple[Channel, ...]:
        return self.route.channels[-self.length :]


@dataclass(frozen=True)
class Deadlock:
    packets: tuple[BlockedPacket, ...]
    moves: tuple[int, ...]
    """Each is the number of a packet, whose header takes the next channel of its route."""


def _causes(exploration: Exploration, route: Route, sends: Route) -> bool:
    messages, dst = exploration.traffic, route.flow.dst
    if not isinstance(messages, Messages) or sends.channels:
        return False
    return sends.flow.source == dst % messages.network.size and sends.flow.dst in messages.caused(dst)


def confirm(deadlock: Deadlock, exploration: Exploration, model: Model) -> list[tuple[Channel, ...]]:
    """Raise ReplayFailed unless each move is possible and no packet can move after the last.

    Give, for each packet, the hops that it would take if they were free.
    """
    routing, packets, links = exploration.routing, deadlock.packets, exploration.routing.network.links
    require(packets and all(packet.route.channels for packet in packets), "a packet holds nothing")
    routes = [model.resources(links, packet.route.channels) for packet in packets]
    held: set[int] = set()
    progress = [0] * len(packets)
    for number in deadlock.moves:
        step, route = progress[number], routes[number]
        require(step < len(route) and route[step] not in held, "a packet takes a channel that is not free")
        held.add(route[step])
        if step >= packets[number].length:
            held.remove(route[step - packets[number].length])
        progress[number] += 1
    require(progress == list(map(len, routes)), "a packet stops short")
    # A shared buffer is granted again once a packet is wholly inside it.
    tied = model.choice == "oblivious" or (model.queues and all(packet.length == 1 for packet in packets))
    blocked_on: list[tuple[Channel, ...]] = []
    for packet in tracked(packets, len(packets), "Replaying the deadlock"):
        hops = len(packet.route.channels)
        lengths = {"packet": [1], "circuit": [hops], "wormhole": range(1, hops + 1)}
        require(packet.length in lengths[model.switching], "a packet's length does not fit the switching")
        ahead = replay(routing, exploration.traffic, packet.route)
        if sends := packet.sends:
            require(
                ahead.arrives and _causes(exploration, packet.route, sends), "a packet causes no such packet"
            )
            ahead = replay(routing, exploration.traffic, sends)
        require(packet.waits_for in ahead.channels, "a packet waits for a hop that it is not offered")
        if tied:
            blocked_on.append((packet.waits_for,))
        elif model.choice == "port":
            blocked_on.append(tuple(dict.fromkeys(c for c in ahead.channels if c[0] == packet.waits_for[0])))
        else:
            require(not ahead.arrives, "a packet can leave the network")
            blocked_on.append(tuple(dict.fromkeys(ahead.channels)))
        require(held.issuperset(model.resources(links, blocked_on[-1])), "a packet can still move")
    return blocked_on
