"""Translates Python's expressions into formulas. A form that has no method here is refused."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from topocert.verify.smt import library, operators
from topocert.verify.smt.names import Local, NameResolver
from topocert.verify.smt.operators import truth
from topocert.verify.smt.source import Definition, Untranslatable
from topocert.verify.smt.terms import Expr, and_, is_bool, not_
from topocert.verify.smt.values import Dead, Entry, Stream, Value, is_constant, listed


class ExpressionInterpreter(NameResolver):
    def _Constant(self, node: ast.Constant) -> Value:
        return node.value

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        self._bind(node.target.id, value := self.visit(node.value))
        return value

    def _listing(self, parts: list[ast.expr]) -> list[Entry]:
        entries: list[Entry] = []
        for part in parts:
            starred = isinstance(part, ast.Starred) and part.value
            entries += self.entries(self._peek(starred)) if starred else [(True, self.visit(part))]
        return entries

    def _Tuple(self, node: ast.Tuple) -> Value:
        return self.as_tuple(listed(self._listing(node.elts)))

    def _List(self, node: ast.List) -> Value:
        return listed(self._listing(node.elts))

    def _Set(self, node: ast.Set) -> Value:
        return library.FUNCTIONS[set](self, listed(self._listing(node.elts)))

    def _Dict(self, node: ast.Dict) -> Value:
        pairs = [
            (key and self.visit(key), self.visit(v)) for key, v in zip(node.keys, node.values, strict=True)
        ]
        if not (all(node.keys) and all(is_constant(operators.hashable(key)) for key, _ in pairs)):
            raise Untranslatable("the keys of a dict must be constants")
        return dict(pairs)

    def _BinOp(self, node: ast.BinOp) -> Value:
        operation = partial(operators.binary, self, type(node.op))
        return self.each(operation, self.visit(node.left), self.visit(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return not_(self.test(node.operand))
        return self.each(partial(operators.unary, self, type(node.op)), self.visit(node.operand))

    def _BoolOp(self, node: ast.BoolOp, operand: Callable[[ast.expr], Value] | None = None) -> Value:
        conjunction = isinstance(node.op, ast.And)

        def from_here(at: int) -> Value:
            value = (operand or self.visit)(node.values[at])
            if at == len(node.values) - 1:
                return value
            holds, rest = truth(self, value), partial(from_here, at + 1)
            stop = lambda: not conjunction if is_bool(value) else value  # noqa: E731
            return self.branch(holds, rest, stop) if conjunction else self.branch(holds, stop, rest)

        return from_here(0)

    def _Compare(self, node: ast.Compare) -> Value:
        def from_here(at: int, left: Value) -> Value:
            right = self._peek(node.comparators[at])
            holds = self.each(partial(operators.compare, self, type(node.ops[at])), left, right)
            if at == len(node.ops) - 1:
                return holds
            return self.branch(holds, partial(from_here, at + 1, right), lambda: False)

        return from_here(0, self._peek(node.left))

    def _IfExp(self, node: ast.IfExp) -> Value:
        return self.branch(
            self.test(node.test), partial(self.visit, node.body), partial(self.visit, node.orelse)
        )

    def _Subscript(self, node: ast.Subscript) -> Value:
        container, index = self._peek(node.value), node.slice
        if isinstance(index, ast.Slice):
            ends = [part and self.visit(part) for part in (index.lower, index.upper, index.step)]
            return self.each(partial(operators.sliced, self), container, *ends)
        return self.each(partial(operators.subscript, self), container, self.visit(index))

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.each(
            lambda owner: self.translator.attribute(self, owner, node.attr), self.visit(node.value)
        )

    def _Lambda(self, node: Definition) -> Value:
        form = node.args
        if form.kwonlyargs:
            raise Untranslatable("a local function has keyword-only arguments")
        return Local(node, self, tuple(map(self.visit, form.defaults)))

    def _Call(self, node: ast.Call) -> Value:
        return self.each(partial(self._call, node), self.visit(node.func))

    def _call(self, node: ast.Call, function: Value) -> Value:
        match node.args:
            case [ast.GeneratorExp() as first, *rest] if any(function is f for f in (all, any, next)):
                arguments = [self.visit(first, False, function), *map(self.visit, rest)]
            case [ast.GeneratorExp() | ast.Name() as only] if any(function is f for f in library.EAGER):
                arguments = [self._peek(only)]
            case parts:
                arguments = self.items(listed(self._listing(parts)))
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            more = {keyword.arg: value} if keyword.arg else value
            if type(more) is not dict or more.keys() & keywords.keys():
                raise Untranslatable("** needs a dict of new keywords")
            keywords |= more
        self.calling, self.callee = node, function
        return self.translator.call(self, function, arguments, keywords)

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, reader: Any = None) -> Value:
        """`reader` is all, any or next, which stop early, so that later items cannot fault."""
        targets = [part for clause in node.generators for part in ast.walk(clause.target)]
        bound = frozenset(part.id for part in targets if isinstance(part, ast.Name))
        inner = ExpressionInterpreter(self.translator, self.home, {}, bound, self)
        inner.where = self.where
        found: list[Entry] = []
        wanted: list[Expr] = [True]

        def clause(at: int, items: Value) -> None:
            for present, item in inner.entries(items):
                inner.when(present, partial(each_item, at, item))

        def each_item(at: int, item: Value) -> None:
            inner.assign(node.generators[at].target, item)
            filtered(at, node.generators[at].ifs)

        def filtered(at: int, tests: list[ast.expr]) -> None:
            if tests:
                inner.when(inner.test(tests[0]), partial(filtered, at, tests[1:]))
            elif at + 1 < len(node.generators):
                clause(at + 1, inner.visit(node.generators[at + 1].iter))
            else:
                value = inner.visit(node.elt)
                found.append((inner.guard, value))
                if reader:
                    stops = reader is next or (
                        truth(inner, value) if reader is any else not_(truth(inner, value))
                    )
                    flush()
                    wanted[0] = and_(wanted[0], not_(and_(inner.guard, stops)))

        def flush() -> None:
            for event in inner.events:
                self.record(event.kind, and_(wanted[0], event.condition), event.what, event.where)
            inner.events.clear()

        items = self._peek(node.generators[0].iter)
        with self.translator.within(self), suppress(Dead):
            clause(0, items)
        flush()
        inner.finished = True
        return listed(found)

    def _SetComp(self, node: ast.SetComp) -> Value:
        return library.FUNCTIONS[set](self, self._ListComp(node))

    def _GeneratorExp(self, node: ast.GeneratorExp, kept: bool = True, reader: Any = None) -> Value:
        with self.translator.ahead_of_time(pin=kept):
            return Stream(tuple(self.entries(self._ListComp(node, reader))))
