"""Turns a proposed proof about a routing into a verdict, for one network or for a set of sizes.

A search is handed a `System`, which is the routing as formulas, and proposes a witness, such as a rank of the
channels. A gap is a state in which the witness fails. Nothing holds until z3 finds no gap, here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from topocert.verify import lean_steps
from topocert.verify.delivery.replay import require
from topocert.verify.family_definition import FamilyDefinition
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import ASSUMPTIONS, WITH_MESSAGES, Model, on_either_router
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, statement
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, le, variable
from topocert.verify.symbolic.all_sizes import Sizes, System, Terms, Witness, substitute
from topocert.verify.symbolic.cut_off.goals import ASSUMPTION, dimensions_needed, price_of_a_call
from topocert.verify.symbolic.defined_sizes import defined_sizes
from topocert.verify.symbolic.induction import first_gap
from topocert.verify.symbolic.packets.message_classes import NO_MESSAGES, ORDER_OF_VNETS, MessageClasses

MAX_CUT_OFF = 96
_FIRST_CUT_OFF = 10


class Proposal(NamedTuple):
    """A witness, with the search's account of it. The account is shown, but decides nothing."""

    witness: Witness
    clauses: int = 0
    """How many the invariant has."""
    rank: Sequence[Mapping[str, list[str]]] = ()
    """The cases of the rank, as --json gives them."""
    account: tuple[str, ...] = ()
    """The rank in words, or what was given."""


class Proof(NamedTuple):
    """The `evidence` of a verdict: the witness has no gap in this system."""

    system: System
    witness: Witness
    claim: Claim
    model: Model


Propose = Callable[[System, Claim, Model], Proposal]
IfTied = Callable[[Model], Result]
"""Looks for a deadlock on a router that ties a blocked packet to one hop."""


def _untried(model: Model) -> Result:
    why = "The proof needs escape channels, which a packet may then be unable to take."
    return Result("it cannot deadlock", Verdict.UNKNOWN, reason=why)


def sizes_of(network: FormulaNetwork, sides: Sequence[Any], unknowns: Sequence[Term], premise: Expr) -> Sizes:
    """The networks of this one's family that have these numbers in their names."""
    assert network.family
    if isinstance(definition := network.family.definition, FamilyDefinition):
        return defined_sizes(definition, network, sides, unknowns, premise)
    premise = and_(premise, *(le(1, side) for side in sides))
    assert network.family.resize
    return Sizes(tuple(unknowns), premise, *network.family.resize(network, sides))


def cubes(routing: FunctionRouting, least: int, most: int, messages: MessageClasses = NO_MESSAGES) -> System:
    """The routing on the hypercubes of `least` to `most` dimensions."""
    assert isinstance(routing.network, FormulaNetwork) and routing.network.is_hypercube
    n = variable("n", max(least, 1), most)
    return System(routing, sizes_of(routing.network, [n], [n], True), messages)


def prove_on_network(
    routing: FunctionRouting,
    claim: Claim,
    model: Model,
    propose: Propose,
    messages: MessageClasses = NO_MESSAGES,
) -> Result:
    """The verdict on the routing's own network. Raises Untranslatable, Undecided, or what `propose` does."""
    system = System(routing, messages=messages)
    proposal = propose(system, claim, model)
    return _on_this_instance(
        checked(system, proposal, claim, model, routing.network.name, _untried), messages
    )


def prove_on_large_cube(
    routing: FunctionRouting,
    claim: Claim,
    model: Model,
    propose: Propose,
    messages: MessageClasses = NO_MESSAGES,
) -> Result:
    """As `prove_on_network`, for a hypercube, by the cut-off."""
    network = routing.network
    n = network.parameters["n"]
    proof = by_cut_off(n, routing, claim, model, propose, network.name, _untried, messages)
    proof = _on_this_instance(proof, messages)
    counts = {} if claim == "deadlock" else {"pairs": _pairs(network, messages)}
    return replace(
        proof, facts={**proof.facts, **counts, **({"max_hops": n} if "minimal" in proof.facts else {})}
    )


def _on_this_instance(proof: Result, messages: MessageClasses) -> Result:
    return replace(proof, scope=f"{proof.scope}, {messages.description}") if messages.chains else proof


def _pairs(network: Network, messages: MessageClasses) -> int:
    return network.size * (network.size - 1) * max(len(messages.names), 1)


def by_cut_off(
    least: int,
    routing: FunctionRouting,
    claim: Claim,
    model: Model,
    propose: Propose,
    name: str,
    if_tied: IfTied,
    messages: MessageClasses = NO_MESSAGES,
) -> Result:
    """The verdict on every hypercube of at least `least` dimensions. `cut_off` says why small cubes suffice."""
    price_of_a_call(routing)  # It refuses at once, and names the line.
    if claim == "deadlock" and messages.causes_within_a_vnet:
        raise Untranslatable("a message causes another on its own virtual network")
    most, needed = 0, _FIRST_CUT_OFF
    while most < needed:
        if (most := needed) > MAX_CUT_OFF:
            raise Untranslatable(
                f"a failure may need {needed} dimensions to show, and the limit is {MAX_CUT_OFF}"
            )
        system = cubes(routing, min(least, most), most, messages)
        proposal = propose(system, claim, model)
        needed = dimensions_needed(system, proposal.witness, claim, model)
    proof = checked(system, proposal, claim, model, name, if_tied).assuming(ASSUMPTION)
    reach = f"z3 proves that up to {most} dimensions, and a failure in a larger cube would show in {most} of them."
    return replace(proof, details=(*proof.details, reach))


def checked(
    system: System, proposal: Proposal, claim: Claim, model: Model, name: str, if_tied: IfTied
) -> Result:
    """Holds on the networks of the system, which `name` stands for, unless that depends on an unstated router."""
    witness, clauses = proposal.witness, proposal.clauses
    require(first_gap(system, witness, claim, model) is None, "the witness has a gap")
    words, assumptions = statement(system.routing.name, name, claim), system.routing.assumptions
    states = f"states that meet an invariant of {clauses} clauses" if clauses else "states"
    progress = "leads nearer" if witness.distance else "makes progress"
    details: tuple[str, ...] = (
        f"In all {states}, a hop is offered, and each is over a link and {progress}.",
    )
    if system.has_header:
        details += (
            "That covers each header that a source may pick, and a packet ejects only at its destination.",
        )
    by_escapes = claim == "deadlock" and witness.escape is not True
    if claim == "deadlock":
        words += f" ({model.describe(with_router=by_escapes)})"
        assumptions += (*WITH_MESSAGES, ORDER_OF_VNETS) if system.messages.chains else ASSUMPTIONS
        assumptions += model.assumptions(with_choices=True) if by_escapes else ()
        assumptions += (
            lean_steps.ESCAPES_RULE_OUT_DEADLOCK if by_escapes else lean_steps.RANK_RULES_OUT_DEADLOCK,
        )
    assumptions += (lean_steps.PROGRESS_RULES_OUT_LOOPS,)
    if claim != "deadlock" and witness.distance:
        assumptions += (lean_steps.ROUTES_ARE_SHORTEST,)
    if claim == "deadlock" and system.messages.causes:
        details += (
            "A message causes others only on a later virtual network, or higher in the rank of its own.",
        )
    holds = Result(
        words,
        Verdict.HOLDS,
        method="smt",
        assumptions=assumptions,
        facts={"rank": list(proposal.rank)} if claim == "deadlock" else _lengths(system, witness.distance),
        details=(*details, *proposal.account),
        evidence=Proof(system, witness, claim, model),
    )
    if not (by_escapes and model.if_tied):
        return holds
    tied = if_tied(model.if_tied)
    require(not tied, "a search for a deadlock cannot show that there is none")
    unstated = f"{statement(system.routing.name, name, claim)} ({model.describe()})"
    return on_either_router(unstated, holds, tied, model)


def _lengths(system: System, distance: Terms) -> dict[str, Any]:
    """The facts of `paths`. On one network, the longest route is guessed to start at a corner, and that is checked."""
    facts: dict[str, Any] = {"minimal": True} if distance else {}
    if system.sizes.unknowns:
        return facts
    network = system.network
    facts["pairs"] = _pairs(network, system.messages)
    first, last = ((a if isinstance(a, tuple) else (a,)) for a in map(network.address, (0, network.size - 1)))
    for far in [last, tuple((x + 1) // 2 for x in last)] if distance else ():
        most = substitute(distance, (*system.node, *system.dst), (*first, *far))
        if system.address(far) in network and system.counterexample(and_(*map(le, distance, most))) is None:
            return facts | {"max_hops": sum(most)}
    return facts
