"""The fewest nodes, or links, whose failure leaves some node unable to reach another.

A cut shows that so many are enough. That fewer are not is shown by as many disjoint paths between each of enough
pairs (Menger). The pairs are chosen here. The paths and the cut are proposed elsewhere, and checked here.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from topocert.verify.delivery.replay import require
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import NONE, Flags, Links
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import tracked

MAX_STEPS = 2**32
"""Nodes times one-way links."""

Pair = tuple[int, int]


class Separator(Protocol):
    """Untrusted. It works on either nodes or links."""

    def paths(self, source: int, target: int) -> list[list[int]]:
        """As many paths as possible that share none."""

    def cut(self, source: int, target: int) -> list[int]:
        """The numbers of as few as possible that meet every path."""


def refuse_long_flows(steps: int) -> None:
    refuse_above(MAX_STEPS, steps, "the connectivity takes {} steps or more", "Try a smaller network.")


def least_node_cut(links: Links, directed: bool, separator: Separator) -> list[int]:
    """A smallest set of nodes. Where every node is linked to every other, that is by custom all but one.

    Take any node v. A smallest cut either parts v from some node, or contains v and parts two of its
    neighbours (Esfahanian and Hakimi, 1984). So those pairs are enough.
    """
    width, v = _widths(links), int(links.degree.argmin())
    behind, ahead = ([u for u in range(links.size) if (u, v)[::way] in width] for way in (1, -1))
    pairs = _with_every_other(links, v, directed) + [
        (a, b) for a in behind for b in ahead if directed or a < b
    ]
    pairs = [pair for pair in pairs if pair[0] != pair[1] and pair not in width]
    if not pairs:
        return list(range(1, links.size))
    count, pair = _fewest_paths(pairs, width, separator, share_nodes=False)
    cut = separator.cut(*pair)
    require(len(set(cut)) == len(cut) == count and not set(cut) & set(pair), "the cut is not a smallest one")
    _require_parted(links, np.isin(links.tail, cut), pair)
    return cut


def least_link_cut(links: Links, directed: bool, separator: Separator, connectivity: int) -> list[int]:
    """A smallest set of links, each in one direction. `connectivity` is the size of `least_node_cut`.

    No cut of links is smaller than that (Whitney, 1932), so the links of one node often settle it. Otherwise,
    any cut parts any node v from some other.
    """
    v = int(links.degree.argmin())
    if links.degree[v] == connectivity:
        return list(range(links.start[v], links.start[v + 1]))
    pairs = _with_every_other(links, v, directed)
    count, pair = _fewest_paths(pairs, _widths(links), separator, share_nodes=True)
    cut = separator.cut(*pair)
    require(len(set(cut)) == len(cut) == count, "the cut is not a smallest one")
    _require_parted(links, np.isin(np.arange(len(links)), cut), pair)
    return cut


def _widths(links: Links) -> Counter[Pair]:
    """How many links lead from each node to each."""
    return Counter(zip(links.tail.tolist(), links.head.tolist(), strict=True))


def _with_every_other(links: Links, v: int, directed: bool) -> list[Pair]:
    pairs = [(v, other) for other in range(links.size) if other != v]
    return pairs + [(other, v) for _, other in pairs if directed]


def _fewest_paths(
    pairs: Sequence[Pair], width: Counter[Pair], separator: Separator, share_nodes: bool
) -> tuple[int, Pair]:
    """The fewest disjoint paths that were shown for any pair, and that pair."""
    refuse_long_flows(len(pairs) * len(width) // 2)
    counts = []
    for pair in tracked(pairs, len(pairs), "Finding disjoint paths"):
        paths = separator.paths(*pair)
        hops = Counter(hop for path in paths for hop in pairwise(path))
        inner = [node for path in paths for node in path[1:-1]]
        require(all((path[0], path[-1]) == pair for path in paths), "a path has the wrong ends")
        require(all(used <= width[hop] for hop, used in hops.items()), "paths take more links than there are")
        require(share_nodes or len(set(inner)) == len(inner), "two paths share a node")
        counts.append((len(paths), pair))
        if not paths:
            break
    return min(counts)


def _require_parted(links: Links, failed: Flags, pair: Pair) -> None:
    left = Links(links.size, links.tail[~failed], links.head[~failed])
    require(distances_from(left, np.array(pair[:1]))[0, pair[1]] == NONE, "the cut leaves a way round")
