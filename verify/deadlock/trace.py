"""A deadlock, with the moves that lead to it from the empty network. None is shown until it is replayed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topocert.verify.deadlock.model import Model
from topocert.verify.explore import Channel, Exploration, Route
from topocert.verify.replay import replay, require


class Packet(NamedTuple):
    route: Route
    length: int
    """It holds this many channels, the last of its route."""
    waits_for: Channel
    """One of the hops that it is offered at the end."""


@dataclass(frozen=True)
class Deadlock:
    packets: tuple[Packet, ...]
    moves: tuple[int, ...]
    """Each is the number of a packet, whose header takes the next channel of its route."""


def confirm(deadlock: Deadlock, exploration: Exploration, model: Model) -> None:
    """Raise ReplayFailed unless each move is possible and no packet can move after the last."""
    routing, packets = exploration.routing, deadlock.packets

    def resources(channels: tuple[Channel, ...]) -> list[int]:
        return [int(r) for r in model.resource(routing.network.links, *np.array(channels).T)]

    require(packets and all(packet.route.channels for packet in packets), "a packet holds nothing")
    routes = [resources(packet.route.channels) for packet in packets]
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
    for packet, route in zip(packets, routes, strict=True):
        lengths = {"packet": [1], "circuit": [len(route)], "wormhole": range(1, len(route) + 1)}
        require(packet.length in lengths[model.switching], "a packet's length does not fit the switching")
        offered = replay(routing, exploration.traffic, packet.route) or []
        require(packet.waits_for in offered, "a packet waits for a hop that it is not offered")
        wanted = (packet.waits_for,) if model.choice == "oblivious" else tuple(offered)
        require(held.issuperset(resources(wanted)), "a packet can still move")
