"""The tasks on each node, as a user types them, saves them in a file or passes them from Python."""

import os
import re
from collections.abc import Iterable, Set
from pathlib import Path
from typing import Any

from topocert.formats.addresses import load_address
from topocert.formats.cells import find_header, split_line, without_comments
from topocert.formats.node_names import NodeNames
from topocert.formats.tables.rows import read_rows
from topocert.formats.text import MAX_TABLE_BYTES, quoted, read_text
from topocert.verify.network import Network, is_integer, show
from topocert.verify.runtime.errors import InputError

HEADINGS = {"node": ("address", "processor"), "load": ("loads", "tasks")}
# A spreadsheet may add .0 or .00, but three decimals could be a thousands separator.
_WHOLE = re.compile(r"\+?([0-9]{1,100})(?:[.,]00?)?")
# A first line such as "Load per node" has both headings in it.
_TITLE = re.compile(r"\A[^\n,;|\t]*[a-z] (?:per|by|at|of|on|for) [^\n,;|\t]*$", re.IGNORECASE | re.MULTILINE)


def read_loads(given: Any, network: Network) -> list[int]:
    """The load of each node, in node order."""
    if hasattr(given, "items"):  # A mapping, or a pandas Series, whose index names the nodes.
        entries = (
            ("the loads", network.number(load_address(network, node)), load) for node, load in given.items()
        )
        return _by_node(entries, network)
    if isinstance(given, str | os.PathLike):
        looks_typed = isinstance(given, str) and re.fullmatch(r"[-+0-9.,;\s()\[\]]*", given)
        if not looks_typed and (os.path.exists(given) or "," not in str(given)):
            return _from_file(Path(given), network)
        given = _split(str(given))
    if not isinstance(given, Iterable) or isinstance(given, Set | bytes):
        raise InputError(f"the loads are a list of numbers, a mapping or a file, not {quoted(given)}")
    return _in_order([_tasks(load, "the loads") for load in given], "the list", network)


def _split(text: str) -> list[str]:
    """A list has one separator. Beside any other, a comma is part of a number."""
    bare = " ".join(text.split()).strip("()[],;| ")
    spaced = re.search(r'[0-9"] [0-9"]', bare)
    return split_line(bare, next((mark for mark in ";|" if mark in bare), " " if spaced else ","))


def _tasks(value: Any, where: str) -> int:
    if is_integer(value) and value >= 0:
        return int(value)
    if whole := _WHOLE.fullmatch(str(value).strip()):
        return int(whole[1])
    raise InputError(f"{where}: a load is a whole number of tasks, in plain digits, not {quoted(value)}")


def _in_order(loads: list[int], source: str, network: Network) -> list[int]:
    if len(loads) != network.size:
        raise InputError(f"{network.name} has {network.size} nodes, but {source} has {len(loads)} loads")
    return loads


def _by_node(entries: Iterable[tuple[str, int, Any]], network: Network) -> list[int]:
    """Nodes that are left out have no tasks."""
    loads: dict[int, int] = {}
    for where, node, load in entries:
        if node in loads:
            raise InputError(f"{where}: node {show(network.address(node))} is given a second load")
        loads[node] = _tasks(load, where)
    if not loads:
        raise InputError("no node is given a load")
    return [loads.get(node, 0) for node in range(network.size)]


def _from_file(path: Path, network: Network) -> list[int]:
    text = _TITLE.sub("", without_comments(read_text(path, MAX_TABLE_BYTES), NodeNames(network)))
    if find_header(path, text, HEADINGS, ("node", "load")):
        return _from_table(path, text, network)
    header = find_header(path, text, HEADINGS, ("load",))
    above = header.line if header and len(header.cells) == 1 else 0
    lines = enumerate(map(_split, text.split("\n")), 1)
    rows = [(f"{path}, line {line}", cells) for line, cells in lines if line > above and cells]
    if len(rows) > 1 and (wide := next((where for where, cells in rows if len(cells) > 1), None)):
        raise InputError(f"{wide}: give one row or one column of loads, or a table with the header node,load")
    return _in_order([_tasks(cell, where) for where, cells in rows for cell in cells], str(path), network)


def _from_table(path: Path, text: str, network: Network) -> list[int]:
    names = NodeNames(network)
    header, cells = read_rows(path, text, HEADINGS, [("node", "load")], names, harmless=("name", "label"))
    node, load = header.columns["node"], header.columns["load"]
    nodes = names.column(cells, node, "node").tolist()
    entries = ((f"{path}, line {line}", nodes[i], cells.text(i, load)) for i, line in enumerate(cells.lines))
    return _by_node(entries, network)
