"""Translates Python's statements into formulas. A form that has no method here is refused."""

import __future__

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from topocert.verify.smt import operators
from topocert.verify.smt.expressions import ExpressionInterpreter
from topocert.verify.smt.frame import PathState, join
from topocert.verify.smt.source import Definition, Untranslatable, survey
from topocert.verify.smt.terms import Expr, and_, not_
from topocert.verify.smt.values import Dead, Entry, Span, Stream, Value, first_of, listed


def _names_paired_with(targets: list[ast.expr], value: ast.expr) -> list[str]:
    """The names of `a, b = x, y`, or none if the assignment has another form."""
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    parts = value.elts if isinstance(value, ast.Tuple) else []
    simple = len(names) == len(targets) == len(parts) and ast.Starred not in map(type, parts)
    return names if simple else []


class Interpreter(ExpressionInterpreter):
    """One call of a function."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._returned: list[Entry] = []
        self._yielded: list[Entry] = []
        self._loops: list[dict[type, list[PathState]]] = []

    def run(self, node: Definition) -> Value:
        """The value of the call. Raises Dead if it never has one."""
        try:
            with suppress(Dead):
                if isinstance(node, ast.Lambda):
                    self._returned.append((True, self.visit(node.body)))
                else:
                    self.block(node.body)
                    self._returned.append((self.guard, None))
            return Stream(tuple(self._yielded)) if survey(node)[1] else first_of(self._returned)
        finally:
            self.finished = True

    def block(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.visit(statement)

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Yield(value=item):
                value = item and self.visit(item)
                self._yielded.append((self.guard, value))
            case ast.YieldFrom(value=items):
                entries = self.entries(self.visit(items))
                self._yielded += [(and_(self.guard, guard), value) for guard, value in entries]
            case ast.Call(
                func=ast.Attribute(value=holder, attr="append" | "extend" as how), args=[one], keywords=[]
            ):
                self._extend(holder, [self.visit(one)] if how == "append" else self._more(holder, one))
            case other:
                self.visit(other)

    def _more(self, holder: ast.expr, items: ast.expr) -> Value:
        """What a list is extended by. Python appends each item of a generator before it makes the next."""
        if not isinstance(items, ast.GeneratorExp):
            return self._peek(items)
        with self.translator.ahead_of_time(pin=False) as reads:
            value = self._peek(items)
        if isinstance(holder, ast.Name) and (self, holder.id) in reads:
            raise Untranslatable(f"{holder.id} grows while a generator reads it; write a loop")
        return value

    def _extend(self, holder: ast.expr, items: Value) -> None:
        more = listed(self.entries(items))
        self._change(holder, lambda old: operators.binary(self, ast.Add, old, more))

    def _Assign(self, node: ast.Assign) -> None:
        match node.targets:
            case [ast.Name(id=name)]:
                self._assign_each([name], [node.value])
            case [ast.Tuple(elts=parts)] if names := _names_paired_with(parts, node.value):
                self._assign_each(names, node.value.elts)  # type: ignore[attr-defined]
            case targets:
                value = (
                    self._peek(node.value)
                    if len(targets) == 1 and isinstance(targets[0], ast.Tuple)
                    else self.visit(node.value)
                )
                for target in targets:
                    self.assign(target, value)

    def _assign_each(self, names: list[str], nodes: list[ast.expr]) -> None:
        values = [(self.visit(node), self._is_new_list(node)) for node in nodes]
        for name, (value, new) in zip(names, values, strict=True):
            self._bind(name, value, new and operators.is_list(value))

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._Assign(ast.Assign([node.target], node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        old, update = self._peek(node.target), partial(operators.augmented, self, type(node.op))
        if isinstance(node.op, ast.Add) and operators.is_list(old):
            self._extend(node.target, self._more(node.target, node.value))
        else:
            self.assign(node.target, self.each(update, old, self.visit(node.value)))

    def _Return(self, node: ast.Return) -> None:
        value = node.value and self.visit(node.value)
        self._returned.append((self.guard, value))
        raise Dead

    def _Raise(self, node: ast.Raise) -> None:
        self.fault_if(True, ast.unparse(node))

    def _Assert(self, node: ast.Assert) -> None:
        self.fault_if(not_(self.test(node.test)), f"assert {ast.unparse(node.test)}")

    def _If(self, node: ast.If) -> None:
        self.branch(self.test(node.test), partial(self.block, node.body), partial(self.block, node.orelse))

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise Untranslatable("a local function has a decorator")
        if not self.home.__code__.co_flags & __future__.annotations.compiler_flag:
            hints = [
                node.returns,
                *(part.annotation for part in ast.walk(node.args) if isinstance(part, ast.arg)),
            ]
            for part in (part for hint in hints if hint for part in ast.walk(hint)):
                if isinstance(part, ast.Name):
                    self.visit(part)  # Python evaluates annotations, so their names must have values.
        self._bind(node.name, self._Lambda(node))

    def _Break(self, node: ast.Break | ast.Continue) -> None:
        self._loops[-1][type(node)].append(self.state)
        raise Dead

    _Continue = _Break

    def _meet(self, states: list[PathState]) -> None:
        """Go on from whichever of these paths was taken."""
        self.state = self.state._replace(guard=False)
        for state in reversed(states):
            self.state = join(state.guard, state, self.state)
        if self.guard is False:
            raise Dead

    def _loop(
        self, node: ast.For | ast.While, rounds: Callable[[list[PathState]], Iterator[Callable[[], None]]]
    ) -> None:
        """`rounds` gives each round in turn, and lists the paths on which there is no further one."""
        entered, returns = self.guard, len(self._returned)
        ended: list[PathState] = []
        jumps: dict[type, list[PathState]] = {ast.Break: [], ast.Continue: []}
        self._loops.append(jumps)
        with suppress(Dead):
            for body in rounds(ended):
                before, left = self.guard, len(self._returned) + len(jumps[ast.Break])
                with suppress(Dead):
                    body()
                    jumps[ast.Continue].append(self.state)
                self._meet(jumps[ast.Continue])
                jumps[ast.Continue].clear()
                if left == len(self._returned) + len(jumps[ast.Break]):
                    self.state = self.state._replace(guard=before)
            ended.append(self.state)
        self._loops.pop()
        with suppress(Dead):
            self._meet(ended)
            self.block(node.orelse)
            jumps[ast.Break].append(self.state)
        self._meet(jumps[ast.Break])
        if returns == len(self._returned) and not node.orelse:
            self.state = self.state._replace(guard=entered)

    def _go_on_if(self, condition: Expr, ended: list[PathState]) -> None:
        ended.append(self.state._replace(guard=and_(self.guard, not_(condition))))
        self.only_if(condition)

    def _While(self, node: ast.While) -> None:
        def rounds(ended: list[PathState]) -> Iterator[Callable[[], None]]:
            again = self.rounds()
            while again(condition := self.test(node.test)):
                self._go_on_if(condition, ended)
                yield partial(self.block, node.body)

        self._loop(node, rounds)

    def _For(self, node: ast.For) -> None:
        items = self.visit(node.iter)

        def body(item: Value) -> None:
            self.assign(node.target, item)
            self.block(node.body)

        def rounds(ended: list[PathState]) -> Iterator[Callable[[], None]]:
            if isinstance(items, Span) and not self.countdown(items):
                for present, item in self.steps(items):
                    self._go_on_if(present, ended)
                    yield partial(body, item)
            else:
                for present, item in self.entries(items):
                    yield partial(self.when, present, partial(body, item))

        self._loop(node, rounds)
