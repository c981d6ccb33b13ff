"""The measures of several networks as one table, for a terminal or a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from topocert.formats.output import PathLike
from topocert.reports.sheets import text_table, write_sheet

TITLES = {
    "nodes": "nodes",
    "links": "links",
    "max_degree": "degree",
    "diameter": "diameter",
    "cost": "cost",
    "cost_ratio": "cost ratio",
}
"""The measures that a terminal always shows, by their keys in `facts`."""
KEYS = ("nodes", "links", "min_degree", "max_degree", "diameter", "cost", "cost_ratio")

Measured = Mapping[str, Any]
"""The facts of one network, with its name under "network" and, in a range, its size under "parameters"."""


def _table(rows: Sequence[Measured], keys: Mapping[str, str]) -> tuple[list[str], list[list[Any]]]:
    names = list(dict.fromkeys(name for row in rows for name in row.get("parameters", ())))
    cells = [
        [row["network"], *map(row.get("parameters", {}).get, names), *map(row.get, keys)] for row in rows
    ]
    return ["network", *names, *keys.values()], cells


def measure_lines(rows: Sequence[Measured], more: Sequence[str] = ()) -> list[str]:
    """The table as text, with columns for `more` facts."""
    lines = text_table(*_table(rows, TITLES | {key: key.replace("_", " ") for key in more}))
    return lines + [f"{row['network']} is not connected." for row in rows if row["diameter"] is None]


def write_measures(path: PathLike, rows: Sequence[Measured], more: Sequence[str] = ()) -> None:
    write_sheet(path, *_table(rows, {key: key for key in (*KEYS, *more)}))
