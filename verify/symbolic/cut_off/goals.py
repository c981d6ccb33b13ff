"""How many dimensions must be kept so that a goal that is false on a large hypercube stays false."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.routing import MAX_VCS, Claim
from topocert.verify.smt.terms import Expr, Symbol, Term, application, bottom_up, le
from topocert.verify.symbolic.all_sizes import System, Witness
from topocert.verify.symbolic.cut_off.expressions import Items, constant, require
from topocert.verify.symbolic.cut_off.kinds import LOW, TRUTH, Fixed, ValueKind, are, compare, either, operate
from topocert.verify.symbolic.cut_off.statements import PricedCall
from topocert.verify.symbolic.induction import goals
from topocert.verify.symbolic.states import require_provable

ASSUMPTION = (
    "A failure on a large hypercube stays one when the dimensions that play no part in it are deleted. "
    "That is a written argument, in verify/symbolic/cut_off, about the operations that the routing was checked to use."
)
_LANES = Fixed(range(MAX_VCS))
_FOR_HOPS = 7
"""One bit that parts the node from the destination. For each of two hops, the round that offers it, and two bits that
it flips, which show whether it is a link and whether it leads nearer."""


def price_of_a_call(routing: FunctionRouting) -> int:
    """With these kept, the same hops are offered, less some, and a fault stays a fault. Raises Untranslatable."""
    require_provable(routing)
    function = routing.function
    given = {
        name: ValueKind.POSITION if name == "n" else constant(v) for name, v in function.keywords.items()
    }
    given |= {name: _LANES if name == "vc" else ValueKind.WORD for name in routing.arguments}
    call = PricedCall(function.func, list(map(constant, function.args)), given)
    hops = (answer.kind if isinstance(answer, Items) else answer for answer in call.answers)
    require(are(ValueKind.HOP, *hops), "a hop is not made from the bits of addresses")
    return sum(call.prices)


def price_of_terms(system: System, roots: Sequence[Expr]) -> int:
    """With these kept, each test comes out the same, and each number is still a word. Raises Untranslatable."""
    kinds: dict[Term, Any] = dict.fromkeys((*system.state, *system.hop, *system.second_hop), ValueKind.WORD)
    kinds |= dict.fromkeys((system.vc, system.next_vc, system.second_hop[-1]), _LANES)
    kinds |= dict.fromkeys(system.sizes.unknowns, ValueKind.POSITION)
    total = 0
    for term in bottom_up(roots, set(kinds)):
        args = [kinds[arg] if isinstance(arg, Term) else constant(arg) for arg in term.args]
        if term.is_bool:
            kinds[term], price = TRUTH, compare(*args) if term.op in ("le", "eq") else 0
        elif term.op == "ite":
            kinds[term], price = either(*args[1:]), 0
        elif term.op == "bit_length" and are(ValueKind.WORD, *args):
            kinds[term], price = ValueKind.POSITION, 2
        else:
            require(len(args) == 2, "this arithmetic may tell one dimension from another")
            kinds[term], price = operate(term.op, *args)
        total += price
    require(
        are(ValueKind.WORD, *(kinds[root] if isinstance(root, Term) else constant(root) for root in roots))
    )
    return total


def dimensions_needed(system: System, witness: Witness, claim: Claim, model: Model) -> int:
    """If the witness has no gap on a hypercube of this many dimensions or more, it has none on any larger one.

    The goals are taken in order, so each hop that is offered is known to be a link. A way out that is not offered then
    stays so: the only hop that can become it is the one over the same dimension. A distance is not priced, since its
    goals show that each hop flips a bit in which the node differs from the destination, and that is carried over.
    """
    (n,) = system.sizes.unknowns
    assert system.network.is_hypercube and system.sizes.parameters == {"n": n}
    # What the routing and the network say is priced from their source, not from formulas that end at a fixed n.
    outline = copy(system)
    outline.runs, outline.can_move, outline.taken, outline.linked = (
        application(Symbol(name, is_bool=True)) for name in ("runs", "can move", "taken", "linked")
    )
    statements = [statement for _, statement in goals(outline, witness._replace(distance=()), claim, model)]
    way_out = [*witness.way_out, *(le(MAX_VCS, vc) for vc in witness.way_out[1:])]
    most = max(price_of_terms(system, [statement, *way_out]) for statement in statements)
    return LOW + _FOR_HOPS + 2 * price_of_a_call(system.routing) + most
