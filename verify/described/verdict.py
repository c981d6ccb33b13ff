"""The verdict on a routing of a network that files describe."""

from topocert.verify.described.doubts import heeding_files
from topocert.verify.described.network import Check, DescribedNetwork
from topocert.verify.fabric.deciding import decide_fabric
from topocert.verify.fabric.routing import FabricRouting
from topocert.verify.messages import Messages
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Traffic


def refuse_messages(routing: Routing, with_messages: bool) -> None:
    if with_messages and isinstance(routing, FabricRouting):
        raise InputError("a fabric's own routing is not checked with messages that cause messages")
    if with_messages and routing.parts_classes:
        raise InputError(
            f"{routing.network.name} has its own requests and responses, on separate links, and both are checked. "
            "Leave out the classes and causes of messages"
        )


def decide(
    check: Check, network: DescribedNetwork, routing: Routing, flows: Traffic | None, all_paths: bool
) -> Result:
    """Run a check on the user's flows or else on the network's own, and heed what its files leave open."""
    if flows and all_paths:
        raise InputError("give --flows or --all-paths, not both")
    traffic = flows or network.traffic(all_paths)
    refuse_messages(routing, isinstance(traffic, Messages))
    if isinstance(routing, FabricRouting):
        return heeding_files(decide_fabric(check, routing, traffic), network, routing)
    return heeding_files(check(routing, traffic), network, routing)
