"""Networks to and from networkx graphs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from topocert.verify.graphs.links import Flags, Ints, Links
from topocert.verify.network import Address, ListedNetwork, Network, is_integer
from topocert.verify.runtime.errors import InputError

if TYPE_CHECKING:
    import networkx as nx


def from_pairs(name: str, addresses: list[Address], tail: Ints, head: Ints, directed: bool) -> ListedNetwork:
    """A network with a link for each pair of node numbers. Loops carry nothing and are left out."""
    if not addresses:
        raise InputError(f"{name} has no nodes")
    tail, head = tail[tail != head], head[tail != head]
    if not directed:
        tail, head = np.stack((tail, head), axis=1).ravel(), np.stack((head, tail), axis=1).ravel()
    links = Links.between(len(addresses), tail, head)
    if links.has_parallel:
        # Ports tell parallel links apart: 0, 1, .. among the links from one node to another.
        links = Links(
            links.size, links.tail, links.head, np.arange(len(links)) - links.find(links.tail, links.head)
        )
    return ListedNetwork(name, addresses, links, directed)


def note_weights(network: ListedNetwork, ends: Ints, one_way: Flags, weights: Sequence[object]) -> None:
    """Keep the weight of each link that was given, if any has one. The ends are its tail and then its head."""
    noted: dict[tuple[Address, Address], list[object]] = {}
    if any(weight is not None for weight in weights):
        names = [network.addresses[end] for end in ends.ravel().tolist()]
        for tail, head, single, weight in zip(
            names[::2], names[1::2], one_way.tolist(), weights, strict=True
        ):
            for pair in [(tail, head), (head, tail)][: 2 - single]:
                noted.setdefault(pair, []).append(weight)
    network.weights = noted


def ends_of(graph: "nx.Graph[Any]") -> Ints:
    """The tail and then the head of each edge, as places in the graph's order of nodes."""
    number = {node: place for place, node in enumerate(graph)}
    return np.fromiter((number[node] for edge in graph.edges() for node in edge), np.int64)


def from_networkx(
    graph: "nx.Graph[Any]", name: str | None = None, parameters: Mapping[str, Any] | None = None
) -> ListedNetwork:
    """Nodes keep the graph's order. A directed graph has one-way links, and a multigraph parallel ones.

    Routings may read the `parameters`, such as `shape`.
    """
    ends, addresses = ends_of(graph), [int(node) if is_integer(node) else node for node in graph]
    network = from_pairs(
        name or str(graph.name) or "the graph", addresses, ends[::2], ends[1::2], graph.is_directed()
    )
    network.parameters = dict(parameters or {})
    one_way = np.full(len(ends) // 2, graph.is_directed())
    note_weights(network, ends, one_way, [fields.get("weight") for _, _, fields in graph.edges(data=True)])
    return network


def to_networkx(network: Network) -> "nx.Graph[Any]":
    """The nodes are the addresses."""
    import networkx as nx

    links, addresses = network.links, network.addresses
    kinds: Any = (nx.MultiGraph, nx.MultiDiGraph) if links.has_parallel else (nx.Graph, nx.DiGraph)
    graph: nx.Graph[Any] = kinds[network.directed](name=network.name)
    graph.add_nodes_from(addresses)
    pairs = zip(links.tail.tolist(), links.head.tolist(), strict=True)
    graph.add_edges_from((addresses[u], addresses[v]) for u, v in pairs if network.directed or u < v)
    return graph
