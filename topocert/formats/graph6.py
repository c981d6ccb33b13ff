"""graph6: the count of nodes, then a bit for each pair i < j in the order of j, six bits to a character."""

import re
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.graph_objects import from_pairs
from topocert.formats.listing import links_once
from topocert.formats.text import bad_line, line_at, refuse_large
from topocert.verify.network import ListedNetwork, Network

MAX_NODES = 2**13
_ZERO, _LONG = ord("?"), 63
"""The character of six zero bits, and the first value of a count that takes more than one character."""


def read(path: Path, text: str) -> ListedNetwork:
    first, *others = re.finditer(r"\S+", text)
    if others:
        raise bad_line(path, line_at(text, others[0].start()), "a second graph starts here. Give one a file")
    line, code = line_at(text, first.start()), first[0].removeprefix(">>graph6<<")
    refuse_large(path, len(code), MAX_NODES**2 // 12)
    if not re.fullmatch(r"[?-~]+", code):
        raise bad_line(path, line, "this is not graph6, which has only the characters from ? to ~")
    values = np.frombuffer(code.encode(), np.uint8) - _ZERO
    start, end = (2, 8) if code.startswith("~~") else (1, 4) if code[0] == "~" else (0, 1)
    size = sum(value << 6 * place for place, value in enumerate(values[start:end].tolist()[::-1]))
    pairs = size * (size - 1) // 2
    if len(values) != end + (pairs + 5) // 6:
        raise bad_line(path, line, "the length of this graph6 code does not fit its count of nodes")
    if not size:
        raise bad_line(path, line, "the graph has no nodes")
    pair = np.flatnonzero(np.unpackbits(values[end:, None], axis=1)[:, 2:].ravel()[:pairs])
    before = np.arange(size) * np.arange(-1, size - 1) // 2
    high = np.searchsorted(before, pair, side="right") - 1
    return from_pairs(str(path), list(range(size)), pair - before[high], high, directed=False)


def write(file: TextIO, network: Network) -> None:
    size, (low, high) = network.size, np.array(links_once(network), np.int64)
    bits = np.zeros(((size * (size - 1) // 2 + 5) // 6, 6), bool)
    bits.flat[high * (high - 1) // 2 + low] = True
    count = [size] if size < _LONG else [_LONG, *(size >> shift & 63 for shift in (12, 6, 0))]
    values = np.append(np.array(count, np.uint8), np.packbits(bits, axis=1) >> 2)
    file.write((values + _ZERO).tobytes().decode() + "\n")
