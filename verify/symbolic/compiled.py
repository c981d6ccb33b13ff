"""Compile a routing function, unmodified, with numba.

numba wraps at 64 bits and checks no index, so a function is compiled only once it is proved that neither
can matter on this network. Nothing is cached: the cache would miss a change in a function that is called.
"""

import inspect
import math
from collections.abc import Callable
from functools import reduce
from types import CellType, FunctionType
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import overload

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.arguments import arguments_of
from topocert.verify.functions.netlist import Netlist
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.graphs.rows import Rows
from topocert.verify.hop import EJECT, Header, Hop, HopFields, replace
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import EJECTED, MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.symbolic.compiled_gates import compile_netlist
from topocert.verify.symbolic.safety import HEADER_LIMIT, header_length
from topocert.verify.symbolic.spelt_out import spelt_out

_NO_VALUE = -(2**63)
"""Beyond all that a compiled routing computes. As a field of a header it is "keep", and as a channel, "eject"."""


@overload(replace, strict=False)  # type: ignore[untyped-decorator]
def _replace(node: Any, axis: Any, value: Any) -> Any:
    return lambda node, axis, value: tuple_setitem(node, axis + len(node) * (axis < 0), value)


def _as_hop(offer: Any, keep: Any) -> Any:
    """The address, the virtual channel and the header. Only compiled code calls this."""


@overload(_as_hop, strict=False)  # type: ignore[untyped-decorator]
def _typed_as_hop(offer: Any, keep: Any) -> Any:
    if getattr(offer, "instance_class", None) in (Hop, HopFields):
        return lambda offer, keep: (offer[0], offer[1], keep)
    if isinstance(offer, numba.types.BaseTuple) and isinstance(offer[0], numba.types.BaseTuple):
        return lambda offer, keep: offer[0]
    return lambda offer, keep: (offer, 0, keep)


def _stand_ins(address: Any, keep: Header) -> dict[Any, Any]:
    """In a routing with a header, `Hop` and `EJECT` give one type: a triple inside a tuple, which no address is."""

    def hop(next: Any, vc: int = 0, header: Header = keep) -> Any:
        return ((next, vc, header),)

    return {Hop: numba.njit(hop), EJECT: ((address, _NO_VALUE, keep),)}


def _hop(next: Any, vc: int = 0) -> HopFields:
    return HopFields(next, vc)


def _bit_length(number: int) -> int:
    return 64 - int(leading_zeros(np.int64(abs(number))))


def _bit_count(number: int) -> int:
    count, rest = 0, abs(number)
    while rest:
        count, rest = count + 1, rest & rest - 1
    return count


def _isqrt(number: int) -> int:
    root = int(math.sqrt(number))  # Below 2^62, it is out by one at most.
    return root - (root * root > number) + ((root + 1) * (root + 1) <= number)


_NATIVE = {id(int.bit_length): _bit_length, id(int.bit_count): _bit_count, id(math.isqrt): _isqrt}


def _for_numba(value: Any, compiled: dict[Any, Any]) -> Any:
    """A function becomes the same bytecode compiled, with all that it refers to converted in turn."""
    if isinstance(value, bytes):  # arithmetic on its items would be that of uint8
        return np.frombuffer(value, np.uint8).astype(np.int64)
    if (value is Hop or value is EJECT) and value in compiled:
        return compiled[value]
    if id(value) in _NATIVE:
        return numba.njit(_NATIVE[id(value)])
    if type(value) is Netlist:
        return compile_netlist(value)
    if value is Hop:
        value = _hop
    elif not isinstance(value, FunctionType) or value is replace:
        return value
    if value not in compiled:
        used = () if value is _hop else value.__globals__.keys() & value.__code__.co_names
        names = {name: _for_numba(value.__globals__[name], compiled) for name in used}
        cells = tuple(CellType(_for_numba(cell.cell_contents, compiled)) for cell in value.__closure__ or ())
        defaults = tuple(_for_numba(default, compiled) for default in value.__defaults__ or ())
        code = value.__code__  # Some releases of numba mix up keyword-only arguments that come by position.
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        copy = FunctionType(code, value.__globals__ | names, None, defaults or None, cells)
        # Only compiled code calls it, and to make the wrappers takes a third of the time.
        compiled[value] = numba.njit(copy, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return compiled[value]


_EVALUATE = """
def evaluate(node, dst, src, prev, vc, header, start, head, table, fields, hints, met, rows, links, vcs, written):
    count = lanes = repeats = 0
    for row in range(len(node)):
        first, end = start[index(node[row])], start[index(node[row] + 1)]
        for offer in {offers}:
            wanted, lane, new = as_hop(offer, keep)
            hint = index(node[row] << {bits}) + (index({hashed}) >> index(64 - {bits}))
            link = first + hints[hint]
            if link == end or wanted != {other}:
                link, left = first, end - first
                while left > 1:
                    half = left >> 1
                    link += half * (wanted >= {middle})
                    left -= half
                hints[hint] = link - first
                link = link if left and wanted == {other} else {none}
            if count < len(links):
                links[index(count)] = link
                {write}
            if {several}:
                channel = index((lane & {last_vc}) * {places} + max(link - first + 1, 0))
                repeats += met[channel] > row
                met[channel] = row + 1
            if count < len(vcs):
                vcs[index(count)] = lane
            count, lanes = count + 1, lanes | lane
    return count, lanes, repeats
"""
"""A hint is the place of the link that a node last found for an address with the same hash. It is always checked.

`met` has the last row, from 1, to offer each virtual channel of each place. So no repeated hop goes unnoticed.
"""
_GOLDEN = -0x61C8864680B583EB


class CompiledRouting(Routing):
    def __init__(self, plain: FunctionRouting, network: FormulaNetwork) -> None:
        self.name, self.network, self.reads, self._plain = plain.name, network, plain.reads, plain
        function = spelt_out(plain.function.func)
        self._length = header_length(plain) if "header" in plain.reads else None
        self._fields = np.empty((0, 1 if self._length is None else self._length), np.int64)
        """Of each header, by its number. One that the proof of safety does not cover starts with _NO_VALUE."""
        length = network.numbering.length
        self._table = np.array(network.addresses, np.int64).reshape(network.size, -1)
        numbered = length is None and np.array_equal(self._table[:, 0], np.arange(network.size))

        def address(number: str) -> str:
            if length is None:
                return number if numbered else f"table[{number}, 0]"
            return "(" + "".join(f"table[{number}, {axis}], " for axis in range(length)) + ")"

        # Arguments go by position, defaults included, so that numba sees each as a constant.
        keep = _NO_VALUE if self._length is None else (_NO_VALUE,) * self._length
        stand_ins, header, write = {}, "", ""
        if "header" in plain.reads:
            self.headers, stand_ins = plain.headers, _stand_ins(0 if length is None else (0,) * length, keep)
            comma, fields = "," * (self._length is not None), range(self._fields.shape[1])
            header = "(" + "".join(f"fields[index(header[row]), {field}]{comma}" for field in fields) + ")"
            write = "".join(f"written[{field}, count]{comma}" for field in fields) + " = new; "
        scope: dict[str, Any] = {"route": _for_numba(function, stand_ins), "as_hop": _as_hop, "keep": keep}
        scope["index"] = np.uint64  # spares numba its test for a negative index
        arguments = []
        for place, (name, parameter) in enumerate((arguments_of(plain.function) or {}).items()):
            if name in plain.arguments:
                arguments.append({"vc": "vc[row]", "header": header}.get(name) or address(f"{name}[row]"))
            else:
                scope[f"constant_{place}"] = _for_numba(parameter.default, {})
                arguments.append(f"constant_{place}")
        self._several = inspect.isgeneratorfunction(function)
        call = f"route({', '.join(arguments)})"
        offers = call if self._several else f"({call},)"
        self._room, self._with_vcs = 1, False
        """The most hops that states have offered on average, and whether any was not on channel 0."""
        degree = network.links.degree
        bits = int(degree.mean()).bit_length() + 2
        self._hints = np.zeros(network.size << bits, np.min_scalar_type(degree.max()))
        self._places = int(degree.max()) + 1
        """Of a link among those of its node, with one for a hop over no link."""
        parts = ["wanted"] if length is None else [f"wanted[{axis}]" for axis in range(length)]
        exec(
            _EVALUATE.format(
                offers=offers,
                middle=address("head[index(link + half)]"),
                other=address("head[index(link)]"),
                none=NONE,
                bits=bits,
                several=self._several,
                places=self._places,
                last_vc=MAX_VCS - 1,
                hashed=reduce(lambda hashed, part: f"({hashed} + {part}) * {_GOLDEN}", parts, "0"),
                write=write + "rows[index(count)] = row" * self._several,
            ),
            scope,
        )
        column, matrix = numba.int64[::1], numba.int64[:, ::1]
        head, hints = numba.typeof(np.ascontiguousarray(network.links.narrow_head)), numba.typeof(self._hints)
        signature = (*[column] * 7, head, matrix, matrix, hints, *[column] * 4, matrix)
        to_machine_code = numba.njit(signature, nogil=True, no_cfunc_wrapper=True)
        self._evaluate: Callable[..., tuple[int, ...]] = to_machine_code(scope["evaluate"])

    def offers(self, states: States) -> Offers:
        links, node = self.network.links, states.node
        prev = node if states.via is None else links.previous(node, states.via)
        columns = [
            node if c is None else c for c in (node, states.dst, states.src, prev, states.vc, states.header)
        ]
        fields = self._fields if states.header is None else self._fields_so_far()
        if states.header is not None and (fields[:, 0] == _NO_VALUE).take(states.header).any():
            return self._plain.offers(states)
        arrays = [*map(np.ascontiguousarray, (*columns, links.start, links.narrow_head)), self._table, fields]
        while True:
            room, with_vcs = len(node) * self._room, self._with_vcs
            rows, link, vc = (
                np.empty(room * is_needed, np.int64) for is_needed in (self._several, 1, with_vcs)
            )
            written = np.empty((0 if states.header is None else fields.shape[1], room), np.int64)
            met = np.zeros(self._places * MAX_VCS * self._several, np.int64)
            count, lanes, repeats = self._evaluate(*arrays, self._hints, met, rows, link, vc, written)
            if count <= room and (with_vcs or not lanes):
                break
            self._room = max(self._room, count // len(node) + self._several)
            self._with_vcs |= bool(lanes)
        rows, link, vc = rows[:count], link[:count], vc[:count]
        offers = Offers(rows if self._several else None, link, vc if lanes else None)
        if states.header is not None:
            if lanes < 0:
                ejects = np.flatnonzero(vc == _NO_VALUE)
                link[ejects], vc[ejects] = EJECTED, 0
                lanes = np.bitwise_or.reduce(vc)
            offers = offers._replace(
                header=self._numbered(written[:, :count], states.header[offers.rows], fields)
            )
        if not 0 <= lanes < MAX_VCS:
            return self._plain.offers(states)  # which says what is wrong
        return offers.each_once() if repeats else offers

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        return self._plain.first_headers(source, dst)

    def _fields_so_far(self) -> Ints:
        fields = self._fields

        def row(header: Header) -> tuple[int, ...]:
            parts, length = (header, len(header)) if isinstance(header, tuple) else ((header,), None)
            is_covered = length == self._length and max(map(abs, parts)) <= HEADER_LIMIT
            return parts if is_covered else (_NO_VALUE,) * fields.shape[1]

        if fresh := self.headers.values[len(fields) :]:
            self._fields = fields = np.vstack((fields, list(map(row, fresh))))
        return fields

    def _numbered(self, written: Ints, header: Ints, fields: Ints) -> Ints:
        """The header after each hop, from the fields that it writes and the header before it."""
        changed = np.zeros(len(header), bool)
        for new, old in zip(written, fields.T, strict=True):
            changed |= new != old.take(header)
        if len(hops := np.flatnonzero(changed & (written[0] != _NO_VALUE))):
            kind = firsts = np.zeros_like(hops)
            for field in written[:, hops]:
                kind, firsts = Rows().assign(kind * len(hops) + np.unique(field, return_inverse=True)[1])
            values = [
                row[0] if self._length is None else tuple(row) for row in written.T[hops[firsts]].tolist()
            ]
            header[hops] = self.headers.numbers(values)[kind]
        return header


def compile_routing(routing: FunctionRouting, network: FormulaNetwork) -> Routing | None:
    """None if numba cannot compile the function, as when one branch gives a Hop and another an address."""
    try:
        return CompiledRouting(routing, network)
    except OutOfTime:
        raise
    except Exception:  # On some bytecode numba fails an assertion of its own.
        return None
