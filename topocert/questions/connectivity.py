"""`info --connectivity`: a smallest cut of nodes and one of links, in the user's own node names."""

from typing import Any

from topocert.algorithms.networks.disjoint_paths import Flows
from topocert.verify.embedding.obstacles import names
from topocert.verify.faults import link_json, show_link
from topocert.verify.graphs.connectivity import least_link_cut, least_node_cut, refuse_long_flows
from topocert.verify.network import Network, plain

_SHOWN = 24


def smallest_cuts(network: Network) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The facts, and the lines for a person."""
    refuse_long_flows(network.size**2)
    links, directed = network.links, network.directed
    refuse_long_flows(network.size * len(links))
    nodes = least_node_cut(links, directed, Flows(links, by_nodes=True))
    cut = least_link_cut(links, directed, Flows(links, by_nodes=False), len(nodes))
    facts = {
        "connectivity": len(nodes),
        "link_connectivity": len(cut),
        "node_cut": [plain(network.address(node)) for node in nodes],
        "link_cut": [link_json(network, link) for link in cut],
    }
    if not nodes:
        return facts, ()
    shown = [show_link(network, link) for link in cut[:_SHOWN]]
    rest = f" and {len(cut) - _SHOWN} more" * (len(cut) > _SHOWN)
    alone = " It leaves one node, as no two can be parted." * (len(nodes) == network.size - 1)
    return facts, (
        f"A smallest cut of nodes: {names(network, nodes, _SHOWN)}.{alone}",
        f"A smallest cut of links: {', '.join(shown)}{rest}.",
    )
