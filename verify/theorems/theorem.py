"""A theorem is a Python function that returns True for all arguments that meet its assumptions.

This file only states it. prover.py proves it with z3, and trial.py runs it in Python.
"""

import inspect
import linecache
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import FunctionType
from typing import Any, TypedDict, TypeVar, Unpack, cast

from topocert.verify.functions.declared import declare
from topocert.verify.functions.values import values_read
from topocert.verify.lean_steps import is_proved_in_lean
from topocert.verify.runtime.errors import InputError
from topocert.verify.smt.annotations import evaluated, settled
from topocert.verify.smt.domains import Domain, domain

T = TypeVar("T", bound="Proposition")


class Rejected(Exception):
    """The arguments do not meet an assumption, so the theorem says nothing about them."""


def assume(condition: object) -> None:
    """Restrict a theorem to the arguments that make the condition true."""
    if not condition:
        raise Rejected


def use(lemma: "Proposition", /, *arguments: Any, **keywords: Any) -> None:
    """Tell the solver that, if these arguments meet the lemma's assumptions, its conclusion holds for them.

    The lemma is proved first. When the theorem is run in Python, this does nothing.
    """


@dataclass(frozen=True, eq=False, repr=False)
class Proposition:
    """A theorem as the prover sees it: a function, and the options that `topocert.theorem` explains."""

    function: FunctionType
    name: str
    claim: str
    scope: str | None = None
    types: Mapping[str, Any] = field(default_factory=dict)
    cases: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    hide: Sequence[Callable[..., Any]] = ()
    decreases: Callable[..., int] | None = None
    written: Sequence[str] = ()
    first_values: Mapping[str, str] = field(default_factory=dict)
    """What it would have read when it was stated. A loop or a later line may change that."""
    calls_of_assume: int | None = None
    """If given, a proof that meets more calls than this is refused."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<theorem {self.name}>"

    def __bool__(self) -> bool:
        raise TypeError(f"the theorem {self.name} is only a statement; call its prove()")

    @property
    def assumptions(self) -> tuple[str, ...]:
        mark = "written argument: "
        return tuple(s if is_proved_in_lean(s) else mark + s.removeprefix(mark) for s in self.written)

    @cached_property
    def domains(self) -> dict[str, Domain]:
        """What each argument ranges over."""
        found = {}
        for name, parameter in inspect.signature(self.function, follow_wrapped=False).parameters.items():
            try:
                if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                    raise InputError("it must be an argument that can be passed by name")
                annotation = self.types.get(name, parameter.annotation)
                if annotation is parameter.empty:
                    raise InputError("it needs an annotation, such as int or U32, to say what it ranges over")
                found[name] = domain(evaluated(annotation, self.function))
            except InputError as error:
                raise InputError(f"the argument {name} of the theorem {self.name}: {error}") from None
        if strays := sorted({*self.types, *self.cases} - set(found)):
            raise InputError(f"the theorem {self.name} has no argument {strays[0]}")
        return found

    @property
    def allowed_cases(self) -> dict[str, list[Any]]:
        """The listed values that the annotations allow."""
        return {name: list(filter(self.domains[name].has, values)) for name, values in self.cases.items()}


class Options(TypedDict, total=False):
    name: str
    claim: str
    scope: str
    types: Mapping[str, Any]
    cases: Mapping[str, Iterable[Any]]
    hide: Sequence[Callable[..., Any]]
    decreases: Callable[..., int]
    written: Sequence[str]


def theorem(
    calls_of_assume: int = 1, **options: Unpack[Options]
) -> Callable[[Callable[..., object]], Proposition]:
    """Mark a theorem that verify/ states for itself. Everyone else uses `topocert.theorem`.

    It runs other people's functions, and its verdict does not show its assumptions. So it declares how often
    it calls `assume` itself, and those functions can add no call.
    """
    return lambda function: replace(stated(Proposition, function, options), calls_of_assume=calls_of_assume)


def stated(kind: type[T], function: object, options: Options, is_users: bool = False) -> T:
    """Make the theorem, with its options fixed as they are now. A user's is also declared."""
    if not isinstance(function, FunctionType):
        raise InputError(f"a theorem must be a plain function, not {function!r}")
    linecache.getlines(function.__code__.co_filename)  # Read it now, in case it is edited before the proof.
    name = options.get("name", function.__name__)
    summary = " ".join((function.__doc__ or name.replace("_", " ")).strip().split("\n\n")[0].split())
    written = options.get("written", ())
    types = {k: v for k, v in function.__annotations__.items() if k != "return" and isinstance(v, str)}
    fixed = {
        "first_values": values_read(function) if is_users else {},
        "types": {k: settled(v, function) for k, v in {**types, **options.get("types", {})}.items()},
        "hide": tuple(options.get("hide", ())),
        "name": name,
        "claim": options.get("claim", summary.removesuffix(".")),
        "cases": {argument: tuple(values) for argument, values in options.get("cases", {}).items()},
        "written": (written,) if isinstance(written, str) else tuple(written),
    }
    made = kind(function, **cast(Any, {**options, **fixed}))
    if is_users:
        declare(made)
    return made
