"""AIGER, text or binary: a circuit of AND gates and inverters, as Yosys's `write_aiger -symbols` writes it.

It follows Biere's "The AIGER And-Inverter Graph (AIG) Format", and knows the longer header of version 1.9.
"""

import codecs
import hashlib
import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from topocert.formats.text import bad_line, counted, quoted
from topocert.verify.functions.netlist import Netlist
from topocert.verify.runtime.errors import InputError, refuse_above

MAX_BYTES = 2**26
MAX_GATES = 2**20
MAX_PORT_BITS = 2**14

_PROPERTIES = ("bad-state properties", "invariant constraints", "justice properties", "fairness constraints")
_SYMBOL = re.compile(r"([io])([0-9]{1,18})\s+(.+)")
_BIT = re.compile(r"(.+)\[(-?[0-9]{1,18})\]")
_DELTA = re.compile(rb"[\x80-\xff]{0,8}[\x00-\x7f]")

Gates = dict[int, tuple[int, int]]
"""The two literals of each gate, by its variable."""


def read_netlist(path: Path, data: bytes) -> Netlist:
    reader = _Reader(path, data)
    is_binary, input_count, output_count, gate_count = reader.header()
    inputs = [*range(1, input_count + 1)] if is_binary else [reader.input() for _ in range(input_count)]
    outputs = [reader.literals(1, "an output")[0] for _ in range(output_count)]
    gates = reader.binary_gates(input_count, gate_count) if is_binary else reader.text_gates(gate_count)
    names = reader.symbols({"i": input_count, "o": output_count})
    input_ports, output_ports = _ports(path, "input", names["i"]), _ports(path, "output", names["o"])
    if both := [name for name in input_ports if name in output_ports]:
        raise InputError(
            f"{path}: {quoted(both[0])} is an inout port, which is not plain combinational logic"
        )

    signals = {0: 0}
    for places in input_ports.values():
        for place in places:
            signals[inputs[place]] = len(signals)
    ordered = _in_order(path, gates, signals)

    def renumbered(literal: int) -> int:
        if literal >> 1 not in signals:
            raise _undefined(path, literal >> 1)
        return 2 * signals[literal >> 1] + (literal & 1)

    return Netlist(
        path.name,
        hashlib.sha256(data).hexdigest(),
        {name: len(places) for name, places in input_ports.items()},
        {
            name: tuple(renumbered(outputs[place]) for place in places)
            for name, places in output_ports.items()
        },
        np.array([renumbered(literal) for gate in ordered for literal in gates[gate]], np.int64).reshape(
            -1, 2
        ),
    )


class _Reader:
    """The parts of the file, in their order."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path, self._data = path, data.removeprefix(codecs.BOM_UTF8)
        self._file = io.BytesIO(self._data)
        self._lines = self._filled_lines()
        self._largest = 0
        self._defined = {0}

    def _filled_lines(self) -> Iterator[bytes]:
        for line in self._file:
            if not line.isspace():
                yield line

    def _bad(self, what: str) -> InputError:
        return bad_line(self._path, self._data.count(b"\n", 0, max(self._file.tell() - 1, 0)) + 1, what)

    def _unexpected(self, line: bytes, wanted: str) -> InputError:
        shown = quoted(repr(line.strip()[:80])[2:-1])
        return self._bad(f"expected {wanted}, but {f'found {shown}' if line else 'the file ends'}")

    def header(self) -> tuple[bool, int, int, int]:
        """Whether the file is binary, and its numbers of inputs, outputs and gates."""
        line = next(self._lines, b"")
        if not re.fullmatch(rb"\s*a[ai]g(\s+[0-9]{1,18}){5,9}\s*", line):
            raise self._unexpected(line, "an AIGER header, 'aag' or 'aig' and five numbers")
        kind, *numbers = line.split()
        self._largest, inputs, latches, outputs, gates, *properties = map(int, numbers)
        if latches:
            raise InputError(
                f"{self._path} has latches (flip-flops), {latches:,} in all, and only combinational logic is read. "
                "Give Yosys the module that computes the route, without its registers"
            )
        for count, name in zip(properties, _PROPERTIES, strict=False):
            if count:
                raise InputError(
                    f"{self._path} has {name}, and only combinational logic is read. "
                    "Yosys's `chformal -remove` drops assertions and assumptions"
                )
        advice = "Give Yosys only the module that computes the route."
        refuse_above(MAX_GATES, gates, f"{self._path} has {{}} gates", advice)
        refuse_above(MAX_PORT_BITS, inputs + outputs, f"{self._path} has {{}} bits in its ports", advice)
        if not outputs:
            raise self._bad("the netlist has no output")
        if kind == b"aig" and self._largest != inputs + gates:
            raise self._bad("in a binary file, the first number must be the sum of the inputs and the gates")
        return kind == b"aig", inputs, outputs, gates

    def literals(self, count: int, what: str) -> list[int]:
        line = next(self._lines, b"")
        words = line.split(None, count)
        if len(words) != count or not all(word.isdigit() and len(word) < 20 for word in words):
            raise self._unexpected(line, f"{what}, which is {counted(count, 'number')}")
        literals = [*map(int, words)]
        if max(literals) >> 1 > self._largest:
            raise self._bad(f"the literal {max(literals)} is larger than the header allows")
        return literals

    def _define(self, literal: int) -> int:
        if literal & 1 or literal >> 1 in self._defined:
            raise self._bad(f"the literal {literal} cannot be defined here: it is odd, 0, or defined already")
        self._defined.add(literal >> 1)
        return literal >> 1

    def input(self) -> int:
        return self._define(*self.literals(1, "an input"))

    def text_gates(self, count: int) -> Gates:
        rows = (self.literals(3, "a gate") for _ in range(count))
        return {self._define(gate): (left, right) for gate, left, right in rows}

    def binary_gates(self, inputs: int, count: int) -> Gates:
        """Each literal is given by how far it lies below the one before, in groups of seven bits."""
        gates, place = {}, self._file.tell()
        for gate in range(inputs + 1, inputs + count + 1):
            literals = [2 * gate]
            while len(literals) < 3 and (delta := _DELTA.match(self._data, place)):
                literals.append(literals[-1] - sum((byte & 127) << 7 * i for i, byte in enumerate(delta[0])))
                place = delta.end()
            if len(literals) < 3 or literals[2] < 0:
                raise InputError(
                    f"{self._path} is cut short or damaged, at gate {gate - inputs:,} of {count:,}"
                )
            gates[gate] = literals[1], literals[2]
        self._file.seek(place)
        return gates

    def symbols(self, counts: dict[str, int]) -> dict[str, list[list[str]]]:
        """The names of each input and output. Yosys puts all the names of one on a line, with spaces between."""
        names: dict[str, list[list[str]]] = {kind: [[] for _ in range(n)] for kind, n in counts.items()}
        for line in self._lines:
            if line.strip() == b"c":  # The rest is a comment.
                break
            found = _SYMBOL.fullmatch(line.decode(errors="backslashreplace").strip())
            if not found or not "".join(words := found[3].split()).isprintable():
                raise self._unexpected(line, "the name of an input or output, such as 'i0 x[0]'")
            if not line.endswith(b"\n"):
                raise self._bad("the last name has no line break after it, so the file may be cut short")
            kind, place = found[1], int(found[2])
            if place >= counts[kind]:
                raise self._bad(f"there is no {kind}{place}, by the header")
            if names[kind][place] or (kind == "i" and len(words) > 1):
                raise self._bad(f"{kind}{place} is named twice")
            names[kind][place] = words
        return names


def _ports(path: Path, kind: str, names: list[list[str]]) -> dict[str, list[int]]:
    """For each port, the places of its bits among the inputs or the outputs, from the lowest bit."""
    refuse_above(MAX_PORT_BITS, sum(map(len, names)), f"{path} names {{}} {kind} bits", "")
    bits: dict[str, dict[int | None, int]] = {}
    for place, symbols in enumerate(names):
        if not symbols:
            cause = "Write the file with `write_aiger -symbols`"
            if kind == "input" and any(names):
                cause = "Yosys makes such an input of a wire that nothing drives, and warns of it"
            raise InputError(f"{path}: {kind} {place} has no name. {cause}")
        for symbol in symbols:
            found = _BIT.fullmatch(symbol)
            port, bit = (found[1], int(found[2])) if found else (symbol, None)
            if bit in bits.setdefault(port, {}):
                raise InputError(f"{path}: two {kind}s are named {quoted(symbol)}")
            bits[port][bit] = place
    for port, places in bits.items():
        if places.keys() not in ({None}, set(range(len(places)))):
            raise InputError(
                f"{path}: the bits of the {kind} {quoted(port)} are not numbered 0, 1, 2 and so on"
            )
    return {
        port: [places[bit] for bit in sorted(places, key=lambda bit: bit or 0)]
        for port, places in bits.items()
    }


def _in_order(path: Path, gates: Gates, signals: dict[int, int]) -> list[int]:
    """The gates, each after those that it reads. They join `signals`, which numbers the variables in that order."""
    ordered, entered, stack = [], set(), [*reversed(gates)]
    while stack:
        gate = stack[-1]
        if gate in signals:
            stack.pop()
        elif gate not in gates:
            raise _undefined(path, gate)
        elif not (waiting := [literal >> 1 for literal in gates[gate] if literal >> 1 not in signals]):
            signals[gate] = len(signals)
            ordered.append(gate)
        elif gate in entered:
            raise InputError(f"{path} has a combinational loop, through the gate {2 * gate}")
        else:
            entered.add(gate)
            stack += waiting
    return ordered


def _undefined(path: Path, variable: int) -> InputError:
    return InputError(f"{path} uses the literal {2 * variable}, which no input or gate defines")
