"""Gephi's GEXF, read by networkx, which would invent undeclared nodes and lose some links if it were not checked."""

import io
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from topocert.formats.graph_objects import ends_of
from topocert.formats.graphs.link_properties import refuse_absent_link
from topocert.formats.graphs.listing import listed_network
from topocert.formats.text import library_errors, quoted
from topocert.verify.network import ListedNetwork
from topocert.verify.runtime.errors import InputError


def read(path: Path, data: bytes) -> ListedNetwork:
    """Ids are the names."""
    with library_errors(path, "GEXF", ElementTree.ParseError, nx.NetworkXError):
        root = ElementTree.fromstring(data.lstrip())
        space = root.tag.removesuffix("gexf")
        graphs, nodes, edges = (list(root.iter(space + tag)) for tag in ("graph", "node", "edge"))
        if len(graphs) != 1 or graphs[0].get("mode", "static") == "dynamic":
            raise InputError(f"{path} must hold one GEXF graph, which does not change with time")
        # networkx refuses a mixed graph and doubles a mutual edge. So it gets arcs, each with its place for an id.
        kinds = [edge.attrib.pop("type", graphs[0].get("defaultedgetype", "undirected")) for edge in edges]
        graphs[0].set("defaultedgetype", "directed")
        for place, edge in enumerate(edges):
            edge.set("id", str(place))
        # Programs spell the namespace in many ways, of which networkx knows three.
        for element in root.iter():
            if element.tag.startswith(space) and "}" not in (tag := element.tag.removeprefix(space)):
                element.tag = "{http://www.gexf.net/1.2draft}" + tag
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    for kind in set(kinds) - {"directed", "undirected", "mutual"}:
        raise InputError(f"{path}: {quoted(kind)} does not say whether edges are directed")
    for node in set(graph) - {node.get("id") for node in nodes}:
        raise InputError(f"{path}: a link ends at {quoted(node)}, which is not declared as a node")
    if (len(graph), graph.number_of_edges()) != (len(nodes), len(edges)):
        raise InputError(
            f"{path}: a node or an edge is declared twice, or outside the graph's one list of them"
        )
    for tail, head, fields in graph.edges(data=True):
        refuse_absent_link(path, tail, head, graph.graph.get("edge_default", {}) | fields)
    one_way = [kinds[int(fields["id"])] == "directed" for _, _, fields in graph.edges(data=True)]
    weights = [fields.get("weight") for _, _, fields in graph.edges(data=True)]
    return listed_network(path, list(graph), ends_of(graph), np.array(one_way, bool), weights=weights)
