"""The names of nodes as they stand in files."""

import itertools
import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np

from topocert.formats.addresses import find_address, load_address, other_reading
from topocert.formats.cells import Cells
from topocert.formats.text import quoted
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Address, FormulaNetwork, Network, is_integer, plain, show
from topocert.verify.placement import number_type
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked

# What a spreadsheet would run, or a reader take for a wildcard, a comment or padding.
_NEEDS_APOSTROPHE = re.compile(r"[-=+@'#%/*\s]|\Z|.*\s\Z", re.DOTALL)
_NEEDS_QUOTES = re.compile('[,"#\r\n]')
_FLOAT = re.compile(r"-?\d+(?:\.0+|(?:\.\d+)?[eE][-+]\d+)")
_ROUNDED = re.compile(r"\d\.\d{1,5}E\+[1-9]\d")
"""A spreadsheet keeps only the first digits of a long number."""
_NEGATIVE = re.compile(r"-[0-9]+")


def written(address: Address) -> str:
    """An address as one word: 45, 3,1 or a name."""
    if type(address) in (int, str):
        return str(address)
    if isinstance(address, tuple) and all(map(is_integer, address)):
        return ",".join(map(str, address))
    return show(address)


def as_json(address: Address) -> str:
    return str(address) if type(address) is int else json.dumps(plain(address))


def as_address(value: object, depth: int = 8) -> Address:
    """A value from JSON, with tuples for lists and integers for whole numbers. What names nothing is None."""
    if isinstance(value, list) and depth:
        return tuple(as_address(part, depth - 1) for part in value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if type(value) in (int, str) else None


def plainly(text: str) -> str:
    """3 for the 3.0 or 3.0e+00 that a spreadsheet or numpy has made of it. Other text stays."""
    if (
        _FLOAT.fullmatch(text)
        and not _ROUNDED.fullmatch(text)
        and (whole := as_address(float(text))) is not None
    ):
        return str(whole)
    return text


def cell(address: Address) -> str:
    """An address as a cell. An apostrophe in front marks text, as in a spreadsheet."""
    if type(address) is int:
        return str(address)
    text = written(address)
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) and not _NEGATIVE.fullmatch(text) else text


def csv_cell(address: Address) -> str:
    """An address as it stands between commas, quoted where it must be."""
    text = cell(address)
    return in_quotes(text) if _NEEDS_QUOTES.search(text) else text


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def uncell(text: str) -> str:
    """The name in a cell, without its padding or the apostrophe that `cell` put in front."""
    return text[1:] if text[:1] == "'" and _NEEDS_APOSTROPHE.match(text[1:]) else text.strip()


def distinct_names(network: Network, spell: Callable[[Address], str] = written) -> list[str]:
    names = list(map(spell, network.addresses))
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
        found = find_address(network, plainly(name))
        return NONE if found is None or other_reading(network, name) else network.number(found)

    def at_coordinates(self, coordinates: Ints) -> Ints:
        """For each row, the node with that address, where a formula can find them all at once. Else NONE."""
        network, length = self.network, coordinates.shape[1]
        if not isinstance(network, FormulaNetwork) or not network.on_arrays:
            return np.full(len(coordinates), NONE)
        numbering = network.numbering
        if length != (numbering.length or 1):
            return np.full(len(coordinates), NONE)
        numbers = numbering.number(tuple(coordinates.T) if numbering.length else coordinates[:, 0])
        # What is no address may give any number, but that number does not lead back to it.
        numbers = numbers.clip(0, network.size - 1)
        again = np.reshape(numbering.address(numbers), (length, -1))
        return np.where((again == coordinates.T).all(axis=0), numbers, NONE)

    def numbers(self, texts: list[str]) -> Ints:
        """`number` for each text. Those that are written as topocert writes them are found together."""
        numbers: Ints = np.full(len(texts), NONE, number_type(self.network))
        if isinstance(self.network, FormulaNetwork):
            length = self.network.numbering.length or 1
            pattern = re.compile(",".join(["(?!0[0-9])[0-9]{1,18}"] * length))
            usual = list(map(bool, map(pattern.fullmatch, texts)))
            coordinates = np.fromstring(",".join(itertools.compress(texts, usual)), np.int64, sep=",")
            numbers[np.array(usual, bool)] = self.at_coordinates(coordinates.reshape(-1, length))
        else:
            numbers[:] = [self._exact.get(uncell(text), NONE) if text else NONE for text in texts]
        rest = np.flatnonzero(numbers == NONE)
        numbers[rest] = [self.number(texts[place]) for place in tracked(rest, len(rest), "Finding nodes")]
        return numbers

    def __call__(self, text: str) -> bool:
        return self.number(text) != NONE

    def contain_any(self, letters: str) -> bool:
        return not isinstance(self.network, FormulaNetwork) and not set(letters).isdisjoint(
            "".join(self._exact)
        )

    def complaint(self, text: str) -> str:
        if plainly(text.strip()) != text.strip() and (other := other_reading(self.network, text.strip())):
            return f"{quoted(text)} could be {plainly(text.strip())}, or be in {other}."
        try:
            load_address(self.network, text.strip()[:200])
        except InputError as error:
            return str(error)
        return f"{quoted(text)} could be more than one node of {self.network.name}"

    def column(self, cells: Cells, column: int, title: str, wildcard: int | None = None) -> Ints:
        """The node in each row. A blank or * gives `wildcard`, if there is one."""

        def numbers_or_wildcards(texts: list[str]) -> Ints:
            numbers = self.numbers(texts)
            if wildcard is not None:
                numbers[[place for place, text in enumerate(texts) if text.strip() in ("", "*")]] = wildcard
            return numbers

        def complaint(row: int) -> str:
            text = cells.text(row, column)
            return f"in the column {title}, {self.complaint(text)}" if text else f"{title} is blank"

        numbers = cells.read_together(column, numbers_or_wildcards)
        cells.refuse(numbers == NONE, complaint)
        return numbers
