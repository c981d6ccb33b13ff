"""Spell out, as loops and plain calls, the idioms on integers that numba lacks.

`any(a > b for a in items)` becomes a call of a function with a loop, `reversed(range(n))` a range that counts down, and
`x.bit_length()` and `math.isqrt(x)` calls of plain names. Whenever the new function answers, the old one gives the same
answer. It is the new one that is proved safe and compiled.
"""

import ast
import copy
import linecache
import math
from contextlib import suppress
from textwrap import indent
from types import CodeType, FunctionType
from typing import Any

from topocert.verify.functions.arguments import global_value
from topocert.verify.smt.source import Untranslatable, definition, names_in, survey

NATIVE = (int.bit_count, int.bit_length, math.isqrt)
"""The compiler has a function of its own for each of these."""
_OURS = "_spelt_"
"""Every name that is added starts so."""
_MISSING = object()

# What comes before the loop, inside it and after it. A generator is left once the answer is known.
# A list is made whole, since a later item may raise.
_LOOPS: dict[Any, tuple[str, str, str]] = {
    sum: ("{total} = 0", "{total} += {item}", "return {total}"),
    math.prod: ("{total} = 1", "{total} *= {item}", "return {total}"),
    any: ("{total} = False", "if {item}:\n {total} = True\n {stop}", "return {total}"),
    all: ("{total} = True", "if not {item}:\n {total} = False\n {stop}", "return {total}"),
    next: ("pass", "return {item}", "{otherwise}"),
    **{
        extreme: (
            "{met} = False",
            "if not {met}:\n {met}, {total} = True, {item}\nelif {item} "
            + better
            + " {total}:\n {total} = {item}",
            "if {met}:\n return {total}\nraise ValueError",
        )
        for extreme, better in ((min, "<"), (max, ">"))
    },
}


def spelt_out(function: Any, done: dict[Any, Any] | None = None) -> Any:
    """The function itself, unless it has such an idiom, or one that it calls does."""
    done = {} if done is None else done
    if type(function) is not FunctionType or {"__wrapped__", "__signature__"} & vars(function).keys():
        return function
    if function not in done:
        done[function] = function
        # Code may be nested too deeply to be copied, or for Python to compile once it is spelt out.
        with suppress(Untranslatable, RecursionError, SyntaxError):
            tree = copy.deepcopy(definition(function))
            body = tree.body if isinstance(tree.body, list) else [ast.Return(tree.body)]
            if _OURS not in ast.dump(tree):
                done[function] = _rewritten(function, tree.args, body, survey(tree)[0], done)
    return done[function]


def _rewritten(
    function: FunctionType, form: ast.arguments, body: list[Any], bound: frozenset[str], done: dict[Any, Any]
) -> FunctionType:
    local = bound | {part.arg for part in ast.walk(form) if isinstance(part, ast.arg)}
    names = names_in(*body) - local
    old = {name: value for name in names if (value := global_value(function, name, _MISSING)) is not _MISSING}
    new = {name: spelt_out(value, done) for name, value in old.items()}
    speller = _Speller(function, local, new)
    text = "\n".join(ast.unparse(speller.visit(statement)) for statement in body)
    if len(new) == len(old) and all(new[name] is old[name] for name in old):
        return function
    made = _define(ast.unparse(form), text, new)
    made.__name__, made.__defaults__ = function.__name__, function.__defaults__
    made.__kwdefaults__ = function.__kwdefaults__
    return made


def _define(parameters: str, body: str, scope: dict[str, Any]) -> FunctionType:
    """A function whose source can be looked up. Its defaults and annotations are not evaluated."""
    text = f"def {_OURS}function({parameters}):\n{indent(body, ' ')}\n"
    file = f"<spelt out {hash(text)}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    codes = [
        code for code in compile(text, file, "exec", dont_inherit=True).co_consts if type(code) is CodeType
    ]
    return FunctionType(codes[-1], scope)


class _Speller(ast.NodeTransformer):
    """Rewrites one function's body, and adds to `scope` what the new body names."""

    def __init__(self, home: FunctionType, local: frozenset[str], scope: dict[str, Any]) -> None:
        self.home, self.local, self.scope = home, local, scope

    def _value(self, node: ast.expr) -> Any:
        """What a global name stands for, or an attribute of `math` or `int`."""
        if isinstance(node, ast.Name) and node.id not in self.local:
            return global_value(self.home, node.id, None)
        if isinstance(node, ast.Attribute) and any(self._value(node.value) is owner for owner in (math, int)):
            return getattr(self._value(node.value), node.attr, None)
        return None

    def _call(self, function: Any, *arguments: ast.expr) -> ast.Call:
        self.scope[name := f"{_OURS}{len(self.scope)}"] = function
        return ast.Call(ast.Name(name, ast.Load()), [*map(self.visit, arguments)], [])

    def _leave(self, node: ast.AST) -> ast.AST:
        """It has names of its own."""
        return node

    visit_Lambda = visit_FunctionDef = visit_GeneratorExp = visit_ListComp = _leave
    visit_SetComp = visit_DictComp = _leave

    def visit_For(self, node: ast.For) -> ast.AST:
        node.iter = self._backwards(node.iter)
        return self.generic_visit(node)

    def _backwards(self, items: ast.expr) -> ast.expr:
        """What a loop runs over, with `reversed` of a range spelt out."""
        match items:
            case ast.Call(func=outer, args=[ast.Call(func=inner, args=ends, keywords=[])], keywords=[]) if (
                self._value(outer) is reversed
                and self._value(inner) is range
                and len(ends) in (1, 2)
                and not any(isinstance(part, ast.Starred | ast.NamedExpr) for part in ast.walk(items))
            ):
                start, stop = [ast.Constant(0), *ends][-2:]
                before = (ast.BinOp(end, ast.Sub(), ast.Constant(1)) for end in (stop, start))
                return self._call(range, *before, ast.Constant(-1))
        return items

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = self._value(node.func)
        if node.keywords or any(isinstance(argument, ast.Starred) for argument in node.args):
            return self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and any(called is f for f in NATIVE):
            return self._call(called, *node.args)
        match node:
            case ast.Call(func=ast.Attribute(value=number, attr="bit_length" | "bit_count" as name), args=[]):
                return self._call(getattr(int, name), number)
            case ast.Call(args=[ast.GeneratorExp() as items, *default]) if (
                called is next and len(default) < 2
            ):
                return self._loop(next, items, default)
            case ast.Call(args=[items]) if called is not next and any(called is f for f in _LOOPS):
                if isinstance(items, ast.GeneratorExp | ast.ListComp):
                    return self._loop(called, items, [])
                if called not in (sum, min, max):  # numba has these three.
                    each = ast.Name(f"{_OURS}each", ast.Load())
                    return self._loop(
                        called, ast.GeneratorExp(each, [ast.comprehension(each, items, [], 0)]), []
                    )
        return self.generic_visit(node)

    def _loop(self, reader: Any, items: ast.GeneratorExp | ast.ListComp, default: list[ast.expr]) -> ast.Call:
        """As in Python, the first iterable is evaluated outside, and the targets are the loop's own."""
        first, *_ = clauses = items.generators
        outside, first.iter = self._backwards(first.iter), ast.Name(f"{_OURS}items", ast.Load())
        own = names_in(*(clause.target for clause in clauses))
        shared = sorted(names_in(items) & self.local - own)
        words = {word: f"{_OURS}{word}" for word in ("total", "item", "met")}
        words["stop"] = "return " + words["total"] if isinstance(items, ast.GeneratorExp) else "pass"
        words["otherwise"] = f"return {_OURS}default" if default else "raise StopIteration"
        before, step, after = (part.format(**words) for part in _LOOPS[reader])
        loop = f"{words['item']} = {ast.unparse(items.elt)}\n{step}"
        for clause in reversed(clauses):
            for test in reversed(clause.ifs):
                loop = f"if {ast.unparse(test)}:\n{indent(loop, ' ')}"
            loop = f"for {ast.unparse(clause.target)} in {ast.unparse(clause.iter)}:\n{indent(loop, ' ')}"
        inner = _Speller(self.home, self.local | own, self.scope)
        body = ast.unparse(inner.visit(ast.parse(f"{before}\n{loop}\n{after}")))
        parameters = [f"{_OURS}items", *[f"{_OURS}default"] * len(default), *shared]
        made = _define(", ".join(parameters), body, self.scope)
        return self._call(made, outside, *default, *map(ast.Name, shared))
