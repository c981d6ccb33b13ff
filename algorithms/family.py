"""What a family of networks declares, so that its name works in every command."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from topocert.verify.graphs.links import Ints
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.runtime.errors import NothingThere, refuse_above

MAX_ADDRESS_BITS = 4096


class Measures(NamedTuple):
    """Closed forms, for networks too large to measure. The diameter is None where none is known."""

    links: int
    min_degree: int
    max_degree: int
    diameter: int | None


@dataclass(frozen=True)
class NamedRouting:
    function: Callable[..., Any]
    options: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each option, the number that the function is given for each word. The first is the default."""
    prepare: Callable[[FormulaNetwork], Mapping[str, Any]] | None = None
    """Gives further arguments, such as tables, or raises InputError if the routing does not apply."""


@dataclass(frozen=True)
class Family:
    syntax: str
    """What follows the colon, such as "K,M,S" or "8x4". It tells `build`'s arguments: numbers, or, where it
    has an x or a slash, a tuple for each part between slashes."""
    build: Callable[..., FormulaNetwork]
    measures: Callable[[FormulaNetwork], Measures]
    routings: Mapping[str, NamedRouting] = field(default_factory=dict)
    """The first is the default."""
    transitive: bool = False
    """Whether every node looks the same, so that one search from node 0 gives the diameter."""
    extra_facts: Callable[[FormulaNetwork], Mapping[str, Any]] | None = None
    """What `info` adds for this family."""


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


def require(condition: bool, name: str, need: str) -> None:
    if not condition:
        raise NothingThere(f"{name} does not exist: {need}")


def require_word(bits: int, name: str) -> None:
    refuse_above(MAX_ADDRESS_BITS, bits, f"an address of {name} has {{}} bits", "Try smaller parameters.")


def member(name: str, *definition: Any, **hints: Any) -> FormulaNetwork:
    """A network of the built-in family that `name` starts with. Only that family's own module may call this."""
    network = FormulaNetwork(name, *definition, **hints)
    network.family, network.known_two_way = name.partition(":")[0], True
    return network
