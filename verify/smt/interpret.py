"""Statements and expressions. A form that has no method here is refused."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

from topocert.verify.smt import library, operators
from topocert.verify.smt.frame import Frame, State, join
from topocert.verify.smt.operators import truth
from topocert.verify.smt.source import Definition, Untranslatable, survey
from topocert.verify.smt.terms import Expr, and_, is_bool, not_
from topocert.verify.smt.values import (
    UNBOUND,
    Dead,
    Entry,
    Span,
    Stream,
    Value,
    first_of,
    is_constant,
    listed,
)

if TYPE_CHECKING:
    from topocert.verify.smt.translate import Translator


@dataclass(frozen=True, eq=False)
class Local:
    """A function made during translation. Like any closure, it reads its maker's names when it is called."""

    node: Definition
    maker: "Interpreter"
    defaults: tuple[Value, ...]

    def __call__(self) -> None:
        """Never run. It lets `functools.partial` accept this object."""


def _names_paired_with(targets: list[ast.expr], value: ast.expr) -> list[str]:
    """The names of `a, b = x, y`, or none if the assignment has another form."""
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    parts = value.elts if isinstance(value, ast.Tuple) else []
    simple = len(names) == len(targets) == len(parts) and ast.Starred not in map(type, parts)
    return names if simple else []


class Interpreter(Frame):
    """One call of a function, or one comprehension."""

    def __init__(
        self,
        translator: "Translator",
        home: FunctionType,
        names: dict[str, Value],
        bound: frozenset[str],
        outer: "Interpreter | None" = None,
    ) -> None:
        super().__init__(translator, names)
        self.home, self._bound, self._outer = home, bound.union(names), outer
        self._file = Path(home.__code__.co_filename).name
        self._returned: list[Entry] = []
        self._yielded: list[Entry] = []
        self._loops: list[dict[type, list[State]]] = []
        self.finished = False
        self.pinned: set[str] = set()
        """Names that a generator has read ahead of time, and so must keep their values."""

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

    def visit(self, node: ast.stmt | ast.expr, *arguments: Any) -> Value:
        outside, self.where = self.where, f"{self._file}, line {node.lineno}"
        try:
            handler = getattr(self, f"_{type(node).__name__}", None)
            if handler is None:
                raise Untranslatable(f"`{ast.unparse(node).splitlines()[0][:60]}` is outside the subset")
            return handler(node, *arguments)
        except Untranslatable as error:
            error.where = error.where or self.where
            raise
        finally:
            self.where = outside

    def block(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.visit(statement)

    def test(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.BoolOp):
            return self.visit(node, self.test)  # type: ignore[no-any-return]
        return truth(self, self._peek(node))

    # Names. A list may be changed only while one name alone refers to it.

    def read(self, name: str, shares: bool = True) -> Value:
        if name.startswith("__") and not name.endswith("__"):
            raise Untranslatable(f"the name {name} may be mangled")
        if name in self._bound:
            if self.finished:
                raise Untranslatable(f"{name} is read after the function that it belongs to has returned")
            for log in self.translator.early_reads:
                log.append((self, name))
            if shares and name in self.state.owned:
                self.state = self.state._replace(owned=self.state.owned - {name})
            return self.state.names.get(name, UNBOUND)
        if self._outer:
            return self._outer.read(name, shares)
        code = self.home.__code__
        if name in code.co_freevars:
            with suppress(ValueError):
                return (self.home.__closure__ or ())[code.co_freevars.index(name)].cell_contents
            return UNBOUND
        return self.home.__globals__.get(name, self.home.__builtins__.get(name, UNBOUND))

    def _Name(self, node: ast.Name, shares: bool = True) -> Value:
        value = self.read(node.id, shares)
        return self.each(lambda one: self.fault(f"{node.id} has no value") if one is UNBOUND else one, value)

    def _peek(self, node: ast.expr) -> Value:
        """The value, for a use that is over at once and keeps no reference to it."""
        return self.visit(node, False) if isinstance(node, ast.Name | ast.GeneratorExp) else self.visit(node)

    def _bind(self, name: str, value: Value, owned: bool = False) -> None:
        if name in self.pinned:
            raise Untranslatable(f"{name} changes while a generator may still read it")
        guard, names, others = self.state
        self.state = State(guard, {**names, name: value}, others | {name} if owned else others - {name})

    def _change(self, target: ast.expr, change: Callable[[Value], Value]) -> None:
        if not (isinstance(target, ast.Name) and target.id in self.state.owned):
            raise Untranslatable("only a list that this function made, and has not shared, can be changed")
        self._bind(target.id, self.each(change, self._peek(target)), owned=True)

    def _is_new_list(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return any(self.read(node.func.id, False) is maker for maker in (list, sorted))
        is_slice = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
        return is_slice or isinstance(node, ast.List | ast.ListComp | ast.BinOp)

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(id=name):
                self._bind(name, value)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                self.each(partial(self._unpack, parts), self.as_tuple(value))
            case ast.Subscript(value=holder, slice=index):
                place = self.visit(index)
                self._change(holder, lambda old: operators.replaced(self, old, place, value))
            case _:
                raise Untranslatable("only names and items of lists can be assigned")

    def _unpack(self, parts: list[ast.expr], items: tuple[Value, ...]) -> None:
        for at, part in enumerate(parts):
            if isinstance(part, ast.Starred) and len(items) >= len(parts) - 1:
                end = at + len(items) - len(parts) + 1
                items = (*items[:at], list(items[at:end]), *items[end:])
        self.fault_if(len(items) != len(parts), f"{len(items)} values are unpacked into {len(parts)} names")
        for part, item in zip(parts, items, strict=True):
            self.assign(part.value if isinstance(part, ast.Starred) else part, item)

    # Statements.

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
                self._extend(holder, [self.visit(one)] if how == "append" else self._peek(one))
            case other:
                self.visit(other)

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
        def update(old: Value, operand: Value) -> Value:
            if operators.is_list(old) or type(old) in (dict, set):
                raise Untranslatable("the operator changes a list, a dict or a set in place")
            return operators.binary(self, type(node.op), old, operand)

        old = self._peek(node.target)
        if isinstance(node.op, ast.Add) and operators.is_list(old):
            self._extend(node.target, self._peek(node.value))
        else:
            self.assign(node.target, self.each(update, old, self.visit(node.value)))

    def _Return(self, node: ast.Return) -> None:
        value = node.value and self.visit(node.value)
        self._returned.append((self.guard, value))
        raise Dead

    def _Raise(self, node: ast.Raise) -> None:
        self.fault(ast.unparse(node))

    def _Assert(self, node: ast.Assert) -> None:
        self.fault_if(not_(self.test(node.test)), f"assert {ast.unparse(node.test)}")

    def _If(self, node: ast.If) -> None:
        self.branch(self.test(node.test), partial(self.block, node.body), partial(self.block, node.orelse))

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise Untranslatable("a local function has a decorator")
        self._bind(node.name, self._Lambda(node))

    def _Break(self, node: ast.Break | ast.Continue) -> None:
        self._loops[-1][type(node)].append(self.state)
        raise Dead

    _Continue = _Break

    def _meet(self, states: list[State]) -> None:
        """Go on from whichever of these paths was taken."""
        self.state = self.state._replace(guard=False)
        for state in reversed(states):
            self.state = join(state.guard, state, self.state)
        if self.guard is False:
            raise Dead

    def _loop(
        self, node: ast.For | ast.While, rounds: Callable[[list[State]], Iterator[Callable[[], None]]]
    ) -> None:
        """`rounds` gives each round in turn, and lists the paths on which there is no further one."""
        entered, returns = self.guard, len(self._returned)
        ended: list[State] = []
        jumps: dict[type, list[State]] = {ast.Break: [], ast.Continue: []}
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

    def _go_on_if(self, condition: Expr, ended: list[State]) -> None:
        ended.append(self.state._replace(guard=and_(self.guard, not_(condition))))
        self.only_if(condition)

    def _While(self, node: ast.While) -> None:
        def rounds(ended: list[State]) -> Iterator[Callable[[], None]]:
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

        def rounds(ended: list[State]) -> Iterator[Callable[[], None]]:
            if isinstance(items, Span):
                for present, item in self.steps(items):
                    self._go_on_if(present, ended)
                    yield partial(body, item)
            else:
                for present, item in self.entries(items):
                    yield partial(self.when, present, partial(body, item))

        self._loop(node, rounds)

    # Expressions.

    def _Constant(self, node: ast.Constant) -> Value:
        return node.value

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
        function = self.visit(node.func)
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
        self.calling = node
        return self.translator.call(self, function, arguments, keywords)

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, reader: Any = None) -> Value:
        """`reader` is all, any or next, which stop early, so that later items cannot fault."""
        targets = [part for clause in node.generators for part in ast.walk(clause.target)]
        bound = frozenset(part.id for part in targets if isinstance(part, ast.Name))
        inner = Interpreter(self.translator, self.home, {}, bound, self)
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
        with (
            self.translator.within(self),
            self.translator.ahead_of_time(pin=False) if reader else nullcontext(),
            suppress(Dead),
        ):
            clause(0, items)
        flush()
        inner.finished = True
        return listed(found)

    def _SetComp(self, node: ast.SetComp) -> Value:
        return library.FUNCTIONS[set](self, self._ListComp(node))

    def _GeneratorExp(self, node: ast.GeneratorExp, kept: bool = True, reader: Any = None) -> Value:
        with self.translator.ahead_of_time() if kept else nullcontext():
            return Stream(tuple(self.entries(self._ListComp(node, reader))))
