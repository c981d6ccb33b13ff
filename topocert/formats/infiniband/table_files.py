"""Read forwarding tables: opensm.fdbs, opensm-lfts.dump, and the output of dump_fts and ibroute.

Rows in the tools' own layout are decoded a block at a time. Any other line goes through a pattern.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from topocert.formats.infiniband.kinds import DumpKind, pattern
from topocert.formats.infiniband.lines import HEX, NOT_A_NUMBER, Block, FileLine, blocks_of, pair, pair_values
from topocert.formats.infiniband.topology import MAX_LID
from topocert.verify.fabric.model import NO_ENTRY
from topocert.verify.graphs.links import Ints

_HUNDREDS = pair_values({f" {digit}": 100 * digit for digit in range(3)})
_UNITS = pair_values({f"{number:02}": number for number in range(100)})
_LID = r"(0x[0-9a-f]{1,4}|\d{1,5})"
_ROW = pattern(r"0x([0-9a-f]{1,4})(?: ?: ?| )(?:(\d{1,3})(?: .*|:.*)?|unreachable ?)")
_WHOLE_FDBS_ROW = pattern(r".*(?:unreachable|unknown|yes|!) ?")
_FDBS_HEADING = pattern(r"\w*dump_ucast_routes: switch 0x([0-9a-f]{1,16}) ?")
_HEADING = pattern(
    rf"unicast lids \[{_LID}-{_LID}\] of switch (?:lid (\d{{1,5}}))?.*? ?guid 0x([0-9a-f]{{1,16}}) .*"
)
_FOOTER = pattern(r"(\d{1,9}) (valid )?lids dumped ?")
_CAPTION = pattern(r"lid [:\w].*|port info ?|plft_num: 0|ibwarn:.*|#.*|")
_TOOL_ERROR = pattern(r".*iberror")
_RECORD = pattern(r"0$|0x|\w*dump_ucast|unicast lids|plft_num")
_OWNER = pattern(r"portguid 0x([0-9a-f]{1,16})")
_UNOWNED = ("unknown node", "node info not", "illegal port")
"""How ibroute, dump_fts and both of them mark a row whose LID leads to no port."""
_NO_OWNER = pattern("|".join(_UNOWNED))


@dataclass(eq=False)
class SwitchTable:
    """One switch's table, as one file gives it."""

    place: FileLine
    form: Literal["fdbs", "lfts", "ibroute"]
    guid: int
    switch_lid: int | None = None
    low: int = 0
    high: int = MAX_LID
    """The table speaks for the LIDs from `low` to `high`. One that has no row has no entry."""
    parts: list[tuple[Ints, Ints, Ints]] = field(default_factory=list)
    sample: tuple[Block, Ints] | None = None
    """Its first rows, whose comments may name the owner of each LID."""
    unowned: list[int] = field(default_factory=list)
    """LIDs that the tool itself found to lead nowhere."""
    lids: Ints = field(init=False)
    ports: Ints = field(init=False)
    lines: Ints = field(init=False)

    def add(self, block: Block, rows: Ints, lids: Ints, ports: Ints) -> None:
        self.parts.append((lids, ports, rows + block.first_line))
        self.sample = self.sample or (block, rows)
        span = block.start[rows[0]], block.end[rows[-1]]
        if self.form == "fdbs":
            if block.cut and rows[-1] == len(block.end) - 1 and not _WHOLE_FDBS_ROW.fullmatch(block.text(-1)):
                raise block.place(rows[-1]).unreadable(block.text(-1), "a whole row")
        elif any(block.data.find(words.encode(), *span) >= 0 for words in _UNOWNED):
            listed = zip(rows.tolist(), lids.tolist(), strict=True)
            self.unowned += [lid for row, lid in listed if _NO_OWNER.search(block.text(row), 0, 40)]

    def place_of(self, lid: int) -> FileLine:
        rows = np.flatnonzero(self.lids == lid)
        return FileLine(self.place.path, int(self.lines[rows[-1]])) if len(rows) else self.place

    @property
    def end(self) -> FileLine:
        return FileLine(self.place.path, int(self.lines[-1])) if len(self.lines) else self.place

    def named_owners(self) -> Iterator[tuple[int, int, FileLine]]:
        """Some LIDs, each with the port GUID that its comment gives."""
        if self.sample and self.form != "fdbs":
            block, rows = self.sample
            for lid, row in zip(self.lids.tolist(), rows.tolist(), strict=False):
                if match := _OWNER.search(block.text(row)):
                    yield lid, int(match[1], 16), block.place(row)

    def closed(self, last_line: str) -> "SwitchTable":
        """Check the table against the line that ends it."""
        empty = np.zeros(0, np.int64)
        self.lids, self.ports, self.lines = map(np.concatenate, zip((empty,) * 3, *self.parts, strict=True))
        lids, footer, whose = (
            self.lids,
            _FOOTER.fullmatch(last_line),
            f"the table of switch {self.guid:#018x}",
        )
        if not (lids[1:] > lids[:-1]).all() and (uses := np.bincount(lids)).max() > 1:
            lid, unfinished = (
                int(uses.argmax()),
                ", which has no footer" * (self.form != "fdbs" and not footer),
            )
            raise self.place_of(lid).error(
                f"LID {lid:#06x} is on {uses.max()} rows of {whose}{unfinished}. It is damaged"
            )
        if len(wrong := np.flatnonzero((lids < self.low) | (lids > self.high) | (self.ports > NO_ENTRY))):
            lid = int(lids[wrong[0]])
            raise self.place_of(lid).error(f"LID {lid:#06x} or port {self.ports[wrong[0]]} is out of range")
        top = int(lids.max(initial=0))
        if self.form == "fdbs":
            self.high = top
        elif not footer:
            # Some switches refuse the block after their last, and ibroute then gives up with every row printed.
            if top != self.high or not _TOOL_ERROR.match(last_line):
                raise self.end.error(f"{whose} ends without the line 'N lids dumped'. It is cut short")
        elif int(footer[1]) != len(lids) and (footer[2] or int(footer[1]) != self.high):
            raise self.end.error(
                f"{whose} has {len(lids)} rows, but its footer says {footer[1]}. It is damaged"
            )
        elif self.form == "ibroute" and self.high % 64 == 0 and top < self.high:
            self.high -= 1  # ibroute never asks for a block that holds only the top LID
        return self


def _heading(text: str, place: FileLine) -> SwitchTable | None:
    if match := _FDBS_HEADING.fullmatch(text):
        return SwitchTable(place, "fdbs", int(match[1], 16))
    if match := _HEADING.fullmatch(text):
        in_hex = "x" in match[2].lower()
        low, high = (int(lid, 16 if "x" in lid.lower() else 10) for lid in match.group(1, 2))
        lid = int(match[3]) if match[3] else None
        return SwitchTable(
            place, "ibroute" if in_hex else "lfts", int(match[4], 16), lid, low, min(high, MAX_LID)
        )
    return None


def _decoded(block: Block) -> tuple[Ints, Ints, list[int]]:
    """Each line's LID and port, the port being NOT_A_NUMBER or more unless it is a row; and the other lines."""
    prefix, upper, lower, *rest = block.pairs(8)
    lid = HEX.take(upper) * 256 + HEX.take(lower)
    colon = rest[0] == pair(" :")
    if 2 * np.count_nonzero(colon) > len(colon):  # "0x0001 : 002  : …"
        port = _HUNDREDS.take(rest[1]) + _UNITS.take(rest[2])
        usual = colon & (rest[3] == pair("  "))
        none = np.flatnonzero(rest[1] == pair(" U"))
        none = none[colon[none] & (rest[2][none] == pair("NR")) & (rest[4][none] == pair("CH"))]
        port[none], usual[none] = NO_ENTRY, True
    else:  # "0x0001 002 …"
        port = _HUNDREDS.take(rest[0]) + _UNITS.take(rest[1])
        usual = rest[2] & 0xFF == ord(" ")
    usual &= (prefix == pair("0x")) & (lid < NOT_A_NUMBER) & (port < NOT_A_NUMBER)
    others = []
    for row in np.flatnonzero(~usual).tolist():
        text = block.text(row)
        if match := _ROW.fullmatch(text):
            lid[row], port[row] = int(match[1], 16), int(match[2] or NO_ENTRY)
        else:
            port[row] = NOT_A_NUMBER
            if not _CAPTION.fullmatch(text):
                others.append(row)
    return lid, port, others


def read_tables(path: Path) -> Iterator[SwitchTable]:
    table: SwitchTable | None = None
    after: tuple[FileLine, str] | None = None
    """The first line after the table's rows: its footer, if it has one."""
    for block in blocks_of(path):
        lid, port, others = _decoded(block)
        rows = np.flatnonzero(port < NOT_A_NUMBER)
        lid, port, stops = lid[rows], port[rows], np.searchsorted(rows, others).tolist()
        for first, stop, other in zip([0, *stops], [*stops, len(rows)], [*others, None], strict=True):
            if len(run := rows[first:stop]):
                if table is None:
                    raise block.place(run[0]).error("this row has no switch's heading above it")
                if after:
                    raise after[0].error(f"'{after[1]:.60}' is followed by rows that have no heading")
                table.add(block, run, lid[first:stop], port[first:stop])
            if other is None:
                break
            text, place = block.text(other), block.place(other)
            if following := _heading(text, place):
                if table:
                    yield table.closed(after[1] if after else "")
                table, after = following, None
            elif _RECORD.match(text):
                raise place.unreadable(text, "a row or a heading of a forwarding table")
            else:
                place.pass_over(text, DumpKind.TABLES)
                after = after or (place, text)
    if table:
        yield table.closed(after[1] if after else "")
