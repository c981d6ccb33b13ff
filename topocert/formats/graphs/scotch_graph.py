"""Scotch's source graphs (.grf), and the numbers by which Scotch knows the nodes of any network."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.algorithms.families import is_built_in
from topocert.formats.graphs.listing import write_adjacency
from topocert.formats.graphs.scotch_numbers import TOO_BIG, Numbers, places_in, repeats
from topocert.verify.graphs.links import NONE, Flags, Ints, Links
from topocert.verify.network import ListedNetwork, Network, is_integer
from topocert.verify.placement import number_type


class ScotchGraph(ListedNetwork):
    link_weights: Ints | None = None
    """By link, in the order of `links`."""
    node_weights: Ints | None = None
    base = 0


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


def _keys(high: Ints, low: Ints, shift: int) -> Ints:
    keys = high << shift
    keys |= low
    return keys


def read(path: Path, text: str) -> ScotchGraph:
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
    # Shifts, since division is slow; a merging sort, since the arcs are nearly in order; and all in place.
    shift = size.bit_length()
    ordered, turned = _keys(tail, head, shift), _keys(head, tail, shift)
    ordered.sort(kind="stable")
    turned.sort(kind="stable")
    if (ordered[1:] == ordered[:-1]).any():
        refuse(repeats(_keys(tail, head, shift)), " twice")
    if not np.array_equal(ordered, turned):
        refuse(~np.isin(_keys(head, tail, shift), ordered), ", which does not list it")
    heads = np.bitwise_and(turned, (1 << shift) - 1, out=turned)
    graph = ScotchGraph(str(path), names, Links(size, tail, heads))
    graph.base = base
    if weighted_links:
        graph.link_weights = listed[np.argsort(_keys(tail, head, shift), kind="stable"), 0]
        opposite = np.searchsorted(ordered, _keys(head, tail, shift))
        refuse(graph.link_weights[opposite] != listed[:, 0], ", which gives the edge another weight")
    if weighted_nodes:
        graph.node_weights = values[at - 1]
    return graph


def _shape(network: Network) -> tuple[int, ...]:
    """The sides of a built-in grid, whose nodes Scotch numbers in another order. Otherwise nothing."""
    return tuple(network.parameters.get("shape", ())) if is_built_in(network) else ()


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
            is_integer(name) and 0 <= name < TOO_BIG for name in network.addresses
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


def write(file: TextIO, network: Network) -> None:
    links = network.links
    label = Labels(network).of(np.arange(network.size))
    order = np.argsort(label)
    base = int(label[order[0]])
    labelled = base > 1 or label.max() != base + network.size - 1
    link_weights, node_weights = (getattr(network, f"{part}_weights", None) for part in ("link", "node"))
    flags = f"{int(labelled)}{link_weights is not None:d}{node_weights is not None:d}"
    file.write(f"0\n{network.size}\t{len(links)}\n{0 if labelled else base}\t{flags}\n")
    arcs = np.array([f"\t{name}" for name in label.tolist()], object)[links.head].tolist()
    if link_weights is not None:
        arcs = [f"\t{weight} {arc[1:]}" for weight, arc in zip(link_weights.tolist(), arcs, strict=True)]
    columns = [c for c in (label if labelled else None, node_weights, links.degree) if c is not None]
    fronts = map("\t".join(["{}"] * len(columns)).format, *(column[order].tolist() for column in columns))
    write_adjacency(file, fronts, arcs, links.start[order], links.start[order + 1])
