"""What `paths` and `deadlock` share: the traffic, and the choice between enumeration and proof."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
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
from topocert.verify.delivery.explore import MAX_INTERPRETED_FLOWS
from topocert.verify.delivery.paths import check_paths
from topocert.verify.described.doubts import heeding_files
from topocert.verify.described.network import Check, DescribedNetwork
from topocert.verify.model import Model
from topocert.verify.network import Address, FormulaNetwork, Network
from topocert.verify.ranges import Ranges
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing, State, statement
from topocert.verify.routing_failures import Deadlocked
from topocert.verify.runtime.errors import InputError, TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit
from topocert.verify.symbolic.packets.message_classes import MessageClasses
from topocert.verify.traffic import AllPairs, Flows, Traffic, own_traffic

FlowsLike = PathLike | Iterable[tuple[Address, Address]] | None

QUICK_PAIRS = 2**20
"""Up to this many pairs, `auto` enumerates: that takes about a second, and gives the counts too."""
QUICK_PAIRS_OF_ANY_ROUTING = 2**17
"""The same where a pair has many states or hops."""
PAIRS_A_SECOND = 12_000_000
"""Roughly, in enumeration. It only steers the choice of method."""
START_UP_SECONDS, LONG_SECONDS = 1, 60
"""What it takes to compile a routing, and a time beyond which proofs keep to their own limit."""
SEARCH_FROM_SECONDS = 1
"""The search for a proof is seldom quicker than this."""
QUICKLY_LISTED_NODES, SAMPLED_NODES = 2**16, 2**20
"""A sample needs the list of links. Up to these sizes, one is tried before the search for a proof, and after it."""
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
    def _proof_is_likely(self) -> bool:
        """Whether the family supplies a rank."""
        return bool(own_rank(self.routing)) and self.claim != "minimal" and not self.model.half_duplex

    @property
    def _work_for_a_pair(self) -> int:
        """Roughly, where 1 is for a routing that offers one hop and reads only the node and destination."""
        routing, network = self.routing, self.routing.network
        if "header" in routing.reads:  # Only some families suit the search for a proof with headers.
            family = family_of(network)
            return 128 if family and (family.resize or family.definition) else 1
        if routing.reads:
            return 128 if "src" in routing.reads else 16
        if not isinstance(network, FormulaNetwork) or network.senders is not None or self.messages:
            return 1
        first, last = network.address(0), network.address(network.size - 1)
        return 16 if len(routing.hops(State(first, last, first, first, 0))) > 1 else 1

    @property
    def _is_quickly_enumerated(self) -> bool:
        pairs = self.routing.network.size**2
        return pairs <= QUICK_PAIRS_OF_ANY_ROUTING or (pairs <= QUICK_PAIRS and self._work_for_a_pair == 1)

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
        if without_proof or self._is_quickly_enumerated:
            return self._enumerated()
        if self.method == "exhaustive":
            try:
                return self._enumerated()
            except TooLarge as error:
                raise TooLarge(
                    error.excess, f"{error.advice} Without --method exhaustive, a proof is tried."
                ) from error
        return self._by_quickest_first()

    def _by_quickest_first(self) -> Result:
        """The family's theorems, a sample, the search for a proof, larger samples, and last enumeration."""
        from topocert.algorithms.deadlock.sampling import among_close_nodes, to_scattered_nodes
        from topocert.questions.by_proof import by_family, by_search

        question, proof = (self.routing, self.claim, self.model, self._classes), None
        early, seconds = self.routing.network.size <= QUICKLY_LISTED_NODES, self._seconds_to_enumerate
        # Proofs get about as long as enumeration would take, so that at worst they double the time.
        with suppress(OutOfTime), time_limit(START_UP_SECONDS + seconds if seconds < LONG_SECONDS else None):
            proof = by_family(*question)
            if proof is not None and proof.verdict is not Verdict.UNKNOWN:
                return proof
            if early and (refuted := self._sampled(among_close_nodes)) is not None:
                return refuted
            if seconds > SEARCH_FROM_SECONDS:
                proof = by_search(*question, proof)
        if proof is not None and proof.verdict is not Verdict.UNKNOWN:
            return proof
        if proof is None:
            check_time()  # The limit that cut the proofs short may have been the user's.
        if (refuted := self._sampled(*[among_close_nodes] * (not early), to_scattered_nodes)) is not None:
            return refuted
        try:
            return self._enumerated()
        except TooLarge as error:
            size = error.excess
            if proof is None:
                raise TooLarge(size, _NO_METHOD) from error
            return replace(proof, details=(*proof.details, f"It is too large to enumerate: {size}."))

    @property
    def _seconds_to_enumerate(self) -> float:
        """A rough guess. It is infinite where a proof is likely, and should not be cut short."""
        pairs, reads = self.routing.network.size**2, self.routing.reads
        if pairs > MAX_INTERPRETED_FLOWS or self._proof_is_likely or "header" in reads:
            return math.inf
        return pairs * self._work_for_a_pair / PAIRS_A_SECOND

    def _sampled(self, *kinds: Callable[[AllPairs], Iterable[Flows]]) -> Result | None:
        """A deadlock among a few flows."""
        from topocert.algorithms.deadlock.sampling import refuted_by_sample

        network = self.routing.network
        is_plain = not (
            self.messages or "header" in self.routing.reads or isinstance(network, DescribedNetwork)
        )
        if self.claim != "deadlock" or not is_plain or network.size > SAMPLED_NODES:
            return None
        with suppress(TooLarge):
            traffic = own_traffic(network, self.all_paths)
            for sample in (
                sample for kind in kinds if traffic.count > QUICK_PAIRS for sample in kind(traffic)
            ):
                if (found := refuted_by_sample(self.routing, traffic, sample, self.model)) is not None:
                    return heeding_files(found, network, self.routing)
        return None


def prove_all_sizes(
    command: Command,
    claim: Claim,
    model_for: Callable[[Routing], Model],
    arguments: Mapping[str, Any],
    ranges: Ranges,
) -> Result | str | None:
    """`for_all_sizes`, which loads the translator only once a range needs it."""
    from topocert.questions.sizes.all_sizes import for_all_sizes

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
