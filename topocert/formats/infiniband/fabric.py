"""A fabric as a network, with its own routing and traffic."""

from collections.abc import Callable, Mapping

import numpy as np

from topocert.formats.infiniband.subnet import Subnet
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.fabric.model import Forwarding, LaneMaps, ServiceLevels, Settings
from topocert.verify.fabric.routing import ByLid, FabricRouting
from topocert.verify.fabric.traffic import pairs_of_ports
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Traffic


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
        if subnet.topology.listed_once:
            self.assumptions = (
                f"{subnet.topology.path} is whole. It lists each cable once, so a missing line may not show.",
            )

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
        merged = ByLid(self, self.subnet, self.forwarding, self.settings, None)
        return FabricRouting(merged, self.lanes, self.levels, tuple(self.unchecked))

    def traffic(self, all_paths: bool) -> Traffic:
        is_host = (np.arange(self.size) >= self.subnet.switches) & ~self.subnet.aggregates
        return pairs_of_ports(self, self.subnet, is_host | all_paths)
