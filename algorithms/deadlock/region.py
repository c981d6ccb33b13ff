"""Choose a few of the hops of a large routing, among which the SAT solver can look for a deadlock."""

from collections.abc import Iterable

import numpy as np

from topocert.verify.deadlock.table import HopTable
from topocert.verify.graphs.links import Flags, Ints, distinct
from topocert.verify.model import Model
from topocert.verify.runtime.limits import check_time

MAX_PATHS = 2**19
"""Paths looked at in one sample."""


def around(table: HopTable, resources: Iterable[int], usable: Flags, size: int) -> Flags:
    """The usable resources between nodes near the given ones: at least `size`, if so many can be reached."""
    tail, head = table.links.tail[table.link_of], table.links.head[table.link_of]
    near, touching = np.zeros(table.links.size, bool), np.array(list(resources))
    while not (near[tail[touching]] & near[head[touching]]).all():
        check_time()
        near[tail[touching]] = near[head[touching]] = True
        if np.count_nonzero(usable & near[tail] & near[head]) < size:
            touching = np.flatnonzero(near[tail] | near[head])
    return np.asarray(usable & near[tail] & near[head])


def _for_few_destinations(table: HopTable, hops: Ints, mark: Ints) -> Ints:
    """Of the destinations whose packets take the same hops and are then offered the same, keep the first."""
    onward, _, firsts = table.leaving(table.successor[hops])
    turns = mark[table.resource[hops]] * np.add.reduceat(mark[table.resource[onward]], firsts)
    dsts, place = np.unique(table.dst[table.owner[hops]], return_inverse=True)
    kind, kept = np.zeros(len(dsts), np.int64), np.zeros(len(dsts), bool)
    np.add.at(kind, place, turns * (1 + 2 * (table.depth[table.owner[hops]] == 0)))
    kept[np.unique(kind, return_index=True)[1]] = True
    return hops[kept[place]]


def sample(table: HopTable, model: Model, open_hops: Flags, region: Flags, longest: int) -> Ints:
    """The hops of one packet of each kind that can be blocked within the region.

    Packets for a thousand destinations may hold the same resources and wait for the same ones. They are told
    apart by a hash, and the one that has come the shortest way stands for them all.
    """
    mark = np.random.default_rng(0).integers(1, 2**62, table.resources)
    hops = table.over.of(np.flatnonzero(region))
    hops = _for_few_destinations(table, hops[open_hops[hops]], mark)
    depth = table.depth[table.owner[hops]]
    hops = hops[depth == 0] if model.switching == "circuit" else hops[np.argsort(depth, kind="stable")]
    paths, kind = hops[:, None], mark[table.resource[hops]]
    chosen, budget = [hops[:0]], MAX_PATHS
    while len(paths) and paths.shape[1] <= longest and budget > 0:
        check_time()
        budget -= len(paths)
        onward, path, firsts = table.leaving(table.successor[paths[:, -1]])
        resource = table.resource[onward]
        blocked = np.flatnonzero(
            (np.logical_or if model.tied else np.logical_and).reduceat(region[resource], firsts)
        )
        waiting = kind * 0x2545F4914F6CDD1D + np.add.reduceat(mark[resource] * region[resource], firsts)
        chosen.append(paths[blocked[np.unique(waiting[blocked], return_index=True)[1]]].ravel())
        kept = np.flatnonzero(region[resource] & open_hops[onward])[: max(budget, 0)]
        paths = np.column_stack((paths[path[kept]], onward[kept]))
        kind = kind[path[kept]] * 0x5851F42D4C957F2D + mark[resource[kept]]
    return distinct(np.concatenate(chosen))
