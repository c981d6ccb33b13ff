"""How packets hold channels and wait for them: what a verdict on deadlock assumes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from topocert.verify.graphs.links import NONE, Ints, Links
from topocert.verify.result import Result, Standing, Verdict
from topocert.verify.routing import MAX_VCS, Buffers, Choice, Routing
from topocert.verify.runtime.errors import InputError

Switching = Literal["wormhole", "packet", "circuit"]


@dataclass(frozen=True)
class Model:
    """The router. A packet is *tied* if it must wait for the hop that it picked, even while another is free.

    Under the choice "port" it is not tied, but may take only the hops over the link that it picked.
    """

    switching: Switching = "wormhole"
    choice: Choice = "adaptive"
    half_duplex: bool = False
    buffers: Buffers = "one-packet"
    unstated: tuple[str, ...] = ()
    """Which of "choice" and "buffers" nobody has given. The forgiving values stand in, but decide no *holds*."""

    @classmethod
    def for_routing(
        cls,
        routing: Routing,
        switching: Switching = "wormhole",
        choice: Choice | None = None,
        half_duplex: bool = False,
        buffers: Buffers | None = None,
    ) -> "Model":
        """What is not given here is as the routing states it, or else unstated."""
        choice, buffers = choice or routing.choice, buffers or routing.buffers
        unstated = ("choice",) * (not choice) + ("buffers",) * (not buffers and switching != "circuit")
        return cls(switching, choice or "adaptive", half_duplex, buffers or "one-packet", unstated)

    def __post_init__(self) -> None:
        for name, kind in (("switching", Switching), ("choice", Choice), ("buffers", Buffers)):
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} must be {' or '.join(get_args(kind))}, not {getattr(self, name)!r}")
        if not isinstance(self.half_duplex, bool):
            raise InputError(f"half_duplex must be True or False, not {self.half_duplex!r}")

    @property
    def queues(self) -> bool:
        """Whether a packet can be granted a channel whose buffer is still full. A circuit has no buffers."""
        return self.buffers == "shared" and self.switching != "circuit"

    @property
    def tied(self) -> bool:
        """Whether a packet can be left waiting for one hop while another is free."""
        return self.choice == "oblivious" or self.queues

    @property
    def takes_any(self) -> bool:
        """Whether a blocked packet takes whichever of its hops becomes free."""
        return self.choice == "adaptive" and not self.queues

    @property
    def if_tied(self) -> "Model | None":
        """The least forgiving router that fits what is stated, if it ties packets and this one does not."""
        if self.tied or not self.unstated:
            return None
        choice: Choice = "oblivious" if "choice" in self.unstated else self.choice
        buffers: Buffers = "shared" if "buffers" in self.unstated else self.buffers
        return replace(self, choice=choice, buffers=buffers, unstated=())

    @property
    def router(self) -> str:
        """What decides whether packets are tied, in words."""
        if self.tied:
            return "oblivious choice" if self.choice == "oblivious" else "shared buffers"
        return f"{self.choice} choice" + ", one-packet buffers" * (self.switching != "circuit")

    def resource(self, links: Links, link: Ints, vc: Ints) -> Ints:
        """What a packet on each channel holds. In half duplex the two directions of a link share it."""
        if self.half_duplex:
            back = links.reverse[link]
            link = np.where(back == NONE, link, np.minimum(link, back))
        return link * MAX_VCS + vc

    def resources(self, links: Links, channels: Sequence[tuple[int, int]]) -> list[int]:
        """`resource`, for a list of channels."""
        return list(map(int, self.resource(links, *np.array(channels, np.int64).reshape(-1, 2).T).tolist()))

    def assumptions(self, with_choices: bool) -> tuple[str, ...]:
        """What a verdict on cyclic dependencies assumes, beyond ASSUMPTIONS."""
        made = {
            ANY_TRAFFIC: True,
            _SHARED: self.queues,
            _ONE_PACKET: self.buffers == "one-packet" and self.switching != "circuit",
            _OBLIVIOUS: with_choices and self.choice == "oblivious",
            _PORT: with_choices and self.choice == "port" and not self.tied,
            _ADAPTIVE: with_choices and self.takes_any,
        }
        return tuple(assumption for assumption, applies in made.items() if applies)

    def describe(self, vcs: int | None = None, with_router: bool = False, vnets: int = 1) -> str:
        """The model in words. The router belongs in them where the verdict depends on it."""
        words = [self.switching, *["half duplex"] * self.half_duplex]
        each = f" in each of {vnets} virtual networks" * (vnets > 1)
        words += [] if vcs is None else [f"{vcs} virtual channel{'s' * (vcs != 1)}{each}"]
        return ", ".join(words + [self.router] * with_router)


ASSUMPTIONS = (
    Standing(
        "A destination consumes each packet that reaches it, whatever it has to send itself.",
        "destinations accept",
    ),
    Standing(
        "A blocked packet keeps its channels. Bubble flow control, dropping and time-outs are not modelled.",
        "blocked packets wait",
    ),
)
WITH_MESSAGES = (
    Standing(
        "A packet that causes another keeps its channels until that takes its first. Any other is consumed on arrival.",
        "a message waits to send the next, destinations accept the others",
    ),
    *ASSUMPTIONS[1:],
)
ANY_TRAFFIC = Standing(
    "Packets may have any length and timing, and a source may have several under way.", "any traffic"
)
_ONE_PACKET = Standing(
    "A buffer holds one packet at a time: a channel is granted only when its buffer is empty.",
    "one-packet buffers",
)
_SHARED = Standing(
    "Buffers are shared: a packet may be granted a channel whose buffer is still full, and cannot choose again.",
    "shared buffers",
)
_OBLIVIOUS = Standing(
    "A packet picks one of its hops, free or not, and waits for that one.", "oblivious choice"
)
_PORT = Standing(
    "A packet picks one of its links, free or not, and takes any offered channel on it that becomes free.",
    "port choice",
)
_ADAPTIVE = Standing("A blocked packet takes any offered channel that becomes free.", "adaptive choice")


def on_either_router(claim: str, hopeful: Result, tied: Result, model: Model) -> Result:
    """Combine a verdict that holds if blocked packets can choose again with the one if they cannot.

    `claim` names no router. It is what stays unknown if the two verdicts differ.
    """
    if tied:
        return tied
    unstated = model.unstated
    safe, unsafe = (
        " ".join(f"--{name} {getattr(m, name)}" for name in unstated) for m in (model, model.if_tied)
    )
    outcomes = [
        {"options": options, "verdict": result.verdict.value}
        for options, result in ((safe, hopeful), (unsafe, tied))
    ]
    otherwise = (
        f"it is refuted: {tied.headline}."
        if tied.verdict is Verdict.REFUTED
        else f"it is undecided. {tied.reason}"
    )
    return replace(
        hopeful,
        claim=claim,
        verdict=Verdict.UNKNOWN,
        assumptions=tuple(step for step in hopeful.assumptions if step not in model.assumptions(True)),
        facts={**hopeful.facts, "outcomes": outcomes},
        reason=(
            f"The verdict depends on the router's {' and '.join(unstated)}, which nothing states. "
            f"With {safe}, it holds. With {unsafe}, {otherwise}"
        ),
        details=(),
        evidence=None,
    )
