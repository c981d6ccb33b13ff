"""Read a routing table from CSV. A row gives the `next` hop of a packet at `node` that is bound for `dst`."""

import copy
import re
from pathlib import Path
from typing import get_args

import numpy as np

from topocert.algorithms.routing.table import ANY, TableHeaders, TableRouting, TablesByClass
from topocert.formats.addresses import parse_header
from topocert.formats.cells import Cells, heading, is_about
from topocert.formats.node_names import NodeNames, plainly
from topocert.formats.tables.rows import read_rows
from topocert.formats.text import MAX_TABLE_BYTES, bad_line, quoted, read_text
from topocert.verify.graphs.links import NONE, Flags, Ints, Links, spans
from topocert.verify.headers import WANTED, Headers
from topocert.verify.network import Network, show
from topocert.verify.routing import EJECTED, MAX_VCS, Choice, Routing, States
from topocert.verify.runtime.alarm import interrupt_at_time_limit

HEADINGS = {
    "node": ("router", "switch", "current", "current node"),
    "dst": ("dest", "destination"),
    "next": ("next hop", "next node"),
    "src": ("source",),
    "prev": ("previous", "prev node", "previous node", "prev hop", "previous hop"),
    "vc": ("in vc", "vc in"),
    "next_vc": ("out vc", "vc out"),
    "port": ("out port",),
    "prev_port": (),
    "choice": (),
    "header": (),
    "next_header": (),
    "message": ("class",),
}
COSTS = ("cost", "metric", "distance", "hops", "hop", "count", "latency")
"""Words for what a route costs. Such a column can matter only where there are routes to choose from."""


class _Table:
    """The rows of a file, on their way to becoming a routing."""

    def __init__(self, path: Path, network: Network) -> None:
        self.network, self.links, self.names = network, network.links, NodeNames(network)
        text, required = read_text(path, MAX_TABLE_BYTES), [("node", "dst", "next")]
        self.header, cells = read_rows(path, text, HEADINGS, required, self.names, harmless=COSTS)
        self.columns = self.header.columns
        self.header.refuse_blank(cells, "dst")
        node = self.names.column(cells, self.columns["node"], "node")
        dst = self.names.column(cells, self.columns["dst"], "dst", ANY)
        self.cells, self.node, self.dst = cells, node, dst
        self.notes: list[str] = []
        self.headers = Headers(str(path)) if self.has("header") or self.has("next_header") else None
        if self.headers is None:
            self.refuse_hops_after_arrival(cells.take(node == dst), node[node == dst])
            self.cells, self.node, self.dst = cells.take(node != dst), node[node != dst], dst[node != dst]
        else:
            # A table's keys are made for the headers that are known by then.
            self.headers.number(0)
            for title in ("header", "next_header"):
                self.header_numbers(title)

    def only(self, rows: Flags) -> "_Table":
        some = copy.copy(self)
        some.cells, some.node, some.dst = self.cells.take(rows), self.node[rows], self.dst[rows]
        return some

    def says(self, word: str) -> Flags:
        """The rows that have this word in place of a next node, in a table with headers."""
        if self.headers is None:
            return np.zeros(len(self.cells), bool)
        rows: Flags = self.cells.read(self.columns["next"], lambda text: heading(text) == word) == 1
        if self.names(word):
            self.cells.refuse(
                rows, lambda _: f"next is {word}, which is also the name of a node. Rename that"
            )
        return rows

    def header_numbers(self, title: str) -> Ints:
        def number(text: str) -> int:
            assert self.headers is not None
            if text.strip() in ("", "*"):
                return ANY
            return NONE if (header := parse_header(text)) is None else self.headers.number(header)

        if title not in self.columns:
            return np.full(len(self.cells), ANY)
        numbers = self.cells.read(self.columns[title], number)
        self.cells.refuse(
            numbers == NONE, lambda row: f"{title} is {quoted(self.text(row, title))}, not {WANTED}"
        )
        return numbers

    def first_headers(self) -> Routing:
        """These rows all say start."""
        written = self.header_numbers("next_header")
        self.cells.refuse(written == ANY, lambda _: "next is start, so next_header must give the header")
        for title in self.columns.keys() & {"src", "prev", "vc", "header", "next_vc", "port", "prev_port"}:
            filled = self.cells.read(self.columns[title], lambda text: text.strip() not in ("", "*")) == 1
            self.cells.refuse(filled, lambda _: "next is start, so give only node, dst and next_header")
        return TableRouting(
            self.network, str(self.cells.path), States(self.node, self.dst, None, None, None), written
        )

    def by_class(self) -> Routing:
        unnamed = self.cells.read(self.columns["message"], lambda text: text.strip() in ("", "*")) == 1
        self.cells.refuse(unnamed, lambda _: "this row names no message. Write a row for each class")
        names: dict[str, int] = {}
        of = self.cells.read(self.columns["message"], lambda text: names.setdefault(text.strip(), len(names)))
        used = {name: of == number for name, number in names.items() if (of == number).any()}
        routing = TablesByClass({name: self.only(rows).routing() for name, rows in used.items()})
        routing.choice = self.choice()
        return routing

    def refuse_hops_after_arrival(self, cells: Cells, node: Ints) -> None:
        """A packet stops where it arrives. Its row may say local, - or a filler that all such rows share."""
        head = cells.read_together(self.columns["next"], self.names.numbers)
        if len(set(node.tolist())) < 2 or (head != head[0]).any():
            cells.refuse(
                (head != NONE) & (head != node),
                lambda _: "node is dst, so the packet has arrived, but next sends it on. Leave next blank",
            )

    def has(self, title: str) -> bool:
        return title in self.columns and bool(self.cells.codes[:, self.columns[title]].any())

    def text(self, row: int, title: str) -> str:
        return self.cells.text(row, self.columns[title]).strip()

    def nodes(self, title: str) -> Ints | None:
        return self.names.column(self.cells, self.columns[title], title, ANY) if self.has(title) else None

    def channels(self, title: str) -> Ints | None:
        if not self.has(title):
            return None
        vcs = self.cells.read(self.columns[title], _virtual_channel)
        wanted = f"a whole number from 0 to {MAX_VCS - 1}"
        self.cells.refuse(
            vcs == NONE, lambda row: f"{title} is {quoted(self.text(row, title))}, not {wanted}"
        )
        return vcs

    def links_between(self, tail: Ints, head: Ints, title: str) -> tuple[Ints, Ints]:
        """The first link that each row may mean, or NONE, and how many it may mean. `title` names the ports."""
        links = self.links
        first = np.where((tail < 0) | (head < 0), NONE, links.find(tail.clip(0), head.clip(0)))
        counts = np.where(first == NONE, 1, _parallel(links)[first] if links.has_parallel else 1)
        if not self.has(title):
            return first, counts
        if links.ports is None:
            self.refuse_second_ports(first, title)
            return first, counts
        ports = list(map(str, links.ports.tolist()))
        code = {port: place for place, port in enumerate(dict.fromkeys(ports))} | {"": ANY, "*": ANY}
        wanted = self.cells.read(self.columns[title], lambda text: code.get(text.strip(), NONE))
        named = np.flatnonzero((wanted != ANY) & (first != NONE))
        row, link = named.repeat(counts[named]), spans(first[named], counts[named])
        right = np.array([code[port] for port in ports])[link] == wanted[row]
        missing: Flags = np.zeros(len(first), bool)
        missing[named], missing[row[right]] = True, False

        def complaint(row: int) -> str:
            ends = " to ".join(show(self.network.address(end[row])) for end in (tail, head))
            there = " or ".join(ports[first[row] : first[row] + counts[row]])
            return f"{title} is {quoted(self.text(row, title))}, but the port from {ends} is {there}"

        self.cells.refuse(missing, complaint)
        first[row[right]], counts[named] = link[right], 1
        return first, counts

    def refuse_second_ports(self, link: Ints, title: str) -> None:
        """Where the network names no ports, two names for one link show parallel links that it lacks."""
        code = {"": ANY, "*": ANY}
        port = self.cells.read(
            self.columns[title], lambda text: code.setdefault(plainly(text.strip()), len(code))
        )
        named, kept = (port != ANY) & (link != NONE), np.full(len(self.links) + 1, ANY)
        kept[link[named][::-1]] = port[named][::-1]
        self.cells.refuse(
            named & (kept[link] != port),
            lambda row: (
                f"{title} is {quoted(self.text(row, title))}, and an earlier row has another between the same "
                f"nodes, but {self.network.name} has only one link there"
            ),
        )

    def virtual_channels(self, link: Ints) -> tuple[Ints | None, Ints | None]:
        vc, next_vc = self.channels("vc"), self.channels("next_vc")
        if next_vc is None:
            if vc is not None:
                self.cells.refuse(
                    vc > 0,
                    lambda row: (
                        f"vc is {vc[row]}, but packets start on 0 and no next_vc moves them. If this is the "
                        "virtual channel of the hop, call the column next_vc; if not, add that column"
                    ),
                )
            return None, None
        unclear = (next_vc == ANY) & (link != NONE) & (True if vc is None else vc != 0)
        if next_vc.max() > 0:
            starred = self.cells.read(self.columns["next_vc"], lambda text: text.strip() == "*") == 1
            unclear |= starred & (link != NONE)
        self.cells.refuse(unclear, lambda _: "next_vc must be a number. Give a row for each one allowed")
        if vc is not None:
            self.refuse_unused_channels(vc, next_vc.clip(0))
        return vc, next_vc.clip(0)

    def refuse_unused_channels(self, vc: Ints, next_vc: Ints) -> None:
        """Rows for a virtual channel that no packet gets to are meant for packets that would go unchecked."""
        leads = np.zeros((MAX_VCS, MAX_VCS), bool)
        leads[vc.clip(0), next_vc] = True
        used = np.arange(MAX_VCS) == 0
        while (fresh := leads[used].any(axis=0) & ~used).any():
            used |= fresh
        self.cells.refuse(
            ~used[vc.clip(0)],
            lambda row: (
                f"vc is {vc[row]}, but packets start on 0 and no next_vc brings them there. If they may start "
                f"on {vc[row]}, add rows with vc 0 and the node itself as prev; if not, remove this row"
            ),
        )

    def ways_in(self) -> tuple[Ints, Ints | None]:
        """The rows, each once for every link by which its packet may have come, and those links."""
        rows = np.arange(len(self.cells))
        prev = self.nodes("prev")
        if self.has("prev_port"):
            # To pass over the port would merge rows for different packets into choices.
            named = (
                self.cells.read(self.columns["prev_port"], lambda text: text.strip() not in ("", "*")) == 1
            )
            self.cells.refuse(
                named & (True if prev is None else prev == ANY),
                lambda _: "prev_port is a port of the node prev, which this row must name",
            )
        if prev is None:
            return rows, None
        first, counts = self.links_between(prev, self.node, "prev_port")
        unlinked = (first == NONE) & (prev != ANY) & (prev != self.node)
        if (self.dst == ANY).any():
            # Without a default route, the packets that such a row was meant for show up as undelivered.
            self.cells.refuse(
                unlinked,
                lambda row: f"prev is {quoted(self.text(row, 'prev'))}, but no link leads from there to node",
            )
        counts[unlinked] = 0
        return rows.repeat(counts), spans(np.where(prev == ANY, ANY, first), counts)

    def routing(self) -> TableRouting:
        starts = self.says("start")
        if starts.all():
            raise self.cells.error(0, "next is start in every such row, so no packet is routed")
        if self.headers is None:
            return self.routing_from(None)
        read, written = self.header_numbers("header"), self.header_numbers("next_header")
        # Rows for a header that no packet gets are meant for packets that would go unchecked.
        self.cells.refuse(
            ~np.isin(read, np.append(written, (ANY, self.headers.number(0)))),
            lambda row: (
                f"header is {quoted(self.text(row, 'header'))}, but no next_header gives a packet that. If they "
                "may start with it, add rows whose next is start; if not, remove this row"
            ),
        )
        return self.only(~starts).routing_from(self.only(starts).first_headers())

    def routing_from(self, first_headers: Routing | None) -> TableRouting:
        head = self.cells.read_together(self.columns["next"], self.names.numbers)
        if (head == NONE).all() and self.has("next") and not self.says("eject").any():
            row = int(self.cells.codes[:, self.columns["next"]].nonzero()[0][0])
            why = self.names.complaint(self.text(row, "next"))
            raise self.cells.error(row, f"next must name a node, not a port or a direction. {why}")
        link, parallel = self.links_between(self.node, head, "port")
        if (parallel > 1).any():
            self.notes.append("A row that names no port takes the first of its parallel links.")
        (vc, next_vc), (rows, via) = self.virtual_channels(link), self.ways_in()
        states = States(self.node, self.dst, self.nodes("src"), None, vc).take(rows)._replace(via=via)
        headers = None
        if self.headers and first_headers:
            link[self.says("eject")] = EJECTED
            states = states._replace(header=self.header_numbers("header")[rows])
            headers = TableHeaders(self.headers, self.header_numbers("next_header")[rows], first_headers)
        strays = {}
        for place in np.flatnonzero(link[rows] == NONE).tolist():
            to, text = head[rows[place]], self.text(rows[place], "next")
            strays[place] = self.network.address(to) if to != NONE else text or None
        name, vcs = str(self.cells.path), None if next_vc is None else next_vc[rows]
        routing = TableRouting(self.network, name, states, link[rows], vcs, strays, headers)
        self.refuse_ambiguity(routing, rows)
        routing.choice = self.choice()
        routing.assumptions = (*self.notes, *self.reading())
        return routing

    def refuse_ambiguity(self, routing: TableRouting, rows: Ints) -> None:
        for pair in routing.overlaps():
            earlier, later = sorted(rows[list(pair)])
            raise self.cells.error(
                later,
                f"a blank or * matches anything, so this row and line {self.cells.lines[earlier]} apply to "
                "the same packets, and one may be meant to override the other. Write the cases out; at "
                "injection, prev is the node itself and vc is 0",
            )
        for pair in routing.rivals():
            # A router may use only the cheaper row. As choices, they would give escapes that do not exist.
            for title in self.costs():
                earlier, later = sorted(rows[list(pair)])
                raise self.cells.error(
                    later,
                    f"this row and line {self.cells.lines[earlier]} give one state two hops, and the column "
                    f"{title} may rank them. Remove it if they are choices, or keep only the rows that are used",
                )

    def costs(self) -> list[str]:
        titles = (self.header.cells[p] for p in self.header.filled_others(self.cells))
        return [quoted(title) for title in titles if is_about(title, COSTS)]

    def choice(self) -> Choice | None:
        if not self.has("choice"):
            return None
        words = {word: place for place, word in enumerate(get_args(Choice))}
        choice = self.cells.read(self.columns["choice"], lambda text: words.get(heading(text), NONE))
        wrong = (choice == NONE) | (choice != choice[0])
        self.cells.refuse(
            wrong, lambda _: "choice must be adaptive in every row, or oblivious in every row, or port"
        )
        stated: Choice = get_args(Choice)[choice[0]]
        return stated

    def reading(self) -> list[str]:
        """What a reader of the verdict should know about how the table was understood."""
        notes = [f"The column {title} has no bearing on routes." for title in self.costs()]
        if (self.dst == ANY).any():
            return [*notes, "A row whose dst is * applies only where no other row does."]
        unrouted = np.flatnonzero(np.bincount(self.dst, minlength=self.network.size) == 0)
        if len(unrouted):
            shown = ", ".join(show(self.network.address(node)) for node in unrouted[:5])
            shown += f" and {len(unrouted) - 5:,} more" * (len(unrouted) > 5)
            notes.append(
                f"No row has the dst {shown}, so a packet bound there, if any is sent, is undelivered. "
                "Every endpoint is a destination, unless the flows leave it out."
            )
        return notes


def _virtual_channel(text: str) -> int:
    if text.strip() in ("", "*"):
        return ANY
    match = re.fullmatch(r"\s*(?:vc)?([0-9]{1,9})(?:\.0+)?\s*", text, re.IGNORECASE)
    return int(match[1]) if match and int(match[1]) < MAX_VCS else NONE


def _parallel(links: Links) -> Ints:
    """For the first of the links from one node to another, how many there are."""
    return np.bincount(links.find(links.tail, links.head), minlength=len(links))


@interrupt_at_time_limit()
def read_routing_table(path: Path, network: Network) -> Routing:
    """A state without a row offers no hop, and a `next` that is no neighbour is a hop over no link."""
    table = _Table(path, network)
    if not len(table.cells):
        raise bad_line(path, table.header.line, "node is dst in every row, so no packet is routed")
    return table.by_class() if table.has("message") else table.routing()
