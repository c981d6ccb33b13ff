"""Make each choice that a packet cannot take back part of its state.

A packet that is tied to a link is blocked once the channels offered on that link are held. So its state becomes one
state for each link, and a hop into it becomes one hop into each. A packet is then blocked exactly when every hop of
its state is held, which is all that the checks and searches on a table need to know.
"""

from dataclasses import replace

import numpy as np

from topocert.verify.deadlock.table import MAX_HOPS, HopTable
from topocert.verify.graphs.links import NONE, Ints, offsets, spans
from topocert.verify.runtime.errors import refuse_above

_OF_STATES = ("node", "dst", "label", "depth", "header", "ejects")
_OF_HOPS = ("link", "vc", "resource", "successor", "written", "arrives")


def _taken(table: HopTable, states: Ints, hops: Ints, owner: Ints) -> HopTable:
    """A table of the given rows. Its successors are still those of the old one."""
    rows = dict.fromkeys(_OF_STATES, states) | dict.fromkeys(_OF_HOPS, hops)
    columns = {name: getattr(table, name)[rows[name]] for name in rows if getattr(table, name) is not None}
    return replace(table, owner=owner.astype(np.int32), _entries={}, **columns)


def _leading_to(table: HopTable, counts: Ints, successor: Ints) -> HopTable:
    """Each hop repeated so many times, with these successors."""
    refuse_above(MAX_HOPS, len(successor), "the packets have {} hops", "Try a smaller network.")
    hops = np.repeat(np.arange(len(counts)), counts)
    table = _taken(table, np.arange(table.states), hops, table.owner[hops])
    return replace(table, successor=successor.astype(np.int32))


def with_ejections(table: HopTable) -> HopTable:
    """A state that may eject its packet, or send it on, gets one more hop, over a resource that nobody holds."""
    if table.ejects is None or not table.ejects.any():
        return table
    counts = np.ones(len(table.owner), np.int64)
    counts[table.start[:-1][table.ejects]] = 2
    hops, added = np.repeat(np.arange(len(counts)), counts), counts.cumsum()[counts == 2] - 1
    table = _taken(table, np.arange(table.states), hops, table.owner[hops])
    table.link[added], table.resource[added], table.successor[added] = NONE, table.resources, NONE
    if table.arrives is not None:
        table.arrives[added] = False
    return replace(table, link_of=np.append(table.link_of, 0))


def by_port(table: HopTable) -> HopTable:
    """One state for each link that a state offers."""
    hops = np.lexsort((table.link, table.owner))
    owner, link = table.owner[hops], table.link[hops]
    is_first = np.append(True, (owner[1:] != owner[:-1]) | (link[1:] != link[:-1]))
    start = np.append(offsets(owner[is_first], table.states), NONE)
    table = _taken(table, owner[is_first], hops, is_first.cumsum() - 1)
    first = start[table.successor]
    counts = np.where(table.successor == NONE, 1, start[table.successor + 1] - first)
    return _leading_to(table, counts, spans(first, counts))
