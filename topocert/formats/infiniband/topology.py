"""The nodes and cables of a fabric, as one file gives them."""

from pathlib import Path
from typing import NamedTuple

from topocert.formats.infiniband.lines import FileLine
from topocert.verify.runtime.errors import InputError

MAX_PORT = 253
MAX_LID = 0xBFFF
PERMISSIVE_LID = 0xFFFF
MAX_LMC = 7

GUID, NAME = r"([0-9a-f]{1,16})", r"(.{0,200}?)"
"""Patterns."""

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
        self.listed_once = False
        """Whether each cable was given from one end only, so that nothing shows the list to be whole."""

    def add_node(self, node: Node, line: int) -> int:
        if node.lid == PERMISSIVE_LID:
            node = node._replace(lid=0)
        if node.lid > MAX_LID or (node.lmc or 0) > MAX_LMC:
            wrong = f"LID {node.lid}" if node.lid > MAX_LID else f"LMC {node.lmc}"
            raise FileLine(self.path, line).error(f"{node} has the {wrong}, which is too high")
        known = self.nodes.setdefault(node.guid, node)
        first = self.node_lines.setdefault(node.guid, line)
        if known != node and (difference := _difference(known, node)):
            raise FileLine(self.path, line).error(f"{node} has {difference} on line {first}")
        return node.guid

    def add_cable(self, near: End, far: End, line: int) -> None:
        if not (0 < near[1] <= MAX_PORT and 0 < far[1] <= MAX_PORT) or near == far:
            what = f"a cable joins two ports from 1 to {MAX_PORT}, not {near[1]} and {far[1]}"
            raise FileLine(self.path, line).error(what)
        known, first = self.cables.setdefault(near, (far, line))
        if known != far:
            raise FileLine(self.path, line).error(f"{self.show(near)} leads somewhere else on line {first}")

    def show(self, end: End) -> str:
        return f"port {end[1]} of {self.nodes.get(end[0], hex(end[0]))}"

    def place(self, guid: int) -> FileLine:
        return FileLine(self.path, self.node_lines[guid])

    def add_far_ends(self) -> None:
        """Complete a list that gives each cable once. One that gives any cable twice must give them all so."""
        if not any(far in self.cables for far, _ in self.cables.values()):
            self.listed_once = True
            for near, (far, line) in list(self.cables.items()):
                self.add_cable(far, near, line)

    def checked(self) -> "Topology":
        """These files have no footer, but list each cable from both ends: a cut leaves one end unmatched."""
        if not self.cables:
            raise FileLine(self.path, 1).error("there is no cable in this file. It is cut short or damaged")
        for near, (far, line) in self.cables.items():
            back, other = self.cables.get(far, (None, 0))
            if back != near:
                problem = (
                    f"line {other} has another cable there"
                    if back
                    else "no line gives the cable from that end. The file is cut short or damaged"
                )
                raise FileLine(self.path, line).error(
                    f"{self.show(near)} leads to {self.show(far)}, but {problem}"
                )
        return self

    def absorb(self, other: "Topology") -> None:
        """Take in what another file adds, once it is known to describe the same fabric."""
        for one, two in ((self, other), (other, self)):
            for near, (far, line) in one.cables.items():
                if two.cables.get(near, (None,))[0] != far:
                    cable = f"{one.show(near)} leads to {one.show(far)}"
                    raise _disagreement(FileLine(one.path, line), f"{cable}, but not in {two.path}")
        for guid, theirs in other.nodes.items():
            ours = self.nodes.get(guid)
            if ours is None or (difference := _difference(ours, theirs)):
                what = f"{difference} in {self.place(guid)}" if ours else f"no place in {self.path}"
                raise _disagreement(other.place(guid), f"{theirs} has {what}")
            self.nodes[guid] = Node._make(b if a is None else a for a, b in zip(ours, theirs, strict=True))
        self.inactive |= other.inactive
        self.listed_once &= other.listed_once


def _disagreement(place: FileLine, what: str) -> InputError:
    return place.error(f"{what}. The two dumps disagree")


def _difference(known: Node, new: Node) -> str | None:
    """Names are not compared, since a node name map changes them in one tool's output only."""
    fields = {"is_switch": "kind", "lid": "LID", "port": "port", "node_guid": "node GUID", "lmc": "LMC"}
    for field, word in fields.items():
        old, now = getattr(known, field), getattr(new, field)
        if None not in (old, now) and old != now:
            return f"{word} {now} here, but {old}" if word in ("LID", "LMC") else f"another {word}"
    return None
