"""Disjoint paths and smallest cuts between two nodes, from scipy's maximum flow. verify/ checks them."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from topocert.verify.graphs.links import Links


class Flows:
    """Each link carries one path. With `by_nodes`, each node does instead.

    Node u is then split into an entrance u and an exit u + size, with room for one path between them.
    """

    def __init__(self, links: Links, by_nodes: bool) -> None:
        self._links, self._exit = links, links.size * by_nodes
        tail, head, room = links.tail + self._exit, links.head, np.ones(len(links), np.int32)
        if by_nodes:  # Room for two makes a link no part of a smallest cut.
            nodes = np.arange(links.size)
            tail, head = np.append(tail, nodes), np.append(head, nodes + self._exit)
            room = np.append(2 * room, np.ones(links.size, np.int32))
        ends = tail.astype(np.int32), head.astype(np.int32)
        self._room = csr_array((room, ends), shape=(links.size + self._exit,) * 2)

    def _flow(self, source: int, target: int) -> Any:
        return maximum_flow(self._room, source + self._exit, target).flow

    def paths(self, source: int, target: int) -> list[list[int]]:
        flow, onward = self._flow(source, target), defaultdict(list)
        used = np.flatnonzero(flow.data > 0)
        used = used.repeat(flow.data[used])
        tails = np.searchsorted(flow.indptr, used, "right") - 1
        for tail, head in zip(tails.tolist(), flow.indices[used].tolist(), strict=True):
            if tail >= self._exit > head or not self._exit:
                onward[tail - self._exit].append(head)
        paths = []
        while onward[source]:
            paths.append(path := [source])
            while path[-1] != target:
                path.append(onward[path[-1]].pop())
        return paths

    def cut(self, source: int, target: int) -> list[int]:
        spare = (self._room - self._flow(source, target)) > 0
        near = np.zeros(spare.shape[0], bool)
        near[breadth_first_order(spare, source + self._exit, return_predecessors=False)] = True
        links = self._links
        before, after = np.split(near, 2) if self._exit else (near[links.tail], near[links.head])
        return list(np.flatnonzero(before & ~after).tolist())
