"""Where the search is stuck, send real packets through the states that it suspects, to find a route that fails."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from topocert.algorithms.ranking.samples import count
from topocert.algorithms.ranking.search import Stuck
from topocert.verify.delivery.walk import walk
from topocert.verify.headers import MAX_HEADERS
from topocert.verify.hop import Header, Hop
from topocert.verify.network import Address
from topocert.verify.result import Result
from topocert.verify.routing import Claim, Offers, Routing, State, States
from topocert.verify.runtime.errors import TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit
from topocert.verify.smt.terms import Term
from topocert.verify.symbolic.refutations import detour_before, refuted_by_route

REPLAYS = 12
REPLAY_SECONDS = 10


class _Steered(Routing):
    """The same hops, the most suspect first: one over no link, one that was sampled, or one towards a node."""

    def __init__(self, routing: Routing, via: Address, sampled: dict[Address, Hop]) -> None:
        self.name, self.network, self.reads = routing.name, routing.network, routing.reads
        self.headers = routing.headers
        self._routing, self._via, self._sampled = routing, via, sampled

    def offers(self, states: States) -> Offers:
        return self._routing.offers(states)

    def headers_between(self, src: Address, dst: Address) -> list[Header]:
        return self._routing.headers_between(src, dst)

    def hops(self, state: State) -> tuple[Hop, ...]:
        def order(hop: Hop) -> tuple[bool, bool, int]:
            is_link = hop.next in self.network and self.network.linked(state.node, hop.next)
            pairs = zip(hop.next, self._via, strict=True) if isinstance(hop.next, tuple) else ()
            return is_link, hop != self._sampled.get(state.node), sum(abs(a - b) for a, b in pairs)

        hops = self._routing.hops(state)
        return hops if len(hops) < 2 else tuple(sorted(hops, key=order))


def failing_route(stuck: Stuck, claim: Claim) -> Result | None:
    """A refutation, if one is found. The latest suspects, which are the solver's, come first."""
    system, rows = stuck.system, stuck.suspects
    if system.message or (system.has_header and system.network.size > MAX_HEADERS):
        return (
            None  # A replay knows no class, and lists the headers, of which there may be one for each node.
        )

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
            is_measured = claim == "minimal" and not system.has_header
            detour = detour_before(steered, system.network, src, via, dst) if is_measured else None
            if detour is not None:
                return detour
            if not (route := walk(steered, src, dst)):
                details = (*route.details[:1], "A shorter route may fail too.")
                route = replace(route, method="replay", facts={}, details=details)
                return refuted_by_route(system.routing, claim, route)
        check_time()
    return None
