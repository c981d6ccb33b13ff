"""Read the output of ibnetdiscover: node by node, or with -p, one line for each port."""

from pathlib import Path

from topocert.formats.infiniband.kinds import DumpKind, pattern
from topocert.formats.infiniband.lines import FileLine, lines_of
from topocert.formats.infiniband.topology import GUID, NAME, End, Node, Topology

_PORT = rf"\[(\d{{1,3}})\](?:\[ext \d+\])?(?: ?\({GUID}\))?"
_HEADING = pattern(
    rf'(switch|ca|rt) \d+ "[shr]-{GUID}" # "(.*)"(?: \w+ port 0 lid (\d{{1,5}}) lmc (\d{{1,2}})|[^"]*?) ?'
)
_SWITCH_GUIDS = pattern(rf"switchguid=0x{GUID}\({GUID}\)")
_PORT_LINE = pattern(
    rf'{_PORT} "([shr])-{GUID}"{_PORT} # (?:lid (\d{{1,5}}) lmc (\d{{1,2}}) )?".*" lid (\d{{1,5}}) \S.*'
)
_SHORT_END = rf"(sw|ca|rt) (\d{{1,5}}) (\d{{1,3}}) 0x{GUID}"
_SHORT_CABLE = pattern(rf"{_SHORT_END} [^-']*- {_SHORT_END} \( '{NAME}' - '{NAME}' \)")
_UNUSED_PORT = pattern(rf"{_SHORT_END} [^-']*'.*'")
_RECORD = pattern(r"\[\d|\[$|(?:switch|sw|ca|rt) \d")


def read_discovery(path: Path) -> Topology:
    topology = Topology(path)
    switch_guids: dict[int, int] = {}
    heading: tuple[int, str, int | None] | None = None
    """The node whose ports are being listed: its node GUID, its name and, for a switch, its port GUID."""
    cables: list[tuple[End, int, int | None, int, int, int]] = []
    for line, text in lines_of(path):
        place = FileLine(path, line)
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
            place.pass_over(text, DumpKind.DISCOVERY)
        elif not _UNUSED_PORT.fullmatch(text):
            raise place.unreadable(text, "a node or a port as ibnetdiscover writes it")
    for near, node_guid, far, port, far_lid, line in cables:
        far = switch_guids.get(node_guid, node_guid) if far is None else far
        topology.add_cable(near, (far, port), line)
        if (known := topology.nodes.get(far)) is not None:
            topology.add_node(known._replace(lid=far_lid, node_guid=node_guid), line)
    return topology.checked()
