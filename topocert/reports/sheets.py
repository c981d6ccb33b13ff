"""Rows of values, as a CSV file for a spreadsheet or as an aligned table for a terminal."""

import csv
from collections.abc import Iterable, Sequence

from topocert.formats.output import PathLike, writing_text
from topocert.verify.result import printable

Row = Sequence[object]


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Write the whole file or none of it. None is an empty cell."""
    with writing_text(path) as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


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
