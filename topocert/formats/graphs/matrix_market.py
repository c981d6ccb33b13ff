"""Matrix Market files, read by scipy. An entry in row i and column j is a link from node i to node j."""

import io
import re
from pathlib import Path

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from topocert.formats.graphs.listing import MAX_COUNTED_NODES, listed_network
from topocert.formats.text import bad_line, library_errors, line_at, quoted
from topocert.verify.network import ListedNetwork
from topocert.verify.runtime.errors import InputError, refuse_above

_VALUES = {"pattern": 0, "complex": 2}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way if each entry has its mirror image, and otherwise one-way."""
    text += "\n"
    data = text.lstrip().encode()
    with library_errors(path, "Matrix Market"):
        size, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(data))
    if size != columns or not size:
        raise InputError(
            f"{path} has {size:,} rows and {columns:,} columns, but a network's matrix is square"
        )
    refuse_above(MAX_COUNTED_NODES, size, f"{path} has {{}} nodes", "Try a smaller network.")
    if entries > 2 * len(data):
        raise InputError(f"{path} is too short for the {entries:,} entries that it counts")
    # scipy passes over whatever follows an entry on its line, be it another entry.
    entry = r"[ \t]+".join(["[0-9]+"] * 2 * (layout == "coordinate") + [_NUMBER] * _VALUES.get(field, 1))
    good = re.match(rf"(?>\s|%.*)*+.*\n(?>\s*+{entry}[ \t]*\n)*+\s*", text)
    if good and (rest := text[good.end() :].partition("\n")[0]):
        what = f"{quoted(rest)} is not one entry of a matrix that is '{layout} {field}'"
        raise bad_line(path, line_at(text, good.end()), what)
    with library_errors(path, "Matrix Market"):
        matrix = coo_array(mmread(io.BytesIO(data)))
    tail, head = matrix.row.astype(np.int64), matrix.col.astype(np.int64)
    for zero in np.flatnonzero((matrix.data == 0) & (tail != head))[:1]:
        what = f"the 0 in row {tail[zero] + 1} and column {head[zero] + 1} could be a link or none"
        raise InputError(f"{path}: {what}. Remove it, or give it another value")
    two_way = np.isin(head * size + tail, tail * size + head).all()
    ends = np.stack((tail, head), axis=1)[(tail >= head) | ~two_way]
    choices = ["each from its row to its column"] * (not two_way)
    choices += ["an entry and its mirror image are one link"] * bool(two_way and symmetry == "general")
    return listed_network(path, range(1, size + 1), ends, np.full(len(ends), not two_way), True, choices)
