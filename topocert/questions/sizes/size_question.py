"""A claim on a range of sizes, together with the command that can decide any one of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from topocert.algorithms.ranking.proposal import propose
from topocert.names import RoutingLike
from topocert.proofs import certifier
from topocert.sweeps.ranges import TRIED_SIZES, rising_from, undecided_size
from topocert.verify.model import Model
from topocert.verify.ranges import Size, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, NothingThere, TooLarge
from topocert.verify.symbolic.sized_claim import SizedClaim


@dataclass(frozen=True)
class SizeQuestion:
    asked: SizedClaim
    given: RoutingLike
    """The routing, as the user gave it."""
    command: Callable[..., Result]
    """Decides one size. Keywords replace its options."""

    def prove(self) -> Result:
        """Search for one proof that covers the sizes. Raises Stuck, Untranslatable or Undecided."""
        routing = self.asked.routing
        distances = routing.built_in and certifier(routing.network, "distances_at_any_size")
        by_paper = distances and self.asked.prove_by_distance(distances(routing.network))
        return by_paper or self.asked.prove(propose, self.if_tied)

    def at(self, size: Size, check: Callable[[Size], Result] | None = None) -> Result:
        """The verdict of the command, or of another check, at one size."""
        try:
            result = (check or self.command)(size)
        except (TooLarge, NothingThere) as error:
            result = undecided_size(str(error))
        except InputError as error:
            raise InputError(f"for {show_size(size)}: {error}") from error
        return replace(result, name=show_size(size), parameters=size)

    def if_tied(self, model: Model) -> Result:
        """Look among the first sizes for a deadlock on that router, where a proof by escape channels fails."""
        for size in islice(rising_from(self.asked.ranges), TRIED_SIZES):
            found = self.at(size, partial(self.command, choice=model.choice, buffers=model.buffers))
            if found.verdict is Verdict.REFUTED:
                return found
        why = "The proof needs escape channels, and none of the first sizes deadlocks."
        return Result(self.asked.words, Verdict.UNKNOWN, reason=why)
