"""The syntax tree of a function, checked to be that of the code that runs."""

import ast
import linecache
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda


class Untranslatable(Exception):
    """Code whose meaning cannot be written exactly as a formula. The verdict on it is *unknown*."""

    def __init__(self, what: str, where: str | None = None) -> None:
        super().__init__(what)
        self.what, self.where = what, where

    def __str__(self) -> str:
        return f"Cannot translate {self.where or 'this'}: {self.what}."


def definition(function: FunctionType) -> Definition:
    """The tree that compiles to this function's bytecode. `__wrapped__` and the like are not consulted."""
    code = function.__code__
    file = Path(code.co_filename).name
    for stale in (False, True):
        if stale:
            linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        for piecewise in (False, True):
            if node := _definitions(text, "@pytest_ar" in code.co_names, piecewise).get(code):
                try:
                    survey(node)
                except Untranslatable as error:
                    raise Untranslatable(error.what, f"{file}, {error.where}") from None
                return node
    why = (
        "is not the code that is running, so the file may have been edited" if text else "is not in any file"
    )
    raise Untranslatable(f"the source of {code.co_name} {why}", f"{file}, line {code.co_firstlineno}")


@lru_cache(maxsize=256)
def _definitions(text: str, under_pytest: bool, piecewise: bool) -> dict[CodeType, Definition]:
    """Code objects are equal when their bytecode, constants, names and positions are."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree, running, tagged = (ast.parse(text) for _ in range(3))
            # Lambdas may share a line, so a second compilation gives each a line of its own.
            nodes: dict[tuple[str, int], Definition] = {}
            for tag, (node, twin) in enumerate(zip(ast.walk(tree), ast.walk(tagged), strict=True), 1):
                if isinstance(node, ast.Lambda) and isinstance(twin, ast.Lambda):
                    twin.lineno, twin.end_lineno = tag, tag + 1
                    nodes["<lambda>", tag] = node
                elif isinstance(node, ast.FunctionDef):
                    first = node.decorator_list[0] if node.decorator_list else node
                    nodes[node.name, first.lineno] = node
            if under_pytest:
                from _pytest.assertion.rewrite import rewrite_asserts

                rewrite_asserts(running, text.encode())
                rewrite_asserts(tagged, text.encode())
            pairs = list(zip(_compiled(running, piecewise), _compiled(tagged, piecewise), strict=True))
        except (SyntaxError, ValueError):
            return {}
    return {code: nodes[key] for code, twin in pairs if (key := (twin.co_name, twin.co_firstlineno)) in nodes}


def _compiled(module: ast.Module, piecewise: bool) -> Iterator[CodeType]:
    """A notebook compiles each statement alone, which gives other bytecode."""
    for body in [[statement] for statement in module.body] if piecewise else [module.body]:
        stack = [compile(ast.Module(body, []), "", "exec", dont_inherit=True)]
        while stack:
            yield (code := stack.pop())
            stack += [constant for constant in code.co_consts if isinstance(constant, CodeType)]


@lru_cache(maxsize=4096)
def survey(node: Definition) -> tuple[frozenset[str], bool]:
    """The names that a function binds, and whether it is a generator. Code that never runs counts too."""
    _refuse_misleading(node)
    names, yields = set(), False
    reordered: list[ast.AST] = []  # The parts of these are not translated in Python's order, or in its scope.
    stack: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
    while stack:
        part: Any = stack.pop()
        match part:
            case ast.Global() | ast.Nonlocal() | ast.alias() | ast.ClassDef():
                raise Untranslatable(
                    "global, nonlocal, import and class are not supported", f"line {part.lineno}"
                )
            case ast.AsyncFunctionDef() | ast.Try() | ast.TryStar():
                raise Untranslatable("try and async are not supported", f"line {part.lineno}")
            case ast.FunctionDef(name=name) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                names.add(name)
            case ast.Yield() | ast.YieldFrom():
                yields = True
            case ast.NamedExpr() if any(part in ast.walk(whole) for whole in reordered):
                raise Untranslatable(
                    ":= is not supported in a comprehension, beside a generator or while an item is updated",
                    f"line {part.lineno}",
                )
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.AugAssign(target=ast.Subscript()):
                reordered.append(part)
            case ast.Call(args=[ast.GeneratorExp() | ast.Starred(value=ast.GeneratorExp()), *_]):
                reordered.append(part)
        if isinstance(part, ast.comprehension):
            stack += [part.iter, *part.ifs]
        elif isinstance(part, ast.FunctionDef | ast.Lambda):
            stack += part.args.defaults
        else:
            stack += ast.iter_child_nodes(part)
    return frozenset(names), yields


def _refuse_misleading(node: Definition) -> None:
    """Refuse what looks like an ordinary name or loop, and is none. In a class `C`, `__x` is `_C__x`."""
    read = names_in(node, role=ast.Load)
    for part in islice(ast.walk(node), 1, None):
        match part:
            case (
                ast.Name(id=name)
                | ast.arg(arg=name)
                | ast.Attribute(attr=name)
                | ast.FunctionDef(name=name)
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
            ) if name.startswith("__") and not name.endswith("__"):
                raise Untranslatable(f"the name {name} may be mangled", f"line {part.lineno}")
            case ast.comprehension(is_async=1, iter=place) | ast.Await(value=place):
                raise Untranslatable("async is not supported", f"line {place.lineno}")
            case ast.Tuple(targets, ast.Store()) | ast.List(targets, ast.Store()):
                # After `x, x = 1, 2`, Python 3.11.2 has x = 1, and later releases have x = 2.
                stores = Counter(name for target in targets for name in names_in(target, role=ast.Store))
                if twice := [name for name in read & stores.keys() if stores[name] > 1]:
                    raise Untranslatable(f"{min(twice)} is unpacked into twice", f"line {part.lineno}")


def names_in(*nodes: ast.AST, role: type = ast.expr_context) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, role)}
