"""Puts an assumption into words for a theorem's scope, and says what each name in it stands for."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from topocert.verify.functions.arguments import global_value
from topocert.verify.functions.values import in_short, is_data
from topocert.verify.smt.names import Local, NameResolver
from topocert.verify.smt.source import Definition, names_in
from topocert.verify.smt.values import UNBOUND, Value


def assumption(
    frame: NameResolver, condition: ast.expr, arguments: Mapping[str, Value], values: dict[str, str]
) -> str:
    """Such as "n >= 0 [n = k - 100]". The globals and closure values that it names are added to `values`."""

    def meanings(reader: NameResolver, node: ast.expr) -> Iterator[str]:
        for name in _free_names(node):
            owner = reader.owner(name)
            value = owner.state.names.get(name) if owner else global_value(reader.home, name, UNBOUND)
            if (
                type(value) is Local
                or (owner, name) in seen
                or (name in arguments and value is arguments[name])
            ):
                continue
            seen.add((owner, name))
            if owner is None:
                if is_data(value) and name in arguments:
                    yield f"{name} = {in_short(value)}"
                elif is_data(value) and values.setdefault(name, text := in_short(value)) != text:
                    yield f"{name} = {text}"
            elif origin := _origin(owner, name):
                words, source, there = origin
                yield words
                yield from meanings(there, source)
            else:
                yield f"{name} as in {reader.where}"

    seen: set[tuple[NameResolver | None, str]] = set()
    notes = ", ".join(dict.fromkeys(meanings(frame, condition)))
    return ast.unparse(condition) + (f" [{notes}]" if notes else "")


def _origin(frame: NameResolver, name: str) -> tuple[str, ast.expr, NameResolver] | None:
    """For a local name that gets its value in just one place: that place in words, its expression and its frame."""
    if frame.node is None:
        return None
    changes, sources = _bindings(frame.node)
    if changes[name] != 1:
        return None
    if name in sources:
        words, source = sources[name]
        return None if any(changes[other] > 1 for other in _free_names(source)) else (words, source, frame)
    caller, call = frame.called_from
    if name in _parameters(frame.node) and isinstance(caller, NameResolver) and call and not caller.finished:
        called = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        if called == getattr(frame.node, "name", ""):
            return f"{ast.unparse(call)} gives {', '.join(_parameters(frame.node))}", call, caller
    return None


def _parameters(node: Definition) -> list[str]:
    form = node.args
    return [
        part.arg
        for part in (*form.posonlyargs, *form.args, form.vararg, *form.kwonlyargs, form.kwarg)
        if part
    ]


@lru_cache(maxsize=1024)
def _bindings(node: Definition) -> tuple[Counter[str], dict[str, tuple[str, ast.expr]]]:
    """In how many places each name is bound or changed, and a statement that binds it."""
    changes = Counter(_parameters(node))
    sources: dict[str, tuple[str, ast.expr]] = {}
    for part in ast.walk(node):
        match part:
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), attr="append" | "extend")
            ):
                changes[name] += 1
            case ast.FunctionDef(name=name) if part is not node:
                changes[name] += 1
            case (
                ast.Assign(targets=[target], value=source)
                | ast.AnnAssign(target=target, value=ast.expr() as source)
                | ast.NamedExpr(target=target, value=source)
                | ast.For(target=target, iter=source)
            ):
                words = f"{ast.unparse(target)} {'in' if isinstance(part, ast.For) else '='} {ast.unparse(source)}"
                sources |= dict.fromkeys(names_in(target, role=ast.Store), (words, source))
    return changes, sources


def _free_names(node: ast.AST, own: frozenset[str] = frozenset()) -> Iterator[str]:
    """The names that an expression reads, less those of its own comprehensions and lambdas."""
    if isinstance(node, ast.Name) and node.id not in own and type(node.ctx) is ast.Load:
        yield node.id
    if isinstance(node, ast.Lambda):
        own = own.union(_parameters(node))
    if clauses := getattr(node, "generators", ()):
        yield from _free_names(clauses[0].iter, own)
        own = own | names_in(*(clause.target for clause in clauses), role=ast.Store)
    for child in ast.iter_child_nodes(node):
        yield from _free_names(child, own)
