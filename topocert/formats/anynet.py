"""BookSim's anynet files. The network's nodes are the routers, and those that have a terminal send."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.algorithms.least_latency import LeastLatency
from topocert.formats.described import DescribedNetwork
from topocert.formats.text import bad_line, line_at, quoted, refuse_large
from topocert.verify.distance import distances_from
from topocert.verify.errors import InputError
from topocert.verify.links import NONE, Ints, Links
from topocert.verify.network import Network
from topocert.verify.routing import Routing
from topocert.verify.traffic import AllPairs, Traffic

MAX_ANYNET_BYTES = 2**26
_ITEM = re.compile(r"\s*(router|node)\s+([0-9]{1,9})(?:\s+([0-9]{1,9}))?(?:\s+|$)", re.IGNORECASE)


class Anynet(DescribedNetwork):
    buffers = "shared"
    latency: Ints
    terminals: dict[int, int]
    """The router of each of BookSim's nodes, by their numbers in the file."""
    quirks: tuple[str, ...]
    """What BookSim would make of the file, where that is not what it means."""

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        return {"min": self._min}

    def _min(self) -> Routing:
        routing = LeastLatency(self, self.latency)
        renumbered = any(node != router for node, router in self.terminals.items())
        routing.assumptions = (
            *["Numbers, here and in any flows, are those of routers, not of BookSim's nodes."] * renumbered,
            "A packet may take any virtual channel at each hop, as in BookSim, so one stands for them all.",
            *(f"The file is read as it was meant, but BookSim {quirk}." for quirk in self.quirks),
        )
        return routing

    def traffic(self, all_paths: bool) -> Traffic:
        if all_paths:
            return AllPairs(self)
        return AllPairs(self, np.array([self.number(router) for router in self.terminals.values()], np.int64))


def _items(path: Path, line: int, content: str) -> Iterator[tuple[str, int, int | None]]:
    offset = 0
    while offset < len(content):
        if not (item := _ITEM.match(content, offset)):
            raise bad_line(path, line, f"expected 'router N' or 'node N', not {quoted(content[offset:])}")
        if item[3] and not offset:
            raise bad_line(path, line, "a latency must follow the far end of a link")
        offset = item.end()
        yield item[1].lower(), int(item[2]), int(item[3]) if item[3] else None


def _typing_quirks(path: Path, text: str) -> Iterator[str]:
    raw = path.read_bytes().decode("latin-1") if path.is_file() else text
    for pattern, quirk in (
        (r"\A\xef\xbb\xbf", "aborts on the byte order mark"),
        (r"\t", "does not split words at the tab"),
        (r"#|//", "aborts on the comment"),
        (r"(?m)^[^#/\n]*[A-Z]", "aborts on the capital letter"),
        (r"(?m)^ *\r", "aborts on the carriage return"),
        (r"\d +\r", "reads the space before the carriage return as a latency of 0"),
    ):
        if found := re.search(pattern, raw):
            yield f"{quirk} on line {line_at(raw, found.start())}"


def read_anynet(path: Path, text: str) -> Anynet:
    refuse_large(path, len(text), MAX_ANYNET_BYTES)
    routers: set[int] = set()
    latency: dict[tuple[int, int], int] = {}
    terminals: dict[int, int] = {}
    heading_nodes: dict[int, int] = {}
    misread = []
    for line, content in enumerate(re.sub(r"(#|//).*", "", text).split("\n"), 1):
        if not content.strip():
            continue
        (kind, first, _), *others = _items(path, line, content.strip())
        routers.update(n for k, n, _ in [(kind, first, None), *others] if k == "router")
        if kind == "node":
            heading_nodes.setdefault(first, line)
        for other_kind, other, cycles in others:
            if kind == other_kind == "router":
                # As in BookSim, naming a link resets its latency, but not that of the way back.
                latency[first, other] = 1 if cycles is None else cycles
                latency.setdefault((other, first), 1)
                continue
            if kind == other_kind:
                raise bad_line(path, line, f"node {first} is linked to node {other}, not to a router")
            node, router = (first, other) if kind == "node" else (other, first)
            if terminals.setdefault(node, router) != router:
                raise bad_line(
                    path, line, f"node {node} is on router {terminals[node]} and on router {router}"
                )
            if cycles is not None:
                misread.append(f"takes the latency of node {node} on line {line} for that of another link")
    for node, line in heading_nodes.items():
        if node not in terminals:
            raise bad_line(path, line, f"node {node} has no router")
    if not terminals:
        raise bad_line(path, line_at(text, len(text.rstrip())), "the file ends without naming a node")
    addresses = sorted(routers)
    pairs = sorted(pair for pair in latency if pair[0] != pair[1])
    tail, head = np.searchsorted(addresses, np.array(pairs, np.int64).reshape(-1, 2)).T.copy()
    network = Anynet(str(path), addresses, Links(len(addresses), tail, head))
    network.latency, network.terminals = np.array([latency[pair] for pair in pairs], np.int64), terminals
    numbering = {
        "hangs on the gap in the routers' numbers": addresses[-1] >= len(addresses),
        "aborts on the gap in the nodes' numbers": max(terminals) >= len(terminals),
        "makes a router of each node that starts a line, and hangs": not routers.issuperset(heading_nodes),
        "hangs on a network that is not connected": not _is_connected(network),
    }
    network.quirks = (*_typing_quirks(path, text), *misread[:1], *(q for q, met in numbering.items() if met))
    return network


def _is_connected(network: Network) -> bool:
    return bool((distances_from(network.links, np.array([0])) != NONE).all())


def write_anynet(file: TextIO, network: Network) -> None:
    """Routers are numbered from 0 in node order. Each endpoint gets one terminal, unless it has its own."""
    links = network.links
    if not _is_connected(network):
        raise InputError(f"{network.name} is not connected, and BookSim would hang on it")
    cycles, homes = [1] * len(links), list(range(network.size))
    if isinstance(network, Anynet):
        cycles = network.latency.tolist()
        homes = [network.number(router) for _, router in sorted(network.terminals.items())]
    lines = [[f"router {router}"] for router in range(network.size)]
    for node, router in enumerate(homes):
        lines[router].append(f"node {node}")
    for tail, head, latency in zip(links.tail.tolist(), links.head.tolist(), cycles, strict=True):
        lines[tail].append(f"router {head}" + f" {latency}" * (latency != 1))
    file.writelines(" ".join(words) + "\n" for words in lines)
