"""`--messages` and `--vnets`: from what the user typed to the traffic that a check is given."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from topocert.verify.described.network import Check
from topocert.verify.messages import Chains, Messages
from topocert.verify.network import is_integer, show
from topocert.verify.result import Result
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.traffic import Flows, Traffic

VnetsLike = str | Mapping[str, int] | None


class MessageOptions(NamedTuple):
    chains: tuple[tuple[str, ...], ...] = ()
    vnets: Mapping[str, int] | None = None

    def applied_to(self, traffic: Traffic) -> Traffic:
        if self.chains and isinstance(traffic, Messages):
            raise InputError("the flows have classes or causes of their own, so leave out --messages")
        traffic = Chains(traffic, self.chains) if self.chains else traffic
        if self.vnets is None:
            return traffic
        if not isinstance(traffic, Messages):
            raise InputError("--vnets needs --messages, or flows with a column causes or class")
        return traffic.on(self.vnets)

    def run(self, check: Check, routing: Routing, traffic: Traffic) -> Result:
        return check(routing, self.applied_to(traffic))


def load_messages(
    messages: str | None, vnets: VnetsLike, flows: Traffic | None = None
) -> MessageOptions | None:
    if messages is None and vnets is None:
        return None
    chains = () if messages is None else _chains(messages)
    if isinstance(flows, Flows) and any(len(chain) > 1 for chain in chains):
        _require_ways_back(flows)
    return MessageOptions(chains, None if vnets is None else _vnets(vnets))


def _require_ways_back(flows: Flows) -> None:
    """Only listed pairs send, so a list of the requests alone would leave their replies unchecked."""
    network, size = flows.network, flows.network.size
    for pair in np.setdiff1d(flows.source * size + flows.dst, flows.dst * size + flows.source)[:1].tolist():
        source, dst = (show(network.address(end)) for end in divmod(pair, size))
        raise InputError(
            f"the flows have {source}→{dst} but not {dst}→{source}, so a reply would go unchecked. List the way "
            "back too, or leave out --messages and say what each flow causes in the columns name,src,dst,causes"
        )


def _chains(text: object) -> tuple[tuple[str, ...], ...]:
    parts = text.split(",") if isinstance(text, str) else [""]
    chains = tuple(tuple(name.strip() for name in re.split("->|[>→]", part)) for part in parts)
    if not all(re.fullmatch(r"\w[\w.-]*", name) for chain in chains for name in chain):
        raise InputError(
            f"the messages are chains of classes, as in 'req>fwd>rsp,read>data', not {text!r:.80}"
        )
    refuse_above(MAX_VCS, len({name for chain in chains for name in chain}), "there are {} classes", "")
    return chains


def _vnets(given: object) -> Mapping[str, int]:
    malformed = InputError(f"each class needs one virtual network, as in req=0,rsp=1, not {given!r:.80}")
    if isinstance(given, str):
        found = [re.fullmatch(r"\s*([^=]*[^=\s])\s*=\s*([0-9]{1,9})\s*", part) for part in given.split(",")]
        given = {match[1]: int(match[2]) for match in found if match}
        if len(given) < len(found):
            raise malformed
    if not isinstance(given, Mapping) or not all(is_integer(n) and n >= 0 for n in given.values()):
        raise malformed
    return {name: int(number) for name, number in given.items()}
