"""GML, read by networkx."""

import html
import re
from collections import Counter
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.graph_objects import ends_of
from topocert.formats.graphs.link_properties import refuse_absent_link
from topocert.formats.graphs.listing import AS_YED_DRAWS, labels_or_ids, listed_network, write_links
from topocert.formats.graphs.node_order import order_remark
from topocert.formats.node_names import distinct_names
from topocert.formats.text import library_errors, quoted
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError

_TOKEN = re.compile(
    r"""(?P<string>"[^"]*+") | \#.* | (?P<list>\b(?:graph|node|edge))(?=(?>\s|\#.*)*+\[)
      | (?P<key>\b(?:directed|key))\b(?!\s*+\])""",
    re.VERBOSE | re.IGNORECASE,
)
_BY_YED = re.compile(r'\s*Creator\s+"(?:yFiles|yEd)', re.IGNORECASE)
_NEEDS_ENTITY = re.compile(r'[^ -~]|[&"]')


def _as_arcs(text: str) -> tuple[str, Counter[str]]:
    """The text of a directed multigraph, in which networkx keeps every edge as given, and its lists by key.

    The file's own `directed` becomes `my_directed`. Comments go, and strings are put on one line.
    """
    lists: Counter[str] = Counter()

    def changed(token: re.Match[str]) -> str:
        if token["string"]:
            return token[0].replace("\n", " ") + "\n" * token[0].count("\n")
        if token["list"]:
            lists[token[0].lower()] += 1
        return token[0].lower() if token["list"] else f"my_{token[0].lower()}" if token["key"] else ""

    text = _TOKEN.sub(changed, text)
    return re.sub(
        r'("[^"]*+")|\bgraph\s*+\[', lambda m: m[1] or f"{m[0]} directed 1 multigraph 1 ", text
    ), lists


def read(path: Path, text: str) -> ListedNetwork:
    """Labels are the names if each node has one of its own, and otherwise the ids are."""
    import networkx as nx

    text, lists = _as_arcs(text)
    with library_errors(path, "GML", nx.NetworkXError):
        graph = nx.parse_gml(text.split("\n"), label="id")
    if (len(graph), graph.number_of_edges()) != (lists["node"], lists["edge"]):
        raise InputError(f"{path}: each node and edge must be in the graph")
    default = graph.graph.get("my_directed", 0)
    one_way = [fields.get("my_directed", default) for _, _, fields in graph.edges(data=True)]
    for flag in default, *one_way:
        if flag not in (0, 1):
            raise InputError(f"{path}: directed must be 0 or 1, not {quoted(flag)}")
    ends, choices = ends_of(graph).reshape(-1, 2), set()
    # yEd calls every edge directed, from where the mouse started. Its arrowheads show what is meant.
    for edge, (_, _, fields) in enumerate(graph.edges(data=True) if _BY_YED.match(text) else ()):
        if one_way[edge] and isinstance(drawn := fields.get("graphics"), dict):
            at_source = drawn.get("sourceArrow", "none") != "none" or drawn.get("arrow") in ("first", "both")
            at_target = drawn.get("targetArrow", "none") != "none" or drawn.get("arrow") in ("last", "both")
            one_way[edge], ends[edge] = at_source != at_target, ends[edge, :: -1 if at_source else 1]
            choices.add(AS_YED_DRAWS)
    labels = [str(fields.get("label", "")) for _, fields in graph.nodes(data=True)]
    names = labels_or_ids(labels, list(graph))
    named = dict(zip(graph, names, strict=True))
    for tail, head, fields in graph.edges(data=True):
        refuse_absent_link(path, named[tail], named[head], fields)
    weights = [fields.get("weight") for _, _, fields in graph.edges(data=True)]
    return listed_network(path, names, ends, np.array(one_way, bool), choices=choices, weights=weights)


def _escaped(text: str) -> str:
    return _NEEDS_ENTITY.sub(lambda letter: f"&#{ord(letter[0])};", text)


def write(file: TextIO, network: Network) -> None:
    names = distinct_names(network)
    labels = list(map(_escaped, names))
    for name, label in zip(names, labels, strict=True):
        # networkx would read the last two as an empty tuple and list.
        if name in ("", "()", "[]") or html.unescape(label) != name:
            raise InputError(f"GML cannot hold the name {quoted(name)}. Write .json")
    file.write("graph [\n" + "  directed 1\n" * network.directed)
    file.write("  multigraph 1\n" * network.links.has_parallel + f'  name "{_escaped(network.name)}"\n')
    file.writelines(
        f'  node [\n    id {node}\n    label "{label}"\n  ]\n' for node, label in enumerate(labels)
    )
    ids = list(map(str, range(network.size)))
    write_links(file, "  edge [\n    source %s\n    target %s\n  ]\n", network, ids)
    file.write("]\n" + order_remark(network, "# %s\n"))
