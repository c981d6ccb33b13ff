"""Rows of cells as people save them, read into arrays: each distinct text is looked at only once."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from topocert.formats.text import bad_line, quoted
from topocert.verify.graphs.links import Flags, Ints
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time

SEPARATORS = (",", ";", "\t", "|", " ")
"""A space stands for any run of spaces and tabs."""
MAX_TITLE_LINES = 100
MAX_COLUMNS = 256
_BATCH = 512
"""Rows parsed at a time. Small batches keep garbage collection cheap."""

SPREADSHEET_ERROR = r"#(?:N/A|[A-Z]+(?:/0)?[!?])"
COMMENT = rf"^[ \t]*(?!{SPREADSHEET_ERROR})(?:#|```|sep=.$|\|[-:| ]*---[-:| ]*$).*|[ \t]#(?![^ \t\n]).*"
"""A comment, or a line that came with the table from a web page or from Excel."""
_MARKS = "#%/`=|"
"""Each kind of comment has one of these."""
_BARE_TUPLE = re.compile(r"(?<![^\s,])[(\[] *\d+(?: *, *\d+)+ *[)\]](?![^\s,])")


class Names(Protocol):
    def __call__(self, text: str) -> bool:
        """Whether the text names a node."""

    def contain_any(self, letters: str) -> bool: ...


@dataclass(frozen=True, eq=False)
class Cells:
    path: Path
    texts: list[str]
    """Every distinct text. The first is the empty one."""
    codes: NDArray[np.integer[Any]]
    """For each row and column, the place of its cell in `texts`."""
    lines: Ints

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Flags | slice) -> "Cells":
        if not isinstance(rows, slice) and rows.all():
            return self
        return Cells(self.path, self.texts, self.codes[rows], self.lines[rows])

    def text(self, row: int, column: int) -> str:
        return self.texts[int(self.codes[row, column])]

    def error(self, row: int, what: str) -> InputError:
        return bad_line(self.path, int(self.lines[row]), what)

    def refuse(self, wrong: Flags, what: Callable[[int], str]) -> None:
        """Complain about the first wrong row, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, what(row))

    def read(self, column: int, convert: Callable[[str], int]) -> Ints:
        """A column, with each distinct text converted once."""
        return self.read_together(column, lambda texts: np.array(list(map(convert, texts)), np.int64))

    def read_together(self, column: int, convert: Callable[[list[str]], Ints]) -> Ints:
        """A column, with all its distinct texts converted in one call."""
        codes = self.codes[:, column].astype(np.intp)
        used = np.flatnonzero(np.bincount(codes))
        converted = convert([self.texts[code] for code in used.tolist()])
        values = np.zeros(len(self.texts), converted.dtype)
        values[used] = converted
        return values[codes]


def _reader(text: str, separator: str) -> Any:
    if separator == " " and "\t" in text:
        parts = text.split('"')
        parts[::2] = [unquoted.replace("\t", " ") for unquoted in parts[::2]]
        text = '"'.join(parts)
    if separator in ", " and '"' not in text and ("(" in text or "[" in text):
        text = _BARE_TUPLE.sub(r'"\g<0>"', text)
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="\n")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, up to the last that is not blank."""
    try:
        cells = [cell.strip() for cell in next(_reader(line, separator), [])]
    except csv.Error:
        return []
    while cells and not cells[-1]:
        cells.pop()
    return cells


def without_comments(text: str, *nodes: Names, comment: str = COMMENT) -> str:
    """Blank what matches the pattern, except inside a quoted cell or a name."""
    if not any(mark in text for mark in _MARKS):
        return text
    marked = [names for names in nodes if names.contain_any(_MARKS)]

    def kept(found: re.Match[str]) -> str:
        if not found[1] or not marked:
            return "" if found[1] else found[0]
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        rows = [split_line(before + found[1], separator) for separator in SEPARATORS]
        cells = (cell for row in rows for cell in (row if before else row[:1]) if "#" in cell or not before)
        return found[1] if any(names(cell) for cell in cells for names in marked) else ""

    return re.sub(rf'(?<![^\s,;|])(?:"[^"]*")+|({comment})', kept, text, flags=re.MULTILINE)


def first_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, the offset and the text of the lines among which a header is looked for."""
    line, end = 1, 0
    for match in islice(re.finditer(r".+", text), MAX_TITLE_LINES):
        line, end = line + match.start() - end, match.end()
        yield line, match.start(), match[0][:10_000]


def _plain_numbers(path: Path, text: str, line: int, separator: str, width: int) -> Cells | None:
    """The rows, if all are full of small whole numbers and nothing else. numpy reads those several times as fast."""
    body = text.strip("\n")
    row, digits = (separator * (width - 1) + "\n").encode(), b"0123456789"
    if not body[:1].isdigit() or body[:100].encode().translate(None, digits + row):
        return None
    gaps = body.encode().translate(None, digits) + b"\n"
    if gaps != row * (rows := len(gaps) // width):
        return None
    values = np.fromstring(body.replace(separator, " "), np.int64, sep=" ")
    if len(values) != rows * width or values.max() > 4 * len(values):
        return None
    counts = np.bincount(values)
    used = np.flatnonzero(counts)
    texts = list(map(str, used.tolist()))
    if counts[used] @ np.fromiter(map(len, texts), np.int64) + len(gaps) - 1 != len(body):
        return None  # 01 and 1 may be two names.
    codes = np.cumsum(counts > 0, dtype=np.int32)[values].reshape(rows, width)
    return Cells(path, ["", *texts], codes, np.arange(rows) + line + text.index(body[0]))


def split_cells(path: Path, text: str, line: int, separator: str, least: int, width: int) -> Cells:
    """The rows of a text that starts on `line`. Each has `least` to `width` cells; blank ones are left out."""
    refuse_above(MAX_COLUMNS, width, f"{path} has {{}} columns", "Remove those that are not needed.")
    if plain := _plain_numbers(path, text, line, separator, width):
        return plain
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    numbers[""]
    # A quote that is never closed would swallow this last, empty row.
    reader, codes, lines = _reader(text + "\n\n", separator), [], []
    past_last = line + text.count("\n") + 2
    while True:
        check_time()
        first = line + reader.line_num
        try:
            rows = list(islice(reader, _BATCH))
        except csv.Error as error:
            raise bad_line(path, line + reader.line_num - 1, f"{error}. Is a quote left open?") from error
        if not rows:
            break
        starts = np.arange(first, first + len(rows))
        if line + reader.line_num != first + len(rows):
            starts[1:] += np.cumsum(["".join(row).count("\n") for row in rows[:-1]], dtype=np.int64)
        if rows[-1] and line + reader.line_num == past_last:
            raise bad_line(path, starts[-1], "a quote is opened and never closed")
        if set(map(len, rows)) != {width}:
            starts, rows = starts[np.array(list(map(any, rows)))], list(filter(any, rows))
            rows = [_fitted(path, at, row, least, width) for at, row in zip(starts, rows, strict=True)]
        codes.append(
            np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int32, len(rows) * width)
        )
        lines.append(starts)
    texts, table = list(numbers), np.concatenate(codes).reshape(-1, width)
    if any(map(str.isspace, texts)):
        table[np.array([text.isspace() for text in texts])[table]] = 0
    cells = Cells(path, texts, table, np.concatenate(lines))
    return cells if table.all() else cells.take(np.asarray(table.any(axis=1)))


def _fitted(path: Path, line: int, row: list[str], least: int, width: int) -> list[str]:
    if "".join(row[width:]).strip():
        raise bad_line(
            path,
            line,
            f"more than {width} cell{'s' * (width > 1)}. Put quotes round a name that has the separator in it",
        )
    if len(row) < least and "".join(row).strip():
        raise bad_line(path, line, f"only {len(row)} of {least} cells, after {quoted(row[-1])}")
    return row[:width] + [""] * (width - len(row))


def heading(text: str) -> str:
    """A column's name, whatever its case and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def is_about(title: str, words: Collection[str]) -> bool:
    """Whether a column's title has only these words, apart from numbers and a unit in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)[(\[].*[)\]]", " ", title)
    found = re.findall(r"[^\W\d_]+", spaced.casefold())
    return bool(found) and all(word in words for word in found)


_REMARKS = ("comment", "comments", "note", "notes", "remark", "remarks", "description")
_ROW_NUMBERS = ("unnamed", "index", "id", "row", "no")

Headings = Mapping[str, Sequence[str]]
"""For each column, the other names that it goes by."""


@dataclass(frozen=True)
class Header:
    line: int
    end: int
    """The offset at which the rows start."""
    separator: str
    cells: list[str]
    columns: dict[str, int]

    @property
    def others(self) -> list[int]:
        """The columns that are not known."""
        return [place for place in range(len(self.cells)) if place not in self.columns.values()]

    def filled_others(self, cells: Cells) -> list[int]:
        return [place for place in self.others if cells.codes[:, place].any()]

    def refuse_unknown(self, cells: Cells, place: int, known: Iterable[str]) -> None:
        """Refuse one of the other columns, unless it holds remarks or numbers the rows."""
        title = self.cells[place]
        numbers_rows = place == 0 and (not heading(title) or is_about(title, _ROW_NUMBERS))
        if is_about(title, _REMARKS) or (numbers_rows and np.bincount(cells.codes[:, place]).max() == 1):
            return
        what = f"the column {quoted(title)} is not known" if title else f"column {place + 1} has no name"
        hint = f"The columns are {', '.join(known)}. If it has no bearing, remove it or call it note"
        raise bad_line(cells.path, self.line, f"{what}, and it might change the verdict. {hint}")

    def refuse_blank(self, cells: Cells, title: str) -> None:
        cells.refuse(cells.codes[:, self.columns[title]] == 0, lambda _: f"{title} is blank. Write * for any")

    def rows(self, path: Path, text: str, joined: bool = True) -> Cells:
        """The rows. Files that were `joined` repeat their header, which is then left out."""
        least = max(self.columns.values()) + 1
        cells = split_cells(path, text[self.end :], self.line, self.separator, least, len(self.cells))
        if joined and self.end and all(self.cells[place] in cells.texts for place in self.columns.values()):
            repeated = [cells.codes[:, p] == cells.texts.index(self.cells[p]) for p in self.columns.values()]
            return cells.take(~np.logical_and.reduce(repeated))
        return cells

    def refuse_rows_above(self, path: Path, text: str, could_be_row: Callable[[str], bool]) -> None:
        """A sorted sheet may have its header in the middle. What is above it must not pass for a title."""
        for line, _, content in first_lines(text[: self.end]):
            if line < self.line and could_be_row(content):
                what = f"this row is above the header, which is on line {self.line}. Put # before a title"
                raise bad_line(path, line, what)

    def holds_names(self, line: str, places: Sequence[int], is_name: Callable[[str], bool]) -> bool:
        """Whether a line, if it were a row, would have a name in each of these places."""
        cells = split_line(line, self.separator)
        return len(cells) > max(places) and all(is_name(cells[place]) for place in places)


def find_header(path: Path, text: str, headings: Headings, required: Sequence[str]) -> Header | None:
    known = {heading(word): name for name, words in headings.items() for word in (name, *words)}
    for line, offset, content in first_lines(text):
        for separator in SEPARATORS:
            cells = split_line(content, separator)
            names = [known.get(heading(cell)) for cell in cells]
            # A sentence may hold the same words, and tabs may only be there to align.
            stray = (separator == " " and names[:1] == [None]) or (separator == "\t" and "" in cells[1:])
            if stray or not set(required) <= set(names):
                continue
            columns = {name: place for place, name in enumerate(names) if name}
            for place, name in enumerate(names):
                if name and columns[name] != place:
                    both = f"{quoted(cells[place])} and {quoted(cells[columns[name]])}"
                    raise bad_line(path, line, f"the columns {both} both give {name}")
            return Header(line, offset + len(content), separator, cells, columns)
    return None
