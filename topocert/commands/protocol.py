"""`topocert protocol`: the exhaustive model check of circuit switching."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from topocert.algorithms.hypercycle.circuit_switching import (
    Strategy,
    as_hypercycle,
    known_deadlock,
    strategies_named,
)
from topocert.formats.addresses import load_address
from topocert.names import load_network
from topocert.verify.circuits.model_check import Flow
from topocert.verify.circuits.verdicts import (
    ASSUMPTIONS,
    Batches,
    batches_up_to,
    check_protocol,
    protocol_on,
    usual_batches,
)
from topocert.verify.network import FormulaNetwork, show
from topocert.verify.result import Result, conjunction
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import time_limit

MAX_HOPS = 1000
"""Each state keeps whole paths, so memory grows with the square of their length."""
_SAME_AS_RANDOM = (Strategy.PERSIST, Strategy.PERSIST_LENGTH)


def protocol(
    network: Any,
    *,
    strategy: Sequence[str] = (),
    send: Sequence[str] = (),
    messages: int | None = None,
    half_duplex: bool = False,
    long: int | None = None,
    timeout: float | None = None,
) -> Result:
    """Explore every state of circuit switching on a small hypercycle, for deadlock and livelock.

    Args:
        network: A hypercube, ring, torus, complete graph or hypercycle, such as hypercube:2.
        strategy: e-cube, origin, random, persist, persist-length, mixed, unordered, keep-first or all.
        send: One message of the batch to explore, as SOURCE:DESTINATION. Repeat it for each.
        messages: Explore every batch of up to this many messages. Default: as many as is quick.
        half_duplex: The two directions of a link are one channel.
        long: The hops from which the mixed strategy follows e-cube. Default: three quarters of the diameter.
        timeout: Give up after this many seconds.
    """
    net = as_hypercycle(load_network(network))
    strategies = strategies_named(strategy, tuple(Strategy))
    found: dict[Strategy, Result] = {}
    with time_limit(timeout):
        batches = _batches(net, send, messages)
        for each in strategies:
            if each in _SAME_AS_RANDOM and Strategy.RANDOM in found:
                found[each] = _as_random(each, found[Strategy.RANDOM])
            else:
                found[each] = check_protocol(net, protocol_on(net, each, half_duplex, long), batches)
    results = tuple(found.values())
    caveat = known_deadlock(net, [each for each, result in found.items() if result])
    if len(results) == 1:
        return replace(results[0], name=None, details=(*results[0].details, *caveat))
    verdict = conjunction(result.verdict for result in results)
    failed = [result for result in results if result.counterexample]
    duplex = "half" if half_duplex else "full"
    return Result(
        f"no strategy can deadlock or livelock on {net.name} in these batches ({duplex} duplex)",
        verdict,
        batches.description,
        assumptions=ASSUMPTIONS,
        counterexample=failed[0].counterexample if failed else None,
        results=results,
        headline=f"{len(failed)} of {len(results)} strategies fail on {net.name} ({duplex} duplex)"
        if failed
        else None,
        details=(*_summary(results), *caveat),
    )


def _as_random(strategy: Strategy, random: Result) -> Result:
    """The model has no clock, so it is the same for these strategies."""
    claim, headline = (t and t.replace(Strategy.RANDOM, strategy, 1) for t in (random.claim, random.headline))
    return replace(random, name=strategy.value, claim=str(claim), headline=headline)


def _batches(network: FormulaNetwork, send: Sequence[Any], messages: int | None) -> Batches:
    if send and messages is not None:
        raise InputError("--send names one batch and --messages asks for every batch: give only one of them")
    if send:
        batch = tuple(_flow(network, message) for message in ([send] if isinstance(send, str) else send))
        shown = ("→".join(show(network.address(end)) for end in flow) for flow in batch)
        return Batches([batch], f"the batch {', '.join(shown)}")
    if messages is not None and messages < 1:
        raise InputError(f"a batch has at least 1 message, not {messages}")
    return usual_batches(network) if messages is None else batches_up_to(network, messages)


def _flow(network: FormulaNetwork, message: Any) -> Flow:
    ends = message.split(":") if isinstance(message, str) else message
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"a message is written SOURCE:DESTINATION, such as 0:3, not {message!r}")
    src, dst = (load_address(network, end) for end in ends)
    if src == dst:
        raise InputError(f"the message {message!r} ends where it starts")
    assert network.distance is not None
    refuse_above(MAX_HOPS, network.distance(src, dst), "a message takes {} hops", "Send it to a nearer node.")
    return network.number(src), network.number(dst)


def _summary(results: Sequence[Result]) -> tuple[str, ...]:
    """A line for each strategy, and then each different trace once."""
    lines, traces = [], dict[tuple[str, ...], list[str]]()
    for result in results:
        kind = result.counterexample["kind"] if result.counterexample else None
        outcome = f"{kind} in {result.facts[f'{kind}s']:,} of" if kind else "no deadlock or livelock in"
        batches, states = result.facts["batches"], result.facts["states"]
        counted = f"{outcome} {batches:,} batch{'es' * (batches != 1)}, {states:,} states"
        lines.append(f"{result.verdict.upper():7}  {result.name:14}  {result.reason or counted}")
        if kind:
            traces.setdefault((kind, *result.details), []).append(str(result.name))
    for (kind, *trace), names in traces.items():
        lines += ["", f"The {kind} under {', '.join(names)}", *(f"  {line}" for line in trace)]
    return (*lines, "")
