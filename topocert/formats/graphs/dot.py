"""Graphviz's DOT language, as far as it gives nodes and links.

networkx's reader is not used: it loses the links inside subgraphs, and takes a port for part of a name.
"""

import re
from collections import ChainMap
from dataclasses import dataclass, field
from itertools import compress, pairwise, product
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.graphs.link_properties import presence_test, refuse_absent_link
from topocert.formats.graphs.listing import listed_network, write_links
from topocert.formats.graphs.node_order import order_remark
from topocert.formats.node_names import distinct_names
from topocert.formats.text import bad_line, counted, line_at, quoted
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError, refuse_above

MAX_DEPTH = 100
MAX_DOT_LINKS = 2**24

_TOKEN = re.compile(
    r"""(?>\s+|//.*|\#.*|/\*(?s:.*?)\*/)*+
    (?: (?P<word>[^\W\d][\w\x80-\U0010ffff]*|[^\0-\x7f][\w\x80-\U0010ffff]*|-?(?:\d+\.?\d*|\.\d+)(?![\w.]))
      | "(?P<string>(?>[^"\\]|\\(?s:.))*+)"
      | (?P<mark>--|->|[][{};,=:+<]|\Z)
      | (?P<stray>\S+))""",
    re.VERBOSE,
)
_NOT_DOT = re.compile(r'\0|\r|(?<!\\)(?:\\\\)*\\(?:"|\n|\Z)')
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_ARROWHEADS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}
"""For each value of `dir`, whether the tail and the head have one."""
_NAME, _END = "a name", "the end of the file"

Attributes = dict[str, str]
Nodes = set[int] | list[int]
"""Those of a subgraph, or those written out with commas."""


@dataclass
class _Subgraph:
    """Its name is known only in the graph around it. There it may be opened again, and keeps all this."""

    edge_defaults: ChainMap[str, str]
    nodes: set[int] = field(default_factory=set)
    subgraphs: dict[str, "_Subgraph"] = field(default_factory=dict)


class _Parser:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.numbers: dict[str, int] = {}
        self.in_brackets: dict[str, bool] = {}
        self.ends: list[int] = []
        self.looks: list[Attributes] = []
        self.known: dict[tuple[int, int, str | None], int] = {}
        """The edges that a later statement can name again: those with a key, and all in a strict graph."""
        self.repeats = 0
        self.strict = False
        self.kind = self.value = self.arrow = ""
        self.start = self.end = 0
        self.advance()

    def error(self, what: str) -> InputError:
        return bad_line(self.path, line_at(self.text, min(self.start, len(self.text.rstrip()))), what)

    def advance(self) -> None:
        token = _TOKEN.match(self.text, self.end)
        assert token and token.lastgroup
        group = token.lastgroup
        self.value, self.start, self.end = token[group], token.start(group), token.end()
        if group == "string":
            self.kind = _NAME
            if "\\" in self.value:
                self.value = re.sub(r"(?s)\\(.)", lambda m: {'"': '"', "\n": ""}.get(m[1], m[0]), self.value)
        elif group == "word":
            self.kind = self.value.lower() if self.value.lower() in _KEYWORDS else _NAME
        elif group == "stray":
            raise self.error(f"cannot read {quoted(self.value)}. Is a quote missing?")
        elif self.value == "<":
            self.html()
        else:
            self.kind = self.value or _END

    def html(self) -> None:
        depth = 0
        for bracket in re.compile("[<>]").finditer(self.text, self.start):
            if not (depth := depth + (1 if bracket[0] == "<" else -1)):
                self.kind, self.value, self.end = _NAME, self.text[self.end : bracket.start()], bracket.end()
                return
        raise self.error("a < is never closed")

    def accept(self, kind: str) -> bool:
        if found := self.kind == kind:
            self.advance()
        return found

    def expect(self, kind: str) -> str:
        value = self.value
        if not self.accept(kind):
            raise self.error(f"expected {kind}, not {_END if self.kind == _END else quoted(value)}")
        return value

    def name(self) -> str:
        name = self.expect(_NAME)
        while self.accept("+"):
            name += self.expect(_NAME)
        return name

    def graph(self) -> ListedNetwork:
        self.strict = self.accept("strict")
        self.arrow = "->" if self.kind == "digraph" else "--"
        self.expect("digraph" if self.kind == "digraph" else "graph")
        self.accept(_NAME)
        self.block(_Subgraph(ChainMap()), 0)
        self.expect(_END)
        # An invisible edge is there to steer the layout.
        seen = np.array(["invis" not in look.get("style", "") for look in self.looks], bool)
        at_tail, at_head = np.array(list(map(self.arrowheads, self.looks)), bool).reshape(-1, 2)[seen].T
        ends = np.array(self.ends, np.int64).reshape(-1, 2)[seen]
        names = list(self.numbers)
        for (tail, head), look in zip(ends.tolist(), compress(self.looks, seen), strict=True):
            # In Graphviz, an empty value takes an attribute back, and weight only steers the layout.
            stated = {key: value for key, value in look.items() if value and key != "weight"}
            refuse_absent_link(self.path, names[tail], names[head], stated)
        ends[at_tail] = ends[at_tail, ::-1]
        choices = {
            "directions as drawn, one-way only with one arrowhead": (
                at_tail | (at_head != (self.arrow == "->"))
            ).any(),
            f"{counted(int((~seen).sum()), 'invisible link')} left out": not seen.all(),
            f"{counted(self.repeats, 'repeated link')} merged": self.repeats,
        }
        made = filter(choices.get, choices)
        return listed_network(
            self.path,
            names,
            ends,
            at_tail != at_head,
            choices=made,
            weights=[look.get("weight") for look in compress(self.looks, seen)],
        )

    def arrowheads(self, look: Attributes) -> tuple[bool, bool]:
        at_tail, at_head = _ARROWHEADS.get(look.get("dir", ""), (False, self.arrow == "->"))
        return at_tail and look.get("arrowtail") != "none", at_head and look.get("arrowhead") != "none"

    def attributes(self) -> Attributes:
        """Those that bear on links."""
        found = {}
        while self.accept("["):
            while not self.accept("]"):
                key, _, value = self.name(), self.expect("="), self.name()
                if key in ("dir", "arrowhead", "arrowtail", "style", "key") or presence_test(key):
                    found[key] = value
                _ = self.accept(",") or self.accept(";")
        return found

    def block(self, graph: _Subgraph, depth: int) -> None:
        """Read statements in braces."""
        if depth > MAX_DEPTH:
            raise self.error(f"subgraphs are nested more than {MAX_DEPTH} deep")
        self.expect("{")
        while not self.accept("}"):
            if self.accept("edge"):
                graph.edge_defaults.update(self.attributes())
            elif self.accept("node") or self.accept("graph"):
                self.attributes()
            elif not self.accept(";"):
                ends = [self.operand(graph, depth)]
                while self.accept(self.arrow):
                    ends.append(self.operand(graph, depth))
                self.join(ends, graph, self.attributes())
                graph.nodes.update(*ends)

    def operand(self, graph: _Subgraph, depth: int) -> Nodes:
        if self.accept("subgraph") or self.kind == "{":
            inner = _Subgraph(graph.edge_defaults.new_child())
            if self.kind == _NAME:
                inner = graph.subgraphs.setdefault(self.name(), inner)
            self.block(inner, depth + 1)
            return inner.nodes
        nodes: list[int] = []
        while not nodes or self.accept(","):
            in_brackets = self.text[self.end - 1] == ">"
            name = self.name()
            if self.accept("="):
                self.name()
                break
            if self.in_brackets.setdefault(name, in_brackets) != in_brackets:
                raise self.error(
                    f"the node {quoted(name)} is written with and without < >. "
                    "Releases of Graphviz differ on whether that is one node or two"
                )
            nodes.append(self.numbers.setdefault(name, len(self.numbers)))
            while self.accept(":"):
                self.name()
        return nodes

    def join(self, ends: list[Nodes], graph: _Subgraph, given: Attributes) -> None:
        """As in Graphviz, an edge that is named again takes the attributes given, but not the defaults."""
        look, key = {**graph.edge_defaults, **given}, given.get("key")
        look["key"] = key or ""
        for tails, heads in pairwise(sorted(nodes) if isinstance(nodes, set) else nodes for nodes in ends):
            count = len(self.looks) + self.repeats + len(tails) * len(heads)
            refuse_above(MAX_DOT_LINKS, count, f"{self.path} has {{}} links", "Give an edge list.")
            for tail, head in product(tails, heads):
                place = len(self.looks)
                if self.strict or key is not None:
                    low, high = (tail, head) if self.arrow == "->" else sorted((tail, head))
                    place = self.known.setdefault((low, high, None if self.strict else key), place)
                if place == len(self.looks):
                    self.ends += tail, head
                    self.looks.append(look)
                elif key not in (None, self.looks[place]["key"]):
                    raise self.error(
                        "a strict graph cannot have a second link, with another key, between two nodes"
                    )
                else:
                    self.looks[place] = {**self.looks[place], **given}
                    self.repeats += 1


def read(path: Path, text: str) -> ListedNetwork:
    """A link is as it is drawn: one-way if it has one arrowhead, and not there if it is invisible."""
    return _Parser(path, text).graph()


def _string(name: str) -> str:
    if _NOT_DOT.search(name):
        raise InputError(f"DOT cannot hold the name {quoted(name)}. Write .json")
    return '"' + name.replace('"', '\\"') + '"'


def write(file: TextIO, network: Network) -> None:
    names = list(map(_string, distinct_names(network)))
    kind, arrow = ("digraph", "->") if network.directed else ("graph", "--")
    file.write(f"{kind} {{\n")
    file.writelines(f"  {name};\n" for name in names)
    write_links(file, f"  %s {arrow} %s;\n", network, names)
    file.write("}\n" + order_remark(network, "// %s\n"))
