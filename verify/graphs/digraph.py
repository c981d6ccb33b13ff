"""A directed graph has either a cycle, or a rank for each vertex that rises along every edge. Find which."""

from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints, Links, distinct
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time

LONG_SEARCH = 8
"""Rounds of the search for a shortest cycle, after which it pays to import scipy and prune the graph."""


def ranks(graph: Links) -> Ints:
    """For each vertex, the edges on the longest path into it, or NONE if a cycle leads to it."""
    rank = np.full(graph.size, NONE)
    waiting = np.bincount(graph.head, minlength=graph.size)
    ready, level = np.flatnonzero(waiting == 0), 0
    while len(ready):
        rank[ready] = level
        heads = graph.head[graph.leaving(ready)]
        np.subtract.at(waiting, heads, 1)
        ready, level = distinct(heads[waiting[heads] == 0]), level + 1
    return rank


def rises(graph: Links, rank: Ints) -> bool:
    """Whether the rank rises along every edge, which proves that there is no cycle."""
    return bool((rank[graph.tail] < rank[graph.head]).all())


def shortest_cycle(graph: Links) -> list[int] | None:
    """The vertices of a shortest cycle, from its lowest. None if there is no cycle."""
    core = _among(graph, (ranks(graph) == NONE) & (ranks(graph.turned_round) == NONE))
    waiting = np.bincount(core.head, minlength=core.size)
    scratch, cycle = np.full(5 * core.size, NONE), np.empty(core.size, np.int64)
    root, length, rounds = 0, core.size + 1, 0
    while root < core.size:
        check_time()
        if (rounds := rounds + 1) == LONG_SEARCH:
            core = _within_components(_among(core, waiting > 0))
            waiting = np.bincount(core.head, minlength=core.size)
        into = core.turned_round
        root, length = _shorten(
            core.start, core.head, into.start, into.head, root, length, waiting, scratch, cycle
        )
    return None if length > core.size else [int(vertex) for vertex in cycle[:length]]


def _among(graph: Links, vertices: Flags) -> Links:
    kept = vertices[graph.tail] & vertices[graph.head]
    return Links(graph.size, graph.tail[kept], graph.head[kept])


def _within_components(graph: Links) -> Links:
    """The edges that lie on a cycle."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    matrix = csr_array((np.ones(len(graph), bool), (graph.tail, graph.head)), (graph.size, graph.size))
    component = connected_components(matrix, connection="strong")[1]
    kept = component[graph.tail] == component[graph.head]
    return Links(graph.size, graph.tail[kept], graph.head[kept])


@HotLoop
def _shorten(
    start: Any,
    head: Any,
    into_start: Any,
    into: Any,
    root: int,
    length: int,
    waiting: Any,
    scratch: Any,
    cycle: Any,
) -> tuple[int, int]:
    """For a while, seek a cycle shorter than `length` through each root, then delete the root.

    `waiting` counts the edges into a vertex from those not deleted. A vertex with none is deleted too.
    Marking the vertices that lead to the root spares the search its last and largest level.
    """
    size, steps = len(waiting), 0
    visitor, parent, depth = scratch[:size], scratch[size : 2 * size], scratch[2 * size : 3 * size]
    queue, leads_to = scratch[3 * size : 4 * size], scratch[4 * size :]
    while root < size and steps < 200_000:
        if waiting[root] > 0:
            for edge in range(into_start[root], into_start[root + 1]):
                leads_to[into[edge]] = root
            queue[0], visitor[root], depth[root] = root, root, 0
            last = root if leads_to[root] == root else -1
            done, count = 0, 1
            while last < 0 and done < count and depth[queue[done]] + 2 < length:
                vertex = queue[done]
                done += 1
                for edge in range(start[vertex], start[vertex + 1]):
                    other = head[edge]
                    steps += 1
                    if waiting[other] > 0 and visitor[other] != root:
                        visitor[other], parent[other], depth[other] = root, vertex, depth[vertex] + 1
                        queue[count] = other
                        count += 1
                        if last < 0 and leads_to[other] == root:
                            last = other
            if last >= 0 and depth[last] + 1 < length:
                length = depth[last] + 1
                for place in range(length - 1, -1, -1):
                    cycle[place], last = last, parent[last]
            queue[0], waiting[root], count = root, 0, 1
            while count:
                count -= 1
                vertex = queue[count]
                for edge in range(start[vertex], start[vertex + 1]):
                    waiting[head[edge]] -= 1
                    if waiting[head[edge]] == 0:
                        queue[count] = head[edge]
                        count += 1
        root += 1
    return root, length
