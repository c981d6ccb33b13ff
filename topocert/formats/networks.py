"""Networks from and to files. Each format's module is imported only when it is needed."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from topocert.formats import graph6, infiniband
from topocert.formats.output import PathLike, writing
from topocert.formats.text import read_text
from topocert.verify.alarm import cut_off_in_time
from topocert.verify.errors import InputError, refuse_above
from topocert.verify.links import NONE
from topocert.verify.network import Network, show


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    opening: str | None
    """How a file with another suffix starts, after any comments."""
    module: str
    reader: str
    writer: str | None
    general: bool = False
    """Whether it holds one-way and parallel links."""
    numbered: bool = False
    """Whether it has numbers in place of names."""
    max_nodes: int | None = None

    def function(self, name: str) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(import_module(f"topocert.formats.{self.module}"), name)
        return found


EDGE_LIST = Format(
    "an edge list",
    (".edges", ".edgelist", ".txt", ".csv", ".tsv"),
    None,
    "edge_list",
    "read_edge_list",
    "write_edge_list",
)
FORMATS = (
    Format(
        "GraphML",
        (".graphml",),
        r"<(\?xml|graphml|!--)",
        "graph_files",
        "read_graphml",
        "write_graphml",
        general=True,
    ),
    Format(
        "GML",
        (".gml",),
        r"(Creator\s.*\s+)?(Version\s.*\s+)?graph\s*\[",
        "graph_files",
        "read_gml",
        "write_gml",
        general=True,
    ),
    Format(
        "DOT",
        (".dot", ".gv"),
        r"(strict\s+)?(di)?graph\b[^{\n]*\s*\{",
        "dot",
        "read_dot",
        "write_dot",
        general=True,
    ),
    Format(
        "node-link JSON",
        (".json",),
        r'\{\s*"',
        "graph_files",
        "read_node_link",
        "write_node_link",
        general=True,
    ),
    Format(
        "graph6",
        (".g6", ".graph6"),
        r">>graph6<<",
        "graph6",
        "read_graph6",
        "write_graph6",
        numbered=True,
        max_nodes=graph6.MAX_NODES,
    ),
    Format(
        "anynet",
        (".anynet",),
        r"(router|node)\s+\d+\s+(router|node)\s+\d",
        "anynet",
        "read_anynet",
        "write_anynet",
        numbered=True,
    ),
    Format(
        "a Scotch graph",
        (".grf", ".src"),
        r"0[ \t]*\n\s*\d+\s+\d+\s+\d+\s+[01]{3}\s",
        "scotch",
        "read_graph",
        "write_graph",
        numbered=True,
    ),
    Format(
        "a Scotch target",
        (".tgt",),
        r"(hcub|cmplt|(mesh|torus)[23x]d)(\s+\d+)+\s*\Z",
        "scotch",
        "read_target",
        None,
    ),
)
_COMMENTS = r"(?:\s+|#.*|//.*|/\*(?s:.*?)\*/)*+"


def _by_suffix(path: Path) -> Format | None:
    return next((kind for kind in (*FORMATS, EDGE_LIST) if path.suffix.lower() in kind.suffixes), None)


def read_network(paths: list[Path]) -> Network:
    """The suffix tells the format, or else the content does. A folder or several files are a fabric."""
    path = paths[0]
    kind = _by_suffix(path)
    if len(paths) > 1 or path.is_dir():
        return infiniband.read_fabric(paths)
    if kind in (None, EDGE_LIST) and path.is_file() and infiniband.looks_like_fabric(path):
        return infiniband.read_fabric(paths)
    text = read_text(path)
    if kind is None or kind is EDGE_LIST:
        opened = (f for f in FORMATS if re.match(f"{_COMMENTS}(?:{f.opening})", text[: 2**16], re.IGNORECASE))
        kind = next(opened, EDGE_LIST)
    read = kind.function(kind.reader)
    with cut_off_in_time():
        network: Network = read(path, text)
    return network


def output_format(path: PathLike) -> Format:
    kind = _by_suffix(Path(path))
    if kind is None or kind.writer is None:
        suffixes = ", ".join(s for f in (EDGE_LIST, *FORMATS) if f.writer for s in f.suffixes)
        raise InputError(f"cannot write {path}: a network's name must end in one of {suffixes}")
    return kind


def write_network(path: PathLike, network: Network) -> None:
    """Write in the format that the suffix names, unless that would lose a node or a link."""
    kind = output_format(path)
    if kind.max_nodes:
        what = f"{kind.title} would hold all pairs of {{}} nodes"
        refuse_above(kind.max_nodes, network.size, what, "Write .edges.")
    links, lost = network.links, None
    if not kind.general and links.has_parallel:
        lost = "parallel links"
    elif not kind.general and network.directed and (links.reverse == NONE).any():
        lost = "one-way links"
    elif kind is EDGE_LIST and not links.degree.all():
        lost = f"node {show(network.address(int(links.degree.argmin())))}, which has no link"
    if lost:
        raise InputError(
            f"cannot write {path}: {kind.title} cannot hold the {lost} in {network.name}. Try .graphml"
        )
    separator = {".csv": ",", ".tsv": "\t"}.get(Path(path).suffix.lower(), " ")
    assert kind.writer
    write = kind.function(kind.writer)
    with (
        writing(path) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
        cut_off_in_time(),
    ):
        write(file, network, *[separator] * (kind is EDGE_LIST))
