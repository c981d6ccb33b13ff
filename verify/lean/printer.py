"""Prints Python functions, and all that they call, as Lean definitions with the same meaning.

A printed function gives an `Option`. It is `some` of what Python returns, or `none` if Python raises or never
returns. Code for which that cannot be promised is refused with `Untranslatable`. Memory is taken to be
unbounded, and a StopIteration that `map` would swallow counts as an exception.
"""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

from topocert.verify.lean.expressions import bound_arguments
from topocert.verify.lean.names import lean_name
from topocert.verify.lean.statements import RESULT, Body, Learnt, PrintAgain
from topocert.verify.lean.terms import Term, applied, constant
from topocert.verify.lean.types import ARRAY, ENTRY, NOTHING, Type, lean_type
from topocert.verify.smt.source import Untranslatable, definition

MAX_PASSES = 100


@dataclass(frozen=True)
class Printed:
    name: str
    """Within the printer's namespace."""
    result: Type
    text: str


class Printer:
    """Collects definitions in one namespace. A function is printed once for each choice of argument types."""

    def __init__(self, namespace: str, accepts_arrays: bool = False) -> None:
        self._namespace, self.accepts_arrays = namespace, accepts_arrays
        self._printed: dict[Any, Printed] = {}
        self._open: list[FunctionType] = []

    def add(
        self,
        function: Callable[..., Any],
        types: Iterable[Type] = (),
        named: Mapping[str, Type] | None = None,
        *,
        name: str | None = None,
        offers: Type | None = None,
    ) -> Printed:
        """Print a function for a call with arguments of these types, which become its parameters in Lean.

        Its other parameters keep their defaults, or the values that `partial` gave them. For a routing, `offers`
        is the type of an address, and the result is then the list of its hops, however it gives them.
        """
        positional = [Term(f"given'{at}", type_) for at, type_ in enumerate(types)]
        keywords = {key: Term(lean_name(key), type_) for key, type_ in (named or {}).items()}
        given = [*positional, *keywords.values()]
        while type(function) is partial:
            positional = [*map(constant, function.args), *positional]
            keywords = {key: constant(value) for key, value in function.keywords.items()} | keywords
            function = function.func
        arguments = bound_arguments(function, positional, keywords)
        assert isinstance(function, FunctionType)
        parameters = {key: term.type for key, term in arguments.items()}
        if list(arguments.values()) == given:
            return self._print(function, parameters, name, offers)
        whole = self._print(function, parameters, None, offers)
        call = applied(f"_root_.{self._namespace}.{whole.name}", whole.result, *arguments.values())
        name = self._free_name(name or function.__name__)
        heading = _heading(name, {term.text: term.type for term in given}, whole.result)
        self._printed[name] = Printed(name, whole.result, f"{heading}\n  {call.text}")
        return self._printed[name]

    def text(self) -> str:
        """The definitions. They need those of Python.lean before them."""
        options = "set_option autoImplicit false\nset_option linter.unusedVariables false"
        definitions = (printed.text for printed in self._printed.values())
        return "\n\n".join(
            [f"namespace {self._namespace}", options, *definitions, f"end {self._namespace}\n"]
        )

    def define(self, function: FunctionType, parameters: dict[str, Type]) -> tuple[str, Type]:
        printed = self._print(function, parameters)
        return f"{self._namespace}.{printed.name}", printed.result

    def works_by_entry(self, function: FunctionType, parameters: dict[str, Type]) -> bool:
        first, *others = parameters
        if ARRAY in (parameters[other] for other in others):
            return False
        try:
            return Printer(self._namespace).define(function, parameters | {first: ENTRY})[1] == ENTRY
        except Untranslatable:
            return False

    def _print(
        self,
        function: FunctionType,
        parameters: dict[str, Type],
        name: str | None = None,
        offers: Type | None = None,
    ) -> Printed:
        key = function, offers, *parameters.values()
        if key not in self._printed:
            if function in self._open:
                raise Untranslatable(f"{function.__name__} calls itself")
            self._open.append(function)
            try:
                lines, result = self._body(function, parameters, offers)
            finally:
                self._open.pop()
            name = self._free_name(name or function.__name__)
            heading = _heading(name, {lean_name(key): type_ for key, type_ in parameters.items()}, result)
            self._printed[key] = Printed(name, result, "\n".join([f"{heading} do", *lines]))
        return self._printed[key]

    def _body(
        self, function: FunctionType, parameters: dict[str, Type], offers: Type | None
    ) -> tuple[list[str], Type]:
        node, learnt, earlier = definition(function), Learnt(), dict(self._printed)
        for _ in range(MAX_PASSES):
            before = Learnt(*map(copy, vars(learnt).values()))
            try:
                lines = Body(function, node, parameters, offers, self, learnt).lines()
            except PrintAgain:
                continue
            if learnt == before:
                return lines, learnt.types.get(RESULT, NOTHING)
            if learnt.widenings > before.widenings:
                self._printed = dict(earlier)  # The calls were printed for types that were too narrow.
        raise Untranslatable(f"the types in {function.__name__} grow without end")

    def _free_name(self, wanted: str) -> str:
        taken = {printed.name for printed in self._printed.values()}
        versions = (lean_name(wanted, version) for version in range(1, len(taken) + 2))
        return next(name for name in versions if name not in taken)


def _heading(name: str, parameters: dict[str, Type], result: Type) -> str:
    binders = "".join(f" ({key} : {lean_type(type_)})" for key, type_ in parameters.items())
    return f"def {name}{binders} : Option {lean_type(result, True)} :="
