"""The order of nodes, which breaks ties in routing. A file that would lose it lists its nodes in a remark."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from topocert.formats.graph_objects import from_pairs
from topocert.formats.graphs.listing import links_once, whole_numbers
from topocert.formats.node_names import written
from topocert.formats.text import read_json
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError

REMARK = '"nodes in order":'
"""A JSON list of the names follows on the same line. In JSON it is a key, and elsewhere a comment."""


def order_remark(network: Network, template: str, needed: bool = False) -> str:
    """The remark in its template, if it is `needed` or the names are whole numbers that a reader would sort."""
    values = whole_numbers(network.addresses)
    if not needed and (values is None or (np.diff(values) > 0).all()):
        return ""
    names = json.dumps(list(map(written, network.addresses)))
    return template % f"{REMARK} {names}".replace("--", r"-\u002d")  # No XML comment may hold two hyphens.


def listed_order(path: Path, data: bytes) -> list[str] | None:
    """The names in a file's remark, if it has one."""
    if (start := data.rfind(REMARK.encode())) < 0:
        return None
    if not (found := re.compile(rb"[ \t]*(\[[^\r\n]*\])").match(data, start + len(REMARK))):
        raise InputError(f'{path}: after {REMARK} put a list such as ["a", "b"], on the same line')
    return list(map(str, read_json(path, found[1].decode(errors="replace"))))


def in_order(path: Path, network: ListedNetwork, names: Sequence[str]) -> ListedNetwork:
    """The same network, with its nodes in the order of the names."""
    number = {written(address): node for node, address in enumerate(network.addresses)}
    if not number.keys() >= set(names) and (values := whole_numbers(names)) is not None:
        names = list(map(str, values.tolist()))
    if sorted(names) != sorted(number) or len(number) < network.size:
        raise InputError(f"{path}: the list after {REMARK} must have each node once. Mend it, or remove it")
    old = [number[name] for name in names]
    new, (tail, head) = np.argsort(old), links_once(network)
    ordered = from_pairs(
        network.name, list(map(network.address, old)), new[tail], new[head], network.directed
    )
    ordered.reading, ordered.weights = network.reading, network.weights
    return ordered
