"""The headers that a source may pick, as formulas. There may be as many as there are nodes, so they are not listed.

A range is read as one unknown item of it, a *pick*. That is exact in a loop whose rounds cannot affect each other,
if all that is asked is which items come out. So it is done only for what the function itself returns or yields.
"""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from topocert.verify.smt.expressions import ExpressionInterpreter
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.interpret import Interpreter
from topocert.verify.smt.names import NameResolver
from topocert.verify.smt.operators import contains
from topocert.verify.smt.source import Untranslatable, definition, survey
from topocert.verify.smt.terms import Expr, Term, and_, variable
from topocert.verify.smt.translate import Run, Translator
from topocert.verify.smt.values import (
    UNBOUND,
    Dead,
    Entry,
    Span,
    Stream,
    Value,
    is_constant,
    is_number,
    leaves,
)

_LISTED = 4
"""A range of so few items needs no pick."""
_MAX_ENTRIES = 1024


class Pick(NamedTuple):
    item: Term
    among: Span
    """It may read earlier picks."""


class Picking(Translator):
    """Translates one call of a function that gives headers. The value is an iterable, whose entries read `picks`."""

    def __init__(self, premises: Iterable[Expr]) -> None:
        super().__init__(premises)
        self.picks: list[Pick] = []

    def run(self, frame: Frame, function: Any, names: dict[str, Value]) -> Run:
        if self._callers:
            return super().run(frame, function, names)
        node = definition(function)
        body = [ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body
        callee = _Outermost(self, function, names, survey(node)[0], None)
        with self.within(frame), suppress(Dead):
            callee.is_generator = survey(node)[1]
            callee.block(body)
            callee.fault_if(not callee.is_generator, "it gives None")
        return Run(Stream(tuple(callee._yielded)), tuple(callee.events))

    def items_of(self, frame: NameResolver, value: Value) -> list[Entry]:
        is_long = isinstance(value, Span) or (type(value) is range and len(value[: _LISTED + 1]) > _LISTED)
        if not (is_long and _holds_only_data(frame)):
            return list(frame.entries(value, in_order=False))
        ends = [*self.bounds[value.start], *self.bounds[value.stop]]
        item = variable(f"pick[{len(self.picks)}]", min(ends), max(ends))
        self.picks.append(Pick(item, Span(value.start, value.stop, value.step)))
        return [(contains(frame, value, item), item)]

    def some(self, frame: ExpressionInterpreter, node: ast.expr) -> list[Entry]:
        """The items of an expression, in any order."""
        match node:
            case _ if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
                pass
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._comprehension(frame, node)
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                each = (
                    self.some(frame, part.value)
                    if isinstance(part, ast.Starred)
                    else [(True, frame.visit(part))]
                    for part in parts
                )
                return [entry for entries in each for entry in entries]
            case ast.BinOp(op=ast.Add()) if _is_list(frame, node):
                return [*self.some(frame, node.left), *self.some(frame, node.right)]
            case ast.Call(args=[only], keywords=[]) if _calls(frame, node, list, tuple, set):
                if not isinstance(only, ast.Starred):
                    return self.some(frame, only)
            case ast.Call(args=parts, keywords=[]) if _calls(frame, node, product):
                found: list[Entry] = [(True, ())]
                for factor in frame.items(frame.visit(ast.copy_location(ast.List(parts, ast.Load()), node))):
                    items = self.items_of(frame, factor)
                    found = _few([(and_(g, h), (*row, item)) for g, row in found for h, item in items])
                return found
        return self.items_of(frame, frame.visit(node))

    def _comprehension(
        self, frame: ExpressionInterpreter, node: ast.ListComp | ast.SetComp | ast.GeneratorExp
    ) -> list[Entry]:
        targets = frozenset(name for clause in node.generators for name in _names(clause.target))
        inner, found = ExpressionInterpreter(self, frame.home, {}, targets, frame), list[Entry]()

        def each_item(at: int, item: Value) -> None:
            inner.assign(node.generators[at].target, item)
            filtered(at, node.generators[at].ifs)

        def filtered(at: int, tests: Sequence[ast.expr]) -> None:
            if tests:
                inner.when(inner.test(tests[0]), partial(filtered, at, tests[1:]))
            elif at + 1 < len(node.generators):
                clause(at + 1, self.some(inner, node.generators[at + 1].iter))
            else:
                value = inner.visit(node.elt)
                found.append((inner.guard, value))
                _few(found)

        def clause(at: int, items: list[Entry]) -> None:
            for present, item in items:
                inner.when(present, partial(each_item, at, item))

        if len(targets) < sum(len(_names(clause.target)) for clause in node.generators):
            raise Untranslatable("a comprehension binds one name twice")
        items = self.some(frame, node.generators[0].iter)
        with self.within(frame), suppress(Dead):
            clause(0, items)
        for event in inner.events:
            frame.record(*event)
        inner.finished = True
        return found


class _Outermost(Interpreter):
    """The function itself. What it returns is kept with what it yields."""

    translator: Picking
    is_generator = False

    def _give(self, items: ast.expr) -> None:
        entries = self.translator.some(self, items)
        self._yielded += [(and_(self.guard, present), item) for present, item in entries]

    def _Return(self, node: ast.Return) -> None:
        if self.is_generator or node.value is None:
            self.fault_if(not self.is_generator, "it gives None")
        else:
            self._give(node.value)
        super()._Return(node if self.is_generator else ast.Return(None))

    def _Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.YieldFrom):
            return self._give(node.value.value)
        return super()._Expr(node)

    def _For(self, node: ast.For) -> None:
        targets = [
            name for part in ast.walk(node) if isinstance(part, ast.For) for name in _names(part.target)
        ]
        is_fresh = len(set(targets)) == len(targets) and not self.state.names.keys() & targets
        if not (is_fresh and all(map(_only_yields, ast.walk(node)))):
            return super()._For(node)

        def each_item(item: Value) -> None:
            self.assign(node.target, item)
            self.block(node.body)

        before = self.state.names
        for present, item in self.translator.some(self, node.iter):
            self.when(present, partial(each_item, item))
            # To read a loop's name after the loop is then a fault, which proves nothing.
            self.state = self.state._replace(names=before)
        return None


def _only_yields(part: ast.AST) -> bool:
    """Whether this part of a loop leaves nothing behind for a later round."""
    if isinstance(part, ast.Expr):
        return isinstance(part.value, ast.Yield | ast.YieldFrom)
    if isinstance(part, ast.For):
        return not part.orelse
    return isinstance(part, ast.If) or not isinstance(part, ast.stmt | ast.NamedExpr)


def _holds_only_data(frame: NameResolver | None) -> bool:
    """An iterator among the names could carry something from one round to the next."""
    if frame is None:
        return True
    parts = leaves(tuple(frame.state.names.values()))
    are_data = (is_number(p) or is_constant(p) or isinstance(p, Span) or p is UNBOUND for p in parts)
    return all(are_data) and _holds_only_data(frame._outer)


def _names(target: ast.expr) -> list[str]:
    return [part.id for part in ast.walk(target) if isinstance(part, ast.Name)]


def _calls(frame: NameResolver, node: ast.Call, *functions: Any) -> bool:
    called = frame.visit(node.func) if isinstance(node.func, ast.Name | ast.Attribute) else None
    return any(called is function for function in functions)


def _is_list(frame: NameResolver, node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Add) and _is_list(frame, node.left) and _is_list(frame, node.right)
    return isinstance(node, ast.List | ast.ListComp) or (
        isinstance(node, ast.Call) and _calls(frame, node, list)
    )


def _few(entries: list[Entry]) -> list[Entry]:
    if len(entries) > _MAX_ENTRIES:
        raise Untranslatable(f"it lists more than {_MAX_ENTRIES:,} headers; make them from ranges")
    return entries
