"""The little of numpy that a dynamic programme needs. A printer must be asked to accept it.

An array of int64, which is never empty, is printed as a list of unbounded integers. The operations allowed
on its entries all respect congruence modulo 2**64, so numpy gives the printed entry whenever that fits in
int64. It also raises if a plain number that meets the array does not fit. A theorem's scope must say so.
"""

import ast
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from topocert.verify.lean import operators, terms
from topocert.verify.lean.terms import Term
from topocert.verify.lean.types import ARRAY, COLUMNS, ENTRY, INT, INTS, Sequence, Tuple, known
from topocert.verify.smt.source import Untranslatable

_CONGRUENT = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift)


def on_entries(operation: ast.operator, left: Term, right: Term) -> Term:
    """An operation of which an operand stands for each entry of an array."""
    if not isinstance(operation, _CONGRUENT) or (isinstance(operation, ast.LShift) and right.value is None):
        raise Untranslatable("only + - * & | ^, and << by a constant, are supported on an array")
    left, right = (
        replace(one, type=INT) if one.type == ENTRY else terms.number(one) for one in (left, right)
    )
    return replace(operators.binary(operation, left, right), type=ENTRY)


def for_each(array: Term, entry: Term, result: Term) -> Term:
    return terms.over("map", entry, result, replace(array, type=INTS), ARRAY)


def _array(entries: Term, dtype: Term, /) -> Term:
    if entries.type != Sequence(INT, "list") or not entries.parts or dtype.type != known(np.int64):
        raise Untranslatable("an array must be made as np.array([a, …], np.int64)")
    return Term(entries.text, ARRAY)


def _column_stack(columns: Term, /) -> Term:
    if columns.type != Tuple((ARRAY, ARRAY)):
        raise Untranslatable("column_stack needs a pair of arrays")
    return terms.attempted("Py.zipStrict", COLUMNS, *terms.parts_of(columns))


def ravel(rows: Term, /) -> Term:
    if rows.type != COLUMNS:
        raise Untranslatable("ravel is supported only on what column_stack gives")
    return terms.applied("Py.ravel", ARRAY, rows)


FUNCTIONS: dict[int, Callable[..., Term]] = {id(np.array): _array, id(np.column_stack): _column_stack}
