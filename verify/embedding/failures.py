"""The counterexamples about embeddings: what is wrong with one map, or why there is no map at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from topocert.verify.counterexample import Counterexample
from topocert.verify.embedding.congestion import Bottleneck
from topocert.verify.network import Address, plain, show

TwoNodes = tuple[Address, Address]


def _json(cause: str, **found: Any) -> dict[str, Any]:
    return {"kind": "embedding", "cause": cause, **found}


@dataclass(frozen=True)
class Outside(Counterexample):
    """A guest node is placed on something that is not a host node."""

    node: Address
    at: str | None = None
    """That thing, as it is shown, where it has a name."""

    def to_json(self) -> dict[str, Any]:
        return _json("outside", guest=[plain(self.node)])

    def words(self) -> tuple[str, ...]:
        return (f"{show(self.node)} is placed {f'on {self.at}, ' if self.at else ''}outside the host.",)


@dataclass(frozen=True)
class Collision(Counterexample):
    """Two guest nodes, each of its own copy of the guest, share a host node."""

    nodes: TwoNodes
    copies: tuple[int, int]
    at: Address

    def to_json(self) -> dict[str, Any]:
        return _json("collision", guest=plain(self.nodes), host=plain(self.at), copies=list(self.copies))

    def words(self) -> tuple[str, ...]:
        return (f"{' and '.join(map(show, self.nodes))} are both placed on {show(self.at)}.",)


@dataclass(frozen=True)
class UnlinkedEnds(Counterexample):
    """The ends of a guest link are placed on host nodes that no link joins."""

    ends: TwoNodes
    at: TwoNodes
    copy: int

    def to_json(self) -> dict[str, Any]:
        return _json("long-link", guest=plain(self.ends), host=plain(self.at), copy=self.copy)

    def words(self) -> tuple[str, ...]:
        link, at = "–".join(map(show, self.ends)), " and ".join(map(show, self.at))
        return (f"The guest link {link} is placed on {at}, which are {self._gap()}.",)

    def _gap(self) -> str:
        return "not linked"


@dataclass(frozen=True)
class LongLink(UnlinkedEnds):
    """The ends of a guest link are placed farther apart than the dilation allows."""

    link: int
    """Its place in `Placement.guest_links`."""
    distance: int | None
    """None if no path joins them."""

    def to_json(self) -> dict[str, Any]:
        return _json("long-link", guest=plain(self.ends), host=plain(self.at), distance=self.distance)

    def _gap(self) -> str:
        return "not connected" if self.distance is None else f"{self.distance} hops apart"


@dataclass(frozen=True)
class Congested(Counterexample):
    """Whatever paths are chosen for this map, some host link carries too many."""

    least: Bottleneck
    cause: str = "bottleneck"

    def to_json(self) -> dict[str, Any]:
        return _json(self.cause, lower_bound=self.least.bound)

    def words(self) -> tuple[str, ...]:
        return (self.least.reason,)


@dataclass(frozen=True)
class NoEmbedding(Counterexample):
    """No map at all meets the bounds."""

    bounds: Mapping[str, int | None]
    """The copies, dilation and congestion that were asked for."""
    cause: str
    reason: str
    nodes: Mapping[str, Any]
    """The nodes to blame, under "guest" or "host"."""

    def to_json(self) -> dict[str, Any]:
        return _json(self.cause, reason=self.reason, **self.nodes)

    def words(self) -> tuple[str, ...]:
        return (self.reason,)


@dataclass(frozen=True)
class NoPathBetween(Counterexample):
    """A path does not embed with its ends on these two host nodes."""

    failure: Counterexample
    ends: TwoNodes

    def to_json(self) -> dict[str, Any]:
        return {**self.failure.to_json(), "between": plain(self.ends)}

    def words(self) -> tuple[str, ...]:
        return self.failure.words()
