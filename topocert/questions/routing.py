"""What `paths` and `deadlock` share: the traffic, and the choice between enumeration and proof."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.family import family_of, own_rank, traits
from topocert.algorithms.ranking.hints import NO_HINTS, Hints, noted
from topocert.formats.addresses import load_address
from topocert.formats.output import PathLike
from topocert.questions.answering import Posed
from topocert.questions.deciding import CheckMethod, certified, check_method
from topocert.questions.messages import MessageOptions
from topocert.sweeps.ranges import Command
from topocert.verify.delivery.paths import check_paths
from topocert.verify.described.doubts import heeding_files
from topocert.verify.described.network import Check, DescribedNetwork
from topocert.verify.model import Model
from topocert.verify.network import Address, FormulaNetwork, Network
from topocert.verify.ranges import Ranges
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing, statement
from topocert.verify.routing_failures import Deadlocked, Detour, Undelivered
from topocert.verify.runtime.errors import InputError, TooLarge
from topocert.verify.symbolic.packets.message_classes import MessageClasses
from topocert.verify.traffic import Flows, Traffic, own_traffic

FlowsLike = PathLike | Iterable[tuple[Address, Address]] | None

QUICK_PAIRS = 2**24
"""Up to this many pairs, `auto` enumerates: that takes seconds, and gives the counts too."""
QUICK_PAIRS_WITH_RANK = 2**17
"""The same where a pair has many states, and a proof is likely: the family supplies a rank, or suits the search."""
_NO_METHOD = "No proof method covers this routing on this network."


def load_flows(network: Network, flows: FlowsLike, with_rates: bool = False) -> Traffic | None:
    if flows is None:
        return None
    if isinstance(flows, str | os.PathLike):
        from topocert.formats.tables.flows import read_flows

        return read_flows(Path(flows), network, with_rates)
    if not isinstance(flows, Iterable) or (
        isinstance(flows, Mapping) and not all(isinstance(rate, Real) for rate in flows.values())
    ):
        raise InputError(f"the flows are a CSV file or pairs (src, dst), not {flows!r:.80}")
    _ = network.links  # A network that is too large is refused before its numbers can overflow.
    pairs = []
    for flow in flows:
        if not isinstance(flow, tuple | list) or len(flow) != 2:
            raise InputError(f"a flow is a pair (src, dst), not {flow!r:.80}")
        pairs.append([network.number(load_address(network, end)) for end in flow])
    rates = np.array(list(flows.values()), float) if with_rates and isinstance(flows, Mapping) else None
    if rates is not None and not (np.isfinite(rates) & (rates >= 0)).all():
        raise InputError("the rate of a flow is a number, at least 0")
    source, dst = np.array(pairs, np.int64).reshape(-1, 2).T
    return Flows(network, source, dst, rates=rates)


def enumerated(check: Check, routing: Routing, flows: Traffic | None, all_paths: bool) -> Result:
    network = routing.network
    if isinstance(network, DescribedNetwork):
        from topocert.verify.described.verdict import decide  # It loads all that fabrics need.

        return decide(check, network, routing, flows, all_paths)
    return heeding_files(check(routing, flows or own_traffic(network, all_paths)), network, routing)


class RoutingQuestion(NamedTuple):
    """A claim about a routing, and the options that say what it covers and how to decide it."""

    claim: Claim
    routing: Routing
    model: Model
    flows: Traffic | None
    all_paths: bool
    faults: int | None
    method: CheckMethod
    certificate: PathLike | None
    jobs: int | None
    scheduler: str | None
    hints: Hints = NO_HINTS
    messages: MessageOptions | None = None
    connected_only: bool = False

    def posed(self) -> Posed:
        check_method(self.method, CheckMethod)
        if self.connected_only and self.faults is None:
            raise InputError("--connected-only needs --faults, which may be 0")
        network = self.routing.network
        return Posed(statement(self.routing.name, network.name, self.claim), (network,), self.decide)

    def decide(self) -> Result:
        result = certified(
            self._with_hints() if self.hints.given() else self._by_best_method(), self.certificate
        )
        return _with_advice(result, self.routing, self.model, self.flows)

    def _enumerated(self) -> Result:
        jobs = 1 if self.faults else self.jobs
        check: Check = partial(check_paths, minimal=self.claim == "minimal", jobs=jobs)
        if self.claim == "deadlock":
            from topocert.algorithms.deadlock.stages import check_deadlock

            check = partial(check_deadlock, model=self.model, jobs=jobs)
        if self.messages:
            if isinstance(self.routing.network, DescribedNetwork):
                from topocert.verify.described.verdict import refuse_messages

                refuse_messages(self.routing, with_messages=True)
            check = partial(self.messages.run, check)
        if self.faults is not None:
            from topocert.sweeps.faults import FaultSweep

            check = FaultSweep(
                check, self.faults, self.claim == "deadlock", self.jobs, self.scheduler, self.connected_only
            )
        return enumerated(check, self.routing, self.flows, self.all_paths)

    def _proved(self) -> Result | None:
        from topocert.questions.by_proof import proved  # It loads the translator.

        return proved(self.routing, self.claim, self.model, self._classes)

    @property
    def _without_proof(self) -> list[str]:
        """The options that only enumeration serves."""
        given = [name for name in ("certificate", "flows", "faults") if getattr(self, name) is not None]
        return given + ["vnets that do not match the classes"] * (not self._classes.are_well_formed)

    @property
    def _classes(self) -> MessageClasses:
        return MessageClasses(*self.messages or ())

    @property
    def _quick_pairs(self) -> int:
        rank_serves = own_rank(self.routing) and self.claim != "minimal" and not self.model.half_duplex
        family = family_of(self.routing.network)
        has_many_states = "header" in self.routing.reads and family and (family.resize or family.definition)
        return (
            QUICK_PAIRS_WITH_RANK if has_many_states or (rank_serves and self.routing.reads) else QUICK_PAIRS
        )

    def _with_hints(self) -> Result:
        """Hints that do not work leave the verdict to the other methods."""
        from topocert.questions.by_proof import proved_with

        if other := self._without_proof + ["method exhaustive"] * (self.method == "exhaustive"):
            return noted(self._by_best_method(), f"With --{other[0]}, nothing checks {self.hints.words}.")
        proof = proved_with(self.hints, self.routing, self.claim, self.model, self._classes)
        return proof if isinstance(proof, Result) else noted(self._by_best_method(), proof)

    def _by_best_method(self) -> Result:
        """Enumerate, unless the job is large and a proof decides it."""
        without_proof = self._without_proof
        if self.method == "smt":
            if without_proof:
                raise InputError(f"--method smt cannot be used with --{without_proof[0]}")
            if (proof := self._proved()) is not None:
                return proof
            words = statement(self.routing.name, self.routing.network.name, self.claim)
            return Result(words, Verdict.UNKNOWN, method="smt", reason=_NO_METHOD)
        if without_proof or self.routing.network.size**2 <= self._quick_pairs:
            return self._enumerated()
        if self.method == "exhaustive":
            try:
                return self._enumerated()
            except TooLarge as error:
                raise TooLarge(
                    error.excess, f"{error.advice} Without --method exhaustive, a proof is tried."
                ) from error
        proof = self._proved()
        if proof is not None and (proof or isinstance(proof.failure, Undelivered | Detour)):
            return proof
        try:
            return self._enumerated()
        except TooLarge as error:
            size = error.excess
            if proof is None:
                raise TooLarge(size, _NO_METHOD) from error
            if proof.verdict is Verdict.REFUTED:
                return proof
            return replace(proof, details=(*proof.details, f"It is too large to enumerate: {size}."))


def prove_all_sizes(
    command: Command,
    claim: Claim,
    model_for: Callable[[Routing], Model],
    arguments: Mapping[str, Any],
    ranges: Ranges,
) -> Result | str | None:
    """`for_all_sizes`, which loads the translator only once a range needs it."""
    from topocert.questions.all_sizes import for_all_sizes

    return for_all_sizes(command, arguments, ranges, claim, model_for)


def _with_advice(result: Result, routing: Routing, model: Model, flows: Traffic | None) -> Result:
    network = routing.network
    # A fabric wraps its deadlock to add the addresses. A deadlock after links have failed gets no advice.
    failure = result.failure
    if isinstance(network, DescribedNetwork):
        from topocert.verify.fabric.checking import Addressed

        failure = failure.failure if isinstance(failure, Addressed) else failure
    if not isinstance(failure, Deadlocked) or model.half_duplex or "header" in routing.reads:
        return result
    if "vnets" in result.facts:
        advice = "`topocert repair` with the same messages finds the fewest virtual networks."
        return replace(result, details=(*result.details, advice))
    advice = "`topocert repair` finds a routing that cannot deadlock."
    on_one_vc = result.facts.get("vcs", 1) == 1 and flows is None
    if isinstance(network, FormulaNetwork) and (advise := traits(network).advice):
        advice = advise(network, on_one_vc) or advice
    return replace(result, details=(*result.details, advice))
