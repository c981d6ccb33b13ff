"""Terms for guessing witnesses where packets have a header. A field may be a flag, a count, or part of an address."""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from topocert.algorithms.ranking.vocabulary import Vocabulary
from topocert.verify.smt.terms import Expr, Term, add, arithmetic, bottom_up, eq, ite, le, not_, sub
from topocert.verify.symbolic.all_sizes import System, substitute, unknowns_in

MAX_MARKS = 6
_FAR = 64


def _constants(term: Expr) -> Iterator[int]:
    """Those that the term may be, by its branches."""
    branches = bottom_up([term], below=lambda part: part.args[1:] if part.op == "ite" else ())
    ends = [term, *(arg for part in branches if part.op == "ite" for arg in part.args[1:])]
    return (end for end in ends if not isinstance(end, Term))


def _marks(s: System, at: int) -> list[int]:
    """The constants that are written into one field, or that it is compared with."""
    written = [*(hop[len(s.node) + at] for _, hop in s.offers), *(first[at] for _, first in s.first_headers)]
    terms = bottom_up(part for offered, hop in s.offers for part in (offered, *hop))
    compared = [
        arg for term in terms if term.op in ("le", "eq") and s.header[at] in term.args for arg in term.args
    ]
    return list(dict.fromkeys(mark for term in (*written, *compared) for mark in _constants(term)))[
        :MAX_MARKS
    ]


def phases(words: Vocabulary) -> list[Expr]:
    """Tests on the header that may tell one leg of a route from another."""
    s = words.system
    return [eq(field, mark) for at, field in enumerate(s.header) for mark in _marks(s, at)]


def header_tests(words: Vocabulary) -> Iterator[Expr]:
    """Tests on a state's header that an invariant may need."""
    s = words.system
    for at, field in enumerate(s.header):
        ends = [end for _, among in s.picks for end in (among.start, among.stop)]
        ends = [end for end in ends if unknowns_in([end]) <= set(s.sizes.unknowns)]
        ends += [extent for extent in words.extents if unknowns_in([extent]) <= set(s.sizes.unknowns)]
        places = [*s.node, *s.dst, *(s.src if "src" in s.routing.reads else ())]
        for other in dict.fromkeys([0, 1, *_marks(s, at), *ends, *places]):
            yield from (le(field, other), le(other, field), eq(field, other))
        for x, t in zip(s.node, s.dst, strict=True):  # What is left of an offset.
            yield from (eq(field, sub(t, x)), eq(field, sub(x, t)))


def ways_with_header(words: Vocabulary) -> Iterator[Expr]:
    """Numbers that may fall along a route: `ways_to_go`, and those that lead to a place in the header first."""
    s, ways = words.system, list(words.ways_to_go())
    yield from ways
    if not s.has_header:
        return
    axes, legs = len(s.node), [*phases(words), *(eq(s.next_vc, vc) for vc in range(2))]
    legs += substitute(legs, s.header, s.next_header)
    yield from (ite(test, 1, 0) for leg in legs for test in (leg, not_(leg)))
    places = [s.header[at : at + axes] for at in range(len(s.header) - axes + 1)]
    detours = [way for place in places for way in substitute(ways, s.dst, place)]
    yield from (*detours, *s.header, *(sub(0, field) for field in s.header))
    for leg, way in product(legs, [*ways, *detours]):
        yield from (ite(leg, way, 0), ite(leg, 0, way))


def far_limit(words: Vocabulary) -> Expr:
    """A number that a measure of progress is unlikely to pass, if the header is bounded at all."""
    s = words.system
    marks = [abs(mark) for at in range(len(s.header)) for mark in _marks(s, at)]
    return arithmetic("mul", reduce(add, words.extents, 1 + sum(marks)), _FAR) if s.has_header else 0
