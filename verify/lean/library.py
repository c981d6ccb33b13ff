"""The built-in functions and methods that can be printed. Each takes terms as the real one takes values."""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from topocert.verify.hop import Hop
from topocert.verify.lean import arrays, operators, terms
from topocert.verify.lean.terms import Term, applied, attempted, constant, converted, items, number, of_kind
from topocert.verify.lean.types import BOOL, INT, INTS, Known, Plain, Sequence, Tuple, common, is_kind
from topocert.verify.smt.source import Untranslatable

_ZERO = constant(0)
_RANGE = Sequence(INT, "range")


def _numbers(source: Term) -> Term:
    return converted(of_kind(source, "tuple"), INTS)


def _len(source: Term, /) -> Term:
    if isinstance(source.type, Tuple):
        return terms.decided_by_types(len(source.type.parts), source)
    return applied("Py.len", INT, terms.kept(items(source)))


def _range(first: Term, stop: Term | None = None, step: Term | None = None, /) -> Term:
    if stop is None:
        return applied("Py.range", _RANGE, number(first))
    step = number(step or constant(1))
    bounds = number(first), number(stop), step
    return (
        applied("Py.rangeBy", _RANGE, *bounds)
        if step.value
        else attempted("Py.checkedRange", _RANGE, *bounds)
    )


def _extreme(name: str, first: Term, /, *others: Term) -> Term:
    if not others:
        return attempted(f"List.{name}?", INT, _numbers(first))
    return reduce(lambda best, other: applied(name, INT, best, number(other)), others, number(first).typed)


def _sum(source: Term, /, start: Term | None = None) -> Term:
    total = applied("List.sum", INT, _numbers(source))
    return operators.binary(ast.Add(), number(start), total) if start else total


def _enumerate(source: Term, /, start: Term = _ZERO) -> Term:
    type_ = Sequence(Tuple((INT, terms.item_type(items(source)))), "iterator")
    return applied("Py.enumerate", type_, items(source), number(start))


def zipped(first: Term, second: Term, /, *others: Term, strict: Term = _ZERO) -> Term:
    if strict.value is None:
        raise Untranslatable("`strict` must be a constant")
    given = (first, second, *others)
    lengths = {len(source.type.parts) if isinstance(source.type, Tuple) else None for source in given}
    are_equally_long = len(lengths) == 1 and None not in lengths
    sources = list(map(items, given))
    type_ = Sequence(Tuple(tuple(map(terms.item_type, sources))), "iterator")
    if strict.value and not are_equally_long:
        return reduce(lambda rest, one: attempted("Py.zipStrict", type_, one, rest), reversed(sources))
    sources = list(map(operators.stoppable, sources))
    return reduce(lambda rest, one: applied("List.zip", type_, one, rest), reversed(sources))


def _reversed(source: Term, /) -> Term:
    source = terms.kept(items(source))
    return of_kind(applied("List.reverse", source.type, source), "iterator")


def _tuple(source: Term, /) -> Term:
    return source if isinstance(source.type, Tuple) else of_kind(source, "tuple")


def _quantified(name: str, source: Term, /) -> Term:
    source = operators.stoppable(items(source))
    item = Term("item'", terms.item_type(source))
    return terms.over(name, item, terms.truth(item), source, BOOL)


def _isinstance(term: Term, class_: Term, /) -> Term:
    wanted = class_.type.value if isinstance(class_.type, Known) else None
    if isinstance(term.type, Plain) and any(wanted is one for one in (int, tuple, list)):
        return terms.decided_by_types(wanted is int, term, class_)
    if is_kind(term.type, "tuple", "list") and any(wanted is one for one in (int, tuple, list)):
        return terms.decided_by_types(is_kind(term.type, getattr(wanted, "__name__", "")), term, class_)
    raise Untranslatable("isinstance can tell only int, tuple and list apart")


def _search(source: Term, item: Term) -> tuple[Term, Term]:
    operators.compared(ast.In(), item, terms.kept(source))  # Refuses what cannot be compared.
    type_ = common(terms.item_type(source), item.type)
    return converted(of_kind(source, "tuple"), Sequence(type_)), converted(item, type_)


_FUNCTIONS: list[tuple[Any, Callable[..., Term]]] = [
    (abs, lambda x, /: applied("Py.abs", INT, number(x))),
    (all, partial(_quantified, "all")),
    (any, partial(_quantified, "any")),
    (bool, lambda x, /: terms.truth(x)),
    (
        divmod,
        lambda a, b, /: terms.tuple_of(operators.binary(op, a, b) for op in (ast.FloorDiv(), ast.Mod())),
    ),
    (enumerate, _enumerate),
    (int, lambda x, /: number(x)),
    (isinstance, _isinstance),
    (len, _len),
    (list, lambda source, /: of_kind(source, "list")),
    (max, partial(_extreme, "max")),
    (min, partial(_extreme, "min")),
    (range, _range),
    (reversed, _reversed),
    (sorted, lambda source, /: of_kind(applied("Py.sorted", INTS, _numbers(source)), "list")),
    (sum, _sum),
    (tuple, _tuple),
    (zip, zipped),
    (math.isqrt, lambda x, /: attempted("Py.isqrt", INT, number(x))),
    (math.prod, lambda source, /: applied("Py.prod", INT, _numbers(source))),
    (Hop, lambda next, vc=_ZERO: terms.hop(next, vc)),
]
FUNCTIONS = {id(function): meaning for function, meaning in _FUNCTIONS}
"""By the identity of the real function, so that a user's own `min` is not mistaken for it."""

METHODS: dict[str, Callable[..., Term]] = {
    "bit_length": lambda x, /: applied("Py.bitLength", INT, number(x)),
    "bit_count": lambda x, /: applied("Py.bitCount", INT, number(x)),
    "index": lambda source, item, /: attempted("Py.index", INT, *_search(source, item)),
    "ravel": arrays.ravel,
    "count": lambda source, item, /: applied("Py.count", INT, *_search(source, item)),
}
