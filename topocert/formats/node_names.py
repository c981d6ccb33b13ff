"""The names of nodes as they stand in files."""

import itertools
import re
from collections.abc import Sequence
from functools import cached_property
from unicodedata import normalize

from topocert.formats.cells import Cells
from topocert.formats.text import quoted
from topocert.names import find_address, load_address
from topocert.verify.errors import InputError
from topocert.verify.links import NONE, Ints
from topocert.verify.network import Address, FormulaNetwork, Network, is_integer, show
from topocert.verify.placement import number_type

# What a spreadsheet would run, or a reader take for a wildcard, a comment or padding.
_NEEDS_APOSTROPHE = re.compile(r"[-=+@'#%/*\s]|\Z|.*\s\Z", re.DOTALL)
_FLOAT = re.compile(r"-?\d+(?:\.0+|(?:\.\d+)?[eE][-+]\d+)")
_NEGATIVE = re.compile(r"-[0-9]+")


def written(address: Address) -> str:
    """An address as one word: 45, 3,1 or a name."""
    if isinstance(address, tuple) and all(map(is_integer, address)):
        return ",".join(map(str, address))
    return show(address)


def as_address(value: object, depth: int = 8) -> Address:
    """A value from JSON, with tuples for lists and integers for whole numbers. What names nothing is None."""
    if isinstance(value, list) and depth:
        return tuple(as_address(part, depth - 1) for part in value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if type(value) in (int, str) else None


def plainly(text: str) -> str:
    """3 for the 3.0 or 3.0e+00 that a spreadsheet or numpy has made of it. Other text stays."""
    if _FLOAT.fullmatch(text) and (whole := as_address(float(text))) is not None:
        return str(whole)
    return text


def cell(address: Address) -> str:
    """An address as a cell. An apostrophe in front marks text, as in a spreadsheet."""
    text = written(address)
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) and not _NEGATIVE.fullmatch(text) else text


def uncell(text: str) -> str:
    return text[1:] if text[:1] == "'" and _NEEDS_APOSTROPHE.match(text[1:]) else text.strip()


def require_distinct(network: Network, names: Sequence[str]) -> Sequence[str]:
    if len(set(names)) < len(names):
        ordered = sorted(names)
        twice = next(name for name, after in itertools.pairwise(ordered) if name == after)
        raise InputError(f"two nodes of {network.name} would both be written as {quoted(twice)}")
    return names


def _loosely(text: str) -> str:
    return re.sub(r"\s*,\s*", ",", " ".join(normalize("NFKC", text).split()).strip("()[] ")).casefold()


class NodeNames:
    """Finds nodes by their names: exactly if it can, and else whatever the case, spaces and brackets."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def _table(self, names: Sequence[str]) -> dict[str, int]:
        table = dict(zip(names, range(len(names)), strict=True))
        if len(table) < len(names):
            table |= {name: NONE for number, name in enumerate(names) if table[name] != number}
        return table

    @cached_property
    def _exact(self) -> dict[str, int]:
        return self._table(list(map(written, self.network.addresses)))

    @cached_property
    def _loose(self) -> dict[str, int]:
        return self._table([_loosely(written(address)) for address in self.network.addresses])

    def number(self, text: str) -> int:
        """NONE if no node has the name, or several have."""
        if not text:
            return NONE
        network, name = self.network, uncell(text)
        if not isinstance(network, FormulaNetwork):
            if (number := self._exact.get(name, self._exact.get(text))) is not None:
                return number
            if (number := self._loose.get(_loosely(name))) is not None:
                return number
        elif len(name) < 4000 and name.replace(",", "").isdecimal() and "" not in (parts := name.split(",")):
            address = tuple(map(int, parts)) if network.numbering.length or parts[1:] else int(name)
            return network.number(address) if address in network else NONE
        found = find_address(network, plainly(name))
        return NONE if found is None else network.number(found)

    def __call__(self, text: str) -> bool:
        return self.number(text) != NONE

    def complaint(self, text: str) -> str:
        try:
            load_address(self.network, text.strip()[:200])
        except InputError as error:
            return str(error)
        return f"{quoted(text)} could be more than one node of {self.network.name}"

    def column(self, cells: Cells, column: int, title: str, wildcard: int | None = None) -> Ints:
        """The node in each row. A blank or * gives `wildcard`, if there is one."""

        def number(text: str) -> int:
            return wildcard if wildcard is not None and text.strip() in ("", "*") else self.number(text)

        def complaint(row: int) -> str:
            text = cells.text(row, column)
            return f"in the column {title}, {self.complaint(text)}" if text else f"{title} is blank"

        numbers = cells.read(column, number, number_type(self.network))
        cells.refuse(numbers == NONE, complaint)
        return numbers
