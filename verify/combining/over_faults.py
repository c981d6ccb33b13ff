"""One verdict on every set of up to so many failed links and nodes, from the verdict on each set."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from topocert.verify.delivery.connected import cut_off, still_connected
from topocert.verify.delivery.explore import refuse_many_flows
from topocert.verify.delivery.replay import require
from topocert.verify.described.network import Check
from topocert.verify.faults import WithFailedLinks, after_failure, cables, link_json, without
from topocert.verify.network import Network, is_integer, plain
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.routing_failures import Deadlocked
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import overtime
from topocert.verify.traffic import Traffic

MAX_SETS = 10**7
MAX_WORK = 2**36
"""Sets times the effort of each."""


class Failed(NamedTuple):
    """The numbers of the links and of the nodes that have failed."""

    links: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()


class Fallible(ABC):
    """A claim about a network, which can be decided again when parts of the network have failed."""

    network: Network
    effort: int
    """The steps that one set of failures takes to decide: the pairs to enumerate, or the nodes to place."""
    assumptions: tuple[str, ...] = ()
    limits: str = ""
    """Words that end the claim and its scope, where not everything is asked of what is left."""

    @abstractmethod
    def after(self, failed: Failed) -> Result:
        """The verdict on what is left."""

    def claim(self, intact: Result) -> str:
        """The claim in words that are true of whatever is left."""
        return intact.claim

    def remarks(self, failed: Failed) -> tuple[str, ...]:
        """What a person should know about a set of failures that refutes the claim."""
        return ()


class FallibleRouting(Fallible):
    """A check of a routing. Only links fail. With `connected_only`, a flow that has no path left is not sent."""

    def __init__(
        self,
        check: Check,
        intact: Routing,
        afterwards: Routing,
        traffic: Traffic,
        connected_only: bool = False,
    ) -> None:
        refuse_many_flows(traffic)
        self._check, self._intact, self._afterwards, self._traffic = check, intact, afterwards, traffic
        self.network, self.effort, self._connected_only = intact.network, traffic.count, connected_only
        self.adapts = True
        if afterwards.sees_failures:
            then = "knows of it at every node, takes no failed link, and has no packet left from before"
        elif afterwards.recomputed(*without(self.network, [])) is not None:
            then = "is computed afresh, with no packet left from before"
        else:
            self.adapts, then = False, "offers the same hops, less those over failed links"
        self.assumptions = (f"After a failure, {afterwards.name} routing {then}.",)
        self.limits = ", between nodes that are still connected" * connected_only

    def after(self, failed: Failed) -> Result:
        require(not failed.nodes, "a routing is not checked under failed nodes")
        routing = self._afterwards if failed.links else self._intact
        routing, traffic = after_failure(routing, self._traffic, failed.links)
        if self._connected_only:
            traffic = still_connected(traffic)
            if failed.links and not traffic.count:
                return Result("no packet is sent", Verdict.HOLDS)
        return self._check(routing, traffic)

    def remarks(self, failed: Failed) -> tuple[str, ...]:
        if self._connected_only:
            return ()
        sentence = cut_off(after_failure(self._afterwards, self._traffic, failed.links)[1])
        return (sentence,) if sentence else ()


class Finding(NamedTuple):
    """A set of failures on which the claim does not hold. Deadlocks sort first, and undecided sets last."""

    no_deadlock: bool
    undecided: bool
    failed: Failed


@dataclass(frozen=True)
class Tally:
    """Among some sets of failures: on how many the claim held, and the first finding in sorted order."""

    held: int = 0
    finding: Finding | None = None
    assumptions: frozenset[str] = frozenset()
    vcs: int = 0
    """The most virtual channels that a verdict on deadlock counted."""

    def __add__(self, other: "Tally") -> "Tally":
        finding = min(filter(None, (self.finding, other.finding)), default=None)
        assumptions = self.assumptions | other.assumptions
        return Tally(self.held + other.held, finding, assumptions, max(self.vcs, other.vcs))


def examine(subject: Fallible, sets: Sequence[Failed]) -> Tally:
    """Decide the claim for each of the sets."""
    tally = Tally()
    for failed in sets:
        result = subject.after(failed)
        finding = Finding(
            not isinstance(result.failure, Deadlocked), result.verdict is Verdict.UNKNOWN, failed
        )
        assumptions, vcs = frozenset(result.assumptions), result.facts.get("vcs", 0)
        tally += Tally(int(bool(result)), None if result else finding, assumptions, vcs)
    return tally


@dataclass
class UnderFaults:
    """The verdict so far: on the whole network, then with one failure, then two, and so on."""

    subject: Fallible
    most_links: int | None
    most_nodes: int | None = None
    """How many of each may fail together. None is as 0, and goes unsaid."""
    _levels: list[Result] = field(default_factory=list)
    _assumptions: frozenset[str] = frozenset()
    _vcs: int = 0
    _failed: Failed = field(default_factory=Failed)

    def __post_init__(self) -> None:
        given = {"link": self.most_links, "node": self.most_nodes}
        self._asked = {kind: most for kind, most in given.items() if most is not None}
        for most in self._asked.values():
            if not (is_integer(most) and most >= 0):
                raise InputError(f"the number of faults must be a whole number, at least 0, not {most!r}")
        self.links: list[int] = cables(self.subject.network).tolist()
        self.nodes = range(self.subject.network.size)
        self._most = min(self.most_links or 0, len(self.links)), min(self.most_nodes or 0, len(self.nodes))
        advice = "Allow fewer faults, or try a smaller network."
        sets = sum(map(self._sets_of, range(min(sum(self._most), 64) + 1)))
        refuse_above(MAX_SETS, sets, f"there are {{}} sets of failed {self._kinds(2)} or more", advice)
        refuse_above(MAX_WORK, sets * self.subject.effort, "the sweep has {} steps", advice)

    def start(self) -> None:
        """Decide the claim with no failure."""
        self._note(self.subject.after(Failed()))
        self._assumptions = frozenset(self._levels[0].assumptions)

    @property
    def count(self) -> int:
        """The number of failures that is to be decided next."""
        return len(self._levels)

    @property
    def name(self) -> str:
        return f"{self.count} failed {self._kinds(self.count)}"

    def _kinds(self, count: int) -> str:
        return " or ".join(kind + "s" * (count != 1) for kind in self._asked)

    @property
    def settled(self) -> bool:
        return not self._levels[-1] or self.count > sum(self._most)

    @property
    def total(self) -> int:
        return self._sets_of(self.count)

    def _splits(self, count: int) -> list[tuple[int, int]]:
        """The ways in which so many failures divide into links and nodes."""
        links, nodes = self._most
        return [(count - some, some) for some in range(min(count, nodes) + 1) if count - some <= links]

    def _sets_of(self, count: int) -> int:
        return sum(
            math.comb(len(self.links), links) * math.comb(len(self.nodes), nodes)
            for links, nodes in self._splits(count)
        )

    def sets(self) -> Iterator[Failed]:
        return (
            Failed(failed_links, failed_nodes)
            for links, nodes in self._splits(self.count)
            for failed_links in combinations(self.links, links)
            for failed_nodes in combinations(self.nodes, nodes)
        )

    def add(self, tally: Tally, gap: str | None) -> None:
        """Take what the `sets` have shown. `gap` says why some were not examined."""
        intact, finding = self._levels[0], tally.finding
        self._assumptions |= tally.assumptions
        self._vcs = max(self._vcs, tally.vcs)
        if finding and not finding.undecided:
            with overtime():  # Workers keep their evidence, so the failure is found again here.
                again = self.subject.after(finding.failed)
            require(not again, "a failure that a worker reported does not recur")
            self._failed = finding.failed
            self._note(again)
        elif tally.held == self.total:
            self._note(Result(intact.claim, Verdict.HOLDS, intact.scope))
        else:
            left = without(self.subject.network, *finding.failed)[0].name if finding else "some sets"
            self._note(Result(intact.claim, Verdict.UNKNOWN, reason=gap or f"It is undecided on {left}."))

    def _note(self, result: Result) -> None:
        facts = {**result.facts, "sets": self.total}
        self._levels.append(replace(result, name=self.name, parameters={"faults": self.count}, facts=facts))

    def verdict(self) -> Result:
        require(self.settled, "some sets of failures were not examined")
        intact, last, network = self._levels[0], self._levels[-1], self.subject.network
        links = [link_json(network, link) for link in self._failed.links]
        nodes = [plain(network.address(node)) for node in self._failed.nodes]
        held = [level for level in self._levels if level]
        lines = [f"With {level.name}, it holds in all {level.facts['sets']:,} cases." for level in held[1:]]
        with overtime():
            remarks = self.subject.remarks(self._failed) if last.verdict is Verdict.REFUTED else ()
        whichever = " and ".join(f"{most} or fewer {kind}s" for kind, most in self._asked.items())
        up_to = " and ".join(f"up to {most} failed {kind}s" for kind, most in self._asked.items())
        more = f", and then on up to {self._vcs} virtual channels" * (
            self._vcs > intact.facts.get("vcs", self._vcs)
        )
        return replace(
            last,
            name=None,
            parameters=None,
            claim=f"{self.subject.claim(intact)}, whichever {whichever} fail{self.subject.limits}{more}",
            scope=f"{intact.scope}, with each set of {up_to}{self.subject.limits}",
            assumptions=tuple(sorted({*self._assumptions, *self.subject.assumptions})),
            facts={"sets": sum(level.facts["sets"] for level in held), "links": len(self.links)},
            failure=last.failure and WithFailedLinks(last.failure, links, nodes),
            results=tuple(self._levels),
            headline=last.headline if last.verdict is Verdict.REFUTED else None,
            details=(*(() if last else last.details), *remarks, *lines),
            # One certificate can show one failure, but not that there is none.
            evidence=None if last else last.evidence,
        )
