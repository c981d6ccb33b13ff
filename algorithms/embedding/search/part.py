"""Explains why a guest does not fit in a host, by finding a small part of it that already does not."""

from contextlib import suppress

from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.algorithms.embedding.search.rotations import line_order
from topocert.algorithms.embedding.search.subgraph import Host, find_subgraph
from topocert.verify.runtime.limits import OutOfTime

TRY_WORK = 2**14
"""What setting up a search is charged."""
MAX_WORK = 2**26


def misfit(guest: DenseGraph, host: Host, spent: int, seed: int) -> list[int]:
    """The nodes of a part that does not fit, ordered so that cycles close early. A smaller part may exist."""
    budget = min(12 * spent + 48 * TRY_WORK, MAX_WORK)
    if 3 * spent > budget:  # A part is seldom refuted much sooner than the whole.
        budget //= 8
    each = min(2 * spent + 4 * TRY_WORK, budget // 3)

    def refuted(nodes: list[int]) -> bool:
        nonlocal budget
        if budget <= 0:
            return False
        job, until = find_subgraph(guest.part(nodes), host, seed, jobs=1), budget - each
        budget -= TRY_WORK
        try:
            while budget > until:
                budget -= next(job)
        except StopIteration as end:
            return end.value is None
        return False

    nodes = list(guest.grown_from(int(guest.middle_first[0])))
    with suppress(OutOfTime):
        enough = 1
        while enough + 1 < len(nodes):
            size = min(2 * enough + 2, (enough + len(nodes)) // 2)
            if refuted(nodes[:size]):
                nodes = nodes[:size]
            else:
                enough = size
        for node in reversed(nodes[:-1]):
            if refuted(rest := [other for other in nodes if other != node]):
                nodes = rest
        part = guest.part(nodes)
        return [nodes[i] for i in line_order(part.links) or part.grown_from(int(part.middle_first[0]))]
    return nodes
