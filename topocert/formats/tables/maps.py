"""Maps that place one network, the guest, on another, the host: CSV, JSON and Scotch's .map."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from topocert.formats.graphs.scotch_graph import Labels
from topocert.formats.graphs.scotch_numbers import TOO_BIG, Numbers, repeats
from topocert.formats.node_names import NodeNames, as_address, cell, csv_cell, distinct_names, written
from topocert.formats.output import PathLike, check_writable, writing_text
from topocert.formats.tables.rows import read_rows
from topocert.formats.text import (
    MAX_BYTES,
    MAX_TABLE_BYTES,
    bad_line,
    collector_paused,
    json_line,
    quoted,
    read_json,
    read_text,
)
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import Network, plain, show
from topocert.verify.placement import number_type
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError

SUFFIXES = (".json", ".csv", ".map")
HEADINGS = {
    "guest": ("guest node", "vertex", "task", "rank", "source", "src", "from"),
    "host": ("host node", "processor", "image", "target", "dst", "to"),
    "copy": (),
}


@interrupt_at_time_limit()
def read_map(path: PathLike, guest: Network, host: Network) -> list[Ints]:
    """For each copy of the guest, the number of the host node that each of its nodes goes to.

    The content tells the format.
    """
    path = Path(path)
    text = read_text(path, MAX_TABLE_BYTES if path.suffix.lower() == ".csv" else MAX_BYTES)
    if path.suffix.lower() == ".json" or re.match(r"\s*\[\s*\[", text):
        return _read_json(path, text, guest, host)
    # A count on a line of its own is Scotch's. People also give the name .map to plain pairs.
    if re.match(r"\s*[0-9]+[ \t]*(\n|\Z)" + r"|\s*[0-9]+([ \t]+[0-9]+){2}" * (path.suffix == ".map"), text):
        return [_read_scotch(path, text, guest, host)]
    return _read_csv(path, text, guest, host)


def _whole_map(guest: Network, vertex: Ints, image: Ints, error: Callable[[int, str], InputError]) -> Ints:
    """The images in order of vertex. `error` complains about a pair, unless each vertex comes exactly once."""
    if len(vertex) == guest.size:
        images = np.full(guest.size, NONE, image.dtype)
        images[vertex] = image
        if (images != NONE).all():
            return images
    if (again := repeats(vertex)).any():
        pair = int(again.argmax())
        raise error(pair, f"the vertex {show(guest.address(vertex[pair]))} is mapped a second time")
    missing = int((np.append(np.sort(vertex), NONE) != np.arange(len(vertex) + 1)).argmax())
    raise error(
        max(len(vertex) - 1, 0),
        f"the map ends with {len(vertex):,} of the {guest.size:,} vertices of {guest.name}: "
        f"{show(guest.address(missing))} is missing",
    )


def _if_swapped(vertex: Ints, image: Ints) -> str:
    """Advice for a map with an unknown node, given what it reads as with its two sides exchanged."""
    fits = (vertex != NONE).all() and (image != NONE).all()
    return " The map seems to be the wrong way round: it goes from guest to host." if fits else ""


def _read_csv(path: Path, text: str, guest: Network, host: Network) -> list[Ints]:
    guests, hosts = NodeNames(guest), NodeNames(host)
    header, cells = read_rows(
        path, text, HEADINGS, [("guest", "host")], guests, hosts, harmless=("name", "label")
    )
    first, second = header.columns["guest"], header.columns["host"]
    try:
        vertex, image = guests.column(cells, first, "guest"), hosts.column(cells, second, "host")
    except InputError as wrong:
        swapped = cells.read_together(second, guests.numbers), cells.read_together(first, hosts.numbers)
        raise InputError(f"{wrong}{_if_swapped(*swapped)}") from wrong
    groups = [np.arange(len(cells))]
    if "copy" in header.columns:
        seen: dict[str, int] = {}
        copy = cells.read(header.columns["copy"], lambda text: seen.setdefault(text.strip(), len(seen)))
        groups = np.split(np.argsort(copy, kind="stable"), np.cumsum(np.bincount(copy))[:-1])
        groups.sort(key=lambda rows: rows[0])

    def error(rows: Ints, pair: int, what: str) -> InputError:
        return cells.error(rows[pair], what)

    return [_whole_map(guest, vertex[rows], image[rows], partial(error, rows)) for rows in groups]


def _read_scotch(path: Path, text: str, guest: Network, host: Network) -> Ints:
    numbers = Numbers(path, text)
    count, pairs = int(numbers.values[0]), numbers.values[1:]
    if len(pairs) != 2 * count:
        place = min(len(pairs), 2 * count) + 1
        raise numbers.error(place, f"the file announces {count:,} pairs, but has {len(pairs):,} numbers more")
    vertices, processors = Labels(guest), Labels(host, as_target=True)
    vertex, image = vertices.numbers(pairs[::2]), processors.numbers(pairs[1::2])

    def refuse(wrong: Flags, what: Callable[[int], str]) -> None:
        numbers.refuse(wrong, lambda pair: 2 * pair + 1, what)

    refuse(vertex == NONE, lambda pair: vertices.complaint(pairs[2 * pair], "vertex"))
    refuse(image == NONE, lambda pair: processors.complaint(pairs[2 * pair + 1], "processor"))
    return _whole_map(guest, vertex, image, lambda pair, what: numbers.error(2 * pair + 1, what))


def _shown(value: object) -> str:
    address = as_address(value)
    return str(value) if address is None else written(address)


def _json_numbers(names: NodeNames, values: list[Any]) -> Ints:
    network, kinds = names.network, set(map(type, values))
    numbers: Ints = np.full(len(values), NONE, number_type(network))
    if kinds == {int} or (kinds == {list} and len(set(map(len, values))) == 1):
        flat = values if kinds == {int} else list(chain.from_iterable(values))
        if set(map(type, flat)) == {int}:
            with suppress(OverflowError):
                numbers[:] = names.at_coordinates(np.fromiter(flat, np.int64).reshape(len(values), -1))
    for place in np.flatnonzero(numbers == NONE).tolist():
        if (address := as_address(values[place])) in network:
            numbers[place] = network.number(address)
        elif address is not None:
            numbers[place] = names.number(cell(address))
    return numbers


@collector_paused()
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
                raise error(copy, place, f"expected [guest, host], not {quoted(_shown(pair))}. {hint}")
        ends: list[Ints] = []
        for side, known in enumerate(names):
            ends.append(_json_numbers(known, [pair[side] for pair in pairs]))
            for place in np.flatnonzero(ends[-1] == NONE)[:1].tolist():
                swapped = (_json_numbers(names[s], [pair[1 - s] for pair in pairs]) for s in (0, 1))
                raise error(copy, place, known.complaint(_shown(pairs[place][side])) + _if_swapped(*swapped))
        maps.append(_whole_map(guest, ends[0], ends[1], partial(error, copy)))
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
    write = {".map": _write_scotch, ".csv": _write_csv, ".json": _write_json}[suffix]
    with writing_text(path) as file:
        write(file, guest, host, copies)


def _write_scotch(file: TextIO, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    vertices = Labels(guest).of(np.arange(guest.size))
    processors = Labels(host, as_target=True).of(copies[0])
    if processors.max() >= TOO_BIG:
        raise InputError(f"the nodes of {host.name} are too many for Scotch to number. Write .csv or .json")
    order = np.argsort(vertices, kind="stable")
    file.write(f"{guest.size}\n")
    file.writelines(map("{}\t{}\n".format, vertices[order].tolist(), processors[order].tolist()))


def _write_csv(file: TextIO, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    vertices, several = distinct_names(guest, csv_cell), len(copies) > 1
    file.write("guest,host" + ",copy" * several + "\r\n")
    for copy, images in enumerate(copies):
        hosts = map(csv_cell, map(host.address, images.tolist()))
        file.writelines(map(("{},{}" + f",{copy}" * several + "\r\n").format, vertices, hosts))


def _write_json(file: TextIO, guest: Network, host: Network, copies: Sequence[Ints]) -> None:
    vertices = list(map(plain, guest.addresses))
    for copy, images in enumerate(copies):
        pairs = list(zip(vertices, map(plain, map(host.address, images.tolist())), strict=True))
        file.write((",\n " if copy else "[") + json.dumps(pairs))
    file.write("]\n")
