"""What a picture shows, in the network's own addresses and with no geometry."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from topocert.pictures.look import PLAIN, Look
from topocert.verify.network import Address, Network, show

# From Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, GREY, PALE, WHITE = "#222222", "#666666", "#b8bcc2", "#ffffff"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, "#332288", "#777733")

Style = Literal["line", "arrow", "wait", "stray", "failed"]
"""A wait is a dashed arrow over part of a link. A stray hop is a dashed arrow where there may be no link."""


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


class Stroke(NamedTuple):
    tail: Address
    head: Address
    colour: str
    style: Style = "arrow"
    tag: str = ""
    port: object = None
    """Which of several parallel links is meant."""


class Key(NamedTuple):
    """A line of the legend. With no style, its sample is a node; with no colour either, it is a remark."""

    text: str
    colour: str | None = None
    style: Style | None = None
    tag: str = ""


@dataclass
class Scene:
    network: Network
    title: str
    look: Look = PLAIN
    strokes: list[Stroke] = field(default_factory=list)
    tints: dict[Address, str] = field(default_factory=dict)
    marks: dict[Address, str] = field(default_factory=dict)
    """Nodes that are filled with a colour."""
    notes: dict[Address, str] = field(default_factory=dict)
    """A second line for a node's label."""
    about_notes: str = ""
    legend: list[Key] = field(default_factory=list)
    cycle: list[Address] = field(default_factory=list)
    """Nodes to put on a circle, if the network is too large to show."""
    around: list[Address] = field(default_factory=list)
    """Show only the surroundings of these nodes."""
    shaped_like: tuple[Network, list[Address], list[list[Address]]] | None = None
    """Lay the nodes out as copies of a guest: it, those of its nodes that are shown, and their places in each copy."""

    def name(self, node: Address) -> str:
        """What the labels and the legend call a node."""
        return show(node) if self.look.bits is None or node is None else f"{node:0{self.look.bits}b}"

    @property
    def focus(self) -> list[Address]:
        """The nodes that must be shown."""
        ends = (end for stroke in self.strokes for end in stroke[:2])
        return list(dict.fromkeys([*self.cycle, *ends, *self.marks, *self.tints, *self.around]))
