"""Load a network that a user's code builds, under a name that gives the values on which it depends."""

import hashlib
import os
from collections.abc import Callable
from copy import copy
from typing import Any

from topocert.algorithms.families import is_built_in
from topocert.algorithms.family import Family, family_of
from topocert.built_in import family_member
from topocert.user_code.loading import load_object, read_values, reference_in
from topocert.verify.functions.user_function import OwnCode, typed_names, with_values
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time
from topocert.verify.symbolic.two_way import require_two_way


def family_in(reference: str) -> tuple[Family, str] | None:
    """The family that FILE.py:NAME:… names, if it is one, and the text after its name."""
    if (code := reference_in(reference)) is None:
        return None
    found = load_object(f"{code.file}:{code.name}")
    return (found, code.values) if isinstance(found, Family) else None


def network_from_code(reference: str, as_network: Callable[[Any], Network]) -> Network:
    """The network that FILE.py:NAME is or returns. `as_network` converts a graph."""
    if named := family_in(reference):
        family, text = named
        member = family(**read_values(text)) if "=" in text else family_member(family, text, reference)
        return checked_formula(member, reference)
    found, values, is_random = load_object(reference), [], False
    if callable(found):
        builder = OwnCode(found, reference)
        values, is_random = builder.values(typed_names(reference)), bool(builder.hidden.unsteady)
        try:
            with interrupt_at_time_limit():
                found = found()
        except Exception as error:
            check_time()
            raise InputError(f"{reference} raised {type(error).__name__}: {error}") from error
    if isinstance(found, str | os.PathLike | list | tuple):
        raise InputError(f"{reference} is a {type(found).__name__}, not a networkx graph or a network")
    if isinstance(found, FormulaNetwork) and not found.links_checked:
        return checked_formula(found, reference, values)
    network = copy(as_network(found))
    if is_built_in(network):
        return network
    if not isinstance(network, FormulaNetwork):
        # A graph may be drawn anew each time that the file runs, so the verdict says which one it is about.
        digest, links = _digest(network), len(network.links) // (1 if network.directed else 2)
        network.reading = (
            f"Ran {reference}: {network.size:,} nodes and {links:,} "
            f"{'one' if network.directed else 'two'}-way links, with the digest {digest}."
        )
        values += [f"the digest {digest}"] * is_random
    network.name = with_values(reference, values)
    return network


def checked_formula(given: FormulaNetwork, name: str = "", values: list[str] | None = None) -> FormulaNetwork:
    """A user's formula as it stands now. It is a copy, since the data that it reads may change between questions."""
    if given.links_checked:
        return given
    network, name, values = given.unlisted(), name or given.name, values or []
    if (family := family_of(given)) and family.definition:
        network, values = family(**given.parameters), values + family.definition.values()
    formula = OwnCode(
        network.neighbour, f"the function of {name}", "build the links first, and only read them"
    )
    formula.require_steady()
    network.name = name
    require_two_way(network, formula.call)
    formula.confirm_unchanged()
    own = formula.values({"node", "port", *network.parameters})
    network.name = with_values(name, list(dict.fromkeys([*values, *own])))
    return network


def _digest(network: Network) -> str:
    digest = hashlib.sha256(repr(list(network.addresses)).encode())
    for ends in (network.links.start, network.links.head):
        digest.update(ends.astype("<i8").tobytes())
    return digest.hexdigest()[:12]
