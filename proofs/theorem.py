"""What the author of a theorem uses: `@theorem`, `assume` and `use`, and the three ways to check one."""

import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, Unpack, cast, overload

from topocert.verify.consulted import consulting
from topocert.verify.result import Result
from topocert.verify.smt.domains import U8, U16, U32, U64
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import Options, Proposition, assume, stated, use
from topocert.verify.theorems.trial import exhaust

__all__ = ["U8", "U16", "U32", "U64", "Theorem", "assume", "theorem", "use"]


class Theorem(Proposition):
    """A function that should return True for all its arguments. Make one with `theorem`."""

    def prove(self, export: Path | None = None) -> Result:
        """Decide it with z3, along with its lemmas. `export` is a folder for the SMT-LIB files."""
        return cast(Result, consulting(Prover(export).prove)(self))

    def exhaust(self) -> Result:
        """Run it in Python on all small arguments. It holds only if those are all that there are."""
        return cast(Result, consulting(exhaust)(self))

    def test(self, examples: int = 100) -> None:
        """Run it as a Hypothesis property, and raise AssertionError if that finds it false."""
        from topocert.proofs.sampling import sample  # Hypothesis is slow to import.

        sample(self, examples)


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
    return stated(Theorem, function, options, is_users=not _is_called_by_topocert())


def _is_called_by_topocert() -> bool:
    """The theorems that the library makes, as a file imports or calls it, are not that file's."""
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    return next((name for name in callers if name != __name__), "").startswith("topocert.")
