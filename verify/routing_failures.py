"""The three counterexamples to a claim about a routing: an undelivered packet, a detour and a deadlock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

from topocert.verify.counterexample import Counterexample
from topocert.verify.delivery.replay import show_path
from topocert.verify.hop import Header
from topocert.verify.network import Address, plain, show

Cause = Literal["no-hop", "not-a-link", "loop"]


def show_headers(headers: tuple[Header, ...]) -> tuple[str, ...]:
    """A line with the values that a packet's header takes in turn, if it has one."""
    return (f"Its header: {show_path([header for header, _ in groupby(headers)])}",) if headers else ()


def _packet_json(headers: tuple[Header, ...], message: str | None) -> dict[str, Any]:
    known = {"headers": list(map(plain, headers)), "message": message}
    return {key: value for key, value in known.items() if value}


def _show_packet(headers: tuple[Header, ...], message: str | None) -> tuple[str, ...]:
    return (*show_headers(headers), *([f"Its class: {message}"] if message else []))


@dataclass(frozen=True)
class Undelivered(Counterexample):
    """A packet that takes `path`, and then is offered no hop, is sent over no link, or loops."""

    src: Address
    dst: Address
    path: tuple[Address, ...]
    cause: Cause
    story: str
    """What happens to it, as the end of a sentence that begins "A packet from A to B"."""
    next: tuple[Address | None, ...] = ()
    """Where a hop over no link leads, if the routing was asked. None if it could not say."""
    loop: tuple[Address, ...] = ()
    smallest: bool | None = None
    """Whether no failure is shorter. None if only this packet was followed."""
    headers: tuple[Header, ...] = ()
    """At each node of the path, if the routing reads them."""
    message: str | None = None

    def to_json(self) -> dict[str, Any]:
        path = list(map(plain, self.path))
        found: dict[str, Any] = {"kind": "undelivered", "cause": self.cause}
        found |= {"flow": [plain(self.src), plain(self.dst)], "path": path, "at": path[-1]}
        for node in self.next:
            found["next"] = None if node is None else plain(node)
        found |= {"loop": list(map(plain, self.loop))} if self.loop else {}
        found |= _packet_json(self.headers, self.message)
        return found if self.smallest is None else {**found, "smallest": self.smallest}

    def words(self) -> tuple[str, ...]:
        lines = [f"A packet from {show(self.src)} to {show(self.dst)} {self.story}."]
        if len(self.path) > 1:
            lines.append(f"Its route: {show_path(self.path)}")
        lines += _show_packet(self.headers, self.message)
        if self.smallest is False:
            lines.append("The search stopped at the first failure, so there may be a shorter one.")
        return tuple(lines)


@dataclass(frozen=True)
class Detour(Counterexample):
    """A packet that takes more than the `distance` hops from `src` to `dst`."""

    src: Address
    dst: Address
    distance: int
    path: tuple[Address, ...] = ()
    """Its whole route, or its route as far as a hop that is no nearer."""
    next: Address | None = None
    """In place of a path: where a packet for a neighbour goes first."""
    smallest: bool = False
    """Whether every route was searched, and none goes astray sooner."""
    headers: tuple[Header, ...] = ()
    message: str | None = None
    enumerated: bool = False

    @property
    def _arrives(self) -> bool:
        return self.enumerated or self.path[-1:] == (self.dst,)

    def to_json(self) -> dict[str, Any]:
        found = {
            "kind": "not-minimal",
            "cause": "detour" if self.enumerated else None,
            "flow": [plain(self.src), plain(self.dst)],
            "next": None if self.next is None else plain(self.next),
            "path": list(map(plain, self.path)) or None,
            "at": plain(self.path[-1]) if self.enumerated else None,
            "hops": len(self.path) - 1 if self._arrives else None,
            "distance": self.distance,
            "smallest": self.smallest or None,
            **_packet_json(self.headers, self.message),
        }
        return {key: value for key, value in found.items() if value is not None}

    def words(self) -> tuple[str, ...]:
        src, dst, route, hops = show(self.src), show(self.dst), show_path(self.path), len(self.path) - 1
        if not self.path:
            return (f"A packet from {src} to its neighbour {dst} goes first to {show(self.next)}.",)
        if not self._arrives:
            return (f"A packet for {dst} goes {route}, and that last hop is no nearer.",)
        if self.distance == 1 and not self.enumerated:
            return (f"A packet from {src} to its neighbour {dst} takes {hops} hops: {route}",)
        enough = f"{self.distance} suffice{'s' * (self.distance == 1)}"
        story = f"A packet from {src} to {dst} takes {hops} hops where {enough}."
        doubt = ["A shorter route may go astray too."] * (not self.smallest)
        return story, f"Its route: {route}", *_show_packet(self.headers, self.message), *doubt


class HeldChannel(NamedTuple):
    """The channel from `tail` to `head`, and the source and destination of the packet that holds it."""

    tail: Address
    head: Address
    vc: int
    flow: tuple[Address, Address]
    port: Address | None = None
    message: str | None = None
    vnet: int = 0

    def to_json(self) -> dict[str, Any]:
        channel = {"from": plain(self.tail), "to": plain(self.head), "vc": self.vc}
        channel |= {} if self.port is None else {"port": plain(self.port)}
        channel |= {} if self.message is None else {"vnet": self.vnet, "message": self.message}
        return {**channel, "flow": list(map(plain, self.flow))}


@dataclass(frozen=True)
class Deadlocked(Counterexample):
    """Packets that wait for each other for ever. Each channel of `cycle` waits for the next."""

    cycle: tuple[HeldChannel, ...]
    """Of a cycle that the solver proved, only the first few channels, or none."""
    lines: tuple[str, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict)
    """What the method that found it adds to the JSON, such as the moves that lead to it."""

    def to_json(self) -> dict[str, Any]:
        return {"kind": "deadlock", "cycle": [held.to_json() for held in self.cycle], **self.about}

    def words(self) -> tuple[str, ...]:
        return self.lines
