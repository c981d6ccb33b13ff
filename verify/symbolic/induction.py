"""The goals that make a witness a proof, by induction on a packet's hops. z3 must find no state that breaks one."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from topocert.verify.model import Model
from topocert.verify.routing import Claim
from topocert.verify.runtime.errors import NothingThere
from topocert.verify.smt.terms import (
    Expr,
    Term,
    absolute,
    and_,
    eq,
    implies,
    le,
    not_,
    or_,
    sub,
    variable,
)
from topocert.verify.symbolic.all_sizes import (
    System,
    Terms,
    Witness,
    below,
    require_only,
    same,
    substitute,
    unknowns_in,
)

_VNETS_ORDERED = "no virtual network waits for itself by way of others"
_CAUSED_RANKS_HIGHER = "a message starts above the channel of one that causes it on the same virtual network"
_BOUNDED = "the progress is bounded"
_RANKED_ALIKE = "all packets on a channel give it one rank"
_HEADERS_RUN, _HEADERS_EXIST = "`headers` runs without fault", "each source has a header to pick"


class Gap(NamedTuple):
    goal: str
    values: dict[Term, int]
    """Where it is false. No packet need be able to get there."""

    @property
    def is_final(self) -> bool:
        """Whether the goal would fail just the same if the state in `values` were known to be reachable."""
        return self.goal in (
            _HEADERS_RUN,
            _HEADERS_EXIST,
            _VNETS_ORDERED,
            _CAUSED_RANKS_HIGHER,
            _BOUNDED,
            _RANKED_ALIKE,
        )


def first_gap(system: System, witness: Witness, claim: Claim, model: Model) -> Gap | None:
    """None if the witness proves the claim for all pairs of nodes, at every size. Raises Undecided."""
    if system.counterexample(False) is None:
        raise NothingThere("no network of these sizes has two nodes")
    for goal, statement in goals(system, witness, claim, model):
        if (values := system.counterexample(statement)) is not None:
            return Gap(goal, values)
    return None


def goals(s: System, witness: Witness, claim: Claim, model: Model) -> Iterator[tuple[str, Expr]]:
    """Each goal relies on those before it."""
    invariant, distance, progress, rank, escape, floor, way_out, limit = witness
    require_only([invariant, *floor, *way_out], (*s.sizes.unknowns, *s.state))
    require_only(distance, (*s.sizes.unknowns, *s.node, *s.dst))
    require_only(progress, (*s.sizes.unknowns, *s.state, *s.hop))
    require_only([limit], s.sizes.unknowns)
    channel = (*s.sizes.unknowns, *s.node, *s.next, s.next_vc)
    require_only([escape], channel)
    require_only(rank, (*channel, *s.next_header, *s.message) if escape is True else channel)

    one_hop = and_(invariant, s.taken)
    onward = and_(one_hop, s.goes_on)
    two_hops = and_(onward, *s.then(s.taken))
    if s.has_header:
        yield _HEADERS_RUN, not_(or_(*(e.condition for e in s.first_events)))
        yield _HEADERS_EXIST, s.has_a_first_header
    yield "the invariant holds at injection", implies(s.starts, invariant)
    yield "the routing runs without fault", implies(invariant, s.runs)
    ejection = ", or ejects at the destination" * s.has_header
    yield f"a hop is offered, and each leads to a node{ejection}", implies(invariant, s.can_move)
    yield "each hop is a link", implies(one_hop, s.linked)
    yield "each hop keeps the invariant", implies(and_(one_hop, s.is_asked_again), *s.then(invariant))

    by_rank_alone = claim == "deadlock" and escape is True
    if claim == "minimal" or distance:
        gains = [sub(here, there) for here, there in zip(distance, s.then(*distance), strict=True)]
        arrived = and_(*(eq(part, 0) for part in substitute(distance, s.node, s.dst)))
        yield "the distance is 0 on arrival", arrived
        yield "no link gains more than 1", implies(s.linked, _at_most_one(gains))
        nearer = and_(or_(*(le(1, gain) for gain in gains)), *(le(0, gain) for gain in gains))
        yield "each hop is nearer", implies(one_hop, nearer)
    elif not by_rank_alone:
        yield "no packet loops", implies(two_hops, below(progress, s.then(*progress)))
        if unbounded := [part for part in progress if unknowns_in([part]) & {*s.header, *s.next_header}]:
            yield (
                _BOUNDED,
                implies(one_hop, and_(*(le(absolute(p), limit) for p in unbounded))),
            )
    if claim != "deadlock":
        return

    if s.messages.causes:
        yield _VNETS_ORDERED, s.messages.vnets_are_ordered
    if s.messages.causes_within_a_vnet:
        yield _CAUSED_RANKS_HIGHER, by_rank_alone and _caused_ranks_higher(s, one_hop, rank)
    if unknowns_in(rank) & {*s.next_header, *s.message}:
        yield _RANKED_ALIKE, _ranked_alike(s, one_hop, rank, model.half_duplex)
    elif model.half_duplex:
        backwards = substitute([*rank, escape], (*s.node, *s.next), (*s.next, *s.node))
        yield "both ways over a link rank alike", implies(one_hop, same((*rank, escape), backwards))
    if by_rank_alone:
        yield "the rank rises", implies(two_hops, below(rank, s.then(*rank)))
        return
    yield "a blocked packet may take any hop", model.takes_any
    is_way_out = and_(s.taken, escape, not_(below(rank, floor)))
    may_wait = and_(invariant, s.moves) if s.has_header else invariant
    yield "an escape is offered", implies(may_wait, *substitute([is_way_out], s.hop, way_out))
    yield "the rank of escapes rises", implies(and_(onward, escape), below(rank, s.then(*floor)))
    if model.switching != "packet":
        yield "other hops lead to no lower escape", implies(onward, not_(below(s.then(*floor), floor)))


def _of_another(s: System, *terms: Expr) -> Terms:
    """The same terms about a second packet in the same network, of which nothing else is known."""
    own = (*s.state, *s.hop)
    return substitute(terms, own, [variable(f"other {x.label.name}", x.label.low, x.label.high) for x in own])


def _ranked_alike(s: System, one_hop: Expr, rank: Terms, half_duplex: bool) -> Any:
    channel, back = (*s.node, *s.next, s.next_vc, s.vnet), (*s.next, *s.node, s.next_vc, s.vnet)
    other = _of_another(s, *channel)
    shares = or_(same(channel, other), and_(half_duplex, same(back, other)))
    both = and_(one_hop, *_of_another(s, s.premise, one_hop), shares)
    return implies(both, same(rank, _of_another(s, *rank)))


def _caused_ranks_higher(s: System, one_hop: Expr, rank: Terms) -> Any:
    """The second packet takes its first hop from where the first has arrived."""
    causes = (and_(s.is_of([a]), *_of_another(s, s.is_of([b]))) for a, b in s.messages.causes_within_a_vnet)
    arrives = and_(one_hop, same(s.next, s.dst), same(s.dst, _of_another(s, *s.src)))
    both = and_(arrives, *_of_another(s, s.premise, s.starts, s.taken), or_(*causes))
    return implies(both, below(rank, _of_another(s, *rank)))


def _at_most_one(gains: Sequence[Expr]) -> Any:
    """That the positive ones add up to 1 at most, without the sum, which is hard for a solver of bits."""
    holds, seen = True, False
    for gain in gains:
        holds, seen = and_(holds, le(gain, 1), implies(seen, le(gain, 0))), or_(seen, le(1, gain))
    return holds
