"""A claim about a routing on a range of sizes, and the words in which it is answered."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from topocert.names import RoutingLike
from topocert.proofs.any_routing import sizes_of
from topocert.sweeps.ranges import TRIED_SIZES, filled, rising_from
from topocert.verify.combining import AtSize, _Untyped
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.network import FormulaNetwork
from topocert.verify.ranges import From, Ranges, Size, in_rising_order, is_open, show_ranges, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, NothingThere, TooLarge
from topocert.verify.smt.terms import Expr, Term
from topocert.verify.statement import Claim, statement
from topocert.verify.symbolic.all_sizes import System


@dataclass(frozen=True)
class SizeQuestion:
    template: str
    sides: Sequence[str]
    """As they are written in the template: "4" or "{2*k}"."""
    ranges: Ranges
    given: RoutingLike
    routing: FunctionRouting
    """On one small network of the family."""
    claim: Claim
    model: Model
    command: Callable[..., Result]
    """Decides one size. Keywords replace its options."""

    @property
    def words(self) -> str:
        return statement(self.routing.name, self.template, self.claim)

    @property
    def scope(self) -> str:
        bounds = (
            f"{name} ≥ {span.least}" if isinstance(span, From) else show_ranges({name: span})
            for name, span in self.ranges.items()
        )
        return f"all sizes with {', '.join(bounds)}"

    def system(self, sides: Sequence[Expr], unknowns: Sequence[Term], premise: Expr = True) -> System:
        assert isinstance(self.routing.network, FormulaNetwork)
        return System(self.routing, sizes_of(self.routing.network, sides, unknowns, premise))

    def at(self, size: Size, check: Callable[[Size], Result] | None = None) -> Result:
        """The verdict of the command, or of another check, at one size."""
        try:
            result = (check or self.command)(size)
        except (TooLarge, NothingThere) as error:
            result = Result("the claim holds at this size", Verdict.UNKNOWN, reason=str(error))
        except InputError as error:
            raise InputError(f"for {show_size(size)}: {error}") from error
        return replace(result, name=show_size(size), parameters=size)

    def if_tied(self, model: Model) -> Result:
        """A deadlock on that router at one of the first sizes, if there is one."""
        sizes = rising_from(self.ranges) if is_open(self.ranges) else in_rising_order(self.ranges)
        for size in islice(sizes, TRIED_SIZES):
            found = self.at(size, partial(self.command, choice=model.choice, buffers=model.buffers))
            if found.verdict is Verdict.REFUTED:
                return found
        why = "The proof needs escape channels, and none of the first sizes deadlocks."
        return Result(self.words, Verdict.UNKNOWN, reason=why)

    def holds(self, proof: Result) -> Result:
        """A proof passes over the sizes at which a side such as {k//4} or {100-k} is less than 1."""
        first = {
            name: span.least if isinstance(span, From) else span[0] for name, span in self.ranges.items()
        }
        may_vanish = re.search(r"-|//[^0-9]", self.template) or any(
            int(filled(s, first)) < 1 for s in self.sides
        )
        scope = self.scope + " where the network exists" * bool(may_vanish)
        return replace(proof, claim=f"{proof.claim}, for {scope}", scope=scope)

    def refuted(self, tried: Sequence[Result]) -> Result:
        """The last size that was tried fails, and those before the first are proved."""
        failed = tried[-1]
        smallest = all(tried[:-1])
        note = "No smaller size fails." if smallest else "A smaller size is undecided, and may fail too."
        return replace(
            failed,
            claim=f"{self.words}, for {self.scope}",
            scope=self.scope,
            method=f"smt and {failed.method}",
            failure=AtSize(failed.failure or _Untyped.of(failed), dict(failed.parameters or {})),
            name=None,
            parameters=None,
            results=tuple(tried),
            headline=f"for {failed.name}: {failed.headline}",
            details=(*failed.details, f"{note} All before {tried[0].name} are proved right."),
        )
