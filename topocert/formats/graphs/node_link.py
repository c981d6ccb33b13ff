"""Node-link JSON, as networkx and D3 write it.

networkx's reader is not used: it invents undeclared nodes, merges those with one id, and fails on nested names.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from topocert.formats.graphs.link_properties import refuse_absent_link
from topocert.formats.graphs.listing import declared_ends, links_once, listed_network
from topocert.formats.graphs.node_order import order_remark
from topocert.formats.node_names import as_address, as_json, distinct_names
from topocert.formats.text import bad_line, json_line, read_json
from topocert.verify.network import Address, ListedNetwork, Network

_SURROGATE = re.compile("[\ud800-\udfff]")


def _is_name(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_name, value))
    return type(value) is int or (type(value) is str and not _SURROGATE.search(value))


def _names(path: Path, values: list[Any], line: Callable[[int], int], needs: str) -> list[Address]:
    names = list(map(as_address, values))
    for place, name in enumerate(names):
        if not _is_name(name):
            raise bad_line(path, line(place), f"{needs}: a whole number, a string or a list")
    return names


def read(path: Path, text: str) -> ListedNetwork:
    """Where nodes have no id, links give their places in the list."""
    data = read_json(path, text)
    keys = [key for key in ("edges", "links") if isinstance(data, dict) and isinstance(data.get(key), list)]
    if len(keys) != 1 or not isinstance(data.get("nodes"), list):
        raise bad_line(path, 1, "expected node-link JSON: a list 'nodes', and a list 'edges' or 'links'")

    def node_line(place: int) -> int:
        return json_line(text, ["nodes", place])

    def link_line(place: int) -> int:
        return json_line(text, [keys[0], place])

    ids = [node.get("id", place) if type(node) is dict else node for place, node in enumerate(data["nodes"])]
    links = [link if type(link) is dict else {} for link in data[keys[0]]]
    ends = [link.get(end) for link in links for end in ("source", "target")]
    ids = _names(path, ids, node_line, "this node needs an id")
    ends = _names(path, ends, lambda end: link_line(end // 2), "this link needs a source and a target")
    places = declared_ends(path, ids, ends, node_line, link_line)
    for link in links:
        refuse_absent_link(path, link["source"], link["target"], link)
    graph = {**data["graph"], **data} if isinstance(data.get("graph"), dict) else data
    directed = graph.get("directed")
    if isinstance(options := data.get("options"), dict) and options.get("type", "undirected") != "undirected":
        raise bad_line(
            path, 1, "graphology's 'options' are not read. Say by 'directed' which links are one-way"
        )
    one_way = [link.get("directed", directed) for link in links]
    if not all(flag in (True, False, None) for flag in (directed, data.get("multigraph"), *one_way)):
        raise bad_line(path, 1, "'directed' and 'multigraph' must be true or false")
    weights = [link.get("weight") for link in links]
    return listed_network(
        path, ids, places, np.array(one_way, bool), not data.get("multigraph"), weights=weights
    )


def write(file: TextIO, network: Network) -> None:
    names, (tail, head) = distinct_names(network, as_json), links_once(network)
    flags = {"directed": network.directed, "multigraph": network.links.has_parallel}
    file.write(json.dumps({**flags, "graph": {"name": network.name}})[:-1] + ",\n")
    file.write(order_remark(network, "%s,\n") + '"nodes": [\n')
    file.write(",\n".join(f'{{"id": {name}}}' for name in names) + '\n],\n"edges": [\n')
    links = (f'{{"source": {names[u]}, "target": {names[v]}}}' for u, v in zip(tail, head, strict=True))
    file.write(",\n".join(links) + "\n" * bool(len(tail)) + "]}\n")
