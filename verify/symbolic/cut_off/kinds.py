"""Arithmetic on a hypercube that survives the deletion of dimensions.

Delete some dimensions, and renumber the rest. The lowest LOW are never deleted, nor is any from n on, so a negative
word is a word too. A value's kind says what it becomes. Each rule gives the kind of a result, and its price: the
rule is true once that many more dimensions are kept, whichever others are.
"""

from enum import Flag, auto
from functools import reduce
from itertools import product
from operator import and_

from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import MEANING

LOW = 8
_MAX_CONSTANT, _MAX_PAIRS = 2**10, 2**12


class ValueKind(Flag):
    NOTHING = 0
    POSITION = auto()
    """A dimension that is kept. It gets its new number, and so does n."""
    HOP = auto()
    """Its address loses the deleted bits, and its virtual channel stays."""
    PARITY = auto()
    """Its lowest bit stays."""
    SIGN = auto()
    """It compares with 0 and 1 as before."""
    OPTIONAL = auto()
    """It is None as before."""
    _PROJECTED = auto()
    _SINGLE = auto()
    WORD = _PROJECTED | PARITY | HOP
    """It loses the deleted bits."""
    BIT = WORD | _SINGLE
    """A word that is 0, or has one bit, which is kept."""


Fixed = frozenset[int | None]
"""A value that stays as it is, and is one of these."""
Number = ValueKind | Fixed
ONE, TWO, TRUTH = Fixed({1}), Fixed({2}), Fixed({0, 1})


def kind_of(value: object) -> ValueKind:
    if not isinstance(value, frozenset):
        return value if isinstance(value, ValueKind) else ValueKind.NOTHING
    numbers, kind = value - {None}, ValueKind.PARITY | ValueKind.SIGN
    if all(c < LOW for c in numbers):
        kind |= ValueKind.POSITION
    if all(-(2**LOW) <= c < 2**LOW for c in numbers):
        kind |= ValueKind.BIT if all(c & (c - 1) == 0 for c in numbers) else ValueKind.WORD
    return kind


def are(kind: ValueKind, *values: object) -> bool:
    return all(kind in kind_of(value) for value in values)


def either(*values: object) -> Number:
    """The kind of a value that is one of these, and the same one after the deletion."""
    fixed = [value for value in values if isinstance(value, frozenset)]
    return Fixed().union(*fixed) if len(fixed) == len(values) else reduce(and_, map(kind_of, values))


def _is_truth(value: object) -> bool:
    return isinstance(value, frozenset) and value <= TRUTH


def _largest(value: Fixed) -> int:
    return max((abs(c) for c in value if c), default=0)


def operate(op: str, a: object, b: object) -> tuple[Number, int]:
    """The kind and the price of an operation of `terms.MEANING`."""
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        small = max(_largest(a), _largest(b)) <= _MAX_CONSTANT and len(a) * len(b) <= _MAX_PAIRS
        if small and (op not in ("div", "mod") or all(c and c > 0 for c in b)):
            return Fixed(MEANING[op](x, y) for x, y in product(a - {None}, b - {None})), 0
    for x, y in [(a, b), (b, a)] if op in ("add", "bitand") else [(a, b)]:
        if are(ValueKind.PARITY, x) and (op, y) in (("bitand", ONE), ("mod", TWO)):
            return TRUTH, 0
        if op in ("add", "sub") and are(ValueKind.POSITION, x) and isinstance(y, frozenset):
            return ValueKind.POSITION, _largest(y)  # Keep each dimension on the way.
        if op in ("add", "sub") and are(ValueKind.WORD, x, y):
            is_one_carry = are(ValueKind.BIT, y) or isinstance(x, frozenset) or isinstance(y, frozenset)
            if is_one_carry:
                return ValueKind.WORD, 1  # Keep the dimension at which it stops.
    if op in ("bitand", "bitor", "bitxor") and are(ValueKind.PARITY, a, b):
        if not are(ValueKind.WORD, a, b):
            return ValueKind.PARITY, 0
        return ValueKind.BIT if op == "bitand" and (
            are(ValueKind.BIT, a) or are(ValueKind.BIT, b)
        ) else ValueKind.WORD, 0
    if op == "shl" and _is_truth(a) and are(ValueKind.POSITION, b):
        return ValueKind.BIT, 0
    if op in ("shl", "shr") and are(ValueKind.BIT, a) and b == ONE:
        return ValueKind.BIT, 1
    if op == "shr" and are(ValueKind.WORD, a) and are(ValueKind.POSITION, b):
        return ValueKind.PARITY, 0
    raise Untranslatable("this arithmetic may tell one dimension from another")


def compare(a: object, b: object) -> int:
    """The price of any comparison of the two."""
    fixed = isinstance(a, frozenset) and isinstance(b, frozenset)
    signs = are(ValueKind.SIGN, a, b) and (_is_truth(a) or _is_truth(b))
    if fixed or signs or are(ValueKind.POSITION, a, b) or are(ValueKind.BIT, a, b):
        return 0
    if are(ValueKind.WORD, a, b):
        return 1  # Keep the highest bit in which they differ.
    raise Untranslatable("this test may tell one dimension from another")
