"""A function as numba can call it: the same bytecode, with a stand-in for each name that numba does not know."""

import math
from types import CellType, FunctionType
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import overload

from topocert.verify.functions.netlist import Netlist
from topocert.verify.hop import EJECT, Header, Hop, HopFields, replace
from topocert.verify.symbolic.compiled_gates import compile_netlist

NO_VALUE = -(2**63)
"""Beyond all that a compiled routing computes. As a field of a header it is "keep", and as a channel, "eject"."""


@overload(replace, strict=False)  # type: ignore[untyped-decorator]
def _replace(node: Any, axis: Any, value: Any) -> Any:
    return lambda node, axis, value: tuple_setitem(node, axis + len(node) * (axis < 0), value)


def as_hop(offer: Any, keep: Any) -> Any:
    """The address, the virtual channel and the header. Only compiled code calls this."""


@overload(as_hop, strict=False)  # type: ignore[untyped-decorator]
def _typed_as_hop(offer: Any, keep: Any) -> Any:
    if getattr(offer, "instance_class", None) in (Hop, HopFields):
        return lambda offer, keep: (offer[0], offer[1], keep)
    if isinstance(offer, numba.types.BaseTuple) and isinstance(offer[0], numba.types.BaseTuple):
        return lambda offer, keep: offer[0]
    return lambda offer, keep: (offer, 0, keep)


def stand_ins(address: Any, keep: Header) -> dict[Any, Any]:
    """In a routing with a header, `Hop` and `EJECT` give one type: a triple inside a tuple, which no address is."""

    def hop(next: Any, vc: int = 0, header: Header = keep) -> Any:
        return ((next, vc, header),)

    return {Hop: numba.njit(hop), EJECT: ((address, NO_VALUE, keep),)}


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


def for_numba(value: Any, compiled: dict[Any, Any]) -> Any:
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
        names = {name: for_numba(value.__globals__[name], compiled) for name in used}
        cells = tuple(CellType(for_numba(cell.cell_contents, compiled)) for cell in value.__closure__ or ())
        defaults = tuple(for_numba(default, compiled) for default in value.__defaults__ or ())
        code = value.__code__  # Some releases of numba mix up keyword-only arguments that come by position.
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        copy = FunctionType(code, value.__globals__ | names, None, defaults or None, cells)
        # Only compiled code calls it, and to make the wrappers takes a third of the time.
        compiled[value] = numba.njit(copy, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return compiled[value]
