"""Cuts a piece out of a host that is too large to search. A guest that fits the piece fits the host."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.verify.network import Network
from topocert.verify.placement import around
from topocert.verify.runtime.limits import check_time


def window(host: Network, size: int, centres: Sequence[int] = ()) -> tuple[list[int], DenseGraph]:
    """The nodes nearest to the centres. With none: to the middle node, or the first nodes if they have more links."""

    @cache
    def neighbours(node: int) -> list[int]:
        check_time()
        return around(host, node)

    def piece(nodes: list[int]) -> tuple[list[int], DenseGraph]:
        place, count = {node: i for i, node in enumerate(nodes)}, np.zeros((len(nodes),) * 2, np.int32)
        for i, node in enumerate(nodes):
            check_time()
            count[i, [place[other] for other in neighbours(node) if other in place]] = 1
        return nodes, DenseGraph(count)

    near = list(dict.fromkeys(centres)) or [host.size // 2]
    seen = set(near)
    for node in near:
        fresh = [other for other in neighbours(node) if other not in seen][: size - len(near)]
        near += fresh
        seen.update(fresh)
    if centres:
        return piece(near)
    return max(piece(list(range(size))), piece(near), key=lambda found: found[1].count.sum())
