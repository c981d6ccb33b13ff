"""Prove that a routing means the same to numba as to Python, in every state on its network.

numba gives a name one machine type, drawn from all the code, even code that never runs. So the whole source
is first held to a subset in which that type is always a 64-bit integer, a Boolean or a tuple of them. Then
the solver shows that on this network nothing faults or overflows.
"""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.arguments import global_value
from topocert.verify.functions.hidden_inputs import HiddenInputs
from topocert.verify.functions.netlist import Netlist
from topocert.verify.hop import EJECT, Hop, replace
from topocert.verify.network import FormulaNetwork
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.solver import solve
from topocert.verify.smt.source import Untranslatable, definition, survey
from topocert.verify.smt.terms import is_bool, le, not_, or_, variable, within
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import UNBOUND, EventKind, Value, is_number, is_tuple, leaves, options
from topocert.verify.symbolic.spelt_out import NATIVE, spelt_out
from topocert.verify.symbolic.states import routing_offers, unknown_state

LARGEST = 2**62 - 1
"""One bit is spare, for the difference that numba takes between the ends of a range."""
HEADER_LIMIT = 2**24
"""The proof covers headers whose fields are no larger. A state with another is left to the interpreter."""
SECONDS = 5.0
MOST_GATES = 2000
"""Compiled code runs the gates for each state. With more, the interpreter is quicker: it runs them for 64 at once."""

_BUILT_INS = (abs, bool, divmod, enumerate, int, len, max, min, pow, range, sum, zip, Hop, replace, *NATIVE)
_SYNTAX = (
    *(ast.Assert, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Break, ast.Continue, ast.Expr, ast.For),
    *(ast.If, ast.Pass, ast.Raise, ast.Return, ast.While, ast.Yield),
    *(ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Constant, ast.IfExp, ast.Name, ast.Slice),
    *(ast.Starred, ast.Subscript, ast.Tuple, ast.UnaryOp, ast.keyword, ast.expr_context, ast.boolop),
    *(ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift),
    *(ast.BitAnd, ast.BitOr, ast.BitXor, ast.unaryop),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)
_FINE_ON_BOOLEANS = ("add", "sub", "mul", "bitand", "bitor", "bitxor")
_COMPARISONS = ("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE")


def can_compile(routing: FunctionRouting) -> bool:
    """True only if it is proved. `bytes` must reach numba as an array of int64."""
    return why_not_compile(routing) is None


def why_not_compile(routing: FunctionRouting) -> str | None:
    if not isinstance(routing.network, FormulaNetwork):
        return "The network is not defined by a formula."
    try:
        with time_limit(SECONDS):
            return _prove(routing, routing.network)
    except Untranslatable as error:
        return str(error)
    except OutOfTime:
        check_time()
        return "The solver gave no answer in time."


def _prove(routing: FunctionRouting, network: FormulaNetwork) -> str | None:
    if unknown := routing.reads - {"src", "prev", "vc", "header"}:
        raise Untranslatable(f"it reads `{min(unknown)}`")
    if routing.function.args:
        raise Untranslatable("arguments are bound by position")
    routing = copy.copy(routing)
    routing.function = partial(spelt_out(routing.function.func), **routing.function.keywords)
    seen: set[FunctionType] = set()
    _check_function(routing.function.func, seen, (*_BUILT_INS, *[EJECT] * ("header" in routing.reads)))
    _check_data(tuple(routing.function.keywords.values()))
    state, premises = unknown_state(network, may_have_arrived="header" in routing.reads)
    if "header" in routing.reads:
        _require_hops_untouched(seen)
        length = header_length(routing)
        fields = tuple(
            variable(f"header[{field}]", -HEADER_LIMIT, HEADER_LIMIT) for field in range(length or 1)
        )
        state["header"] = fields if length else fields[0]
    translator = _Machine(premises)
    translator.writes_headers = "header" in routing.reads
    events = [*routing_offers(translator, routing, state).events]
    events += translator.perform(lambda frame: translator.must_fit(frame, tuple(state.values()))).events
    events = [event for event in events if not translator.never(event.condition)]
    if events and (model := solve([*premises, or_(*(event.condition for event in events))])):
        first = next((event for event in events if model[event.condition]), events[0])
        return f"In some state, {first.what} ({first.where or routing.name})."
    return None


def header_length(routing: FunctionRouting) -> int | None:
    """The fields of the first header that was met, or None if it is an integer. Only its like are compiled for."""
    if routing.headers.values[:1] in ([], [()]):
        raise Untranslatable("no header with a field is known")
    first = routing.headers.values[0]
    return len(first) if isinstance(first, tuple) else None


def _require_hops_untouched(functions: set[FunctionType]) -> None:
    """With headers, compiled hops are not pairs. So they may only be returned or yielded, by whatever makes them."""
    makers: list[Any] = [Hop, EJECT]
    for maker in makers:
        for function in functions:
            nodes = list(_syntax_of(function))
            handed = [node.value for node in nodes if isinstance(node, ast.Return | ast.Yield)]
            handed += [body] if isinstance(body := definition(function).body, ast.expr) else []
            for value in handed:
                handed += [value.body, value.orelse] if isinstance(value, ast.IfExp) else []
            heads = [value.func if isinstance(value, ast.Call) else value for value in handed]
            for node in nodes:
                if isinstance(node, ast.Name) and global_value(function, node.id, UNBOUND) is maker:
                    if node not in heads or (maker is not EJECT and node in handed):
                        raise Untranslatable(
                            f"{function.__name__} does more with a hop than to return or yield it"
                        )
                    makers += [function] * (function not in makers)


def _check_data(value: Value) -> None:
    for leaf in leaves(value):
        if not (type(leaf) in (bool, str, bytes) or (type(leaf) is int and abs(leaf) <= LARGEST)):
            raise Untranslatable(f"the constant {leaf!r:.40} is not a small integer")
    if is_tuple(value) and any(
        type(leaf) is bytes for part in value if is_tuple(part) for leaf in leaves(part)
    ):
        raise Untranslatable("a tuple holds bytes")


def _syntax(node: ast.AST) -> Iterator[ast.AST]:
    """All of it but annotations, and what an exception is made of."""
    yield node
    match node:
        case ast.Raise():
            parts = []
        case ast.Assert(test=test):
            parts = [test]
        case ast.AnnAssign(target=target, value=value):
            parts = [target, value] if value else []
        case _:
            parts = list(ast.iter_child_nodes(node))  # type: ignore[arg-type]
    for part in parts:
        yield from _syntax(part)


def _syntax_of(function: FunctionType) -> Iterator[ast.AST]:
    body = definition(function).body
    return (part for statement in (body if isinstance(body, list) else [body]) for part in _syntax(statement))


def _check_netlist(netlist: Netlist) -> None:
    if len(netlist.gates) > MOST_GATES or max(map(len, netlist.outputs.values())) > LARGEST.bit_length():
        raise Untranslatable(f"{netlist.file} has too many gates, or too wide an output, to be compiled")


def _is_field(name: str, function: FunctionType) -> bool:
    """Whether it is a field of a Hop, or an output of a netlist that cannot be taken for a method."""
    if name in Hop._fields:
        return True
    is_method = any(hasattr(kind, name) for kind in (int, tuple, str, bytes, range))
    return not is_method and any(name in netlist.outputs for netlist in HiddenInputs(function).netlists)


def _check_function(function: Any, seen: set[FunctionType], built_ins: Sequence[Any]) -> None:
    if type(function) is not FunctionType or {"__wrapped__", "__signature__"} & vars(function).keys():
        raise Untranslatable("only a plain function is compiled")
    seen.add(function)
    node, code = definition(function), function.__code__
    if node.args.vararg or node.args.kwarg or (node.args.kwonlyargs and len(seen) > 1):
        raise Untranslatable(f"{code.co_name} does not take plain arguments")
    _check_data((*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()))
    for constant in code.co_consts:
        if constant is not None:
            _check_data((constant,) if type(constant) is not bytes else None)
    local = {*survey(node)[0], *code.co_varnames}
    for part in _syntax_of(function):
        if not (
            isinstance(part, _SYNTAX) or (isinstance(part, ast.Attribute) and _is_field(part.attr, function))
        ):
            raise Untranslatable(f"{code.co_name} uses {type(part).__name__}, which is not compiled")
        if isinstance(part, ast.Name) and part.id not in local:
            value = global_value(function, part.id, UNBOUND)
            if any(value is known for known in (*built_ins, *seen)):
                continue
            if type(value) is FunctionType:
                _check_function(value, seen, built_ins)
            elif type(value) is Netlist:
                _check_netlist(value)
            else:
                _check_data((value,))


class _Machine(Translator):
    """Records, as limits, the places where numba's meaning would part from Python's."""

    writes_headers = False

    def must_fit(self, frame: Frame, value: Value) -> None:
        for leaf in leaves(value):
            if is_number(leaf) and not is_bool(leaf):
                frame.record(EventKind.LIMIT, not_(within(leaf, -LARGEST, LARGEST)), "a value passes 62 bits")
            if type(leaf) is float:
                raise Untranslatable("a value is not an integer")

    def observe(self, frame: Frame, op: str, operands: Sequence[Value], result: Value) -> None:
        numbers = all(map(is_number, operands))
        if op in ("In", "NotIn"):
            usual = is_number(operands[0]) and is_tuple(operands[1]) and all(map(is_number, operands[1]))
        elif op in _COMPARISONS:
            usual = numbers or {*map(type, operands)} == {str} or _same_shape(*operands)
        elif op in ("[]", "[:]"):
            usual = (is_tuple(operands[0]) or type(operands[0]) is bytes) and not any(map(is_bool, operands))
        elif numbers:
            usual = op in _FINE_ON_BOOLEANS or not any(map(is_bool, operands))
        else:
            usual = op == "add" and all(type(operand) is tuple for operand in operands)
        if not usual:
            raise Untranslatable("numba may give this operator another meaning")
        if op in ("shl", "shr", "**"):
            frame.record(EventKind.LIMIT, not_(le(operands[1], 63)), "a shift or a power passes 63")
        self.must_fit(frame, result)

    def call(
        self, frame: Frame, function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        given = [leaf for value in (*arguments, *keywords.values()) for leaf in leaves(value)]
        if any(function is f for f in (abs, divmod, max, min, range, replace, *NATIVE)) and any(
            map(is_bool, given)
        ):
            raise Untranslatable(f"numba may give {function.__name__} of a Boolean another meaning")
        if function is replace and type([*arguments, keywords.get("node")][0]) is not tuple:
            raise Untranslatable("numba would keep the class of the tuple")
        if function is Hop and self.writes_headers and "header" in keywords:
            self.must_fit(frame, keywords["header"])
            keywords = {name: value for name, value in keywords.items() if name != "header"}
        result = super().call(frame, function, arguments, keywords)
        if function is abs:
            self.must_fit(frame, result)
        if type(function) is FunctionType:
            for guard, value in options(result):
                if value is None:
                    frame.record(EventKind.LIMIT, guard, f"{function.__name__} returns None")
        return result


def _same_shape(a: Value, b: Value) -> bool:
    if is_tuple(a) and is_tuple(b):
        return len(a) == len(b) and all(map(_same_shape, a, b))
    return is_number(a) and is_number(b)
