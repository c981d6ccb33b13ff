"""Put the forwarding tables of all switches together, and check them against the topology."""

from pathlib import Path

import numpy as np

from topocert.formats.infiniband.lines import FileLine
from topocert.formats.infiniband.subnet import Subnet
from topocert.formats.infiniband.table_files import SwitchTable, read_tables
from topocert.formats.infiniband.topology import MAX_LMC
from topocert.verify.fabric.model import NO_ENTRY, Forwarding
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time

MAX_ENTRIES = 2**30
NOT_DUMPED = 254


class _Collected:
    def __init__(self, subnet: Subnet) -> None:
        self.subnet = subnet
        width = int(subnet.lid.max()) + 2**MAX_LMC
        refuse_above(
            MAX_ENTRIES,
            subnet.switches * width,
            "the forwarding tables have {} entries",
            "Check a smaller fabric.",
        )
        self.port = np.full((subnet.switches, width), NOT_DUMPED, np.uint8)
        self.starts: dict[int, FileLine] = {}
        self.ends: dict[int, FileLine] = {}
        self.owners: list[tuple[int, int, FileLine]] = []
        self.routed: dict[int, FileLine] = {}
        """The LIDs that have an entry but are no port's base LID."""
        self._seen = np.zeros(2**16, bool)
        self._seen[0] = self._seen[subnet.lid] = True
        self._is_base, self._top = self._seen.copy(), int(subnet.lid.max())

    def add_file(self, path: Path) -> None:
        subnet, listed, table = self.subnet, set[int](), None
        for table in read_tables(path):
            check_time()
            switch = subnet.find(table.guid, table.place)[0]
            if switch >= subnet.switches:
                raise subnet.disagreement(table.place, f"{table.guid:#018x} is a switch here, but a host")
            if table.switch_lid is not None:
                subnet.confirm_lid(switch, table.switch_lid, table.place)
            if table.form != "ibroute" and table.high < self._top:
                raise self.stops_short(switch, self._top, table.end)
            if not self.owners:
                self.owners = list(table.named_owners())
            self._add(switch, table)
            listed.add(switch)
        if table is None:
            raise FileLine(path, 1).error("there is no whole table in this file. It is cut short or damaged")
        # OpenSM writes every switch's table to one file.
        if table.form != "ibroute" and len(listed) < subnet.switches:
            raise self.lacks_table(listed, table.end)

    def _add(self, switch: int, table: SwitchTable) -> None:
        lids, ports, kept = table.lids, table.ports, self.port[switch]
        ports[ports == NOT_DUMPED] = NO_ENTRY
        if table.unowned:
            ports[np.isin(lids, table.unowned) & ~self._is_base[lids]] = NO_ENTRY
        for row in np.flatnonzero(~self._seen[lids] & (ports != NO_ENTRY)).tolist():
            self.routed[int(lids[row])], self._seen[lids[row]] = (
                FileLine(table.place.path, int(table.lines[row])),
                True,
            )
        new = np.full(max(len(kept), table.high + 1), NOT_DUMPED, np.uint8)
        new[table.low : table.high + 1] = NO_ENTRY
        new[lids] = ports
        new[0], new = NO_ENTRY, new[: len(kept)]
        if (
            switch in self.starts
            and (differs := (new != kept) & (new != NOT_DUMPED) & (kept != NOT_DUMPED)).any()
        ):
            lid = int(differs.argmax())
            here, there = ("no port" if row[lid] == NO_ENTRY else f"port {row[lid]}" for row in (new, kept))
            raise table.place_of(lid).error(
                f"{self.subnet.names[switch]} sends LID {lid} to {here} here, but to {there} in the table at "
                f"{self.starts[switch]}. The two dumps disagree"
            )
        np.copyto(kept, new, where=new != NOT_DUMPED)
        self.starts.setdefault(switch, table.place)
        self.ends[switch] = table.end

    def stops_short(self, switch: int, lid: int, place: FileLine) -> InputError:
        return place.error(
            f"the table of {self.subnet.names[switch]} does not cover LID {lid}, which is in use. "
            f"It is cut short, or older than {self.subnet.topology.path}"
        )

    def lacks_table(self, listed: set[int], place: FileLine) -> InputError:
        lacking = [switch for switch in range(self.subnet.switches) if switch not in listed]
        more = f" or for {len(lacking) - 1} more" * (len(lacking) > 1)
        return place.error(
            f"the tables end with none for the switch {self.subnet.nodes[lacking[0]]}{more}. "
            "A file is cut short or missing"
        )

    def lmc(self) -> Ints:
        """Each node's LMC. Where the topology does not give it, the LIDs that the tables deliver show it."""
        subnet = self.subnet
        given = np.array([NONE if node.lmc is None else node.lmc for node in subnet.nodes])
        shown, order = np.zeros_like(given), np.argsort(subnet.lid)
        below = order[np.searchsorted(subnet.lid[order], list(self.routed)) - 1]
        for (lid, place), node in zip(self.routed.items(), below.tolist(), strict=True):
            base, (switch, port) = int(subnet.lid[node]), subnet.attachment[:, node]
            bits = (lid - base).bit_length()
            fits = 0 < base < lid and bits <= MAX_LMC and base % 2**bits == 0
            if given[node] != NONE:
                fits = 0 < base < lid and bits <= given[node]
            elif fits:
                fits = switch < subnet.switches and self.port[switch, lid] in (port, NO_ENTRY, NOT_DUMPED)
            if not fits:
                raise subnet.disagreement(place, f"LID {lid} is routed here, but no port owns it")
            shown[node] = max(shown[node], bits)
        # A subnet has one LMC for all its hosts, so a LID that no table mentions is still somebody's.
        shown[subnet.switches :] = shown[subnet.switches :].max(initial=0)
        return np.where(given == NONE, shown, given)


def read_forwarding(subnet: Subnet, paths: list[Path]) -> Forwarding:
    found = _Collected(subnet)
    for path in paths:
        found.add_file(path)
    if len(found.starts) < subnet.switches:
        raise found.lacks_table(set(found.starts), list(found.ends.values())[-1])
    lmc = found.lmc()
    addresses = subnet.addresses(lmc)
    for lid, guid, place in found.owners:
        destination = addresses.destination[lid]
        if destination == NONE or subnet.nodes[addresses.owner[destination]].guid != guid:
            raise subnet.disagreement(place, f"LID {lid} belongs to {guid:#018x} here, but not")
    port = np.zeros((len(addresses.lid), subnet.switches + 1), np.uint8)
    for first in range(0, subnet.switches, 64):  # a band at a time stays in the cache
        band = found.port[first : first + 64].take(addresses.lid, axis=1)
        if (band == NOT_DUMPED).any():
            row, destination = np.argwhere(band == NOT_DUMPED)[0]
            raise found.stops_short(first + row, addresses.lid[destination], found.ends[first + row])
        port[:, first : first + len(band)] = band.T
    inferred = lmc.any() and any(node.lmc is None for node in subnet.nodes)
    assumptions = (f"The LMC is {lmc.max()}, as the tables show: the topology does not give it.",) * bool(
        inferred
    )
    return Forwarding(addresses, port, [str(found.starts[s]) for s in range(subnet.switches)], assumptions)
