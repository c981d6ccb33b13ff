"""Looks up and assigns the variables of one call. A list may be changed only while one name alone refers to it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

from topocert.verify.functions.arguments import global_value
from topocert.verify.smt import operators
from topocert.verify.smt.frame import Frame, PathState
from topocert.verify.smt.operators import truth
from topocert.verify.smt.source import Definition, Untranslatable
from topocert.verify.smt.terms import Expr
from topocert.verify.smt.values import UNBOUND, Value

if TYPE_CHECKING:
    from topocert.verify.smt.translate import Translator


@dataclass(frozen=True, eq=False)
class Local:
    """A function made during translation. Like any closure, it reads its maker's names when it is called."""

    node: Definition
    maker: "NameResolver"
    defaults: tuple[Value, ...]

    def __call__(self) -> None:
        """Never run. It lets `functools.partial` accept this object."""


class NameResolver(Frame):
    """One call of a function, or one comprehension."""

    def __init__(
        self,
        translator: "Translator",
        home: FunctionType,
        names: dict[str, Value],
        bound: frozenset[str],
        outer: "NameResolver | None" = None,
    ) -> None:
        super().__init__(translator, names)
        self.home, self._bound, self._outer = home, bound.union(names), outer
        self._file = Path(home.__code__.co_filename).name
        self.node: Definition | None = None
        """The function that is called. A comprehension has none."""
        self.called_from: tuple[Frame | None, ast.Call | None] = None, None
        self.finished = False
        self.pinned: set[str] = set()
        """Names that a generator has read ahead of time, and so must keep their values."""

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

    def test(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.BoolOp):
            return self.visit(node, self.test)  # type: ignore[no-any-return]
        return truth(self, self._peek(node))

    def owner(self, name: str) -> "NameResolver | None":
        """The call to which a name belongs. None for a global or a closure value."""
        return self if name in self._bound else self._outer and self._outer.owner(name)

    def read(self, name: str, shares: bool = True) -> Value:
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
        return global_value(self.home, name, UNBOUND)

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
        self.state = PathState(guard, {**names, name: value}, others | {name} if owned else others - {name})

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
