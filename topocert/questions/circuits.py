"""Which batches of messages `protocol` is asked to explore."""

from collections.abc import Sequence
from typing import Any

from topocert.algorithms.hypercycle.circuit_protocol import chases
from topocert.formats.addresses import load_address
from topocert.verify.circuits.batches import Batches, batches_up_to, usual_batches
from topocert.verify.circuits.model_check import Flow
from topocert.verify.network import FormulaNetwork, show
from topocert.verify.runtime.errors import InputError, refuse_above

MAX_HOPS = 1000
"""Each state keeps whole paths, so memory grows with the square of their length."""


def batches_asked(network: FormulaNetwork, send: Sequence[Any], messages: int | None) -> Batches:
    """The one batch that is named, every batch up to a size, or else as many as are quick."""
    if send and messages is not None:
        raise InputError("--send names one batch and --messages asks for every batch: give only one of them")
    if send:
        batch = tuple(_flow(network, message) for message in ([send] if isinstance(send, str) else send))
        shown = ("→".join(show(network.address(end)) for end in flow) for flow in batch)
        return Batches([batch], f"the batch {', '.join(shown)}")
    if messages is not None and messages < 1:
        raise InputError(f"a batch has at least 1 message, not {messages}")
    return usual_batches(network, chases(network)) if messages is None else batches_up_to(network, messages)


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
