"""Graphviz's DOT language, as far as it gives nodes and links.

networkx's reader is not used: it loses the links inside subgraphs, and takes a port for part of a name.
"""

import re
from itertools import chain, pairwise, product
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.listing import listed_network, write_links
from topocert.formats.node_names import distinct_names
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.errors import InputError, refuse_above
from topocert.verify.network import ListedNetwork, Network

MAX_DEPTH = 100
MAX_DOT_LINKS = 2**24

_TOKEN = re.compile(
    r"""(?:\s+|//.*|\#.*|/\*(?s:.*?)\*/)*+
    (?: (?P<word>[^\W\d][\w\x80-\U0010ffff]*|[^\0-\x7f][\w\x80-\U0010ffff]*|-?(?:\d+\.?\d*|\.\d+)(?![\w.]))
      | "(?P<string>(?:[^"\\]|\\(?s:.))*+)"
      | (?P<mark>--|->|[][{};,=:+<]|\Z)
      | (?P<stray>\S+))""",
    re.VERBOSE,
)
_NOT_DOT = re.compile(r'\0|\r|(?<!\\)(?:\\\\)*\\(?:"|\n|\Z)')
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_DIRECTIONS = ("forward", "back", "both", "none")
_NAME, _END = "a name", "the end of the file"

Attributes = dict[str, str]


class _Parser:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.numbers: dict[str, int] = {}
        self.ends: list[int] = []
        self.one_way: list[bool] = []
        self.subgraphs: dict[str, dict[int, None]] = {}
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
        strict = self.accept("strict")
        self.arrow = "->" if self.kind == "digraph" else "--"
        self.expect("digraph" if self.kind == "digraph" else "graph")
        self.accept(_NAME)
        self.block({"dir": "forward" if self.arrow == "->" else "none", "style": ""}, 0)
        self.expect(_END)
        ends, one_way = np.array(self.ends, np.int64), np.array(self.one_way, bool)
        return listed_network(self.path, list(self.numbers), ends, one_way, merge=strict)

    def attributes(self, defaults: Attributes) -> Attributes:
        while self.accept("["):
            while not self.accept("]"):
                key, _, value = self.name(), self.expect("="), self.name()
                if key in defaults and (key != "dir" or value in _DIRECTIONS):
                    defaults = {**defaults, key: value}
                _ = self.accept(",") or self.accept(";")
        return defaults

    def block(self, look: Attributes, depth: int) -> dict[int, None]:
        """Read statements in braces, and give the nodes that they name."""
        if depth > MAX_DEPTH:
            raise self.error(f"subgraphs are nested more than {MAX_DEPTH} deep")
        self.expect("{")
        named: dict[int, None] = {}
        while not self.accept("}"):
            if self.accept("edge"):
                look = self.attributes(look)
            elif self.accept("node") or self.accept("graph"):
                self.attributes(look)
            elif not self.accept(";"):
                ends = [self.operand(look, depth)]
                while self.accept(self.arrow):
                    ends.append(self.operand(look, depth))
                self.join(ends, self.attributes(look))
                for nodes in ends:
                    named |= nodes
        return named

    def operand(self, look: Attributes, depth: int) -> dict[int, None]:
        if self.accept("subgraph") or self.kind == "{":
            nodes = self.subgraphs.setdefault(self.name(), {}) if self.kind == _NAME else {}
            nodes |= self.block(look, depth + 1)
            return nodes
        nodes = {}
        while not nodes or self.accept(","):
            name = self.name()
            if self.accept("="):
                self.name()
                break
            nodes[self.numbers.setdefault(name, len(self.numbers))] = None
            while self.accept(":"):
                self.name()
        return nodes

    def join(self, ends: list[dict[int, None]], look: Attributes) -> None:
        if "invis" in look["style"]:  # It is there to steer the layout.
            return
        direction = look["dir"]
        for tails, heads in pairwise(ends):
            count = len(tails) * len(heads)
            refuse_above(
                MAX_DOT_LINKS, len(self.one_way) + count, f"{self.path} has {{}} links", "Give an edge list."
            )
            self.ends += chain.from_iterable(
                product(heads, tails) if direction == "back" else product(tails, heads)
            )
            self.one_way += [direction in ("forward", "back")] * count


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
    file.write("}\n")
