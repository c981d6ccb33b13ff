"""One verdict on every set of up to so many failed links, from the verdict on each set."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from topocert.verify.delivery.explore import refuse_many_flows
from topocert.verify.delivery.replay import channel_json, require
from topocert.verify.described.network import Check
from topocert.verify.faults import WithFailedLinks, after_failure, cables, without
from topocert.verify.network import is_integer
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.routing_failures import Deadlocked
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import overtime
from topocert.verify.traffic import Traffic

MAX_SETS = 10**7
MAX_WORK = 2**36
"""Sets times flows."""

Failed = tuple[int, ...]
"""The numbers of the links that have failed."""


class Finding(NamedTuple):
    """A set of failed links on which the claim does not hold. Deadlocks sort first, and undecided sets last."""

    no_deadlock: bool
    undecided: bool
    failed: Failed


@dataclass(frozen=True)
class Tally:
    """Among some sets of failed links: on how many the claim held, and the first finding in sorted order."""

    held: int = 0
    finding: Finding | None = None
    assumptions: frozenset[str] = frozenset()

    def __add__(self, other: "Tally") -> "Tally":
        finding = min(filter(None, (self.finding, other.finding)), default=None)
        return Tally(self.held + other.held, finding, self.assumptions | other.assumptions)


def examine(check: Check, routing: Routing, traffic: Traffic, sets: Sequence[Failed]) -> Tally:
    """Decide the claim for each of the sets."""
    tally = Tally()
    for failed in sets:
        result = check(*after_failure(routing, traffic, failed))
        finding = Finding(
            not isinstance(result.failure, Deadlocked), result.verdict is Verdict.UNKNOWN, failed
        )
        tally += Tally(int(bool(result)), None if result else finding, frozenset(result.assumptions))
    return tally


@dataclass
class UnderFaults:
    """The verdict so far: on the whole network, then with one failed link, then two, and so on."""

    check: Check
    routing: Routing
    """The one that runs after a failure."""
    traffic: Traffic
    most: int
    _levels: list[Result] = field(default_factory=list)
    _assumptions: frozenset[str] = frozenset()
    _failed: Failed = ()

    def __post_init__(self) -> None:
        if not (is_integer(self.most) and self.most >= 0):
            raise InputError(f"the number of faults must be a whole number, at least 0, not {self.most!r}")
        refuse_many_flows(self.traffic)
        self.links: list[int] = cables(self.routing.network).tolist()
        self.adapts = self.routing.recomputed(*without(self.routing.network, [])) is not None
        advice = "Allow fewer faults, or try a smaller network."
        sets = sum(math.comb(len(self.links), count) for count in range(min(self.most, 64) + 1))
        refuse_above(MAX_SETS, sets, "there are {} sets of failed links or more", advice)
        refuse_above(MAX_WORK, sets * self.traffic.count, "the sweep has {} pairs to enumerate", advice)

    def start(self, intact: Routing) -> None:
        """Decide the claim with no failed link."""
        self._note(self.check(intact, self.traffic))
        self._assumptions = frozenset(self._levels[0].assumptions)

    @property
    def count(self) -> int:
        """The number of failed links that is to be decided next."""
        return len(self._levels)

    @property
    def settled(self) -> bool:
        return not self._levels[-1] or self.count > min(self.most, len(self.links))

    @property
    def total(self) -> int:
        return math.comb(len(self.links), self.count)

    def sets(self) -> Iterator[Failed]:
        return combinations(self.links, self.count)

    def add(self, tally: Tally, gap: str | None) -> None:
        """Take what the `sets` have shown. `gap` says why some were not examined."""
        intact, finding = self._levels[0], tally.finding
        self._assumptions |= tally.assumptions
        if finding and not finding.undecided:
            with overtime():  # Workers keep their evidence, so the failure is found again here.
                again = self.check(*after_failure(self.routing, self.traffic, finding.failed))
            require(not again, "a failure that a worker reported does not recur")
            self._failed = finding.failed
            self._note(again)
        elif tally.held == self.total:
            self._note(Result(intact.claim, Verdict.HOLDS, intact.scope))
        else:
            left = without(self.routing.network, finding.failed)[0].name if finding else "some sets"
            self._note(Result(intact.claim, Verdict.UNKNOWN, reason=gap or f"It is undecided on {left}."))

    def _note(self, result: Result) -> None:
        name, facts = (
            f"{self.count} failed link{'s' * (self.count != 1)}",
            {**result.facts, "sets": self.total},
        )
        self._levels.append(replace(result, name=name, parameters={"faults": self.count}, facts=facts))

    def verdict(self) -> Result:
        require(self.settled, "some sets of failed links were not examined")
        intact, last, routing = self._levels[0], self._levels[-1], self.routing
        afterwards = (
            "is computed afresh, with no packet left from before"
            if self.adapts
            else "offers the same hops, less those over failed links"
        )
        ends = [channel_json(routing.network, (link, 0)) for link in self._failed]
        links = [[end[key] for key in ("from", "to", "port") if key in end] for end in ends]
        held = [level for level in self._levels if level]
        lines = [f"With {level.name}, it holds in all {level.facts['sets']:,} cases." for level in held[1:]]
        return replace(
            last,
            name=None,
            parameters=None,
            claim=f"{intact.claim}, whichever {self.most} or fewer links fail",
            scope=f"{intact.scope}, with each set of up to {self.most} failed links",
            assumptions=tuple(
                sorted({*self._assumptions, f"After a failure, {routing.name} routing {afterwards}."})
            ),
            facts={"sets": sum(level.facts["sets"] for level in held), "links": len(self.links)},
            failure=last.failure and WithFailedLinks(last.failure, links),
            results=tuple(self._levels),
            headline=last.headline if last.verdict is Verdict.REFUTED else None,
            details=(*(() if last else last.details), *lines),
            # One certificate can show one failure, but not that there is none.
            evidence=None if last else last.evidence,
        )
