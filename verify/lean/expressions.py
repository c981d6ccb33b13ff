"""Prints the expressions of one function."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from itertools import count
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Protocol

from topocert.verify.functions.arguments import global_value
from topocert.verify.hop import replace
from topocert.verify.lean import arrays, library, operators, terms
from topocert.verify.lean.names import lean_name
from topocert.verify.lean.terms import Term, constant
from topocert.verify.lean.types import ARRAY, BOOL, ENTRY, INT, HopTo, Known, Tuple, Type, described
from topocert.verify.smt.source import Untranslatable, names_in


class Callees(Protocol):
    """What a function's body needs of the printer."""

    accepts_arrays: bool

    def define(self, function: FunctionType, parameters: dict[str, Type]) -> tuple[str, Type]:
        """Print a function for arguments of these types. It gives the full name, and the result's type."""

    def works_by_entry(self, function: FunctionType, parameters: dict[str, Type]) -> bool:
        """Whether it treats each entry of the one array among its arguments as it would treat a number."""


_MISSING = object()


class Expressions:
    def __init__(self, function: FunctionType, own_names: frozenset[str], callees: Callees) -> None:
        self._function, self._own_names, self._callees = function, own_names, callees
        self._items: dict[str, Term | None] = {}
        """The variables of the comprehensions that are being printed. None until one has its value."""
        self._numbers = count(1)

    def variable(self, name: str) -> Term:
        """The value of one of the function's own variables."""
        raise NotImplementedError

    def temporary(self, type_: Type) -> Term:
        return Term(f"it'{next(self._numbers)}'", type_)

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Gives a refusal its line."""
        try:
            yield
        except Untranslatable as error:
            error.where = (
                error.where or f"{Path(self._function.__code__.co_filename).name}, line {node.lineno}"
            )
            raise

    def term(self, node: ast.expr) -> Term:
        with self.at(node):
            return self._term(node)

    def test(self, node: ast.expr) -> Term:
        """Whether an expression is true. The operands of `and` and `or` need no common type here."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return self._connected(node.values, isinstance(node.op, ast.And), self.test)
            return terms.truth(self._term(node))

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value):
                return constant(value)
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(holder, name):
                return self._attribute(self.term(holder), name)
            case ast.BinOp(left, operation, right):
                sides = [self.term(left), self.term(right)]
                on_array = any(side.type == ENTRY for side in sides)
                return (arrays.on_entries if on_array else operators.binary)(operation, *sides)
            case ast.UnaryOp(ast.Not(), operand):
                return terms.negated(self.test(operand))
            case ast.UnaryOp(sign, operand):
                return operators.unary(sign, self.term(operand))
            case ast.BoolOp(connective, operands):
                return self._connected(operands, isinstance(connective, ast.And), self.term)
            case ast.Compare(first, relations, others):
                sides = [self.term(side) for side in (first, *others)]
                links = reversed(list(map(operators.compared, relations, sides, sides[1:])))
                return reduce(lambda rest, link: terms.connected(link, rest, True), links)
            case ast.IfExp(condition, yes, no):
                if (test := self.test(condition)).value is not None:
                    return self.term(yes if test.value else no)
                return terms.chosen(test, self.term(yes), self.term(no))
            case ast.Tuple(parts) if not any(isinstance(part, ast.Starred) for part in parts):
                return terms.tuple_of(map(self.term, parts))
            case ast.Tuple(parts) | ast.List(parts):
                return terms.of_kind(self._listed(parts), "list" if isinstance(node, ast.List) else "tuple")
            case ast.Subscript(source, ast.Slice(start, stop, step)):
                bounds = [self.term(bound) if bound else None for bound in (start, stop, step)]
                return operators.sliced(self.term(source), *bounds)
            case ast.Subscript(source, index):
                return operators.item_at(self.term(source), self.term(index))
            case ast.ListComp(item, clauses):
                return terms.of_kind(self._comprehension(item, clauses), "list")
            case ast.GeneratorExp(item, clauses):
                return terms.of_kind(self._comprehension(item, clauses), "iterator")
            case ast.Call():
                return self._call(node)
        raise unsupported(node)

    def _named(self, name: str) -> Term:
        if name.startswith("__"):
            raise Untranslatable(f"the name {name} may be mangled")
        if name in self._items:
            if item := self._items[name]:
                return item
        elif name in self._own_names:
            return self.variable(name)
        elif (value := global_value(self._function, name, _MISSING)) is not _MISSING:
            return constant(value)
        raise Untranslatable(f"{name} has no value")

    def _attribute(self, holder: Term, name: str) -> Term:
        match holder.type:
            case HopTo(address, False) if name in ("next", "vc"):
                return Term(f"{holder.within()}.{name}", address if name == "next" else INT)
            case Known(_, module) if type(module) is ModuleType and name in vars(module):
                return terms.decided_by_types(vars(module)[name], holder)
        raise Untranslatable(f"the attribute {name} of {described(holder.type)} is not supported")

    def _connected(self, operands: list[ast.expr], is_and: bool, read: Callable[[ast.expr], Term]) -> Term:
        first = read(operands[0])
        if len(operands) == 1 or terms.truth(first).value == (not is_and):
            return first
        return terms.connected(first, self._connected(operands[1:], is_and, read), is_and)

    def _listed(self, parts: list[ast.expr]) -> Term:
        if not any(isinstance(part, ast.Starred) for part in parts):
            return terms.list_of(map(self.term, parts))
        pieces = (
            self.term(part.value) if isinstance(part, ast.Starred) else self._listed([part]) for part in parts
        )
        return reduce(operators.joined, pieces)

    @contextmanager
    def _each(self, clauses: list[ast.comprehension]) -> Iterator[tuple[Term, Term]]:
        """Gives the first clause's item and sequence, and lets expressions read the clause's variables."""
        source, target, outside = terms.items(self.term(clauses[0].iter)), clauses[0].target, self._items
        type_ = terms.item_type(source)
        item = Term(lean_name(target.id), type_) if isinstance(target, ast.Name) else self.temporary(type_)
        later = {name: None for clause in clauses[1:] for name in names_in(clause.target)}
        self._items = {**outside, **later, **dict(self._unpacked(target, item))}
        yield item, source
        self._items = outside

    def _unpacked(self, target: ast.expr, value: Term) -> Iterator[tuple[str, Term]]:
        match target, value.type:
            case ast.Name(name), _:
                yield name, value
            case ast.Tuple(targets), Tuple(types) if len(targets) == len(types):
                for inner, part in zip(targets, terms.parts_of(value), strict=True):
                    yield from self._unpacked(inner, part)
            case _:
                raise Untranslatable(
                    "a comprehension can unpack only tuples whose length is fixed, and right"
                )

    def _passes(self, clause: ast.comprehension) -> Term:
        return self._connected(clause.ifs, True, self.test) if clause.ifs else constant(True)

    def _comprehension(self, result: ast.expr, clauses: list[ast.comprehension]) -> Term:
        with self._each(clauses) as (item, source):
            if clauses[0].ifs:
                source = terms.over("filter", item, self._passes(clauses[0]), source, source.type)
            if len(clauses) == 1:
                return terms.over("map", item, self.term(result), source)
            inner = terms.of_kind(self._comprehension(result, clauses[1:]), "list")
            return terms.applied("List.flatten", inner.type, terms.over("map", item, inner, source))

    def _quantified(self, name: str, result: ast.expr, clauses: list[ast.comprehension]) -> Term:
        """`any` or `all` of a generator, which stops at the first item that settles it."""
        if not clauses:
            return self.test(result)
        with self._each(clauses) as (item, source):
            passes, rest = self._passes(clauses[0]), self._quantified(name, result, clauses[1:])
            body = terms.connected(passes if name == "any" else terms.negated(passes), rest, name == "any")
            return terms.over(name, item, body, operators.stoppable(source), BOOL)

    def _first(self, result: ast.expr, clause: ast.comprehension, default: list[ast.expr]) -> Term:
        """`next` of a generator, which computes only the first item that passes."""
        if len(default) > 1:
            raise Untranslatable("next takes one default")
        with self._each([clause]) as (item, source):
            found = terms.over("find?", item, self._passes(clause), operators.stoppable(source), source.type)
            first = terms.over(
                "map", item, self.term(result), terms.applied("Option.toList", source.type, found)
            )
        return operators.item_at(operators.joined(first, terms.list_of(map(self.term, default))), constant(0))

    def _best(self, name: str, source: Term, key: ast.expr) -> Term:
        """`min` or `max` with a key."""
        item, outside = self.temporary(terms.item_type(source)), self._items
        match key:
            case ast.Lambda(ast.arguments([], [parameter], None, [], [], None, []), body):
                self._items = {**outside, parameter.arg: item}
                weight = self.term(body)
                self._items = outside
            case _:
                weight = self.called(_function(self.term(key)), [item], {})
        weighed = terms.over("map", item, terms.tuple_of([operators.ordered(weight), item]), source)
        return terms.attempted(f"Py.{name}By", item.type, weighed)

    def _call(self, node: ast.Call) -> Term:
        if isinstance(node.func, ast.Attribute) and node.func.attr in library.METHODS:
            positional, named = self._arguments(node)
            method = library.METHODS[node.func.attr]
            return _meant(method, node.func.attr, [self.term(node.func.value), *positional], named)
        function = _function(self.term(node.func))
        match node:
            case ast.Call(_, [ast.GeneratorExp(result, clauses)], []) if function is any or function is all:
                return self._quantified(function.__name__, result, clauses)
            case ast.Call(_, [ast.GeneratorExp(result, [clause]), *default], []) if function is next:
                return self._first(result, clause, default)
            case ast.Call(_, [_, *_] as given, [ast.keyword("key", key)]) if (
                function is min or function is max
            ):
                source = (
                    terms.items(self.term(given[0]))
                    if len(given) == 1
                    else terms.list_of(map(self.term, given))
                )
                return self._best(function.__name__, source, key)
        return self.called(function, *self._arguments(node))

    def _arguments(self, node: ast.Call) -> tuple[list[Term], dict[str, Term]]:
        positional: list[Term] = []
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                positional.append(self.term(argument))
            elif isinstance((several := self.term(argument.value)).type, Tuple):
                positional += terms.parts_of(several)
            else:
                raise Untranslatable("only a tuple of fixed length can be spread over arguments")
        if any(keyword.arg is None for keyword in node.keywords):
            raise Untranslatable("** is not supported in a call")
        return positional, {str(keyword.arg): self.term(keyword.value) for keyword in node.keywords}

    def called(self, function: Any, positional: list[Term], named: dict[str, Term]) -> Term:
        if type(function) is partial:
            given = {name: constant(value) for name, value in function.keywords.items()}
            return self.called(function.func, [*map(constant, function.args), *positional], given | named)
        if function is map:
            return _meant(self._map, "map", positional, named)
        if id(function) in library.FUNCTIONS:
            return _meant(library.FUNCTIONS[id(function)], function.__name__, positional, named)
        if id(function) in arrays.FUNCTIONS and self._callees.accepts_arrays:
            return _meant(arrays.FUNCTIONS[id(function)], function.__name__, positional, named)
        arguments = bound_arguments(function, positional, named)
        types = {key: terms.kept(one).type for key, one in arguments.items()}
        if positional and positional[0].type == ARRAY and self._callees.works_by_entry(function, types):
            entry = self.temporary(INT)
            return arrays.for_each(
                positional[0], entry, self.called(function, [entry, *positional[1:]], named)
            )
        name, type_ = self._callees.define(function, types)
        # The short name would mean a variable, if there is one of that name.
        short = name.rpartition(".")[2]
        hidden = short in map(lean_name, (*self._own_names, *self._items))
        result = terms.attempted(f"_root_.{name}" if hidden else short, type_, *arguments.values())
        if function is replace and isinstance(address := arguments["node"].type, Tuple):
            return terms.unpacked(result, len(address.parts))
        return result

    def _map(self, function: Term, first: Term, /, *others: Term) -> Term:
        source = library.zipped(first, *others) if others else terms.items(first)
        item = self.temporary(terms.item_type(source))
        arguments = list(terms.parts_of(item)) if others else [item]
        return terms.over("map", item, self.called(_function(function), arguments, {}), source)


def _function(term: Term) -> Any:
    if not isinstance(term.type, Known) or term.may_raise:
        raise Untranslatable("only a function that is known beforehand can be called")
    return term.type.value


def _meant(meaning: Callable[..., Term], name: str, positional: list[Term], named: dict[str, Term]) -> Term:
    try:
        inspect.signature(meaning).bind(*positional, **named)
    except TypeError:
        raise Untranslatable(f"{name} is not supported with these arguments") from None
    return meaning(*positional, **named)


def bound_arguments(function: Any, positional: list[Term], named: dict[str, Term]) -> dict[str, Term]:
    """The value of each parameter, in order, with defaults filled in."""
    if type(function) is not FunctionType:
        raise Untranslatable(
            f"a call of {getattr(function, '__name__', type(function).__name__)} is not supported"
        )
    if function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        raise Untranslatable(f"{function.__name__} takes * or ** arguments")
    # A bare copy has no `__signature__` or `__wrapped__`, which Python ignores in a call.
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    signature = inspect.signature(bare)
    try:
        given = signature.bind(*positional, **named).arguments
    except TypeError as error:
        raise Untranslatable(f"the call of {function.__name__} is wrong: {error}") from None
    return {name: given.get(name) or constant(one.default) for name, one in signature.parameters.items()}


def unsupported(node: ast.AST) -> Untranslatable:
    return Untranslatable(f"`{ast.unparse(node).splitlines()[0][:60]}` cannot be printed in Lean")
