"""From a name to a built-in network or routing. Nothing here reads a file or runs a user's code."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from topocert.algorithms.family import Family, NamedRouting, traits
from topocert.algorithms.routing.garnet import by_stated_weights
from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.algorithms.routing.up_down import UpDown
from topocert.spelling import unknown_word
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.compiling import compile_if_safe


def _families() -> Mapping[str, Family]:
    from topocert.algorithms.families import FAMILIES  # A network from a file needs none of them.

    return FAMILIES


def names_family(text: str) -> bool:
    """Whether the text starts with the name of a built-in family and a colon."""
    return ":" in text and text.partition(":")[0].lower() in _families()


def built_in_network(text: str) -> FormulaNetwork:
    """The network that a name such as "kms:3,7,1" stands for."""
    name, _, given = text.partition(":")
    name = re.sub(r"\s", "", name.lower()).replace("_", "-")
    if name not in (families := _families()):
        raise unknown_word("network", name, families)
    return family_member(families[name], given, text)


def family_member(family: Family, given: str, text: str) -> FormulaNetwork:
    """The network whose numbers are `given`, such as "3,7,1", at the end of the name `text`."""
    name = text.removesuffix(given).removesuffix(":") if family.definition else family.name
    malformed = InputError(f"'{text}' is not a network: write {name}:{family.syntax}, with whole numbers")
    parts, patterns = re.sub(r"\s", "", given.lower()).replace("×", "x").split("/"), family.syntax.split("/")
    if len(parts) != len(patterns) or re.search(r"[0-9]\s+[0-9]", given):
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


def _own_routings(network: Network) -> dict[str, NamedRouting | Callable[[], Routing]]:
    if isinstance(network, DescribedNetwork):
        return dict(network.routings())
    return dict(traits(network).routings)


def named_routing(network: Network, text: str | None) -> Routing:
    """The routing that "NAME[:option=value,…]" stands for."""
    known = _own_routings(network)
    known.setdefault("shortest", lambda: ShortestPaths(network))
    known.setdefault("ecmp", lambda: ShortestPaths(network, every=True))
    known.setdefault("up-down", lambda: UpDown(network))
    known.setdefault("garnet", lambda: by_stated_weights(network))
    name, _, given = re.sub(r"\s", "", next(iter(known)) if text is None else text).lower().partition(":")
    name = name.replace("_", "-")
    if name not in known:
        raise unknown_word(f"routing on {network.name}:", name, known)
    routing = known[name]
    options = routing.options if isinstance(routing, NamedRouting) else {}
    words = {option: next(iter(choices)) for option, choices in options.items()}
    changed = []
    for option, _, word in (setting.partition("=") for setting in given.split(",") if setting):
        if not options:
            raise InputError(f"the routing {name} takes no options, but was given '{given}'")
        if option not in options:
            raise unknown_word(f"option of {name}:", option, options)
        if word not in options[option]:
            raise unknown_word(f"value of {option}:", word, options[option])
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
