"""A machine that is given by costs and not by links: the leaves of a tree, as in Scotch's `tleaf` target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from topocert.verify.embedding.failures import LongLink
from topocert.verify.embedding.measure import bounds_in_words, expansion
from topocert.verify.graphs.links import Ints, total
from topocert.verify.network import Address, Network, is_integer
from topocert.verify.placement import Placement
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError


class TreeLeaves(Network):
    """Level i, from the root, has `children[i]` below each node, at the cost `costs[i]`. Leaves count from the left.

    The distance between two leaves adds the cost of each level at which they have different ancestors, once.
    """

    def __init__(self, name: str, children: Sequence[int], costs: Sequence[int]) -> None:
        self.name, self.size, self._levels = (
            name,
            math.prod(children),
            list(zip(children, costs, strict=True)),
        )

    def __contains__(self, address: Any) -> bool:
        return is_integer(address) and bool(0 <= address < self.size)

    def address(self, number: int) -> Address:
        return int(number)

    def number(self, address: Address) -> int:
        return int(address)

    def neighbours(self, address: Address) -> NoReturn:
        self._list_links()

    def _list_links(self) -> NoReturn:
        raise InputError(
            f"{self.name} is a tleaf target, which gives the costs between processors and no links. "
            "It serves only as the host of `score`. For anything else, give the machine's graph"
        )

    def distances(self, source: Ints, target: Ints) -> Ints:
        found = np.zeros(len(source), np.int64)
        for children, cost in reversed(self._levels):
            found[source != target] += cost
            source, target = source // children, target // children
        return found


@dataclass(frozen=True)
class CostlyLink(LongLink):
    def _gap(self) -> str:
        return f"apart by a cost of {self.distance}"


def check_costs(placement: Placement, dilation: int | None) -> tuple[Result, Ints]:
    """Measure the map and decide a bound on the greatest cost. Also gives each guest link's cost, copy after copy."""
    guest, host, images = placement.guest, placement.host, placement.images
    assert isinstance(host, TreeLeaves) and images.min() >= 0 and images.max() < host.size
    tail, head = placement.guest_links
    source, target = images[:, tail].ravel(), images[:, head].ravel()
    cost = host.distances(source, target)
    facts = {
        "dilation": int(cost.max(initial=0)),
        "expansion": expansion(guest, host),
        "copies": placement.copies,
        "load": int(np.unique(images, return_counts=True)[1].max()),
        "dilation_sum": total(cost),
        "mean_dilation": total(cost) / max(len(cost), 1),
    }
    claim = f"{placement.name} places {guest.name} in {host.name}{bounds_in_words(dilation, None)}"
    note = "Dilation here is the tree's cost, not a number of hops. With no links, there is no congestion."
    result = Result(claim, Verdict.HOLDS, facts=facts, details=(note,))
    if dilation is None or facts["dilation"] <= dilation:
        return result, cost
    copy, link = divmod(worst := int(cost.argmax()), len(tail))
    ends, at = (
        (guest.address(tail[link]), guest.address(head[link])),
        (int(source[worst]), int(target[worst])),
    )
    failure = CostlyLink(ends, at, copy, link, int(cost[worst]))
    return replace(result, verdict=Verdict.REFUTED, failure=failure, reason=failure.words()[0]), cost
