"""A family of networks, such as the tori: how to build one, and everything that the commands know about it.

The built-in families are listed in `families.py`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from topocert.verify.family_definition import FamilyDefinition
from topocert.verify.graphs.links import Ints
from topocert.verify.network import Address, BaseFamily, FormulaNetwork, Network, Resized, is_integer
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError, NothingThere, refuse_above

MAX_ADDRESS_BITS = 4096
MAX_ARRAY_NODES = 2**60
"""In a larger host, node numbers may overflow an array, so a construction places each node by itself."""


class Measures(NamedTuple):
    """Closed forms, for networks too large to measure. The diameter is None where none is known."""

    links: int
    min_degree: int
    max_degree: int
    diameter: int | None


@dataclass(frozen=True)
class NamedRouting:
    """A routing that users can ask for by name."""

    function: Callable[..., Any]
    options: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each option, the number that the function is given for each word. The first is the default."""
    prepare: Callable[[FormulaNetwork], Mapping[str, Any]] | None = None
    """Gives further arguments, such as tables, or raises InputError if the routing does not apply."""
    rank: Callable[..., tuple[int, ...]] | None = None
    """Of `node`, `next` and `vc`, and meant to rise along every route. It is proposed to z3, and not trusted."""


@dataclass(frozen=True)
class Construction:
    """Disjoint copies of a guest in a host, by formula."""

    name: str
    place: Callable[[int, Address], Address]
    """The host address of a guest address, in the copy given first."""
    copies: int = 1
    images: Callable[[int], Ints] | None = None
    """A whole copy at once: the host number of each guest number. Faster than `place` on each node."""
    dilation: int = 1


@dataclass(frozen=True)
class Impossible:
    """Why a guest does not embed with dilation 1."""

    reason: str
    assumptions: tuple[str, ...]
    """The steps that rest on a written argument."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Traits:
    """What a family may say about its networks. Code asks for a trait, and never compares a family's name."""

    routings: Mapping[str, NamedRouting] = field(default_factory=dict)
    """The first is the default."""
    transitive: bool = False
    """Whether every node looks the same, so that one search from node 0 gives the diameter."""
    two_way: bool = False
    """Whether every link is known to come back. Otherwise that is checked when a network is loaded."""
    addresses: Literal["place on a line", "coordinates", "bits"] | None = None
    """What an address means. Coordinates lie within the parameter `shape`."""
    is_grid: bool = False
    """Whether each network is a product of paths or of rings."""
    wraps: bool = False
    """Whether the two ends of each axis are linked."""
    is_hypercube: bool = False
    resize: Callable[[FormulaNetwork, Sequence[Any]], Resized] | None = None
    distance: Callable[..., int] | None = None
    """A formula for the distance from `node` to `dst`, which a search may propose. It is not trusted."""
    construct: Callable[[Network, Network], Construction | Impossible | None] | None = None
    """Places a guest, given first, in a host of this family. It gives None for a guest that it does not know."""
    why_not_dilation_one: Callable[[Network, Network], Impossible | None] | None = None
    """Why a construction of greater dilation cannot be bettered, where that is known."""
    layout: Literal["honeycomb", "grid", "line", "circle", "cube", "exchanged cube", "levels"] | None = None
    """How pictures arrange the nodes."""
    advice: Callable[[FormulaNetwork, bool], str | None] | None = None
    """What to try after a deadlock. It is told whether all pairs were sending, on one virtual channel."""
    extra_facts: Callable[[FormulaNetwork], Mapping[str, Any]] | None = None
    """What `info` adds for this family."""
    paper: str | None = None
    """The folder in proofs/ whose `certifier.py` decides networks too large to enumerate."""

    @property
    def is_line(self) -> bool:
        """Whether the networks are paths or, if the family wraps, rings."""
        return self.addresses == "place on a line"


@dataclass(frozen=True, eq=False, repr=False)
class Family(Traits, BaseFamily):
    """Call it to build a network that knows its family, as in `torus((4, 4))`."""

    syntax: str
    """What follows the colon, such as "K,M,S" or "8x4". It tells `build`'s arguments: numbers, or, where it
    has an x or a slash, a tuple for each part between slashes."""
    build: Callable[..., FormulaNetwork]
    measures: Callable[[FormulaNetwork], Measures] | None = None
    name: str = field(default="", kw_only=True)
    """By default, the name of `build` with hyphens between its words."""
    definition: FamilyDefinition | None = field(default=None, kw_only=True)
    """The functions that `@family` was given."""

    def __post_init__(self) -> None:
        if not self.name:
            words = getattr(self.build, "__name__", "unnamed")
            object.__setattr__(self, "name", words.strip("_").replace("_", "-"))

    def __call__(self, *sizes: Any, **named: Any) -> FormulaNetwork:
        if self.definition and not named and any(isinstance(size, str) for size in sizes):
            # A command takes the template wherever it takes a network.
            return cast(FormulaNetwork, FamilyTemplate(f"{self.name}:{','.join(map(str, sizes))}", self))
        network = self.build(*sizes, **named)
        network.family, network.links_checked = self, self.two_way
        return network

    def __repr__(self) -> str:
        return f"<family {self.name}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        from pkgutil import resolve_name

        # A built-in family goes to another process by name, so that there is still only one of it there.
        module, variable = getattr(self.build, "__module__", ""), self.name.replace("-", "_")
        if module.startswith(f"{__package__}.") and getattr(resolve_name(module), variable, None) is self:
            return resolve_name, (f"{module}:{variable}",)
        return super().__reduce_ex__(protocol)


class FamilyTemplate(str):
    """What `ltq("{n}")` gives for a sweep: the name "ltq:{n}", which knows its family."""

    family: Family

    def __new__(cls, text: str, family: Family | None = None) -> "FamilyTemplate":
        made = super().__new__(cls, text)
        vars(made).update(family=family)
        return made


def family(
    *,
    nodes: Callable[..., int | tuple[int, ...]] | int | tuple[int, ...],
    ports: Callable[..., int] | int,
    exists: Callable[..., bool] | bool = True,
    directed: bool = False,
) -> Callable[[Callable[..., Address]], Family]:
    """Make a family of a function `(node, port, …parameters)`, which gives the neighbour through that port.

    Where there is no link, it gives the node itself. `nodes` gives a count, for addresses from 0, or a tuple of
    sides, for tuple addresses. `nodes`, `ports` and `exists` name the parameters that they read.

    >>> @family(nodes=lambda n: n, ports=2, exists=lambda n: n >= 3)
    ... def cycle(node, port, n):
    ...     return (node + 1 - 2 * port) % n
    >>> cycle(5).neighbours(0)
    [1, 4]
    """

    def define(neighbour: Callable[..., Address]) -> Family:
        name = getattr(neighbour, "__name__", "unnamed")
        definition = FamilyDefinition(name, neighbour, nodes, ports, exists, directed)
        syntax = ",".join(definition.parameters).upper()
        made = Family(syntax, partial(_member, definition), name=name, definition=definition)
        vars(made).update(__doc__=neighbour.__doc__, __module__=neighbour.__module__)
        return made

    return define


def _member(definition: FamilyDefinition, /, *values: Any, **named: Any) -> FormulaNetwork:
    wanted = f"{definition.name} takes a whole number for each of its parameters: {', '.join(definition.parameters)}"
    try:
        given = inspect.signature(definition.neighbour).bind(None, None, *values, **named)
    except TypeError as error:
        raise InputError(f"{wanted} ({error})") from None
    given.apply_defaults()
    if not all(
        is_integer(given.arguments[name]) and given.arguments[name] >= 0 for name in definition.parameters
    ):
        raise InputError(wanted)
    network = definition.network({name: int(given.arguments[name]) for name in definition.parameters})
    require_word((network.size - 1).bit_length(), network.name)
    return network


_NO_TRAITS = Traits()


def family_of(network: Network) -> Family | None:
    """`network.family`, with its full type."""
    return network.family if isinstance(network.family, Family) else None


def traits(network: Network) -> Traits:
    """The network's family or, if it has none, the defaults."""
    return family_of(network) or _NO_TRAITS


def own_rank(routing: Routing) -> Callable[..., tuple[int, ...]] | None:
    """The rank that a family supplies for one of its own routings."""
    named = traits(routing.network).routings.get(routing.name) if routing.built_in else None
    return named.rank if named else None


def require(condition: bool, name: str, need: str) -> None:
    if not condition:
        raise NothingThere(f"{name} does not exist: {need}")


def require_word(bits: int, name: str) -> None:
    refuse_above(MAX_ADDRESS_BITS, bits, f"an address of {name} has {{}} bits", "Try smaller parameters.")
