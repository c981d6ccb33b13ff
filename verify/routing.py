"""What a routing is: for a packet in some state, the hops that it may take next. And what can be claimed of one."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.hop import Hop
from topocert.verify.network import Address, Network

MAX_VCS = 256

Choice = Literal["adaptive", "oblivious"]
"""Whether a blocked packet takes any offered channel that becomes free, or is tied to the one that it picked."""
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


class States(NamedTuple):
    """Many states, as columns of numbers. A column that the routing does not read is None."""

    node: Ints
    dst: Ints
    src: Ints | None
    """The label that a packet keeps from injection on: its source, unless the traffic says otherwise."""
    via: Ints | None
    """The link from `prev`, or NONE at injection."""
    vc: Ints | None

    def take(self, rows: Any) -> "States":
        return States._make(None if column is None else column[rows] for column in self)


class Offers(NamedTuple):
    """The hops offered in many states, state after state. A hop over no link has the link NONE."""

    state: Ints | None
    """The row that each hop is offered in, or None if each row offers exactly one."""
    link: Ints
    vc: Ints | None
    """None if every hop is on virtual channel 0."""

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
    """Which of "src", "prev" and "vc" its hops may depend on. Every routing reads `node` and `dst`."""
    choice: Choice | None = None
    buffers: Buffers | None = None
    """With `choice`, the router that the routing is meant for, as far as it says."""
    built_in: bool = False
    assumptions: tuple[str, ...] = ()

    @abstractmethod
    def offers(self, states: States) -> Offers:
        """The hops of packets that have not arrived. It may be called from several threads at once."""

    def hops(self, state: State) -> tuple[Hop, ...]:
        """The hops of one packet, by address. A hop over no link goes to None, unless more is known."""
        network, links = self.network, self.network.links
        node, dst, src, prev = (np.array([network.number(address)]) for address in state[:4])
        offers = self.offers(self.states(node, dst, src, links.find(prev, node), np.array([state.vc])))
        return tuple(
            Hop(None if link == NONE else network.address(links.head[link]), vc)
            for link, vc in zip(offers.link.tolist(), offers.vcs.tolist(), strict=True)
        )

    def states(self, node: Ints, dst: Ints, src: Ints, via: Ints, vc: Ints) -> States:
        """The given columns, less those that this routing does not read."""
        read = self.reads
        return States(
            node,
            dst,
            src if "src" in read else None,
            via if "prev" in read else None,
            vc if "vc" in read else None,
        )

    def recomputed(self, network: Network, kept: Flags) -> "Routing | None":
        """For a routing that is computed from the graph, the same on a network that has only the kept links."""
        return None

    def accelerated(self, seconds: float) -> "Routing | None":
        """The same routing in a form that frees the interpreter, if that pays for so many seconds of its work."""
        return self
