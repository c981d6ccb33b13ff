"""Flows as CSV: who sends to whom."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from topocert.algorithms.routing.table import ANY
from topocert.formats.cells import Cells, Header, heading
from topocert.formats.chips.noxim import is_noxim_traffic, read_noxim_traffic
from topocert.formats.node_names import NodeNames
from topocert.formats.tables.rates import NAMES, RATES, SIZES, TIMES, read_rates
from topocert.formats.tables.rows import read_rows
from topocert.formats.text import MAX_TABLE_BYTES, bad_line, quoted, read_text
from topocert.verify.graphs.links import spans
from topocert.verify.messages import CausedFlows, NamedFlow
from topocert.verify.network import Network
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.traffic import AllPairs, Flows, Traffic

HEADINGS = {
    "src": ("source", "from"),
    "dst": ("dest", "destination", "target", "to"),
    "endpoint": ("endpoints",),
    "causes": ("cause", "triggers"),
    "class": ("message", "message class"),
}
HARMLESS = [*NAMES, *RATES, *SIZES, *TIMES]
"""Words for what a flow is called, how much it sends and when. A verdict covers any amounts at any times."""


def _is_filled(header: Header, cells: Cells, title: str) -> bool:
    return title in header.columns and bool(cells.codes[:, header.columns[title]].any())


def _named_flows(path: Path, header: Header, cells: Cells, src: list[int], dst: list[int]) -> list[NamedFlow]:
    """A flow with no class is a class of its own."""
    titles = [heading(title) for title in header.cells]
    named = [
        titles.index(title) for title in map(heading, ("name", "flow", "flow name", "id")) if title in titles
    ]
    if _is_filled(header, cells, "causes") and not named:
        raise bad_line(path, header.line, "the column causes names flows, so there must be a column name")

    def column(place: int | None) -> list[str]:
        return ["" if place is None else cells.text(row, place).strip() for row in range(len(cells))]

    classes, causes = column(header.columns.get("class")), column(header.columns.get("causes"))
    if any(classes):
        cells.refuse(np.array(classes) == "", lambda _: "class is blank. Give every flow one, or none")
    names = [
        name or message for name, message in zip(column(named[0] if named else None), classes, strict=True)
    ]
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows.setdefault(name, []).append(row)

    def caused(row: int) -> Iterator[int]:
        text = causes[row]
        for name in [text] if text in rows else re.findall(r"[^\s,;|]+", "" if text == "-" else text):
            if len(rows.get(name, ())) != 1:
                how_many = "several flows have" if name in rows else "no flow has"
                raise cells.error(row, f"causes is {quoted(name)}, but {how_many} that name")
            if src[rows[name][0]] != dst[row]:
                raise cells.error(row, f"this flow causes {quoted(name)}, which does not start where it ends")
            yield rows[name][0]

    cells.refuse(np.array([not name for name in names]), lambda _: "the name is blank")
    return [
        NamedFlow(name, src[row], dst[row], classes[row] or name, tuple(sorted(set(caused(row)))))
        for row, name in enumerate(names)
    ]


@interrupt_at_time_limit()
def read_flows(path: Path, network: Network, with_rates: bool = False) -> Traffic:
    """The columns src,dst, where * is every node; or one column, endpoint, for all pairs of those.

    With a column causes or class, the flows are messages. That has no bearing on their rates.
    """
    names = NodeNames(network)
    text = read_text(path, MAX_TABLE_BYTES)
    if is_noxim_traffic(text, network):
        return read_noxim_traffic(path, text, network, with_rates)
    header, cells = read_rows(path, text, HEADINGS, [("src", "dst"), ("endpoint",)], names, harmless=HARMLESS)
    size, rates = network.links.size, read_rates(header, cells) if with_rates else None
    if "endpoint" in header.columns:
        if len(header.columns) > 1:
            raise bad_line(path, header.line, "give the columns src,dst or the column endpoint, not both")
        if rates is not None:
            raise bad_line(path, header.line, "rates go with the columns src,dst, and not with endpoint")
        return AllPairs(network, names.column(cells, header.columns["endpoint"], "endpoint"))
    if header.end and all(map(names, titles := [header.cells[p] for p in header.columns.values()])):
        what = f"{quoted(','.join(titles))} could be the header or a flow, as nodes have these names"
        raise bad_line(path, header.line, f"{what}. Use other headings: src,dst or from,to or source,target")
    for title in ("src", "dst"):
        header.refuse_blank(cells, title)
    src, dst = (names.column(cells, header.columns[title], title, ANY) for title in ("src", "dst"))
    if not with_rates and any(_is_filled(header, cells, title) for title in ("causes", "class")):
        cells.refuse(
            (src == ANY) | (dst == ANY), lambda _: "with causes or classes, write each flow out, with no *"
        )
        cells.refuse(src == dst, lambda _: "src is dst, so this flow takes no channel. Leave it out")
        return CausedFlows(network, _named_flows(path, header, cells, src.tolist(), dst.tolist()))
    if (everywhere := (src == ANY) & (dst == ANY)).any():
        if rates is not None or (with_rates and len(cells) > 1):
            cells.refuse(
                everywhere, lambda _: "*,* cannot be weighed. Write a row for each source, such as 0,*"
            )
        return AllPairs(network)
    counts = np.where((src == ANY) | (dst == ANY), size, 1)
    refuse_above(2**27, int(counts.sum()), f"{path} has {{}} flows", "List the endpoints instead.")
    every = spans(np.zeros_like(counts), counts)
    src, dst = (np.where(end == ANY, every, end) for end in (src.repeat(counts), dst.repeat(counts)))
    if (src == dst).all():
        raise cells.error(0, "no flow leaves its node, so there is nothing to check")
    return Flows(network, src, dst, rates=None if rates is None else rates.repeat(counts))
