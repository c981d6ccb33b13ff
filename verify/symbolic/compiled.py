"""Compile a routing function with numba, inside a loop over states.

numba wraps at 64 bits and checks no index, so a function is compiled only once it is proved that neither
can matter on this network. Nothing is cached: the cache would miss a change in a function that is called.
"""

import inspect
from collections.abc import Callable
from functools import reduce
from typing import Any

import numba
import numpy as np

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.arguments import arguments_of
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.graphs.rows import Rows
from topocert.verify.hop import Header
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import EJECTED, MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.symbolic.for_numba import NO_VALUE, as_hop, for_numba, stand_ins
from topocert.verify.symbolic.safety import HEADER_LIMIT, header_length
from topocert.verify.symbolic.spelt_out import spelt_out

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
        """Of each header, by its number. One that the proof of safety does not cover starts with NO_VALUE."""
        length = network.numbering.length
        self._table = np.array(network.addresses, np.int64).reshape(network.size, -1)
        numbered = length is None and np.array_equal(self._table[:, 0], np.arange(network.size))

        def address(number: str) -> str:
            if length is None:
                return number if numbered else f"table[{number}, 0]"
            return "(" + "".join(f"table[{number}, {axis}], " for axis in range(length)) + ")"

        # Arguments go by position, defaults included, so that numba sees each as a constant.
        keep = NO_VALUE if self._length is None else (NO_VALUE,) * self._length
        given, header, write = {}, "", ""
        if "header" in plain.reads:
            self.headers, given = plain.headers, stand_ins(0 if length is None else (0,) * length, keep)
            comma, fields = "," * (self._length is not None), range(self._fields.shape[1])
            header = "(" + "".join(f"fields[index(header[row]), {field}]{comma}" for field in fields) + ")"
            write = "".join(f"written[{field}, count]{comma}" for field in fields) + " = new; "
        scope: dict[str, Any] = {"route": for_numba(function, given), "as_hop": as_hop, "keep": keep}
        scope["index"] = np.uint64  # spares numba its test for a negative index
        arguments = []
        for place, (name, parameter) in enumerate((arguments_of(plain.function) or {}).items()):
            if name in plain.arguments:
                arguments.append({"vc": "vc[row]", "header": header}.get(name) or address(f"{name}[row]"))
            else:
                scope[f"constant_{place}"] = for_numba(parameter.default, {})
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
        if states.header is not None and (fields[:, 0] == NO_VALUE).take(states.header).any():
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
                ejects = np.flatnonzero(vc == NO_VALUE)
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
            return parts if is_covered else (NO_VALUE,) * fields.shape[1]

        if fresh := self.headers.values[len(fields) :]:
            self._fields = fields = np.vstack((fields, list(map(row, fresh))))
        return fields

    def _numbered(self, written: Ints, header: Ints, fields: Ints) -> Ints:
        """The header after each hop, from the fields that it writes and the header before it."""
        changed = np.zeros(len(header), bool)
        for new, old in zip(written, fields.T, strict=True):
            changed |= new != old.take(header)
        if len(hops := np.flatnonzero(changed & (written[0] != NO_VALUE))):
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
