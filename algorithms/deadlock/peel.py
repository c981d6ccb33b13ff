"""Find escape channels, in linear time.

A channel is safe once every packet that can hold it is sure to be offered a safe one. Marking channels until
no more can be marked finds escapes whenever Duato's condition has any. Under packet switching the channels
that are left are the largest set that can be blocked.
"""

import numpy as np

from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.table import HopTable
from topocert.verify.graphs.links import NONE, Flags, Ints, distinct
from topocert.verify.model import Model
from topocert.verify.runtime.limits import check_time


def find_escapes(table: HopTable, model: Model) -> Escapes:
    """Escapes for as many states as can have them; on few virtual channels, if that comes easily."""
    return _peel(table, model, _likely_escapes(table))


def _likely_escapes(table: HopTable) -> Flags:
    """Leave out the busiest virtual channels, for as long as each state keeps a hop."""
    usable = np.ones(len(table.vc), bool)
    use = np.bincount(table.vc)
    for vc in sorted(np.flatnonzero(use).tolist(), key=lambda vc: (use[vc], vc), reverse=True):
        check_time()
        if np.logical_or.reduceat(fewer := usable & (table.vc != vc), table.start[:-1]).all():
            usable = fewer
    return np.bincount(table.resource[usable], minlength=table.resources) > 0


def _count_down(counts: Ints, keys: Ints) -> Ints:
    """Take one from the count of each key, and give the keys that thereby reach 0."""
    np.subtract.at(counts, keys, 1)
    return distinct(keys[counts[keys] == 0])


def _peel(table: HopTable, model: Model, allowed: Flags) -> Escapes:
    """Channels that are not allowed are marked only if the others do not suffice."""
    goes_on, stretches = table.successor != NONE, model.switching != "packet"
    # What is not yet known to be safe: the states that each resource leads to; and for each state, its
    # own hops (one safe hop will do for a packet that is not tied), and the states that a worm can go on to.
    riders = np.bincount(table.resource[goes_on], minlength=table.resources)
    doubts = np.diff(table.start).astype(np.int64) if model.tied else np.ones(table.states, np.int64)
    if stretches:
        doubts += np.bincount(table.owner[goes_on], minlength=table.states)
    served = np.zeros(table.states, bool)
    rank, floor = np.zeros(table.resources, np.int32), np.zeros(table.states, np.int32)
    safe, behind, level = np.flatnonzero(riders == 0), np.empty(0, np.int64), 0
    while True:
        check_time()
        if not len(safe := safe[allowed[safe]]) and not len(behind):
            if floor.all() or allowed.all():
                break
            safe, allowed = np.flatnonzero((riders == 0) & ~allowed), np.ones_like(allowed)
        level -= 1
        rank[safe] = level
        helped = table.owner[table.over.of(safe)]
        if not model.tied:
            helped = distinct(helped[~served[helped]])
            served[helped] = True
        cleared = _count_down(doubts, np.concatenate((helped, behind)))
        floor[cleared] = level
        hops = table.into.of(cleared)
        safe = _count_down(riders, table.resource[hops])
        if stretches:
            behind = table.owner[hops]
    for ranks in (rank, floor):
        ranks[ranks < 0] += 1 - level
    return Escapes(rank, floor)
