"""Prove a map between two networks that are defined by formula. Their sizes may be huge, or unknowns."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from topocert.verify.counterexample import Counterexample
from topocert.verify.embedding.failures import Collision, Outside, UnlinkedEnds
from topocert.verify.functions.call import GuardedCall
from topocert.verify.network import Address, FormulaNetwork, show
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, check_time
from topocert.verify.smt.solver import Solution, Undecided, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, add, and_, eq, ite, le, lt, not_, or_, variable
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import UNBOUND
from topocert.verify.symbolic.all_sizes import Terms, Topology, below, same
from topocert.verify.symbolic.states import whole_numbers

MAX_WALKS = 2**14
"""The most walks from a host node that are tried for a guest link."""
FEW_WALKS = 2**9
"""With more of several hops, the host's closed form for distance is used, if it has one."""
MAX_CASES = 256
MAX_SHARING = 4
"""A greater bound on congestion is proved by proving this one."""


class Spot(NamedTuple):
    """Any node of any copy of the guest, and the host node that it is placed on."""

    copy: Expr
    node: Terms
    at: Terms
    given: Expr
    """That it is such a node."""
    placed: Expr
    """That the map runs without fault there, and gives a host node."""


class Goal(NamedTuple):
    """One way in which a map can be wrong. The map is right if no goal's `wrong` can be true."""

    name: str
    wrong: Expr
    spots: tuple[Spot, ...]


class MapGoals:
    """What must be shown of `image(copy, node)`, at all sizes that meet the premise. Raises Untranslatable."""

    def __init__(
        self, guest: Topology, host: Topology, image: Callable[..., Address], copies: int = 1
    ) -> None:
        self.guest, self.host, self._image, self._copies = guest, host, image, copies
        self.premise = and_(guest.sizes.premise, host.sizes.premise)
        self.assumptions: list[str] = []

    def goals(self, one_to_one: bool, dilation: int, congestion: int | None = None) -> Iterator[Goal]:
        """Each relies on those before it."""
        one = self._any_spot("node")
        yield Goal("outside", and_(one.given, not_(one.placed)), (one,))
        if one_to_one:
            other = self._any_spot("other")
            meet = and_(_known(one, other), same(one.at, other.at), not_(same(_key(one), _key(other))))
            yield Goal("collision", meet, (one, other))
        # A few guest ports are quicker one at a time, unless the host's vary with the size.
        ports = self.guest.sizes.ports
        are_few = isinstance(ports, int) and ports <= MAX_CASES and isinstance(self.host.sizes.ports, int)
        for port in range(self.guest.most_ports) if are_few else [self._any_port("any port")]:
            far, fails = self._across(one, port)
            yield Goal("guest", and_(_known(one), fails), (one,))
            near = self._near(one.at, far.at, dilation, known := _known(one, far))
            yield Goal("long-link", and_(known, not_(near)), (one, far))
        # At dilation 1, different guest links of a one-to-one map have different host links.
        if congestion is not None and not (one_to_one and dilation == 1):
            yield self._crowded(dilation, min(congestion, MAX_SHARING))

    def _any_port(self, name: str) -> Expr:
        return variable(name, 0, max(self.guest.most_ports - 1, 0))

    def _any_spot(self, name: str) -> Spot:
        copy = variable(f"{name} copy", 0, self._copies - 1) if self._copies > 1 else 0
        return self._spot(copy, self.guest.unknown_address(name), self.premise)

    def _spot(self, copy: Expr, node: Terms, premise: Expr) -> Spot:
        given = and_(premise, self.guest.is_node(node))
        arguments, length = [copy, self.guest.address(node)], self.host.network.numbering.length
        at, fails = _called(self._image, arguments, length, given)
        return Spot(copy, node, at, given, and_(not_(fails), self.host.is_node(at)))

    def _across(self, spot: Spot, port: Expr) -> tuple[Spot, Expr]:
        """The other end of a guest link, and the condition under which the guest's function gives none."""
        present = and_(spot.given, lt(port, self.guest.sizes.ports))
        head, fails = self.guest.through(spot.node, port, present)
        return self._spot(spot.copy, head, present), and_(present, or_(fails, not_(self.guest.is_node(head))))

    def _walks(self, start: Terms, hops: int, premise: Expr) -> Iterator[tuple[Expr, tuple[Terms, ...]]]:
        """Each walk of up to so many hops, shortest first, with the condition under which it exists."""
        host = self.host
        level: list[tuple[Expr, tuple[Terms, ...]]] = [(True, (start,))]
        if hops > MAX_WALKS.bit_length() or host.most_ports**hops > MAX_WALKS:
            raise Untranslatable(f"a node has more than {MAX_WALKS:,} walks of length {hops}", "the host")
        yield from level
        for _ in range(hops):
            before, level = level, []
            for exists, walk in before:
                check_time()
                exists = and_(exists, host.is_node(walk[-1]))
                for port in range(host.most_ports):
                    head, fails = host.through(walk[-1], port, and_(premise, exists))
                    level.append((and_(exists, lt(port, host.sizes.ports), not_(fails)), (*walk, head)))
            yield from level

    def _near(self, here: Terms, there: Terms, hops: int, premise: Expr) -> Any:
        host, network = self.host, self.host.network
        if hops > 1 and network.distance and host.most_ports ** min(hops, FEW_WALKS) > FEW_WALKS:
            self.assumptions[:] = ["Distances in the host are those that its closed form gives."]
            ends = [host.address(here), host.address(there)]
            (distance,), fails = _called(host.resized(network.distance), ends, None, premise)
            return and_(not_(fails), le(distance, hops))
        return or_(
            *(and_(exists, same(walk[-1], there)) for exists, walk in self._walks(here, hops, premise))
        )

    def _crowded(self, hops: int, most: int) -> Goal:
        """More than `most` guest links share a host link, if each takes the first walk that joins its ends."""
        two_way = not (self.guest.network.directed or self.host.network.directed)
        tail, head = self.host.unknown_address("tail"), self.host.unknown_address("head")
        facts, keys = [self.host.is_node(tail), self.host.is_node(head)], []
        for link in range(most + 1):
            spot = self._any_spot(f"node {link}")
            far, _ = self._across(spot, self._any_port(f"port {link}"))
            crosses: Expr = True
            for exists, walk in reversed(list(self._walks(spot.at, hops, known := _known(spot, far)))):
                steps = [*pairwise(walk), *(pairwise(walk[::-1]) if two_way else ())]
                on_it = or_(*(same((*a, *b), (*tail, *head)) for a, b in steps))
                crosses = ite(and_(exists, same(walk[-1], far.at)), on_it, crosses)
            facts += [known, crosses, below(spot.node, far.node) if two_way else True]
            keys.append((*_key(spot), *far.node))
        return Goal("crowded", and_(*facts, *(below(a, b) for a, b in combinations(keys, 2))), ())


def _called(function: Callable[..., Any], arguments: list[Any], length: int | None, premise: Expr) -> Any:
    """The whole numbers that a function gives where the premise holds, and the condition under which it fails."""
    translator = Translator([premise])
    run = translator.perform(
        lambda frame: whole_numbers(frame, translator.call(frame, function, arguments, {}), length)
    )
    return ((0,) * (length or 1), True) if run.value is UNBOUND else (run.value, run.trouble)


def _key(spot: Spot) -> Terms:
    return spot.copy, *spot.node


def _known(*spots: Spot) -> Any:
    """What the first goal has shown of any guest nodes."""
    return and_(*(and_(spot.given, spot.placed) for spot in spots))


def least(wrong: Expr, order: Terms, found: Solution) -> Solution:
    """The solution in which these terms, counted from 0, are least, compared from the left."""
    for term in order:
        low, stride = 0, 1
        while low < found[term]:
            # The solver's values may be far too large, so the stride grows until it overshoots.
            middle, stride = min((low + found[term] - 1) // 2, low + stride), stride * 4
            if (smaller := solve([wrong, le(term, middle)])) is None:
                low = middle + 1
            else:
                found = smaller
        wrong = and_(wrong, eq(term, found[term]))
    return found


def total(terms: Terms) -> Expr:
    return reduce(add, terms)  # type: ignore[no-any-return]


def of_one_copy(copy: int, node: Address, place: Callable[..., Address]) -> Address:
    return place(node)


def prove_map(
    guest: FormulaNetwork,
    host: FormulaNetwork,
    place: Callable[..., Address],
    name: str = "the map",
    copies: int | None = None,
) -> Result:
    """Decide whether the map lands in the host, is one-to-one, and puts each guest link on a host link.

    It is called as `place(node)`, or, if `copies` is given, as `place(copy, node)`; the copies must then be disjoint.
    """
    what = guest.name if (copies or 1) == 1 else f"{copies} disjoint copies of {guest.name}"
    claim = f"{name} places {what} in {host.name} one-to-one with dilation and congestion at most 1"
    image, obligations = partial(of_one_copy, place=place) if copies is None else place, 0
    try:
        goals = MapGoals(
            Topology(guest, few_ports=False), Topology(host, few_ports=False), image, copies or 1
        )
        for goal in goals.goals(one_to_one=True, dilation=1):
            if (found := solve([goal.wrong])) is not None:
                failure = _replayed(goals, image, name, goal, found)
                return Result(
                    claim, Verdict.REFUTED, method="smt", failure=failure, reason=failure.words()[0]
                )
            obligations += 1
    except (Untranslatable, OutOfTime) as error:
        reason = error.reason() if isinstance(error, Undecided) else str(error) or "The time limit passed."
        return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)
    most = int(guest.size > 1)
    facts = {"dilation": most, "congestion": most, "copies": copies or 1, "obligations": obligations}
    return Result(claim, Verdict.HOLDS, method="smt", facts=facts)


def _replayed(
    goals: MapGoals, image: Callable[..., Address], name: str, goal: Goal, found: Solution
) -> Counterexample:
    """The solver's counterexample at its smallest nodes, once Python has found it too."""
    found = least(goal.wrong, tuple(term for spot in goal.spots for term in _key(spot)), found)
    host, spots = goals.host.network, (goal.spots[0], goal.spots[-1])
    copy, other_copy = (found[spot.copy] for spot in spots)
    node, other = (goals.guest.address(tuple(found[part] for part in spot.node)) for spot in spots)
    with GuardedCall(name).blamed(lambda: {"node": node}):
        at, other_at = image(copy, node), image(other_copy, other)
    if at not in host:
        return Outside(node, show(at))
    if goal.name == "collision" and at == other_at:
        return Collision((node, other), (copy, other_copy), at)
    if goal.name == "long-link" and at != other_at and not host.linked(at, other_at):
        return UnlinkedEnds((node, other), (at, other_at), copy)
    raise Untranslatable(f"at {show(node)} it may loop for too long, or give a value of another kind", name)
