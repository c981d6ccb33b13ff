"""Guess a rank that rises along sample dependencies, one level at a time.

Channels are sorted into pieces by direction and virtual channel. Pieces are ordered by which can follow which.
Pieces that can follow each other need a potential: a number, such as a coordinate, that never falls among them.
The dependencies on which it rises are then settled. If there is none, the pieces are split by a test on the node.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.ranking.samples import Rows, count, values
from topocert.algorithms.ranking.vocabulary import MAX_LANES, Named, Vocabulary
from topocert.verify.graphs.links import Flags, Ints
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.terms import and_, eq, ite, not_, or_, sub
from topocert.verify.symbolic.all_sizes import Terms

MAX_SPLITS = 3
"""Tests that one piece may be split by."""

Piece = tuple[Named, ...]
"""Conditions on a channel."""
Rank = dict[Piece, tuple[Named, ...]]
"""For each piece, numbers that are compared from the left."""


class Edges(NamedTuple):
    """Pairs of rows. The rank may not fall from the first to the second."""

    tail: Ints
    head: Ints
    must_rise: Flags


def as_terms(rank: Rank) -> Terms:
    """A shorter rank is padded with 0, which is also the rank of a channel in no piece."""
    levels = []
    for level in range(max([1, *map(len, rank.values())])):
        holders: dict[Any, list[Any]] = {}
        for piece, entries in rank.items():
            if level < len(entries):
                holders.setdefault(entries[level].term, []).append(and_(*(part.term for part in piece)))
        term = 0
        for entry, conditions in holders.items():
            term = ite(or_(*conditions), entry, term)
        levels.append(term)
    return tuple(levels)


def _merged(rank: Rank) -> Rank:
    """Undo each last split whose halves rank alike."""
    for piece, entries in rank.items():
        opposite = not_(piece[-1].term) if piece else None
        for other in rank:
            if other and other[:-1] == piece[:-1] and other[-1].term is opposite and rank[other] == entries:
                return _merged({key[:-1] if key == piece else key: rank[key] for key in rank if key != other})
    return rank


class Ranking:
    """`rank` is right on all the edges but those in `stuck`. `marks` are further tests that tell pieces apart."""

    def __init__(
        self,
        words: Vocabulary,
        potentials: Iterable[Named],
        rows: Rows,
        edges: Edges,
        marks: Sequence[Named] = (),
    ) -> None:
        vc = words.system.next_vc
        lanes = [Named(f"VC {lane}", eq(vc, lane)) for lane in np.unique(rows[vc]).tolist()]
        self.words, self.rows, self.edges = words, rows, edges
        self.potentials = [*potentials, Named("VC", vc), Named("−VC", sub(0, vc))]
        heights = values((potential.term for potential in self.potentials), rows)
        self.rises = np.array([height[edges.head] > height[edges.tail] for height in heights])
        self.falls = np.array([height[edges.head] < height[edges.tail] for height in heights])
        self.pieces: list[Piece] = [()]
        piece = np.zeros(count(rows), np.int64)
        for kinds in (words.directions, *map(self._either, marks)):
            piece = self._sorted_into(piece, kinds)
        # One formula for all virtual channels is shorter, and needs fewer samples.
        every = np.arange(len(edges.tail))
        found, self.stuck = self._order(piece, np.unique(piece), every, 0)
        if len(self.stuck):
            piece = self._sorted_into(piece, lanes) if 1 < len(lanes) <= MAX_LANES else piece
            found, self.stuck = self._order(piece, np.unique(piece), every, MAX_SPLITS)
        self.rank = _merged({self.pieces[number]: found[number] for number in sorted(found)})

    def _sorted_into(self, piece: Ints, kinds: Sequence[Named]) -> Ints:
        return self._split(piece, kinds, np.argmax(values((kind.term for kind in kinds), self.rows), 0))

    def _either(self, test: Named) -> list[Named]:
        return [self.words.named(not_(test.term)), test]

    @cached_property
    def _splits(self) -> list[tuple[list[Named], Any]]:
        tests = self.words.splits()
        return list(zip(map(self._either, tests), values((t.term for t in tests), self.rows), strict=True))

    def _split(self, piece: Ints, kinds: Sequence[Named], kind: Any) -> Ints:
        """New pieces for all rows."""
        codes = piece * len(kinds) + kind
        used, first = np.flatnonzero(np.bincount(codes)), len(self.pieces)
        self.pieces += [
            (*self.pieces[code // len(kinds)], kinds[code % len(kinds)]) for code in used.tolist()
        ]
        return np.asarray(first + np.searchsorted(used, codes))

    def _order(
        self, piece: Ints, members: Ints, edges: Ints, splits: int
    ) -> tuple[dict[int, tuple[Named, ...]], Ints]:
        """A rank for each of these pieces, and those of the edges among them that it leaves unsettled."""
        check_time()
        if not self.edges.must_rise[edges].any():
            return dict.fromkeys(members.tolist(), ()), edges[:0]
        tail, head = (np.searchsorted(members, piece[end[edges]]) for end in self.edges[:2])
        reaches = np.eye(len(members), dtype=bool)
        reaches[tail, head] = True
        for via in range(len(members)):
            reaches |= reaches[:, via, None] & reaches[via]
        if reaches.all():
            return self._order_cycle(piece, members, edges, splits)
        component = (reaches & reaches.T).argmax(0)
        level = np.unique((reaches & ~reaches.T).sum(0), return_inverse=True)[1]
        found: dict[int, tuple[Named, ...]] = {}
        stuck = []
        for root in np.unique(component):
            inner = edges[(component[tail] == root) & (component[head] == root)]
            ranks, left = self._order(piece, members[component == root], inner, splits)
            prefix = (Named(str(level[root]), int(level[root])),) if level.any() else ()
            found |= {number: prefix + rank for number, rank in ranks.items()}
            stuck.append(left)
            # Once one cycle survives every split, the rank has failed, so split no more.
            splits = 0 if len(left) else splits
        return found, np.concatenate(stuck)

    def _order_cycle(
        self, piece: Ints, members: Ints, edges: Ints, splits: int
    ) -> tuple[dict[int, tuple[Named, ...]], Ints]:
        settled = self.rises[:, edges].sum(1) * ~self.falls[:, edges].any(1)
        if settled.any():
            best = int(settled.argmax())
            ranks, left = self._order(piece, members, edges[~self.rises[best, edges]], splits)
            return {number: (self.potentials[best], *rank) for number, rank in ranks.items()}, left
        fewest, chosen, inside = len(edges), None, np.isin(piece, members)
        for kinds, truth in self._splits if splits else ():
            finer = piece.copy()
            finer[inside] = self._split(piece[inside], kinds, truth[inside])
            parts = np.unique(finer[inside])
            if (size := len(self._order(finer, parts, edges, 0)[1])) < fewest:
                fewest, chosen = size, (finer, parts)
            if not fewest:
                break
        if chosen is None:
            return dict.fromkeys(members.tolist(), ()), edges
        return self._order(*chosen, edges, splits - 1)
