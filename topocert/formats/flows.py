"""Flows as CSV: who sends to whom."""

from pathlib import Path

import numpy as np

from topocert.algorithms.table_routing import ANY
from topocert.formats.cells import read_rows
from topocert.formats.node_names import NodeNames
from topocert.formats.text import MAX_TABLE_BYTES, read_text
from topocert.verify.alarm import cut_off_in_time
from topocert.verify.errors import refuse_above
from topocert.verify.links import spans
from topocert.verify.network import Network
from topocert.verify.traffic import AllPairs, Flows, Traffic

HEADINGS = {"src": ("source", "from"), "dst": ("dest", "destination", "target", "to"), "endpoint": ()}


@cut_off_in_time()
def read_flows(path: Path, network: Network) -> Traffic:
    """The columns src,dst, where * is every node; or one column, endpoint, for all pairs of those."""
    names = NodeNames(network)
    header, cells = read_rows(
        path, read_text(path, MAX_TABLE_BYTES), HEADINGS, [("src", "dst"), ("endpoint",)], names
    )
    size = network.links.size
    if not {"src", "dst"} <= set(header.columns):
        return AllPairs(network, names.column(cells, header.columns["endpoint"], "endpoint"))
    for title in ("src", "dst"):
        header.refuse_blank(cells, title)
    src, dst = (names.column(cells, header.columns[title], title, ANY) for title in ("src", "dst"))
    if ((src == ANY) & (dst == ANY)).any():
        return AllPairs(network)
    counts = np.where((src == ANY) | (dst == ANY), size, 1)
    refuse_above(2**27, int(counts.sum()), f"{path} has {{}} flows", "List the endpoints instead.")
    every = spans(np.zeros_like(counts), counts)
    src, dst = (np.where(end == ANY, every, end) for end in (src.repeat(counts), dst.repeat(counts)))
    if (src == dst).all():
        raise cells.error(0, "no flow leaves its node, so there is nothing to check")
    return Flows(network, src, dst)
