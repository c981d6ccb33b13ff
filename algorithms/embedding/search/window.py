"""Cuts a piece out of a host that is too large to search. A guest that fits the piece fits the host."""

from functools import cache

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.verify.network import Network
from topocert.verify.placement import around
from topocert.verify.runtime.limits import check_time


def window(host: Network, size: int) -> tuple[list[int], DenseGraph]:
    """The first nodes, or those nearest to the middle one, whichever have more links among them."""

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

    near = [host.size // 2]
    seen = set(near)
    for node in near:
        fresh = [other for other in neighbours(node) if other not in seen][: size - len(near)]
        near += fresh
        seen.update(fresh)
    return max(piece(list(range(size))), piece(near), key=lambda found: found[1].count.sum())
