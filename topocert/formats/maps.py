"""Maps from the nodes of a guest to those of a host: CSV, JSON and Scotch's .map."""

import csv
import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.cells import read_rows
from topocert.formats.node_names import NodeNames, as_address, cell, require_distinct, written
from topocert.formats.output import PathLike, check_writable, writing
from topocert.formats.scotch import mapping_lines, read_mapping, whole_map
from topocert.formats.text import bad_line, json_line, quoted, read_json, read_text
from topocert.verify.errors import InputError
from topocert.verify.links import NONE, Ints
from topocert.verify.network import Network, plain
from topocert.verify.placement import number_type

SUFFIXES = (".json", ".csv", ".map")
HEADINGS = {
    "guest": ("guest node", "vertex", "task", "rank", "source", "src", "from"),
    "host": ("host node", "processor", "image", "target", "dst", "to"),
    "copy": (),
}


def read_map(path: PathLike, guest: Network, host: Network) -> list[Ints]:
    """For each copy of the guest, the host number of each guest number. The content tells the format."""
    path = Path(path)
    text = read_text(path)
    if path.suffix.lower() == ".json" or re.match(r"\s*\[\s*\[", text):
        return _read_json(path, text, guest, host)
    # A count on a line of its own is Scotch's. People also give the name .map to plain pairs.
    if re.match(r"\s*[0-9]+[ \t]*(\n|\Z)" + r"|\s*[0-9]+([ \t]+[0-9]+){2}" * (path.suffix == ".map"), text):
        return [read_mapping(path, text, guest, host)]
    return _read_csv(path, text, guest, host)


def _read_csv(path: Path, text: str, guest: Network, host: Network) -> list[Ints]:
    guests, hosts = NodeNames(guest), NodeNames(host)
    header, cells = read_rows(path, text, HEADINGS, [("guest", "host")], lambda t: guests(t) or hosts(t))
    vertex = guests.column(cells, header.columns["guest"], "guest")
    image = hosts.column(cells, header.columns["host"], "host")
    groups = [np.arange(len(cells))]
    if "copy" in header.columns:
        seen: dict[str, int] = {}
        copy = cells.read(header.columns["copy"], lambda text: seen.setdefault(text.strip(), len(seen)))
        groups = np.split(np.argsort(copy, kind="stable"), np.cumsum(np.bincount(copy))[:-1])
        groups.sort(key=lambda rows: rows[0])

    def error(rows: Ints, pair: int, what: str) -> InputError:
        return cells.error(rows[pair], what)

    return [whole_map(guest, vertex[rows], image[rows], partial(error, rows)) for rows in groups]


def _json_number(names: NodeNames, value: object) -> int:
    address = as_address(value)
    if address in names.network:
        return names.network.number(address)
    return NONE if address is None else names.number(cell(address))


def _read_json(path: Path, text: str, guest: Network, host: Network) -> list[Ints]:
    copies = read_json(path, text)
    if not isinstance(copies, list) or not copies or not all(isinstance(copy, list) for copy in copies):
        raise bad_line(path, 1, "expected a list of copies, each a list of [guest, host] pairs")
    # One copy may do without the outer list. Only a guest of two nodes has copies that look like pairs.
    alone = all(len(copy) == 2 for copy in copies) and (
        not isinstance(copies[0][0], list) or (len(copies) > 1 and guest.size != 2)
    )
    copies = [copies] if alone else copies

    def error(copy: int, pair: int, what: str) -> InputError:
        return bad_line(
            path,
            json_line(text, [pair] if alone else [copy, pair]),
            f"in pair {pair + 1} of copy {copy + 1}, {what}",
        )

    names, maps = (NodeNames(guest), NodeNames(host)), []
    for copy, pairs in enumerate(copies):
        for place, pair in enumerate(pairs):
            if not isinstance(pair, list) or len(pair) != 2:
                hint = "The file is a list of copies, each a list of such pairs"
                raise error(
                    copy, place, f"expected [guest, host], not {quoted(written(as_address(pair)))}. {hint}"
                )
        ends: list[Ints] = []
        for side, known in enumerate(names):
            numbers = [_json_number(known, pair[side]) for pair in pairs]
            if NONE in numbers:
                place = numbers.index(NONE)
                raise error(copy, place, known.complaint(written(as_address(pairs[place][side]))))
            ends.append(np.array(numbers, number_type(known.network)))
        maps.append(whole_map(guest, ends[0], ends[1], partial(error, copy)))
    return maps


def check_map_output(path: PathLike | None) -> None:
    """Refuse a bad output path before the search, not after it."""
    check_writable(path)
    if path is not None and Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a map's name must end in {' or '.join(SUFFIXES)}")


def write_map(path: PathLike, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    check_map_output(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".map" and len(copies) != 1:
        raise InputError(f"cannot write {path}: a Scotch mapping holds one copy, not {len(copies)}")
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        if suffix == ".map":
            file.writelines(mapping_lines(guest, host, copies[0]))
        else:
            (_write_csv if suffix == ".csv" else _write_json)(file, guest, host, copies)


def _write_csv(file: TextIO, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    vertices, several = require_distinct(guest, list(map(cell, guest.addresses))), len(copies) > 1
    writer = csv.writer(file)
    writer.writerow(["guest", "host", "copy"][: 2 + several])
    for copy, images in enumerate(copies):
        hosts = map(cell, map(host.address, images.tolist()))
        writer.writerows(zip(vertices, hosts, *[[copy] * guest.size] * several, strict=True))


def _write_json(file: TextIO, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    vertices = list(map(plain, guest.addresses))
    for copy, images in enumerate(copies):
        pairs = list(zip(vertices, map(plain, map(host.address, images.tolist())), strict=True))
        file.write((",\n " if copy else "[") + json.dumps(pairs))
    file.write("]\n")
