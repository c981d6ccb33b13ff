"""Terms for guessing witnesses on a user's family, whose shape is known only from where its ports lead."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from topocert.algorithms.family import family_of, traits
from topocert.algorithms.ranking.any_cube import AnyCube
from topocert.algorithms.ranking.given import translated
from topocert.algorithms.ranking.samples import Rows, values
from topocert.algorithms.ranking.vocabulary import BitStrings, Grid, Named, Vocabulary
from topocert.verify.smt.terms import (
    Expr,
    absolute,
    add,
    and_,
    arithmetic,
    bottom_up,
    eq,
    ite,
    le,
    lt,
    not_,
    or_,
    sub,
)
from topocert.verify.symbolic.all_sizes import System, Terms, same, substitute

MAX_PORTS = 16
"""More than this are not told apart one by one."""
MAX_CHORD = 64


def _least(a: Expr, b: Expr) -> Expr:
    return ite(le(a, b), a, b)  # type: ignore[no-any-return]


class Chorded(Grid):
    """Each axis is taken for a ring or a line, perhaps with chords: links that skip some nodes."""

    def __init__(self, system: System, half_duplex: bool) -> None:
        super().__init__(system, half_duplex, wraps=True)
        self._heads = system.heads if len(system.heads) <= MAX_PORTS else []

    @cached_property
    def directions(self) -> list[Named]:
        """By the first port that leads there, and by whether the address rises or falls."""
        s = self.system
        if self.half_duplex:
            return super().directions
        found, earlier = [], False
        for port, head in enumerate(self._heads):
            leads = and_(lt(port, s.sizes.ports), same(head, s.next))
            for way in self.rising_or_falling():
                found.append(Named(f"port {port}, {way.words}", and_(leads, not_(earlier), way.term)))
            earlier = or_(earlier, leads)
        return [
            way for way in found if s.counterexample(not_(and_(s.linked, way.term)))
        ] or self.rising_or_falling()

    def _distances(self, axis: int, rows: Rows) -> Iterator[Expr]:
        """Along one axis, the simplest first."""
        x, t, m = self._axes[axis]
        apart = self._apart(x, t, m)
        yield from (apart, absolute(sub(t, x)), self._ahead(x, t, m), self._ahead(t, x, m))
        for head in self._heads:
            yield _least(apart, add(1, self._apart(head[axis], t, m)))
        jumps = values((self._apart(x, head[axis], m) for head in self._heads), rows)
        for chord in sorted({int(jump.max(initial=0)) for jump in jumps} & {*range(2, MAX_CHORD)}):

            def hops(places: Expr, chord: int = chord) -> Expr:
                chords, rest = (arithmetic(op, places, chord) for op in ("div", "mod"))
                return add(chords, _least(rest, sub(chord + 1, rest)))  # type: ignore[no-any-return]

            yield _least(hops(self._ahead(x, t, m)), hops(self._ahead(t, x, m)))
            yield arithmetic("div", add(apart, chord - 1), chord)

    def distance_on(self, rows: Rows) -> Terms:
        """For each axis, a formula that falls by 1 at each sampled hop along it, and by no more over any port."""
        s, found = self.system, []
        for axis, moves in enumerate(values(map(not_, map(eq, s.node, s.next)), rows)):
            for guess in self._distances(axis, rows):
                ends = [s.next, *self._heads]
                taken, *others = values((sub(guess, *substitute([guess], s.node, end)) for end in ends), rows)
                if (taken == moves).all() and np.all(np.array(others) <= 1):
                    found.append(guess)
                    break
        return tuple(found) if len(found) == len(s.node) else ()


def vocabulary(system: System, half_duplex: bool, for_cut_off: bool = False) -> Vocabulary:
    """The terms that suit the network."""
    if for_cut_off:
        return AnyCube(system, half_duplex)
    known, family = traits(system.network), family_of(system.network)
    if known.is_line or known.addresses == "coordinates":
        return Grid(system, half_duplex, wraps=known.wraps)
    if family and family.definition:
        flips = len(system.node) == 1 and any(t.op == "bitxor" for t in bottom_up([system.linked]))
        shifts = any(t.op == "shl" for t in bottom_up(system.sizes.extents))
        return (BitStrings if flips or (shifts and len(system.node) == 1) else Chorded)(system, half_duplex)
    words = (BitStrings if known.addresses == "bits" else Vocabulary)(system, half_duplex)
    if known.distance:
        ends = {"node": system.address(system.node), "dst": system.address(system.dst)}
        words.distance = translated(system, known.distance, "the family's distance", **ends)
    return words
