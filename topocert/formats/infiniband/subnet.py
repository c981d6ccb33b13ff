"""A topology with its nodes numbered and named, and its addresses."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from topocert.formats.infiniband.lines import Place
from topocert.formats.infiniband.topology import MAX_LID, MAX_LMC, Node, Topology
from topocert.verify.links import NONE, Ints, Links, spans


class Subnet:
    """Switches come first, then the ports of hosts, each in order of LID."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.nodes = sorted(
            topology.nodes.values(), key=lambda node: (not node.is_switch, node.lid, node.guid)
        )
        self.size, self.switches = len(self.nodes), sum(node.is_switch for node in self.nodes)
        self.names = _names(self.nodes)
        self.lid = np.array([node.lid for node in self.nodes], np.int64)
        self.by_port_guid = number = {node.guid: place for place, node in enumerate(self.nodes)}
        rows = (
            (number[near[0]], near[1], number[far[0]], far[1]) for near, (far, _) in topology.cables.items()
        )
        cables = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)
        tail, port, head, far_port = cables[np.lexsort((cables[:, 1], cables[:, 0]))].T
        self.attachment = np.stack((np.arange(self.size), np.zeros(self.size, np.int64)))
        """For each node, the switch that delivers to it and the port by which it does."""
        from_host = tail >= self.switches
        self.attachment[:, tail[from_host]] = head[from_host], far_port[from_host]
        key, inactive = tail * 256 + port, [number[guid] * 256 + port for guid, port in topology.inactive]
        # A cable from a switch to itself is on no route that arrives.
        live = ~np.isin(key, inactive) & (tail != head)
        opposite = np.searchsorted(key[live], (head * 256 + far_port)[live])
        self.links = Links.between(self.size, tail[live], head[live], port[live], opposite)

    @cached_property
    def out_port(self) -> Ints:
        assert self.links.ports is not None
        return self.links.ports

    @cached_property
    def in_port(self) -> Ints:
        """The port by which each link enters its head. The last entry, for NONE, is the switch's own port 0."""
        return np.append(self.out_port[self.links.reverse], 0)

    @cached_property
    def _by_node_guid(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for number, node in enumerate(self.nodes):
            # `ibnetdiscover -p` gives no node GUIDs. Where they differ from port GUIDs, it is by the port number.
            guid = node.guid - node.port if node.node_guid is None else node.node_guid
            if node.node_guid is not None or guid == node.guid or guid not in self.by_port_guid:
                found.setdefault(guid, []).append(number)
        return found

    def find(self, guid: int, place: Place) -> list[int]:
        """The nodes that have this node GUID, or else this port GUID."""
        if guid in self._by_node_guid:
            return self._by_node_guid[guid]
        if guid in self.by_port_guid:
            return [self.by_port_guid[guid]]
        raise self.disagreement(place, f"no node has the GUID {guid:#018x}")

    def confirm_lid(self, node: int, lid: int, place: Place) -> None:
        if lid != self.lid[node]:
            raise self.disagreement(place, f"{self.names[node]} has LID {lid} here, but {self.lid[node]}")

    def disagreement(self, place: Place, what: str) -> Exception:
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


@dataclass(frozen=True, eq=False)
class Addresses:
    """The LIDs in use, as destinations. Destination n is the base LID of node n, and further LIDs follow."""

    lid: Ints
    owner: Ints
    destination: Ints
    """For each LID, its destination or NONE."""

    @classmethod
    def of(cls, subnet: Subnet, lmc: Ints) -> "Addresses":
        further = ((1 << lmc) - 1) * (subnet.lid > 0)
        lid = np.concatenate((subnet.lid, spans(subnet.lid + 1, further)))
        owner = np.concatenate((np.arange(subnet.size), np.repeat(np.arange(subnet.size), further)))
        destination = np.full(MAX_LID + 2**MAX_LMC + 1, NONE)
        destination[lid] = np.arange(len(lid))
        if len(shared := np.flatnonzero((destination[lid] != np.arange(len(lid))) & (lid > 0))):
            one, other = (subnet.nodes[owner[d]] for d in (shared[0], destination[lid[shared[0]]]))
            why = f" with LMC {lmc.max()}" if further.any() else ""
            raise subnet.topology.place(other.guid).error(
                f"{one} and {other} both own LID {lid[shared[0]]}{why}"
            )
        destination[0] = NONE
        return cls(lid, owner, destination)

    def at(self, lid: Ints) -> Ints:
        """The destination of each LID, or NONE."""
        return self.destination.take(lid, mode="clip")
