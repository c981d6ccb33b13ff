"""A deadlock in the user's names, as JSON and as text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.deadlock.trace import Deadlock
from topocert.verify.delivery.explore import Channel, Exploration
from topocert.verify.delivery.replay import channel_json, headers_of, nodes_of, show_channel, show_path
from topocert.verify.graphs.digraph import shortest_cycle
from topocert.verify.graphs.links import Links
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

    def counterexample(self, model: Model, with_vc: bool) -> Deadlocked:
        network, links, cycle = self.exploration.routing.network, self.exploration.routing.network.links, []
        for number, (link, vc) in self._cycle(model):
            flow = self.exploration.traffic.ends(self.deadlock.packets[number].route.flow)
            tail, head = network.address(links.tail[link]), network.address(links.head[link])
            cycle.append(
                HeldChannel(tail, head, vc, flow, None if links.ports is None else links.ports[link])
            )
        about = {"packets": self._packets(), "trace": list(self.deadlock.moves), "smallest": self.smallest}
        return Deadlocked(tuple(cycle), self._lines(cycle, with_vc), about)

    def _packets(self) -> list[dict[str, Any]]:
        network, packets = self.exploration.routing.network, []
        for packet, hops in zip(self.deadlock.packets, self.blocked_on, strict=True):
            route = [channel_json(network, channel) for channel in packet.route.channels]
            headers = [{"header": plain(h)} for h in headers_of(self.exploration.routing, packet.route)]
            for step, header in zip(route, headers[1:], strict=False):
                step |= header
            packets.append(
                {
                    "flow": list(map(plain, self.exploration.traffic.ends(packet.route.flow))),
                    **(headers[0] if headers else {}),
                    "route": route,
                    "holds": packet.length,
                    "waits_for": channel_json(network, packet.waits_for),
                    "also_waits_for": [channel_json(network, hop) for hop in hops if hop != packet.waits_for],
                }
            )
        return packets

    def _lines(self, cycle: list[HeldChannel], with_vc: bool) -> tuple[str, ...]:
        network, lines = self.exploration.routing.network, []
        for packet, hops in zip(self.deadlock.packets, self.blocked_on, strict=True):
            flow = "→".join(map(show, self.exploration.traffic.ends(packet.route.flow)))
            held = ", ".join(show_channel(network, channel, with_vc) for channel in packet.held)
            wanted = " or ".join(show_channel(network, channel, with_vc) for channel in hops)
            line = f"{flow} holds {held} and waits for {wanted}"
            if headers := headers_of(self.exploration.routing, packet.route):
                path = nodes_of(network, packet.route)
                line += f". It set out with the header {show(headers[0])} and has gone {show_path(path)}"
                passes = self.exploration.traffic.ends(packet.route.flow)[1] in path
                line += ", passing through its destination" * passes
            lines.append(line)
        if len(lines) > 40:
            lines[30:-5] = [f"… and {len(lines) - 35} more, which --json lists …"]
        nodes = [held.tail for held in cycle]
        lines.append(f"The cycle: {show_path(nodes + nodes[:1])}")
        return (*lines, *["A smaller deadlock may exist."] * (not self.smallest))
