"""A deadlock in the user's names, as JSON and as text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.deadlock.trace import Deadlock
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.replay import channel_json, headers_of, nodes_of, show_channel, show_path
from topocert.verify.delivery.state_graph import Channel, Route
from topocert.verify.graphs.digraph import shortest_cycle
from topocert.verify.graphs.links import Links
from topocert.verify.messages import Messages
from topocert.verify.model import Model
from topocert.verify.network import plain, show
from topocert.verify.routing_failures import Deadlocked, HeldChannel


class Report(NamedTuple):
    exploration: Exploration
    deadlock: Deadlock
    blocked_on: Sequence[Sequence[Channel]]
    """For each packet, the hops that it would take if they were free."""
    smallest: bool
    """Whether it is known that no deadlock holds fewer channels."""

    def _cycle(self, model: Model) -> list[tuple[int, Channel]]:
        """A shortest cycle of held channels, each with its packet, in which each waits for the next."""
        links, packets = self.exploration.routing.network.links, self.deadlock.packets
        held = [(number, channel) for number, packet in enumerate(packets) for channel in packet.held]
        place = {resource: at for at, resource in enumerate(model.resources(links, [c for _, c in held]))}
        tail: list[int] = []
        wanted: list[Channel] = []
        for at, (number, _) in enumerate(held):
            header = at + 1 == len(held) or held[at + 1][0] != number
            following = self.blocked_on[number] if header else [held[at + 1][1]]
            tail += [at] * len(following)
            wanted += following
        head = [place[resource] for resource in model.resources(links, wanted)]
        cycle = shortest_cycle(Links.between(len(held), np.array(tail), np.array(head)))
        assert cycle is not None
        return [held[at] for at in cycle]

    @property
    def _messages(self) -> Messages | None:
        return self.exploration.traffic if isinstance(self.exploration.traffic, Messages) else None

    def counterexample(self, model: Model, with_vc: bool) -> Deadlocked:
        routing, cycle = self.exploration.routing, []
        network, links = routing.network, routing.network.links
        for number, (link, lane) in self._cycle(model):
            flow, (vc, vnet) = self.deadlock.packets[number].route.flow, divmod(lane, len(routing.vnets))
            tail, head = network.address(links.tail[link]), network.address(links.head[link])
            port = None if links.ports is None else links.ports[link]
            message = self._messages.message(flow) if self._messages else None
            ends = self.exploration.traffic.ends(flow)
            cycle.append(HeldChannel(tail, head, vc, ends, port, message, routing.vnets[vnet]))
        about = {"packets": self._packets(), "trace": list(self.deadlock.moves), "smallest": self.smallest}
        return Deadlocked(tuple(cycle), self._lines(cycle, with_vc), about)

    def _sent(self, route: Route) -> dict[str, Any]:
        """How a packet sets out."""
        sent: dict[str, Any] = {"flow": list(map(plain, self.exploration.traffic.ends(route.flow)))}
        if messages := self._messages:
            sent |= {"message": messages.message(route.flow), "name": messages.name(route.flow)}
        if route.headers:
            sent["header"] = plain(headers_of(self.exploration.routing, route)[0])
        return sent

    def _step(self, channel: Channel, route: Route) -> dict[str, Any]:
        routing = self.exploration.routing
        if not (messages := self._messages):
            return channel_json(routing.network, channel)
        return channel_json(routing.network, channel, routing.vnets) | {
            "message": messages.message(route.flow)
        }

    def _packets(self) -> list[dict[str, Any]]:
        packets = []
        for packet, hops in zip(self.deadlock.packets, self.blocked_on, strict=True):
            route = [self._step(channel, packet.route) for channel in packet.route.channels]
            for step, header in zip(
                route, headers_of(self.exploration.routing, packet.route)[1:], strict=False
            ):
                step["header"] = plain(header)
            waiter = packet.sends or packet.route
            packets.append(
                {
                    **self._sent(packet.route),
                    "route": route,
                    "holds": packet.length,
                    **({"sends": self._sent(packet.sends)} if packet.sends else {}),
                    "waits_for": self._step(packet.waits_for, waiter),
                    "also_waits_for": [self._step(hop, waiter) for hop in hops if hop != packet.waits_for],
                }
            )
        return packets

    def _named(self, route: Route) -> str:
        ends = "→".join(map(show, self.exploration.traffic.ends(route.flow)))
        return f"{self._messages.name(route.flow)} {ends}" if self._messages else ends

    def _lines(self, cycle: list[HeldChannel], with_vc: bool) -> tuple[str, ...]:
        routing, network, lines = self.exploration.routing, self.exploration.routing.network, []
        for packet, hops in zip(self.deadlock.packets, self.blocked_on, strict=True):
            held = ", ".join(
                show_channel(network, channel, with_vc, routing.vnets) for channel in packet.held
            )
            wanted = " or ".join(show_channel(network, channel, with_vc, routing.vnets) for channel in hops)
            waits = f"waits to send {self._named(packet.sends)}, which needs" if packet.sends else "waits for"
            line = f"{self._named(packet.route)} holds {held} and {waits} {wanted}"
            if headers := headers_of(routing, packet.route):
                path = nodes_of(network, packet.route)
                line += f". It set out with the header {show(headers[0])} and has gone {show_path(path)}"
                passed = path[:-1] if packet.sends else path
                passes = self.exploration.traffic.ends(packet.route.flow)[1] in passed
                line += ", passing through its destination" * passes
            lines.append(line)
        if len(lines) > 40:
            lines[30:-5] = [f"… and {len(lines) - 35} more, which --json lists …"]
        nodes = [held.tail for held in cycle]
        lines.append(f"The cycle: {show_path(nodes + nodes[:1])}")
        return (*lines, *["A smaller deadlock may exist."] * (not self.smallest))
