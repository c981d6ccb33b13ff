"""A piece of a host that is too large to search. What fits the piece fits the host, but not the reverse."""

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.verify.network import Network
from topocert.verify.placement import around
from topocert.verify.runtime.limits import check_time


def window(host: Network, size: int) -> tuple[list[int], DenseGraph]:
    """The first nodes, or those nearest to the middle one, whichever have more links among them."""
    ahead: dict[int, list[int]] = {}

    def neighbours(node: int) -> list[int]:
        check_time()
        if node not in ahead:
            ahead[node] = around(host, node)
        return ahead[node]

    def piece(nodes: list[int]) -> tuple[list[int], DenseGraph]:
        place, count = {node: i for i, node in enumerate(nodes)}, np.zeros((len(nodes),) * 2, np.int32)
        for i, node in enumerate(nodes):
            count[i, [place[other] for other in neighbours(node) if other in place]] = 1
        return nodes, DenseGraph(count)

    near = [host.size // 2]
    seen = set(near)
    for node in near:
        fresh = [other for other in neighbours(node) if other not in seen][: size - len(near)]
        near += fresh
        seen.update(fresh)
    return max(piece(list(range(size))), piece(near), key=lambda found: found[1].count.sum())
