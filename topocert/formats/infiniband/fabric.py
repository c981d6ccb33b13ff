"""A fabric as a network, with its own routing and traffic."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from topocert.formats.infiniband.subnet import Subnet
from topocert.verify.described import Check, DescribedNetwork
from topocert.verify.fabric.deciding import decide
from topocert.verify.fabric.model import Forwarding, LaneMaps, ServiceLevels, Settings
from topocert.verify.fabric.routing import ByLid, FabricRouting
from topocert.verify.graphs.links import Flags
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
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
        return {ByLid.name: self._own_routing}

    def _own_routing(self) -> Routing:
        # Falling back on another routing would give a verdict on tables that the fabric does not have.
        if self.forwarding is None:
            raise InputError(
                f"{self.name} has no forwarding tables. Add opensm.fdbs, opensm-lfts.dump, the output of "
                "dump_fts or ibroute, or ibdiagnet2.fdbs, which ibdiagnet writes only with "
                "'-r --enable_output fdbs'. Or try another routing on this topology with --routing"
            )
        return FabricRouting(
            ByLid(self, self.subnet, self.forwarding, self.settings, None), self.lanes, self.levels
        )

    def traffic(self, all_paths: bool) -> Traffic:
        is_host = (np.arange(self.size) >= self.subnet.switches) & ~self.subnet.aggregates
        return self._pairs(is_host | all_paths)

    def _pairs(self, sends: Flags) -> Traffic:
        switches, inside = sends[: self.subnet.switches].sum(), sends[self.subnet.aggregates]
        traffic = AllPairs(self, np.flatnonzero(sends))
        traffic.description = f"all pairs of {sends.sum() - switches - inside.sum()} host ports"
        if inside.any():
            traffic.description += f", {inside.sum()} aggregation nodes"
        elif len(inside) and not switches:
            traffic.description += (
                f" (the {len(inside)} aggregation nodes inside switches count only with --all-paths)"
            )
        traffic.description += f" and {switches} switches" if switches else ""
        return traffic

    def decide(self, check: Check, routing: Routing, flows: Traffic | None, all_paths: bool) -> Result:
        def on_pairs(_: Routing, pairs: Traffic) -> Result:
            return (
                self._decide(check, routing, pairs)
                if isinstance(routing, FabricRouting)
                else check(routing, pairs)
            )

        result = super().decide(on_pairs, routing, flows, all_paths)
        if not (topology := self.subnet.topology).listed_once:
            return result
        whole = f"{topology.path} is whole. It lists each cable once, so a missing line may not show."
        return replace(result, assumptions=(*result.assumptions, whole))

    def _decide(self, check: Check, routing: FabricRouting, pairs: Traffic) -> Result:
        unchecked, ends = list(self.unchecked), pairs.destinations
        if len(without := ends[self.subnet.lid[ends] == 0]):
            name = self.addresses[without[0]]
            if not isinstance(pairs, AllPairs):
                raise InputError(f"a flow goes to {name}, which has no LID")
            unchecked.append(f"{name}{f' and {len(without) - 1} more' * (len(without) > 1)}, with no LID")
            pairs = self._pairs(np.isin(np.arange(self.size), ends) & (self.subnet.lid > 0))
        result = decide(check, routing, pairs)
        scope = result.scope.replace("this instance", "unicast in this fabric", 1)
        assumptions = result.assumptions
        if self.levels and self.levels.by_host:
            assumptions += ("An SL that is listed once for a host's node GUID is that of each of its ports.",)
        scope += f". Not checked: {'; '.join(unchecked)}" if unchecked else ""
        return replace(result, scope=scope, assumptions=assumptions)
