"""Read the service level of each path: lines of `source GUID, LID, SL`, or the path records that saquery prints."""

from pathlib import Path

import numpy as np

from topocert.formats.infiniband.kinds import DumpKind, pattern
from topocert.formats.infiniband.lines import HEX, Block, FileLine, blocks_of, lines_of, pair
from topocert.formats.infiniband.subnet import Subnet
from topocert.verify.fabric.model import ANY, SLS, Addresses, ServiceLevels
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.runtime.errors import refuse_above

MAX_PATHS = 2**31
_SEVERAL = 2 * SLS

_ROW = pattern(r"0x([0-9a-f]{1,16}) (\d{1,5}) (\d{1,2}) ?(?:#.*)?")
_RECORD = pattern(r"0$|0x")
_OPENING = pattern(r"pathrecord dump")
_FIELD = pattern(r"(dlid|slid|sl)\.+(0x[0-9a-f]{1,4}|\d{1,5})")
_GUID_END = 18


def read_levels(
    subnet: Subnet, addresses: Addresses, lists: list[Path], records: list[Path]
) -> ServiceLevels:
    return _LevelReader(subnet, addresses).levels(lists, records)


class _LevelReader:
    def __init__(self, subnet: Subnet, addresses: Addresses) -> None:
        self.subnet, self.addresses = subnet, addresses
        shape = (subnet.size, len(addresses.lid))
        refuse_above(
            MAX_PATHS,
            shape[0] * shape[1],
            "the fabric has {} paths to keep an SL for",
            "Check a smaller one.",
        )
        self._flipped = np.zeros(shape, np.uint8)
        self.listed = np.zeros(shape[1], bool)
        self.by_host = False

    def levels(self, lists: list[Path], records: list[Path]) -> ServiceLevels:
        for path in lists:
            highest = 0
            for block in blocks_of(path):
                highest = self._add_block(block, highest)
        for path in records:
            self._add_records(path)
        return ServiceLevels(list(map(str, lists + records)), self._flipped, self.listed, self.by_host)

    def _add_block(self, block: Block, highest: int) -> int:
        guid, lid, sl, rows = _decoded(block)
        if not len(rows):
            return highest
        highest, lines = max(highest, int(sl.max())), rows + block.first_line
        if block.cut and rows[-1] == len(block.end) - 1 and sl[-1] == 1 and highest >= 10:
            raise block.place(rows[-1]).error("the file has no last line end, so this SL may be cut short")
        starts = np.flatnonzero(np.append(True, guid[1:] != guid[:-1]))
        guids, firsts, which = np.unique(guid[starts], return_index=True, return_inverse=True)
        ports = [
            self.subnet.find(g, block.place(row))
            for g, row in zip(guids.tolist(), rows[starts[firsts]], strict=True)
        ]
        which = np.repeat(which, np.diff(starts, append=len(guid)))
        shared = np.array([len(nodes) > 1 for nodes in ports])
        self.by_host |= bool(shared.any())
        for port in range(max(map(len, ports))):
            source = np.array([nodes[port % len(nodes)] for nodes in ports])
            self._store(source[which], lid, sl, shared[which], block.path, lines)
        return highest

    def _add_records(self, path: Path) -> None:
        records: list[dict[str, int]] = []
        for line, text in lines_of(path):
            if _OPENING.match(text):
                records.append({"line": line})
            elif records and (match := _FIELD.fullmatch(text)):
                value = int(match[2], 16 if "x" in match[2].lower() else 10)
                if records[-1].setdefault(match[1].lower(), value) != value:
                    raise FileLine(path, line).error(
                        f"this path record has a second {match[1]}. It is damaged"
                    )
            elif "..." not in text:
                FileLine(path, line).pass_over(text, DumpKind.PATH_RECORDS)
        for record in records:
            if len(record) < 4:
                raise FileLine(path, record["line"]).error(
                    "this path record lacks its slid, dlid or sl. It is cut short"
                )
        lines, slid, dlid, sl = np.array(
            [[r[k] for r in records] for k in ("line", "slid", "dlid", "sl")], np.int64
        )
        source = self.addresses.owner[self._destinations(slid, path, lines)]
        self._store(source, dlid, sl, np.zeros(len(sl), bool), path, lines)

    def _destinations(self, lid: Ints, path: Path, lines: Ints) -> Ints:
        destination = self.addresses.at(lid)
        if destination.min(initial=0) == NONE:
            row = destination.argmin()
            raise self.subnet.disagreement(FileLine(path, lines[row]), f"no port owns LID {lid[row]}")
        return destination

    def _store(self, source: Ints, lid: Ints, sl: Ints, shared: Flags, path: Path, lines: Ints) -> None:
        if sl.max(initial=0) >= SLS:
            raise FileLine(path, lines[sl.argmax()]).error(f"an SL is from 0 to {SLS - 1}, not {sl.max()}")
        table, value = self._flipped.ravel(), (sl ^ ANY).astype(np.uint8)
        destination = self._destinations(lid, path, lines)
        entry, self.listed[destination] = source * self._flipped.shape[1] + destination, True
        before = table[entry]
        table[entry] = value
        clash = ((before != 0) & (before != value)) | (table[entry] != value)
        # The ports of one host may well use different levels, and its node GUID does not say which uses which.
        table[entry[clash]] = _SEVERAL
        if (clash := clash & ~shared & (before != _SEVERAL)).any():
            row = clash.argmax()
            raise FileLine(path, lines[row]).error(
                f"the path from {self.subnet.names[source[row]]} to LID {lid[row]} has SL {sl[row]} here, "
                "and another SL elsewhere. The dumps disagree"
            )


def _decoded(block: Block) -> tuple[np.typing.NDArray[np.uint64], Ints, Ints, Ints]:
    """The GUID, LID and SL of each line that has them, and which lines those are."""
    data, start = np.frombuffer(block.data, np.uint8), block.start
    prefix, *digits = block.pairs(_GUID_END // 2)
    words = np.ascontiguousarray(block.pairs(8, np.minimum(start + 2, block.end)).T).view(np.uint64)
    fresh = np.flatnonzero(np.append(True, (words[1:, 0] != words[:-1, 0]) | (words[1:, 1] != words[:-1, 1])))
    octets, counts = HEX[np.array([column[fresh] for column in digits]).T], np.diff(fresh, append=len(start))
    guid = np.repeat(np.ascontiguousarray(octets, np.uint8).view(">u8").ravel().astype(np.uint64), counts)
    usual = np.repeat((octets < 256).all(axis=1), counts) & (prefix == pair("0x"))
    usual &= data[start + _GUID_END] == ord(" ")

    # The two numbers are read backwards from the end of the line. A byte that is no digit wraps to above 9.
    end = block.end - (data[block.end - 1] == ord("\r"))
    units, tens = data[end - 1] - ord("0"), data[end - 2] - ord("0")
    sl = (units + 10 * tens * (tens < 10)).astype(np.int64)
    end -= 2 + (tens < 10)
    length = end - start - (_GUID_END + 1)
    usual &= (units < 10) & (data[end] == ord(" ")) & (length > 0) & (length <= 5)
    lid = np.zeros(len(start), np.int32)
    for power in range(min(5, length.max())):
        end -= 1
        digit = (data[end] - ord("0")) * (length > power)
        usual &= digit < 10
        lid += digit * np.int32(10**power)

    for row in np.flatnonzero(~usual).tolist():
        text = block.text(row)
        if match := _ROW.fullmatch(text):
            guid[row], lid[row], sl[row], usual[row] = int(match[1], 16), int(match[2]), int(match[3]), True
        elif _RECORD.match(text):
            raise block.place(row).unreadable(text, "a source GUID, a LID and an SL")
        else:
            block.place(row).pass_over(text, DumpKind.PATH_SLS)
    rows = np.flatnonzero(usual)
    return guid[rows], lid[rows].astype(np.int64), sl[rows], rows
