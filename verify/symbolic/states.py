"""Unknown nodes of a network, and the hops that a routing offers there."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import EJECT, Hop
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.smt.domains import domain
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.operators import equal, plain, truth
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, and_, is_bool, not_, number, variable, within
from topocert.verify.smt.translate import Run, Translator
from topocert.verify.smt.values import (
    Choice,
    Guarded,
    HopWithHeader,
    Stream,
    Value,
    is_number,
    is_tuple,
    leaves,
    map_leaves,
    options,
)


class Offer(NamedTuple):
    offered: Expr
    """The condition under which the hop is offered."""
    next: Value
    vc: Expr
    header: Value = None
    """What the hop writes, as `read_header` gives it. None keeps the header."""


def require_provable(routing: Routing) -> None:
    """For methods that know only a packet's addresses and virtual channel, and let it arrive at its first chance."""
    if unknown := sorted(routing.reads - {"src", "prev", "vc"}):
        raise Untranslatable(
            f"it reads `{unknown[0]}`, which this method of proof does not cover", routing.name
        )


def address_type(network: FormulaNetwork) -> Any:
    """The annotation for an address. Which are nodes is for `network.numbering.is_node` to say."""
    length = network.numbering.length
    return int if length is None else tuple[(int,) * length]  # type: ignore[misc]


def unknown_node(network: FormulaNetwork, name: str) -> tuple[Value, Expr]:
    """An address, and the condition that it is a node."""
    address = domain(address_type(network)).unknown(name)
    translator = Translator()
    run = translator.perform(lambda f: truth(f, translator.call(f, network.numbering.is_node, [address], {})))
    if run.events:
        raise Untranslatable(f"the test for a node of {network.name} may fault")
    return address, run.value


def unknown_state(
    network: FormulaNetwork, may_have_arrived: bool = False
) -> tuple[dict[str, Value], list[Expr]]:
    """Any state in which a routing is asked, reachable or not, and the premises that make it one."""
    nodes = {name: unknown_node(network, name) for name in ("node", "dst", "src", "prev")}
    state = {name: address for name, (address, _) in nodes.items()}
    arrived = equal(Frame(Translator(), {}), state["node"], state["dst"])
    premises = [*(is_node for _, is_node in nodes.values()), may_have_arrived or not_(arrived)]
    return {**state, "vc": variable("vc", 0, MAX_VCS - 1)}, premises


def whole_numbers(frame: Frame, value: Value, length: int | None, or_truths: bool = False) -> tuple[Any, ...]:
    """The parts of one integer or, given a length, of a tuple of so many. Any other value is a fault."""

    def parts_of(value: Value) -> tuple[Any, ...]:
        value = map_leaves(plain, value)
        if any(isinstance(part, Choice) for part in leaves(value)):
            raise Untranslatable("a coordinate is not always an integer")
        parts = (value,) if length is None else value if is_tuple(value) and len(value) == length else (None,)
        is_right = all(is_number(part) and (or_truths or not is_bool(part)) for part in parts)
        frame.fault_if(not is_right, "the function gives something that is not an address")
        return tuple(parts)

    return frame.each(parts_of, value)  # type: ignore[no-any-return]


def _no_header(frame: Frame, header: Value) -> Value:
    raise Untranslatable("a hop writes a header")


def offers(
    translator: Translator,
    function: Any,
    length: int | None,
    read_header: Callable[[Frame, Value], Value] = _no_header,
    any_vc: bool = False,
    /,
    **arguments: Value,
) -> Run:
    """Call a routing. The value is a list of Offers, whose addresses have `length` coordinates.

    An answer of another kind, or without `any_vc` a virtual channel out of range, is a fault. None offers nothing.
    """

    def read(frame: Frame) -> list[Offer]:
        found: list[Offer] = []

        def note(address: Value, vc: Value, header: Value = None) -> None:
            if not (address is EJECT and "header" in arguments):
                parts = whole_numbers(frame, address, length)
                address = parts[0] if length is None else parts
            usable = is_number(vc := plain(vc)) and (any_vc or within(number(vc), 0, MAX_VCS - 1))
            frame.fault_if(not_(usable), "the routing gives a bad virtual channel")
            found.append(Offer(frame.guard, address, number(vc), header))

        def read_hop(hop: Value) -> None:
            if isinstance(hop, HopWithHeader):
                frame.each(note, hop.next, hop.vc, read_header(frame, hop.header))
            else:
                frame.each(note, *(hop if isinstance(hop, Hop) else Hop(hop)))

        for guard, answer in options(translator.call(frame, function, [], arguments)):
            several = (answer.kind if isinstance(answer, Guarded) else type(answer)) in (Stream, list, set)
            hops = frame.entries(answer, in_order=False) if several else [(answer is not None, answer)]
            for present, hop in hops:
                frame.when(and_(guard, present), partial(frame.each, read_hop, hop))
        return found

    return translator.perform(read)


def routing_offers(translator: Translator, routing: FunctionRouting, state: dict[str, Value]) -> Run:
    """`offers`, for a routing that is to be compiled."""
    assert isinstance(routing.network, FormulaNetwork)
    arguments = {name: state[name] for name in routing.arguments}
    # A virtual channel may be a field of the header, which has no known range. Compiled code checks it as it runs.
    any_vc = "header" in routing.reads
    return offers(
        translator, routing.function, routing.network.numbering.length, _no_header, any_vc, **arguments
    )
