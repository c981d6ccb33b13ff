"""What invariants and ranks are made of: the network's directions and distances, and the routing's own tests."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import product
from typing import Any, NamedTuple

from topocert.algorithms.family import traits
from topocert.algorithms.ranking.samples import Rows, values
from topocert.verify.smt.bounds import Bounds, finite
from topocert.verify.smt.terms import (
    Expr,
    Term,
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
from topocert.verify.symbolic.all_sizes import System, Terms, same, substitute, unknowns_in

MAX_TESTS = 40
"""Of the routing's own, for each use."""
MAX_LANES = 32
"""More virtual channels than this are not told apart one by one."""
MAX_LANDMARKS = 4
_MAX_TERMS_IN_A_TEST = 24
_SIGNS = {
    "add": "+", "sub": "−", "mul": "·", "div": "div", "mod": "mod", "shl": "<<", "shr": ">>",
    "bitand": "&", "bitor": "|", "bitxor": "xor", "le": "≤", "eq": "=", "and": "and",
}  # fmt: skip


class Named(NamedTuple):
    words: str
    term: Any


def written(term: Expr, names: Mapping[Term, str]) -> str:
    """
    >>> from topocert.verify.smt.terms import variable
    >>> x = variable("x")
    >>> written(not_(eq(arithmetic("mod", add(x, 1), 2), 0)), {x: "x"})
    '(x + 1) mod 2 ≠ 0'
    """
    if not isinstance(term, Term):
        return str(term).replace("-", "−")
    if term.label or term in names:
        return names[term]

    def parts(of: Term) -> list[str]:
        texts = [(written(arg, names), getattr(arg, "op", None)) for arg in of.args]
        tighter = ("add", "sub", "mul", "div", "mod") if of.op in ("le", "eq") else ()
        return [f"({text})" if " " in text and op not in tighter else text for text, op in texts]

    if term.op == "not" and isinstance(denied := term.args[0], Term) and denied.op in ("le", "eq"):
        return (" > " if denied.op == "le" else " ≠ ").join(parts(denied))
    if term.op == "ite":
        return "{1} if {0} else {2}".format(*parts(term))
    return f" {_SIGNS[term.op]} ".join(parts(term)) if term.op in _SIGNS else f"{term.op} {parts(term)[0]}"


def bits_of(word: Expr, system: System) -> Terms:
    """Parts that add up to the word's count of bits. A solver finds them far easier than the count."""
    most = Bounds([system.premise])[word][1]
    if not finite(most):
        return (arithmetic("bit_count", word),)
    return tuple(arithmetic("bitand", arithmetic("shr", word, bit), 1) for bit in range(most.bit_length()))


def _total(terms: Iterable[Expr]) -> Any:
    return reduce(add, terms, 0)


def _twice(term: Expr) -> Any:
    return arithmetic("mul", term, 2)


def _is_even(term: Expr) -> Any:
    return eq(arithmetic("mod", term, 2), 0)


class Vocabulary:
    """The terms to guess from, on any network that is defined by formula. Subclasses add those of one shape."""

    distance: Terms = ()
    """In parts. Empty where none is known."""
    extents: Terms
    """A number above each coordinate."""

    def __init__(self, system: System, half_duplex: bool) -> None:
        self.system, self.half_duplex = system, half_duplex
        self.linked = system.linked
        axes = range(len(system.node))
        self.letters = ["xyzw"[axis] if len(axes) <= 4 else f"x{axis}" for axis in axes]
        self.names: dict[Term, str] = {unknown: unknown.label.name for unknown in system.sizes.unknowns}
        for letter, here, there, dst in zip(self.letters, system.node, system.next, system.dst, strict=True):
            self.names |= {here: letter, there: f"{letter}′", dst: f"dst.{letter}"}
        bounds = Bounds([system.premise])
        highs = (bounds[x][1] for x in system.node)
        self.extents = system.sizes.extents or tuple(high + 1 if finite(high) else 8 for high in highs)

    def named(self, term: Expr) -> Named:
        return Named(written(term, self.names), term)

    @cached_property
    def directions(self) -> list[Named]:
        """Kinds of hop. Each link is of exactly one."""
        return [Named("any link", True)] if self.half_duplex else self.rising_or_falling()

    def rising_or_falling(self) -> list[Named]:
        """By the first coordinate that a hop changes."""
        s, found = self.system, []
        for axis, (here, there) in enumerate(zip(s.node, s.next, strict=True)):
            level = same(s.node[:axis], s.next[:axis])
            found += [self.named(and_(level, lt(a, b))) for a, b in ((here, there), (there, here))]
        return found

    def distance_on(self, rows: Rows) -> Terms:
        """The distance, or where it must be guessed, one that fits the samples."""
        return self.distance

    def headings(self) -> list[Expr]:
        """For each direction, whether the routing offers a hop in it."""
        s, directions = self.system, [direction.term for direction in self.directions]
        offers = [(offered, substitute(directions, s.hop, hop)) for offered, hop in s.offers]
        return [or_(*(and_(offered, way[i]) for offered, way in offers)) for i in range(len(directions))]

    def restated(self, hop: Terms, rows: Rows) -> Terms:
        """A hop that the routing offers, or a plainer formula that agrees with it on the samples."""
        return hop

    def potentials(self) -> Iterator[Named]:
        """Numbers that a channel may be ranked by, the simplest first."""
        s, axes = self.system, len(self.letters)
        slopes: list[tuple[int, ...]] = list(product((0, 1, -1), repeat=min(axes, 4)))[1:]
        if axes > 4:
            units = [
                tuple(sign * (i == axis) for i in range(axes)) for axis in range(axes) for sign in (1, -1)
            ]
            slopes = [*units, (1,) * axes, (-1,) * axes]
        for ends in [(s.node, s.next)] if self.half_duplex else [(s.node,), (s.node, s.next)]:
            for slope in sorted(slopes, key=lambda slope: -slope.count(0)):
                parts = [(sign, end[axis]) for axis, sign in enumerate(slope) if sign for end in ends]
                words = "".join(f" {'+' if sign > 0 else '−'} {self.names[x]}" for sign, x in parts)
                term = _total(x if sign > 0 else sub(0, x) for sign, x in parts)
                yield Named(words[3:] if parts[0][0] > 0 else f"−{words[3:]}", term)

    def ways_to_go(self) -> Iterator[Expr]:
        """Numbers that may fall as a packet nears its destination."""
        yield from (absolute(sub(t, x)) for x, t in zip(self.system.node, self.system.dst, strict=True))

    def own_tests(self, *reading: Terms) -> list[Term]:
        """The small comparisons in the routing that read only these unknowns and the sizes."""
        s = self.system
        allowed = {*s.sizes.unknowns, *(unknown for unknowns in reading for unknown in unknowns)}
        terms = bottom_up(part for offered, hop in s.offers for part in (offered, *hop))
        tests = (term for term in terms if term.op in ("le", "eq") and _is_small(term))
        return [test for test in tests if unknowns_in([test]) <= allowed][:MAX_TESTS]

    def places(self) -> list[Expr]:
        """Tests on a node that may matter even if the routing does not make them."""
        return []

    def splits(self) -> list[Named]:
        """Tests by which channels of one direction may need different ranks."""
        s = self.system
        tests = [] if self.half_duplex else [*self.own_tests(s.node), *self.places()]
        return list(map(self.named, dict.fromkeys([*tests, *substitute(tests, s.node, s.next)])))

    def relations(self) -> Iterator[Expr]:
        """Tests on a state that an invariant may need."""
        s = self.system
        for x, t, origin in zip(s.node, s.dst, s.src, strict=True):
            for a, b in [(x, t), (x, origin), (origin, t)] if "src" in s.routing.reads else [(x, t)]:
                yield from (le(a, b), le(b, a), eq(a, b))
            if "src" in s.routing.reads:
                yield or_(and_(le(origin, x), le(x, t)), and_(le(t, x), le(x, origin)))

    def is_tie(self, hop: Terms) -> Expr:
        """Whether another hop, in the opposite direction, would be as good."""
        return False


def _is_small(term: Term) -> bool:
    return all(seen < _MAX_TERMS_IN_A_TEST for seen, _ in enumerate(bottom_up([term])))


class Grid(Vocabulary):
    """Meshes and paths; and with wrap-around links, tori, rings and hypercycles."""

    def __init__(self, system: System, half_duplex: bool, wraps: bool) -> None:
        super().__init__(system, half_duplex)
        parameters, self.wraps = system.sizes.parameters, wraps
        if traits(system.network).addresses:
            self.extents = parameters.get("shape") or (parameters["n"],)
        self.reach = parameters.get("reach", (1,) * len(self.extents))
        self._axes = list(zip(system.node, system.dst, self.extents, strict=True))
        apart = [self._apart(*axis) for axis in self._axes]
        self.distance = tuple(
            arithmetic("div", add(places, rho - 1), rho)
            for places, rho in zip(apart, self.reach, strict=True)
        )

    def _apart(self, x: Expr, t: Expr, m: Expr) -> Any:
        straight = absolute(sub(t, x))
        return ite(le(_twice(straight), m), straight, sub(m, straight)) if self.wraps else straight

    @staticmethod
    def _ahead(x: Expr, t: Expr, m: Expr) -> Any:
        return ite(le(x, t), sub(t, x), add(sub(t, x), m))

    @cached_property
    def directions(self) -> list[Named]:
        s, found = self.system, []
        for letter, here, there, rho in zip(self.letters, s.node, s.next, self.reach, strict=True):
            if self.half_duplex:
                found.append(Named(f"along {letter}", not_(eq(here, there))))
                continue
            for sign, gain in (("+", sub(there, here)), ("−", sub(here, there))):
                found.append(Named(f"{letter}{sign}", and_(lt(0, gain), le(gain, rho))))
                found += [Named(f"{letter}{sign} wrapping", lt(gain, -rho))] * self.wraps
        return found

    def ways_to_go(self) -> Iterator[Expr]:
        yield _total(self.distance)
        yield from self.distance
        if self.wraps:
            yield from super().ways_to_go()
            for x, t, m in self._axes:
                ways = self._ahead(x, t, m), self._ahead(t, x, m)
                yield from ways
                # Whichever way round the routing's own test chooses.
                for test in self.own_tests((x, t)):
                    yield from (ite(test, *ways), ite(not_(test), *ways))

    @cached_property
    def _landmarks(self) -> list[tuple[Term, Term, Expr, Expr]]:
        """Axes, each with a place on it that the routing names, such as a dateline at n // 2."""
        s, found = self.system, []
        bounds, sizes = Bounds([s.premise]), set(s.sizes.unknowns)
        terms = bottom_up(part for offered, hop in s.offers for part in (offered, *hop))
        pairs = [term.args for term in terms if term.op in ("le", "eq", "sub")]
        for x, t, m in self._axes:
            others = dict.fromkeys(other for pair in pairs if x in pair or t in pair for other in pair)
            marks = [at for at in others if unknowns_in([at]) <= sizes and bounds[at][1] > 0 and at != m]
            found += [(x, t, m, mark) for mark in marks[:MAX_LANDMARKS]]
        return found

    def places(self) -> list[Expr]:
        found = [test for x, _, _, mark in self._landmarks for test in (le(x, mark), le(mark, x))]
        found.append(_is_even(_total(self.system.node)))
        for x, _, m in self._axes:
            found += [_is_even(x), le(m, _twice(x)), le(_twice(x), m), eq(x, 0), eq(x, sub(m, 1))]
        return found

    def relations(self) -> Iterator[Expr]:
        yield from super().relations()
        for x, t, m, mark in self._landmarks:
            yield from (le(x, mark), le(mark, x), le(t, mark), le(mark, t))
            if self.wraps:
                for to_mark, to_dst in [
                    (self._ahead(x, mark, m), self._ahead(x, t, m)),
                    (self._ahead(mark, x, m), self._ahead(t, x, m)),
                ]:
                    yield from (le(to_dst, to_mark), or_(eq(x, mark), le(to_dst, to_mark)))
        reads_src = "src" in self.system.routing.reads
        for (x, t, m), origin in zip(self._axes if self.wraps else (), self.system.src, strict=False):
            for a, b in [(x, t), (t, x), (origin, t), (t, origin)] if reads_src else [(x, t), (t, x)]:
                yield from (le(_twice(self._ahead(a, b, m)), m), le(m, _twice(self._ahead(a, b, m))))
            # A route of at most half the ring that crosses its ends stays clear of the middle.
            yield from (le(_twice(t), m), le(m, _twice(t)))
            if reads_src:
                yield le(self._ahead(origin, x, m), self._ahead(origin, t, m))
                yield le(self._ahead(x, origin, m), self._ahead(t, origin, m))
                yield eq(add(self._apart(origin, x, m), self._apart(x, t, m)), self._apart(origin, t, m))

    def is_tie(self, hop: Terms) -> Expr:
        ties = (
            and_(not_(eq(x, there)), eq(_twice(absolute(sub(t, x))), m))
            for (x, t, m), there in zip(self._axes, hop[: len(self._axes)], strict=True)
        )
        return self.wraps and or_(*ties)


class BitStrings(Vocabulary):
    """Networks whose addresses are strings of bits, and whose links flip bits."""

    def __init__(self, system: System, half_duplex: bool) -> None:
        super().__init__(system, half_duplex)
        self.differing = arithmetic("bitxor", *system.node, *system.dst)
        if system.network.is_hypercube:
            self.extents = (arithmetic("shl", 1, system.sizes.ports),)
            self.distance = bits_of(self.differing, system)

    def distance_on(self, rows: Rows) -> Terms:
        """The bits that differ, if no sampled port flips more than one."""
        s = self.system
        flips = (arithmetic("bit_count", arithmetic("bitxor", *s.node, *head)) for head in s.heads)
        tests = (or_(le(s.sizes.ports, port), le(count, 1)) for port, count in enumerate(flips))
        if self.distance or not all(holds.all() for holds in values(tests, rows)):
            return self.distance
        return bits_of(self.differing, s)

    def potentials(self) -> Iterator[Named]:
        flipped = arithmetic("bitxor", *self.system.node, *self.system.next)
        yield from (Named("x xor x′", flipped), Named("−(x xor x′)", sub(0, flipped)))
        yield from super().potentials()
        if not self.system.network.is_hypercube:
            highest = arithmetic("bit_length", flipped)
            yield from (self.named(highest), self.named(sub(0, highest)))

    def ways_to_go(self) -> Iterator[Expr]:
        yield self.differing

    def relations(self) -> Iterator[Expr]:
        s = self.system
        (node,), (src,), (prev,) = s.node, s.src, s.prev
        for behind in [prev, src] if "src" in s.routing.reads else [prev]:
            flipped = arithmetic("bitxor", node, behind)
            yield eq(arithmetic("bitand", flipped, self.differing), 0)
            yield eq(arithmetic("bitand", sub(flipped, 1), self.differing), 0)
            yield lt(self.differing, flipped)
