"""Python's arithmetic, comparisons and indexing, on terms."""

import ast
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from topocert.verify.lean import terms
from topocert.verify.lean.terms import (
    APPLICATION,
    RELATION,
    Term,
    applied,
    attempted,
    constant,
    converted,
    infix,
    number,
)
from topocert.verify.lean.types import (
    BOOL,
    INT,
    INTS,
    Known,
    Sequence,
    Special,
    Tuple,
    Type,
    common,
    inner_types,
    is_kind,
)
from topocert.verify.smt.source import Untranslatable

_Meaning = Callable[[Any, Any], Any]

_BITS = RELATION + 1
"""Lean ranks the operations on bits otherwise than Python does, so they get brackets among other arithmetic."""
# Each has its meaning on constants, and Lean's symbol with how tightly that binds.
_ARITHMETIC: dict[type, tuple[_Meaning, str, int]] = {
    ast.Add: (operator.add, "+", 65),
    ast.Sub: (operator.sub, "-", 65),
    ast.Mult: (operator.mul, "*", 70),
    ast.BitAnd: (operator.and_, "&&&", _BITS),
    ast.BitXor: (operator.xor, "^^^", _BITS),
    ast.BitOr: (operator.or_, "|||", _BITS),
    ast.FloorDiv: (operator.floordiv, "/", 70),
    ast.Mod: (operator.mod, "%", 70),
    ast.LShift: (operator.lshift, "<<<", _BITS),
    ast.RShift: (operator.rshift, ">>>", _BITS),
    ast.Pow: (operator.pow, "^", _BITS),
}
# Lean's symbol is right only from this right operand on. Otherwise the function of Python.lean is used.
_GUARDED: dict[type, tuple[int, str]] = {
    ast.FloorDiv: (1, "Py.div"),
    ast.Mod: (1, "Py.mod"),
    ast.LShift: (0, "Py.shiftLeft"),
    ast.RShift: (0, "Py.shiftRight"),
}
_RELATIONS: dict[type, tuple[_Meaning, str]] = {
    ast.Eq: (operator.eq, "="),
    ast.NotEq: (operator.ne, "≠"),
    ast.Lt: (operator.lt, "<"),
    ast.LtE: (operator.le, "≤"),
    ast.Gt: (operator.gt, ">"),
    ast.GtE: (operator.ge, "≥"),
}


def binary(operation: ast.operator, left: Term, right: Term) -> Term:
    kind = type(operation)
    if any(is_kind(side.type, "tuple", "list") for side in (left, right)):
        return _on_sequences(kind, left, right)
    if kind not in _ARITHMETIC:
        raise Untranslatable("only arithmetic on integers is supported")
    meaning, symbol, binds = _ARITHMETIC[kind]
    if left.type == right.type == BOOL and kind in (ast.BitAnd, ast.BitOr):
        return terms.both_evaluated(left, right, kind is ast.BitAnd)
    left, right = number(left), number(right)
    if kind is ast.Pow and (right.value is None or right.value < 0):
        raise Untranslatable("a power is a fraction if its exponent is negative; write 2**n as 1 << n")
    if kind in _GUARDED and (right.value is None or right.value < _GUARDED[kind][0]):
        return attempted(_GUARDED[kind][1], INT, left, right)
    counts = kind in (ast.LShift, ast.RShift, ast.Pow)
    if left.value is not None and right.value is not None:
        if not (counts and right.value > terms.MAX_CONSTANT_BITS):
            return constant(meaning(left.value, right.value))
        left = left.typed
    if counts:
        return Term(f"{left.within()} {symbol} ({right.text} : Nat)", INT, _BITS)
    if binds == _BITS:
        return Term(f"{left.within(APPLICATION)} {symbol} {right.within(APPLICATION)}", INT, _BITS)
    return infix(left, symbol, right, binds, INT)


def _on_sequences(kind: type, left: Term, right: Term) -> Term:
    if not is_kind(left.type, "tuple", "list") and kind is ast.Mult:
        left, right = right, left
    container = "list" if is_kind(left.type, "list") else "tuple"
    if kind is ast.Mult:
        left = terms.items(left)
        return terms.of_kind(applied("Py.repeated", left.type, left, number(right)), container)
    if kind is not ast.Add or not is_kind(left.type, container) or not is_kind(right.type, container):
        raise Untranslatable("a tuple or list can only be repeated, or added to another of its kind")
    if isinstance(left.type, Tuple) and isinstance(right.type, Tuple):
        return terms.tuple_of(terms.parts_of(left) + terms.parts_of(right))
    return terms.of_kind(joined(left, right), container)


def joined(left: Term, right: Term) -> Term:
    """The items of one sequence, and then those of another."""
    left, right = terms.of_kind(left, "list"), terms.of_kind(right, "list")
    type_ = common(left.type, right.type)
    return infix(converted(left, type_), "++", converted(right, type_), 65, type_)


def unary(operation: ast.unaryop, term: Term) -> Term:
    term = number(term)
    if isinstance(operation, ast.UAdd):
        return term
    is_minus = isinstance(operation, ast.USub)
    if term.value is not None:
        return constant(-term.value if is_minus else ~term.value)
    return Term(f"({'-' if is_minus else '~~~'}{term.within()})", INT)


def compared(operation: ast.cmpop, left: Term, right: Term) -> Term:
    kind = type(operation)
    if kind in (ast.In, ast.NotIn):
        source = stoppable(terms.items(right))
        item = _comparable(common(left.type, terms.item_type(source)))
        source = converted(terms.of_kind(source, "list"), Sequence(item, "list"))
        symbol = "∈" if kind is ast.In else "∉"
        return terms.boolean(infix(converted(left, item).typed, symbol, source, RELATION, BOOL))
    values = [side.type.value for side in (left, right) if isinstance(side.type, Known)]
    if kind in (ast.Is, ast.IsNot):
        if not any(value is None for value in values):
            raise Untranslatable("`is` can compare only with None")
        same = terms.kept(left).type == terms.kept(right).type
        return terms.decided_by_types(same == (kind is ast.Is), left, right)
    meaning, symbol = _RELATIONS[kind]
    if list(map(type, values)) == [str, str]:
        return terms.decided_by_types(meaning(*values), left, right)
    if left.value is not None and right.value is not None:
        return constant(meaning(left.value, right.value))
    type_ = _comparable(common(left.type, right.type))
    left, right = converted(left, type_), converted(right, type_)
    if kind not in (ast.Eq, ast.NotEq):
        left, right = ordered(left), ordered(right)
    return terms.boolean(infix(left, symbol, right, RELATION, BOOL))


def _comparable(type_: Type) -> Type:
    if (
        isinstance(type_, Known | Special)
        or is_kind(type_, "iterator")
        or getattr(type_, "may_be_bare", False)
    ):
        raise Untranslatable("only numbers, tuples, lists and hops can be compared")
    for inner in inner_types(type_):
        _comparable(inner)
    return type_


def ordered(term: Term) -> Term:
    """A number or a list of numbers, which Lean orders as Python does."""
    if is_kind(term.type, "tuple", "list"):
        return converted(terms.of_kind(term, "tuple"), INTS)
    return number(term)


def stoppable(source: Term) -> Term:
    """A sequence whose reader may stop early. Lean would compute the rest of an iterator, and might raise."""
    if is_kind(source.type, "iterator") and source.may_raise:
        raise Untranslatable("this may stop before the end of an iterator that can raise; make it a list")
    return source


def item_at(source: Term, index: Term) -> Term:
    index = number(index)
    if isinstance(source.type, Tuple) and index.value is not None:
        count = len(source.type.parts)
        if -count <= index.value < count:
            # The other parts of a tuple that is written out may raise too.
            return terms.parts_of(replace(source, parts=()) if source.may_raise else source)[index.value]
    source = terms.kept(terms.items(source))
    return attempted("Py.item", terms.item_type(source), source, index)


def sliced(source: Term, start: Term | None, stop: Term | None, step: Term | None) -> Term:
    source = terms.kept(terms.items(source))
    assert isinstance(source.type, Sequence)
    if step and step.value == -1 and not start and not stop:
        result = applied("List.reverse", source.type, source)
    elif step:
        raise Untranslatable("the only slice with a step that is supported is [::-1]")
    else:
        bounds = number(start or constant(0)), number(stop or applied("Py.len", INT, source))
        result = applied("Py.slice", source.type, source, *bounds)
    return terms.of_kind(result, source.type.kind)
