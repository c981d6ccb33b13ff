"""Measure a placement, and decide bounds on its dilation and congestion, by looking at every guest link."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from topocert.verify.delivery.replay import show_path
from topocert.verify.embedding.congestion import Bottleneck, achieved, bottleneck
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
    placement: Placement
    one_to_one: bool
    dilation: int | None
    congestion: int | None
    """The bounds that are claimed."""
    paths: Paths | None = None
    """For the guest links whose ends are apart, copy after copy. None if each is one host link."""
    distance: Ints | None = None
    """The hops of every guest link, copy after copy. None if each is one host link."""
    fault: tuple[str, Any] | None = None
    """("collision", two places in the flattened images), ("long-link", (copy, link)) or ("bottleneck", one)."""


def embedding_claim(
    guest: Network, host: Network, copies: int, dilation: int | None, congestion: int | None
) -> str:
    what = f"{guest.name} embeds" if copies == 1 else f"{copies} disjoint copies of {guest.name} embed"
    return f"{what} in {host.name}{_bounds(dilation, congestion)}"


def _bounds(dilation: int | None, congestion: int | None) -> str:
    bounds = {"dilation": dilation, "congestion": congestion}
    given = [f"{name} at most {bound}" for name, bound in bounds.items() if bound is not None]
    return f" with {' and '.join(given)}" if given else ""


def expansion(guest: Network, host: Network) -> float:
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
    claim += _bounds(dilation, congestion)
    evidence = EmbeddingEvidence(placement, one_to_one, dilation, congestion)
    facts: dict[str, Any] = {"dilation": None, "congestion": None, "expansion": expansion(guest, host)}
    facts["copies"] = placement.copies
    assumptions: list[str] = []

    def refuted(story: str, fault: tuple[str, Any] | None, **found: Any) -> Result:
        return Result(
            claim,
            Verdict.REFUTED,
            assumptions=tuple(assumptions),
            facts=facts,
            counterexample={"kind": "embedding", "cause": fault[0] if fault else "outside", **found},
            reason=story,
            evidence=fault and replace(evidence, fault=fault),
        )

    if images.min() < 0 or images.max() >= host.size:
        node = guest.address(np.flatnonzero((images < 0) | (images >= host.size))[0] % guest.size)
        return refuted(f"{show(node)} is placed outside the host.", None, guest=[plain(node)])
    facts["load"], crowded = _load(images.ravel(), host.size)
    if one_to_one and facts["load"] > 1:
        places = np.flatnonzero(images.ravel() == crowded)[:2].tolist()
        (first, second), at = (guest.address(place % guest.size) for place in places), host.address(crowded)
        story = f"{show(first)} and {show(second)} are both placed on {show(at)}."
        copies = [place // guest.size for place in places]
        return refuted(
            story, ("collision", places), guest=plain((first, second)), host=plain(at), copies=copies
        )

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
    cut_off = bool((distance == NONE).any())
    worst = int(distance.argmin() if cut_off else distance.argmax())
    if not cut_off:
        facts |= {"dilation": int(distance[worst]), "dilation_sum": total(distance)}
        facts |= {"mean_dilation": float(distance.mean())}
    too_long = cut_off or (dilation is not None and distance[worst] > dilation)
    demand = Demand(
        host, placement.two_way, source[apart], target[apart], distance[apart], dilation, congestion
    )
    if too_long:
        demand = demand._replace(longest=None)
    details: tuple[str, ...] = ()
    least = bottleneck(demand) if apart.any() and not cut_off else Bottleneck(0, "")
    if not apart.any():
        facts["congestion"] = 0
    elif not cut_off and facts["dilation_sum"] <= MAX_LINKS and (find_paths or not far.any()):
        paths = find_paths(demand) if find_paths else _direct(demand)
        facts["dilation"], facts["congestion"] = achieved(demand, paths)
        facts["congestion_lower_bound"] = least.bound
        hops = distance.copy()
        hops[apart] = np.diff(paths.start) - 1  # A detour is longer than the distance.
        facts |= {"dilation_sum": total(hops), "mean_dilation": float(hops.mean())}
        evidence = replace(evidence, paths=paths, distance=hops)
        details = _report_paths(placement, paths, np.flatnonzero(apart), facts)
    if too_long:
        link = worst % len(tail)
        ends = guest.address(tail[link]), guest.address(head[link])
        at = host.address(source[worst]), host.address(target[worst])
        gap = "which are not connected" if cut_off else f"which are {distance[worst]} hops apart"
        story = (
            f"The guest link {'–'.join(map(show, ends))} is placed on {' and '.join(map(show, at))}, {gap}."
        )
        found = {
            "guest": plain(ends),
            "host": plain(at),
            "distance": None if cut_off else int(distance[worst]),
        }
        return refuted(story, ("long-link", divmod(worst, len(tail))), **found)
    if congestion is not None and least.bound > congestion:
        return refuted(least.reason, ("bottleneck", least), lower_bound=least.bound)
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
