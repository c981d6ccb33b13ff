"""Many packets at once, routed by evaluating the translated routing on arrays. Each may be in another size."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.errors import NothingThere
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.bounds import MAX_SHIFT, finite
from topocert.verify.smt.terms import MEANING, Expr, Term, and_, bottom_up, not_
from topocert.verify.symbolic.all_sizes import System, Terms

Rows = dict[Term, Any]
"""A column of values for each unknown."""

_NARROW = 2**30
"""Up to here machine words will do. An overflow can only spoil a guess."""
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    **{op: MEANING[op] for op in ("add", "sub", "mul", "bitand", "bitor", "bitxor", "le", "eq")},
    **{op: np.frompyfunc(MEANING[op], 1, 1) for op in ("isqrt", "bit_count", "bit_length")},
    "div": lambda a, b: a // np.maximum(b, 1),
    "mod": lambda a, b: a % np.maximum(b, 1),
    "shl": lambda a, b: a << np.clip(b, 0, MAX_SHIFT),
    "shr": lambda a, b: a >> np.clip(b, 0, MAX_SHIFT),
    "not": np.logical_not,
    "and": lambda *parts: np.logical_and.reduce(parts),
    "ite": np.where,
}


def count(rows: Rows) -> int:
    return len(next(iter(rows.values())))


def take(rows: Rows, which: Any) -> Rows:
    return {unknown: column[which] for unknown, column in rows.items()}


def joined(parts: Sequence[Rows]) -> Rows:
    return {unknown: np.concatenate([part[unknown] for part in parts]) for unknown in parts[0]}


def values(roots: Iterable[Expr], rows: Rows) -> list[Any]:
    roots, known, size = list(roots), dict(rows), count(rows)
    wide = any(column.dtype == object for column in rows.values())

    def column(value: Expr) -> Any:
        if isinstance(value, Term):
            return known[value]
        is_wide = (wide or abs(value) > _NARROW) and not isinstance(value, bool)
        return np.full(size, value, object if is_wide else None)

    for term in bottom_up(roots, rows):
        known[term] = _ON_ARRAYS[term.op](*map(column, term.args))
    return list(map(column, roots))


def assigned(rows: Rows, unknowns: Terms, terms: Terms) -> Rows:
    return {**rows, **dict(zip(unknowns, values(terms, rows), strict=True))}


class Samples:
    """Hops, each with the state in which it is taken. `later[i]` is the row that follows `earlier[i]`."""

    def __init__(self, system: System, extents: Terms) -> None:
        self.system, self._random = system, np.random.default_rng(0)
        self._length = 10 if system.routing.reads else 3
        offered = [part for condition, hop in system.offers for part in (condition, *hop)]
        terms = list(bottom_up([system.premise, *offered]))
        self._constants = sorted({abs(a) for t in terms for a in t.args if type(a) is int} | {0})
        self._may_overflow = any(term.op == "shl" for term in terms)
        # Chords need room to differ from other links, and a user's family may skip sizes.
        self._spread = 32 if system.sizes.extents and not self._may_overflow else 9
        self._parts: list[Rows] = []
        self._ended: list[Rows] = []
        self.earlier = self.later = np.zeros(0, np.int64)
        self.failed: Rows | None = None
        """States that offer no hop, or a wrong one."""
        first = self._injected(extents, max(min(2_000_000 // len(terms), 4000), 100))
        if count(first):
            self._follow(first, [])
        elif point := system.counterexample(not_(system.starts)):  # The family has few small members.
            self.add(point)
        else:
            raise NothingThere("no network of these sizes has two nodes")

    @property
    def rows(self) -> Rows:
        self._parts = [joined(self._parts)]
        return self._parts[0]

    @property
    def states(self) -> Rows:
        """`rows`, and the states in which a packet can only eject."""
        return joined([self.rows, *self._ended])

    def add(self, point: dict[Term, int]) -> None:
        """Route packets from a state that the solver found, by its hops first."""
        s = self.system
        rows = self._narrowed({unknown: np.full(4, value, object) for unknown, value in point.items()})
        wanted = [[point[unknown] for unknown in hop] for hop in (s.hop, s.second_hop)]
        self._follow({unknown: rows[unknown] for unknown in (*s.sizes.unknowns, *s.state)}, wanted)

    def _narrowed(self, rows: Rows) -> Rows:
        narrow = not self._may_overflow and all(
            abs(column).max(initial=0) <= _NARROW for column in rows.values()
        )
        return {unknown: column.astype(np.int64 if narrow else object) for unknown, column in rows.items()}

    def _pick(self, choices: Iterable[int], size: int) -> Any:
        return self._random.choice(np.array(list(choices), object), size)

    def _injected(self, extents: Terms, size: int) -> Rows:
        """Small sizes, and sizes and nodes near the routing's own constants, where its cases change."""
        s, random = self.system, self._random
        rows: Rows = {s.vc: np.zeros(size, object)}
        for unknown in s.sizes.unknowns:
            least, most = unknown.label.low, unknown.label.high
            sizes = np.where(random.random(size) < 0.85, least, self._pick(self._constants, size))
            sizes = np.maximum(sizes + self._pick(range(self._spread), size), least)
            rows[unknown] = np.minimum(sizes, self._pick([most], size)) if finite(most) else sizes
        for src, dst, extent in zip(s.src, s.dst, values(extents, rows), strict=True):
            extent, ends = np.maximum(extent, 1), []
            for _ in range(2):
                anywhere = random.integers(2**62, size=size).astype(object) ** 3
                marks = [0 * extent, extent // 2, self._pick(self._constants, size), anywhere, anywhere]
                mark = np.choose(random.integers(len(marks), size=size), marks)
                ends.append((mark + self._pick(range(-2, 3), size)) % extent)
            near = (ends[0] + self._pick(range(-2, 3), size)) % extent
            rows[src], rows[dst] = ends[0], np.where(random.random(size) < 0.25, near, ends[1])
        rows = assigned(rows, (*s.node, *s.prev), (*s.src, *s.src))
        for message in s.message:
            rows[message] = self._pick(range(len(s.classes)), size)
        rows = take(rows, values([s.premise], rows)[0])
        return self._narrowed(self._with_a_header(rows) if s.has_header else rows)

    def _with_a_header(self, rows: Rows) -> Rows:
        """Each pick is anywhere in its range, or near a coordinate of the flow, so that short routes reach it."""
        s, size, picked = self.system, count(rows), dict(rows)
        for item, among in s.picks:
            start, stop, *ends = values([among.start, among.stop, *s.src, *s.dst], picked)
            marks = [start, self._random.integers(2**62, size=size).astype(object) ** 3, *ends]
            mark = np.choose(self._random.integers(len(marks), size=size), marks)
            steps = (mark - start) // among.step + self._pick(range(-2, 3), size)
            picked[item] = start + steps % np.maximum(-((start - stop) // among.step), 1) * among.step
        header, is_given = self._one_of(s.first_headers, picked, [rows[s.vc]] * len(s.header))
        return take({**rows, **dict(zip(s.header, header, strict=True))}, is_given)

    def _follow(self, rows: Rows, wanted: list[list[int]]) -> None:
        s, before = self.system, None
        for step in range(self._length):
            check_time()
            rows = self._with_a_hop(rows, wanted[step] if step < len(wanted) else None)
            if s.has_header:
                (ends,) = values([and_(s.runs, s.can_move, not_(s.moves))], rows)
                self._ended.append(take(rows, ends))
                rows, before = take(rows, ~ends), None if before is None else before[~ends]
            *checks, goes_on = values([s.runs, s.can_move, s.linked, s.is_asked_again], rows)
            numbers: Ints = sum(map(count, self._parts)) + np.arange(count(rows))
            self._parts.append(rows)
            if before is not None:
                self.earlier, self.later = np.append(self.earlier, before), np.append(self.later, numbers)
            if not (fine := np.logical_and.reduce(checks)).all():
                self.failed = take(rows, ~fine)
                return
            if not goes_on.any():
                return
            rows, before = assigned(take(rows, goes_on), s.state, s.successor), numbers[goes_on]

    def _with_a_hop(self, rows: Rows, wanted: list[int] | None) -> Rows:
        s = self.system
        hop, _ = self._one_of(s.offers, rows, [rows[x] for x in (*s.node, *s.header, s.vc)], wanted)
        return {**rows, **dict(zip(s.hop, hop, strict=True))}

    def _one_of(
        self, offers: list[tuple[Expr, Terms]], rows: Rows, chosen: list[Any], wanted: list[int] | None = None
    ) -> tuple[list[Any], Any]:
        """For each row, the wanted offer or else any, and whether there is one. Where not, `chosen` stands."""
        columns = iter(values((part for offered, hop in offers for part in (offered, *hop)), rows))
        best = np.zeros(size := count(rows))
        for _ in offers:
            offered, hop = next(columns), [next(columns) for _ in chosen]
            is_wanted = wanted is not None and np.all([a == b for a, b in zip(hop, wanted, strict=True)], 0)
            score = offered * (self._random.random(size) + is_wanted)
            chosen = [np.where(score > best, new, old) for new, old in zip(hop, chosen, strict=True)]
            best = np.maximum(best, score)
        return chosen, best > 0
