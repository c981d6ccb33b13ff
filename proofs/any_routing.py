"""Verdicts on anyone's routing without enumeration: on one network, or on all sizes of a family."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Any

from topocert.algorithms.ranking.any_cube import AnyCube
from topocert.algorithms.ranking.samples import Rows, count
from topocert.algorithms.ranking.search import Found, Search, Stuck
from topocert.verify.delivery.replay import require, show_path
from topocert.verify.delivery.walk import walk
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.model import ASSUMPTIONS, Model
from topocert.verify.network import Address, FormulaNetwork, plain, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Offers, Routing, State, States
from topocert.verify.runtime.errors import TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time, seconds_left, time_limit
from topocert.verify.smt.solver import Undecided
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, le, variable
from topocert.verify.statement import Claim
from topocert.verify.symbolic.all_sizes import Sizes, System, Terms, first_gap, substitute
from topocert.verify.symbolic.cut_off.goals import ASSUMPTION, dimensions_needed, price_of_a_call
from topocert.verify.unstated_router import on_either_router

MAX_PORTS = 512
CUBE_DIMENSIONS = 64
"""Where z3 alone stops on a range of hypercubes: operations on bits need a bound."""
MAX_CUT_OFF = 96
_FIRST_CUT_OFF = 10
PROVING_SECONDS = 60
"""What the search gets when the user sets no time limit."""
REPLAYS = 12
REPLAY_SECONDS = 10

IfTied = Callable[[Model], Result]
"""Gives the verdict on a router that ties a blocked packet to one hop."""


def _unproved(model: Model) -> Result:
    why = "The proof needs escape channels, which a packet may then be unable to take."
    return Result("it cannot deadlock", Verdict.UNKNOWN, reason=why)


def sizes_of(network: FormulaNetwork, sides: Sequence[Any], unknowns: Sequence[Term], premise: Expr) -> Sizes:
    """The networks of this one's family that have these numbers in their names."""
    premise = and_(premise, *(le(1, side) for side in sides))
    assert network.family and network.family.resize
    return Sizes(tuple(unknowns), premise, *network.family.resize(network, sides))


def prove(system: System, claim: Claim, model: Model, words: str, if_tied: IfTied = _unproved) -> Result:
    """A result that holds, unless that depends on an unstated router. Raises Stuck, Untranslatable or Undecided."""
    return _checked(system, Search(system, claim, model).run(), claim, model, words, if_tied)


def cubes(routing: FunctionRouting, least: int, most: int) -> System:
    assert isinstance(routing.network, FormulaNetwork)
    n = variable("n", max(least, 1), most)
    return System(routing, sizes_of(routing.network, [n], [n], True))


def prove_cubes_from(
    least: int, routing: FunctionRouting, claim: Claim, model: Model, words: str, if_tied: IfTied = _unproved
) -> Result:
    """A result that holds on every hypercube of at least this many dimensions. Raises as `prove` does."""
    price_of_a_call(routing)  # It refuses at once, and names the line.
    most, needed = 0, _FIRST_CUT_OFF
    while most < needed:
        if (most := needed) > MAX_CUT_OFF:
            raise Untranslatable(
                f"a failure may need {needed} dimensions to show, and the limit is {MAX_CUT_OFF}"
            )
        system = cubes(routing, min(least, most), most)
        found = Search(system, claim, model, AnyCube(system, model.half_duplex)).run()
        needed = dimensions_needed(system, found.witness, claim, model)
    proof = _checked(system, found, claim, model, words, if_tied)
    reach = f"z3 proves that up to {most} dimensions, and a failure in a larger cube would show in {most} of them."
    return replace(proof, assumptions=(*proof.assumptions, ASSUMPTION), details=(*proof.details, reach))


def _checked(system: System, found: Found, claim: Claim, model: Model, words: str, if_tied: IfTied) -> Result:
    require(first_gap(system, found.witness, claim, model) is None, "the witness has a gap")
    assumptions = system.routing.assumptions
    facts: dict[str, Any] = {} if claim == "deadlock" else _lengths(system, found.witness.distance)
    states = f"states that meet an invariant of {found.clauses} clauses" if found.clauses else "states"
    progress = "leads nearer" if found.witness.distance else "makes progress"
    details = [f"In all {states}, a hop is offered, and each is over a link and {progress}."]
    if claim == "deadlock":
        words += f" ({model.describe(with_router=bool(found.escapes))})"
        assumptions += ASSUMPTIONS + (model.assumptions(with_choices=True) if found.escapes else ())
        facts["rank"] = [
            {"channels": [part.words for part in piece], "rank": [entry.words for entry in entries] or ["0"]}
            for piece, entries in found.rank.items()
        ]
        details += _rank_in_words(system, found, facts["rank"])
    holds = Result(
        words, Verdict.HOLDS, method="smt", assumptions=assumptions, facts=facts, details=(*details,)
    )
    if found.escapes and model.if_tied:
        return on_either_router(holds, if_tied(model.if_tied), model)
    return holds


def _lengths(system: System, distance: Terms) -> dict[str, Any]:
    """The facts of `paths`. On one network, the longest route is guessed to start at a corner, and that is checked."""
    facts: dict[str, Any] = {"minimal": True} if distance else {}
    if system.sizes.unknowns:
        return facts
    network = system.network
    facts["pairs"] = network.size * (network.size - 1)
    first, last = ((a if isinstance(a, tuple) else (a,)) for a in map(network.address, (0, network.size - 1)))
    for far in [last, tuple((x + 1) // 2 for x in last)] if distance else ():
        most = substitute(distance, (*system.node, *system.dst), (*first, *far))
        if system.address(far) in network and system.counterexample(and_(*map(le, distance, most))) is None:
            return facts | {"max_hops": sum(most)}
    return facts


def _rank_in_words(system: System, found: Found, cases: list[dict[str, list[str]]]) -> Iterator[str]:
    tail, head = (
        show(tuple(found.words.names[coordinate] for coordinate in end)) for end in (system.node, system.next)
    )
    if found.escapes:
        lanes = ", ".join(map(str, found.escapes))
        yield f"An escape on VC {lanes} is always offered, above those that the packet holds (Duato's condition)."
        yield f"The rank of the escape channel {tail}→{head}, compared from the left:"
    else:
        yield f"Every route climbs this rank of the channel {tail}→{head}, compared from the left:"
    width = max(len(case["rank"]) for case in cases)
    holders: dict[str, list[str]] = {}
    for case in sorted(cases, key=lambda case: int(case["rank"][0]) if case["rank"][0].isdigit() else 0):
        formula = ", ".join(case["rank"] + ["0"] * (width - len(case["rank"])))
        holders.setdefault(f"({formula})", []).append(", ".join(case["channels"]) or "any link")
    if set(found.rank) != {(direction,) for direction in found.words.directions}:
        holders.setdefault(f"({', '.join('0' * width)})", []).append("any other")
    for formula, channels in holders.items():
        yield f"  {formula:{max(map(len, holders))}}  for {'; '.join(channels)}"


def proving_time() -> AbstractContextManager[None]:
    """Part of a time limit is kept for finding a counterexample."""
    left = max(seconds_left(), 1e-3)
    return time_limit(0.8 * left if math.isfinite(left) else PROVING_SECONDS)


def why_unproved(error: Stuck | Untranslatable | OutOfTime) -> str:
    if isinstance(error, Undecided):
        return error.reason()
    return "Time ran out in the search for a proof." if isinstance(error, OutOfTime) else str(error)


def why_not_all_cubes(error: Stuck | Untranslatable) -> str:
    why = "no invariant and rank were found that treat all dimensions alike"
    if isinstance(error, Untranslatable):
        why = f"in {error.where}, {error.what}" if error.where else error.what
    return f"No proof reaches every dimension: {why}."


def can_try(routing: Routing) -> bool:
    network = routing.network
    is_formula = isinstance(network, FormulaNetwork) and (network.ports <= MAX_PORTS or network.is_hypercube)
    return isinstance(routing, FunctionRouting) and is_formula


def decide_instance(routing: FunctionRouting, claim: Claim, model: Model, words: str) -> Result:
    """Holds by a proof, is refuted by a route that is replayed in Python, or is unknown."""
    try:
        with proving_time():
            if (proof := _on_a_large_cube(routing, claim, model, words)) is not None:
                return proof
            system = System(routing)
            return prove(system, claim, model, words)
    except (Stuck, Untranslatable, OutOfTime) as error:
        if isinstance(error, Stuck) and (failure := _replayed(system, error, claim)) is not None:
            return replace(failure, claim=words, scope="this instance", method="replay")
        return Result(words, Verdict.UNKNOWN, method="smt", reason=why_unproved(error))


def _on_a_large_cube(routing: FunctionRouting, claim: Claim, model: Model, words: str) -> Result | None:
    network = routing.network
    if not network.is_hypercube or (n := network.parameters["n"]) <= CUBE_DIMENSIONS:
        return None
    try:
        proof = prove_cubes_from(n, routing, claim, model, words)
    except (Stuck, Untranslatable) as error:
        if n <= MAX_PORTS:
            return None
        return Result(words, Verdict.UNKNOWN, method="smt", reason=why_not_all_cubes(error))
    facts = dict(proof.facts)
    if claim != "deadlock":
        facts |= {"pairs": network.size * (network.size - 1)} | (
            {"max_hops": n} if "minimal" in facts else {}
        )
    return replace(proof, facts=facts)


class _Steered(Routing):
    """The same hops, the most suspect first: one over no link, one that was sampled, or one towards a node."""

    def __init__(self, routing: Routing, via: Address, sampled: dict[Address, Hop]) -> None:
        self.name, self.network, self.reads = routing.name, routing.network, routing.reads
        self._routing, self._via, self._sampled = routing, via, sampled

    def offers(self, states: States) -> Offers:
        return self._routing.offers(states)

    def hops(self, state: State) -> tuple[Hop, ...]:
        def order(hop: Hop) -> tuple[bool, bool, int]:
            is_link = hop.next in self.network and self.network.linked(state.node, hop.next)
            pairs = zip(hop.next, self._via, strict=True) if isinstance(hop.next, tuple) else ()
            return is_link, hop != self._sampled.get(state.node), sum(abs(a - b) for a, b in pairs)

        hops = self._routing.hops(state)
        return hops if len(hops) < 2 else tuple(sorted(hops, key=order))


def _replayed(system: System, stuck: Stuck, claim: Claim) -> Result | None:
    """Send real packets through the suspect states, the latest first, which are the solver's."""
    rows: Rows = stuck.suspects

    def address(unknowns: Sequence[Term], row: int) -> Address:
        return system.address(tuple(int(rows[unknown][row]) for unknown in unknowns))

    sampled: dict[Address, dict[Address, Hop]] = {}
    for row in range(count(rows)):
        hop = Hop(address(system.next, row), int(rows[system.next_vc][row]))
        sampled.setdefault(address(system.dst, row), {})[address(system.node, row)] = hop
    starts = (system.node, system.prev, system.src) if system.routing.reads else (system.node,)
    routes = dict.fromkeys(
        (address(start, row), address(system.node, row), address(system.dst, row))
        for row in reversed(range(count(rows) if stuck.on_delivery else 0))
        for start in starts
    )
    for src, via, dst in list(routes)[:REPLAYS]:
        steered = _Steered(system.routing, via, sampled[dst])
        with suppress(OutOfTime, TooLarge), time_limit(REPLAY_SECONDS / min(len(routes), REPLAYS)):
            detour = _detour(steered, system.network, src, via, dst) if claim == "minimal" else None
            if detour is not None:
                return detour
            if not (route := walk(steered, src, dst)):
                return replace(route, facts={}, details=(*route.details[:1], "A shorter route may fail too."))
        check_time()
    return None


def _detour(
    routing: Routing, network: FormulaNetwork, src: Address, via: Address, dst: Address
) -> Result | None:
    """Follow the route as far as the suspect node, looking for a hop that is no nearer."""
    state, path = State(src, dst, src, src, 0), [src]
    while network.distance and state.node != dst and via not in path[-2:-1]:
        check_time()
        hops, left = routing.hops(state), int(network.distance(state.node, dst))
        if not hops or hops[0].next not in network or not network.linked(state.node, hops[0].next):
            return None
        state = State(hops[0].next, dst, src, state.node, hops[0].vc)
        path.append(state.node)
        if network.distance(state.node, dst) >= left:
            flow = {"flow": [plain(src), plain(dst)], "path": list(map(plain, path))}
            return Result(
                "every route is a shortest one",
                Verdict.REFUTED,
                assumptions=(f"The closed form for distances in {network.name} is right.",),
                facts={"minimal": False},
                counterexample={"kind": "not-minimal", **flow, "distance": left + len(path) - 2},
                headline=f"{routing.name} routing on {network.name} takes a detour",
                details=(
                    f"A packet for {show(dst)} goes {show_path(path)}, and that last hop is no nearer.",
                ),
            )
    return None
