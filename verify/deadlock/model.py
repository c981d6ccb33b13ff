"""How packets hold channels and wait for them: what a verdict on deadlock assumes."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from topocert.verify.errors import InputError
from topocert.verify.links import NONE, Ints, Links
from topocert.verify.routing import MAX_VCS

Switching = Literal["wormhole", "packet", "circuit"]
Choice = Literal["adaptive", "oblivious"]
Buffers = Literal["one-packet", "shared"]


@dataclass(frozen=True)
class Model:
    switching: Switching = "wormhole"
    choice: Choice = "adaptive"
    """Whether a blocked packet takes any offered channel that frees up, or is tied to one."""
    half_duplex: bool = False
    buffers: Buffers = "one-packet"

    def __post_init__(self) -> None:
        for name, kind in (("switching", Switching), ("choice", Choice), ("buffers", Buffers)):
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} must be {' or '.join(get_args(kind))}, not {getattr(self, name)!r}")

    def resource(self, links: Links, link: Ints, vc: Ints) -> Ints:
        """What a packet on each channel holds. In half duplex the two directions of a link share it."""
        if self.half_duplex:
            back = links.reverse[link]
            link = np.where(back == NONE, link, np.minimum(link, back))
        return link * MAX_VCS + vc

    def describe(self, vcs: int) -> str:
        duplex = ", half duplex" * self.half_duplex
        return f"{self.switching}{duplex}, {vcs} virtual channel{'s' * (vcs != 1)}"


ASSUMPTIONS = (
    "A destination consumes each packet that reaches it, whatever it has to send itself.",
    "A blocked packet keeps its channels. Bubble flow control, dropping and time-outs are not modelled.",
)
