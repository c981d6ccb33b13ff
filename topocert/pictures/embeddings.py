"""What the picture of an embedding shows."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from topocert.algorithms.family import traits
from topocert.pictures.layouts import is_flat
from topocert.pictures.scene import COLOURS, VERMILION, Key, Scene, Stroke, Style, colour
from topocert.verify.embedding.failures import Collision, Congested, LongLink
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.graphs.links import Ints
from topocert.verify.network import Address, Network, show

MAX_NODES = 4096
"""Guest nodes that are drawn, over all copies."""
MAX_LABELLED = 256
"""The same, where the picture says nothing without its labels."""
MAX_LINKS = 8192
MAX_COPIES = 16
EXCERPT_NODES = 64
"""Of a guest that is too large, this many nodes are drawn."""
SMALL_HOST = 16
"""Up to this size, a guest can be followed by eye in any host."""


def show_embedding(scene: Scene, evidence: EmbeddingEvidence) -> None:
    placement = evidence.placement
    guest, host, (tail, head) = placement.guest, placement.host, placement.guest_links
    fault, first, start = evidence.failure, 0, 0
    if isinstance(fault, Collision):
        first, start = fault.copies[0], guest.number(fault.nodes[0])
    elif isinstance(fault, LongLink):
        first, start = fault.copy, guest.number(fault.ends[0])
    direct = evidence.distance is None and not fault
    as_guest = direct and not is_flat(host) and host.size > SMALL_HOST
    # A fault is lost among thousands of sound links.
    room = MAX_LABELLED if as_guest or fault else MAX_NODES
    whole = guest.size <= room and len(tail) <= MAX_LINKS
    nodes = np.arange(guest.size) if whole else _near(guest, start)
    fit = max(1, min(room // len(nodes), MAX_LINKS // max(len(tail), 1) if whole else MAX_COPIES, MAX_COPIES))
    copies = range(placement.copies) if placement.copies <= fit else range(first, placement.copies)[:fit]
    links = np.flatnonzero(np.isin(tail, nodes) & np.isin(head, nodes))[:MAX_LINKS]
    if isinstance(fault, LongLink):
        links = np.union1d(links, [fault.link])
    is_path = traits(guest).is_line and not traits(guest).wraps
    style: Style = "arrow" if is_path or not placement.two_way else "line"
    path_of, stretched = _paths(evidence), 0
    residents: dict[Address, list[str]] = {}
    images = [[host.address(number) for number in placement.images[copy, nodes]] for copy in copies]
    for copy, places in zip(copies, images, strict=True):
        tint = colour(copy)
        for node, place in zip(nodes.tolist(), places, strict=True):
            scene.tints[place] = tint
            residents.setdefault(place, []).append(show(guest.address(node)).strip("()"))
        for link in links.tolist():
            path = path_of(copy, link)
            if isinstance(fault, LongLink) and (copy, link) == (fault.copy, fault.link):
                look: Style = "stray" if path is None else "arrow"
                ends = [placement.images[copy, end[link]] for end in (tail, head)]
                hops = pairwise(map(host.address, path or ends))
                scene.strokes += [Stroke(u, v, VERMILION, look) for u, v in hops]
            elif path:
                is_long = len(path) > 2 and placement.copies == 1
                shade = COLOURS[2 + stretched % (len(COLOURS) - 2)] if is_long else tint
                scene.strokes += [Stroke(u, v, shade, style) for u, v in pairwise(map(host.address, path))]
                stretched += len(path) > 2
        if copy - copies[0] < len(COLOURS):
            name = guest.name if placement.copies == 1 else f"copy {copy + 1} of {guest.name}"
            scene.legend.append(Key(name, tint, style))
    if stretched and placement.copies == 1:
        scene.legend.append(Key("other colours: each guest link that takes several hops", COLOURS[2], style))
    if as_guest:
        scene.shaped_like = guest, list(map(guest.address, nodes.tolist())), images
        scene.legend.append(Key("Labels are addresses in the host, whose other links are left out."))
    elif direct and whole and is_path:
        scene.marks = {places[0]: colour(copy) for copy, places in zip(copies, images, strict=True)}
        scene.legend.append(Key("its first node", colour(first)))
    else:
        scene.notes = {place: _few(names) for place, names in residents.items()}
        scene.about_notes = "In bold: the guest node that is placed there."
    if not whole:
        scene.legend.append(Key(f"{len(nodes):,} of the guest's {guest.size:,} nodes are drawn."))
    if len(copies) < placement.copies:
        scene.legend.append(Key(f"Drawn: {len(copies):,} of the {placement.copies:,} copies."))
    if isinstance(fault, Congested):
        crowded = [end for end in (fault.least.tail, fault.least.head) if end is not None]
        scene.marks |= {host.address(end): VERMILION for end in crowded}
    elif isinstance(fault, Collision):
        scene.marks[fault.at] = VERMILION
    elif isinstance(fault, LongLink):
        scene.legend.append(
            Key("the link that is too long", VERMILION, "arrow" if evidence.paths else "stray")
        )
        scene.marks |= dict.fromkeys(fault.at, VERMILION)


def show_misplaced(scene: Scene, found: Mapping[str, Any], find: Callable[[Any], Address]) -> None:
    """The fault that a solver found in a map, which was never listed."""
    if "host" in found:
        one = find(found["host"])
        places = [one] if one is not None or not isinstance(found["host"], list) else map(find, found["host"])
        scene.marks = {place: VERMILION for place in places if place is not None}
        if len(scene.marks) == 2 and found.get("cause") == "long-link":
            tail, head = scene.marks
            scene.strokes.append(Stroke(tail, head, VERMILION, "stray"))


def _few(names: list[str]) -> str:
    return "; ".join(names) if len(names) <= 2 else f"{names[0]} +{len(names) - 1}"


def _near(guest: Network, start: int) -> Ints:
    """Some guest nodes that are near this one."""
    if traits(guest).is_line:
        return np.arange(start, start + EXCERPT_NODES) % guest.size
    links, nodes = guest.links, [start]
    for node in nodes:
        heads = links.head[links.start[node] : links.start[node + 1]][:EXCERPT_NODES].tolist()
        nodes += [head for head in dict.fromkeys(heads) if head not in nodes][: EXCERPT_NODES - len(nodes)]
    return np.array(nodes)


def _paths(evidence: EmbeddingEvidence) -> Callable[[int, int], list[int] | None]:
    """The host numbers along a guest link of a copy, or None if it has no path."""
    images, (tail, head) = evidence.placement.images, evidence.placement.guest_links
    paths, distance = evidence.paths, evidence.distance
    row = None if paths is None else np.cumsum(images[:, tail] != images[:, head]) - 1

    def path_of(copy: int, link: int) -> list[int] | None:
        ends, place = [int(images[copy, tail[link]]), int(images[copy, head[link]])], copy * len(tail) + link
        if ends[0] == ends[1]:
            return ends[:1]
        if paths is not None and row is not None:
            return list(paths.nodes[paths.start[row[place]] : paths.start[row[place] + 1]].tolist())
        if distance is None and evidence.failure:  # A collision stops the check before any link is looked at.
            host = evidence.placement.host
            return ends if host.linked(*map(host.address, ends)) else None
        return ends if distance is None or distance[place] == 1 else None

    return path_of
