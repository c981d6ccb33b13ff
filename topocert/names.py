"""From what users type or pass to networks, routings and addresses."""

import difflib
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from topocert.algorithms.families import FAMILIES, is_built_in
from topocert.algorithms.family import NamedRouting, traits
from topocert.formats.graph_objects import from_networkx
from topocert.user_code.loading import load_object, names_code
from topocert.verify.described import DescribedNetwork
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.user_function import name_of
from topocert.verify.network import Address, FormulaNetwork, Network, is_integer, show
from topocert.verify.routing import Routing
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time
from topocert.verify.symbolic.compiling import compile_if_safe
from topocert.verify.symbolic.two_way import require_two_way

NetworkLike = Any
"""A name such as "torus:8x4", a file, a folder, a list of files, a networkx graph or a Network."""
RoutingLike = str | os.PathLike[str] | Callable[..., Any] | Routing | None
"""A name with its options, "FILE.py:NAME", a CSV table or a function. None is the network's default."""


def unknown(kind: str, word: str, known: Iterable[str]) -> InputError:
    """An error that offers the nearest match."""
    choices = list(known)
    nearest = difflib.get_close_matches(word.lower(), choices, 1, 0.5)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from {', '.join(choices) or 'nothing'}."
    return InputError(f"unknown {kind} '{word}'. {hint}")


def built_in_network(text: str) -> FormulaNetwork:
    """The network that a name such as "kms:3,7,1" stands for. This reads no file and runs no code."""
    name, _, given = re.sub(r"\s", "", text.lower()).replace("×", "x").partition(":")
    name = name.replace("_", "-")
    if name not in FAMILIES:
        raise unknown("network", name, FAMILIES)
    family = FAMILIES[name]
    malformed = InputError(f"'{text}' is not a network: write {name}:{family.syntax}, with whole numbers")
    parts, patterns = given.split("/"), family.syntax.split("/")
    if len(parts) != len(patterns) or re.search(r"[0-9]\s+[0-9]", text):
        raise malformed
    groups = []
    for part, pattern in zip(parts, patterns, strict=True):
        numbers = part.split("x" if "x" in pattern else ",")
        if not all(re.fullmatch(r"[0-9]{1,1200}", number) for number in numbers):
            raise malformed
        groups.append(tuple(map(int, numbers)))
    if "x" in family.syntax or "/" in family.syntax:
        return family(*groups)
    if len(groups[0]) != len(family.syntax.split(",")):
        raise malformed
    return family(*groups[0])


def load_network(given: NetworkLike) -> Network:
    if isinstance(given, list | tuple) and len(given) == 1:
        given = given[0]
    if isinstance(given, Network):
        if isinstance(given, FormulaNetwork):
            require_two_way(given)
        return given
    if "networkx" in sys.modules and isinstance(given, sys.modules["networkx"].Graph):
        return from_networkx(given)
    if names_code(given):
        found = load_object(given)
        try:
            with interrupt_at_time_limit():
                found = found() if callable(found) else found
        except Exception as error:
            check_time()
            raise InputError(f"{given} raised {type(error).__name__}: {error}") from error
        if isinstance(found, str | os.PathLike | list | tuple):
            raise InputError(f"{given} is a {type(found).__name__}, not a networkx graph or a network")
        network = load_network(found)
        if not is_built_in(network):
            network.name = str(given)
        return network
    if isinstance(given, str) and (
        (given.partition(":")[0].lower() in FAMILIES and ":" in given) or not _is_path(given)
    ):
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


def _own_routings(network: Network) -> dict[str, NamedRouting | Callable[[], Routing]]:
    if isinstance(network, DescribedNetwork):
        return dict(network.routings())
    return dict(traits(network).routings)


def named_routing(network: Network, text: str | None) -> Routing:
    """The routing that "NAME[:option=value,…]" stands for. This reads no file and runs no code."""
    from topocert.algorithms.routing.shortest import ShortestPaths
    from topocert.algorithms.routing.up_down import UpDown

    known = _own_routings(network)
    known.setdefault("shortest", lambda: ShortestPaths(network))
    known.setdefault("ecmp", lambda: ShortestPaths(network, every=True))
    known.setdefault("up-down", lambda: UpDown(network))
    name, _, given = re.sub(r"\s", "", next(iter(known)) if text is None else text).lower().partition(":")
    name = name.replace("_", "-")
    if name not in known:
        raise unknown(f"routing on {network.name}:", name, known)
    routing = known[name]
    options = routing.options if isinstance(routing, NamedRouting) else {}
    words = {option: next(iter(choices)) for option, choices in options.items()}
    changed = []
    for option, _, word in (setting.partition("=") for setting in given.split(",") if setting):
        if not options:
            raise InputError(f"the routing {name} takes no options, but was given '{given}'")
        if option not in options:
            raise unknown(f"option of {name}:", option, options)
        if word not in options[option]:
            raise unknown(f"value of {option}:", word, options[option])
        words[option] = word
        changed.append(f"{option}={word}")
    if not isinstance(routing, NamedRouting):
        return routing()
    assert isinstance(network, FormulaNetwork)
    arguments: dict[str, Any] = {option: options[option][word] for option, word in words.items()}
    arguments |= routing.prepare(network) if routing.prepare else {}
    name += f":{','.join(changed)}" if changed else ""
    return FunctionRouting(
        network, routing.function, name, arguments, built_in=True, compiler=compile_if_safe
    )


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
    from topocert.formats.tables.routing_tables import read_routing_table

    return read_routing_table(Path(given), network)


def find_address(network: Network, given: object) -> Address | None:
    """The node that 45, "0x2d", "3,1", [3, 1] or a name stands for. A name is tried as it is written first."""
    candidates = [_as_tuple(given)]
    if isinstance(given, str):
        text = given.strip()
        parts = re.split(r"\s*,\s*|\s+", text.strip("()[]").strip().rstrip(","))
        numbers = [_as_number(part) for part in parts]
        candidates += [text, *numbers[: len(numbers) == 1], tuple(numbers)]
    elif is_integer(given):
        candidates += [str(given), (given,)]
    return next((network.address(network.number(c)) for c in candidates if c in network), None)


def other_reading(network: Network, name: str) -> str | None:
    """How else a number may have been meant than as Python reads it."""
    if re.fullmatch(r"[0-9]+(?:_[0-9]+)+", name):
        return "coordinates"
    if re.fullmatch(r"[1-9][0-9]{0,2}\.000", name) and int(name.replace(".", "")) in network:
        return "thousands"
    padded = isinstance(network, FormulaNetwork) and len(name) >= (network.size - 1).bit_length()
    return "binary, which is written with 0b in front" if padded and re.fullmatch("0+1[01]+", name) else None


def load_address(network: Network, given: object) -> Address:
    if (address := find_address(network, given)) is not None:
        if (
            isinstance(given, str)
            and given.strip() not in network
            and (other := other_reading(network, given.strip()))
        ):
            raise InputError(f"'{given}' could be the node {show(address)}, or be in {other}.")
        return address
    if isinstance(network, FormulaNetwork):
        hint = f"Its nodes run from {show(network.address(0))} to {show(network.address(network.size - 1))}."
    else:
        names = {show(address).casefold(): address for address in network.addresses}
        nearest = difflib.get_close_matches(str(given).casefold(), list(names)[:100_000], 1)
        hint = (
            f"Did you mean '{show(names[nearest[0]])}'?"
            if nearest
            else f"Its first is '{show(network.address(0))}'."
        )
    raise InputError(f"{network.name} has no node '{show(given)}'. {hint}")


def _as_tuple(value: object) -> object:
    return tuple(map(_as_tuple, value)) if isinstance(value, list | tuple) else value


def _as_number(text: str) -> object:
    try:
        return int(text, 0 if text[1:2].isalpha() else 10)
    except ValueError:
        return text
