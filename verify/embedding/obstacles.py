"""The question whether a guest embeds, and the ways to answer no by counting nodes, degrees and distances."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from topocert.verify.embedding.failures import NoEmbedding
from topocert.verify.embedding.measure import embedding_claim
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import NONE, Ints, Links, distinct
from topocert.verify.network import Network, plain, show
from topocert.verify.placement import listable
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import check_time

MAX_COUNTED_LINKS = 2**22
MAX_MEASURED_NODES = 2**12
"""Up to this size, the distance between every two nodes is taken."""


@dataclass(frozen=True)
class Question:
    """Do so many disjoint copies of the guest fit the host, within these bounds?"""

    guest: Network
    host: Network
    copies: int = 1
    dilation: int | None = 1
    congestion: int | None = 1
    """None is no bound."""
    pins: tuple[tuple[int, int], ...] = ()
    """Guest nodes of the first copy, each with the host node that it must be placed on, by number."""

    @property
    def claim(self) -> str:
        return self.claim_about(self.guest.name)

    def claim_about(self, guest: str) -> str:
        """The claim, with the guest under this name."""
        pins = [
            f"{show(self.guest.address(node))} on {show(self.host.address(at))}" for node, at in self.pins
        ]
        claim = embedding_claim(guest, self.host.name, self.copies, self.dilation, self.congestion)
        return f"{claim}, with {' and '.join(pins)}" if pins else claim

    @property
    def bounds(self) -> dict[str, int | None]:
        return {"copies": self.copies, "dilation": self.dilation, "congestion": self.congestion}

    def with_bound(self, name: str, value: int) -> "Question":
        return replace(self, **{name: value})  # type: ignore[arg-type]

    @property
    def most_copies(self) -> int:
        """As many as the host has nodes for."""
        return self.host.size // self.guest.size

    @property
    def nodes(self) -> int:
        return self.copies * self.guest.size

    @property
    def two_way(self) -> bool:
        return not (self.guest.directed or self.host.directed)

    @property
    def hops(self) -> int | None:
        """The dilation, or 1 if each host node holds a guest node whose links leave no room to pass through."""
        if self.dilation == 1 or not self.congestion or self.nodes != self.host.size:
            return self.dilation
        if not (countable(self.guest) and countable(self.host)):
            return self.dilation
        spare = self.congestion * int(self.host.links.degree.max()) - int(self.guest.links.degree.min())
        return 1 if spare <= self.two_way else self.dilation

    def refuted(
        self,
        cause: str,
        reason: str,
        witness: Mapping[str, Any] | None = None,
        method: str = "counting",
        assumptions: tuple[str, ...] = (),
        **shown: Any,
    ) -> Result:
        """The answer no. `witness` is what the standalone checker needs to confirm it, where it can."""
        if cause not in ("size", "degrees") and self.hops != self.dilation:
            reason = f"{reason.rstrip('.')}. Longer paths are no help: no host node has links to spare for one to pass."
        return Result(
            self.claim,
            Verdict.REFUTED,
            method=method,
            assumptions=assumptions,
            failure=NoEmbedding(self.bounds, cause, reason, shown),
            reason=reason,
            headline=f"it is false that {self.claim}",
            evidence=None if witness is None or self.pins else Obstacle(self, {"reason": cause, **witness}),
        )


@dataclass(frozen=True, eq=False)
class Obstacle:
    """Why there is no embedding, in the form that a certificate needs."""

    question: Question
    witness: Mapping[str, Any]


def countable(network: Network) -> bool:
    """Whether the network's links are few enough to list and count."""
    return listable(network, MAX_COUNTED_LINKS)


def names(network: Network, numbers: Any, most: int = 12) -> str:
    rest = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return ", ".join(show(network.address(number)) for number in numbers[:most]) + rest


def addresses(network: Network, numbers: Any) -> list[Any]:
    return [plain(network.address(number)) for number in numbers[:1000]]


def too_large(question: Question) -> Result | None:
    if question.nodes <= question.host.size:
        return None
    return question.refuted(
        "size", f"It needs {question.nodes} nodes, and the host has {question.host.size}.", {}
    )


def find_obstacle(question: Question) -> Result | None:
    """A refutation that needs no search, if there is one."""
    if (found := too_large(question)) is not None or not (
        countable(question.guest) and countable(question.host)
    ):
        return found
    return next((found for look in (_degrees, _parity, _crowding) for found in look(question)), None)


def _shortage(question: Question, wanted: Ints, room: Ints) -> tuple[int, int, int] | None:
    """The greatest k that more guest nodes want than host nodes have room for, and how many each are."""
    falling = np.repeat(np.sort(wanted)[::-1], question.copies)
    short = np.flatnonzero(falling > np.sort(room)[::-1][: len(falling)])
    if not len(short):
        return None
    k = int(falling[short[0]])
    return k, int(np.count_nonzero(falling >= k)), int(np.count_nonzero(room >= k))


def _short_of(
    question: Question, cause: str, wanted: Ints, room: Ints, want: str, have: str, **witness: int
) -> Iterator[Result]:
    """Say the shortage, and name whichever are fewer: the guest nodes that want k, or the host nodes that lack it."""
    if (shortage := _shortage(question, wanted, room)) is None:
        return
    k, wanting, having = shortage
    reason = f"Guest nodes {want.format(k)}: {wanting}. Host nodes {have.format(k)}: {having}. "
    lacking, needy = np.flatnonzero(room < k), np.flatnonzero(wanted >= k)
    if having and len(lacking) <= len(needy):
        reason += f"The host falls short at {names(question.host, lacking)}."
        yield question.refuted(cause, reason, witness, host=addresses(question.host, lacking))
    else:
        reason += f"The guest needs it at {names(question.guest, needy, 4)}."
        yield question.refuted(cause, reason, witness, guest=addresses(question.guest, needy))


def _degrees(question: Question) -> Iterator[Result]:
    wanted, congestion = question.guest.links.degree, question.congestion
    if congestion is not None:
        room = question.host.links.degree * min(congestion, len(question.guest.links))
        want = f"of {'' if question.two_way else 'out-'}degree {{}} or more"
        have = want if congestion == 1 else f"that can carry {{}} links at congestion {congestion}"
        yield from _short_of(question, "degrees", wanted, room, want, have)


def _crowding(question: Question) -> Iterator[Result]:
    guest, host, hops = question.guest.links, question.host.links, question.hops
    if np.count_nonzero(_linked_to(host)[1] >= guest.size - 1) >= question.nodes:
        return  # Enough host nodes have room for the whole guest among their neighbours.
    if max(guest.size, host.size) <= MAX_MEASURED_NODES:
        wanted, room = _within(guest), _within(host)
    elif hops == 1:
        wanted, room = _linked_to(guest), _linked_to(host)
    else:
        return
    measured = max(guest.size, host.size) <= MAX_MEASURED_NODES
    for radius in range(1, len(wanted) if measured else 2):
        check_time()
        reach = radius * (hops or host.size)
        want = f"with {{}} or more others within distance {radius}"
        have = f"with as many within distance {reach}" if hops else "that as many can reach"
        have_room = room[min(reach, len(room) - 1)]
        yield from _short_of(question, "crowding", wanted[radius], have_room, want, have, radius=radius)


def _linked_to(links: Links) -> Ints:
    """The first two rows of `_within`."""
    heads = distinct(links.head * links.size + links.tail) // links.size
    return np.stack((np.zeros(links.size, np.int64), np.bincount(heads, minlength=links.size)))


def _within(links: Links) -> Ints:
    """For each distance up to the greatest, and each node, how many others reach it within that."""
    distance = distances_from(links.turned_round, np.arange(links.size))
    width = int(distance.max()) + 2
    counts = np.stack([np.bincount(row + 1, minlength=width) for row in distance], axis=1)
    return np.asarray(np.cumsum(counts[1:], axis=0) - 1)


def sides(links: Links) -> Ints | None:
    """0 or 1 for each node, so that every link changes side. None if that cannot be done."""
    # Node u on side s is 2u + s. Join what must go together, and each group ends up named by its least member.
    tail = np.concatenate((2 * links.tail, 2 * links.tail + 1))
    head = np.concatenate((2 * links.head + 1, 2 * links.head))
    group = np.arange(2 * links.size)
    while len(tail):
        check_time()
        np.minimum.at(group, np.maximum(tail, head), np.minimum(tail, head))
        while not np.array_equal(above := group[group], group):
            group = above
        tail, head = group[tail], group[head]
        tail, head = tail[tail != head], head[tail != head]
    side = (group[::2] > group[1::2]).astype(np.int64)
    return side if (side[links.tail] != side[links.head]).all() else None


def _parity(question: Question) -> Iterator[Result]:
    guest, links = question.guest, question.guest.links
    if question.hops != 1 or (side := sides(question.host.links)) is None:
        return
    left, unseen = int(side.sum()), links.degree > 0
    right = len(side) - left
    for _ in range(MAX_COUNTED_LINKS // guest.size):
        if not unseen.any():
            return
        check_time()
        node = int(unseen.argmax())
        depth = distances_from(links.turned_round, np.array([node]))[0]
        inside = depth != NONE
        unseen &= ~inside
        witness = {"side": np.flatnonzero(side), "node": node}
        tails, heads = depth[links.tail], depth[links.head]
        odd = np.flatnonzero((tails != NONE) & (heads != NONE) & (tails % 2 == heads % 2))
        if len(odd):
            cycle = _cycle(links, depth, int(odd[tails[odd].argmin()]))
            reason = f"The host is bipartite, and the guest has a cycle of odd length {len(cycle)}: "
            reason += f"{names(guest, cycle)}."
            yield question.refuted("parity", reason, witness, guest=addresses(guest, cycle))
        total, some = int(inside.sum()), int((depth[inside] % 2).sum())
        turned = np.arange(question.copies + 1)
        on_left = turned * some + (question.copies - turned) * (total - some)
        if ((on_left > left) | (question.copies * total - on_left > right)).all():
            what = "the guest" if total == guest.size else f"the guest around {names(guest, [node])}"
            reason = (
                f"Both are bipartite. The colour classes of {what} have {max(some, total - some)} and "
                f"{min(some, total - some)} nodes{' in each copy' * (question.copies > 1)}, and those of the "
                f"host have {max(left, right)} and {min(left, right)}."
            )
            yield question.refuted("parity", reason, witness)


def _cycle(links: Links, depth: Any, link: int) -> list[int]:
    """Go down from both ends of the link until the two ways meet."""
    one, other = [int(links.tail[link])], [int(links.head[link])]
    while one[-1] != other[-1]:
        way = one if depth[one[-1]] >= depth[other[-1]] else other
        ahead = links.head[links.start[way[-1]] : links.start[way[-1] + 1]]
        way.append(int(ahead[(depth[ahead] == depth[way[-1]] - 1).argmax()]))
    return one[::-1] + other[:-1]
