"""A claim that takes many embeddings: one for each set of failures, and for each pair of ends of a path.

The cases are listed here, so none can be left out. Each map is proposed elsewhere, and checked here.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

from topocert.verify.combining.over_faults import MAX_SETS, Failed, Fallible
from topocert.verify.delivery.replay import require
from topocert.verify.embedding.answers import as_answer
from topocert.verify.embedding.failures import NoPathBetween
from topocert.verify.embedding.obstacles import Question, too_large
from topocert.verify.faults import without
from topocert.verify.network import Network, show
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import NothingThere, refuse_above
from topocert.verify.runtime.limits import tracked


@dataclass
class Cases(Fallible):
    whole: Question
    """The question about the host with no failure."""
    decide: Callable[[Question], Result]
    between_all: bool = False
    """Whether the guest's first and last nodes must go on every two host nodes in turn. The guest is a path."""
    through_all: Callable[[int], Network] | None = None
    """Gives the guest for so many host nodes, where it must pass through all that are left."""

    def __post_init__(self) -> None:
        self.network = self.whole.host
        pairs = math.comb(self.network.size, 2) if self.between_all else 1
        if self.between_all and min(self.network.size, self.whole.guest.size) < 2:
            raise NothingThere("there is nothing to check: a path between two nodes needs two nodes")
        refuse_above(MAX_SETS, pairs, "there are {} pairs of host nodes", "Try a smaller network.")
        self.effort = pairs * self.network.size

    def claim(self, intact: Result) -> str:
        guest = self.whole.guest
        if self.through_all and guest.family:
            claim = self.whole.claim_about(f"a {guest.family.name} through all working nodes")
        else:
            claim = self.whole.claim
        return claim + ", between every two working nodes" * self.between_all

    def after(self, failed: Failed) -> Result:
        if failed == Failed():
            return self._every_pair(self.whole) if self.between_all else self._checked(self.whole)
        left = without(self.network, *failed)[0]
        guest = self.through_all(left.size) if self.through_all else self.whole.guest
        require(not self.through_all or guest.size >= left.size, "the guest misses a node")
        question, pins = replace(self.whole, guest=guest, host=left, pins=()), []
        for node, at in self.whole.pins:
            place = self.network.address(at)
            if place not in left or node >= guest.size:
                lost = (
                    f"The host node {show(place)} has failed"
                    if place not in left
                    else "Too few nodes are left"
                )
                refuted = question.refuted("pin", f"{lost}, so a pin cannot be kept.")
                return replace(refuted, headline=f"a pin is lost in {left.name}")
            pins.append((node, left.number(place)))
        question = replace(question, pins=tuple(pins)) if pins else question
        return self._every_pair(question) if self.between_all else self._checked(question)

    def _checked(self, question: Question) -> Result:
        if (found := too_large(question)) is None:
            found = self.decide(question)
        require(found.claim == question.claim, "the answer is to another question")
        require(not found or as_answer(question, found), "the map breaks a bound or a pin")
        return found

    def _every_pair(self, question: Question) -> Result:
        """A path read backwards is a path, so each pair is taken in one order."""
        host, last, assumptions = question.host, question.guest.size - 1, dict[str, None]()
        claim, total = f"{question.claim}, between every two nodes", math.comb(host.size, 2)
        if (short := too_large(question)) is not None:
            return replace(short, claim=claim)
        for one, other in tracked(combinations(range(host.size), 2), total, "Trying each pair of ends"):
            found = self._checked(replace(question, pins=((0, one), (last, other))))
            ends = host.address(one), host.address(other)
            if found.failure is not None:
                return replace(found, claim=claim, failure=NoPathBetween(found.failure, ends))
            if not found:
                reason = f"Between {show(ends[0])} and {show(ends[1])}: {found.reason}"
                return replace(found, claim=claim, reason=reason)
            assumptions |= dict.fromkeys(found.assumptions)
        return Result(claim, Verdict.HOLDS, assumptions=tuple(assumptions), facts={"pairs": total})
