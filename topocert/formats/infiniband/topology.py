"""Read the cables of a fabric from a subnet list or from either form of ibnetdiscover's output."""

from pathlib import Path
from typing import NamedTuple

from topocert.formats.infiniband.kinds import Kind, pattern
from topocert.formats.infiniband.lines import Place, lines_of
from topocert.verify.errors import InputError

MAX_PORT = 253
MAX_LID = 0xBFFF
PERMISSIVE_LID = 0xFFFF
MAX_LMC = 7

End = tuple[int, int]
"""One end of a cable: a node's `guid` and a port number."""


class Node(NamedTuple):
    """A switch, or one port of a host. A host forwards nothing, so its ports are separate nodes."""

    guid: int
    """The port GUID, which every form of the topology gives."""
    is_switch: bool
    lid: int
    """The base LID, or 0 if it has none."""
    port: int
    """Which port of its host this is, or 0 for a switch."""
    name: str
    node_guid: int | None = None
    lmc: int | None = None

    def __str__(self) -> str:
        return f"'{self.name}' ({self.guid:#018x})"


class Topology:
    """What one file says."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.nodes: dict[int, Node] = {}
        self.node_lines: dict[int, int] = {}
        self.cables: dict[End, tuple[End, int]] = {}
        """The far end of each cable, and the line that gives it."""
        self.inactive: set[End] = set()

    def add_node(self, node: Node, line: int) -> int:
        if node.lid == PERMISSIVE_LID:
            node = node._replace(lid=0)
        if node.lid > MAX_LID or (node.lmc or 0) > MAX_LMC:
            wrong = f"LID {node.lid}" if node.lid > MAX_LID else f"LMC {node.lmc}"
            raise Place(self.path, line).error(f"{node} has the {wrong}, which is too high")
        known = self.nodes.setdefault(node.guid, node)
        first = self.node_lines.setdefault(node.guid, line)
        if difference := _difference(known, node):
            raise Place(self.path, line).error(f"{node} has {difference} on line {first}")
        return node.guid

    def add_cable(self, near: End, far: End, line: int) -> None:
        if not (0 < near[1] <= MAX_PORT and 0 < far[1] <= MAX_PORT) or near == far:
            what = f"a cable joins two ports from 1 to {MAX_PORT}, not {near[1]} and {far[1]}"
            raise Place(self.path, line).error(what)
        known, first = self.cables.setdefault(near, (far, line))
        if known != far:
            raise Place(self.path, line).error(f"{self.show(near)} leads somewhere else on line {first}")

    def show(self, end: End) -> str:
        return f"port {end[1]} of {self.nodes.get(end[0], hex(end[0]))}"

    def place(self, guid: int) -> Place:
        return Place(self.path, self.node_lines[guid])

    def checked(self) -> "Topology":
        """These files have no footer, but list each cable from both ends: a cut leaves one end unmatched."""
        if not self.cables:
            raise Place(self.path, 1).error("there is no cable in this file. It is cut short or damaged")
        for near, (far, line) in self.cables.items():
            back, other = self.cables.get(far, (None, 0))
            if back != near:
                problem = (
                    f"line {other} has another cable there"
                    if back
                    else "no line gives the way back. The file is cut short or damaged"
                )
                raise Place(self.path, line).error(
                    f"{self.show(near)} leads to {self.show(far)}, but {problem}"
                )
        return self

    def absorb(self, other: "Topology") -> None:
        """Take in what another file adds, once it is known to describe the same fabric."""
        for one, two in ((self, other), (other, self)):
            for near, (far, line) in one.cables.items():
                if two.cables.get(near, (None,))[0] != far:
                    cable = f"{one.show(near)} leads to {one.show(far)}"
                    raise _disagreement(Place(one.path, line), f"{cable}, but not in {two.path}")
        for guid, theirs in other.nodes.items():
            ours = self.nodes.get(guid)
            if ours is None or (difference := _difference(ours, theirs)):
                what = f"{difference} in {self.place(guid)}" if ours else f"no place in {self.path}"
                raise _disagreement(other.place(guid), f"{theirs} has {what}")
            self.nodes[guid] = Node._make(b if a is None else a for a, b in zip(ours, theirs, strict=True))
        self.inactive |= other.inactive


def _disagreement(place: Place, what: str) -> InputError:
    return place.error(f"{what}. The two dumps disagree")


def _difference(known: Node, new: Node) -> str | None:
    """Names are not compared, since a node name map changes them in one tool's output only."""
    if known == new:
        return None
    fields = {"is_switch": "kind", "lid": "LID", "port": "port", "node_guid": "node GUID", "lmc": "LMC"}
    for field, word in fields.items():
        old, now = getattr(known, field), getattr(new, field)
        if None not in (old, now) and old != now:
            return f"{word} {now} here, but {old}" if word in ("LID", "LMC") else f"another {word}"
    return None


_GUID, _NAME = r"([0-9a-f]{1,16})", r"(.{0,200}?)"
_LISTED_END = (
    rf"\{{ (sw|ca|rt)\S*? ports:\w++ (?:systemguid:\w++ )?nodeguid:{_GUID} portguid:{_GUID} [^{{]*+"
    rf"\{{{_NAME}\}} lid:([0-9a-f]{{1,4}}) pn:([0-9a-f]{{1,2}}) \}} "
)
_LISTED_CABLE = pattern(_LISTED_END * 2 + r"phy=\S*? log=(act|arm|ini|dwn)[^{]*")


def read_subnet_list(path: Path) -> Topology:
    topology = Topology(path)
    seen: dict[tuple[str, ...], End] = {}

    def end(fields: tuple[str, ...], line: int) -> End:
        kind, node_guid, guid, name, lid, port = fields
        number, is_switch = int(port, 16), kind.upper() == "SW"
        if is_switch and (switch := seen.get(fields[:-1])):
            return switch[0], number
        node = Node(
            int(guid, 16), is_switch, int(lid, 16), number * (not is_switch), name, int(node_guid, 16)
        )
        seen[fields[:-1] if is_switch else fields] = found = topology.add_node(node, line), number
        return found

    for line, text in lines_of(path):
        if match := _LISTED_CABLE.fullmatch(text):
            fields = match.groups()
            near, far = (
                seen.get(fields[:6]) or end(fields[:6], line),
                seen.get(fields[6:12]) or end(fields[6:12], line),
            )
            topology.add_cable(near, far, line)
            if fields[12].upper() != "ACT":
                topology.inactive |= {near, far}
        elif text[0] == "{":
            raise Place(path, line).unreadable(text, "a cable, written { end } { end } PHY=… LOG=…")
        else:
            Place(path, line).pass_over(text, Kind.SUBNET)
    return topology.checked()


_PORT = rf"\[(\d{{1,3}})\](?:\[ext \d+\])?(?: ?\({_GUID}\))?"
_HEADING = pattern(
    rf'(switch|ca|rt) \d+ "[shr]-{_GUID}" # "(.*)"(?: \w+ port 0 lid (\d{{1,5}}) lmc (\d{{1,2}})|[^"]*?) ?'
)
_SWITCH_GUIDS = pattern(rf"switchguid=0x{_GUID}\({_GUID}\)")
_PORT_LINE = pattern(
    rf'{_PORT} "([shr])-{_GUID}"{_PORT} # (?:lid (\d{{1,5}}) lmc (\d{{1,2}}) )?".*" lid (\d{{1,5}}) \S.*'
)
_SHORT_END = rf"(sw|ca|rt) (\d{{1,5}}) (\d{{1,3}}) 0x{_GUID}"
_SHORT_CABLE = pattern(rf"{_SHORT_END} [^-']*- {_SHORT_END} \( '{_NAME}' - '{_NAME}' \)")
_UNUSED_PORT = pattern(rf"{_SHORT_END} [^-']*'.*'")
_RECORD = pattern(r"\[\d|\[$|(?:switch|sw|ca|rt) \d")


def read_discovery(path: Path) -> Topology:
    topology = Topology(path)
    switch_guids: dict[int, int] = {}
    heading: tuple[int, str, int | None] | None = None
    """The node whose ports are being listed: its node GUID, its name and, for a switch, its port GUID."""
    cables: list[tuple[End, int, int | None, int, int, int]] = []
    for line, text in lines_of(path):
        place = Place(path, line)
        if match := _PORT_LINE.fullmatch(text):
            port, guid, _, far_node, far_port, far_guid, lid, lmc, far_lid = match.groups()
            if heading is None or (heading[2] is None) != bool(guid and lid):
                raise place.unreadable(text, "a port of the node above it")
            node_guid, name, own = heading
            if own is None:
                node = Node(int(guid, 16), False, int(lid), int(port), name, node_guid, int(lmc))
                own = topology.add_node(node, line)
            far = int(far_guid, 16) if far_guid else None
            cables.append(((own, int(port)), int(far_node, 16), far, int(far_port), int(far_lid), line))
        elif (match := _HEADING.fullmatch(text)) and (match[1].lower() == "switch") == bool(match[4]):
            node_guid, own = int(match[2], 16), None
            if match[4]:
                own = switch_guids.get(node_guid, node_guid)
                topology.add_node(Node(own, True, int(match[4]), 0, match[3], node_guid, int(match[5])), line)
            heading = node_guid, match[3], own
        elif match := _SWITCH_GUIDS.match(text):
            switch_guids[int(match[1], 16)] = int(match[2], 16)
        elif match := _SHORT_CABLE.fullmatch(text):
            ends = []
            for (kind, lid, port, guid), name in (
                (match.groups()[:4], match[9]),
                (match.groups()[4:8], match[10]),
            ):
                is_switch = kind.upper() == "SW"
                node = Node(int(guid, 16), is_switch, int(lid), int(port) * (not is_switch), name)
                ends.append((topology.add_node(node, line), int(port)))
            topology.add_cable(ends[0], ends[1], line)
        elif not _RECORD.match(text):
            place.pass_over(text, Kind.DISCOVERY)
        elif not _UNUSED_PORT.fullmatch(text):
            raise place.unreadable(text, "a node or a port as ibnetdiscover writes it")
    for near, node_guid, far, port, far_lid, line in cables:
        far = switch_guids.get(node_guid, node_guid) if far is None else far
        topology.add_cable(near, (far, port), line)
        if (known := topology.nodes.get(far)) is not None:
            topology.add_node(known._replace(lid=far_lid, node_guid=node_guid), line)
    return topology.checked()
