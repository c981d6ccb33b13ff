"""A fabric as a network, with its own routing and traffic."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from topocert.formats.described import Check, DescribedNetwork
from topocert.formats.infiniband.deciding import decide
from topocert.formats.infiniband.forwarding import Forwarding
from topocert.formats.infiniband.lanes import LaneMaps
from topocert.formats.infiniband.routing import ByNode, Forwarded
from topocert.formats.infiniband.service_levels import ServiceLevels
from topocert.formats.infiniband.settings import Settings
from topocert.formats.infiniband.subnet import Subnet
from topocert.verify.errors import InputError
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.traffic import AllPairs, Traffic


class Fabric(DescribedNetwork):
    buffers = "shared"
    by_node = ", with one unicast route to each port (its base LID)"

    def __init__(self, name: str, subnet: Subnet) -> None:
        super().__init__(name, subnet.names, subnet.links)
        self.subnet = subnet
        self.forwarding: Forwarding | None = None
        self.lanes: LaneMaps | None = None
        self.levels: ServiceLevels | None = None
        self.settings = Settings()
        self.unchecked: list[str] = []
        """What the files hold that no verdict on the tables covers."""

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        return {Forwarded.name: self._own_routing}

    def _own_routing(self) -> Routing:
        # Falling back on another routing would give a verdict on tables that the fabric does not have.
        if self.forwarding is None:
            raise InputError(
                f"{self.name} has no forwarding tables. Add opensm.fdbs, opensm-lfts.dump or the output of "
                "dump_fts or ibroute, or try another routing on this topology with --routing"
            )
        return ByNode(Forwarded(self, self.subnet, self.forwarding, None), self.lanes, self.levels)

    def traffic(self, all_paths: bool) -> Traffic:
        switches = self.subnet.switches
        return self._pairs(np.arange(self.size) >= (0 if all_paths else switches))

    def _pairs(self, sends: np.typing.NDArray[np.bool_]) -> Traffic:
        switches = np.count_nonzero(sends[: self.subnet.switches])
        traffic = AllPairs(self, np.flatnonzero(sends))
        traffic.description = f"all pairs of {np.count_nonzero(sends) - switches} host ports"
        traffic.description += f" and {switches} switches" if switches else ""
        return traffic

    def decide(self, check: Check, routing: Routing, flows: Traffic | None, all_paths: bool) -> Result:
        if not isinstance(routing, ByNode):
            return super().decide(check, routing, flows, all_paths)
        return super().decide(lambda _, pairs: self._decide(check, routing, pairs), routing, flows, all_paths)

    def _decide(self, check: Check, routing: ByNode, pairs: Traffic) -> Result:
        unchecked, ends = list(self.unchecked), pairs.destinations
        if len(without := ends[self.subnet.lid[ends] == 0]):
            name = self.addresses[without[0]]
            if not isinstance(pairs, AllPairs):
                raise InputError(f"a flow goes to {name}, which has no LID")
            unchecked.append(f"{name}{f' and {len(without) - 1} more' * (len(without) > 1)}, with no LID")
            pairs = self._pairs(np.isin(np.arange(self.size), ends) & (self.subnet.lid > 0))
        result = decide(check, routing, pairs, self.settings)
        scope = result.scope.replace("this instance", "unicast in this fabric", 1)
        assumptions = result.assumptions
        if self.levels and self.levels.by_host:
            assumptions += ("An SL that is listed once for a host's node GUID is that of each of its ports.",)
        scope += f". Not checked: {'; '.join(unchecked)}" if unchecked else ""
        return replace(result, scope=scope, assumptions=assumptions)
