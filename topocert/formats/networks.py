"""Networks from and to files. A format is a module and a row of `FORMATS`, imported only when it is needed."""

import re
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from topocert.formats import infiniband
from topocert.formats.graphs.node_order import in_order, listed_order
from topocert.formats.output import PathLike, writing_text
from topocert.formats.text import MAX_BYTES, MAX_TABLE_BYTES, as_text, counted, read_bytes, refuse_large
from topocert.verify.graphs.links import NONE
from topocert.verify.network import FormulaNetwork, ListedNetwork, Network, show
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError, refuse_above


class Format(NamedTuple):
    title: str
    module: str | None
    """It has `read(path, text)` and, if the format is writable, `write(file, network)`.

    `read` leaves whatever it had to choose in the network's `reading`. With no module, the format is refused.
    """
    suffixes: tuple[str, ...]
    opening: str | None = None
    """How a file with another suffix starts, after any comments."""
    vague: bool = False
    """Whether other formats use its suffixes too, so that a file's opening comes first."""
    xml: bool = False
    """Whether `read` takes bytes, since the file declares its own encoding."""
    writable: bool = False
    general: bool = False
    """Whether it holds one-way and parallel links."""
    numbered: str = ""
    """How it numbers the nodes, if it has no names."""
    max_bytes: int = 2**28
    max_nodes: int | None = None
    folder: str = "graphs"

    def imported(self) -> ModuleType:
        return import_module(f"topocert.formats.{self.folder}.{self.module}")


def _not_read(title: str, suffixes: str, opening: str | None = None, vague: bool = False) -> Format:
    return Format(title, None, tuple(suffixes.split()), opening, vague)


_general = partial(Format, writable=True, general=True)
_numbered = partial(Format, writable=True, numbered="from 0 in node order")
EDGE_LIST = Format(
    "an edge list",
    "edge_list",
    (".edges", ".edgelist", ".txt", ".csv", ".tsv"),
    vague=True,
    writable=True,
    max_bytes=MAX_TABLE_BYTES,
)
FORMATS = (
    EDGE_LIST,
    Format("GEXF", "gexf", (".gexf",), r"(<[?!][^>]*>\s*)*<gexf", xml=True),
    _general("GraphML", "graphml", (".graphml",), r"<(\?xml|graphml|!--)", xml=True),
    _general("GML", "gml", (".gml",), r"(Creator\s.*\s+)?(Version\s.*\s+)?graph\s*\["),
    _general("DOT", "dot", (".dot", ".gv"), r"(strict\s+)?(di)?graph\b[^{\n]*\s*\{"),
    _general("node-link JSON", "node_link", (".json",), r'\{\s*"'),
    _numbered("graph6", "graph6", (".g6", ".graph6"), r">>graph6<<", max_bytes=2**26 // 12, max_nodes=2**13),
    _numbered("anynet", "anynet", (".anynet",), r"((router|node)\s+\d+\s*){2}", max_bytes=2**26),
    _numbered(
        "a Scotch graph",
        "scotch_graph",
        (".grf", ".src"),
        r"0[ \t]*\n\s*\d+\s+\d+\s+\d+\s+[01]{3}\s",
        max_bytes=MAX_BYTES,
        numbered="as Scotch numbers them",
    ),
    Format(
        "a Scotch target",
        "scotch_target",
        (".tgt",),
        r"(hcub|cmpltw?|l?tleaf|(mesh|torus)[23x]d)(\s+\d+)+\s*\Z",
    ),
    Format("a METIS graph", "metis", (".graph", ".metis"), vague=True),
    Format("Matrix Market", "matrix_market", (".mtx",), r"%+MatrixMarket"),
    Format("Pajek", "pajek", (".net", ".pajek", ".paj"), r"(?>%.*\s+)*+\*(network|vertices)", vague=True),
    Format("an adjacency list", "adjacency_list", (".adjlist", ".adj")),
    Format("a gem5 configuration", "gem5", (), r"\[(root|system|board)[\w.]*\]\s*\n", folder="chips"),
    _not_read("a BookSim configuration", "", r"\w+\s*=[^;=\n]*;\s*(//|\w+\s*=|\Z)"),
    _not_read("an input file of ibsim", "", r'(Switch|Hca)\s+\d+\s+"'),
    _not_read("a Slurm topology", "", r"SwitchName="),
    _not_read("an INI or TOML file", ".ini .toml", r"\[[\w.]+\]\s*\n\w+\s*=", vague=True),
    Format(
        "a FlooNoC design",
        "floonoc",
        (".yaml", ".yml"),
        r"%YAML|(---\s+)?(?>\w+: .*\s+)*+\w+:[ \t]*\n\s*(- |\w+:)",
        max_bytes=2**20,
        folder="chips",
    ),
    _not_read("a spreadsheet", ".xlsx .xlsm .xls .ods .numbers"),
    _not_read("an archive", ".zip .gz .tgz .bz2 .xz .zst .tar .7z .graphmlz"),
    _not_read("a file of saved objects", ".pickle .pkl .gpickle .npy .npz .mat .parquet .h5"),
    _not_read("a picture or a document", ".png .jpg .jpeg .svg .pdf .drawio .vsdx .docx .html"),
    _not_read("sparse6 or digraph6", ".s6 .sparse6 .d6 .digraph6", r">>(sparse|digraph)6<<"),
    _not_read("a DIMACS graph", ".dimacs .col .clq .gr", r"(?>c\b.*\s+)*+p +[a-z]+ +\d+ +\d+"),
    _not_read("a LEDA graph", ".gw .lgr .leda", r"LEDA\.GRAPH"),
    _not_read("a UCINET DL file", ".dl", r"dl[\s,]+n\s*="),
    _not_read("a GDF file", ".gdf", r"nodedef>"),
    _not_read("Trivial Graph Format", ".tgf"),
    _not_read("an LGL file", ".lgl"),
    _not_read("an OMNeT++ network", ".ned"),
    _not_read("a Mermaid diagram", ".mmd .mermaid", r"(graph|flowchart) +(TD|TB|BT|LR|RL);?\s*\n"),
)
_COMMENTS = r"(?>\s+|#.*|//.*|/\*(?s:.*?)\*/)*+"


def _by_suffix(path: Path) -> Format | None:
    return next((kind for kind in FORMATS if path.suffix.lower() in kind.suffixes), None)


def _by_opening(data: bytes) -> Format | None:
    start = re.sub(r"\r\n?", "\n", data[: 2**16].decode("utf-8-sig", "replace"))
    opened = (
        f for f in FORMATS if f.opening and re.match(f"{_COMMENTS}(?:{f.opening})", start, re.IGNORECASE)
    )
    return next(opened, None)


def read_network(paths: list[Path]) -> Network:
    """The suffix tells the format, or else the content does. A folder or several files are a fabric."""
    path = paths[0]
    kind = _by_suffix(path) or EDGE_LIST
    if (
        len(paths) > 1
        or path.is_dir()
        or (kind.vague and path.is_file() and infiniband.looks_like_fabric(path))
    ):
        return _with_reading(infiniband.read_fabric(paths), paths, "an InfiniBand fabric")
    data = read_bytes(path, MAX_BYTES if kind.vague else kind.max_bytes) if kind.module or kind.vague else b""
    if kind.vague:
        kind = _by_opening(data) or kind
    if not kind.module:
        raise InputError(
            f"{path} is {kind.title}, which topocert does not read. Give a network by its name, as a "
            "fabric's folder, or as an edge list (.csv), GraphML or another format of docs/formats.md"
        )
    refuse_large(path, len(data), kind.max_bytes)
    read, content = kind.imported().read, data if kind.xml else as_text(path, data)
    order = listed_order(path, data) if kind.writable and not kind.numbered else None
    del data
    with interrupt_at_time_limit():
        network = read(path, content)
        return _with_reading(network if order is None else in_order(path, network, order), paths, kind.title)


def _with_reading(network: Network, paths: list[Path], title: str) -> Network:
    """Say in one sentence how the files were read, ending with the reader's own choices."""
    # A formula may give too many links to count.
    links = "two-way links" if isinstance(network, FormulaNetwork) else "the costs between them"
    if isinstance(network, ListedNetwork):
        count = len(network.links)
        links = counted(count, "one-way link") if network.directed else counted(count // 2, "two-way link")
    files = (
        f"{paths[0]} was"
        if len(paths) == 1
        else f"{min(paths)} and {counted(len(paths) - 1, 'more file')} were"
    )
    choices = f" ({network.reading})" if network.reading else ""
    network.reading = f"{files} read as {title}: {counted(network.size, 'node')} and {links}{choices}."
    return network


def output_format(path: PathLike) -> Format:
    kind = _by_suffix(Path(path))
    if kind is None or not kind.writable:
        suffixes = ", ".join(s for f in FORMATS if f.writable for s in f.suffixes)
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
    with writing_text(path) as file, interrupt_at_time_limit():
        write(file, network)
