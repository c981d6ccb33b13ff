"""Measure a placement, and decide bounds on its dilation and congestion, by looking at every guest link."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from topocert.verify.counterexample import Counterexample
from topocert.verify.delivery.replay import show_path
from topocert.verify.embedding.congestion import Bottleneck, achieved, bottleneck
from topocert.verify.embedding.failures import Collision, Congested, LongLink, Outside
from topocert.verify.embedding.pair_distance import host_distances
from topocert.verify.graphs.links import NONE, Flags, Ints, total
from topocert.verify.network import MAX_LINKS, Address, FormulaNetwork, Network, plain, show
from topocert.verify.placement import Demand, PathFinder, Paths, Placement
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked
from topocert.verify.runtime.threads import in_order

CHUNK = 2**15
REPORTED_NODES = 100_000
"""Paths with more nodes than this, in all, are left to the certificate."""


@dataclass(frozen=True, eq=False)
class EmbeddingEvidence:
    """A placement as it was checked, from which its certificate and its picture are made."""

    placement: Placement
    one_to_one: bool
    dilation: int | None
    congestion: int | None
    """The bounds that are claimed."""
    paths: Paths | None = None
    """For the guest links whose ends are apart, copy after copy. None if each is one host link."""
    distance: Ints | None = None
    """The hops of every guest link, copy after copy. None if each is one host link."""
    failure: Counterexample | None = None
    pins: tuple[tuple[int, int], ...] = ()
    """Those that are claimed, as in `Question`."""


def embedding_claim(guest: str, host: str, copies: int, dilation: int | None, congestion: int | None) -> str:
    what = f"{guest} embeds" if copies == 1 else f"{copies} disjoint copies of {guest} embed"
    return f"{what} in {host}{bounds_in_words(dilation, congestion)}"


def bounds_in_words(dilation: int | None, congestion: int | None) -> str:
    bounds = {"dilation": dilation, "congestion": congestion}
    given = [f"{name} at most {bound}" for name, bound in bounds.items() if bound is not None]
    return f" with {' and '.join(given)}" if given else ""


def expansion(guest: Network, host: Network) -> float:
    """Host nodes for each guest node."""
    whole, rest = divmod(host.size, guest.size)
    return whole if rest == 0 or whole > 2**53 else host.size / guest.size


def check_embedding(
    placement: Placement,
    dilation: int | None = None,
    congestion: int | None = None,
    *,
    one_to_one: bool = True,
    find_paths: PathFinder | None = None,
    jobs: int | None = None,
) -> Result:
    """Decide the bounds that are given, for this placement. A refutation says nothing of other placements."""
    guest, host, images = placement.guest, placement.host, placement.images
    if not images.size:
        raise InputError("there is nothing to check: no copy of the guest is placed")
    claim = f"{placement.name} places {guest.name} in {host.name}{' one-to-one' * one_to_one}"
    claim += bounds_in_words(dilation, congestion)
    evidence = EmbeddingEvidence(placement, one_to_one, dilation, congestion)
    facts: dict[str, Any] = {"dilation": None, "congestion": None, "expansion": expansion(guest, host)}
    facts["copies"] = placement.copies
    assumptions: list[str] = []

    def refuted(failure: Counterexample) -> Result:
        return Result(
            claim,
            Verdict.REFUTED,
            assumptions=tuple(assumptions),
            facts=facts,
            failure=failure,
            reason=failure.words()[0],
            evidence=None if isinstance(failure, Outside) else replace(evidence, failure=failure),
        )

    if images.min() < 0 or images.max() >= host.size:
        first = np.flatnonzero((images < 0) | (images >= host.size))[0]
        return refuted(Outside(guest.address(first % guest.size)))
    facts["load"], crowded = _load(images.ravel(), host.size)
    if one_to_one and facts["load"] > 1:
        copies, nodes = np.argwhere(images == crowded)[:2].T.tolist()
        sharing = guest.address(nodes[0]), guest.address(nodes[1])
        return refuted(Collision(sharing, tuple(copies), host.address(crowded)))

    tail, head = placement.guest_links
    on_link = _on_links(placement, jobs)
    if (
        on_link.all()
        and (facts["load"] == 1 or not on_link.size)
        and (isinstance(guest, FormulaNetwork) or not guest.links.has_parallel)
    ):
        # Different guest links then have different pairs of ends, so they lie on different host links.
        most = int(on_link.size > 0)
        facts |= {"dilation": most, "congestion": most, "dilation_sum": on_link.size, "mean_dilation": most}
        if all(bound is None or bound >= most for bound in (dilation, congestion)):
            return Result(claim, Verdict.HOLDS, facts=facts, evidence=evidence)

    source, target = images[:, tail].ravel(), images[:, head].ravel()
    distance, apart = on_link.astype(np.int64), source != target
    if (far := apart & ~on_link).any():
        distance[far] = host_distances(host, source[far], target[far], assumptions)
    evidence = replace(evidence, distance=distance)
    disconnected = bool((distance == NONE).any())
    worst = int(distance.argmin() if disconnected else distance.argmax())
    if not disconnected:
        facts |= {"dilation": int(distance[worst]), "dilation_sum": total(distance)}
        facts |= {"mean_dilation": float(distance.mean())}
    too_long = disconnected or (dilation is not None and distance[worst] > dilation)
    demand = Demand(
        host, placement.two_way, source[apart], target[apart], distance[apart], dilation, congestion
    )
    if too_long:
        demand = demand._replace(longest=None)
    details: tuple[str, ...] = ()
    least = bottleneck(demand) if apart.any() and not disconnected else Bottleneck(0, "")
    if not apart.any():
        facts["congestion"] = 0
    elif not disconnected and facts["dilation_sum"] <= MAX_LINKS and (find_paths or not far.any()):
        paths = find_paths(demand) if find_paths else _direct(demand)
        facts["dilation"], facts["congestion"] = achieved(demand, paths)
        facts["congestion_lower_bound"] = least.bound
        hops = distance.copy()
        hops[apart] = np.diff(paths.start) - 1  # A detour is longer than the distance.
        facts |= {"dilation_sum": total(hops), "mean_dilation": float(hops.mean())}
        evidence = replace(evidence, paths=paths, distance=hops)
        details = _report_paths(placement, paths, np.flatnonzero(apart), facts)
    if too_long:
        copy, link = divmod(worst, len(tail))
        ends = guest.address(tail[link]), guest.address(head[link])
        at = host.address(source[worst]), host.address(target[worst])
        return refuted(LongLink(ends, at, copy, link, None if disconnected else int(distance[worst])))
    if congestion is not None and least.bound > congestion:
        return refuted(Congested(least))
    common: dict[str, Any] = {"assumptions": tuple(assumptions), "facts": facts, "details": details}
    if congestion is not None and (facts["congestion"] is None or facts["congestion"] > congestion):
        best = (
            "They are too many to list"
            if facts["congestion"] is None
            else f"The best found have {facts['congestion']}"
        )
        reason = f"Congestion depends on the paths. {best}, and only {least.bound} is proved necessary."
        return Result(claim, Verdict.UNKNOWN, reason=reason, **common)
    return Result(claim, Verdict.HOLDS, evidence=evidence, **common)


def _load(images: Ints, host_size: int) -> tuple[int, int]:
    """The most guest nodes on one host node, and that node."""
    if host_size <= 16 * len(images):
        used = np.zeros(host_size, bool)
        used[images] = True
        if np.count_nonzero(used) == len(images):
            return 1, int(images[0])
    nodes, counts = np.unique(images, return_counts=True)
    return int(counts.max()), int(nodes[counts.argmax()])


def _on_links(placement: Placement, jobs: int | None) -> Flags:
    """For each guest link, copy after copy, whether it lies on a host link."""
    (tail, head), images = placement.guest_links, placement.images
    copies_at_once = max(1, CHUNK // max(len(tail), 1))
    chunks = [
        (images[copy : copy + copies_at_once], slice(first, first + CHUNK))
        for copy in range(0, len(images), copies_at_once)
        for first in range(0, len(tail), CHUNK)
    ]

    def check(chunk: tuple[Ints, slice]) -> Flags:
        rows, links = chunk
        return placement.host.linked_in_bulk(*(rows.take(end[links], axis=1).ravel() for end in (tail, head)))

    found = tracked(
        in_order(check, chunks, jobs if len(chunks) > 1 else 1), len(chunks), "Checking guest links"
    )
    return np.concatenate([np.empty(0, bool), *found])


def _direct(demand: Demand) -> Paths:
    return Paths(
        np.arange(len(demand.source) + 1) * 2, np.stack((demand.source, demand.target), axis=1).ravel()
    )


def _report_paths(placement: Placement, paths: Paths, links: Ints, facts: dict[str, Any]) -> tuple[str, ...]:
    """Add the paths of more than one hop to the facts, and give the first few as text."""
    long, (tail, head) = np.flatnonzero(np.diff(paths.start) > 2), placement.guest_links

    def described(numbers: Ints, form: Callable[[Address], Any]) -> Iterator[tuple[list[Any], list[Any]]]:
        guest, host = (
            cache(lambda node, net=net: form(net.address(node))) for net in (placement.guest, placement.host)
        )
        for link, first, last in zip(
            links[numbers] % len(tail), paths.start[numbers], paths.start[numbers + 1], strict=True
        ):
            yield [guest(tail[link]), guest(head[link])], list(map(host, paths.nodes[first:last].tolist()))

    if 0 < np.diff(paths.start)[long].sum() <= REPORTED_NODES:
        facts["paths"] = [{"guest": ends, "path": path} for ends, path in described(long, plain)]
    lines = [f"{'–'.join(ends)} takes {show_path(path)}" for ends, path in described(long[:5], show)]
    if len(long) > 5:
        where = "--json" if "paths" in facts else "--certificate"
        lines.append(f"… and {len(long) - 5} more long links, which {where} lists")
    return tuple(lines)
