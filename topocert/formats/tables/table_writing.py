"""Write the table of a routing as CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from topocert.formats.node_names import csv_cell, distinct_names
from topocert.formats.output import PathLike, writing_text
from topocert.formats.text import MAX_TABLE_BYTES
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.state_graph import StateGraph
from topocert.verify.graphs.links import NONE, Ints, distinct, offsets
from topocert.verify.messages import ByMessage, Messages
from topocert.verify.routing import EJECTED, MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.traffic import AllPairs, Flows, Traffic

_START = -3
"""In place of a link: the row gives a header that a packet may start with."""


def _reachable_rows(routing: Routing, traffic: Traffic) -> dict[str, Ints]:
    """The columns of the table: numbers of nodes, of links for `next` and `prev`, and of virtual channels."""
    own, targets = type(traffic) in (AllPairs, Flows), traffic.target(traffic.destinations)
    if len(distinct(targets)) < len(targets) or ("src" in routing.reads and not own):
        raise InputError(
            f"the routing on {routing.network.name} reads service levels or several addresses for one node, "
            "which a table of nodes cannot hold"
        )

    def rows(graph: StateGraph) -> dict[str, Ints]:
        states, offers = graph.asked
        node, dst, src, via, vc, header = states.take(owner := offers.rows)
        columns = {"node": node, "dst": traffic.target(dst), "next": offers.link, "next_vc": offers.vcs}
        columns["place"] = np.arange(len(node)) - offsets(owner, len(states.node))[owner]
        read = {"src": src, "prev": via, "vc": vc, "header": header, "next_header": offers.header}
        found: dict[str, Any] = {t: c.astype(np.int32) for t, c in (columns | read).items() if c is not None}
        if states.header is None:
            return found
        first = {"node": states.node, "dst": states.dst, "next_header": states.header}
        blank = {"next": _START, "place": 0}
        starts = {
            t: first[t][: graph.injected] if t in first else np.full(graph.injected, blank.get(t, NONE))
            for t in found
        }
        return {title: np.append(starts[title], column).astype(np.int32) for title, column in found.items()}

    # No row is shorter than this, and a longer file could not be read back.
    most, what = MAX_TABLE_BYTES // 16, f"the table of {routing.name} has at least {{}} rows"
    refuse_above(most, traffic.count, what, "Try a smaller network.")
    parts, count = [], 0
    for part in Exploration(routing, traffic).each(rows, "Listing the table"):
        parts.append(part)
        refuse_above(most, count := count + len(part["node"]), what, "Try a smaller network.")
    order = np.argsort(np.concatenate([part["node"] for part in parts]), kind="stable")
    return {title: np.concatenate([part[title] for part in parts])[order] for title in parts[0]}


def write_routing_table(path: PathLike, routing: Routing, traffic: Traffic | None = None) -> int:
    """Write a row for each hop in each state that the traffic can reach. Give the number of rows.

    A hop over no link has a blank `next`.
    """
    if isinstance(traffic, Messages):
        routing, traffic = routing.given if isinstance(routing, ByMessage) else routing, traffic.pairs
    if "message" in routing.reads:
        raise InputError(
            f"{routing.name} reads `message`, so it has a table for each class, and those are not written"
        )
    network, links = routing.network, routing.network.links
    rows = _reachable_rows(routing, traffic or AllPairs(network))
    # The last entries of these serve _START, EJECTED and NONE.
    names, special = [*distinct_names(network, csv_cell), "start", "eject", ""], [_START, EJECTED, NONE]
    numerals, node = [*map(str, range(MAX_VCS)), ""], rows["node"]
    head, tail = np.append(links.head, special), np.append(links.tail, special)
    # Each column is a list of texts, and for each row the place of its text in that list.
    columns: dict[str, tuple[Sequence[str], Ints]] = {
        "node": (names, node),
        "dst": (names, rows["dst"]),
        "next": (names, head[rows["next"]]),
    }
    if "src" in rows:
        columns["src"] = names, rows["src"]
    if "prev" in rows:
        columns["prev"] = (
            names,
            np.where((rows["prev"] == NONE) & (rows["next"] != _START), node, tail[rows["prev"]]),
        )
    if "vc" in rows:
        columns["vc"] = numerals, rows["vc"]
    if "vc" in rows or (rows["next_vc"] > 0).any():
        columns["next_vc"] = numerals, rows["next_vc"]
    if "header" in rows:
        headers = [
            *(f'"{value}"' if isinstance(value, tuple) else str(value) for value in routing.headers.values),
            "",
        ]
        columns |= {title: (headers, rows[title]) for title in ("header", "next_header")}
    if links.ports is not None and links.has_parallel:
        ports = [*map(csv_cell, links.ports.tolist()), "", "", ""]
        columns |= {t: (ports, rows[of]) for t, of in (("port", "next"), ("prev_port", "prev")) if of in rows}
    if routing.choice and rows["place"].any():
        columns["choice"] = [routing.choice], np.zeros_like(node)
    with writing_text(path) as file:
        file.write(",".join(columns) + "\n")
        cells = [np.array(texts, object)[places] for texts, places in columns.values()]
        file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))
    return len(node)
