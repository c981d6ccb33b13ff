"""Compile a routing function, unmodified, with numba.

numba wraps at 64 bits and checks no index, so a function is compiled only once it is proved that neither
can matter on this network. Nothing is cached: the cache would miss a change in a function that is called.
"""

import inspect
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import overload

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.arguments import arguments_of
from topocert.verify.graphs.links import NONE
from topocert.verify.hop import Hop, HopFields, replace
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.limits import OutOfTime


@overload(replace, strict=False)  # type: ignore[untyped-decorator]
def _replace(node: Any, axis: Any, value: Any) -> Any:
    return lambda node, axis, value: tuple_setitem(node, axis + len(node) * (axis < 0), value)


def _as_hop(offer: Any) -> Any:
    """Only compiled code calls this."""


@overload(_as_hop, strict=False)  # type: ignore[untyped-decorator]
def _typed_as_hop(offer: Any) -> Any:
    if getattr(offer, "instance_class", None) in (Hop, HopFields):
        return lambda offer: (offer[0], offer[1])
    return lambda offer: (offer, 0)


def _hop(next: Any, vc: int = 0) -> HopFields:
    return HopFields(next, vc)


def _for_numba(value: Any, compiled: dict[FunctionType, Any]) -> Any:
    """A function becomes the same bytecode compiled, with all that it refers to converted in turn."""
    if isinstance(value, bytes):  # arithmetic on its items would be that of uint8
        return np.frombuffer(value, np.uint8).astype(np.int64)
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
        compiled[value] = numba.njit(copy)
    return compiled[value]


_EVALUATE = """
def evaluate(node, dst, src, prev, vc, start, head, table, rows, links, vcs):
    count = 0
    for row in range(len(node)):
        for offer in {offers}:
            wanted, lane = as_hop(offer)
            link, left = start[index(node[row])], start[index(node[row] + 1)] - start[index(node[row])]
            while left > 1:
                half = left >> 1
                link += half * (wanted >= {middle})
                left -= half
            link = link if left and wanted == {other} else {none}
            if count < len(links):
                rows[count], links[count], vcs[count] = row, link, lane
            count += 1
    return count
"""


class CompiledRouting(Routing):
    def __init__(self, plain: FunctionRouting, network: FormulaNetwork) -> None:
        self.name, self.network, self.reads, self._plain = plain.name, network, plain.reads, plain
        function: Any = plain.function.func
        length = network.numbering.length
        self._table = np.array(network.addresses, np.int64).reshape(network.size, -1)
        numbered = length is None and np.array_equal(self._table[:, 0], np.arange(network.size))

        def address(number: str) -> str:
            if length is None:
                return number if numbered else f"table[{number}, 0]"
            return "(" + "".join(f"table[{number}, {axis}], " for axis in range(length)) + ")"

        # Arguments go by position, defaults included, so that numba sees each as a constant.
        scope: dict[str, Any] = {"route": _for_numba(function, {}), "as_hop": _as_hop}
        scope["index"] = np.uint64  # spares numba its test for a negative index
        arguments = []
        for place, (name, parameter) in enumerate((arguments_of(plain.function) or {}).items()):
            if name in plain.arguments:
                arguments.append("vc[row]" if name == "vc" else address(f"{name}[row]"))
            else:
                scope[f"constant_{place}"] = _for_numba(parameter.default, {})
                arguments.append(f"constant_{place}")
        self._several = inspect.isgeneratorfunction(function)
        call = f"route({', '.join(arguments)})"
        offers = call if self._several else f"({call},)"
        exec(
            _EVALUATE.format(
                offers=offers,
                middle=address("head[index(link + half)]"),
                other=address("head[index(link)]"),
                none=NONE,
            ),
            scope,
        )
        column = numba.int64[::1]
        signature = numba.int64(*[column] * 7, numba.int64[:, ::1], *[column] * 3)
        self._evaluate: Callable[..., int] = numba.njit(signature, nogil=True)(scope["evaluate"])

    def offers(self, states: States) -> Offers:
        links, node = self.network.links, states.node
        prev = node if states.via is None else links.previous(node, states.via)
        columns = [node if c is None else c for c in (node, states.dst, states.src, prev, states.vc)]
        arrays = [*map(np.ascontiguousarray, (*columns, links.start, links.head)), self._table]
        found = np.empty((3, len(node) * (3 if self._several else 1)), np.int64)
        while (count := self._evaluate(*arrays, *found)) > found.shape[1]:
            found = np.empty((3, count), np.int64)
        rows, link, vc = found[:, :count]
        if (highest := vc.view(np.uint64).max(initial=0)) >= MAX_VCS:
            return self._plain.offers(states)  # which says what is wrong
        return Offers(rows if self._several else None, link, vc if highest else None)


def compile_routing(routing: FunctionRouting, network: FormulaNetwork) -> Routing | None:
    """None if numba cannot compile the function, as when one branch gives a Hop and another an address."""
    try:
        return CompiledRouting(routing, network)
    except OutOfTime:
        raise
    except Exception:  # On some bytecode numba fails an assertion of its own.
        return None
