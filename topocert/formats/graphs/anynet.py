"""BookSim's anynet files. The network's nodes are the routers, and those that have a terminal send."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.algorithms.networks.pieces import pieces
from topocert.algorithms.routing.least_latency import LeastLatency
from topocert.formats.graphs.listing import write_adjacency
from topocert.formats.text import bad_line, counted, line_at, quoted
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.graphs.links import NONE, Ints, Links, distinct
from topocert.verify.network import Network
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import AllPairs, Traffic

_ITEM = r"(?:router|node) ++[0-9]{1,9}\b *+"
_LINE = re.compile(rf" *+(?>{_ITEM}(?>{_ITEM}(?>[0-9]{{1,9}}\b *+)?+)*+)?+", re.IGNORECASE | re.ASCII)
_ROUTER, _NODE, _LINE_END = -1, -2, -3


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


def _as_numbers(path: Path, text: str) -> Ints:
    """The file's numbers, with negative ones for its words and for a line end before and after each line."""
    text = re.sub(r"[^\S \n]", " ", re.sub(r"//.*", "", re.sub(r"#.*", "", text))) + "\n"
    good = re.match(rf"(?>{_LINE.pattern}\n)*+{_LINE.pattern}", text, _LINE.flags)
    if good and good.end() < len(text):
        rest = text[good.end() : text.index("\n", good.end())]
        what = f"expected 'router N' or 'node N', not {quoted(rest)}"
        hint = ". One latency may follow the far end of a link" * rest[:1].isdigit()
        raise bad_line(path, line_at(text, good.end()), what + hint)
    text = f"\n{text}".lower().replace("router", str(_ROUTER)).replace("node", str(_NODE))
    return np.fromstring(text.replace("\n", f" {_LINE_END} "), np.int64, sep=" ")


def _links(size: int, tail: Ints, head: Ints, cycles: Ints) -> tuple[Links, Ints]:
    """As in BookSim, the last naming of a link gives its latency, but not that of the way back."""
    keys = np.append(tail * size + head, head * size + tail)
    named = distinct(keys[np.tile(tail != head, 2)])
    last = np.full(len(named), NONE)
    np.maximum.at(last, np.searchsorted(named, keys[: len(tail)][tail != head]), np.flatnonzero(tail != head))
    return Links(size, *np.divmod(named, size)), np.append(cycles, 1)[last]


def _typing_quirks(path: Path, text: str) -> Iterator[str]:
    raw = path.read_bytes() if path.is_file() else text.encode()
    if not raw.translate(None, b"router node 0123456789\n"):
        return
    for pattern, quirk in (
        (r"\A\xef\xbb\xbf", "aborts on the byte order mark"),
        (r"\t", "does not split words at the tab"),
        (r"#|//", "aborts on the comment"),
        (r"(?m)^[^#/\n]*[A-Z]", "aborts on the capital letter"),
        (r"(?m)^ *\r", "aborts on the carriage return"),
        (r"\d +\r", "reads the space before the carriage return as a latency of 0"),
    ):
        if found := re.search(pattern.encode(), raw):
            line = raw.count(b"\n", 0, found.start()) + 1
            yield f"{quirk} on line {line}"


def read(path: Path, text: str) -> Anynet:
    values = _as_numbers(path, text)
    at = np.flatnonzero((values == _ROUTER) | (values == _NODE))
    # For each item, such as `router 3 10`. The first on a line is linked to the others.
    is_router, number, cycles = values[at] == _ROUTER, values[at + 1], values[at + 2]
    line, is_first = np.cumsum(values == _LINE_END)[at], values[at - 1] == _LINE_END
    first = np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
    between_routers = ~is_first & is_router & is_router[first]

    terminals: dict[int, int] = {}
    attached = np.flatnonzero(~is_first & ~between_routers)
    for item in attached[~is_router[attached] & ~is_router[first[attached]]][:1]:
        what = f"node {number[first[item]]} is linked to node {number[item]}, not to a router"
        raise bad_line(path, line[item], what)
    ends = number[attached], number[first[attached]]
    nodes, homes = np.where(is_router[attached], ends[::-1], ends).tolist()
    for item, node, router in zip(attached.tolist(), nodes, homes, strict=True):
        if terminals.setdefault(node, router) != router:
            raise bad_line(
                path, line[item], f"node {node} is on router {terminals[node]} and on router {router}"
            )
    leading = np.flatnonzero(is_first & ~is_router)
    for item in leading[~np.isin(number[leading], nodes)][:1]:
        raise bad_line(path, line[item], f"node {number[item]} has no router")
    if not terminals:
        raise bad_line(path, line_at(text, len(text.rstrip())), "the file ends without naming a node")

    routers = distinct(number[is_router])
    tail, head = (np.searchsorted(routers, end[between_routers]) for end in (number[first], number))
    links, latency = _links(len(routers), tail, head, np.where(cycles < 0, 1, cycles)[between_routers])
    network = Anynet(str(path), routers.tolist(), links)
    network.latency, network.terminals = latency, terminals
    said = [f"the nodes are its routers, {len(set(terminals.values())):,} of them with a terminal"]
    if loops := int((tail == head).sum()):
        said.append(f"{counted(loops, 'loop')} left out")
    network.reading = "; ".join(said)
    misread = [
        f"takes the latency of node {nodes[place]} on line {line[attached[place]]} for that of another link"
        for place in np.flatnonzero(cycles[attached] >= 0)[:1]
    ]
    numbering = {
        "aborts on a latency of 0": (latency == 0).any(),
        "hangs on the gap in the routers' numbers": routers[-1] >= len(routers),
        "aborts on the gap in the nodes' numbers": max(terminals) >= len(terminals),
        "makes a router of each node that starts a line, and hangs": not np.isin(
            number[leading], routers
        ).all(),
        "hangs on a network that is not connected": pieces(links).any(),
    }
    network.quirks = (*_typing_quirks(path, text), *misread, *(q for q, met in numbering.items() if met))
    return network


def write(file: TextIO, network: Network) -> None:
    """Routers are numbered from 0 in node order. Each endpoint gets one terminal, unless it has its own."""
    links = network.links
    if pieces(links).any():
        raise InputError(f"{network.name} is not connected, and BookSim would hang on it")
    routers, homes = [f" router {router}" for router in range(network.size)], list(range(network.size))
    items = np.array(routers, object)[links.head]
    if isinstance(network, Anynet):
        homes = [network.number(router) for _, router in sorted(network.terminals.items())]
        for link in np.flatnonzero(network.latency != 1):
            items[link] += f" {network.latency[link]}"
    lines = [router.lstrip() for router in routers]
    for node, router in enumerate(homes):
        lines[router] += f" node {node}"
    write_adjacency(file, lines, items.tolist(), links.start[:-1], links.start[1:])
