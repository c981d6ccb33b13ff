"""Whether strategies of circuit switching can deadlock or livelock in some batches of messages."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from topocert.verify.circuits.batches import Batches
from topocert.verify.circuits.model_check import (
    MAX_STATES,
    CircuitRules,
    Fault,
    Flow,
    TooManyStates,
    explore,
)
from topocert.verify.circuits.traces import replayed
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.runtime.limits import OutOfTime, tracked

ASSUMPTIONS = (
    "Circuits move one at a time, in any order, and a destination always accepts.",
    "Nothing is said of larger batches, or of messages that keep arriving.",
)


class _Findings(NamedTuple):
    counts: dict[str, int]
    worst: tuple[tuple[Flow, ...], Fault] | None
    """The first batch with a deadlock, or else the first with a livelock."""
    unfinished: str | None
    """Why the exploration stopped early, if it did."""


def check_protocol(
    network: FormulaNetwork,
    rules: CircuitRules,
    batches: Batches,
    max_states: int = MAX_STATES,
    livelock: bool = True,
) -> Result:
    """Holds if every batch finishes under every weakly fair schedule. A deadlock outranks a livelock.

    Without `livelock`, it is enough that each batch can always still finish.
    """
    return _verdict(network, rules, batches, _explored(rules, batches, max_states, livelock), livelock)


def check_protocols(network: FormulaNetwork, strategies: Sequence[CircuitRules], batches: Batches) -> Result:
    """One verdict on several strategies, all with the same duplex mode. Its `results` has one for each."""
    explored: dict[Hashable, _Findings] = {}
    for rules in strategies:
        if rules.behaviour not in explored:
            explored[rules.behaviour] = _explored(rules, batches, MAX_STATES, True)
    results = tuple(
        _verdict(network, rules, batches, explored[rules.behaviour], True) for rules in strategies
    )
    failures = [result.failure for result in results if result.failure]
    (duplex,) = set(map(_duplex, strategies))
    return Result(
        f"no strategy can deadlock or livelock on {network.name} in these batches ({duplex})",
        conjunction(result.verdict for result in results),
        batches.description,
        assumptions=ASSUMPTIONS,
        failure=failures[0] if failures else None,
        results=results,
        headline=f"{len(failures)} of {len(results)} strategies fail on {network.name} ({duplex})"
        if failures
        else None,
    )


def _duplex(rules: CircuitRules) -> str:
    return "half duplex" if rules.half_duplex else "full duplex"


def _explored(rules: CircuitRules, batches: Batches, max_states: int, livelock: bool) -> _Findings:
    counts = dict.fromkeys(("batches", "states", "stuck_states", "deadlocks", "livelocks"), 0)
    first_deadlock = first_livelock = unfinished = None
    try:
        for batch in tracked(batches.each, len(batches.each), f"Exploring {rules.name}"):
            found = explore(rules, batch, max_states)
            more = (1, found.states, found.stuck, bool(found.deadlock), bool(found.livelock))
            counts = {name: total + count for (name, total), count in zip(counts.items(), more, strict=True)}
            if found.deadlock:
                first_deadlock = first_deadlock or (batch, found.deadlock)
            if found.livelock and (livelock or found.stuck):
                first_livelock = first_livelock or (batch, found.livelock)
    except TooManyStates:
        unfinished = f"A batch has more than {max_states:,} states. Send fewer or shorter messages."
    except OutOfTime:
        unfinished = "The time limit passed."
    return _Findings(counts, first_deadlock or first_livelock, unfinished)


def _verdict(
    network: FormulaNetwork, rules: CircuitRules, batches: Batches, found: _Findings, livelock: bool
) -> Result:
    subject, duplex = f"{rules.name} circuit switching on {network.name}", _duplex(rules)
    claim = f"{subject} has no deadlock{' and no livelock' * livelock} in these batches ({duplex})"
    common: dict[str, Any] = {"assumptions": ASSUMPTIONS, "name": rules.name, "facts": found.counts}
    if found.worst is None:
        verdict = Verdict.UNKNOWN if found.unfinished or not found.counts["batches"] else Verdict.HOLDS
        return Result(claim, verdict, batches.description, reason=found.unfinished, **common)
    failure = replayed(network, rules, *found.worst)
    return Result(
        claim,
        Verdict.REFUTED,
        batches.description + ", as far as explored" * bool(found.unfinished),
        failure=failure,
        headline=f"{subject} can {failure.kind} ({duplex})",
        details=failure.words(),
        **common,
    )
