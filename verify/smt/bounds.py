"""The least and greatest value of each term, wherever some facts hold.

encode.py takes the widths of its bit-vectors from these, so that none can overflow.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from topocert.verify.smt.terms import MEANING, Expr, Term, bottom_up

INF = math.inf
Interval = tuple[Any, Any]
"""Both ends are included. Each is an integer or an infinity; a Boolean lies in 0..1."""

MAX_SHIFT = 2**14
"""A word shifted left by more than this counts as unbounded."""
_ROUNDS = 8


def finite(*ends: float) -> bool:
    return not any(isinstance(end, float) for end in ends)


def signed_bits(*ends: int) -> int:
    """The least two's complement width that holds these numbers."""
    return max((~end if end < 0 else end).bit_length() for end in ends) + 1


# Python cannot mix an infinity with an integer past 2**1024, hence these three.
def _plus(a: Any, b: Any) -> Any:
    return a if not finite(a) else b if not finite(b) else a + b


def _times(a: Any, b: Any) -> Any:
    if a == 0 or b == 0:
        return 0
    return a * b if finite(a, b) else INF if (a > 0) == (b > 0) else -INF


def _over(a: Any, b: Any) -> Any:
    return a if not finite(a) else a // b if finite(b) else -(a < 0)


def _corners(operation: Any, a: Interval, b: Interval) -> Interval:
    values = [operation(x, y) for x in a for y in b]
    return min(values), max(values)


def _powers(count: Interval) -> Interval:
    low, high = (max(end, 0) for end in count)
    return 1 << min(low, MAX_SHIFT), 1 << high if high <= MAX_SHIFT else INF


def _bitwise(op: str, a: Interval, b: Interval) -> Interval:
    if op == "bitand" and (a[0] >= 0 or b[0] >= 0):
        return 0, min(high for low, high in (a, b) if low >= 0)
    top = 1 << signed_bits(*a, *b) - 1 if finite(*a, *b) else INF
    return 0 if a[0] >= 0 and b[0] >= 0 else -top, top - 1


def _interval(op: str, args: list[Interval]) -> Interval:
    match op, args:
        case "add", [a, b]:
            return _plus(a[0], b[0]), _plus(a[1], b[1])
        case "sub", [a, b]:
            return _plus(a[0], -b[1]), _plus(a[1], -b[0])
        case "mul", [a, b]:
            return _corners(_times, a, b)
        case "div", [a, b]:
            return _corners(_over, a, (max(b[0], 1), max(b[1], 1)))
        case "mod", [a, b]:
            return 0, min(max(b[1], 1) - 1, a[1] if a[0] >= 0 else INF)
        case "shl", [a, b]:
            return _corners(_times, a, _powers(b))
        case "shr", [a, b]:
            return _corners(_over, a, _powers(b))
        case "bitand" | "bitor" | "bitxor", [a, b]:
            return _bitwise(op, a, b)
        case "isqrt" | "bit_length", [a]:
            return MEANING[op](max(a[0], 0)), MEANING[op](a[1]) if finite(a[1]) else INF
        case "bit_count", [a]:
            return 0, max(a[1], 0).bit_length() if finite(a[1]) else INF
        case "le", [a, b]:
            return int(a[1] <= b[0]), int(a[0] <= b[1])
        case "eq", [a, b]:
            return int(a[0] == a[1] == b[0] == b[1]), int(a[0] <= b[1] and b[0] <= a[1])
        case "not", [a]:
            return 1 - a[1], 1 - a[0]
        case "and", parts:
            return min(low for low, _ in parts), min(high for _, high in parts)
        case "ite", [condition, a, b]:
            return a if condition[0] else b if not condition[1] else (min(a[0], b[0]), max(a[1], b[1]))
        case "hidden", [_, _, body]:
            return body
    raise AssertionError(op)


def conjuncts(facts: Iterable[Expr]) -> Iterator[Term]:
    parts = bottom_up(facts, below=lambda term: term.args if term.op == "and" else ())
    return (part for part in parts if part.op != "and")


def _inequalities(facts: Iterable[Expr]) -> Iterator[tuple[Expr, Expr, int]]:
    """Each (a, b, gap) for which the facts say that a + gap <= b."""
    for fact in conjuncts(facts):
        if fact.op in ("le", "eq"):
            yield fact.args[0], fact.args[1], 0
        if fact.op == "eq":
            yield fact.args[1], fact.args[0], 0
        if fact.op == "not" and isinstance(denied := fact.args[0], Term) and denied.op == "le":
            yield denied.args[1], denied.args[0], 1


class Bounds:
    """`bounds[term]` holds the term's value under every assignment that makes all the facts true."""

    def __init__(self, facts: Iterable[Expr] = ()) -> None:
        self.narrowed: dict[Term, Interval] = {}
        """What the facts add to what follows from a term's operands."""
        self._known: dict[Term, Interval] = {}
        inequalities = list(_inequalities(facts))
        for _ in range(_ROUNDS):
            before = dict(self.narrowed)
            for a, b, gap in inequalities:
                self._narrow(a, -INF, self[b][1] - gap)
                self._narrow(b, self[a][0] + gap, INF)
            self._known.clear()
            if self.narrowed == before:
                break

    def _narrow(self, term: Expr, low: Any, high: Any) -> None:
        old = self[term]
        new = max(low, old[0]), min(high, old[1])
        # An empty interval means that the facts contradict each other, which is the solver's to find.
        if not isinstance(term, Term) or new == old or new[0] > new[1]:
            return
        self.narrowed[term] = self._known[term] = new
        if term.op == "add":
            for part, other in (term.args, term.args[::-1]):
                if not isinstance(part, Term) or part.op == "apply" or len(self.narrowed) < 200:
                    self._narrow(part, *_interval("sub", [new, self[other]]))

    def __getitem__(self, root: Expr) -> Interval:
        if not isinstance(root, Term):
            return int(root), int(root)
        if root not in self._known:
            for term in bottom_up([root], self._known):
                low, high = natural = self.natural(term)
                least, most = self.narrowed.get(term, natural)
                both = max(low, least), min(high, most)
                self._known[term] = both if both[0] <= both[1] else natural
        return self._known[root]

    def natural(self, term: Term) -> Interval:
        """The interval that follows from those of the operands alone."""
        if term.label:
            return (0, 1) if term.is_bool else (term.label.low, term.label.high)
        return _interval(term.op, [self[arg] for arg in term.args])

    def never(self, condition: Expr) -> bool:
        return bool(self[condition][1] == 0)
