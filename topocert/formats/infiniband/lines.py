"""The lines of a dump: one by one, or as arrays where there are millions."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from topocert.formats.infiniband.kinds import DumpKind, as_typed, kind_in
from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time, tracked

MAX_TEXT = 2**30
"""Bytes of a file that is read as text. Forwarding tables and path SLs are not."""
BLOCK = 2**19
PADDING = 32
NOT_A_NUMBER = 2**20
BLANK = " \t\r\f\0\ufeff;,"


class FileLine(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, what: str) -> InputError:
        return InputError(f"{self}: {what}")

    def unreadable(self, text: str, wanted: str) -> InputError:
        return self.error(f"'{text.strip():.60}' is not {wanted}. The file is cut short or damaged")

    def pass_over(self, text: str, kind: DumpKind) -> None:
        """Allow a line that is no record, such as a title or a prompt, unless another dump starts there."""
        if (other := kind_in(text)) not in (None, kind):
            raise self.error(f"this file holds both {kind} and {other}. Put each in a file of its own")


def _opened(path: Path) -> TextIO:
    refuse_above(MAX_TEXT, path.stat().st_size, f"{path} has {{}} bytes", "Is it the right file?")
    return path.open(encoding="utf-8-sig", errors="replace")


def text_of(path: Path) -> str:
    with _opened(path) as file:
        return as_typed(file.read())


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    with _opened(path) as file:
        number = 0
        while text := file.read(BLOCK) + file.readline():
            check_time()
            for line in as_typed(text).removesuffix("\n").split("\n"):
                number += 1
                if line := line.strip(BLANK):
                    yield number, line


class Block(NamedTuple):
    """Some whole lines. Padding follows them, so that a short last line can be read as far as any other."""

    path: Path
    data: bytes
    start: Ints
    end: Ints
    first_line: int
    cut: bool
    """Whether the file ends here without a line end."""

    def text(self, row: int) -> str:
        return as_typed(self.data[self.start[row] : self.end[row]].decode(errors="replace")).strip(BLANK)

    def place(self, row: int) -> FileLine:
        return FileLine(self.path, self.first_line + int(row))

    def pairs(self, count: int, at: Ints | None = None) -> NDArray[np.uint16]:
        """The first bytes of each line, or from each given position, as `count` columns of two."""
        windows: NDArray[Any] = np.ndarray(len(self.data) - PADDING, f"V{2 * count}", self.data, strides=(1,))
        return windows[self.start if at is None else at].view("<u2").reshape(-1, count).T


def blocks_of(path: Path) -> Iterator[Block]:
    size, line = path.stat().st_size, 1
    with path.open("rb") as file:
        file.seek(len(codecs.BOM_UTF8) * (file.read(3) == codecs.BOM_UTF8))
        for data in tracked(iter(lambda: file.read(BLOCK), b""), size // BLOCK + 1, f"Reading {path.name}"):
            rest = file.readline(BLOCK)
            if len(rest) == BLOCK:
                raise FileLine(path, line + data.count(b"\n")).error(
                    f"the line has more than {BLOCK:,} bytes"
                )
            if b"\n" not in data:
                data = data.replace(b"\r", b"\n")
            cut = not (rest or data).endswith(b"\n")
            data = b"".join((data, rest, b"\n" * cut, bytes(PADDING)))
            end = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            yield Block(path, data, np.concatenate(([0], end[:-1] + 1)), end, line, cut)
            line += len(end)


def pair_values(values: dict[str, int]) -> NDArray[np.int32]:
    """A table from two bytes, read as one number, to what they mean."""
    table = np.full(2**16, NOT_A_NUMBER, np.int32)
    table[np.frombuffer("".join(values).encode(), "<u2")] = list(values.values())
    return table


def pair(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


_DIGITS = "0123456789abcdefABCDEF"
HEX = pair_values({a + b: int(a + b, 16) for a in _DIGITS for b in _DIGITS})
