"""Combinational logic, as a function that a user's code can call.

A *signal* is a number: 0 is the constant false, the bits of the inputs follow, and then the gates. A *literal* is twice
a signal, plus 1 if it is negated. Each gate is the AND of two literals of earlier signals.

A pass over the gates works on 64-bit words, so it answers a *page* of 64 inputs that differ in six bits.
Pages are kept.
"""

import operator
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.jit import HotLoop

_PAGE_BITS = 6
_KEPT_BYTES = 2**26


def run_gates(words: Any, left: Any, right: Any) -> None:
    """Fill in the words of the gates, which come last, from those of the inputs."""
    first = len(words) - len(left)
    for gate in range(len(left)):
        a, b = left[gate], right[gate]
        words[first + gate] = (words[a >> 1] ^ -(a & 1)) & (words[b >> 1] ^ -(b & 1))


_run_gates = HotLoop(run_gates)


class Outputs:
    """Each output port is an attribute. It is no named tuple, whose fields Python would write into source code."""

    def __init__(self, ports: dict[str, Any]) -> None:
        self.__dict__ = ports

    def __getattr__(self, name: str) -> int:
        raise AttributeError(f"the netlist has no output {name!r}. It has {_listed(vars(self))}")

    def __eq__(self, other: object) -> bool:
        return type(other) is Outputs and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Outputs({', '.join(f'{name}={value}' for name, value in vars(self).items())})"


class Netlist:
    """Call it with an integer for each input port, by name. An input is cut to its port's width.

    `inputs` gives the width of each port, in the order of their signals. `outputs` gives the literals of each port,
    and `gates` the two of each gate. Within a port, the lowest bit comes first.
    """

    def __init__(
        self,
        file: str,
        digest: str,
        inputs: Mapping[str, int],
        outputs: Mapping[str, Sequence[int]],
        gates: NDArray[np.int64],
    ) -> None:
        self.file, self.digest, self.inputs, self.outputs, self.gates = file, digest, inputs, outputs, gates
        self.input_bits = sum(inputs.values())
        self._left, self._right = np.ascontiguousarray(gates.T)
        self._results = np.array([*chain.from_iterable(outputs.values())], np.int64)
        signals = 1 + self.input_bits + np.arange(len(gates) + 1)
        # numba checks no index.
        assert (gates >> 1 < signals[:-1, None]).all() and (self._results >> 1 < signals[-1]).all()
        self._input_fields = _fields(inputs)
        self._output_fields = _fields({name: len(bits) for name, bits in outputs.items()})
        self._row_bytes = (len(self._results) + 7) // 8
        self._varied = self._bits_to_vary()
        self._varied_mask = sum(1 << bit for bit in self._varied)
        rows = np.arange(2**_PAGE_BITS)
        patterns = (rows >> np.arange(len(self._varied))[:, None] & 1).astype(np.uint8)
        self._patterns = np.packbits(patterns, axis=1, bitorder="little").view("<i8").ravel()
        self._rows = {
            sum((row >> place & 1) << bit for place, bit in enumerate(self._varied)): row
            for row in range(2 ** len(self._varied))
        }
        self._pages: dict[int, bytes] = {}

    def _bits_to_vary(self) -> list[int]:
        """The lowest bits of each port that gates read, since those are likely to take all their values."""
        read = set((self.gates[self.gates >> 1 <= self.input_bits] >> 1).tolist())
        ports = (
            [bit for bit in range(shift, shift + mask.bit_length()) if bit + 1 in read]
            for _, shift, mask in self._input_fields
        )
        return [bit for bit in chain.from_iterable(zip_longest(*ports)) if bit is not None][:_PAGE_BITS]

    def __repr__(self) -> str:
        return f"netlist({self.file!r}, sha256={self.digest[:16]})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Netlist, (self.file, self.digest, self.inputs, self.outputs, self.gates)

    def check_call(self, positional: Sequence[object], ports: Mapping[str, object]) -> None:
        if positional:
            raise InputError(f"{self.file} takes its inputs by name: {_listed(self.inputs)}")
        if unknown := [name for name in ports if name not in self.inputs]:
            raise InputError(f"{self.file} has no input {_listed(unknown)}. It has {_listed(self.inputs)}")
        if missing := [name for name in self.inputs if name not in ports]:
            raise InputError(f"{self.file} needs a value for its input {_listed(missing)}")

    def __call__(self, /, *positional: object, **ports: int) -> Outputs:
        if positional or ports.keys() != self.inputs.keys():
            self.check_call(positional, ports)
        given = 0
        try:
            for name, shift, mask in self._input_fields:
                given |= (operator.index(ports[name]) & mask) << shift
        except TypeError:
            raise InputError(
                f"the input {name!r} of {self.file} takes an integer, not {ports[name]!r:.40}"
            ) from None
        varied = given & self._varied_mask
        page = self._pages.get(given ^ varied) or self._page(given ^ varied)
        start = self._rows[varied] * self._row_bytes
        bits = int.from_bytes(page[start : start + self._row_bytes], "little")
        return Outputs({name: bits >> shift & mask for name, shift, mask in self._output_fields})

    def _page(self, fixed: int) -> bytes:
        """A row of output bits for each value of the varied bits, when the other input bits are these."""
        count = self.input_bits
        bits = np.frombuffer(fixed.to_bytes((count + 7) // 8, "little"), np.uint8)
        words = np.zeros(1 + count + len(self.gates), np.int64)
        inputs = words[1 : 1 + count]
        inputs -= np.unpackbits(bits, count=count, bitorder="little")
        inputs[self._varied] = self._patterns
        _run_gates(words, self._left, self._right)
        results = (words[self._results >> 1] ^ -(self._results & 1)).astype("<i8")
        columns = np.unpackbits(results.view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")
        page = np.packbits(columns.T, axis=1, bitorder="little").tobytes()
        if len(self._pages) * (len(page) + len(bits) + 150) > _KEPT_BYTES:
            self._pages.clear()
        self._pages[fixed] = page
        return page


def _fields(widths: Mapping[str, int]) -> list[tuple[str, int, int]]:
    """The name, shift and mask of each port, when all are packed into one integer."""
    shifts = accumulate(widths.values(), initial=0)
    return [
        (name, shift, (1 << width) - 1) for (name, width), shift in zip(widths.items(), shifts, strict=False)
    ]


def _listed(names: Collection[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in [*names][:20]) + ", …" * (len(names) > 20) or "none"
