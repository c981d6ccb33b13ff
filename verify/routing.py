"""What a routing is: for a packet in some state, the hops that it may take next. And what can be claimed of one."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.graphs.rows import Rows
from topocert.verify.headers import Headers
from topocert.verify.hop import EJECT, Header, Hop
from topocert.verify.network import Address, Network
from topocert.verify.runtime.errors import InputError

N = TypeVar("N", int, Ints)

MAX_VCS = 256
EJECTED = -2
"""In place of a link: the packet leaves the network. Only a routing that reads `header` offers it."""

Choice = Literal["adaptive", "oblivious", "port"]
"""Whether a blocked packet takes any offered channel that becomes free, or is tied to the channel that it picked, or
to that channel's link."""
Buffers = Literal["one-packet", "shared"]
"""Whether a channel is granted only when its buffer is empty, or as soon as the last packet is inside."""
Claim = Literal["paths", "minimal", "deadlock"]
"""What can be claimed of a routing: it delivers every packet, by a shortest route, or without deadlock."""


def statement(routing: str, network: str, claim: Claim) -> str:
    """A claim about a routing, in the words that every method gives it."""
    ending = {"paths": "", "minimal": " by a shortest route", "deadlock": " and cannot deadlock"}[claim]
    return f"{routing} routing on {network} delivers every packet{ending}"


class State(NamedTuple):
    """All that a routing may read about a packet. At injection `prev` is `node` and `vc` is 0."""

    node: Address
    dst: Address
    src: Address
    prev: Address
    vc: int
    header: Header = 0


class States(NamedTuple):
    """Many states, as columns of numbers. A column that the routing does not read is None."""

    node: Ints
    dst: Ints
    src: Ints | None
    """The label that a packet keeps from injection on: its source, unless the traffic says otherwise."""
    via: Ints | None
    """The link from `prev`, or NONE at injection."""
    vc: Ints | None
    header: Ints | None = None
    """Numbers, in the routing's `headers`."""

    def take(self, rows: Any) -> "States":
        return States._make(None if column is None else column[rows] for column in self)


class Offers(NamedTuple):
    """The hops offered in many states, state after state. A hop over no link has the link NONE."""

    state: Ints | None
    """The row that each hop is offered in, or None if each row offers exactly one."""
    link: Ints
    vc: Ints | None
    """None if every hop is on virtual channel 0."""
    header: Ints | None = None
    """The number of the header that the packet has after each hop, exactly if the routing reads `header`."""

    def take(self, hops: Any) -> "Offers":
        return Offers(self.rows[hops], *(None if c is None else c[hops] for c in self[1:]))  # type: ignore[arg-type]

    def each_once(self) -> "Offers":
        """A hop that is offered twice in a state is one choice."""
        link = self.link - EJECTED
        hop, once = Rows().assign((self.rows * (link.max(initial=0) + 1) + link) * MAX_VCS + self.vcs)
        return self.take(once if self.header is None else Rows().assign(self.header * len(hop) + hop)[1])

    @property
    def rows(self) -> Ints:
        """`state`, written out."""
        return np.arange(len(self.link)) if self.state is None else self.state

    @property
    def vcs(self) -> Ints:
        """`vc`, written out."""
        return np.zeros_like(self.link) if self.vc is None else self.vc


class Routing(ABC):
    """A routing on one network."""

    name: str
    network: Network
    reads: frozenset[str] = frozenset()
    """Which of "src", "prev", "vc", "header" and "message" its hops may depend on, besides `node` and `dst`."""
    vnets: tuple[int, ...] = (0,)
    """Its virtual networks. `Offers.vc` is a virtual channel times their count, plus the place of one of them."""
    headers: Headers
    """Only a routing that reads `header` has them. It is asked at the destination too, and must eject there."""
    choice: Choice | None = None
    buffers: Buffers | None = None
    """With `choice`, the router that the routing is meant for, as far as it says."""
    built_in: bool = False
    sees_failures: bool = False
    """Whether it reads `failed`. That is empty, except in a routing that `told_of` gives."""
    assumptions: tuple[str, ...] = ()
    parts_classes: bool = False
    """Whether it keeps its own classes of message apart, so that the user's cannot be laid over it."""
    flaw: str = ""
    """A sentence on how its own tool would misread its file. A counterexample stands, but nothing holds."""

    @abstractmethod
    def offers(self, states: States) -> Offers:
        """The hops of packets that have not arrived. It may be called from several threads at once."""

    def vc_of(self, lane: N) -> N:
        """The virtual channel within its virtual network, which is what the routing reads as `vc` at the next node."""
        return lane // len(self.vnets)

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        """For each header that one of these flows may start with, flow after flow: its flow, and its number."""
        return np.arange(len(source)), np.full(len(source), self.headers.number(0))

    def headers_between(self, src: Address, dst: Address) -> list[Header]:
        """`first_headers`, for one flow, by address and by value."""
        source, target = (np.array([self.network.number(address)]) for address in (src, dst))
        return self.headers.of(self.first_headers(source, target)[1])

    def hops(self, state: State) -> tuple[Hop, ...]:
        """The hops of one packet, by address. A hop over no link goes to None, unless more is known."""
        network, offers = self.network, self.offers(self.one_state(state))
        ends = {NONE: None, EJECTED: EJECT}
        written = [None] * len(offers.link) if offers.header is None else self.headers.of(offers.header)
        return tuple(
            Hop(ends[link] if link < 0 else network.address(network.links.head[link]), vc, header=header)
            for link, vc, header in zip(offers.link.tolist(), offers.vcs.tolist(), written, strict=True)
        )

    def one_state(self, state: State) -> States:
        node, dst, src, prev = (np.array([self.network.number(address)]) for address in state[:4])
        header = self.headers.numbers([state.header]) if "header" in self.reads else None
        return self.states(node, dst, src, self.network.links.find(prev, node), np.array([state.vc]), header)

    def states(
        self, node: Ints, dst: Ints, src: Ints, via: Ints, vc: Ints, header: Ints | None = None
    ) -> States:
        """The given columns, less those that this routing does not read."""
        return self.only_read(States(node, dst, src, via, vc, header))

    def only_read(self, states: States) -> States:
        columns = zip(("src", "prev", "vc", "header"), states[2:], strict=True)
        return States(states.node, states.dst, *(c if name in self.reads else None for name, c in columns))

    def for_message(self, message: str) -> "Routing":
        """The routing of one class of messages. Only a routing that does not read `message` can be asked."""
        self.require_askable()
        return self

    def require_askable(self) -> None:
        if "message" in self.reads:
            raise InputError(f"{self.name} reads `message`, so give --messages, or for a route --message")

    def confirm_unchanged(self) -> None:  # noqa: B027
        """Refuse a user's function that has changed its data."""

    def told_of(self, failed: frozenset[tuple[Address, Address]]) -> "Routing":
        """The hops of a routing that sees failures, when it cannot go from the first of each pair to the second."""
        raise NotImplementedError

    def recomputed(self, network: Network, kept: Flags) -> "Routing | None":
        """For a routing that is computed from the graph, the same on a network that has only the kept links."""
        return None

    def accelerated(self, seconds: float) -> "Routing | None":
        """The same routing in a form that frees the interpreter, if that pays for so many seconds of its work."""
        return self
