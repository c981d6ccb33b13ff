"""A fabric's switches and hosts, numbered and named, with the LIDs that each one owns."""

from collections import Counter
from functools import cached_property
from itertools import chain

import numpy as np

from topocert.formats.infiniband.lines import FileLine
from topocert.formats.infiniband.topology import MAX_LID, MAX_LMC, Node, Topology
from topocert.verify.fabric.model import Addresses, Wiring
from topocert.verify.graphs.links import NONE, Ints, Links, spans

AGGREGATION_NODE = "Mellanox Technologies Aggregation Node"
"""How the adapter describes itself that a switch has inside it, for SHARP's reductions."""


class Subnet(Wiring):
    """The wiring, with what ties it to the files. Switches and hosts are each in order of LID."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.nodes = sorted(
            topology.nodes.values(), key=lambda node: (not node.is_switch, node.lid, node.guid)
        )
        size, switches = len(self.nodes), sum(node.is_switch for node in self.nodes)
        self.by_port_guid = number = {node.guid: place for place, node in enumerate(self.nodes)}
        rows = (
            (number[near[0]], near[1], number[far[0]], far[1]) for near, (far, _) in topology.cables.items()
        )
        cables = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)
        tail, port, head, far_port = cables[np.lexsort((cables[:, 1], cables[:, 0]))].T
        attachment = np.stack((np.arange(size), np.zeros(size, np.int64)))
        from_host = tail >= switches
        attachment[:, tail[from_host]] = head[from_host], far_port[from_host]
        key, inactive = tail * 256 + port, [number[guid] * 256 + port for guid, port in topology.inactive]
        # A cable from a switch to itself is on no route that arrives.
        live = ~np.isin(key, inactive) & (tail != head)
        opposite = np.searchsorted(key[live], (head * 256 + far_port)[live])
        links = Links.between(size, tail[live], head[live], port[live], opposite)
        lid = np.array([node.lid for node in self.nodes], np.int64)
        aggregates = np.array([node.name.strip() == AGGREGATION_NODE for node in self.nodes])
        aggregates[:switches] = False
        super().__init__(_names(self.nodes), switches, lid, links, attachment, aggregates)

    def addresses(self, lmc: Ints) -> Addresses:
        further = ((1 << lmc) - 1) * (self.lid > 0)
        lid = np.concatenate((self.lid, spans(self.lid + 1, further)))
        owner = np.concatenate((np.arange(self.size), np.repeat(np.arange(self.size), further)))
        destination = np.full(MAX_LID + 2**MAX_LMC + 1, NONE)
        destination[lid] = np.arange(len(lid))
        if len(shared := np.flatnonzero((destination[lid] != np.arange(len(lid))) & (lid > 0))):
            one, other = (self.nodes[owner[d]] for d in (shared[0], destination[lid[shared[0]]]))
            why = f" with LMC {lmc.max()}" if further.any() else ""
            raise self.topology.place(other.guid).error(
                f"{one} and {other} both own LID {lid[shared[0]]}{why}"
            )
        destination[0] = NONE
        return Addresses(lid, owner, destination)

    @cached_property
    def _by_node_guid(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for number, node in enumerate(self.nodes):
            # `ibnetdiscover -p` gives no node GUIDs. Where they differ from port GUIDs, it is by the port number.
            guid = node.guid - node.port if node.node_guid is None else node.node_guid
            if node.node_guid is not None or guid == node.guid or guid not in self.by_port_guid:
                found.setdefault(guid, []).append(number)
        return found

    def find(self, guid: int, place: FileLine) -> list[int]:
        """The nodes that have this node GUID, or else this port GUID."""
        if guid in self._by_node_guid:
            return self._by_node_guid[guid]
        if guid in self.by_port_guid:
            return [self.by_port_guid[guid]]
        raise self.disagreement(place, f"no node has the GUID {guid:#018x}")

    def confirm_lid(self, node: int, lid: int, place: FileLine) -> None:
        if lid != self.lid[node]:
            raise self.disagreement(place, f"{self.names[node]} has LID {lid} here, but {self.lid[node]}")

    def disagreement(self, place: FileLine, what: str) -> Exception:
        return place.error(f"{what} in {self.topology.path}. The two dumps disagree, or one is cut short")


def _names(nodes: list[Node]) -> list[str]:
    """Each node's description, with its port or its GUID where that alone would not tell it from another."""
    ports = Counter((node.name, node.node_guid) for node in nodes)
    names = [
        f"{node.name.strip()}/P{node.port}"
        if node.port and node.node_guid is not None and ports[node.name, node.node_guid] > 1
        else node.name.strip()
        for node in nodes
    ]
    while len(uses := Counter(names)) < len(names) or "" in uses:
        names = [
            name if name and uses[name] == 1 else f"{name}@{node.guid:#018x}"
            for name, node in zip(names, nodes, strict=True)
        ]
    return names
