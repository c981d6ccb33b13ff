"""Read opensm-subnet.lst or ibdiagnet2.lst. A line is `{ end } { end } PHY=4x LOG=ACT`, in hexadecimal."""

import re
from functools import lru_cache
from pathlib import Path

from topocert.formats.infiniband.kinds import DumpKind, is_from_ibdiagnet, pattern
from topocert.formats.infiniband.lines import FileLine, lines_of
from topocert.formats.infiniband.topology import GUID, NAME, Node, Topology

_NODE = pattern(
    rf"\{{ (sw|ca|rt)[-a-z]*+ ports:\w++ (?:systemguid:\w++ )?nodeguid:{GUID} portguid:{GUID} [^{{]*+"
    rf"\{{{NAME}\}} lid:([0-9a-f]{{1,4}})"
)
_STATE = pattern(r"phy=\S*? log=(act|arm|ini|dwn)[^{]*")
_PORT = pattern(r" pn:([0-9a-f]{1,2}) \} ")
_USUAL_PORT = re.compile(r" PN:([0-9A-F]{2}) \} ")
"""The same as OpenSM writes it, which is much quicker to search for."""


@lru_cache
def _is_active(words: str) -> bool | None:
    state = _STATE.fullmatch(words)
    return None if state is None else state[1].upper() == "ACT"


def read_subnet_list(path: Path) -> Topology:
    topology = Topology(path)
    # A switch is described in the same words for each of its ports, so those are read only once.
    switches: dict[str, int] = {}

    def node(words: str, port: int, line: int) -> int:
        if not (match := _NODE.fullmatch(words)):
            raise FileLine(path, line).unreadable(words, "one end of a cable")
        kind, node_guid, guid, name, lid = match.groups()
        is_switch = kind.upper() == "SW"
        found = Node(
            int(guid, 16), is_switch, int(lid, 16), 0 if is_switch else port, name, int(node_guid, 16)
        )
        if is_switch:
            switches[words] = found.guid
        return topology.add_node(found, line)

    for line, text in lines_of(path):
        if text[0] == "#" or (text[0] != "{" and not _PORT.search(text)):
            FileLine(path, line).pass_over(text, DumpKind.SUBNET)
            continue
        parts = _USUAL_PORT.split(text)
        if len(parts) != 5:
            parts = _PORT.split(text)
        if len(parts) != 5 or (active := _is_active(parts[4])) is None:
            raise FileLine(path, line).unreadable(text, "a cable, written { end } { end } PHY=… LOG=…")
        one, port, other, far_port, _ = parts
        here, there = int(port, 16), int(far_port, 16)
        near = switches.get(one) or node(one, here, line), here
        far = switches.get(other) or node(other, there, line), there
        topology.add_cable(near, far, line)
        if not active:
            topology.inactive |= {near, far}
    if is_from_ibdiagnet(path):
        topology.add_far_ends()
    return topology.checked()
