"""GraphML. networkx's reader is not used: it skips nested graphs and invents undeclared nodes."""

import re
from pathlib import Path
from typing import TextIO
from xml.parsers import expat

import numpy as np

from topocert.formats.graphs.link_properties import refuse_absent_link
from topocert.formats.graphs.listing import AS_YED_DRAWS, declared_ends, listed_network, write_links
from topocert.formats.graphs.node_order import order_remark
from topocert.formats.node_names import distinct_names
from topocert.formats.text import bad_line, counted, library_errors, quoted
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError

_IS_DIRECTED = {"directed": True, "true": True, "1": True, "undirected": False, "false": False, "0": False}
_ELEMENTS = {"graphml", "key", "default", "desc", "graph", "node", "port", "edge", "data"}
_INCLUDE = "http://www.w3.org/2001/XInclude include"
_YED_ARROWS = "http://www.yworks.com/xml/graphml Arrows"
_NEEDS_ENTITY = re.compile('[&<>"\t\n\r]')
_NOT_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Reader:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data.lstrip()
        self.skipped = data.count(b"\n", 0, len(data) - len(self.data))
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.space = ""
        self.nodes: list[str] = []
        self.ends: list[str] = []
        self.one_way: list[bool] = []
        self.node_lines: list[int] = []
        self.link_lines: list[int] = []
        self.titles: dict[str, str] = {}
        """The name of each key that may be used on an edge, by its id."""
        self.defaults: dict[str, str] = {}
        self.link_data: list[dict[str, str]] = []
        self.groups: set[str] = set()
        self.choices: set[str] = set()
        self.inside = [("", False, dict[str, str]())]
        """Each open element, whether its edges are one-way by default, and its attributes."""

    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped

    def refuse(self, what: str) -> None:
        raise bad_line(self.path, self.line(), what)

    def is_directed(self, word: str) -> bool:
        if word.lower() not in _IS_DIRECTED:
            self.refuse(f"{quoted(word)} does not say whether edges are directed")
        return _IS_DIRECTED[word.lower()]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        (space, _, kind), (parent, directed, outer) = tag.rpartition(" "), self.inside[-1]
        if parent in ("data", "default", "desc"):
            kind = "data"
            if tag == _YED_ARROWS:
                self.follow_arrows(attributes)
        elif kind == "locator" or tag == _INCLUDE:
            self.refuse("a part of the graph is in another file. Put it all in one")
        elif parent and space not in ("", self.space) and "graphml.graphdrawing.org" not in space:
            kind = "foreign"
            self.choices.add("elements of other XML namespaces ignored")
        elif not parent:
            if kind != "graphml":
                self.refuse(f"this is not GraphML, whose outermost element is graphml, not {quoted(kind)}")
            self.space = space
        elif kind == "edge":
            if parent != "graph" or "source" not in attributes or "target" not in attributes:
                self.refuse("each edge must be in a graph and have its source and target")
            self.ends += attributes["source"], attributes["target"]
            self.one_way.append(self.is_directed(word) if (word := attributes.get("directed")) else directed)
            self.link_lines.append(self.line())
            self.link_data.append({})
        elif kind == "key" and attributes.get("for", "all") in ("edge", "all"):
            self.titles[attributes.get("id", "")] = attributes.get("attr.name", attributes.get("id", ""))
        elif kind == "node":
            if parent != "graph" or "id" not in attributes:
                self.refuse("each node must be in a graph and have its id")
            self.nodes.append(attributes["id"])
            self.node_lines.append(self.line())
        elif kind == "graph":
            if parent == "graphml" and self.nodes:
                self.refuse("a second graph starts here. Give one a file")
            if parent not in ("graphml", "node"):
                self.refuse("each graph must be in the graphml element or in a node")
            if parent == "node":
                self.groups.add(outer["id"])
            directed = self.is_directed(word) if (word := attributes.get("edgedefault")) else directed
        elif kind == "hyperedge":
            self.refuse("a hyperedge is not a link")
        elif kind not in _ELEMENTS:
            self.refuse(f"GraphML has no element {quoted(kind)}")
        self.inside.append((kind, directed, attributes))

    def text(self, text: str) -> None:
        """Keep the values of edges' attributes, and their defaults. A value may come in several pieces."""
        (parent, _, outer), (kind, _, attributes) = self.inside[-2:]
        if (parent, kind) == ("edge", "data"):
            values, key = self.link_data[-1], attributes.get("key", "")
        elif (parent, kind) == ("key", "default") and outer.get("id") in self.titles:
            values, key = self.defaults, outer["id"]
        else:
            return
        title = self.titles.get(key, key)
        values[title] = values.get(title, "") + text

    def follow_arrows(self, arrows: dict[str, str]) -> None:
        """yEd calls every edge directed, from where the mouse started. Its arrowheads show what is meant."""
        owner = next(kind for kind, _, _ in reversed(self.inside) if kind != "data")
        at_source, at_target = (arrows.get(end, "none") != "none" for end in ("source", "target"))
        if owner == "edge" and self.one_way[-1]:
            self.choices.add(AS_YED_DRAWS)
            self.one_way[-1] = at_source != at_target
            if at_source:
                self.ends[-2:] = self.ends[-1], self.ends[-2]

    def network(self) -> ListedNetwork:
        parser, inside = self.parser, self.inside
        parser.StartElementHandler, parser.EndElementHandler = self.start, lambda _: inside.pop()
        parser.CharacterDataHandler, parser.buffer_text = self.text, True
        parser.EntityDeclHandler = lambda *_: self.refuse("entities may not be declared")
        parser.SkippedEntityHandler = lambda *_: self.refuse("entities from another file are not read")
        try:
            with library_errors(self.path, "XML"):  # An encoding that expat does not have.
                parser.Parse(self.data, True)
        except expat.ExpatError as error:
            what = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            raise bad_line(self.path, error.lineno + self.skipped, what) from error
        for tail, head, data in zip(self.ends[::2], self.ends[1::2], self.link_data, strict=True):
            refuse_absent_link(self.path, tail, head, self.defaults | data)
        # A box drawn round some nodes is no node, unless a link ends at it.
        boxes = self.groups and self.groups.difference(self.ends)
        if boxes:
            self.choices.add(f"{counted(len(boxes), 'group')} of nodes not taken for a node")
        kept = [place for place, node in enumerate(self.nodes) if node not in boxes]
        names = [self.nodes[place] for place in kept]
        ends = declared_ends(
            self.path, names, self.ends, lambda node: self.node_lines[kept[node]], self.link_lines.__getitem__
        )
        return listed_network(
            self.path,
            names,
            ends,
            np.array(self.one_way, bool),
            choices=sorted(self.choices),
            weights=[(self.defaults | data).get("weight") for data in self.link_data],
        )


def read(path: Path, data: bytes) -> ListedNetwork:
    """Ids are the names."""
    return _Reader(path, data).network()


def _escaped(name: str) -> str:
    if _NOT_XML.search(name):
        raise InputError(f"XML cannot hold the name {quoted(name)}. Write .json")
    return _NEEDS_ENTITY.sub(lambda letter: f"&#{ord(letter[0])};", name)


def write(file: TextIO, network: Network) -> None:
    names = list(map(_escaped, distinct_names(network)))
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        '  <key id="name" for="graph" attr.name="name" attr.type="string"/>\n'
        f'  <graph edgedefault="{"directed" if network.directed else "undirected"}">\n'
        f'    <data key="name">{_escaped(network.name)}</data>\n'
    )
    file.writelines(f'    <node id="{name}"/>\n' for name in names)
    write_links(file, '    <edge source="%s" target="%s"/>\n', network, names)
    file.write("  </graph>\n</graphml>\n" + order_remark(network, "<!-- %s -->\n"))
