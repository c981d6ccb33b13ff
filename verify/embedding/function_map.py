"""Run a map that the user gave as a function, and make sure that it gives the same answers each time."""

from collections.abc import Callable, Sequence

import numpy as np

from topocert.verify.delivery.steady import refusing_randomness
from topocert.verify.functions.arguments import bound_by_name
from topocert.verify.functions.user_function import UserFunction, unsteady
from topocert.verify.graphs.links import Ints
from topocert.verify.network import Address, Network
from topocert.verify.placement import number_type
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked


def images_of(given: UserFunction, guest: Network, host: Network) -> Ints:
    """The number of the host node on which each guest node is placed."""
    name, function, nodes = given.name, given.function, guest.addresses
    call = given.call

    def place(some: Sequence[Address]) -> list[Address]:
        found: list[Address] = []
        with call.blamed(lambda: {"node": some[len(found)]}):
            for node in tracked(some, len(some), "Placing each node"):
                found.append(function(node))
        return found

    images = refusing_randomness(name, lambda: place(nodes), is_map=True)
    given.confirm_unchanged()
    for node, image in zip(nodes, images, strict=True):
        if image not in host:
            raise call.complaint(f"gave {image!r:.80}, which is not a node of {host.name},", {"node": node})
    numbers = [host.number(image) for image in images]
    sample = slice(None, None, -(len(nodes) // 1000 + 1))
    if [image in host and host.number(image) for image in place(nodes[sample])] != numbers[sample]:
        raise unsteady(name, "gave two different answers for the same node", is_map=True)
    return np.array(numbers, number_type(host))


def bound_map(function: Callable[..., Address], name: str, guest: Network, host: Network) -> UserFunction:
    """Give the function the parameters of either network that it names, unless the two disagree on one."""
    parameters = {**guest.parameters, **host.parameters}
    resolved = UserFunction(function, name, f"{guest.name} and {host.name}", parameters)
    for key in resolved.function.keywords.keys() - bound_by_name(function).keys():
        if guest.parameters.get(key, parameters[key]) != parameters[key]:
            raise InputError(f"the map takes '{key}', which could be that of {guest.name} or of {host.name}")
    return resolved
