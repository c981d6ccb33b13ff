"""Rows of values, as a CSV file for a spreadsheet, a LaTeX table for a paper, or an aligned table for a terminal."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from topocert.formats.output import PathLike, check_writable, writing_text
from topocert.verify.result import printable
from topocert.verify.runtime.errors import InputError

Row = Sequence[object]

_LATEX = str.maketrans(
    {
        **{sign: rf"\{sign}" for sign in "#$%&_{}"},
        # Braces keep these from joining the line break before them.
        **{sign: f"{{{sign}}}" for sign in "[*"},
        "'": r"\textquotesingle{}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


def check_sheet(path: PathLike | None) -> None:
    """Refuse a bad file name before the work, not after it."""
    check_writable(path)
    if path is not None and Path(path).suffix.lower() not in (".csv", ".tex"):
        raise InputError(f"cannot write the table to '{path}': the name must end in .csv or .tex")


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def write_sheet(path: PathLike, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Write the whole file or none of it, in the format that its name gives. None is an empty cell."""
    check_sheet(path)
    with writing_text(path) as file:
        if Path(path).suffix.lower() == ".tex":
            file.writelines(f"{line}\n" for line in _latex(header, list(rows)))
        else:
            writer = csv.writer(file)
            writer.writerow(map(_inert, header))
            writer.writerows(map(_inert, row) for row in rows)


def _latex(header: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
    """A `tabular` that needs no package. Text is aligned to the left, and numbers to the right."""

    def line(row: Iterable[object]) -> str:
        texts = (_cell(value, 3).translate(_LATEX) for value in row)
        cells = (re.sub("-(?=-)", "-{}", text) for text in texts)  # Two hyphens would make a dash.
        return " & ".join(cells) + r" \\"

    columns = "".join("rl"[any(isinstance(row[i], str) for row in rows)] for i in range(len(header)))
    yield from (
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(name.replace("_", " ") for name in header),
    )
    yield from (r"\hline", *map(line, rows), r"\hline", r"\end{tabular}")


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return "-"
    return f"{value:.{decimals}f}" if isinstance(value, float) else printable(str(value))


def text_table(header: Sequence[str], rows: Iterable[Row], decimals: int = 3, left: int = 1) -> list[str]:
    """The lines of a table. The first `left` columns are aligned to the left, and the rest to the right.

    >>> text_table(["name", "cost"], [["ring:8", 0.5]])
    ['name     cost', 'ring:8  0.500']
    """
    cells = [[_cell(value, decimals) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
