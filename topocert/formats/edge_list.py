"""Edge lists: two names a line, as plain text or as CSV, with or without a header and weights."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

import numpy as np

from topocert.formats.cells import (
    COMMENT,
    SPREADSHEET_ERROR,
    Cells,
    Header,
    find_header,
    first_lines,
    heading,
    split_cells,
    split_line,
    without_comments,
)
from topocert.formats.listing import listed_network, write_links
from topocert.formats.node_names import cell, distinct_names, in_quotes, plainly, uncell
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.links import NONE, Flags, Ints
from topocert.verify.network import ListedNetwork, Network

HEADINGS = {
    "source": ("src", "from", "tail", "source node", "from node", "src node", "from node id", "source id"),
    "target": (
        "dst",
        "dest",
        "destination",
        "to",
        "head",
        "target node",
        "to node",
        "dst node",
        "to node id",
        "target id",
    ),
    "type": (),
    "direction": (),
    "directed": ("is directed", "one way", "unidirectional"),
    "undirected": ("two way", "bidirectional"),
}
_NO_END = {"", "id", "index", "edgeid", "linkid", "weight"}
"""Headings of a first column that is no end of a link."""
_ARROW = re.compile(r"<?[-=]{1,3}>|<[-=]{1,3}|--+|[→←↔–—]")
_TRUTH = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_ONE_WAY = ("directed", "oneway", "unidirectional")
_COMMENT = rf"{COMMENT}|^[ \t]*(?:%|//).*"
_SAYS_DIRECTED = re.compile(
    r"\s*(?:[#%]+ *(?:directed|asym|MatrixMarket .* general)|\*arcs)\b", re.IGNORECASE
)
"""How SNAP, KONECT, Matrix Market and Pajek open a list of one-way links."""
_NAME_OR_REMARK = re.compile(
    r'^[^"#%/\n]*[,;\t|] *([^\W\d][^\s,;|"#]* [^\s,;|"#][^,;\t|"#\n]*? # .*)', re.MULTILINE
)
"""Real switches have names such as `Voltaire 4036 # 12`."""
_NETWORKX_DATA = re.compile(r"^([^{\n]*)[ \t,;]\{.*\}[ \t]*$", re.MULTILINE)
_NO_VALUE = re.compile(r"nan|-?inf|n/?a|null|none|-", re.IGNORECASE)
_COORDINATES = r"(?:-?\d+(?:,-?\d+)+|\(-?\d+(?:, *-?\d+)+\))"
_NUMERIC = re.compile(rf"\s*(?:-?\d+(?:\.\d*)?(?:[eE][-+]\d+)?|{_COORDINATES})\s*")
_WEIGHT = re.compile(r"\s*(?:[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|inf)?\s*", re.IGNORECASE)


def _separator(line: str) -> str:
    bare = re.sub(r'"[^"]*"', "x", line).strip()
    if _is_numeric(bare.split()):
        return " "
    for separator in ("\t", ";", "|"):
        if separator in bare:
            return " " if separator == "\t" and "" in split_line(line, separator) else separator
    return "," if "," in bare and not re.match(rf"{_COORDINATES} +{_COORDINATES}(?!\S)", bare) else " "


def _is_numeric(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(_NUMERIC.fullmatch, cells[:2]))


def _is_wordy(cells: list[str]) -> bool:
    """A row of numbers that was split at the wrong separator is not."""
    return not any(_NUMERIC.fullmatch(cell) or _is_numeric(cell.split()) for cell in cells[:2])


def _tidied(cells: Cells) -> Cells:
    """Padding, an apostrophe in front or another way to encode an accent makes no new name."""
    if "".join(cells.texts).isdigit():
        return cells
    numbers: dict[str, int] = {}
    names = (normalize("NFC", uncell(text)).replace("\xa0", " ") for text in cells.texts[1:])
    code = np.array([0, *(numbers.setdefault(name, len(numbers) + 1) for name in names)])
    return replace(cells, texts=["", *numbers], codes=code[cells.codes])


def _headless(path: Path, text: str) -> Cells:
    """The links of a file with no header that is known. Words above rows of numbers are a title."""
    lines = [(n, at, c) for n, at, c in first_lines(text) if c.strip(" \t,;")]
    if not lines:
        raise bad_line(path, 1, "the file has no links")
    rows = [split_line(content, _separator(content)) for _, _, content in lines]
    skip = next((place for place, row in enumerate(rows) if not _is_wordy(row)), 0)
    if not all(map(_is_numeric, rows[skip : skip + 1] + rows[skip:][-1:])) or any(
        map(_is_wordy, rows[skip:])
    ):
        skip = 0
    line, offset, content = lines[skip]
    width = len(rows[skip])
    if width not in (2, 3):
        wanted = "two names and perhaps a weight, or a header with the columns source,target"
        raise bad_line(path, line, f"expected {wanted}, not {quoted(content)}")
    cells = _tidied(split_cells(path, text[offset:], line, _separator(content), width, width))
    if width == 3:
        top = max(skip - 1, 0)
        no_end = _NO_END | (set() if _separator(content) == " " else {"edge", "link"})
        if len(rows[top]) == 3 and heading(rows[top][0]) in no_end and not _WEIGHT.fullmatch(rows[top][2]):
            raise bad_line(path, lines[top][0], "call the columns that hold the ends of a link source,target")
        wrong = cells.read(2, lambda text: not _WEIGHT.fullmatch(text)) == 1
        if wrong[0] and not wrong[1:].any() and len(cells) > 1 and not _is_numeric(rows[skip]):
            return cells.take(slice(1, None))
        hint = "Put quotes round a name with a space in it, or give a header with the columns source,target"
        cells.refuse(wrong, lambda row: f"{quoted(cells.text(row, 2))} is not a weight. {hint}")
    titles = {uncell(title) for row in rows[:skip] for title in row[:2]}
    if titles.intersection(cells.texts) - {""}:
        # Those lines were links after all.
        return _tidied(split_cells(path, text, 1, _separator(content), width, width))
    return _without_odd_first_row(cells)


def _without_odd_first_row(cells: Cells) -> Cells:
    """The first row may count the nodes and links. One that might be a header or a title is refused."""
    first, rest = (
        [cells.text(0, column) for column in (0, 1)],
        np.flatnonzero(np.bincount(cells.codes[1:, :2].ravel())),
    )
    alone = ~np.isin(cells.codes[0, :2], rest)
    if first == [str(len(rest)), str(len(cells) - 1)] and (alone[1] or first[0] != first[1]):
        numerals = set(map(str, range(len(rest) + 1)))
        if numerals.issuperset(cells.texts[code] for code in rest.tolist()):
            if len(cells) <= len(rest) or (not alone[0] and len(cells) == len(rest) + 2):
                hint = "Remove it if it counts; for a link, put the header source,target above it"
                raise cells.error(
                    0, f"{quoted(' '.join(first))} could be a link, or count the nodes and links. {hint}"
                )
            return cells.take(slice(1, None))
    words = [not _NUMERIC.fullmatch(name) for name in first]
    odd = len(cells) > 2 and any(words) and alone[words].all()
    if odd and (alone.all() or all(_NUMERIC.fullmatch(cells.texts[code]) for code in rest.tolist())):
        hint = "Put # before a title; for a link, put the header source,target above it"
        raise cells.error(0, f"{quoted(' '.join(first))} could be a link, a header or a title. {hint}")
    return cells


def _one_way(header: Header, cells: Cells, directed: bool) -> Flags:
    """A column may say so by true or false, or as Gephi's column Type does, by a word such as Directed."""
    one_way: Flags = np.full(len(cells), directed)
    for title, column in header.columns.items():
        if title in ("directed", "undirected"):
            said = cells.read(column, lambda text: _TRUTH.get(heading(text), NONE))
            for row in np.flatnonzero(said == NONE)[:1]:
                raise cells.error(row, f"{header.cells[column]} must be true or false")
            one_way = said == (title == "directed")
        elif title in ("type", "direction"):
            one_way |= cells.read(column, lambda text: heading(text) in _ONE_WAY) == 1
    return one_way


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way unless the file says otherwise. One that is listed again is the same link."""
    directed = bool(_SAYS_DIRECTED.match(text))
    if " # " in text and (unclear := _NAME_OR_REMARK.search(text)):
        hint = "Put quotes round a name, or a remark on a line of its own"
        what = f"{quoted(unclear[1])} could be one name, or a name and a remark. {hint}"
        raise bad_line(path, line_at(text, unclear.start()), what)
    text = without_comments(text, comment=_COMMENT)
    if "{" in text and '"' not in text:
        text = _NETWORKX_DATA.sub(r"\1", text)
    header = find_header(path, text, HEADINGS, ("source", "target"))
    if header:
        cells = _tidied(header.rows(path, text))
        places, one_way = (
            [header.columns["source"], header.columns["target"]],
            _one_way(header, cells, directed),
        )
        header.refuse_rows_above(path, text, places, lambda name: bool(name) and name in cells.texts)
        if not len(cells):
            raise bad_line(path, header.line, "there are no links under the header")
    else:
        cells, places = _headless(path, text), [0, 1]
        one_way = np.full(len(cells), directed)
    ends = cells.codes[:, places]
    cells.refuse((ends == 0).any(axis=1), lambda _: "a link needs two names")
    first = np.full(len(cells.texts), ends.size)
    np.minimum.at(first, ends.ravel(), np.arange(ends.size))
    first = np.sort(first[first < ends.size])
    codes = ends.ravel()[first]
    names = _checked([cells.texts[code] for code in codes.tolist()], cells, first // 2)
    number = np.zeros(len(cells.texts), np.int64)
    number[codes] = np.arange(len(names))
    if len(set(names)) < len(names):  # 3 and 3.0
        numbers: dict[str, int] = {}
        number[codes] = [numbers.setdefault(name, len(numbers)) for name in names]
        names = list(numbers)
    return listed_network(path, names, number[ends], one_way, merge=True)


def _checked(names: list[str], cells: Cells, rows: Ints) -> list[str]:
    """The names, which first occur in `rows`, with 3 for 3.0. One that marks a missing value is refused."""
    if all(map(str.isdigit, names)) and "".join(names).isascii():
        return names
    words = [place for place, name in enumerate(names) if not _NUMERIC.fullmatch(name)]
    for place in words:
        if re.match(SPREADSHEET_ERROR, names[place]) or (
            len(words) == 1 and (_NO_VALUE.fullmatch(names[place]) or _ARROW.fullmatch(names[place]))
        ):
            raise cells.error(rows[place], f"{quoted(names[place])} stands where a name should")
    numerals = [plainly(normalize("NFKC", name)) for name in names]
    return numerals if all(numeral.lstrip("-").isdigit() for numeral in numerals) else names


def write(file: TextIO, network: Network, separator: str) -> None:
    """With a header, unless it is plain text and needs none."""
    names = distinct_names(network, cell)
    letters = "".join(names)
    numeric = letters.isdecimal() or all(map(_NUMERIC.fullmatch, names))
    if not numeric or separator in letters:
        names = list(map(in_quotes, names))
    if not numeric or separator != " ":
        file.write(f"source{separator}target\n")
    write_links(file, f"%s{separator}%s\n", network, names)
