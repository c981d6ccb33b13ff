"""Refuse a file that looks like an edge list but could mean another network, such as an adjacency matrix."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.formats.cells import MAX_TITLE_LINES, SPREADSHEET_ERROR, Cells
from topocert.formats.graphs.node_order import REMARK
from topocert.formats.node_names import plainly
from topocert.formats.text import bad_line, counted, quoted
from topocert.verify.graphs.links import Flags, Ints, distinct

NAME_THE_ENDS = "In a header, call the columns that hold the ends of a link source,target"
OTHER_FORMATS = "or end the file's name in .adjlist for an adjacency list, or in .graph for METIS"
_PUNCTUATED = re.compile(r"(?s).*[,;:]|\d+ ?: .*|\d+( +\d+)+|[\[{]\d+|\d+[]}]")
"""What a row such as `0: 1, 4` leaves in a cell."""
_COORDINATES = r"(?:-?\d+(?:,-?\d+)+|\(-?\d+(?:, *-?\d+)+\))"
NUMERIC = re.compile(rf"\s*(?:-?\d+(?:\.\d*)?(?:[eE][-+]\d+)?|{_COORDINATES})\s*")
WEIGHT = re.compile(r"\s*(?:[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|inf)?\s*", re.IGNORECASE)
_GAP = re.compile(r"[,;|\s]")
_PADDING = re.compile(r"0(?<![\d.]0)0*(?=\d)")
_NO_NAME = re.compile(r"nan|-?inf|n/?a|null|none|-|<?[-=]{1,3}>|<[-=]{1,3}|--+|[→←↔–—]", re.IGNORECASE)
"""A missing value, or an arrow."""


def refuse_other_shapes(path: Path, lines: list[int], rows: list[list[str]], first: int) -> None:
    """Without a header, all rows from the `first` are two names, or all are two names and a weight."""
    row, body = rows[first], rows[first:]
    for place in range(max(first - 1, 0), first + 1):
        top = rows[place]
        if (
            len(top) == len(row) > 2
            and not any(map(NUMERIC.fullmatch, top))
            and WEIGHT.fullmatch(body[-1][-1])
        ):
            what = f"this header has {len(top)} columns, and does not say which are the ends"
            raise bad_line(path, lines[place], f"{what}. {NAME_THE_ENDS}, or put # before a title")
    if len(top := rows[max(first - 1, 0)]) == 2 and re.fullmatch("(?i)neighbou?rs|adjacen[tc].*", top[1]):
        raise bad_line(
            path,
            lines[max(first - 1, 0)],
            f"this heads an adjacency list. Give one link a line, {OTHER_FORMATS}",
        )
    square = len(row) > 2 and len(body) == min(len(row), MAX_TITLE_LINES - first)
    if square and all(
        cells[place : place + 1] in (["0"], ["0.0"]) or set(cells) <= {"0", "1"}
        for place, cells in enumerate(body)
    ):
        what = "this could be an adjacency matrix. Save one as Matrix Market (.mtx)"
        raise bad_line(path, lines[first], f"{what}; above links, put the header source,target,weight")
    if len(row) == 1 and row[0].isdigit():
        raise bad_line(
            path, lines[first], f"expected two names, not {quoted(row[0])}. Remove a line that counts"
        )
    if len(row) not in (2, 3):
        what = f"expected two names and perhaps a weight, not {quoted(' '.join(row))}"
        raise bad_line(path, lines[first], f"{what}. {NAME_THE_ENDS}, {OTHER_FORMATS}")
    for line, cells in zip(lines[first:], body, strict=True):
        if 0 < len(cells) != len(row) and all(map(str.isdigit, cells + row)):
            what = f"this row has {counted(len(cells), 'cell')}, and line {lines[first]} has {len(row)}"
            raise bad_line(path, line, f"{what}. Give one link a line and no counts, {OTHER_FORMATS}")


def refuse_other_readings(cells: Cells) -> None:
    """Refuse rows of the right shape whose values suggest that they are not all links."""
    first = [cells.text(0, column) for column in range(cells.codes.shape[1])]
    rest = [cells.texts[code] for code in _used(cells.codes[1:, :2]).tolist()]
    row, header = quoted(" ".join(first)), "put the header source,target" + ",weight" * (len(first) == 3)
    if any(map(_PUNCTUATED.fullmatch, first[:2])):
        raise cells.error(0, f"{row} is not plainly two names. If it is, {header} above it, {OTHER_FORMATS}")
    if _could_count(first, rest, len(cells) - 1):
        hint = f"Remove it if it counts; for a link, {header} above it; {OTHER_FORMATS}"
        raise cells.error(0, f"{row} could be a link, or count the nodes and links. {hint}")
    if len(first) == 3 and _third_could_be_nodes(cells):
        what = "the third column could be weights, or nodes, as in an adjacency list or after the number of a cable"
        raise cells.error(0, f"{what}. {NAME_THE_ENDS}, {OTHER_FORMATS}")
    hint = f"could be a link, a header or a title. Put # before a title; for a link, {header} above it"
    strangers = [name for name in first[:2] if name not in rest]
    odd_word = not all(map(NUMERIC.fullmatch, strangers)) and all(map(NUMERIC.fullmatch, rest))
    if len(cells) > 2 and (len(strangers) == 2 or odd_word):
        raise cells.error(0, f"{row} {hint}")
    # Among numbered nodes, a word that comes once is a caption, as in "edges 4".
    ends = cells.codes[:, :2]
    if not all(map(str.isdigit, first[:2] + rest)):
        words = [code for code in _used(ends).tolist() if not NUMERIC.fullmatch(cells.texts[code])]
        worded = np.isin(ends, words)
        captions = worded.sum() == len(words) and not any(re.search(r"\d", cells.texts[w]) for w in words)
        if captions and not worded.any(axis=1).all():
            cells.refuse(
                worded[:, 0] | worded[:, 1],
                lambda at: f"{quoted(cells.text(at, 0) + ' ' + cells.text(at, 1))} {hint}",
            )


def refuse_two_numberings(cells: Cells, line: int, titles: list[str]) -> None:
    """Under a header such as leaf,spine, the same number in the two columns may be two nodes."""
    if np.isin(cells.codes[:, 0], cells.codes[:, 1]).any():
        what = f"{quoted(' '.join(titles))} could head two kinds of node, each numbered on its own"
        hint = "If so, give each node a name of its own. If not, write source,target, or put # before a title"
        raise bad_line(cells.path, line, f"{what}. {hint}")


def refuse_pandas_header(cells: Cells) -> None:
    """pandas heads columns with 0,1. That shows only where the other rows give all nodes the same degree."""
    first, rest = cells.codes[0, :2], cells.codes[1:, :2]
    degrees = np.bincount(rest.ravel())
    repeated = np.isin(rest, first).all(axis=1).any()
    if not repeated and len(found := set(degrees[degrees > 0].tolist())) == 1 and found != {1}:
        hint = "Put source,target in its place if it is the header, and above it if it is a link"
        raise cells.error(0, f"'0,1' could be a link, or the header that pandas writes. {hint}")


def refuse_half_mirrored(cells: Cells, ends: Ints, unsaid: Flags) -> None:
    """Where only some links are listed in both directions, the others may be one-way."""
    tail, head = ends.T
    size, unsaid = int(ends.max()) + 1, unsaid & (tail != head)
    there, back = tail * size + head, head * size + tail
    arcs, pairs = len(distinct(there[unsaid])), len(distinct(np.minimum(there, back)[unsaid]))
    if pairs < arcs < 2 * pairs:
        what = "this link is listed in one direction, and others in both"
        hint = "Open the file with '# Directed' if it is one-way, or with '# Undirected'"
        cells.refuse(unsaid & ~np.isin(back, there), lambda _: f"{what}. {hint}")


def refuse_false_names(cells: Cells, names: list[str], ends: Ints) -> None:
    if found := false_name(names, ends):
        hint = f'If it is a node of its own, list all nodes in a comment: # {REMARK} ["a", "b"]'
        cells.refuse(
            (ends == found[0]).any(axis=1), lambda _: f"{quoted(names[found[0]])} {found[1]}. {hint}"
        )


def false_name(names: list[str], ends: Ints) -> tuple[int, str] | None:
    """The place of a name that may be no node, and why: it is a missing value, a list, or a slip for another."""
    known, spelt = set(names), dict[str, str]()
    lone_word = sum(not NUMERIC.fullmatch(name) for name in names) == 1
    # Coordinates are in both columns, and lists of neighbours only in the second.
    parted_tails = bool(_GAP.search("".join(map(names.__getitem__, distinct(ends[:, 0]).tolist()))))
    gaps = bool(_GAP.search("".join(names))) and not all("," in name for name in names)
    for place, name in enumerate(names):
        if (name[:1] == "#" and re.match(SPREADSHEET_ERROR, name)) or (
            lone_word and _NO_NAME.fullmatch(name)
        ):
            return place, "stands where a name should"
        if (other := spelt.setdefault(_PADDING.sub("", name.casefold()), name)) != name:
            return place, f"could be a slip for {quoted(other)}"
        if gaps and _GAP.search(name) and _could_be_list(name, known, parted_tails):
            return place, "could be a list of neighbours. Give one link a line"
    return None


def _could_be_list(name: str, known: set[str], parted_tails: bool) -> bool:
    listed = name.replace(";", ",").replace("|", ",")
    parts = [part.strip(" []{}'") for part in listed.split("," if "," in listed else None)]
    if not known.isdisjoint(parts) if "," in listed else known.issuperset(parts):
        return True
    shapes = {re.sub(r"\d+|^.$", "0", part) for part in parts} if not parted_tails else set()
    return len(shapes) == 1 and "0" in shapes.pop()


def _used(codes: NDArray[Any]) -> Ints:
    """The distinct cells that are not blank."""
    return np.flatnonzero(np.bincount(codes.ravel(), minlength=1)[1:]) + 1


def _numbers(names: list[str]) -> list[int] | None:
    numerals = list(map(plainly, names))
    return list(map(int, numerals)) if all(n.isdecimal() and len(n) < 19 for n in numerals) else None


def _could_count(first: list[str], rest: list[str], rows: int) -> bool:
    """Links may be counted once and listed from both ends, or the other way round. Nodes may have no link."""
    counts = _numbers(first)
    if not counts or not rows or not {rows, 2 * rows, rows / 2} & set(counts):
        return False
    if len(counts) == 3 and counts[0] == counts[1]:  # The sides of a matrix, and its entries.
        counts = counts[1:]
    largest = max(_numbers(rest) or [0])
    if counts[0] == len(rest) >= largest and counts[1] in (rows, rows / 2):
        return True
    strange = not set(first[:2]) <= set(rest) and max(counts[:2]) > largest
    fewest = max(len(rest), largest)
    nodes_first = counts[0] >= fewest and counts[1] in (rows, 2 * rows, rows / 2)
    links_first = counts[1] >= fewest and counts[0] == rows
    return strange and (nodes_first or links_first)


def _third_could_be_nodes(cells: Cells) -> bool:
    """Whether the third column makes links with another, and no loop, as weights seldom would."""
    first, second, third = cells.codes.T
    firsts, seconds, thirds = map(_used, (first, second, third))

    def numbers(used: Ints) -> list[int] | None:
        return _numbers([cells.texts[code] for code in used.tolist()])

    if numbers(thirds) is None and numbers(seconds) is not None:
        return False
    if len(thirds) < 2:
        # One value is a weight or the hub of a star. As a weight, it must not be 0 or leave lone links or loops.
        apart = len(np.union1d(firsts, seconds)) == 2 * len(cells) or (first == second).all()
        return len(cells) > 1 and len(thirds) == 1 and bool(apart or numbers(thirds) == [0])
    if len(thirds) > 2 and np.array_equal(firsts, thirds) and (first != third).all():
        return True  # A node, its port and its neighbour.
    if (second == third).any():
        return False
    # The first column could be a cable's number, the node that has these neighbours, or a mere tag.
    ends = np.union1d(seconds, thirds)
    if len(firsts) < len(cells) and np.isin(firsts, ends).any() and (first != second).all():
        return False
    if 2 * np.isin(thirds, np.union1d(firsts, seconds)).sum() >= len(thirds):
        return True
    numberings = numbers(ends), numbers(np.union1d(firsts, ends))
    return any(found and max(found) - min(found) < len(found) for found in numberings)
