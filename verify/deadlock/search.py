"""Search for a reachable deadlock among the states that have no escape: greedily, and then by SAT."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from topocert.verify.deadlock.encoding import Encoding
from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.knot import Grower, awaited, channels_in, core
from topocert.verify.deadlock.model import Model
from topocert.verify.deadlock.peel import find_escapes
from topocert.verify.deadlock.reach import Step, Unreached, ways_back
from topocert.verify.deadlock.table import HopTable, Worm
from topocert.verify.deadlock.trace import Deadlock, Packet
from topocert.verify.distance import distances_from
from topocert.verify.explore import Route
from topocert.verify.limits import OutOfTime, check_time
from topocert.verify.links import Ints, Links

ATTEMPTS = 24
FIRST_REGION = 2**11
MAX_ENCODED_HOPS = 2**19
EFFORT = 2**21
"""Positions of packets that one search for an order of moves may store."""


class Search:
    """What it has learnt so far is in its attributes, also when time runs out."""

    def __init__(self, table: HopTable, model: Model, escapes: Escapes, links: Links) -> None:
        self._table, self._model, self._escapes, self._links = table, model, escapes, links
        self.unreachable = 0
        """Sets of blocked packets that were shown to be out of reach."""
        self.gap: str | None = None
        """Why having found no deadlock does not show that there is none."""

    def greedily(self) -> Deadlock | None:
        """Packets that fit in one buffer make the plainest deadlock, so those are tried first."""
        table, best = self._table, None
        for model, escapes in self._kinds_of_packet():
            fewest = table.resources + 1
            try:
                for worms in Grower(table, model, escapes, self._links).attempts(ATTEMPTS):
                    if channels_in(worms) < fewest:
                        steps = ways_back(table, worms, EFFORT // 100)
                        if not isinstance(steps, Unreached):
                            best, fewest = self._deadlock(worms, steps), channels_in(worms)
            except OutOfTime:
                if best is None:
                    raise
            if best:
                break
        return best

    def _kinds_of_packet(self) -> Iterator[tuple[Model, Escapes]]:
        if self._model.switching == "wormhole":
            short = replace(self._model, switching="packet")
            if not (escapes := find_escapes(self._table, short)).complete:
                yield short, escapes
        yield self._model, self._escapes

    def by_sat(self) -> Deadlock | None:
        """Try ever larger regions of the network, and last, all of it."""
        table = self._table
        hops = np.flatnonzero(np.append(self._escapes.floor == 0, False)[table.successor])
        size = FIRST_REGION
        if 2 * size < len(hops):
            hops = self._from_the_middle(hops)
        while 2 * size < len(hops) and size < MAX_ENCODED_HOPS:
            if deadlock := self._solve(hops[:size], patience=20_000):
                return deadlock
            size *= 4
        if len(hops) > MAX_ENCODED_HOPS:
            self.gap = (
                f"The {len(hops):,} hops with no escape are above the solver's limit of {MAX_ENCODED_HOPS:,}."
            )
            return None
        return self._solve(hops, patience=None)

    def _from_the_middle(self, hops: Ints) -> Ints:
        """Near the node that most of the hops leave come first those whose packets also end near it."""
        table, nodes = self._table, self._links.size
        node, dst = table.node[table.owner[hops]], table.dst[table.owner[hops]]
        distance = distances_from(self._links, np.bincount(node).argmax(keepdims=True))[0] % nodes
        # Where a destination is an address and not a node, this only makes the order less apt.
        return hops[np.argsort(np.maximum(distance[node], distance[dst % nodes]), kind="stable")]

    def _solve(self, hops: Ints, patience: int | None) -> Deadlock | None:
        """With a patience, in conflicts, the search is only a try, and finding nothing means nothing."""
        encoding = Encoding(self._table, self._model, hops)
        with _solver() as solver:
            clauses = encoding.clauses()
            while batch := list(islice(clauses, 10_000)):
                check_time()
                solver.append_formula(batch)
            solver.set_phases([-held for held in encoding.held.values()])
            tries = 0
            while (patience is None or (tries := tries + 1) < 50) and _satisfiable(solver, [], patience):
                worms = self._shrunk(solver, encoding)
                steps = ways_back(self._table, worms, EFFORT)
                if not isinstance(steps, Unreached):
                    return self._deadlock(worms, steps)
                solver.append_formula(encoding.excluding(steps.worms))
                self.unreachable += steps.certain and patience is None
                if not steps.certain and patience is None:
                    self.gap = "Some packets block each other, but whether they can all get there is open."
        return None

    def _shrunk(self, solver: Any, encoding: Encoding) -> list[Worm]:
        """The solver's packets, or with little effort, others that hold only some of their resources."""
        worms = core(self._table, self._model, encoding.worms(solver.get_model()))
        used = {place.resource for worm in worms for place in worm}
        for spare in sorted(used)[:200]:
            if spare in used:
                empty = [-held for r, held in encoding.held.items() if r == spare or r not in used]
                if _satisfiable(solver, empty, 200):
                    worms = core(self._table, self._model, encoding.worms(solver.get_model()))
                    used = {place.resource for worm in worms for place in worm}
        return worms

    def _deadlock(self, worms: Sequence[Worm], steps: Sequence[Step]) -> Deadlock:
        table, moves = self._table, []
        backwards = [list(reversed(worm)) for worm in worms]
        for number, earlier in steps:
            backwards[number] += earlier[:1]
            moves += [number] * (1 if earlier else len(worms[number]))
        held = {place.resource: place for worm in worms for place in worm}
        packets = []
        for worm, places in zip(worms, backwards, strict=True):
            flow = table.entries(places[-1])[0]
            assert flow is not None
            route = Route(flow, tuple(table.channel(table.hops_to(place)[0]) for place in reversed(places)))
            wanted = awaited(table, self._model, worm, held)[0]
            hop = next(hop for hop in table.hops_of(worm[-1].state) if table.resource[hop] == wanted)
            packets.append(Packet(route, len(worm), table.channel(hop)))
        return Deadlock(tuple(packets), tuple(reversed(moves)))


@contextmanager
def _solver() -> Iterator[Any]:
    import pysolvers
    from pysat.solvers import Cadical195

    with Cadical195() as solver:
        try:
            yield solver
        except pysolvers.error as error:
            if "interrupt" in str(error):
                raise KeyboardInterrupt from None
            raise


def _satisfiable(solver: Any, assumed: list[int], patience: int | None) -> bool | None:
    """None if the patience ran out. CaDiCaL cannot be given a time, so it is given a few conflicts at a time."""
    spent, conflicts = 0, 100
    while patience is None or spent < patience:
        check_time()
        began = time.monotonic()
        solver.conf_budget(conflicts)
        if (answer := solver.solve_limited(assumed)) is not None:
            return bool(answer)
        spent += conflicts
        conflicts = conflicts * 2 if time.monotonic() - began < 0.1 else max(conflicts // 2, 100)
    return None
