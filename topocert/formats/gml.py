"""GML: nested lists of keys and values. networkx's reader is not used, since it takes ten times as long."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.listing import declared_ends, listed_network, write_links
from topocert.formats.node_names import distinct_names
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.errors import InputError
from topocert.verify.network import ListedNetwork, Network

_GAP = r"\s*+(?:#.*\s*+)*+"
_TOKEN = re.compile(rf'{_GAP}(?:([A-Za-z_]\w*+){_GAP}("[^"]*+"|\[|[-+.\w]++)|(\]|\S{{1,80}}|\Z))')
_NUMERAL = re.compile(r"[-+]?[0-9]{1,18}")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NEEDS_ENTITY = re.compile(r'[^ -~]|[&"]')

Fields = dict[str, str]


def _lists(path: Path, text: str) -> Iterator[tuple[str, str, int, Fields]]:
    """Each list as it ends: the key of the list around it, and its own key, offset and plain values.

    Of a repeated key, the value is blank.
    """
    around: list[tuple[str, int, Fields]] = []
    fields: Fields = {}
    for token in _TOKEN.finditer(text):
        key, value, other = token.groups()
        if value == "[":
            around.append((key.lower(), token.start(1), fields))
            fields = {}
        elif key:
            fields[key] = "" if key in fields else value
        elif other == "]" and around:
            key, offset, outer = around.pop()
            yield around[-1][0] if around else "", key, offset, fields
            fields = outer
        elif other or around:
            what = f"expected a key and its value, not {quoted(other)}" if other else "a [ is never closed"
            line = line_at(text, min(token.start(3), len(text.rstrip())))
            raise bad_line(path, line, f"this is not valid GML: {what}")


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _value(word: str) -> str | int:
    return int(word) if _NUMERAL.fullmatch(word) else _unescaped(word.strip('"'))


def read(path: Path, text: str) -> ListedNetwork:
    """Labels are the names if each node has one of its own, and otherwise the ids are."""
    graph: Fields | None = None
    ids: list[str] = []
    labels: list[str] = []
    ends: list[str] = []
    directions: list[str | None] = []
    offsets: dict[str, list[int]] = {"node": [], "edge": []}
    for outer, key, offset, fields in _lists(path, text):
        if key == "graph" and not outer:
            if graph is not None:
                raise bad_line(path, line_at(text, offset), "a second graph starts here. Give one a file")
            graph = fields
        elif key == "node" and outer == "graph" and fields.get("id"):
            ids.append(fields["id"])
            labels.append(fields.get("label", ""))
            offsets[key].append(offset)
        elif key == "edge" and outer == "graph" and fields.get("source") and fields.get("target"):
            ends += fields["source"], fields["target"]
            directions.append(fields.get("directed"))
            offsets[key].append(offset)
        elif key in offsets and (outer in ("", "graph") or {"source", "target"} <= set(fields)):
            needs = "one id" if key == "node" else "one source and one target"
            raise bad_line(path, line_at(text, offset), f"each {key} must be in the graph and have {needs}")
    if graph is None:
        raise bad_line(path, 1, "this is not valid GML: it has no list called graph")
    default = next((word for key, word in graph.items() if key.lower() == "directed"), "0")
    for word in {default, *directions} - {None, "0", "1"}:
        raise bad_line(path, 1, f"directed must be 0 or 1, not {quoted(word)}")
    one_way = np.array([(word or default) == "1" for word in directions], bool)
    value = {word: _value(word) for word in {*ids, *ends}}
    nodes, names = [value[word] for word in ids], [_value(word) for word in labels]
    places = declared_ends(
        path,
        nodes,
        [value[word] for word in ends],
        lambda node: line_at(text, offsets["node"][node]),
        lambda link: line_at(text, offsets["edge"][link]),
    )
    labelled = len(set(map(str, names)) - {""}) == len(nodes)
    return listed_network(path, names if labelled else nodes, places, one_way)


def _escaped(text: str) -> str:
    return _NEEDS_ENTITY.sub(lambda letter: f"&#{ord(letter[0])};", text)


def write(file: TextIO, network: Network) -> None:
    names = distinct_names(network)
    labels = list(map(_escaped, names))
    for name, label in zip(names, labels, strict=True):
        # networkx would read the last two as an empty tuple and list.
        if name in ("", "()", "[]") or _unescaped(label) != name:
            raise InputError(f"GML cannot hold the name {quoted(name)}. Write .json")
    file.write("graph [\n" + "  directed 1\n" * network.directed)
    file.write("  multigraph 1\n" * network.links.has_parallel + f'  name "{_escaped(network.name)}"\n')
    file.writelines(
        f'  node [\n    id {node}\n    label "{label}"\n  ]\n' for node, label in enumerate(labels)
    )
    ids = list(map(str, range(network.size)))
    write_links(file, "  edge [\n    source %s\n    target %s\n  ]\n", network, ids)
    file.write("]\n")
