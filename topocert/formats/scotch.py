"""Scotch's source graphs (.grf), target architectures (.tgt) and mappings (.map)."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from operator import getitem, mul
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from topocert.algorithms import hypercycle
from topocert.algorithms.family import require_word
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.errors import InputError
from topocert.verify.links import NONE, Flags, Ints, Links
from topocert.verify.network import FormulaNetwork, ListedNetwork, Network, integers, is_integer, show
from topocert.verify.placement import number_type

TARGET = re.compile(r"hcub|cmplt|(mesh|torus)([23x])d", re.IGNORECASE)
_TOO_BIG = 10**18


class ScotchGraph(ListedNetwork):
    link_weights: Ints | None = None
    """By link, in the order of `links`."""
    node_weights: Ints | None = None
    base = 0


class Numbers:
    """A file of whole numbers, in which line ends mean nothing."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        if not text.isascii() or text.encode().translate(None, b"0123456789 \t\n"):
            stray = re.search(r"[^0-9 \t\n]", text)
            assert stray
            start = max(text.rfind(space, 0, stray.start()) for space in " \t\n") + 1
            word = re.split(r"[ \t\n]", text[start : stray.end() + 80])[0]
            raise bad_line(path, line_at(text, start), f"expected a whole number, not {quoted(word)}")
        self.values: Ints = np.fromstring(text, np.int64, sep=" ")
        if self.values.max() >= _TOO_BIG:
            raise self.error(int(self.values.argmax()), "a number has more than 18 digits")

    def error(self, place: int, what: str) -> InputError:
        """A complaint about the number at this place, or past the last, about the end of the file."""
        found = next(islice(re.finditer(r"\S+", self.text), place, None), None)
        return bad_line(
            self.path, line_at(self.text, found.start() if found else len(self.text.rstrip())), what
        )

    def refuse(self, wrong: Flags, place: Callable[[int], Any], what: Callable[[int], str]) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            raise self.error(int(place(first)), what(first))


def repeats(values: Ints) -> Flags:
    """Where a value has come before."""
    order = np.argsort(values, kind="stable")
    again = np.zeros(len(values), bool)
    again[order[1:]] = values[order[1:]] == values[order[:-1]]
    return again


def places_in(names: Sequence[int], wanted: Ints) -> Ints:
    """Where each wanted name is, or NONE."""
    if isinstance(names, range):
        places = wanted - names.start
        places[(wanted < names.start) | (wanted >= min(names.stop, _TOO_BIG))] = NONE
        return places
    known = np.array(names, np.int64)
    order = np.argsort(known)
    found = order[np.searchsorted(known[order], wanted).clip(max=len(known) - 1)]
    return np.where(known[found] == wanted, found, NONE)


def _degree_places(numbers: Numbers, size: int, before: int, stride: int) -> Ints:
    """Where each vertex's degree stands: `before` numbers into its record, with `stride` for each arc after it."""
    values, total = numbers.values, len(numbers.values)
    first = 5 + before
    step = before + 1 + stride * int(values[min(first, total - 1)])
    if 5 + size * step == total and (values[first::step] == values[first]).all():
        return np.arange(first, total, step)
    places, place, view = [], first, values.data
    for vertex in range(size):
        if place >= total or place + stride * view[place] >= total:
            raise numbers.error(total, f"the file ends after {vertex:,} of its {size:,} vertices")
        places.append(place)
        place += stride * view[place] + before + 1
    if place - before < total:
        raise numbers.error(place - before, f"the file goes on after its {size:,} vertices")
    return np.array(places)


def read_graph(path: Path, text: str) -> ScotchGraph:
    numbers = Numbers(path, text)
    values = numbers.values
    if len(values) < 5:
        raise numbers.error(
            5, "the file ends before the version, two counts, base and flags of a Scotch graph"
        )
    version, size, arcs, base, flags = values[:5].tolist()
    if version != 0:
        raise numbers.error(0, f"a Scotch source graph starts with 0, not {version}")
    if size == 0:
        raise numbers.error(1, "the graph has no vertices")
    if not re.fullmatch("[01]{3}", f"{flags:03}"):
        raise numbers.error(4, f"the flags must be three digits, each 0 or 1, not {flags}")
    labelled, weighted_links, weighted_nodes = map(int, f"{flags:03}")
    before, stride = labelled + weighted_nodes, 1 + weighted_links
    at = _degree_places(numbers, size, before, stride)
    degree = values[at]
    if degree.sum() != arcs:
        raise numbers.error(
            2, f"the graph is said to have {arcs:,} arcs, but its vertices list {degree.sum():,}"
        )
    in_arc = np.ones(len(values), bool)
    in_arc[:5] = False
    for gap in range(before + 1):
        in_arc[at - gap] = False
    listed = values[in_arc].reshape(-1, stride)
    names: Sequence[int] = range(base, base + size)
    if labelled:
        names = values[at - before].tolist()
        numbers.refuse(repeats(values[at - before]), at.item, lambda v: f"the label {names[v]} is used twice")
    tail, head = np.repeat(np.arange(size), degree), places_in(names, listed[:, -1])

    def refuse(wrong: Flags, what: str) -> None:
        numbers.refuse(
            wrong,
            lambda arc: np.flatnonzero(in_arc)[arc * stride],
            lambda arc: f"vertex {names[tail[arc]]} lists {listed[arc, -1]}{what}",
        )

    refuse(head == NONE, ", which is no vertex")
    refuse(head == tail, ", which is itself")
    # Shifts, since division is slow; and a merging sort, since the arcs are nearly in order.
    shift = size.bit_length()
    keys = tail << shift | head
    ordered = np.sort(keys, kind="stable")
    if (ordered[1:] == ordered[:-1]).any():
        refuse(repeats(keys), " twice")
    heads, back = ordered & (1 << shift) - 1, np.flatnonzero(tail > head)
    if not np.array_equal(ordered[tail < heads], np.sort(head[back] << shift | tail[back], kind="stable")):
        refuse(~np.isin(head << shift | tail, keys), ", which does not list it")
    graph = ScotchGraph(str(path), names, Links(size, tail, heads))
    graph.base = base
    if weighted_links:
        graph.link_weights = listed[np.argsort(keys, kind="stable"), 0]
        opposite = np.searchsorted(ordered, head << shift | tail)
        refuse(graph.link_weights[opposite] != listed[:, 0], ", which gives the edge another weight")
    if weighted_nodes:
        graph.node_weights = values[at - 1]
    return graph


def _grid_neighbour(node: Any, port: Any, sides: tuple[int, ...], wraps: bool) -> Any:
    pick: Any = np.take if isinstance(port, np.ndarray) else getitem
    side, stride = pick(sides, port // 2), pick([1, *accumulate(sides, mul)], port // 2)
    x = node // stride % side
    move = hypercycle.ring_neighbour if wraps else hypercycle.path_neighbour
    return node + (move(x, port % 2, side) - x) * stride


def _grid_distance(tail: Ints, head: Ints, sides: tuple[int, ...], wraps: bool) -> Ints:
    total = np.zeros_like(tail)
    for side in sides:
        (tail, x), (head, y) = np.divmod(tail, side), np.divmod(head, side)
        gap = np.abs(x - y)
        total += np.minimum(gap, side - gap) if wraps else gap
    return total


def _grid_port(tail: Any, head: Any, sides: tuple[int, ...]) -> Any:
    """Right for every link but those that wrap round."""
    gap = abs(head - tail)
    return 2 * sum(gap >= math.prod(sides[:axis]) for axis in range(1, len(sides))) + (head < tail)


def read_target(path: Path, text: str) -> FormulaNetwork:
    """The addresses are Scotch's processor numbers, in which x varies fastest."""
    kind, line = text.split()[0], line_at(text, len(text) - len(text.lstrip()))
    if not (match := TARGET.fullmatch(kind)):
        known = "hcub, cmplt, mesh2D, mesh3D, meshXD, torus2D, torus3D and torusXD"
        raise bad_line(
            path, line, f"the targets read are {known}, not {quoted(kind)}. Give its graph instead"
        )
    sides = Numbers(path, text.replace(kind, "0", 1)).values[1:].tolist()
    count = 1 if not match[2] else int(match[2]) if match[2].isdigit() else sides.pop(0) if sides else 1
    if len(sides) != count or not sides or min(sides) < 1:
        raise bad_line(path, line, f"{kind} needs {max(count, 1)} positive number{'s' * (count > 1)} here")
    if match[1]:
        require_word(sum(side.bit_length() for side in sides), str(path))
        parameters = {"sides": tuple(sides), "wraps": match[1].lower() == "torus"}
        numbering = integers(math.prod(sides))
        network = FormulaNetwork(
            str(path),
            parameters,
            numbering,
            _grid_neighbour,
            2 * count,
            on_arrays=True,
            likely_port=_grid_port,
            distance=_grid_distance,
        )
    elif kind.lower() == "hcub":
        require_word(sides[0], str(path))
        network = hypercycle.hypercube(sides[0])
    else:
        network = hypercycle.complete(sides[0])
    network.name, network.family = str(path), None
    return network


def _shape(network: Network) -> tuple[int, ...]:
    """The sides of a built-in grid, whose nodes Scotch numbers in another order. Otherwise nothing."""
    return tuple(network.parameters.get("shape", ())) if network.family else ()


def _axes_reversed(numbers: Ints, shape: Sequence[int]) -> Ints:
    if len(shape) < 2:
        return numbers
    turned = np.zeros_like(numbers)
    for side in reversed(shape):
        turned, numbers = turned * side + numbers % side, numbers // side
    return turned


class Labels:
    """The numbers by which Scotch knows the nodes of a network.

    Nodes named by whole numbers keep them. A grid's nodes are numbered with the first coordinate varying
    fastest, and all others in order, from 0.
    """

    def __init__(self, network: Network, as_target: bool = False) -> None:
        self.network, self.shape = network, _shape(network)
        self.names: Sequence[int] = range(network.size)
        if isinstance(network, ScotchGraph):
            # As amk_grf does, a target ignores labels.
            self.names = range(network.base, network.base + network.size) if as_target else network.addresses
        elif isinstance(network, ListedNetwork) and all(
            is_integer(name) and 0 <= name < _TOO_BIG for name in network.addresses
        ):
            self.names = network.addresses

    def numbers(self, labels: Ints) -> Ints:
        places: Ints = places_in(self.names, labels).astype(number_type(self.network), copy=False)
        return (
            np.where(places == NONE, NONE, _axes_reversed(places, self.shape[::-1])) if self.shape else places
        )

    def of(self, numbers: Ints) -> Ints:
        if isinstance(self.names, range):
            return _axes_reversed(numbers, self.shape) + self.names.start
        return np.array(self.names)[numbers]

    def complaint(self, label: int, role: str) -> str:
        names = self.names
        ends = (names.start, names.stop - 1) if isinstance(names, range) else (min(names), max(names))
        return f"{self.network.name} has no {role} {label}. Its numbers run from {ends[0]} to {ends[1]}"


def read_mapping(path: Path, text: str, guest: Network, host: Network) -> Ints:
    """The host number of each guest number."""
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
    return whole_map(guest, vertex, image, lambda pair, what: numbers.error(2 * pair + 1, what))


def whole_map(guest: Network, vertex: Ints, image: Ints, error: Callable[[int, str], InputError]) -> Ints:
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


def mapping_lines(guest: Network, host: Network, images: Ints) -> Iterator[str]:
    vertices = Labels(guest).of(np.arange(guest.size))
    processors = Labels(host, as_target=True).of(images)
    if processors.max() >= _TOO_BIG:
        raise InputError(f"the nodes of {host.name} are too many for Scotch to number. Write .csv or .json")
    order = np.argsort(vertices, kind="stable")
    yield f"{guest.size}\n"
    yield from map("{}\t{}\n".format, vertices[order].tolist(), processors[order].tolist())


def write_graph(file: TextIO, network: Network) -> None:
    links = network.links
    label = Labels(network).of(np.arange(network.size))
    order = np.argsort(label)
    base = int(label[order[0]])
    labelled = base > 1 or label.max() != base + network.size - 1
    link_weights, node_weights = (getattr(network, f"{part}_weights", None) for part in ("link", "node"))
    flags = f"{int(labelled)}{link_weights is not None:d}{node_weights is not None:d}"
    file.write(f"0\n{network.size}\t{len(links)}\n{0 if labelled else base}\t{flags}\n")
    arcs = list(map(str, label[links.head].tolist()))
    if link_weights is not None:
        arcs = list(map("{} {}".format, link_weights.tolist(), arcs))
    fronts = [c for c in (label if labelled else None, node_weights, links.degree) if c is not None]
    start = links.start.tolist()
    for node, *front in zip(order.tolist(), *(column[order].tolist() for column in fronts), strict=True):
        file.write("\t".join([*map(str, front), *arcs[start[node] : start[node + 1]]]) + "\n")
