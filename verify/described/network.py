"""A network from files that say more than its links: how it routes, who sends, and what is left in doubt.

A reader fills in this data and checks nothing. `verify.described.verdict.decide` gives the verdict.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from topocert.verify.network import ListedNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Buffers, Routing
from topocert.verify.traffic import AllPairs, Traffic

Check = Callable[[Routing, Traffic], Result]


class Doubt(NamedTuple):
    """Something in the files that topocert does not model, and which therefore makes a verdict unknown."""

    why: str
    """A sentence that names the file and the feature."""
    about: type[Routing] | None = None
    """The kind of routing that it bears on. With None, it bears on every one."""
    only_adds_routes: bool = False
    """Whether the modelled routes are real all the same, so that a lost packet or a detour still refutes."""
    advice: str = ""
    """A sentence on how to get the verdict that is withheld."""
    only_harms: bool = False
    """Whether it is a further fault of the design, so that every counterexample still refutes."""


class DescribedNetwork(ListedNetwork):
    buffers: Buffers | None = None
    """The router's buffers, if the format fixes them."""
    assumptions: tuple[str, ...] = ()
    """What every verdict on a routing here takes for granted. A routing carries its own as well."""
    doubts: tuple[Doubt, ...] = ()
    by_node: str = ""
    """What a routing with one destination for each node leaves out here, for the scope of a verdict on it."""

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        """The routings that the files describe, by name. The first is the default."""
        return {}

    def traffic(self, all_paths: bool) -> Traffic:
        """Who sends to whom. With `all_paths`, switches send and receive too."""
        return AllPairs(self)
