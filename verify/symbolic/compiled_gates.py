"""A netlist as a function that numba can call: one loop over the arrays of its gates."""

from itertools import accumulate, chain
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import intrinsic

from topocert.verify.functions.netlist import Netlist, run_gates


def compile_netlist(netlist: Netlist) -> Any:
    """It takes the input ports by name, and gives a tuple whose fields are the output ports. Those must fit 62 bits."""
    run, count, zeros = numba.njit(run_gates), netlist.input_bits, (0,) * len(netlist.outputs)
    left, right = np.ascontiguousarray(netlist.gates.T)
    widths = np.array([*netlist.inputs.values()], np.int64)
    results = np.array([*chain.from_iterable(netlist.outputs.values())], np.int64)
    ends = np.array([0, *accumulate(map(len, netlist.outputs.values()))], np.int64)
    record = numba.types.NamedUniTuple(
        numba.int64, len(zeros), type("Outputs", (tuple,), {"_fields": tuple(netlist.outputs)})
    )

    @intrinsic  # type: ignore[untyped-decorator]
    def named(typing: Any, values: Any) -> Any:
        return record(values), lambda context, builder, signature, arguments: arguments[0]

    def evaluate(inputs: Any) -> Any:
        words = np.empty(1 + count + len(left), np.int64)
        words[0], signal = 0, 1
        for port in range(len(widths)):
            for bit in range(widths[port]):
                words[signal] = inputs[port] >> min(bit, 63)  # Only the lowest bit of a word is used.
                signal += 1
        run(words, left, right)
        outputs = zeros
        for port in range(len(zeros)):
            value = 0
            for place in range(ends[port], ends[port + 1]):
                value |= ((words[results[place] >> 1] ^ results[place]) & 1) << (place - ends[port])
            outputs = tuple_setitem(outputs, port, value)
        return named(outputs)

    # The source has only numbered arguments. They get the ports' names once it is bytecode.
    numbered = [f"port_{place}" for place in range(len(widths))]
    scope = {"evaluate": numba.njit(evaluate), "int64": np.int64}
    call = eval(
        f"lambda {', '.join(numbered)}: evaluate(({''.join(f'int64({p}), ' for p in numbered)}))", scope
    )
    call.__code__ = call.__code__.replace(co_varnames=tuple(netlist.inputs))
    return numba.njit(call)
