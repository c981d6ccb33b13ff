"""A theorem is a Python function that returns True for all arguments that meet its assumptions.

The same function is proved by a solver, tested by Hypothesis, and enumerated on small arguments.
"""

import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypedDict, Unpack, cast, overload

from topocert.verify.consulted import consulting
from topocert.verify.functions.declared import declare
from topocert.verify.functions.values import values_read
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.smt.annotations import evaluated, settled
from topocert.verify.smt.domains import U8, U16, U32, U64, Domain, domain

__all__ = ["U8", "U16", "U32", "U64", "Theorem", "assume", "theorem", "use"]


class Rejected(Exception):
    """The arguments do not meet an assumption, so the theorem says nothing about them."""


def assume(condition: object) -> None:
    """Restrict a theorem to the arguments that make the condition true."""
    if not condition:
        raise Rejected


def use(lemma: "Theorem", /, *arguments: Any, **keywords: Any) -> None:
    """Tell the solver that, if these arguments meet the lemma's assumptions, its conclusion holds for them.

    The lemma is proved first. When the theorem is run in Python, this does nothing.
    """


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """See `theorem`."""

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

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<theorem {self.name}>"

    def __bool__(self) -> bool:
        raise TypeError(f"the theorem {self.name} is only a statement; call its prove()")

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(f"written argument: {step.removeprefix('written argument: ')}" for step in self.written)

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

    def prove(self, export: Path | None = None) -> Result:
        """Decide it with z3, along with its lemmas. `export` is a folder for the SMT-LIB files."""
        from topocert.verify.theorems.prover import Prover

        return cast(Result, consulting(Prover(export).prove)(self))

    def exhaust(self) -> Result:
        """Run it in Python on all small arguments. It holds only if those are all that there are."""
        from topocert.verify.theorems.trial import exhaust

        return cast(Result, consulting(exhaust)(self))

    def test(self, examples: int = 100) -> None:
        """Run it as a Hypothesis property, and raise AssertionError if that finds it false."""
        from topocert.proofs.sampling import sample

        sample(self, examples)


class Options(TypedDict, total=False):
    name: str
    claim: str
    scope: str
    types: Mapping[str, Any]
    cases: Mapping[str, Iterable[Any]]
    hide: Sequence[Callable[..., Any]]
    decreases: Callable[..., int]
    written: Sequence[str]


@overload
def theorem(function: Callable[..., object], /, **options: Unpack[Options]) -> Theorem: ...
@overload
def theorem(**options: Unpack[Options]) -> Callable[[Callable[..., object]], Theorem]: ...
def theorem(function: Callable[..., object] | None = None, /, **options: Unpack[Options]) -> Any:
    """State that a function returns True for all arguments that its annotations and `assume` allow.

    Args:
        name: By default, the function's.
        claim: By default, the first paragraph of its docstring.
        scope: Words to explain the scope that is derived from the annotations and assumptions. They follow it.
        types: Annotations by name, for those that are known only at run time.
        cases: For some arguments, the values to try one by one. That they leave none out is proved.
        hide: Functions of which the solver is told only what the lemmas say.
        decreases: For induction, a function of some of the arguments. The theorem may `use` itself
            wherever this is lower, and not negative.
        written: Steps of the claim that rest on a written argument. Every verdict lists them.
    """
    if function is None:
        return lambda function: theorem(function, **options)
    if not isinstance(function, FunctionType):
        raise InputError(f"a theorem must be a plain function, not {function!r}")
    linecache.getlines(function.__code__.co_filename)  # Read it now, in case it is edited before the proof.
    name = options.get("name", function.__name__)
    summary = " ".join((function.__doc__ or name.replace("_", " ")).strip().split("\n\n")[0].split())
    written = options.get("written", ())
    types = {k: v for k, v in function.__annotations__.items() if k != "return" and isinstance(v, str)}
    is_users = not _is_called_by_topocert()
    fixed = {
        "first_values": values_read(function) if is_users else {},
        "types": {k: settled(v, function) for k, v in {**types, **options.get("types", {})}.items()},
        "hide": tuple(options.get("hide", ())),
        "name": name,
        "claim": options.get("claim", summary.removesuffix(".")),
        "cases": {argument: tuple(values) for argument, values in options.get("cases", {}).items()},
        "written": (written,) if isinstance(written, str) else tuple(written),
    }
    stated = Theorem(function, **cast(Any, {**options, **fixed}))
    if is_users:
        declare(stated)
    return stated


def _is_called_by_topocert() -> bool:
    """The theorems that the library makes, as a file imports or calls it, are not that file's."""
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    return next((name for name in callers if name != __name__), "").startswith("topocert.")
