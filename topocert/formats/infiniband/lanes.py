"""Read SL-to-VL tables: opensm-sl2vl.dump, the output of `smpquery sl2vl`, and the form that ibdmchk documents."""

import re
from pathlib import Path

import numpy as np

from topocert.formats.infiniband.kinds import DumpKind, is_from_ibdiagnet, pattern
from topocert.formats.infiniband.lines import BLANK, FileLine, text_of
from topocert.formats.infiniband.subnet import Subnet
from topocert.verify.fabric.model import DROP, SLS, UNKNOWN, Addresses, LaneMaps
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time

MAX_TURNS = 2**26

_HEADING = pattern(
    r"\n ?(?:(?:switch|channel adapter|router) 0x([0-9a-f]{1,16}) base lid (\d{1,5})\b"
    r"|# sl2vl table: lid (\d{1,5})\b"
    r"|0x([0-9a-f]{1,16})(?= \d+ \d+ 0x))",
)
_ROW = pattern(r"(?:ports: in )?(\d{1,3}) (?:out )?(\d{1,3})(?: ?:| (?=0x))(.*)")
_RECORD = pattern(r"\d|ports:|# sl2vl|(?:switch|channel adapter|router) 0")


def read_lanes(subnet: Subnet, addresses: Addresses, paths: list[Path]) -> LaneMaps:
    return _LaneReader(subnet, addresses).lane_maps(paths)


class _LaneReader:
    def __init__(self, subnet: Subnet, addresses: Addresses) -> None:
        self.subnet, self.addresses = subnet, addresses
        links = subnet.links
        self._width = np.ones(subnet.size, np.int64)
        np.maximum.at(self._width, links.tail, (subnet.out_port + 1) * (links.tail < subnet.switches))
        counts = self._width[links.tail]
        refuse_above(
            MAX_TURNS, int(counts.sum()), "the switches have {} pairs of ports", "Check a smaller fabric."
        )
        self._first = np.cumsum(counts) - counts
        self._map = np.zeros(counts.sum(), np.int32)
        self._numbers: dict[tuple[int, ...], int] = {(UNKNOWN,) * SLS: 0}
        self._read: dict[str, int] = {}

    def lane_maps(self, paths: list[Path]) -> LaneMaps:
        for path in paths:
            self._add_file(path)
        from_hosts = self._first[self.subnet.links.tail >= self.subnet.switches]
        # ibdiagnet asks switches only. From any other tool, a missing host means that the dump is partial.
        hosts_assumed = any(map(is_from_ibdiagnet, paths)) and not self._map[from_hosts].any()
        if hosts_assumed:
            self._map[from_hosts] = self._numbers.setdefault((0,) * SLS, len(self._numbers))
        maps = np.array(list(self._numbers), np.uint8)
        return LaneMaps(self.subnet, list(map(str, paths)), maps, self._first, self._map, hosts_assumed)

    def _add_file(self, path: Path) -> None:
        text = "\n" + text_of(path)
        first = _HEADING.search(text)
        if first is None or len(self._rows(text[: first.start()], FileLine(path, 0))):
            raise FileLine(path, 1).error("these rows belong to no node that is named by its GUID or LID")
        line, bodies = text.count("\n", 0, first.start()) + 1, dict[str, tuple[Ints, int]]()
        heading: re.Match[str] | None = first
        while heading:
            check_time()
            place, (guid, base, lid, own) = FileLine(path, line), heading.groups()
            start, heading = heading.end(), _HEADING.search(text, heading.end())
            body = text[start : heading.start() if heading else None]
            body = body if own else body[body.find("\n") :] if "\n" in body else ""
            # Most nodes have the same table as some other, which is then read only once.
            if body not in bodies:
                bodies[body] = self._rows(body, place), body.count("\n") + 1
                if not len(bodies[body][0]) or body.count("#--") == 1:
                    raise FileLine(path, line + body.rstrip().count("\n")).error("this table is cut short")
            rows, length = bodies[body]
            for node in self._named(guid or own, base or lid, place, by_port=bool(guid)):
                self._store(node, rows, place)
            line += length

    def _named(self, guid: str | None, lid: str | None, place: FileLine, by_port: bool) -> list[int]:
        subnet = self.subnet
        if guid is None:
            if (destination := self.addresses.at(np.array([int(lid or 0)]))[0]) == NONE:
                raise subnet.disagreement(place, f"no port owns LID {lid}")
            return [self.addresses.owner[destination]]
        number = int(guid, 16)
        nodes = (
            [subnet.by_port_guid[number]]
            if by_port and number in subnet.by_port_guid
            else subnet.find(number, place)
        )
        for node in nodes if lid else ():
            subnet.confirm_lid(node, int(lid or 0), place)
        return nodes

    def _rows(self, body: str, start: FileLine) -> Ints:
        """For each row: its in port, its out port, the number of its map, and its line counted from the heading."""
        rows = []
        for offset, text in enumerate(line.strip(BLANK) for line in body.split("\n")):
            if match := _ROW.fullmatch(text):
                number = self._read.get(match[3]) or self._number(
                    match[3], FileLine(start.path, start.line + offset)
                )
                rows.append((int(match[1]), int(match[2]), number, offset))
            elif _RECORD.match(text):
                raise FileLine(start.path, start.line + offset).unreadable(text, "part of an SL-to-VL table")
            else:
                FileLine(start.path, start.line + offset).pass_over(text, DumpKind.LANES)
        return np.array(rows, np.int64).reshape(-1, 4)

    def _number(self, text: str, place: FileLine) -> int:
        words = re.findall(r"[^\s|;,]+", text.lower())
        if all(re.fullmatch(r"0x[0-9a-f]{2}", word) for word in words):
            lanes = [int(digit, 16) for word in words for digit in word[2:]]
        else:
            lanes = [int(word) if re.fullmatch(r"[0-9]{1,2}", word) else UNKNOWN for word in words]
        if len(lanes) != SLS or max(lanes) > DROP or text.count("|") not in (0, SLS + 1):
            raise place.unreadable(text, f"{SLS} lanes from 0 to {DROP}")
        self._read[text] = self._numbers.setdefault(tuple(lanes), len(self._numbers))
        return self._read[text]

    def _store(self, node: int, rows: Ints, place: FileLine) -> None:
        subnet, start = self.subnet, self.subnet.links.start
        own = np.arange(start[node], start[node + 1])
        link_at = np.full(1000, NONE)
        link_at[subnet.out_port[own]] = own
        inward, outward, number, offset = rows.T
        if node >= subnet.switches:
            link_at[0], inward = own[0] if len(own) else NONE, inward * 0
        cabled = (link_at[outward] != NONE) & (inward < self._width[node])
        turn, number = self._first[link_at[outward[cabled]]] + inward[cabled], number[cabled]
        before = self._map[turn]
        self._map[turn] = number
        if (clash := ((before != 0) & (before != number)) | (self._map[turn] != number)).any():
            raise FileLine(place.path, place.line + offset[cabled][clash.argmax()]).error(
                f"another row gives {subnet.names[node]} other lanes for these ports. The dumps disagree"
            )
