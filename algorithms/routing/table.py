"""A routing given by rows: in this state, a packet may take this link on this virtual channel."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import Ints, offsets, spans
from topocert.verify.headers import MAX_HEADERS, Headers
from topocert.verify.hop import Hop
from topocert.verify.network import Address, Network
from topocert.verify.routing import MAX_VCS, Offers, Routing, State, States
from topocert.verify.runtime.errors import InputError, refuse_above

ANY = -2
"""In any column of a row's state but `node`, this matches every value."""

Fields = tuple[str, ...]


class _Index(NamedTuple):
    """The rows that name the same fields. Those of entry e are `rows[start[e] : start[e + 1]]`."""

    fields: Fields
    keys: Ints | None
    """The sorted key of each entry, and one beyond all. None where each key is its own entry."""
    start: Ints
    rows: Ints


class TableHeaders(NamedTuple):
    """What a table needs if its packets have a header. A row's link may then be EJECTED."""

    numbering: Headers
    written: Ints
    """For each row, the number of the header that it writes, or ANY if it keeps it."""
    first: Routing
    """For each source and destination, it offers the numbers of the headers to start with, in place of links."""


class TableRouting(Routing):
    """Row r offers `link[r]`, on the virtual channel `vc[r]`, in the state `states.take(r)`.

    A column of `states` that is None is not read. Several rows for one state are its choices, and a state
    without a row offers nothing. Rows whose `dst` is ANY are default routes: they apply only where no other
    row does. A link of NONE is a hop over no link, and `strays` may say, by row, where to.
    """

    def __init__(
        self,
        network: Network,
        name: str,
        states: States,
        link: Ints,
        vc: Ints | None = None,
        strays: Mapping[int, Address] | None = None,
        headers: TableHeaders | None = None,
    ) -> None:
        self.network, self.name, self.table = network, name, states
        self.link, self.vc = link, vc if vc is not None and vc.any() else None
        self._strays = strays or {}
        size, columns = network.size, {f: c for f, c in states._asdict().items() if c is not None}
        self._radix = {"node": size, "dst": size, "src": size, "via": len(network.links) + 1, "vc": MAX_VCS}
        self._headers = headers
        if headers:
            self.headers, self._radix["header"] = headers.numbering, len(headers.numbering.values)
        pattern = np.zeros(len(link), np.uint8)
        for bit, column in enumerate(columns.values()):
            pattern |= (column != ANY).view(np.uint8) << bit
        self._indexes = [
            self._index(
                tuple(field for bit, field in enumerate(columns) if named >> bit & 1),
                np.flatnonzero(pattern == named),
            )
            for named in np.flatnonzero(np.bincount(pattern)).tolist()
        ]
        self._indexes.sort(key=lambda index: "dst" not in index.fields)
        read = {"prev" if field == "via" else field for index in self._indexes for field in index.fields}
        self.reads = frozenset(read - {"node", "dst"} | ({"header"} if headers else set()))

    def _keys(self, states: States, fields: Fields) -> Ints:
        key = np.zeros_like(states.node)
        for field in fields:
            key *= self._radix[field]
            key += getattr(states, field) + (field == "via")
        return key

    def _index(self, fields: Fields, rows: Ints) -> _Index:
        possible = math.prod(self._radix[field] for field in fields)
        refuse_above(2**62, possible, f"{self.name} ranges over {{}} states", "Try a smaller network.")
        keys = self._keys(self.table, fields)[rows]
        order = np.argsort(keys, kind="stable")
        keys, rows = keys[order], rows[order]
        if (keys[1:] == keys[:-1]).any():
            # A repeated row is one choice, not two.
            channel = (self.link[rows] + 1) * MAX_VCS + (0 if self.vc is None else self.vc[rows])
            if self._headers:
                channel = channel * (MAX_HEADERS - ANY) + self._headers.written[rows]
            order = np.lexsort((channel, keys))
            fresh = np.append(True, (np.diff(keys[order]) != 0) | (np.diff(channel[order]) != 0))
            kept = np.sort(order[fresh])
            keys, rows = keys[kept], rows[kept]
        if possible <= 4 * len(rows):
            return _Index(fields, None, offsets(keys, possible), rows)
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        return _Index(fields, np.append(keys[firsts], possible), np.append(firsts, [len(rows)] * 2), rows)

    def _find(self, index: _Index, states: States) -> tuple[Ints, Ints]:
        """Where the rows of each state start in the index, and how many they are."""
        keys = self._keys(states, index.fields)
        entry = keys if index.keys is None else np.searchsorted(index.keys, keys)
        first = index.start[entry]
        counts = index.start[entry + 1] - first
        return first, counts if index.keys is None else counts * (index.keys[entry] == keys)

    def _matches(self, states: States) -> tuple[Ints | None, Ints]:
        """For each match, its state (None if each state has one match) and its row."""
        places = np.arange(len(states.node))
        owners, rows, routed = [places[:0]], [places[:0]], np.zeros(len(places), bool)
        for index in self._indexes:
            first, counts = self._find(index, states)
            if len(self._indexes) == 1 and (counts == 1).all():
                return None, index.rows[first]
            if "dst" in index.fields:
                routed |= counts > 0
            else:
                counts[routed] = 0
            owners.append(np.repeat(places, counts))
            rows.append(index.rows[spans(first, counts)])
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        return owner[order], np.concatenate(rows)[order]

    def offers(self, states: States) -> Offers:
        owner, rows = self._matches(states)
        offers = Offers(owner, self.link[rows], None if self.vc is None else self.vc[rows])
        if self._headers is None or states.header is None:
            return offers
        written = self._headers.written[rows]
        return offers._replace(header=np.where(written == ANY, states.header[offers.rows], written))

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        """A flow for which the table has none starts with 0."""
        assert self._headers is not None
        listed = self._headers.first.offers(States(source, dst, None, None, None))
        others = np.setdiff1d(np.arange(len(source)), listed.rows)
        flow = np.append(listed.rows, others)
        order = np.argsort(flow, kind="stable")
        return flow[order], np.append(listed.link, np.full(len(others), self.headers.number(0)))[order]

    def hops(self, state: State) -> tuple[Hop, ...]:
        rows = self._matches(self.one_state(state))[1].tolist()
        return tuple(
            hop._replace(next=self._strays.get(row)) if hop.next is None else hop
            for row, hop in zip(rows, super().hops(state), strict=True)
        )

    def overlaps(self) -> Iterator[tuple[int, int]]:
        """Some pairs of rows that have ANY in different columns, and yet both apply in one state."""
        for one, other in combinations(self._indexes, 2):
            if ("dst" in one.fields) == ("dst" in other.fields):
                shared = self._index(tuple(f for f in one.fields if f in other.fields), one.rows)
                first, counts = self._find(shared, self.table.take(other.rows))
                if counts.any():
                    place = counts.argmax()
                    yield int(shared.rows[first[place]]), int(other.rows[place])

    def rivals(self) -> Iterator[tuple[int, int]]:
        """Some pairs of rows that give one state different hops. There are none if the table has no choices."""
        for index in self._indexes:
            for first in index.start[:-1][np.diff(index.start) > 1][:1]:
                yield int(index.rows[first]), int(index.rows[first + 1])


class TablesByClass(Routing):
    """A table for each class of messages. They share their headers."""

    def __init__(self, tables: Mapping[str, TableRouting]) -> None:
        self._tables, one = tables, next(iter(tables.values()))
        self.network, self.name = one.network, one.name
        self.reads = frozenset({"message"}).union(*(table.reads for table in tables.values()))
        self.assumptions = tuple(
            dict.fromkeys(note for table in tables.values() for note in table.assumptions)
        )
        if "header" in self.reads:
            self.headers = one.headers

    def for_message(self, message: str) -> Routing:
        if message not in self._tables:
            raise InputError(
                f"{self.name} has rows for {', '.join(self._tables):.200}, but none for '{message}'"
            )
        return self._tables[message]

    def offers(self, states: States) -> Offers:
        raise AssertionError("only the table of one class can be asked")
