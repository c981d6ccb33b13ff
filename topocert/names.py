"""From what users type or pass to a network or a routing: a name, a file, Python code or an object."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from topocert.algorithms.family import Family, FamilyTemplate
from topocert.algorithms.ranking.hints import ARGUMENTS, Hints
from topocert.built_in import built_in_network, family_member, named_routing, names_family
from topocert.formats.graph_objects import from_networkx
from topocert.user_code.loading import load_object, names_code
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.user_function import UserFunction, name_of
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.compiling import compile_if_safe

NetworkLike = Any
"""A name such as "torus:8x4", a file, a folder, a list of files, a networkx graph or a Network."""
RoutingLike = str | os.PathLike[str] | Callable[..., Any] | Routing | None
"""A name with its options, "FILE.py:NAME", a CSV table or a function. None is the network's default."""
FunctionLike = str | os.PathLike[str] | Callable[..., Any] | None
"""A function, or "FILE.py:NAME"."""


def load_network(given: NetworkLike) -> Network:
    if isinstance(given, list | tuple) and len(given) == 1:
        given = given[0]
    if isinstance(given, FormulaNetwork):
        from topocert.user_code.networks import checked_formula

        return checked_formula(given)
    if isinstance(given, Network):
        return given
    if "networkx" in sys.modules and isinstance(given, sys.modules["networkx"].Graph):
        return from_networkx(given)
    if isinstance(given, FamilyTemplate):
        return load_network(family_member(given.family, given.rpartition(":")[2], given))
    if isinstance(given, Family):
        raise InputError(f"{given.name} is a family. Call it for one network, with its {given.syntax}")
    if names_code(given):
        from topocert.user_code.networks import network_from_code

        return network_from_code(str(given), load_network)
    if isinstance(given, str) and (not _is_path(given) or names_family(given)):
        return built_in_network(given)
    paths: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(f"a network is a name, a file or a networkx graph, not {given!r:.80}")
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"there is no file or folder '{path}'")
    from topocert.formats.networks import read_network

    return read_network([Path(path) for path in paths])


def _is_path(text: str) -> bool:
    return os.path.exists(text) or bool(re.search(r"[./\\]", text.partition(":")[0]))


def load_routing(network: Network, given: RoutingLike) -> Routing:
    if isinstance(given, Routing):
        if given.network is not network:
            raise InputError(f"{given.name} is a routing on {given.network.name}, not on {network.name}")
        return given
    if callable(given):
        return FunctionRouting(network, given, name_of(given) or "the given", compiler=compile_if_safe)
    if given is not None and not isinstance(given, str | os.PathLike):
        raise InputError(f"a routing is a name, a file or a function, not {given!r:.80}")
    if given is None or (
        isinstance(given, str) and not names_code(given) and "." not in given and "/" not in given
    ):
        return named_routing(network, given)
    if names_code(given):
        if not callable(function := load_object(given)):
            raise InputError(f"{given} is {function!r:.80}, not a function")
        return FunctionRouting(network, function, str(given), compiler=compile_if_safe)
    if Path(given).suffix.lower() == ".rt":
        from topocert.formats.chips.noxim import read_noxim_routing

        return read_noxim_routing(Path(given), network)
    from topocert.formats.tables.routing_tables import read_routing_table

    return read_routing_table(Path(given), network)


def load_hints(network: Network, **given: FunctionLike) -> Hints:
    """The user's rank, distance and invariant, of which any may be None."""
    found = {}
    for part, named in given.items():
        if named is None:
            continue
        function = load_object(str(named)) if names_code(named) else named
        if not callable(function):
            raise InputError(f"the {part} is a function, or FILE.py:NAME for one, not {named!r:.80}")
        name = name_of(function) or "that was given" if callable(named) else str(named)
        found[part] = UserFunction(function, name, network.name, network.parameters, ARGUMENTS[part], part)
    return Hints(**found)
