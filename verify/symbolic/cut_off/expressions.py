"""What an expression becomes when dimensions are deleted (its kind), and how many it must keep (its price).

A form that has no rule here is refused.

A list, a range or a generator becomes a subsequence of itself, in which any one item can be kept at the price of 1.
Any round of a loop may be among those kept, so what differs from round to round must be free.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from topocert.verify.functions.arguments import global_value
from topocert.verify.hop import Hop
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.source import Untranslatable, names_in
from topocert.verify.symbolic.cut_off.kinds import (
    ONE,
    TRUTH,
    TWO,
    Fixed,
    Number,
    ValueKind,
    are,
    compare,
    either,
    operate,
)

ZERO, MINUS_ONE, NONE = Fixed({0}), Fixed({-1}), Fixed({None})
_MAX_UNROLLED = 16
_OPS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "div", ast.Mod: "mod", ast.LShift: "shl",
    ast.RShift: "shr", ast.BitAnd: "bitand", ast.BitOr: "bitor", ast.BitXor: "bitxor",
}  # fmt: skip


@dataclass(eq=False)
class Items:
    """A list, a range or a generator. Once the kind of its items is relied on, no more may be added."""

    kind: Number = frozenset()
    closed: bool = False

    def add(self, value: "Value") -> None:
        require(not self.closed, "a list grows after it is used")
        self.kind = either(self.kind, value)


Value = Number | Items | tuple[Number, ...]


def require(condition: object, otherwise: str = "this form has no rule") -> None:
    if not condition:
        raise Untranslatable(otherwise)


def constant(value: Any) -> Value:
    if type(value) is tuple:
        return tuple(either(constant(part)) for part in value)
    return Fixed({value}) if value is None or type(value) in (int, bool) else ValueKind.NOTHING


def _only(value: Value) -> Any:
    return next(iter(value)) if isinstance(value, frozenset) and len(value) == 1 else None


def item_of(values: Value) -> Number:
    if isinstance(values, tuple):
        return either(*values)
    if not isinstance(values, Items):
        raise Untranslatable("this is not a list")
    values.closed = True
    return values.kind


def joined(a: Value, b: Value) -> Value:
    if a is not b and isinstance(a, Items) and isinstance(b, Items):
        return Items(either(item_of(a), item_of(b)), closed=True)
    return a if a is b else either(a, b)


class Expressions(ABC):
    function: Any
    local: frozenset[str]
    names: dict[str, Value]
    prices: list[int]
    varying: frozenset[str] | None
    """In a round of a loop, the names whose values may differ in the next."""

    @abstractmethod
    def call(self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value: ...

    @abstractmethod
    def comprehension(self, node: ast.ListComp) -> Items: ...

    def pay(self, price: int) -> None:
        require(not price or self.varying is None, "a round of this loop may depend on other dimensions")
        self.prices.append(price)

    def is_steady(self, node: ast.expr) -> bool:
        """Whether it has the same value in each round, so that it is paid for once. A list may change unseen."""
        return not any(n in (self.varying or ()) or type(self.names.get(n)) is Items for n in names_in(node))

    @contextmanager
    def at(self, node: ast.stmt | ast.expr, once: bool) -> Iterator[None]:
        check_time()
        varying, self.varying = self.varying, None if once else self.varying
        try:
            yield
        except Untranslatable as error:
            error.where = (
                error.where or f"{Path(self.function.__code__.co_filename).name}, line {node.lineno}"
            )
            raise
        self.varying = varying

    def value(self, node: ast.expr) -> Value:
        with self.at(node, self.is_steady(node)):
            value = self._value(node)
            if value is ValueKind.NOTHING:
                why = "comes from an earlier round, or is not a word, a dimension or a small number"
                raise Untranslatable(f"`{ast.unparse(node)[:40]}` {why}")
            return value

    def used_up(self, node: ast.expr) -> Value:
        """Only here may a generator expression stand, since the names that it reads cannot change before it runs."""
        if isinstance(node, ast.GeneratorExp):
            node = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        return self.value(node)

    def test(self, node: ast.expr) -> None:
        with self.at(node, self.is_steady(node)):
            if isinstance(node, ast.BoolOp):
                for part in node.values:
                    self.test(part)
            else:
                self._test(self.value(node))

    def _test(self, value: Value) -> None:
        self.pay(1 if isinstance(value, Items) else compare(value, ZERO))

    def _operate(self, op: str, a: Value, b: Value) -> Number:
        kind, price = operate(op, a, b)
        self.pay(price)
        return kind

    def _one_of(self, values: Value) -> Number:
        self.pay(1)
        return item_of(values)

    def outside(self, node: ast.expr) -> Any:
        """A global, or something in a module."""
        if isinstance(node, ast.Attribute) and type(module := self.outside(node.value)) is ModuleType:
            return vars(module).get(node.attr, ...)
        is_global = isinstance(node, ast.Name) and node.id not in self.local and not node.id.startswith("__")
        return global_value(self.function, node.id, ...) if is_global else ...  # type: ignore[attr-defined]

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return constant(value)
            case ast.Name() | ast.BinOp() if (text := ast.unparse(node)) in self.names:
                return self.names[text]
            case ast.Name() | ast.Attribute():
                return constant(self.outside(node))
            case ast.Tuple(parts):
                return tuple(either(self.value(part)) for part in parts)
            case ast.List(parts):
                return Items(either(*map(self.value, parts)))
            case ast.ListComp():
                return self.comprehension(node)
            case ast.Subscript(values, index) if self.value(index) in (ZERO, MINUS_ONE):
                return self._one_of(self.value(values))
            case ast.UnaryOp(ast.Not(), operand):
                self.test(operand)
                return TRUTH
            case ast.UnaryOp(ast.USub(), operand):
                return self._operate("sub", ZERO, self.value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return self._operate("bitxor", MINUS_ONE, self.value(operand))
            case ast.BinOp(left, ast.Pow(), right) if self.value(left) == TWO:
                return self._operate("shl", ONE, self.value(right))
            case ast.BinOp(left, op, right) if type(op) in _OPS:
                a, b = self.value(left), self.value(right)
                if isinstance(op, ast.Add) and isinstance(a, Items) and isinstance(b, Items):
                    return Items(either(item_of(a), item_of(b)))
                return self._operate(_OPS[type(op)], a, b)
            case ast.BoolOp(_, parts):
                values_ = list(map(self.value, parts))
                for part, value_ in zip(parts[:-1], values_, strict=False):
                    with self.at(part, self.is_steady(part)):
                        self._test(value_)
                return reduce(joined, values_)
            case ast.IfExp(condition, yes, no):
                self.test(condition)
                return joined(self.value(yes), self.value(no))
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                self.value(left)
                return TRUTH
            case ast.Compare(left, ops, rights) if not {ast.Is, ast.IsNot, ast.In, ast.NotIn} & {
                *map(type, ops)
            }:
                for pair in pairwise([(part, self.value(part)) for part in (left, *rights)]):
                    self._compare(*pair)
                return TRUTH
            case ast.Call(ast.Attribute(word, "bit_length"), [], []) if are(ValueKind.WORD, self.value(word)):
                self.pay(3)  # The highest bit, the dimension above it, and the carry that negates a word.
                return ValueKind.POSITION
            case ast.Call(function, arguments, keywords) if all(keyword.arg for keyword in keywords):
                named = {str(keyword.arg): self.value(keyword.value) for keyword in keywords}
                return self._call(self.outside(function), arguments, named)
        raise Untranslatable(f"`{ast.unparse(node)[:40]}` has no rule")

    def _compare(self, left: tuple[ast.expr, Value], right: tuple[ast.expr, Value]) -> None:
        price = compare(left[1], right[1])
        for (_, bit), (node, _) in ((left, right), (right, left)):
            if price and self.varying is not None and are(ValueKind.BIT, bit) and self.is_steady(node):
                self.prices.append(
                    2
                )  # A word's two highest bits settle how it compares with every single bit.
                return
        self.pay(price)

    def _call(self, function: Any, nodes: Sequence[ast.expr], named: Mapping[str, Value]) -> Value:
        if function is Hop:
            given = dict(zip(Hop._fields, map(self.value, nodes), strict=False)) | dict(named)
            is_plain = are(ValueKind.WORD, given.get("next")) and isinstance(given.get("vc", ZERO), frozenset)
            require(is_plain, "a hop needs a word, and a virtual channel that is no dimension or address")
            return ValueKind.HOP
        if type(function) is FunctionType:
            return self.call(function, list(map(self.value, nodes)), named)
        known = (range, reversed, list, len, next, min, max, any, all, int, bool)
        require(any(function is one for one in known) and not named, "this function has no rule")
        match function.__name__, list(map(self.used_up, nodes)):
            case "range", ends if None not in (numbers := list(map(_only, ends))):
                require(1 <= len(numbers) <= 3 and numbers[2:] != [0])
                require(not range(*numbers)[_MAX_UNROLLED:], "a loop counts to a fixed number, not to n")
                return constant(tuple(range(*numbers)))
            case "range", ends if are(ValueKind.POSITION, *ends[:2]) and ends[2:] in ([], [ONE], [MINUS_ONE]):
                return Items(ValueKind.POSITION)
            case "reversed" | "list", [values]:
                require(self.varying is None, "a round of this loop may use up an iterator")
                return Items(item_of(values))
            case "len", [Items()]:
                self.pay(2)
                return ValueKind.SIGN
            case "next", [values, *default]:
                return either(self._one_of(values), *default)
            case "min" | "max", [values] if not compare(item := self._one_of(values), item):
                return item
            case "any" | "all", [values] if not compare(self._one_of(values), ZERO):
                return TRUTH
            case "int", [ValueKind() | frozenset() as number]:
                return number
            case "bool", [value]:
                self._test(value)
                return TRUTH
        raise Untranslatable(f"this use of {function.__name__} may tell one dimension from another")
