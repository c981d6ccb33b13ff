"""The compiler that a `FunctionRouting` is given. Importing this file loads neither z3 nor numba."""

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import Routing


def compile_if_safe(routing: FunctionRouting) -> Routing | None:
    """The routing compiled by numba, if z3 proves that it then means what it means in Python."""
    if not isinstance(routing.network, FormulaNetwork):
        return None
    from topocert.verify.symbolic.safety import can_compile

    if not can_compile(routing):
        return None
    from topocert.verify.symbolic.compiled import compile_routing

    return compile_routing(routing, routing.network)
