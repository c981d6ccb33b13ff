"""From the evidence of a result to the JSON that checker.py reads. docs/certificates.md gives the format."""

from dataclasses import asdict
from functools import singledispatch
from itertools import pairwise
from typing import Any

import numpy as np

from topocert.algorithms.families import is_built_in
from topocert.certificates.subject import routing_subject
from topocert.verify.certificates.listing import describe_network, limit_items
from topocert.verify.checker import Embedding, TooLong, format_for
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.paths import DeliveryEvidence, completed
from topocert.verify.delivery.state_graph import Route
from topocert.verify.embedding.failures import Congested, LongLink
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.embedding.obstacles import Obstacle
from topocert.verify.network import Network
from topocert.verify.result import Result
from topocert.verify.routing import MAX_VCS

Parts = tuple[dict[str, Any], dict[str, Any], dict[str, Any]]
"""The claim, the subject and the witness."""


def certificate_of(result: Result) -> dict[str, Any] | None:
    """None if the verdict rests on something that the checker cannot confirm."""
    found = parts(result.evidence)
    if found is None:
        return None
    claim, subject, witness = found
    return {
        "format": format_for(claim, subject),
        "claim": claim,
        "verdict": result.verdict.value,
        "subject": subject,
        "witness": witness,
    }


@singledispatch
def parts(evidence: object) -> Parts | None:
    return None


def _packet(route: Route) -> dict[str, Any]:
    hops = [[*channel, *route.headers[step + 1 : step + 2]] for step, channel in enumerate(route.channels)]
    return {
        "flow": list(route.flow),
        **({"header": route.headers[0]} if route.headers else {}),
        "route": hops,
    }


@parts.register
def _delivery(evidence: DeliveryEvidence) -> Parts:
    claim = {"property": "delivery", "minimal": evidence.minimal}
    exploration, failure = evidence.exploration, evidence.failure
    if failure is None:
        return claim, routing_subject(exploration), {}
    route = completed(exploration, failure.route) if failure.cause == "detour" else failure.route
    return claim, routing_subject(exploration, [route]), {"undelivered": _packet(route)}


@parts.register
def _deadlock(evidence: DeadlockEvidence) -> Parts | None:
    model = {key: value for key, value in asdict(evidence.model).items() if key != "unstated"}
    claim, exploration = {"property": "deadlock-freedom", **model}, evidence.exploration
    if deadlock := evidence.deadlock:
        packets = [
            {
                **_packet(packet.route),
                "holds": packet.length,
                **({"sends": _packet(packet.sends)} if packet.sends else {}),
            }
            for packet in deadlock.packets
        ]
        routes = [route for packet in deadlock.packets for route in (packet.route, packet.sends) if route]
        subject = routing_subject(exploration, routes)
        return claim, subject, {"packets": packets, "moves": list(deadlock.moves)}
    heights = evidence.escapes if evidence.rank is None else evidence.rank
    if evidence.dependencies is None or heights is None:
        return None
    rank = np.stack((*np.divmod(evidence.dependencies.resources, MAX_VCS), heights), axis=1)
    return claim, routing_subject(exploration), {"rank": rank.tolist()}


def embedding_parts(
    kind: str, guest: Network, host: Network, copies: int, dilation: int | None, congestion: int | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and subject of a certificate about a "map" or an "embedding"."""
    two_way = not (guest.directed or host.directed)
    claim = {"property": kind, "copies": copies, "dilation": dilation, "congestion": congestion}
    return claim, {
        "guest": describe_network(guest, is_built_in(guest)),
        "host": describe_network(host, is_built_in(host)),
        "two_way": two_way,
    }


@parts.register
def _embedding(evidence: EmbeddingEvidence) -> Parts | None:
    placement, paths = evidence.placement, evidence.paths
    if evidence.pins:  # A certificate has no place for them.
        return None
    limit_items(placement.images.size, "placed nodes")
    given = not evidence.one_to_one
    bounds = evidence.dilation, evidence.congestion
    claim, subject = embedding_parts(
        "map" if given else "embedding", placement.guest, placement.host, placement.copies, *bounds
    )
    witness: dict[str, Any] = {}
    (subject if given else witness)["map"] = placement.images.tolist()
    if evidence.failure:
        # That one placement fails does not refute that there is another.
        return (claim, subject, _overloaded(evidence)) if given else None
    if paths is None and evidence.distance is not None and evidence.distance.max() > 1:
        return None
    witness["paths"] = None
    if paths is not None:
        limit_items(len(paths.nodes) // 2, "steps of paths")
        nodes, start = paths.nodes.tolist(), paths.start.tolist()
        witness["paths"] = [nodes[first + 1 : last - 1] for first, last in pairwise(start)]
    return claim, subject, witness


@parts.register
def _obstacle(evidence: Obstacle) -> Parts | None:
    asked = evidence.question
    claim, subject = embedding_parts(
        "embedding", asked.guest, asked.host, asked.copies, asked.dilation, asked.congestion
    )
    witness = {key: np.asarray(value).tolist() for key, value in evidence.witness.items()}
    if witness["reason"] == "part":
        try:
            Embedding(claim, subject).check_impossible(witness)
        except TooLong:
            return None
    return claim, subject, witness


def _overloaded(evidence: EmbeddingEvidence) -> dict[str, Any]:
    placement, distance, failure = evidence.placement, evidence.distance, evidence.failure
    assert distance is not None
    tail, head = placement.guest_links
    if isinstance(failure, LongLink):
        return {
            "links": [int(np.count_nonzero(distance[: failure.copy * len(tail) + failure.link]))],
            "narrow": [],
        }
    assert isinstance(failure, Congested)
    links, found = placement.host.links, failure.least
    narrow, chosen = np.ones(len(links), bool), np.ones(np.count_nonzero(distance), bool)
    source, target = (placement.images[:, end].ravel()[distance != 0] for end in (tail, head))
    for end, node in ((links.tail, found.tail), (links.head, found.head)):
        if node is not None:
            narrow &= end == node
            chosen &= (source == node) | (target == node)
    pairs = np.stack((links.tail[narrow], links.head[narrow]), axis=1)
    return {"links": np.flatnonzero(chosen).tolist(), "narrow": pairs.tolist()}
