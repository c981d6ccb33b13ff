"""`--messages` and `--vnets`: from what the user typed to the traffic that a check is given."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from topocert.verify.described.network import Check
from topocert.verify.messages import Chains, Messages
from topocert.verify.network import is_integer
from topocert.verify.result import Result
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.traffic import Traffic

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


def load_messages(messages: str | None, vnets: VnetsLike) -> MessageOptions | None:
    if messages is None and vnets is None:
        return None
    return MessageOptions(
        () if messages is None else _chains(messages), None if vnets is None else _vnets(vnets)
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
