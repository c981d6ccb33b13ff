"""Translates a call of a netlist: each gate becomes a term."""

from collections.abc import Mapping, Sequence
from functools import reduce

from topocert.verify.functions.netlist import Netlist, Outputs
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.operators import fold, integer
from topocert.verify.smt.terms import Expr, add, and_, arithmetic, eq, ite, not_
from topocert.verify.smt.values import Value


def call_netlist(
    frame: Frame, netlist: Netlist, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Outputs:
    fold(frame, netlist.check_call, arguments, keywords)
    signals: list[Expr] = [False]
    for name, width in netlist.inputs.items():
        value = integer(frame, keywords[name])
        signals += [eq(arithmetic("bitand", arithmetic("shr", value, bit), 1), 1) for bit in range(width)]

    def literal(number: int) -> Value:
        return not_(signals[number >> 1]) if number & 1 else signals[number >> 1]

    def port(literals: Sequence[int]) -> Value:
        return reduce(add, (ite(literal(number), 1 << bit, 0) for bit, number in enumerate(literals)))

    for left, right in netlist.gates.tolist():
        check_time()
        signals.append(and_(literal(left), literal(right)))
    return Outputs({name: port(literals) for name, literals in netlist.outputs.items()})
