"""GML, GraphML and node-link JSON."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from topocert.formats.graph_objects import from_named_pairs, to_networkx
from topocert.formats.node_names import as_address, require_distinct, written
from topocert.formats.text import bad_line, json_line, line_at, quoted, read_json, refuse_large
from topocert.verify.errors import InputError
from topocert.verify.limits import OutOfTime
from topocert.verify.network import Address, ListedNetwork, Network, plain

if TYPE_CHECKING:
    import networkx as nx

MAX_MARKUP_BYTES = 2**28


class Listing:
    """Nodes and links in the order in which a file gives them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.numbers: dict[Address, int] = {}
        self._links: list[tuple[int, int, bool]] = []

    def node(self, name: Address) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def link(self, tail: int, head: int, one_way: bool) -> None:
        self._links.append((tail, head, one_way))

    def network(self, merge: bool) -> ListedNetwork:
        if not self.numbers:
            raise bad_line(self.path, 1, "the graph has no nodes")
        tail, head, one_way = np.array(self._links, np.int64).reshape(-1, 3).T
        return from_named_pairs(str(self.path), list(self.numbers), tail, head, one_way == 1, merge)


def _from_graph(path: Path, graph: "nx.Graph[Any]", names: list[Address]) -> ListedNetwork:
    listing = Listing(path)
    number = dict(zip(graph, map(listing.node, names), strict=True))
    for tail, head in graph.edges():
        listing.link(number[tail], number[head], graph.is_directed())
    return listing.network(merge=False)


def _gml_line(text: str, message: str) -> int:
    """networkx gives a position, or counts the nodes or edges before the bad one."""
    if position := re.search(r"at \((\d+), \d+\)", message):
        return min(int(position[1]), line_at(text, len(text.rstrip())))
    if counted := re.match(r"(node|edge) #(\d+)", message):
        for item in list(re.finditer(rf"\b{counted[1]}\s*\[", text))[int(counted[2]) :]:
            return line_at(text, item.start())
    if repeated := re.match(r"node id (\S+) is duplicated", message):
        for item in list(re.finditer(rf"\bid\s+{re.escape(repeated[1])}\b", text))[1:]:
            return line_at(text, item.start())
    return 1


def read_gml(path: Path, text: str) -> ListedNetwork:
    """Labels are the names if each node has one of its own, and otherwise the ids are."""
    import networkx as nx

    refuse_large(path, len(text), MAX_MARKUP_BYTES)
    # The Topology Zoo, among others, has parallel links without saying so.
    declared = re.sub(r"(?m)^([^\"#\n]*?\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    try:
        graph = nx.parse_gml(declared.split("\n"), label="id")
    except (OutOfTime, MemoryError):
        raise
    except Exception as error:  # networkx raises all kinds on a damaged file
        message = str(error).partition("\n")[0][:200]
        what = re.sub(r" at \(\d+, \d+\)", "", message)
        raise bad_line(path, _gml_line(text, message), f"this is not valid GML: {what}") from error
    given = (attributes.get("label") for attributes in graph.nodes.values())
    labels = [label for label in given if isinstance(label, str | int) and label != ""]
    return _from_graph(path, graph, labels if len(set(map(str, labels))) == len(graph) else list(graph))


def read_graphml(path: Path, text: str) -> ListedNetwork:
    """Ids are the names. networkx is not used: it skips nested graphs and invents undeclared nodes."""
    from xml.parsers import expat

    refuse_large(path, len(text), MAX_MARKUP_BYTES)
    listing, parser = Listing(path), expat.ParserCreate(namespace_separator=" ")
    skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
    edges: list[tuple[int, str, str, bool]] = []
    directed: list[bool] = []
    groups: set[str] = set()
    inside = [("", "")]

    def start(tag: str, attributes: dict[str, str]) -> None:
        kind, line, (parent, parent_id) = (
            tag.rpartition(" ")[2],
            parser.CurrentLineNumber + skipped,
            inside[-1],
        )
        if parent in ("data", "default"):
            kind = "data"
        for needed in {"node": ("id",), "edge": ("source", "target")}.get(kind, ()):
            if needed not in attributes or parent != "graph":
                raise bad_line(path, line, f"each {kind} must be in a graph and have its {needed}")
        inside.append((kind, attributes.get("id", "")))
        if kind == "hyperedge":
            raise bad_line(path, line, "a hyperedge is not a link")
        if kind == "graph":
            if parent == "graphml" and listing.numbers:
                raise bad_line(path, line, "a second graph starts here. Give one a file")
            groups.update([parent_id] if parent == "node" else [])
            directed.append(attributes.get("edgedefault", "").lower() == "directed")
        elif kind == "node":
            if attributes["id"] in listing.numbers:
                raise bad_line(path, line, f"the node {quoted(attributes['id'])} is declared twice")
            listing.node(attributes["id"])
        elif kind == "edge":
            one_way = attributes.get("directed", str(directed[-1])).lower() in ("true", "1")
            edges.append((line, attributes["source"], attributes["target"], one_way))

    def end(_: str) -> None:
        if inside.pop()[0] == "graph":
            directed.pop()

    def refuse_entity(*_: object) -> None:
        raise bad_line(path, parser.CurrentLineNumber + skipped, "entities may not be declared")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        what = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise bad_line(path, error.lineno + skipped, what) from error
    # A box drawn round some nodes is no node, unless a link ends at it.
    groups -= {name for edge in edges for name in edge[1:3]} if groups else groups
    listing.numbers = {n: i for i, n in enumerate(n for n in listing.numbers if n not in groups)}
    for line, tail, head, one_way in edges:
        for name in (tail, head):
            if name not in listing.numbers:
                raise bad_line(
                    path, line, f"this edge ends at {quoted(name)}, which is not declared as a node"
                )
        listing.link(listing.numbers[tail], listing.numbers[head], one_way)
    return listing.network(merge=False)


def read_node_link(path: Path, text: str) -> ListedNetwork:
    """As networkx and D3 write it. Where nodes have no id, links give their places in the list."""
    refuse_large(path, len(text), MAX_MARKUP_BYTES)
    data, listing = read_json(path, text), Listing(path)
    keys = [key for key in ("edges", "links") if isinstance(data, dict) and isinstance(data.get(key), list)]
    if len(keys) != 1 or not isinstance(data.get("nodes"), list):
        raise bad_line(path, 1, "expected node-link JSON: a list 'nodes', and a list 'edges' or 'links'")
    if not all(data.get(flag) in (True, False, None) for flag in ("directed", "multigraph")):
        raise bad_line(path, 1, "'directed' and 'multigraph' must be true or false")

    def error(key: str, place: int, what: str) -> InputError:
        return bad_line(path, json_line(text, [key, place]), f"item {place + 1} of '{key}' {what}")

    for place, node in enumerate(data["nodes"]):
        name = as_address(node.get("id", place) if isinstance(node, dict) else node)
        if not _is_name(name):
            raise error("nodes", place, "needs an id that is a whole number, a string or a list")
        if listing.node(name) != place:
            raise error("nodes", place, f"repeats the id {quoted(name)}")
    for place, link in enumerate(data[keys[0]]):
        if not isinstance(link, dict) or not {"source", "target"} <= set(link):
            raise error(keys[0], place, "needs a source and a target")
        tail, head = as_address(link["source"]), as_address(link["target"])
        for name in (tail, head):
            if not _is_name(name) or name not in listing.numbers:
                raise error(keys[0], place, f"ends at {quoted(written(name))}, which is not in 'nodes'")
        listing.link(listing.numbers[tail], listing.numbers[head], bool(data.get("directed")))
    return listing.network(merge=not data.get("multigraph"))


def _is_name(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_name, value))
    return type(value) is int or (type(value) is str and not re.search("[\ud800-\udfff]", value))


def _named(network: Network) -> "nx.Graph[Any]":
    return to_networkx(network, require_distinct(network, list(map(written, network.addresses))))


def write_gml(file: TextIO, network: Network) -> None:
    import networkx as nx

    graph = _named(network)
    for name in {"", "()", "[]"}.intersection(graph):
        raise InputError(f"GML cannot hold the name {quoted(name)}. Write .json")
    file.writelines(f"{line}\n" for line in nx.generate_gml(graph))


def write_graphml(file: TextIO, network: Network) -> None:
    import networkx as nx

    graph = _named(network)
    for name in (graph.name, *graph):
        if re.search("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]", name):
            raise InputError(f"XML cannot hold the name {quoted(name)}. Write .json")
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    writer = nx.GraphMLWriter(graph)
    for number, edge in enumerate(writer.xml.iter("edge")):
        # networkx would give parallel links' keys as ids, which repeat.
        if "id" in edge.attrib:
            edge.set("id", f"e{number}")
    file.write(str(writer))


def write_node_link(file: TextIO, network: Network) -> None:
    import networkx as nx

    names = list(map(plain, network.addresses))
    file.write(
        json.dumps(nx.node_link_data(to_networkx(network, list(map(as_address, names))), edges="edges"))
    )
    file.write("\n")
