"""The embeddings that are known by formula."""

from importlib import import_module

import numpy as np

from topocert.algorithms.embedding import grid_layouts
from topocert.algorithms.family import Construction, Impossible
from topocert.algorithms.hex_cell import array as hex_cell_array
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Network
from topocert.verify.placement import Placement, number_type
from topocert.verify.runtime.limits import tracked

# For each family of hosts, the module in algorithms/ whose `construct` knows its guests.
MODULES = {
    "crossed-cube": "crossed_cube.tori",
    "hypercube": "embedding.gray_codes",
    **dict.fromkeys(("mesh", "torus", "path", "ring"), "embedding.grid_layouts"),
    "hex-cell": "hex_cell.array",
    "kms": "kms.ring",
    "metacube": "kms.ring",
}


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    if host.family not in MODULES:
        return None
    module = import_module(f"topocert.algorithms.{MODULES[host.family]}")
    found: Construction | Impossible | None = module.construct(guest, host)
    return found


def why_not_dilation_one(guest: Network, host: Network) -> Impossible | None:
    """Why a construction of greater dilation cannot be bettered, where that is known."""
    module = hex_cell_array if host.family == "hex-cell" else grid_layouts
    found: Impossible | None = module.why_not_dilation_one(guest, host)
    return found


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
