"""The rows of a file about known nodes: flows, a routing table, a map or loads.

Whatever is passed over, be it a title, a comment or a column, must plainly have no bearing on a verdict.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from topocert.formats.cells import (
    SEPARATORS,
    Cells,
    Header,
    Headings,
    Names,
    find_header,
    first_lines,
    is_about,
    split_line,
    without_comments,
)
from topocert.formats.text import bad_line, quoted
from topocert.verify.runtime.errors import InputError

IsName = Callable[[str], bool]


def read_rows(
    path: Path,
    text: str,
    headings: Headings,
    required: Sequence[Sequence[str]],
    *nodes: Names,
    harmless: Collection[str] = (),
) -> tuple[Header, Cells]:
    """The rows under a header that has one of the `required` sets of columns. Two columns need no header.

    The names of the `nodes` tell data from titles and comments. A column that is not in `headings` is refused,
    unless it is empty, numbers the rows, holds remarks, or has a title made of `harmless` words.
    """

    def is_name(cell: str) -> bool:
        return cell == "*" or any(names(cell) for names in nodes)

    bare = without_comments(text, *nodes)
    header = next(filter(None, (find_header(path, bare, headings, names) for names in required)), None)
    header = header or _header_of_bare_rows(path, text, bare, headings, required[0], is_name)
    places = [header.columns[name] for name in headings if name in header.columns][:2]
    header.refuse_rows_above(path, bare, lambda line: _could_be_row(line, header.separator, places, is_name))
    # Where nodes are named like the columns, a row that repeats the header is a row.
    cells = header.rows(path, bare, joined=not all(is_name(header.cells[place]) for place in places))
    if not len(cells):
        raise bad_line(path, header.line, "there are no rows under the header")
    for place in header.filled_others(cells):
        if not is_about(header.cells[place], harmless):
            header.refuse_unknown(cells, place, headings)
        _refuse_rows_in_quotes(header, cells, place, places, is_name)
    return header, cells


def _could_be_row(line: str, separator: str, places: Sequence[int], is_name: IsName) -> bool:
    """Whether a line is more like a row than a title, even with a slip in a name or another separator."""

    def is_value(cell: str) -> bool:
        return cell.isdecimal() or is_name(cell)

    cells = split_line(line, separator)
    if len(cells) > max(places):
        keys = [cells[place] for place in places]
        if all(map(is_value, keys)) or any(is_name(key) and not key.isdecimal() for key in keys):
            return True
    return any(row and all(map(is_value, row[:2])) for row in (split_line(line, s) for s in SEPARATORS))


def _refuse_rows_in_quotes(
    header: Header, cells: Cells, place: int, places: Sequence[int], is_name: IsName
) -> None:
    """Two stray quotes in a column of remarks, such as ditto marks, make one cell of the rows between them."""

    def holds_row(text: str) -> bool:
        return any(header.holds_names(line, places, is_name) for line in text.split("\n")[1:])

    cells.refuse(
        cells.read(place, holds_row) == 1,
        lambda _: "a quote opens here and takes in the rows below it. Close it, or remove it",
    )


def _header_of_bare_rows(
    path: Path, text: str, bare: str, headings: Headings, names: Sequence[str], is_name: IsName
) -> Header:
    """A comment above the rows may name the columns, as numpy's does. Otherwise they are the two `names`."""
    line, content = next(((n, c) for n, _, c in first_lines(bare) if c.strip(" \t,;")), (1, ""))
    comments = [(n, c.replace("#", " ", 1)) for n, _, c in first_lines(text) if n < line]
    for number, comment in reversed(comments):
        try:
            header = find_header(path, "\n" * (number - 1) + comment, headings, names)
        except InputError:  # A sentence such as "from src to dst" names each column twice.
            continue
        # A remark that only mentions the columns has more words than a row has cells.
        if header and (not header.others or len(split_line(content, header.separator)) == len(header.cells)):
            return replace(header, end=sum(len(above) + 1 for above in bare.split("\n", number)[:number]) - 1)
    for separator in reversed(SEPARATORS):
        cells = split_line(content, separator)
        if len(cells) == len(names) == 2 and all(map(is_name, cells)):
            _refuse_other_order(path, comments, headings, names)
            return Header(1, 0, separator, list(names), {name: place for place, name in enumerate(names)})
    raise bad_line(path, line, f"expected a header with the columns {','.join(names)}, not {quoted(content)}")


def _refuse_other_order(
    path: Path, comments: Sequence[tuple[int, str]], headings: Headings, names: Sequence[str]
) -> None:
    known = {word: name for name in names for word in (name, *headings[name])}
    for line, comment in comments:
        mentioned = [known[word] for word in re.findall(r"[^\W_]+", comment.casefold()) if word in known]
        if list(dict.fromkeys(mentioned)) == list(reversed(names)):
            what = f"this comment puts {names[1]} before {names[0]}. Give a header that names the columns"
            raise bad_line(path, line, what)
