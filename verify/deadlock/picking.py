"""Make each choice that a packet cannot take back part of its state.

A packet that is tied to a link is blocked once the channels offered on that link are held. So its state becomes one
state for each link, and a hop into it becomes one hop into each. Which packet it causes is such a choice too. A packet
is then blocked exactly when every hop of its state is held, which is all that the checks and searches need to know.
"""

from dataclasses import replace

import numpy as np

from topocert.verify.deadlock.table import MAX_HOPS, HopTable
from topocert.verify.graphs.links import NONE, Ints, offsets, spans
from topocert.verify.graphs.rows import Rows
from topocert.verify.messages import Messages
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


def with_causes(table: HopTable, messages: Messages) -> HopTable:
    """A hop by which a packet may arrive also leads to a state for each way in which a packet that it causes can start.

    Such a state has the first hops of that packet, and they lead nowhere, since the packet that waits takes none.
    """
    assert table.arrives is not None
    starts = np.flatnonzero(table.depth == 0)
    where = messages.kind(table.dst[starts]) * messages.network.size + table.node[starts]
    unlike = _with_different_hops(table, starts, where)
    starts, where = starts[unlike], where[unlike]
    arriving = np.flatnonzero(table.arrives)
    arrival, start = messages.matches(table.dst[table.owner[arriving]], where)
    used, start = np.unique(start, return_inverse=True)
    first_hops, place, _ = table.leaving(starts[used])
    hops = np.concatenate((np.arange(len(table.owner)), arriving[arrival], first_hops))
    refuse_above(MAX_HOPS, len(hops), "the packets have {} hops", "Try a smaller network.")
    owner = np.concatenate((table.owner, table.owner[arriving[arrival]], table.states + place))
    successor = np.concatenate((table.successor, table.states + start, np.full(len(place), NONE)))
    order = np.argsort(owner, kind="stable")
    whole = _taken(table, np.append(np.arange(table.states), starts[used]), hops[order], owner[order])
    whole.depth[table.states :] = 1
    return replace(whole, successor=successor[order].astype(np.int32), sending_from=table.states)


def _with_different_hops(table: HopTable, states: Ints, group: Ints) -> Ints:
    """The places of the states whose resources no earlier state of their group has."""
    first, counts = table.start[states], np.diff(table.start)[states]
    so_far, fresh = Rows().assign(group)
    for hop in range(counts.max()):
        resource = np.where(counts > hop, table.resource.take(first + hop, mode="clip"), table.resources)
        so_far, fresh = Rows().assign(so_far * (table.resources + 1) + resource)
    return fresh
