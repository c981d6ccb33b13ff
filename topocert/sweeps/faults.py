"""`--faults N`: decide a claim for each set of up to N failed links, the smallest sets first."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice

from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.verify.delivery.explore import refuse_many_flows
from topocert.verify.delivery.replay import channel_json, require
from topocert.verify.described import Check
from topocert.verify.faults import WithFailedLinks, after_failure, cables, without
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import is_integer
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import OutOfTime, overtime, tracked
from topocert.verify.traffic import Traffic

MAX_SETS = 10**7
MAX_WORK = 2**36
"""Sets times flows."""

Failed = tuple[int, ...]
Finding = tuple[Failed, Verdict, bool]
"""A set on which the claim does not hold, its verdict, and whether that is a deadlock."""


def _examine(
    check: Check, routing: Routing, traffic: Traffic, sets: Sequence[Failed]
) -> tuple[list[Finding], set[str]] | InputError:
    try:
        results = [check(*after_failure(routing, traffic, failed)) for failed in sets]
    except InputError as error:
        return error
    findings = [
        (failed, result.verdict, (result.counterexample or {}).get("kind") == "deadlock")
        for failed, result in zip(sets, results, strict=True)
        if not result
    ]
    return findings, {step for result in results for step in result.assumptions}


@dataclass(frozen=True)
class FaultSweep:
    """A check of a routing, made into a check of it under failures."""

    check: Check
    most: int
    seek_deadlock: bool
    """Among the smallest sets, prefer one that deadlocks to one that merely cuts a packet off."""
    jobs: int | None
    scheduler: str | None

    def __call__(self, routing: Routing, traffic: Traffic) -> Result:
        if not (is_integer(self.most) and self.most >= 0):
            raise InputError(f"the number of faults must be a whole number, at least 0, not {self.most!r}")
        refuse_many_flows(traffic)
        links = cables(routing.network).tolist()
        most, advice = min(self.most, len(links)), "Allow fewer faults, or try a smaller network."
        sets = sum(math.comb(len(links), count) for count in range(min(most, 64) + 1))
        refuse_above(MAX_SETS, sets, "there are {} sets of failed links or more", advice)
        refuse_above(MAX_WORK, sets * traffic.count, "the sweep has {} pairs to enumerate", advice)
        intact = self.check(routing, traffic)
        if isinstance(routing, FunctionRouting) and routing.built_in and routing.name == "shortest":
            # A family's formula knows no failures, but what the name promises can be computed from the graph.
            routing = ShortestPaths(routing.network)
        adapts = routing.recomputed(*without(routing.network, [])) is not None
        assumptions = {
            f"After a failure, {routing.name} routing is computed afresh, with no packet left from before."
            if adapts
            else f"After a failure, {routing.name} routing offers the same hops, less those over failed links.",
            *intact.assumptions,
        }
        failed: Failed = ()
        results, last = [_level(intact, 0, 1)], intact
        for count in range(1, most + 1):
            if not last:
                break
            failed, last = self._with_failures(routing, traffic, links, count, intact, assumptions, adapts)
            results.append(_level(last, count, math.comb(len(links), count)))
        ends = [channel_json(routing.network, (link, 0)) for link in failed]
        names = [[end[key] for key in ("from", "to", "port") if key in end] for end in ends]
        lines = [
            f"With {result.name}, it holds in all {result.facts['sets']:,} cases."
            for result in results[1:]
            if result
        ]
        bound = f"{intact.claim}, whichever {self.most} or fewer links fail"
        return replace(
            last,
            claim=bound,
            scope=f"{intact.scope}, with each set of up to {self.most} failed links",
            assumptions=tuple(sorted(assumptions)),
            facts={"sets": sum(result.facts["sets"] for result in results if result), "links": len(links)},
            failure=last.failure and WithFailedLinks(last.failure, names),
            results=tuple(results),
            headline=last.headline if last.verdict is Verdict.REFUTED else None,
            details=(*(() if last else last.details), *lines),
            # One certificate can show one failure, but not that there is none.
            evidence=None if last else last.evidence,
        )

    def _with_failures(
        self,
        routing: Routing,
        traffic: Traffic,
        links: list[int],
        count: int,
        intact: Result,
        assumptions: set[str],
        adapts: bool,
    ) -> tuple[Failed, Result]:
        from topocert.sweeps.spread import spread
        from topocert.sweeps.workers import Failure

        total, sets = math.comb(len(links), count), combinations(links, count)
        each = max(1, min(64, total // 8, 2**20 // traffic.count))
        chunks = iter(lambda: list(islice(sets, each)), [])
        tasks = (partial(_examine, self.check, routing, traffic, chunk) for chunk in chunks)
        findings: list[Finding] = []
        done, gap = 0, None
        try:
            with closing(spread(tasks, self.jobs, self.scheduler)) as values:
                for value in tracked(values, -(-total // each), f"Failing {count} of {len(links)} links"):
                    if isinstance(value, InputError):
                        raise value
                    if isinstance(value, Failure):
                        gap = value.reason
                        continue
                    findings, done = findings + value[0], min(done + each, total)
                    findings = sorted(findings, key=lambda f: (not f[2], f[1] is Verdict.UNKNOWN, f[0]))[:1]
                    assumptions |= value[1]
                    if (
                        findings
                        and (findings[0][2] or not (self.seek_deadlock and adapts))
                        and findings[0][1] is Verdict.REFUTED
                    ):
                        break
        except (KeyboardInterrupt, OutOfTime) as stop:
            cause = "Time ran out" if isinstance(stop, OutOfTime) else "It was interrupted"
            gap = f"{cause} after {done:,} of the {total:,} sets of {count}."
        if findings and findings[0][1] is Verdict.REFUTED:
            with overtime():  # Workers keep their evidence, so the failure is found again here.
                again = self.check(*after_failure(routing, traffic, findings[0][0]))
            require(not again, "a failure that a worker reported does not recur")
            return findings[0][0], again
        if findings or gap:
            name = without(routing.network, findings[0][0])[0].name if findings else ""
            return (), Result(intact.claim, Verdict.UNKNOWN, reason=gap or f"It is undecided on {name}.")
        return (), Result(intact.claim, Verdict.HOLDS, intact.scope)


def _level(result: Result, count: int, sets: int) -> Result:
    name = f"{count} failed link{'s' * (count != 1)}"
    return replace(result, name=name, parameters={"faults": count}, facts={**result.facts, "sets": sets})
