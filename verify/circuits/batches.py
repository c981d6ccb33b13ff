"""The batches of messages that the model check explores, and the words that say which they were."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from topocert.verify.circuits.model_check import (
    Flow,
)
from topocert.verify.network import FormulaNetwork
from topocert.verify.runtime.errors import refuse_above

MAX_BATCHES = 2 * 10**6
USUAL_BATCHES = 2000


class Batches(NamedTuple):
    """Sets of messages, each of which is explored by itself."""

    each: Sequence[tuple[Flow, ...]]
    description: str


def _batch_count(nodes: int, messages: int) -> int:
    return sum(math.comb(nodes, count) * (nodes - 1) ** count for count in range(1, messages + 1))


def _every_batch(nodes: int, messages: int) -> Iterator[tuple[Flow, ...]]:
    for count in range(1, messages + 1):
        for sources in itertools.combinations(range(nodes), count):
            yield from itertools.product(*([(s, t) for t in range(nodes) if t != s] for s in sources))


def batches_up_to(network: FormulaNetwork, messages: int) -> Batches:
    """Every batch of at most that many messages, no two from one node, smallest first."""
    messages = min(messages, network.size)
    what = f"{network.name} has at least {{}} batches of up to {messages} messages"
    refuse_above(MAX_BATCHES, _batch_count(network.size, min(messages, 9)), what, "Name a batch with --send.")
    described = f"every batch of up to {messages} message{'s' * (messages != 1)} from different nodes"
    return Batches(list(_every_batch(network.size, messages)), described)


def usual_batches(network: FormulaNetwork, larger: Iterable[tuple[Flow, ...]]) -> Batches:
    """Every batch up to the size that is quick, and the given chases round a square or a ring."""
    nodes = network.size
    most = max(count for count in range(min(nodes, 9) + 1) if _batch_count(nodes, count) <= USUAL_BATCHES)
    rounds = [batch for batch in larger if len(batch) > most]
    chases = f"{len(rounds)} in which the messages chase each other round a square or a ring"
    if not rounds:
        return batches_up_to(network, max(most, 1))
    if not most:
        return Batches(rounds, f"of all batches, only {chases}")
    small = batches_up_to(network, most)
    return Batches([*small.each, *rounds], f"{small.description}, and {chases}")
