"""Apply a Python function to arguments that are terms.

>>> from topocert.verify.smt.solver import solve
>>> from topocert.verify.smt.terms import eq, variable
>>> from topocert.verify.hop import replace
>>> axis = variable("axis", 0, 1)
>>> run = Translator().apply(replace, (3, 1), axis, 4)
>>> solve([eq(run.value[0], 3)])[axis]
1
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from enum import Enum
from functools import lru_cache, partial
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakSet

from topocert.verify.functions.netlist import Netlist
from topocert.verify.hop import Hop
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt import library
from topocert.verify.smt.bounds import Bounds
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.gates import call_netlist
from topocert.verify.smt.interpret import Interpreter
from topocert.verify.smt.names import Local, NameResolver
from topocert.verify.smt.operators import fold, plain
from topocert.verify.smt.solver import Undecided, solve
from topocert.verify.smt.source import Definition, Untranslatable, definition, survey
from topocert.verify.smt.terms import Expr, Term, and_, application, implies, not_, or_
from topocert.verify.smt.values import (
    UNBOUND,
    Arbitrary,
    Choice,
    Dead,
    Event,
    EventKind,
    Guarded,
    HopWithHeader,
    Method,
    Span,
    Stream,
    Value,
    describe,
    is_constant,
    is_number,
    is_record,
    is_tuple,
    leaves,
    map_leaves,
)

MAX_DEPTH = 40
"""Calls within calls."""
_ANYWHERE = (EventKind.FAULT, EventKind.FACT)
_USUAL_LOOKUPS: tuple[Any, ...] = (object.__getattribute__, type.__getattribute__, tuple.__getattribute__)
_PLAIN_DESCRIPTORS = (FunctionType, staticmethod, classmethod, MemberDescriptorType, partial)


class Run(NamedTuple):
    """What a call does. The value is exact where the premises hold and no event happens."""

    value: Value
    events: tuple[Event, ...]

    @property
    def trouble(self) -> Expr:
        """The condition under which the value is not to be relied on. Prove it false."""
        return or_(*(event.condition for event in self.events))  # type: ignore[no-any-return]


class Translator:
    """Translates calls, exactly wherever the premises hold. They bound the loops.

    `intrinsics` gives the meaning of further functions, as `library.FUNCTIONS` does.
    """

    def __init__(
        self,
        premises: Iterable[Expr] = (),
        intrinsics: Mapping[Any, Callable[..., Value]] = {},
    ) -> None:
        self.premises = list(premises)
        self.in_lemma = False
        """Whether it translates a lemma that is being used, and not one that is being proved."""
        self.assumed: dict[str, None] = {}
        """The text of each assumption that was reached."""
        self.located: WeakSet[Term] = WeakSet()
        """The terms that this translation has given a line of source."""
        self.early_reads: list[list[tuple[NameResolver, str]]] = []
        self._known = {id(function): run for function, run in {**library.FUNCTIONS, **intrinsics}.items()}
        self._callers: list[Frame] = []
        self._done: dict[Any, tuple[Run, object]] = {}
        self._bounds: Bounds | None = None

    def apply(self, function: Callable[..., Any], /, *arguments: Value, **keywords: Value) -> Run:
        """Raises Untranslatable. If the call always faults, the value is UNBOUND."""
        return self.perform(lambda frame: self.call(frame, function, arguments, keywords))

    def perform(self, action: Callable[[Frame], Value]) -> Run:
        frame = Frame(self, {})
        try:
            value = action(frame)
        except Dead:
            value = UNBOUND
        except RecursionError:
            raise Untranslatable("calls or expressions are nested too deeply") from None
        return Run(value, tuple(frame.events))

    def observe(self, frame: Frame, op: str, operands: Sequence[Value], result: Value) -> None:
        """Called for each operator. A subclass may record events, or refuse."""

    # What is known on the way.

    def assume(self, frame: Frame, condition: Expr, what: str) -> None:
        if self.early_reads:
            raise Untranslatable("an assumption cannot be made in a generator")
        self.assumed[what] = None
        frame.record(EventKind.REJECTED, not_(condition), what)
        self.premises.append(implies(and_(frame.guard, *(c.guard for c in self._callers)), condition))
        self._bounds = None
        if condition is False:
            raise Dead

    def never(self, condition: Expr) -> bool:
        """Whether intervals show that the condition is false wherever the premises hold."""
        return self.bounds.never(condition)

    @property
    def bounds(self) -> Bounds:
        self._bounds = self._bounds or Bounds(self.premises)
        return self._bounds

    def possible(self, condition: Expr) -> bool:
        """A guess, on which no verdict rests."""
        with suppress(Undecided, Untranslatable):
            return solve([*self.premises, *(c.guard for c in self._callers), condition], 1) is not None
        return True

    @contextmanager
    def within(self, caller: Frame) -> Iterator[None]:
        if len(self._callers) >= MAX_DEPTH:
            raise Untranslatable(f"calls are nested more than {MAX_DEPTH} deep; write a loop")
        self._callers.append(caller)
        try:
            yield
        finally:
            self._callers.pop()

    @contextmanager
    def ahead_of_time(self, pin: bool = True) -> Iterator[list[tuple[NameResolver, str]]]:
        """Run now what Python would run later. With `pin`, the names that it reads may not change again."""
        self.early_reads.append([])
        try:
            yield self.early_reads[-1]
        finally:
            for frame, name in self.early_reads.pop():
                if pin:
                    frame.pinned.add(name)

    # Calls.

    def call(
        self, frame: Frame, function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        kind = type(function)
        if kind is Choice:
            return frame.each(lambda one: self.call(frame, one, arguments, keywords), function)
        if kind is Method:
            return self._call_built_in(frame, function.run, [function.owner, *arguments], keywords)
        if id(function) in self._known:
            return self._call_built_in(frame, self._known[id(function)], arguments, keywords)
        if kind is FunctionType or kind is Local:
            return self._call_python(frame, function, arguments, keywords)
        if kind is partial:
            given = {**function.keywords, **keywords}
            return self.call(frame, function.func, [*function.args, *arguments], given)
        if kind is MethodType:
            return self.call(frame, function.__func__, [function.__self__, *arguments], keywords)
        if kind is Netlist:
            return call_netlist(frame, function, arguments, keywords)
        if kind is Arbitrary and not keywords:
            return frame.each(partial(_call_arbitrary, function), *arguments)
        if function is partial:
            return frame.each(
                lambda *head: fold(frame, partial, *head, *arguments[1:], **keywords), *arguments[:1]
            )
        if function is Hop and "header" in keywords:
            hop = fold(frame, Hop, *arguments, **{**keywords, "header": None})
            return frame.each(
                lambda h: hop if h is None else HopWithHeader(hop.next, hop.vc, h), keywords["header"]
            )
        if kind is type and is_record(function):
            return fold(frame, function, *arguments, **keywords)
        method = inspect.getattr_static(kind, "__call__", None)
        if type(method) is FunctionType and callable(function):
            return self.call(frame, method, [function, *arguments], keywords)
        name = getattr(function, "__name__", describe(function))
        raise Untranslatable(f"{name} is neither a plain Python function nor a supported built-in")

    def _call_built_in(
        self,
        frame: Frame,
        run: Callable[..., Value],
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
    ) -> Value:
        try:
            _signature(run).bind(frame, *arguments, **keywords)
        except TypeError as error:
            raise Untranslatable(f"this form of call is not supported ({error})") from None
        return frame.each(partial(run, frame, **keywords), *arguments)

    def _call_python(
        self, frame: Frame, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        check_time()
        local = isinstance(function, Local)
        defaults = function.defaults if local else function.__defaults__
        binder = FunctionType(_binder(_tree(function)).__code__, {}, None, defaults)
        binder.__kwdefaults__ = None if local else function.__kwdefaults__
        names = fold(frame, binder, *arguments, **keywords)
        key = None if local else identity((function, *names.values()))
        run = self._done[key][0] if key in self._done else self.run(frame, function, names)
        # How far a loop is unrolled depends on the caller, and an iterator can be read only once.
        reusable = all(map(is_number, leaves(run.value))) and all(e.kind in _ANYWHERE for e in run.events)
        if key and reusable:
            self._done[key] = run, (function, names)  # The objects whose ids are in the key must live on.
        for event in run.events:
            frame.record(*event)
        if run.value is UNBOUND:
            raise Dead
        return run.value

    def run(self, frame: Frame, function: Any, names: dict[str, Value]) -> Run:
        """Translate the body of a function, given its arguments by name."""
        node = _tree(function)
        home, outer = (function.maker.home, function.maker) if type(function) is Local else (function, None)
        bound, lazy = survey(node)
        callee, value = Interpreter(self, home, names, bound, outer), UNBOUND
        callee.node, callee.called_from = node, (frame, frame.calling)
        with self.within(frame), self.ahead_of_time() if lazy else nullcontext(), suppress(Dead):
            value = callee.run(node)
        return Run(value, tuple(callee.events))

    def attribute(self, frame: Frame, owner: Value, name: str) -> Value:
        if method := library.method(owner, name):
            return Method(method, owner)
        if owner is None:
            frame.fault(f"None has no {name}")
        if isinstance(owner, Enum) and name in ("name", "value"):
            return getattr(owner, name)
        if is_tuple(owner) and name in getattr(owner, "_fields", ()):
            return getattr(owner, name)
        if type(owner) is ModuleType and hasattr(owner, name):
            return getattr(owner, name)
        if isinstance(owner, type) and issubclass(owner, Enum) and name in owner.__members__:
            return owner[name]
        ours = isinstance(owner, Term | Guarded | Stream | Span | Local | Arbitrary | Method)
        usual = type(owner).__getattribute__ in _USUAL_LOOKUPS
        mangled = name.startswith("__")
        found = UNBOUND if ours or mangled or not usual else inspect.getattr_static(owner, name, UNBOUND)
        if found is UNBOUND and is_tuple(owner):
            frame.fault(f"a tuple has no {name}")
        if type(found) is property and not isinstance(owner, type):
            return self.call(frame, found.fget, [owner], {})
        runs_code = hasattr(type(found), "__get__") and type(found) not in _PLAIN_DESCRIPTORS
        if found is not UNBOUND and (not runs_code or id(found) in self._known):
            return getattr(owner, name)
        raise Untranslatable(f"the attribute {name} of {describe(owner)} is not supported")


def _call_arbitrary(function: Arbitrary, *arguments: Value) -> Value:
    numbers = [plain(leaf) for leaf in leaves(arguments)]
    if not all(map(is_number, numbers)):
        raise Untranslatable("an arbitrary function takes only integers and tuples of them")
    if identity(map_leaves(lambda _: 0, arguments)) != identity(function.arguments):
        raise Untranslatable("an arbitrary function is not called as its annotation says")
    return map_leaves(lambda part: application(part.label, *numbers), function.result)


def identity(value: Value) -> Any:
    """Equal only for values that no translated code can tell apart. None for those that may change."""
    if is_tuple(value):
        parts = tuple(map(identity, value))
        return None if None in parts else (type(value), parts)
    if is_number(value) or type(value) is str:
        return type(value), value
    if type(value) is partial:
        whole = identity((value.func, value.args, tuple(value.keywords.items())))
        return whole and (partial, whole)
    steady = type(value) in (FunctionType, Arbitrary) or is_constant(value)
    return ("object", id(value)) if steady else None


_signature = lru_cache(maxsize=256)(inspect.signature)


def _tree(function: FunctionType | Local) -> Definition:
    return function.node if isinstance(function, Local) else _definition(function, function.__code__)


@lru_cache(maxsize=4096)
def _definition(function: FunctionType, code: object) -> Definition:
    return definition(function)


@lru_cache(maxsize=4096)
def _binder(node: Definition) -> Any:
    """A function with the same parameters that returns them by name, so that Python itself binds a call."""
    form = node.args

    def bare(parameters: Iterable[ast.arg | None]) -> list[Any]:
        return [parameter and ast.arg(parameter.arg) for parameter in parameters]

    vararg, kwarg = bare([form.vararg, form.kwarg])
    only, either, named = map(bare, (form.posonlyargs, form.args, form.kwonlyargs))
    names = [parameter.arg for parameter in (*only, *either, vararg, *named, kwarg) if parameter]
    table = ast.Dict([*map(ast.Constant, names)], [ast.Name(name, ast.Load()) for name in names])
    stub = ast.Lambda(ast.arguments(only, either, vararg, named, [None] * len(named), kwarg, []), table)
    return eval(compile(ast.fix_missing_locations(ast.Expression(stub)), "", "eval"))
