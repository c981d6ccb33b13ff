"""Count the dimensions that a call must keep (its price), from its source. A form with no rule here is refused.

A loop has a round for each dimension or item, and the rounds of deleted dimensions vanish. That must not matter. So no
round may read what an earlier one assigned, and the loop pays to keep the round in which it ends, fails or sticks and,
for each name, the last round that assigns it. A name that changes once at most may be read, and its round is kept.
"""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import reduce
from types import FunctionType
from typing import Any

from topocert.verify.functions.stated_router import STATED
from topocert.verify.smt.source import Untranslatable, definition, names_in, survey
from topocert.verify.symbolic.cut_off.expressions import (
    NONE,
    ZERO,
    Expressions,
    Items,
    Value,
    constant,
    item_of,
    joined,
    require,
)
from topocert.verify.symbolic.cut_off.kinds import ONE, ValueKind, are

_STEP = re.compile(r"(\w+) = \1 (\+ 1|- 1|<< 1|\* 2|>> 1|// 2)")


def _spelled_out(statement: ast.stmt) -> ast.stmt:
    """`d += 1` as `d = d + 1`."""
    if isinstance(statement, ast.AugAssign) and isinstance(target := statement.target, ast.Name):
        old = ast.copy_location(ast.Name(target.id, ast.Load()), target)
        new = ast.copy_location(ast.BinOp(old, statement.op, statement.value), statement)
        return ast.copy_location(ast.Assign([target], new), statement)
    return statement


def _merged(names: Mapping[str, Value], others: Sequence[tuple[str, Value]]) -> dict[str, Value]:
    """To read a name that has no value is a fault, with or without the deleted dimensions."""
    merged = dict(names)
    for name, value in others:
        merged[name] = joined(merged.get(name, value), value)
    return merged


class PricedCall(Expressions):
    """Reads one call, and adds to `prices`. `answers` are what it may return."""

    def __init__(
        self,
        function: Any,
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
        caller: "PricedCall | None" = None,
    ) -> None:
        # An attribute such as __wrapped__ would give it another function's signature.
        require(
            type(function) is FunctionType and vars(function).keys() <= {STATED},
            "only a plain function can be called",
        )
        self.callers: tuple[Any, ...] = (*caller.callers, caller.function) if caller else ()
        require(function not in self.callers, "a function calls itself")
        node = definition(function)
        assigned, is_generator = survey(node)
        self.function, self.prices = function, caller.prices if caller else []
        self.called_in_a_round = caller is not None and caller.varying is not None
        self.varying = None
        with self.at(node, once=False):
            self.names = self._bound(arguments, keywords)
        self.local = assigned.union(self.names)
        self.varying = self.local if self.called_in_a_round else None
        self.assignments: list[tuple[str, Value]] = []
        self.answers: list[Value] = []
        self.yielded = Items()
        body = node.body if isinstance(node.body, list) else [ast.copy_location(ast.Return(node.body), node)]
        if self.block(body):
            self.answers.append(NONE)
        if is_generator:
            self.answers = [self.yielded]

    def _bound(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
        require(not self.function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS))
        signature = inspect.signature(self.function)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise Untranslatable(str(error)) from None
        for value in given.values():
            if isinstance(value, Items):
                value.closed = True
        return {name: given.get(name, constant(p.default)) for name, p in signature.parameters.items()}

    def call(self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        return reduce(joined, PricedCall(function, arguments, keywords, self).answers or [NONE])

    def comprehension(self, node: ast.ListComp) -> Items:
        """It is read as the loops of a generator."""
        inner = copy(self)
        inner.names = {name: value for name, value in self.names.items() if name.isidentifier()}
        inner.local = self.local | names_in(*(clause.target for clause in node.generators))
        inner.varying = None if self.varying is None else inner.local
        inner.assignments, inner.yielded = [], Items()
        body: ast.stmt = ast.copy_location(ast.Expr(ast.Yield(node.elt)), node)
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                body = ast.copy_location(ast.If(condition, [body], []), node)
            body = ast.copy_location(ast.For(clause.target, clause.iter, [body], []), node)
        inner.block([body])
        return inner.yielded

    def block(self, body: Sequence[ast.stmt]) -> bool:
        """Whether its end may be reached."""
        for statement in body:
            with self.at(statement, once=isinstance(statement, ast.Return) and not self.called_in_a_round):
                if not self._statement(statement):
                    return False
        return True

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Raise() | ast.Assert() if {ast.Yield, ast.YieldFrom} & set(map(type, ast.walk(node))):
                raise Untranslatable("a hop is offered on the way to a fault")
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign(targets, value):
                assigned = self.value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(ast.Name(variable)) if not isinstance(self.names.get(variable), Items):
                return self._statement(_spelled_out(node))
            case ast.Expr(ast.Yield(ast.expr() as item)):
                self.yielded.add(self.value(item))
            case ast.Expr(ast.YieldFrom(items)):
                self._extend(self.yielded, items)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"), [item], [])):
                self._list(name).add(self.value(item))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "extend"), [items], [])):
                self._extend(self._list(name), items)
            case ast.AugAssign(ast.Name() as name, ast.Add(), items):
                self._extend(self._list(name), items)
            case ast.Assert(condition):
                self.test(condition)
            case ast.If():
                return self._if(node)
            case ast.For() | ast.While():
                self._for(node) if isinstance(node, ast.For) else self._while(node)
                with self._perhaps():
                    self.block(node.orelse)
            case ast.Return(answer):
                self.answers.append(self.used_up(answer) if answer else NONE)
                return False
            case ast.Break() | ast.Continue() | ast.Raise():
                return False
            case _:
                raise Untranslatable(f"`{ast.unparse(node).splitlines()[0][:40]}` has no rule")
        return True

    def _list(self, name: ast.Name) -> Items:
        if not isinstance(value := self.names.get(name.id), Items):
            raise Untranslatable(f"{name.id} is not a list of this function")
        return value

    def _extend(self, grown: Items, items: ast.expr) -> None:
        require(self.varying is None, "one loop is inside another")
        grown.add(item_of(self.used_up(items)))

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, tuple) and len(target.elts) == len(value):
            for part, item in zip(target.elts, value, strict=True):
                self._assign(part, item)
            return
        if not isinstance(target, ast.Name):
            raise Untranslatable("only names can be assigned")
        self.names = {**self.names, target.id: value}
        self.assignments.append((target.id, value))

    def _if(self, node: ast.If) -> bool:
        self.test(node.test)
        before, ends = self.names, []
        for branch in (node.body, node.orelse):
            self.names = before
            if self.block(branch):
                ends.append(self.names)
        if ends:
            self.names = _merged(ends[0], list(ends[-1].items()))
        return bool(ends)

    @contextmanager
    def _perhaps(self) -> Iterator[None]:
        """For code that may be left at any point."""
        before, start = self.names, len(self.assignments)
        yield
        self.names = _merged(before, self.assignments[start:])

    @contextmanager
    def _rounds(self, loop: ast.For | ast.While) -> Iterator[None]:
        carried = names_in(
            loop.target if isinstance(loop, ast.For) else loop.test, *loop.body, role=ast.Store
        )
        require(self.varying is None, "one loop is inside another")
        self.pay(1 + len(carried))
        with self._perhaps():
            self.names = self.names | {name: self._between_rounds(name, loop) for name in carried}
            self.varying = frozenset(carried)
            yield
            self.varying = None

    def _between_rounds(self, name: str, loop: ast.For | ast.While) -> Value:
        """A name changes once at most if it is only ever set to one constant, or only while it is None."""
        stores = {
            n for n in ast.walk(loop) if isinstance(n, ast.Name) and (n.id, type(n.ctx)) == (name, ast.Store)
        }
        constants: dict[ast.AST, Any] = {}
        while_none: set[ast.AST] = set()
        for part in (part for statement in loop.body for part in ast.walk(statement)):
            match part:
                case ast.Assign([target], ast.Constant(value)) if target in stores:
                    constants[target] = value
                case ast.If(ast.BoolOp(ast.And(), tests), body) | ast.If(tests, body):
                    if f"{name} is None" in map(ast.unparse, tests if isinstance(tests, list) else [tests]):
                        while_none.update(*map(ast.walk, body))
        if stores <= constants.keys() and len(set(map(repr, constants.values()))) == 1:
            return joined(self.names.get(name, ValueKind.NOTHING), constant(constants.popitem()[1]))
        return ValueKind.OPTIONAL if stores <= while_none else ValueKind.NOTHING

    def _for(self, node: ast.For) -> None:
        items = self.value(node.iter)
        if isinstance(items, tuple):
            for item in items:
                with self._perhaps():
                    self._assign(node.target, item)
                    self.block(node.body)
            return
        item, mirrored = item_of(items), self._mirrored(node)
        with self._rounds(node):
            self._assign(node.target, ValueKind.NOTHING if mirrored else item)
            self.names |= dict.fromkeys(mirrored, ValueKind.POSITION)
            self.block(node.body)

    def _mirrored(self, node: ast.For) -> set[str]:
        """In `for i in range(n)`, the dimension of a round may be `n - 1 - i`, and then `i` itself means nothing."""
        match node:
            case ast.For(ast.Name(i), ast.Call(function, [ast.Name(n)])) if self.outside(function) is range:
                if i != n and not {i, n} & names_in(*node.body, role=ast.Store):
                    written = {ast.unparse(part) for part in ast.walk(node) if isinstance(part, ast.BinOp)}
                    return written & {f"{n} - 1 - {i}", f"{n} - {i} - 1"}
        return set()

    def _while(self, node: ast.While) -> None:
        lines = [ast.unparse(_spelled_out(statement)) for statement in node.body]
        cursors, body = self._over_set_bits(node, lines) or self._over_dimensions(node, lines)
        require(cursors, "this loop does not end each round by moving on one dimension")
        require(not cursors.keys() & names_in(*body, role=ast.Store), "this loop moves in more than one way")
        with self._rounds(node):
            for name, kind in cursors.items():
                self._assign(ast.Name(name), kind)
            if ValueKind.NOTHING not in cursors.values():
                self.test(node.test)
            self.block(body)

    def _over_set_bits(
        self, node: ast.While, lines: list[str]
    ) -> tuple[dict[str, ValueKind], list[ast.stmt]] | None:
        """`while rest:`, where each round takes the lowest bit out of `rest`. Nothing else may read that."""
        if not (taken := re.fullmatch(r"(\w+) = (\w+) & -\2", lines[0])):
            return None
        bit, rest = taken.groups()
        if bit == rest or ast.unparse(node.test) not in (rest, f"{rest} != 0", f"{rest} > 0"):
            return None
        clears = [f"{rest} = {rest} {how}" for how in (f"^ {bit}", f"- {bit}", f"& ~{bit}", f"& {rest} - 1")]
        if lines[-1] not in clears and not {*lines[1:2]} & {*clears}:
            return None
        require(are(ValueKind.WORD, self.names.get(rest)), f"{rest} is not a word")
        return {bit: ValueKind.BIT, rest: ValueKind.NOTHING}, node.body[1:-1] if lines[
            -1
        ] in clears else node.body[2:]

    def _over_dimensions(
        self, node: ast.While, lines: list[str]
    ) -> tuple[dict[str, ValueKind], list[ast.stmt]]:
        """The last statements each step a position, a single bit, or a word that is shifted out."""
        steps: dict[str, str] = {}
        while len(steps) < len(lines) and (step := _STEP.fullmatch(lines[-1 - len(steps)])):
            require(step[1] not in steps, "this loop skips dimensions")
            steps[step[1]] = step[2][0]
        cursors = {}
        for name, sign in steps.items():
            start, alone = self.names.get(name), len(steps) == 1
            if sign in ">/" and not (alone and are(ValueKind.BIT, start)):
                # Its share of the loop's price keeps its highest bit.
                fits, cursors[name] = are(ValueKind.WORD, start), ValueKind.PARITY | ValueKind.SIGN
            else:
                cursors[name] = ValueKind.POSITION if sign in "+-" else ValueKind.BIT
                # Several must stay at one dimension, so they go up from the lowest.
                from_the_lowest = (sign, start) in (("+", ZERO), ("<", ONE), ("*", ONE))
                fits = are(cursors[name], start) and (alone or from_the_lowest)
            require(fits, f"{name} does not start at one dimension with the rest of the loop")
        return cursors, node.body[: len(lines) - len(steps)]
