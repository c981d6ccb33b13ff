"""Asks a host's family for an embedding that is known by formula, and lists it so that it can be checked."""

import numpy as np

from topocert.algorithms.family import Construction, Impossible, traits
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Network
from topocert.verify.placement import Placement, number_type
from topocert.verify.runtime.limits import tracked


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """What the host's family knows about this guest, if anything."""
    known = traits(host).construct
    return known(guest, host) if known else None


def why_not_dilation_one(guest: Network, host: Network) -> Impossible | None:
    """Why a construction of greater dilation cannot be bettered, where that is known."""
    known = traits(host).why_not_dilation_one
    return known(guest, host) if known else None


def placement(
    guest: Network, host: Network, construction: Construction, copies: int | None = None
) -> Placement:
    """The first copies of a construction, or all, ready to be checked."""

    def node_by_node(copy: int) -> Ints:
        nodes = tracked(guest.addresses, guest.size, "Placing each node")
        images = (construction.place(copy, node) for node in nodes)
        return np.array(
            [host.number(image) if image in host else NONE for image in images], number_type(host)
        )

    return Placement(
        guest, host, copies or construction.copies, construction.images or node_by_node, construction.name
    )
