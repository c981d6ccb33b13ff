"""The tasks on each node, as a user types them, saves them in a file or passes them from Python."""

import csv
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from topocert.names import find_address, load_address
from topocert.verify.errors import InputError
from topocert.verify.network import Network, is_integer, show

_LOAD = ("load", "loads", "tasks")
_BETWEEN_NUMBERS = re.compile(r"\s*[,;|]\s*|\s+")
# A spreadsheet may add .0 or .00, but three decimals could be a thousands separator.
_WHOLE = re.compile(r"\+?([0-9]{1,100})(?:[.,]00?)?")


def read_loads(given: Any, network: Network) -> list[int]:
    """The load of each node, in node order."""
    if isinstance(given, Mapping):
        return _by_node((("the loads", node, load) for node, load in given.items()), network)
    if isinstance(given, str | os.PathLike):
        looks_typed = isinstance(given, str) and re.fullmatch(r"[-+0-9.,;\s()\[\]]*", given)
        if not looks_typed and (os.path.exists(given) or "," not in str(given)):
            return _from_file(Path(given), network)
        given = _split(str(given))
    if not isinstance(given, Iterable):
        raise InputError(
            f"the loads are a list of numbers, a mapping from nodes or a file, not {given!r:.80}"
        )
    return _in_order([_tasks(load, "the loads") for load in given], "the list", network)


def _split(text: str) -> list[str]:
    bare = text.strip("()[],; \t")
    return [cell.strip('"') for cell in _BETWEEN_NUMBERS.split(bare)] if bare else []


def _tasks(value: Any, where: str) -> int:
    if is_integer(value) and value >= 0:
        return int(value)
    if whole := _WHOLE.fullmatch(str(value).strip()):
        return int(whole[1])
    raise InputError(f"{where}: a load is a whole number of tasks, 0 or more, not '{value!s:.80}'")


def _in_order(loads: list[int], source: str, network: Network) -> list[int]:
    if len(loads) != network.size:
        raise InputError(f"{network.name} has {network.size} nodes, but {source} has {len(loads)} loads")
    return loads


def _by_node(entries: Iterable[tuple[str, Any, Any]], network: Network) -> list[int]:
    """Nodes that are left out have no tasks."""
    loads: dict[int, int] = {}
    for where, node, load in entries:
        if isinstance(node, str) and find_address(network, node) is None:
            node = re.sub(r"\.00?$", "", node)
        try:
            address = load_address(network, node)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if (number := network.number(address)) in loads:
            raise InputError(f"{where}: node {show(address)} is given a second load")
        loads[number] = _tasks(load, where)
    if not loads:
        raise InputError("no node is given a load")
    return [loads.get(number, 0) for number in range(network.size)]


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _from_file(path: Path, network: Network) -> list[int]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(f"cannot read the loads from {path}: {cause}") from None
    lines = [
        (f"{path}, line {number}", line)
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(' \t,;|"') and not line.lstrip().startswith("# ")
    ]
    try:
        return _from_lines(lines, path, network)
    except csv.Error as error:
        raise InputError(f"cannot read the loads from {path}: {error}") from None


def _from_lines(lines: list[tuple[str, str]], path: Path, network: Network) -> list[int]:
    for at, (_, line) in enumerate(lines):
        if not any(word in line.lower() for word in _LOAD):
            continue
        for delimiter in ",;\t| ":
            header = [cell.lower() for cell in _cells(line, delimiter)]
            is_title = delimiter == " " and len(header) > 2
            if "node" in header and not is_title and set(header) & set(_LOAD):
                return _by_node(_entries(lines[at + 1 :], delimiter, header), network)
    lone_headers = [at for at, (_, line) in enumerate(lines) if line.strip(' \t,;"').lower() in _LOAD]
    rows = [(where, _split(line)) for where, line in lines[max(lone_headers, default=-1) + 1 :]]
    if wide := next((where for where, cells in rows if len(rows) > 1 and len(cells) > 1), None):
        raise InputError(f"{wide}: give one row or one column of loads, or a table with the header node,load")
    return _in_order([_tasks(cell, where) for where, cells in rows for cell in cells], str(path), network)


def _entries(
    lines: list[tuple[str, str]], delimiter: str, header: list[str]
) -> Iterable[tuple[str, str, str]]:
    columns = [at for at, name in enumerate(header) if name in _LOAD]
    if len(columns) > 1 or header.count("node") > 1:
        raise InputError(f"the header {','.join(header)} must name one column of nodes and one of loads")
    node, load = header.index("node"), columns[0]
    for where, line in lines:
        cells = _cells(line, delimiter)
        if len(cells) <= max(node, load) or any(cells[len(header) :]):
            advice = 'Put quotes round an address such as "3,1".'
            raise InputError(f"{where} has {len(cells)} cells, but the header has {len(header)}. {advice}")
        yield where, cells[node], cells[load]
