"""Edge lists: two names a line, as plain text or as CSV, with or without a header and weights."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from topocert.formats.cells import (
    COMMENT,
    MAX_COLUMNS,
    SEPARATORS,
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
    false_name,
    refuse_false_names,
    refuse_half_mirrored,
    refuse_other_readings,
    refuse_other_shapes,
    refuse_pandas_header,
    refuse_two_numberings,
)
from topocert.formats.graphs.link_properties import ONE_WAY, way_in_comments, ways_in_columns
from topocert.formats.graphs.listing import links_once, listed_network, whole_numbers
from topocert.formats.graphs.node_order import REMARK, order_remark
from topocert.formats.node_names import cell, distinct_names, in_quotes, plainly, uncell
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.runtime.errors import InputError, refuse_above

_ENDS = ("source", "target")
_FROM, _TO = ("source", "src", "from"), ("target", "dst", "dest", "destination", "to")
HEADINGS = {
    title: (end, *(f"{word}{after}" for word in words for after in ("", " node", " id", " node id")))
    for title, end, words in (("source", "tail", _FROM), ("target", "head", _TO))
}
_THINGS = ("node", "switch", "router", "vertex", "device", "host", "end", "endpoint")
_PAIRED = {
    title: (
        *alone.split(),
        *(f"{thing} {mark}" for thing in _THINGS for mark in (*marks, *words)),
        *(f"{word} {thing}" for thing in _THINGS for word in words),
    )
    for title, alone, marks, words in (
        ("source", "a u i left parent node switch router", "a1", _FROM),
        ("target", "b v j right child neighbor neighbour peer", "b2", _TO),
    )
}
"""Headings such as switch_a and switch_b. They could be names of nodes too, so they need more evidence."""
_COMMENT = rf"{COMMENT}|^[ \t]*(?:%|//).*"
_NAME_OR_REMARK = re.compile(
    r'^[^"#%/\n]*[,;\t|] *([^\W\d][^\s,;|"#]* [^\s,;|"#][^,;\t|"#\n]*? # .*)', re.MULTILINE
)
"""Real switches have names such as `Voltaire 4036 # 12`."""
_NETWORKX_DATA = re.compile(r"^([^{\n]*)[ \t,;]\{(.*)\}[ \t]*$", re.MULTILINE)
_KEY_AND_VALUE = re.compile(r"'([^']*)': *(?:np\.\w+\()?('[^']*'|[^,)]*)")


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


def _tidy(text: str) -> str:
    """Padding, an apostrophe in front or another way to encode an accent makes no new name."""
    return normalize("NFC", uncell(text)).replace("\xa0", " ")


def _tidied(cells: Cells) -> Cells:
    numbers: dict[str, int] = {}
    code = np.array([0, *(numbers.setdefault(_tidy(text), len(numbers) + 1) for text in cells.texts[1:])])
    return replace(cells, texts=["", *numbers], codes=code[cells.codes])


def _header(path: Path, whole: str, text: str) -> tuple[Header, Cells] | None:
    """The header that names the ends of a link, and the rows under it. `whole` still has the comments."""
    if header := find_header(path, text, HEADINGS, _ENDS):
        places, cells = list(header.columns.values()), header.rows(path, text, joined=REMARK not in whole)
        # Where nodes are named like the columns, a row that repeats the header is a link.
        titles = [cells.texts.index(header.cells[p]) for p in places if header.cells[p] in cells.texts]
        if titles and np.isin(cells.codes[:, places], titles).any():
            cells = header.rows(path, text, joined=False)
        return header, _tidied(cells)
    header = None
    with suppress(InputError):  # Two such words for one end name no end.
        header = find_header(path, text, _PAIRED, _ENDS)
    if header and not any(map(NUMERIC.fullmatch, header.cells)):
        cells = _tidied(header.rows(path, text))
        # Above node3,node4 the row node1,node2 is a link.
        stems = {heading(title)[:-1] for title in header.cells} if len(header.cells) == 2 else set()
        words = (heading(name) for name in cells.texts[1:] if not NUMERIC.fullmatch(name))
        alike = (word[:-1] in stems or word.rstrip("0123456789") in stems for word in words)
        if len(cells) and set(header.cells).isdisjoint(cells.texts[1:]) and not any(alike):
            return header, cells
    # numpy and SNAP write the header as the last comment above the rows.
    line, _, content = next((found for found in first_lines(text) if found[2].strip()), (1, 0, ""))
    above = "\n".join(whole.split("\n", line)[: line - 1]).rstrip().rpartition("\n")[2].lstrip("#%/ ")
    header, separator = find_header(path, above, HEADINGS, _ENDS), _separator(content)
    if header and len(header.cells) == len(split_line(content, separator)):
        header = replace(header, line=1, end=0, separator=separator)
        return header, _tidied(header.rows(path, text))
    return None


def _headless(path: Path, text: str) -> tuple[Header, Cells, list[str]]:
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
    if skip and len(rows[skip - 1]) == width and _separator(lines[skip - 1][2]) == separator:
        refuse_two_numberings(cells, lines[skip - 1][0], rows[skip - 1])
    choices = [f"the text above line {line} taken for a title"] * bool(skip)
    if width == 3:
        wrong = cells.read(2, lambda text: not WEIGHT.fullmatch(text)) == 1
        hint = f"{NAME_THE_ENDS}, or put quotes round a name with a space in it"
        cells.refuse(wrong, lambda row: f"{quoted(cells.text(row, 2))} is not a weight. {hint}")
        choices.append("the third column taken for weights and ignored")
    if separator == "," and not skip and rows[0] == ["0", "1", "2"][:width]:
        refuse_pandas_header(cells)
        choices.append(f"line {line} taken for a link, not for the header that pandas writes")
    header = Header(
        line, offset * bool(skip), separator, [*_ENDS, "weight"][:width], {"source": 0, "target": 1}
    )
    return header, cells, choices


def _with_networkx_data(header: Header, cells: Cells, text: str) -> tuple[Header, Cells]:
    """A column more for each key of the dictionaries that networkx writes after links."""
    lines, texts, columns = text.split("\n"), list(cells.texts), dict[str, Ints]()
    for row, line in enumerate(cells.lines.tolist()):
        for key, value in _KEY_AND_VALUE.findall(lines[line - 1].partition("{")[2].rstrip("} \t")):
            if key not in columns:
                refuse_above(MAX_COLUMNS, len(columns) + 1, f"{cells.path} has {{}} keys", "Remove some.")
                columns[key] = np.zeros(len(cells), np.int64)
            columns[key][row] = len(texts)
            texts.append(value.strip("' "))
    wider = replace(cells, texts=texts, codes=np.column_stack((cells.codes, *columns.values())))
    return replace(header, cells=[*header.cells, *columns]), _tidied(wider)


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way unless the file says otherwise. One that is listed again is the same link."""
    if " # " in text and (unclear := _NAME_OR_REMARK.search(text)):
        hint = "Put quotes round a name, or a remark on a line of its own"
        what = f"{quoted(unclear[1])} could be one name, or a name and a remark. {hint}"
        raise bad_line(path, line_at(text, unclear.start()), what)
    bare = with_data = without_comments(text, comment=_COMMENT)
    if "{" in bare and '"' not in bare:
        bare = _NETWORKX_DATA.sub(r"\1", bare)
    if found := _header(path, text, bare):
        header, cells = found
        places = [header.columns[end] for end in _ENDS]
        header.refuse_rows_above(
            path, bare, lambda line: header.holds_names(line, places, lambda name: name in cells.texts[1:])
        )
        if not len(cells):
            raise bad_line(path, header.line, "there are no links under the header")
        choices = ["the ends are the columns " + " and ".join(quoted(header.cells[p]) for p in places)]
    else:
        (header, cells, choices), places = _headless(path, bare), [0, 1]
    names, ends = _nodes(cells, places, listed=REMARK in text)
    if REMARK not in text:
        refuse_false_names(cells, names, ends)
    if not found:
        refuse_other_readings(cells)
    if len(bare) < len(with_data) and "{'" in with_data:
        header, cells = _with_networkx_data(header, cells, with_data)
    ways, ignored = ways_in_columns(header, cells)
    choices += [f"{quoted(', '.join(ignored))} ignored"] * bool(found and ignored)
    if (ways == NONE).any():
        above = text.split("\n", header.line - 1)[:-1] if header.end else []
        if (way := way_in_comments(path, text, len("\n".join(above)))) == NONE:
            refuse_half_mirrored(cells, ends, ways == NONE)
        ways[ways == NONE] = way
    weights = [
        cells.texts[code]
        for place in [place for place in header.others if heading(header.cells[place]) == "weight"][:1]
        for code in cells.codes[:, place].tolist()
    ]
    return listed_network(path, names, ends, ways == ONE_WAY, merge=True, choices=choices, weights=weights)


def _nodes(cells: Cells, places: list[int], listed: bool) -> tuple[list[str], Ints]:
    """The names in order of appearance, and each row's two places among them. 3.0 is 3, unless nodes are `listed`."""
    ends = cells.codes[:, places]
    cells.refuse((ends == 0).any(axis=1), lambda _: "a link needs two names")
    codes = _in_order_of_appearance(ends)
    names = [cells.texts[code] for code in codes.tolist()]
    number = np.zeros(len(cells.texts), np.int64)
    number[codes] = np.arange(len(names))
    if not listed and (numerals := _as_numerals(names)) != names:
        numbers: dict[str, int] = {}
        number[codes] = [numbers.setdefault(name, len(numbers)) for name in numerals]
        names = list(numbers)
    return names, number[ends]


def _in_order_of_appearance(codes: NDArray[Any]) -> Ints:
    return np.array(list(dict.fromkeys(codes.ravel().tolist())), np.int64)


def _as_numerals(names: list[str]) -> list[str]:
    if any(name[:1].isalpha() for name in names):
        return names
    numerals = [plainly(normalize("NFKC", name)) for name in names]
    return numerals if all(numeral.lstrip("-").isdigit() for numeral in numerals) else names


def write(file: TextIO, network: Network, separator: str) -> None:
    """With a header, and a last comment that lists the nodes if the links alone would be read otherwise."""
    cells, (tail, head) = distinct_names(network, cell), links_once(network)
    names, ends, unclear = cells, np.stack((tail, head), axis=1), False
    if whole_numbers(cells) is None or len({int(name) for name in cells}) < len(cells):
        names = distinct_names(network)
        for name, text in zip(names, cells, strict=True):
            if not name or _tidy(text) != name:
                raise InputError(f"an edge list cannot hold the name {quoted(name)}. Write .json")
        ends = ends[np.argsort(ends.max(axis=1), kind="stable")]
        unclear = bool(
            (np.diff(_in_order_of_appearance(ends)) < 0).any()
            or "source" in names
            or _as_numerals(names) != names
            or false_name(names, ends) is not None
        )
    numeric = all(map(NUMERIC.fullmatch, cells))
    if not numeric or separator in "".join(cells):
        cells = list(map(in_quotes, cells))
    # Without a header, the first link could be taken for the counts of nodes and links.
    file.write("# " * (numeric and separator == " ") + f"source{separator}target\n")
    file.writelines(f"{cells[u]}{separator}{cells[v]}\n" for u, v in zip(*ends.T, strict=True))
    file.write(order_remark(network, "# %s\n", unclear))
