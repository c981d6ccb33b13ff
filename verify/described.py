"""A network from files that say more than its links: how it routes, and who sends."""

from collections.abc import Callable, Mapping

from topocert.verify.network import ListedNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Buffers, Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import AllPairs, Traffic

Check = Callable[[Routing, Traffic], Result]


class DescribedNetwork(ListedNetwork):
    buffers: Buffers | None = None
    by_node: str = ""
    """What a routing by node leaves out here, for the scope of a verdict on one."""

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        """The routings that the files describe, by name. The first is the default."""
        return {}

    def traffic(self, all_paths: bool) -> Traffic:
        """Who sends to whom, under any routing by node. With `all_paths`, switches send and receive too."""
        return AllPairs(self)

    def decide(self, check: Check, routing: Routing, flows: Traffic | None, all_paths: bool) -> Result:
        """Run a check on the user's flows, or else on this network's own traffic."""
        if flows and all_paths:
            raise InputError("give --flows or --all-paths, not both")
        return check(routing, flows or self.traffic(all_paths))
