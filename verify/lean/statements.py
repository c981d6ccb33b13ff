"""Prints the body of one function as a `do` block.

A Lean variable has one type, says whether it changes, and ends with its block. Python says none of this, so a
body is printed again and again, until a pass learns nothing new about its variables.
"""

import ast
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType

from topocert.verify.lean import operators, terms
from topocert.verify.lean.expressions import Callees, Expressions, unsupported
from topocert.verify.lean.names import lean_name
from topocert.verify.lean.terms import Term, constant, converted
from topocert.verify.lean.types import (
    NOTHING,
    Sequence,
    Type,
    common,
    inner_types,
    is_kind,
    lean_type,
    may_change,
)
from topocert.verify.smt.source import Definition, Untranslatable, names_in, survey

RESULT, _YIELDED = "result'", "yielded'"
_RAISE = "return (← Py.raise)"


@dataclass
class Learnt:
    """About a function's variables. Each is known by its place: the target that declares it, or its name."""

    types: dict[Hashable, Type] = field(default_factory=dict)
    reassigned: set[Hashable] = field(default_factory=set)
    declared_first: set[str] = field(default_factory=set)
    """The names that are read outside the block that assigns them."""
    changed_lists: set[str] = field(default_factory=set)
    widenings: int = 0
    """How often a type has proved too narrow."""


class PrintAgain(Exception):
    """What has been printed is out of date, as something was learnt."""


@dataclass(frozen=True)
class _Variable:
    place: Hashable
    depth: int


class Body(Expressions):
    """One pass over a function."""

    def __init__(
        self,
        function: FunctionType,
        node: Definition,
        parameters: dict[str, Type],
        offers: Type | None,
        callees: Callees,
        learnt: Learnt,
    ) -> None:
        names, self._is_generator = survey(node)
        super().__init__(function, names.union(parameters), callees)
        self._node, self._parameters, self._offers, self._learnt = node, parameters, offers, learnt
        self._lines: list[str] = []
        self._depth = 1
        self._variables: dict[str, _Variable] = {}
        self._assigned: set[str] | None = set(parameters)
        """The names that surely have a value here. None where no run arrives."""

    def lines(self) -> list[str]:
        with self.at(self._node):
            for name, type_ in self._parameters.items():
                self._variables[name] = _Variable(name, 1)
                self._widen(name, type_)
                if name in self._learnt.reassigned:
                    self._declare(name, name, Term(lean_name(name), type_))
            for name in sorted(self._learnt.declared_first):
                self._declare(name, name, Term("default", self._learnt.types.get(name, NOTHING)))
            if self._is_generator:
                type_ = self._widen(RESULT, terms.of_kind(self._answer(constant([])), "iterator").type)
                self._write(f"let mut {_YIELDED} : {lean_type(type_)} := []")
            body = self._node.body
            self._statements(body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)])
            if self._assigned is not None:
                self._return(None)
        return self._lines

    def _write(self, line: str) -> None:
        self._lines.append("  " * self._depth + line)

    def _widen(self, place: Hashable, type_: Type) -> Type:
        old = self._learnt.types.get(place, type_)
        new = self._learnt.types[place] = common(old, type_)
        self._learnt.widenings += new != old
        return new

    def variable(self, name: str) -> Term:
        if name not in (self._assigned or ()):
            raise Untranslatable(f"{name} may have no value here")
        if name not in self._variables:
            self._learnt.declared_first.add(name)
            self._learnt.reassigned.add(name)
            raise PrintAgain
        return Term(lean_name(name), self._learnt.types[self._variables[name].place])

    def _let(self, start: str, value: Term) -> None:
        is_call = value.action and not value.action.startswith("(")
        self._write(f"{start} ← {value.action}" if is_call else f"{start} := {value.text}")

    def _declare(self, name: str, place: Hashable, value: Term) -> None:
        type_ = self._widen(place, value.type)
        self._variables[name] = _Variable(place, self._depth)
        word = "let mut" if place in self._learnt.reassigned else "let"
        self._let(f"{word} {lean_name(name)} : {lean_type(type_)}", converted(value, type_))

    def _set(self, target: ast.Name, value: Term) -> None:
        name, old = target.id, self._variables.get(target.id)
        if old is None or (old.depth == self._depth and old.place not in self._learnt.reassigned):
            self._declare(name, target, value)
        else:
            self._learnt.reassigned.add(old.place)
            self._let(lean_name(name), converted(value, self._widen(old.place, value.type)))
        assert self._assigned is not None
        self._assigned.add(name)

    def _saved(self, value: Term) -> Term:
        """A name for the value that it has now."""
        saved = self.temporary(value.type)
        self._let(f"let {saved.text} : {lean_type(value.type)}", value)
        return saved

    def _assign(self, target: ast.expr, value: Term) -> None:
        match target:
            case ast.Name(name):
                if name in self._learnt.changed_lists and not value.is_new:
                    raise Untranslatable(f"{name} is changed in place, so it must be a new list")
                self._set(target, terms.kept(value))
            case ast.Tuple([_, _, *_] as targets) | ast.List([_, _, *_] as targets):
                value = terms.unpacked(value, len(targets))
                if value.parts:
                    parts = self._simultaneous(targets, value.parts)
                else:
                    is_safe = value.text.isidentifier() and value.text not in names_in(target)
                    parts = terms.parts_of(value if is_safe else self._saved(value))
                for inner, part in zip(targets, parts, strict=True):
                    self._assign(inner, part)
            case ast.Subscript(ast.Name() as holder, index) if not isinstance(index, ast.Slice):
                old = self._list_to_change(holder)
                type_ = Sequence(common(terms.item_type(old), terms.kept(value).type), "list")
                arguments = (
                    converted(old, type_),
                    terms.number(self.term(index)),
                    converted(value, type_.item),
                )
                self._set(holder, terms.attempted("Py.setItem", type_, *arguments))
            case _:
                raise unsupported(target)

    def _simultaneous(self, targets: list[ast.expr], parts: tuple[Term, ...]) -> tuple[Term, ...]:
        """Saves each part that may read a name which an earlier target changes."""
        return tuple(
            self._saved(part)
            if names_in(*targets[:at]).intersection(re.split(r"[\s()\[\],.«»¬~'-]", part.text))
            else part
            for at, part in enumerate(parts)
        )

    # A Lean list is a value, so a change to it is seen through one name only. That is Python's meaning as
    # long as the list is new when it gets its name, and nothing else comes to refer to it.

    def _list_to_change(self, holder: ast.Name) -> Term:
        old = self.term(holder)
        is_own = holder.id in self._variables and self._variables[holder.id].place != holder.id
        if not is_kind(old.type, "list") or not (is_own or holder.id in self._learnt.declared_first):
            raise Untranslatable("only a list that this function made can be changed")
        self._learnt.changed_lists.add(holder.id)
        return old

    def _unshared(self, node: ast.expr, names: set[str] | None = None) -> Term:
        """A value that is kept, which must not refer to any list that is changed."""
        value = self.term(node)
        shared = names_in(node) & self._learnt.changed_lists & (self._own_names if names is None else names)
        if shared and any(map(may_change, inner_types(value.type) if value.is_new else [value.type])):
            raise Untranslatable(f"{min(shared)} is changed in place, and this may refer to it")
        return value

    def _extend(self, holder: ast.Name, more: ast.expr) -> None:
        if holder.id in names_in(more) and is_kind(self.term(more).type, "iterator"):
            raise Untranslatable(f"{holder.id} is changed while it is read")
        self._set(holder, operators.joined(self._list_to_change(holder), self._unshared(more)))

    def _answer(self, value: Term) -> Term:
        return terms.offered(value, self._offers) if self._offers else value

    def _yield(self, more: ast.expr) -> None:
        value = terms.of_kind(self._answer(terms.of_kind(self._unshared(more), "list")), "iterator")
        value = converted(value, self._widen(RESULT, value.type))
        self._write(f"{_YIELDED} := {_YIELDED} ++ {value.within()}")

    def _return(self, node: ast.expr | None) -> None:
        if self._is_generator and node:
            raise Untranslatable("a generator cannot return a value")
        if self._is_generator:
            self._write(f"return {_YIELDED}")
        else:
            value = self._answer(self.term(node) if node else constant(None))
            self._write(f"return {converted(value, self._widen(RESULT, value.type)).text}")
        self._assigned = None

    def _statements(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self._assigned is not None:
                with self.at(statement):
                    self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(ast.Name(), _, None):
                pass
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._unshared(value))
            case ast.Assign(targets, value):
                saved = self._saved(terms.kept(self._unshared(value)))
                for target in targets:
                    self._assign(target, saved)
            case ast.AugAssign(ast.Name() as name, ast.Add(), value) if is_kind(self.term(name).type, "list"):
                self._extend(name, value)
            case ast.AugAssign(target, operation, value) if not is_kind(self.term(target).type, "list"):
                self._assign(target, operators.binary(operation, self.term(target), self._unshared(value)))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"), [value], [])):
                self._extend(name, ast.copy_location(ast.List([value]), value))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "extend"), [value], [])):
                self._extend(name, value)
            case ast.Expr(ast.Yield(ast.expr() as value)):
                self._yield(ast.copy_location(ast.List([value]), value))
            case ast.Expr(ast.YieldFrom(value)):
                self._yield(value)
            case ast.Expr(value):
                self._saved(terms.kept(self.term(value)))
            case ast.Return(result):
                self._return(result)
            case ast.Raise() | ast.Break() | ast.Continue():
                self._write(_RAISE if isinstance(node, ast.Raise) else type(node).__name__.lower())
                self._assigned = None
            case ast.Assert(test) if __debug__:
                self._write(f"if {terms.proposition(terms.negated(self.test(test))).text} then {_RAISE}")
            case ast.If(test, yes, no):
                self._if(self.test(test), yes, no)
            case ast.For(target, source, body, []):
                self._for(target, source, body)
            case ast.While(test, body, []):
                self._while(test, body)
            case _:
                raise unsupported(node)

    @contextmanager
    def _block(self, heading: str) -> Iterator[None]:
        """Afterwards all is as it was before, as the block may not run."""
        self._write(heading)
        variables, assigned, start = dict(self._variables), self._assigned, len(self._lines)
        self._assigned = set(assigned or ())
        self._depth += 1
        yield
        if len(self._lines) == start or self._lines[-1].startswith("  " * self._depth + "let "):
            self._write("pure ()")
        self._depth -= 1
        self._variables, self._assigned = variables, assigned

    def _if(self, test: Term, yes: list[ast.stmt], no: list[ast.stmt]) -> None:
        if test.value is not None:
            return self._statements(yes if test.value else no)
        ends = [] if no else [self._assigned]
        for heading, branch in (f"if {terms.proposition(test).text} then", yes), ("else", no):
            if branch:
                with self._block(heading):
                    self._statements(branch)
                    ends.append(self._assigned)
        reached = [end for end in ends if end is not None]
        self._assigned = set.intersection(*reached) if reached else None

    def _for(self, target: ast.expr, source: ast.expr, body: list[ast.stmt]) -> None:
        touched = _touched(target, *body)
        items = terms.items(self._unshared(source, touched))
        if any(isinstance(part, ast.Break | ast.Return) for line in body for part in ast.walk(line)):
            operators.stoppable(items)
        for part in ast.walk(source):
            if isinstance(part, ast.GeneratorExp) and is_kind(items.type, "iterator"):
                read = names_in(part) - names_in(*(clause.target for clause in part.generators))
                if stale := read & touched:
                    raise Untranslatable(f"{min(stale)} changes while a generator may still read it")
        if any(map(may_change, inner_types(items.type))):
            self._unshared(source)
        type_ = terms.item_type(items)
        name = target.id if isinstance(target, ast.Name) else None
        if name and name not in self._variables and name not in _touched(*body) | self._learnt.changed_lists:
            with self._block(f"for {lean_name(name)} in {items.text} do"):
                self._learnt.types[target] = type_
                self._variables[name] = _Variable(target, self._depth)
                self._assigned = {name, *(self._assigned or ())}
                self._statements(body)
        else:
            item = self.temporary(type_)
            with self._block(f"for {item.text} in {items.text} do"):
                self._assign(target, item)
                self._statements(body)

    def _while(self, condition: ast.expr, body: list[ast.stmt]) -> None:
        with self._block("for _ in Py.forever do"):
            test = self.test(condition)
            if not test.value:
                self._write(f"if {terms.proposition(terms.negated(test)).text} then break")
            self._statements(body)
        if test.value and not any(isinstance(part, ast.Break) for line in body for part in ast.walk(line)):
            self._write(_RAISE)  # No run gets here, but Lean wants a result.
            self._assigned = None


def _touched(*nodes: ast.AST) -> set[str]:
    """The names that these may assign, or whose lists they may change."""
    names = set()
    for part in (part for node in nodes for part in ast.walk(node)):
        match part:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                names.add(name)
            case ast.Attribute(ast.Name(name), "append" | "extend"):
                names.add(name)
    return names
