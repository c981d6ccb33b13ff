"""Look for a deadlock among a few of the flows, before all pairs are enumerated.

Fewer flows can only do less, so their deadlock is one of the whole traffic. Finding none proves nothing.
"""

import random
from collections.abc import Iterator

import numpy as np

from topocert.algorithms.deadlock.stages import deadlock_on_a_cycle
from topocert.verify.deadlock.verdict import refuted_by_part
from topocert.verify.graphs.links import Ints, distinct
from topocert.verify.model import Model
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.traffic import AllPairs, Flows

CLOSE_NODES = 32
MAX_FLOWS = 2**22
"""In a sample. Nor does one have more than a part in `SHARE` of all flows, so little time is lost on it."""
SHARE = 16


def among_close_nodes(traffic: AllPairs) -> Iterator[Flows]:
    """All pairs of the endpoints with the lowest numbers, and then of those nearest to the first."""
    links, ends = traffic.network.links, traffic.destinations
    near = ends[:1]
    for _ in range(CLOSE_NODES):
        if len(close := near[np.isin(near, ends)]) >= CLOSE_NODES:
            break
        near = np.append(near, np.setdiff1d(distinct(links.head[links.leaving(near)]), near))
    for group in (ends[:CLOSE_NODES], close[:CLOSE_NODES]):
        if len(group) > 1:
            yield _between(traffic, group, group)


def to_scattered_nodes(traffic: AllPairs) -> Iterator[Flows]:
    """From every endpoint to ever more of them, which are the same in every run."""
    ends = traffic.destinations
    for count in (8, 64, 512):
        if count * SHARE <= len(ends) and count * len(ends) <= MAX_FLOWS:
            yield _between(traffic, ends, ends[random.Random(0).sample(range(len(ends)), count)])


def _between(traffic: AllPairs, sources: Ints, dsts: Ints) -> Flows:
    return Flows(traffic.network, np.tile(sources, len(dsts)), dsts.repeat(len(sources)))


def refuted_by_sample(routing: Routing, traffic: AllPairs, sample: Flows, model: Model) -> Result | None:
    """A replayed deadlock of the sample, as the verdict on the traffic that it was drawn from."""
    found = deadlock_on_a_cycle(routing, sample, model)
    return None if found is None else refuted_by_part(found, sample, traffic)
