"""Networks from and to files. Each format's module is imported only when it is needed."""

import re
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from topocert.formats import graph6, infiniband
from topocert.formats.output import PathLike, writing_text
from topocert.formats.text import MAX_BYTES, MAX_TABLE_BYTES, read_text, refuse_large
from topocert.verify.alarm import cut_off_in_time
from topocert.verify.errors import InputError, refuse_above
from topocert.verify.links import NONE
from topocert.verify.network import Network, show


class Format(NamedTuple):
    title: str
    module: str
    """It has `read(path, text)` and, if the format is writable, `write(file, network)`."""
    suffixes: tuple[str, ...]
    opening: str | None = None
    """How a file with another suffix starts, after any comments."""
    general: bool = False
    """Whether it holds one-way and parallel links."""
    numbered: bool = False
    """Whether it has numbers in place of names."""
    writable: bool = True
    max_bytes: int = 2**28
    max_nodes: int | None = None

    def imported(self) -> ModuleType:
        return import_module(f"topocert.formats.{self.module}")


EDGE_LIST = Format(
    "an edge list", "edge_list", (".edges", ".edgelist", ".txt", ".csv", ".tsv"), max_bytes=MAX_TABLE_BYTES
)
FORMATS = (
    Format("GraphML", "graphml", (".graphml",), r"<(\?xml|graphml|!--)", general=True),
    Format("GML", "gml", (".gml",), r"(Creator\s.*\s+)?(Version\s.*\s+)?graph\s*\[", general=True),
    Format("DOT", "dot", (".dot", ".gv"), r"(strict\s+)?(di)?graph\b[^{\n]*\s*\{", general=True),
    Format("node-link JSON", "node_link", (".json",), r'\{\s*"', general=True),
    Format("graph6", "graph6", (".g6", ".graph6"), r">>graph6<<", numbered=True, max_nodes=graph6.MAX_NODES),
    Format("anynet", "anynet", (".anynet",), r"((router|node)\s+\d+\s*){2}", numbered=True, max_bytes=2**26),
    Format(
        "a Scotch graph",
        "scotch_graph",
        (".grf", ".src"),
        r"0[ \t]*\n\s*\d+\s+\d+\s+\d+\s+[01]{3}\s",
        numbered=True,
        max_bytes=MAX_BYTES,
    ),
    Format(
        "a Scotch target",
        "scotch_target",
        (".tgt",),
        r"(hcub|cmplt|(mesh|torus)[23x]d)(\s+\d+)+\s*\Z",
        writable=False,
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
    text = read_text(path, kind.max_bytes if kind else MAX_BYTES)
    if kind is None or kind is EDGE_LIST:
        opened = (f for f in FORMATS if re.match(f"{_COMMENTS}(?:{f.opening})", text[: 2**16], re.IGNORECASE))
        kind = next(opened, EDGE_LIST)
    refuse_large(path, len(text), kind.max_bytes)
    read = kind.imported().read
    with cut_off_in_time():
        network: Network = read(path, text)
    return network


def output_format(path: PathLike) -> Format:
    kind = _by_suffix(Path(path))
    if kind is None or not kind.writable:
        suffixes = ", ".join(s for f in (EDGE_LIST, *FORMATS) if f.writable for s in f.suffixes)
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
    write = kind.imported().write
    if kind is EDGE_LIST:
        write = partial(write, separator={".csv": ",", ".tsv": "\t"}.get(Path(path).suffix.lower(), " "))
    with writing_text(path) as file, cut_off_in_time():
        write(file, network)
