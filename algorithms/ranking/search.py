"""Guess a witness, check it, and learn from each gap, until it is a proof or no guess fits the samples."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from topocert.algorithms.ranking.by_ports import vocabulary
from topocert.algorithms.ranking.header_terms import far_limit, ways_with_header
from topocert.algorithms.ranking.invariant import guess_invariant
from topocert.algorithms.ranking.rank import Edges, Rank, Ranking, as_terms
from topocert.algorithms.ranking.samples import Rows, Samples, assigned, count, joined, take, values
from topocert.algorithms.ranking.vocabulary import Named, Vocabulary, bits_of
from topocert.verify.model import Model
from topocert.verify.routing import Claim
from topocert.verify.smt.terms import Term, and_, eq, ite, not_, or_, sub, variable
from topocert.verify.smt.values import first_of
from topocert.verify.symbolic.all_sizes import System, Terms, Witness, substitute, unknowns_in
from topocert.verify.symbolic.induction import Gap, first_gap

MAX_GUESSES = 200
MAX_ESCAPES = 8
"""Virtual channels that may serve as escapes."""
NOTHING_GIVEN = Witness()
_TIE = variable("tie?", 0, 1)


class Found(NamedTuple):
    """A witness, and what is needed to show it to the user."""

    witness: Witness
    rank: Rank
    """Of the channels, or of the escape channels, in words."""
    clauses: int
    """How many the invariant has."""
    vcs: list[int]
    escapes: tuple[int, ...]
    """The virtual channels that are escapes, unless all are."""
    words: Vocabulary


class Stuck(Exception):
    """No witness was found. That refutes nothing, but the states in `suspects` are worth a replay."""

    gap: Gap | None = None
    """Where the last guess failed."""

    def __init__(self, system: System, why: str, suspects: Rows, on_delivery: bool = True) -> None:
        super().__init__(why)
        self.system, self.suspects, self.on_delivery = system, suspects, on_delivery


class Search:
    """Looks for a witness of one claim about one routing."""

    def __init__(
        self,
        system: System,
        claim: Claim,
        model: Model,
        for_cut_off: bool = False,
        given: Witness = NOTHING_GIVEN,
    ) -> None:
        """The invariant, rank and distance of `given` are kept, and only the rest is guessed."""
        self.system, self.claim, self.model, self.given = system, claim, model, given
        self.words = vocabulary(system, model.half_duplex, for_cut_off)
        self.samples = Samples(system, self.words.extents)

    def run(self) -> Found:
        """Raises Stuck or Undecided."""
        gap, last = None, None
        try:
            for _ in range(MAX_GUESSES):
                found = self._guess()
                if found.witness == last and self.given != NOTHING_GIVEN:
                    break
                gap, last = first_gap(self.system, found.witness, self.claim, self.model), found.witness
                if gap is None:
                    return found
                if gap.is_final:
                    raise Stuck(self.system, f"It is not proved that {gap.goal}.", self.samples.rows, False)
                self.samples.add(gap.values)
            raise Stuck(self.system, f"It is not proved that {gap and gap.goal}.", self.samples.rows)
        except Stuck as stuck:
            stuck.gap = gap
            raise

    def _guess(self) -> Found:
        s, rows = self.system, self.samples.rows
        if self.samples.failed:
            raise Stuck(self.system, self._fault(self.samples.failed), self.samples.failed)
        clauses = guess_invariant(self.words, self.samples.states)
        clauses += [self.given.invariant] * (self.given.invariant is not True)
        found = Found(
            Witness(and_(*clauses)),
            {},
            len(clauses),
            np.unique(rows[s.next_vc]).tolist(),
            (),
            self.words,
        )
        if self.claim != "deadlock":
            return found._replace(witness=self._with_delivery(found.witness))
        if self.given.rank:
            return found._replace(witness=found.witness._replace(rank=self.given.rank))
        ranking = Ranking(self.words, self.words.potentials(), rows, self._dependencies(), self._vnets())
        if not len(ranking.stuck):
            rank = {piece: (*self._turn(), *entries) for piece, entries in ranking.rank.items()}
            return found._replace(witness=found.witness._replace(rank=as_terms(rank)), rank=rank)
        found = found._replace(witness=self._with_delivery(found.witness))
        for escapes in _proper_subsets(found.vcs) if self.model.takes_any else ():
            if escaping := self._with_escapes(found, escapes):
                return escaping
        which = "the channels, or of escape channels," if self.model.takes_any else "the channels"
        raise Stuck(
            self.system,
            f"No rank of {which} was found that rises along every route.",
            self._rows_of(ranking),
            False,
        )

    def _vnets(self) -> list[Named]:
        """Tests that tell the virtual networks apart, where their routes may differ."""
        s = self.system
        others = sorted(set(s.messages.vnet_of))[1:] if s.message else []
        self.words.names |= {s.vnet: "virtual network"} if isinstance(s.vnet, Term) else {}
        return [self.words.named(eq(s.vnet, vnet)) for vnet in others]

    def _turn(self) -> tuple[Named, ...]:
        """Where a class causes another on its own virtual network: how many such steps may come before the packet."""
        s, steps = self.system, self.system.messages.causes_within_a_vnet
        depths = [0] * len(s.classes)
        for a, b in steps * len(depths):
            depths[b] = max(depths[b], depths[a] + 1)
        turn = first_of((s.is_of([one]), depth) for one, depth in enumerate(depths)) if steps else None
        return (Named("step of the chain", turn),) if steps else ()

    def _fault(self, rows: Rows) -> str:
        events = self.system.events
        for event, happens in zip(events, values((e.condition for e in events), rows), strict=True):
            if happens.any():
                return f"It is not ruled out that {event.what} ({event.where or self.system.routing.name})."
        ejection = " or an ejection at the destination" * self.system.has_header
        return f"It is not proved that a hop is always offered, and that each is a link{ejection}."

    def _dependencies(self) -> Edges:
        return Edges(self.samples.earlier, self.samples.later, np.ones(len(self.samples.later), bool))

    def _rows_of(self, ranking: Ranking) -> Rows:
        return take(ranking.rows, ranking.edges.tail[ranking.stuck])

    def _with_delivery(self, witness: Witness) -> Witness:
        s, rows = self.system, self.samples.rows
        if given := self.given.distance:
            if self.claim == "minimal" and unknowns_in(given) & set(s.header):
                raise Stuck(s, "The distance between two nodes cannot depend on the header.", rows)
            if self.claim == "minimal":
                counts_bits = len(given) == 1 and getattr(given[0], "op", None) == "bit_count"
                return witness._replace(distance=bits_of(given[0].args[0], s) if counts_bits else given)
            return witness._replace(
                progress=tuple(sub(0, part) for part in given), limit=far_limit(self.words)
            )
        distance = self.words.distance_on(rows)
        gain = sum(values(map(sub, distance, s.then(*distance)), rows), np.zeros(count(rows), np.int64))
        if distance and (gain == 1).all():
            return witness._replace(distance=distance)
        if self.claim == "minimal":
            why = (
                "It is not proved that each hop is nearer."
                if distance
                else "No formula gives the distance: try --distance."
            )
            raise Stuck(self.system, why, take(rows, gain != 1))
        nearness = [Named("", sub(0, way)) for way in ways_with_header(self.words)]
        ranking = Ranking(self.words, [*nearness, *self.words.potentials()], rows, self._dependencies())
        if len(ranking.stuck):
            raise Stuck(self.system, "It is not proved that no packet loops.", self._rows_of(ranking))
        return witness._replace(progress=as_terms(ranking.rank), limit=far_limit(self.words))

    def _with_escapes(self, found: Found, escapes: tuple[int, ...]) -> Found | None:
        """A witness of Duato's condition with these virtual channels as escapes, if one fits the samples.

        It gives each state a floor: the rank of its first escape, or less where a tie lets the packet turn round.
        """
        s, rows = self.system, self.samples.rows
        escape = or_(*(eq(s.next_vc, vc) for vc in escapes))
        first: Terms = (*s.node, *s.header, 0)
        has_one = False
        for offered, hop in reversed(s.offers):
            usable = and_(offered, *substitute([escape], s.hop, hop))
            first = tuple(ite(usable, new, old) for new, old in zip(hop, first, strict=True))
            has_one = or_(has_one, usable)
        has_escape, escaping, goes_on = values([has_one, escape, s.goes_on], rows)
        if not has_escape.all():
            return None
        first = self.words.restated(first, rows)
        unknowns, at_floor = (*s.hop, _TIE), (*first, ite(self.words.is_tie(first), 1, 0))
        onward = assigned(take(rows, goes_on), s.state, s.successor)
        if not values([has_one], onward)[0].all():
            return None
        blocks = [
            assigned(rows, unknowns, at_floor),
            assigned(rows, unknowns, (*first, 0)),
            assigned(onward, unknowns, at_floor),
            assigned(take(rows, goes_on & escaping), (_TIE,), (0,)),
        ]
        starts = np.cumsum([0, *map(count, blocks)])
        floor, best, next_floor, held = map(np.arange, starts[:-1], starts[1:])
        pairs = [(held, next_floor[escaping[goes_on]]), (floor, best)]
        pairs += [(floor[goes_on], next_floor)] * (self.model.switching != "packet")
        tail, head = np.concatenate(pairs, 1)
        self.words.names[_TIE] = "tie"
        tie = Named("tie", eq(_TIE, 1))
        edges = Edges(tail, head, np.arange(len(tail)) < len(held))
        ranking = Ranking(self.words, self.words.potentials(), joined(blocks), edges, [tie])
        if len(ranking.stuck):
            return None
        terms = as_terms(ranking.rank)
        witness = found.witness._replace(
            rank=substitute(terms, [_TIE], [0]),
            escape=escape,
            floor=substitute(terms, unknowns, at_floor),
            way_out=first,
        )
        shown = {
            tuple(part for part in piece if part.term is not not_(tie.term)): entries
            for piece, entries in ranking.rank.items()
            if tie not in piece
        }
        return found._replace(witness=witness, rank=shown, escapes=escapes)


def _proper_subsets(vcs: list[int]) -> Iterator[tuple[int, ...]]:
    """The smallest first. Of many virtual channels, only the runs at either end."""
    for size in range(1, min(len(vcs), MAX_ESCAPES + 1)):
        yield from combinations(vcs, size) if len(vcs) <= 4 else (tuple(vcs[:size]), tuple(vcs[-size:]))
