"""Choose a proof for a routing on one network: its paper's theorems, or else a search for a witness.

A witness is an invariant of a packet's states, with a rank that shows that it makes progress. z3 checks it.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeGuard

from topocert.algorithms.family import family_of
from topocert.algorithms.ranking.hints import Hints
from topocert.algorithms.ranking.proposal import (
    HintsFail,
    propose_for_cut_off,
    propose_own_rank,
    propose_with,
)
from topocert.algorithms.ranking.search import Stuck
from topocert.algorithms.ranking.suspects import failing_route
from topocert.proofs import certifier
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing, statement
from topocert.verify.runtime.limits import OutOfTime, seconds_left, time_limit
from topocert.verify.smt.solver import Undecided
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.all_sizes import MAX_PORTS
from topocert.verify.symbolic.packets.message_classes import NO_MESSAGES, MessageClasses
from topocert.verify.symbolic.sized_claim import CUBE_DIMENSIONS
from topocert.verify.symbolic.witnessed import prove_on_large_cube, prove_on_network

PROVING_SECONDS = 60
"""What the search gets when the user sets no time limit."""


def _provable(routing: Routing, messages: MessageClasses) -> TypeGuard[FunctionRouting]:
    """A proof, and so its counterexample, is about all pairs of nodes."""
    if "message" in routing.reads and not messages.chains:
        return False
    return isinstance(routing, FunctionRouting) and routing.network.senders is None


def proved(
    routing: Routing, claim: Claim, model: Model, messages: MessageClasses = NO_MESSAGES
) -> Result | None:
    """The verdict on all pairs without enumeration, or None if no proof method covers the routing."""
    return by_search(routing, claim, model, messages, by_family(routing, claim, model, messages))


def by_search(
    routing: Routing, claim: Claim, model: Model, messages: MessageClasses, known: Result | None
) -> Result | None:
    """Search for a proof, unless what is `known` from the family's theorems decides the claim."""
    network = routing.network
    if not _provable(routing, messages):
        return None
    can_search = isinstance(network, FormulaNetwork) and (network.ports <= MAX_PORTS or network.is_hypercube)
    if not can_search or (known is not None and known.verdict is not Verdict.UNKNOWN):
        return known
    found = _searched(routing, claim, model, messages)
    return known if known is not None and found.verdict is Verdict.UNKNOWN else found


def proved_with(
    hints: Hints, routing: Routing, claim: Claim, model: Model, messages: MessageClasses = NO_MESSAGES
) -> Result | str:
    """The verdict from a proof that has the user's hints, or why there is none."""
    if not (isinstance(routing, FunctionRouting) and isinstance(routing.network, FormulaNetwork)):
        return hints.failed("A proof needs a network and a routing that are functions of the addresses.")
    return attempt(
        hints, lambda: prove_on_network(routing, claim, model, partial(propose_with, hints), messages)
    )


def attempt(hints: Hints, prove: Callable[[], Result]) -> Result | str:
    """The verdict of a proof with the hints, or why it gives none."""
    try:
        with proving_time():
            proof = prove()
    except (HintsFail, Untranslatable, OutOfTime) as error:
        return hints.failed(why_unproved(error))
    return hints.failed(proof.reason or "") if proof.verdict is Verdict.UNKNOWN else proof


def by_family(routing: Routing, claim: Claim, model: Model, messages: MessageClasses) -> Result | None:
    """The verdict from the theorems of a built-in routing's family, if they cover it."""
    if not _provable(routing, messages) or "header" in routing.reads or messages.chains:
        return None  # The papers know neither headers nor messages.
    family = family_of(routing.network)
    if not (routing.built_in and family and routing.name.partition(":")[0] in family.routings):
        return None
    certify = certifier(routing.network, "certify_routing")
    return certify(routing, claim, model.half_duplex) if certify else None


def _searched(routing: FunctionRouting, claim: Claim, model: Model, messages: MessageClasses) -> Result:
    """Holds by a proof, is refuted by a route that is replayed in Python, or is unknown."""
    network = routing.network
    words = statement(routing.name, network.name, claim)
    try:
        with proving_time():
            if network.is_hypercube and (n := network.parameters["n"]) > CUBE_DIMENSIONS:
                try:
                    return prove_on_large_cube(routing, claim, model, propose_for_cut_off, messages)
                except (Stuck, Untranslatable) as error:
                    if n > MAX_PORTS:
                        return Result(words, Verdict.UNKNOWN, method="smt", reason=why_not_all_cubes(error))
            return prove_on_network(routing, claim, model, propose_own_rank, messages)
    except (Stuck, Untranslatable, OutOfTime) as error:
        if isinstance(error, Stuck) and (failure := failing_route(error, claim)) is not None:
            return failure
        return Result(words, Verdict.UNKNOWN, method="smt", reason=why_unproved(error))


def proving_time() -> AbstractContextManager[None]:
    """Part of a time limit is kept for finding a counterexample."""
    left = max(seconds_left(), 1e-3)
    return time_limit(0.8 * left if math.isfinite(left) else PROVING_SECONDS)


def why_unproved(error: HintsFail | Stuck | Untranslatable | OutOfTime) -> str:
    if isinstance(error, Undecided):
        return error.reason()
    return "Time ran out in the search for a proof." if isinstance(error, OutOfTime) else str(error)


def why_not_all_cubes(error: Stuck | Untranslatable) -> str:
    why = "no invariant and rank were found that treat all dimensions alike"
    if isinstance(error, Untranslatable):
        why = f"in {error.where}, {error.what}" if error.where else error.what
    return f"No proof reaches every dimension: {why}."
