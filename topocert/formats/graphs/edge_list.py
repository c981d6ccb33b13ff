"""Edge lists: two names a line, as plain text or as CSV, with or without a header and weights."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

import numpy as np

from topocert.formats.cells import (
    COMMENT,
    SEPARATORS,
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
from topocert.formats.graphs.edge_list_doubts import (
    NAME_THE_ENDS,
    NUMERIC,
    WEIGHT,
    refuse_other_readings,
    refuse_other_shapes,
)
from topocert.formats.graphs.listing import SAYS_DIRECTED, listed_network, write_links
from topocert.formats.node_names import cell, distinct_names, in_quotes, plainly, uncell
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError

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
_THINGS = ("node", "switch", "router", "vertex", "device", "host", "end", "endpoint")
_PAIRED = HEADINGS | {
    title: (
        *letters,
        *(f"{thing} {mark}" for thing in _THINGS for mark in (*marks, *words)),
        *(f"{word} {thing}" for thing in _THINGS for word in words),
    )
    for title, letters, marks, words in (
        ("source", "au", "a1", ("source", "src", "from")),
        ("target", "bv", "b2", ("target", "dst", "dest", "destination", "to")),
    )
}
"""Headings such as switch_a and switch_b. They could be names of nodes too, so they need more evidence."""
_ENDS = ("source", "target")
_ARROW = re.compile(r"<?[-=]{1,3}>|<[-=]{1,3}|--+|[→←↔–—]")
_TRUTH = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_WAYS = dict.fromkeys(("directed", "oneway", "unidirectional"), 1) | dict.fromkeys(
    ("undirected", "twoway", "bidirectional", "both", "mutual"), 0
)
_COMMENT = rf"{COMMENT}|^[ \t]*(?:%|//).*"
_NAME_OR_REMARK = re.compile(
    r'^[^"#%/\n]*[,;\t|] *([^\W\d][^\s,;|"#]* [^\s,;|"#][^,;\t|"#\n]*? # .*)', re.MULTILINE
)
"""Real switches have names such as `Voltaire 4036 # 12`."""
_NETWORKX_DATA = re.compile(r"^([^{\n]*)[ \t,;]\{.*\}[ \t]*$", re.MULTILINE)
_NO_VALUE = re.compile(r"nan|-?inf|n/?a|null|none|-", re.IGNORECASE)


def _separator(line: str) -> str:
    """Commas come last, since they may be part of coordinates or weights."""
    if _is_numeric(split_line(line, " ")):
        return " "
    splits = ((mark, split_line(line, mark)) for mark in reversed(SEPARATORS) if mark != " ")
    return next((mark for mark, cells in splits if len(cells) > 1 and (mark != "\t" or all(cells))), " ")


def _is_numeric(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(NUMERIC.fullmatch, cells[:2]))


def _is_wordy(cells: list[str]) -> bool:
    """A row of numbers that was split at the wrong separator is not."""
    return not any(NUMERIC.fullmatch(cell) or _is_numeric(cell.split()) for cell in cells[:2])


def _tidied(cells: Cells) -> Cells:
    """Padding, an apostrophe in front or another way to encode an accent makes no new name."""
    if "".join(cells.texts).isdigit():
        return cells
    numbers: dict[str, int] = {}
    names = (normalize("NFC", uncell(text)).replace("\xa0", " ") for text in cells.texts[1:])
    code = np.array([0, *(numbers.setdefault(name, len(numbers) + 1) for name in names)])
    return replace(cells, texts=["", *numbers], codes=code[cells.codes])


def _header(path: Path, whole: str, text: str) -> tuple[Header, Cells] | None:
    """The header that names the ends of a link, and the rows under it. `whole` still has the comments."""
    if header := find_header(path, text, HEADINGS, _ENDS):
        return header, _tidied(header.rows(path, text))
    header = None
    with suppress(InputError):  # Two such words for one end name no end.
        header = find_header(path, text, _PAIRED, _ENDS)
    if header and len(header.cells) > 2 and not any(map(NUMERIC.fullmatch, header.cells)):
        cells = _tidied(header.rows(path, text))
        if set(header.cells).isdisjoint(cells.texts[1:]):
            return header, cells
    # numpy and SNAP write the header as the last comment above the rows.
    line, _, content = next((found for found in first_lines(text) if found[2].strip()), (1, 0, ""))
    above = "\n".join(whole.split("\n", line)[: line - 1]).rstrip().rpartition("\n")[2].lstrip("#%/ ")
    header, separator = find_header(path, above, HEADINGS, _ENDS), _separator(content)
    if header and len(header.cells) == len(split_line(content, separator)):
        header = replace(header, line=1, end=0, separator=separator)
        return header, _tidied(header.rows(path, text))
    return None


def _headless(path: Path, text: str) -> tuple[Cells, list[str]]:
    """The links of a file with no header that is known, and the choices made. Words above numbers are a title."""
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
    width, separator = len(rows[skip]), _separator(content)
    refuse_other_shapes(path, [number for number, _, _ in lines], rows, skip)
    cells = _tidied(split_cells(path, text[offset:], line, separator, width, width))
    if {uncell(title) for row in rows[:skip] for title in row[:2]}.intersection(cells.texts) - {""}:
        # Those lines were links after all.
        cells, skip = _tidied(split_cells(path, text, 1, separator, width, width)), 0
    choices = [f"the text above line {line} taken for a title"] * bool(skip)
    if width == 3:
        wrong = cells.read(2, lambda text: not WEIGHT.fullmatch(text)) == 1
        hint = f"{NAME_THE_ENDS}, or put quotes round a name with a space in it"
        cells.refuse(wrong, lambda row: f"{quoted(cells.text(row, 2))} is not a weight. {hint}")
        choices.append("the third column taken for weights and ignored")
    return cells, choices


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
            said = cells.read(column, lambda text: _WAYS.get(heading(text), NONE))
            if title == "direction":
                unknown = (said == NONE) & (cells.codes[:, column] != 0)
                cells.refuse(unknown, lambda _: "a direction must be one-way or two-way")
            one_way = np.where(said == NONE, one_way, said == 1)
    return one_way


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way unless the file says otherwise. One that is listed again is the same link."""
    directed = bool(SAYS_DIRECTED.match(text))
    if " # " in text and (unclear := _NAME_OR_REMARK.search(text)):
        hint = "Put quotes round a name, or a remark on a line of its own"
        what = f"{quoted(unclear[1])} could be one name, or a name and a remark. {hint}"
        raise bad_line(path, line_at(text, unclear.start()), what)
    bare = without_comments(text, comment=_COMMENT)
    if "{" in bare and '"' not in bare:
        bare = _NETWORKX_DATA.sub(r"\1", bare)
    if found := _header(path, text, bare):
        header, cells = found
        places, one_way = [header.columns[end] for end in _ENDS], _one_way(header, cells, directed)
        header.refuse_rows_above(path, bare, places, lambda name: bool(name) and name in cells.texts)
        if not len(cells):
            raise bad_line(path, header.line, "there are no links under the header")
        choices = ["the ends are the columns " + " and ".join(quoted(header.cells[p]) for p in places)]
        if ignored := [header.cells[place] for place in header.others if header.cells[place]]:
            choices.append(f"{quoted(', '.join(ignored))} ignored")
    else:
        (cells, choices), places = _headless(path, bare), [0, 1]
        one_way = np.full(len(cells), directed)
    ends = cells.codes[:, places]
    cells.refuse((ends == 0).any(axis=1), lambda _: "a link needs two names")
    first = np.full(len(cells.texts), ends.size)
    np.minimum.at(first, ends.ravel(), np.arange(ends.size))
    first = np.sort(first[first < ends.size])
    codes = ends.ravel()[first]
    names = _checked([cells.texts[code] for code in codes.tolist()], cells, first // 2)
    if not found:
        refuse_other_readings(cells)
    number = np.zeros(len(cells.texts), np.int64)
    number[codes] = np.arange(len(names))
    if len(set(names)) < len(names):  # 3 and 3.0
        numbers: dict[str, int] = {}
        number[codes] = [numbers.setdefault(name, len(numbers)) for name in names]
        names = list(numbers)
    return listed_network(path, names, number[ends], one_way, merge=True, choices=choices)


def _checked(names: list[str], cells: Cells, rows: Ints) -> list[str]:
    """The names, which first occur in `rows`, with 3 for 3.0. One that marks a missing value is refused."""
    if all(map(str.isdigit, names)) and "".join(names).isascii():
        return names
    words = [place for place, name in enumerate(names) if not NUMERIC.fullmatch(name)]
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
    numeric = letters.isdecimal() or all(map(NUMERIC.fullmatch, names))
    if not numeric or separator in letters:
        names = list(map(in_quotes, names))
    if not numeric or separator != " ":
        file.write(f"source{separator}target\n")
    write_links(file, f"%s{separator}%s\n", network, names)
