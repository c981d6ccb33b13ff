"""A network as a certificate lists it."""

from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import FormulaNetwork, Network, plain
from topocert.verify.runtime.errors import refuse_above

MAX_ITEMS = 2**23
"""Of links, of rules or of a map. Each is a Python object or several."""
ADVICE = "Run without --certificate."


def limit_items(count: int, what: str) -> None:
    refuse_above(MAX_ITEMS, count, f"the certificate needs {{}} {what} or more", ADVICE)


def nullable(column: Ints) -> list[Any]:
    values: list[Any] = column.tolist()
    return [None if value == NONE else value for value in values] if (column == NONE).any() else values


def describe_network(network: Network, built_in: bool) -> dict[str, Any]:
    limit_items(
        network.size * network.ports if isinstance(network, FormulaNetwork) else len(network.links), "links"
    )
    links = network.links
    shared = np.arange(network.size).astype(object)  # one object for each node, not each link
    return {
        "name": network.name,
        "built_in": built_in,
        "nodes": list(map(plain, network.addresses)),
        "links": {
            "tail": shared[links.tail].tolist(),
            "head": shared[links.head].tolist(),
            "opposite": nullable(links.reverse),
        },
    }
