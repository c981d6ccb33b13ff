"""`topocert protocol`: the exhaustive model check of circuit switching."""

from collections.abc import Sequence
from typing import Any

from topocert.algorithms.hypercycle.circuit_protocol import protocol_on
from topocert.algorithms.hypercycle.circuit_switching import (
    Strategy,
    as_hypercycle,
    strategies_named,
)
from topocert.names import load_network
from topocert.questions.circuits import batches_asked
from topocert.reports.circuits import protocol_report
from topocert.verify.circuits.verdicts import check_protocols
from topocert.verify.result import Result
from topocert.verify.runtime.limits import time_limit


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
    with time_limit(timeout):
        batches = batches_asked(net, send, messages)
        result = check_protocols(
            net, [protocol_on(net, each, half_duplex, long) for each in strategies], batches
        )
    return protocol_report(net, result)
