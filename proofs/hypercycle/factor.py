"""Routing in one factor G(m, rho), for all m and rho.

The ranks are functions of a channel alone: its two ends and its virtual channel. A rank that rises from
each hop of a route to the next shows that the channels' dependencies have no cycle.
"""

from collections.abc import Callable
from typing import Annotated

from topocert.algorithms.hypercycle import network, routing
from topocert.algorithms.hypercycle.routing import BLOCK, LONG_FIRST, NOWRAP, PARITY, PLUS
from topocert.proofs.theorem import assume, theorem, use
from topocert.verify.hop import Hop

Tie = Annotated[int, range(4)]
Order = Annotated[int, range(2)]
_DIVISIONS = (routing.hops_to_cover, routing.short_hop)


# The words of the statements. They do not lean on the routings' own helpers.


def is_factor(m: int, rho: int) -> bool:
    """A torus may also have a side of 1."""
    return rho >= 1 and (2 * rho <= m or m == rho == 1)


def places_up(x: int, t: int, m: int) -> int:
    return t - x if t >= x else t - x + m


def goes_up(x: int, t: int, m: int) -> bool:
    return 2 * places_up(x, t, m) <= m


def places(x: int, t: int, m: int) -> int:
    """The shorter way round."""
    return min(places_up(x, t, m), places_up(t, x, m))


def shifted(x: int, by: int, m: int) -> int:
    """x + by (mod m), for a shift of at most m."""
    return x + by - m if x + by >= m else x + by + m if x + by < 0 else x + by


def port_to(x: int, y: int, m: int) -> int:
    return 2 * places(x, y, m) - (2 if goes_up(x, y, m) else 1)


def linked(x: int, y: int, m: int, rho: int) -> bool:
    """By the network's own `neighbour`."""
    port = port_to(x, y, m)
    return 0 <= y < m and y != x and 0 <= port < 2 * rho and network.factor_neighbour(x, port, m) == y


def path_port(x: int, y: int, m: int) -> int:
    return 0 if y > x else 1


def linked_in_a_path(x: int, y: int, m: int, rho: int) -> bool:
    return 0 <= y < m and y != x and network.path_neighbour(x, path_port(x, y, m), m) == y


def greedy_is_safe(m: int, rho: int, tie: int, half_duplex: bool) -> bool:
    alternates = tie == BLOCK or (tie == PARITY and rho % 2 == 1)
    return m < 4 * rho or (m == 4 * rho and (alternates or (tie == NOWRAP and not half_duplex)))


def has_two_lengths(m: int, rho: int) -> bool:
    return rho >= 2 or m <= 3


def line_hops(x: int, t: int, m: int, rho: int) -> int:
    return routing.hops_to_cover(abs(t - x), rho)


def greedy_rank(x: int, hop: Hop, m: int, rho: int, tie: int, order: int) -> int:
    """Only a tie takes two long hops, so a long hop ranks by how many ties in a row lead up to it."""
    if places(x, hop.next, m) < rho:
        return 3 if order == LONG_FIRST else -1
    up = goes_up(x, hop.next, m)
    before = shifted(x, -rho if up else rho, m)
    if m != 4 * rho or routing.tie_goes_up(before, m, rho, tie) != up:
        return 0
    return 2 if routing.tie_goes_up(shifted(x, 2 * rho, m), m, rho, tie) == up else 1


def _position(x: int, up: bool, m: int) -> int:
    return x if up else m - 1 - x


def dateline_rank(x: int, hop: Hop, m: int, rho: int, tie: int, order: int) -> int:
    return (m if hop.vc else 0) + _position(x, goes_up(x, hop.next, m), m)


def line_rank(x: int, hop: Hop, m: int, rho: int, tie: int, order: int) -> int:
    return _position(x, hop.next > x, m)


def two_length_rank(x: int, hop: Hop, m: int, rho: int, tie: int, order: int) -> int:
    length = places(x, hop.next, m)
    if length < rho - 1:
        return 2 * m
    return (0 if length == rho else m) + _position(x, goes_up(x, hop.next, m), m)


def greedy_hop(x: int, t: int, m: int, rho: int, tie: int, order: int) -> Hop:
    return Hop(routing.greedy_step(x, t, m, rho, tie, order))


def dateline_hop(x: int, t: int, m: int, rho: int, tie: int, order: int) -> Hop:
    return Hop(routing.greedy_step(x, t, m, rho, tie, order), routing.dateline_vc(x, t, m, rho, tie))


def line_hop(x: int, t: int, m: int, rho: int, tie: int, order: int) -> Hop:
    return Hop(routing.line_step(x, t, rho))


def two_length_hop(x: int, t: int, m: int, rho: int, tie: int, order: int) -> Hop:
    return Hop(routing.two_length_step(x, t, m, rho, tie))


def _rises(
    hop: Callable[..., Hop], rank: Callable[..., int], x: int, t: int, m: int, rho: int, tie: int, order: int
) -> bool:
    first = hop(x, t, m, rho, tie, order)
    if first.next == t:
        return True
    second = hop(first.next, t, m, rho, tie, order)
    return rank(x, first, m, rho, tie, order) < rank(first.next, second, m, rho, tie, order)


# Division, which is all the nonlinear arithmetic that the rest needs.


@theorem
def hops_bracket_the_places(d: int, rho: int) -> bool:
    """`hops_to_cover` is ⌈d / rho⌉, and `short_hop` is what the long hops leave."""
    assume(rho >= 1 and d >= 0)
    short = d - routing.hops_to_cover(d, rho) * rho + rho
    return 1 <= short <= rho and routing.short_hop(d, rho) == short


@theorem
def multiples_lie_apart(a: int, b: int, rho: int) -> bool:
    """Two multiples of rho are equal, or at least rho apart."""
    assume(rho >= 1)
    return a * rho == b * rho if a == b else a * rho + rho <= b * rho if a < b else b * rho + rho <= a * rho


def _compare_hops(d: int, e: int, more: int, rho: int) -> None:
    """All that it takes to compare the hops for d places, and `more`, with the hops for e."""
    use(hops_bracket_the_places, d, rho)
    use(hops_bracket_the_places, e, rho)
    use(multiples_lie_apart, routing.hops_to_cover(d, rho) + more, routing.hops_to_cover(e, rho), rho)


@theorem(hide=_DIVISIONS)
def a_long_hop_saves_one(d: int, rho: int) -> bool:
    """Covering rho more places takes one more hop."""
    assume(rho >= 1 and d >= 0)
    _compare_hops(d, d + rho, 1, rho)
    return routing.hops_to_cover(d + rho, rho) == routing.hops_to_cover(d, rho) + 1


@theorem
def one_hop_covers_the_reach(d: int, rho: int) -> bool:
    """No places take no hop, and from 1 to rho places take one."""
    assume(rho >= 1 and 0 <= d <= rho)
    return routing.hops_to_cover(d, rho) == (1 if d else 0)


@theorem(hide=_DIVISIONS)
def the_short_hop_saves_one(d: int, rho: int) -> bool:
    """The short hop is within reach, does not overshoot, and leaves one hop fewer."""
    assume(rho >= 1 and d >= 1)
    hop, hops = routing.short_hop(d, rho), routing.hops_to_cover(d, rho)
    use(multiples_lie_apart, hops, 0, rho)
    _compare_hops(d, d - hop, -1, rho)
    return 1 <= hop <= min(d, rho) and routing.hops_to_cover(d - hop, rho) == hops - 1


@theorem(hide=_DIVISIONS)
def more_places_take_no_fewer_hops(d: int, e: int, rho: int) -> bool:
    """More places never take fewer hops."""
    assume(rho >= 1 and 0 <= d <= e)
    _compare_hops(d, e, 0, rho)
    return routing.hops_to_cover(d, rho) <= routing.hops_to_cover(e, rho)


# The factor.


@theorem
def factor_links(x: int, y: int, port: int, m: int, rho: int) -> bool:
    """The ports of x lead to exactly the nodes x ± 1 .. x ± rho (mod m)."""
    assume(rho >= 1 and 2 * rho <= m and 0 <= x < m and 0 <= y < m and 0 <= port < 2 * rho)
    head = network.factor_neighbour(x, port, m)
    return (
        0 <= head < m
        and 1 <= places(x, head, m) <= rho
        and linked(x, y, m, rho) == (1 <= places(x, y, m) <= rho)
    )


@theorem(hide=_DIVISIONS)
def measures_vanish_only_on_arrival(x: int, t: int, m: int, rho: int) -> bool:
    """The distance, the places to go and the hops along the line are 0 at the destination, and else positive."""
    assume(rho >= 1 and 0 <= x < m and 0 <= t < m)
    use(one_hop_covers_the_reach, 0, rho)
    use(one_hop_covers_the_reach, 1, rho)
    use(more_places_take_no_fewer_hops, 1, places(x, t, m), rho)
    use(more_places_take_no_fewer_hops, 1, abs(t - x), rho)
    measures = routing.factor_distance(x, t, m, rho), places(x, t, m), line_hops(x, t, m, rho)
    return all(measure == 0 if x == t else measure > 0 for measure in measures)


@theorem(hide=_DIVISIONS)
def the_farthest_nodes(x: int, t: int, m: int, rho: int) -> bool:
    """The diameter of a factor is ⌈⌊m / 2⌋ / rho⌉, and no route along the line is longer than end to end."""
    assume(rho >= 1 and 0 <= x < m and 0 <= t < m)
    use(more_places_take_no_fewer_hops, places(x, t, m), m // 2, rho)
    use(more_places_take_no_fewer_hops, abs(t - x), m - 1, rho)
    diameter = routing.factor_distance(0, m // 2, m, rho)
    is_reached = routing.factor_distance(x, t, m, rho) <= diameter == routing.hops_to_cover(m // 2, rho)
    return is_reached and line_hops(x, t, m, rho) <= line_hops(0, m - 1, m, rho)


@theorem(hide=_DIVISIONS)
def factor_distance_is_a_lower_bound(x: int, t: int, port: int, m: int, rho: int) -> bool:
    """Each link stays in the factor, and lowers `factor_distance` by at most 1."""
    assume(is_factor(m, rho) and 0 <= x < m and 0 <= t < m and 0 <= port < 2 * rho)
    y = network.factor_neighbour(x, port, m)
    use(a_long_hop_saves_one, places(y, t, m), rho)
    use(more_places_take_no_fewer_hops, places(x, t, m), places(y, t, m) + rho, rho)
    return 0 <= y < m and routing.factor_distance(x, t, m, rho) <= routing.factor_distance(y, t, m, rho) + 1


def _use_the_division_lemmas(d: int, rho: int) -> None:
    use(a_long_hop_saves_one, d - rho, rho)
    use(one_hop_covers_the_reach, d, rho)
    use(one_hop_covers_the_reach, 0, rho)
    use(more_places_take_no_fewer_hops, 0, d - min(d, rho), rho)


@theorem(hide=_DIVISIONS)
def greedy_is_minimal(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Each greedy hop is a link and lowers `factor_distance` by 1, whatever the tie-break and the order."""
    assume(is_factor(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    _use_the_division_lemmas(places(x, t, m), rho)
    use(the_short_hop_saves_one, places(x, t, m), rho)
    y = routing.greedy_step(x, t, m, rho, tie, order)
    left = routing.factor_distance(y, t, m, rho)
    return linked(x, y, m, rho) and left == routing.factor_distance(x, t, m, rho) - 1


@theorem
def greedy_options_do_as_they_say(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Where a route has two hops, the order picks the first one's length and the tie-break its direction."""
    assume(is_factor(m, rho) and m <= 4 * rho and 0 <= x < m and 0 <= t < m and places(x, t, m) > rho)
    length = rho if order == LONG_FIRST else places(x, t, m) - rho
    up_at_a_tie = {BLOCK: x < rho or 2 * rho <= x < 3 * rho, PLUS: True, PARITY: x % 2 == 0, NOWRAP: x < t}
    up = up_at_a_tie[tie] if 2 * places(x, t, m) == m else goes_up(x, t, m)
    return routing.greedy_step(x, t, m, rho, tie, order) == shifted(x, length if up else -length, m)


@theorem(cases={"tie": range(4)})
def greedy_rank_rises(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Greedy routing has a rising rank if m < 4 rho, and at m = 4 rho with the block or nowrap tie-break,
    or with parity where rho is odd."""
    assume(is_factor(m, rho) and greedy_is_safe(m, rho, tie, False) and 0 <= x < m and 0 <= t < m and x != t)
    return _rises(greedy_hop, greedy_rank, x, t, m, rho, tie, order)


@theorem(cases={"tie": range(4)})
def greedy_rank_suits_half_duplex(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """That rank is the same in both directions of a link, but for nowrap at m = 4 rho."""
    assume(is_factor(m, rho) and greedy_is_safe(m, rho, tie, True) and 0 <= x < m and 0 <= t < m and x != t)
    y = routing.greedy_step(x, t, m, rho, tie, order)
    return greedy_rank(x, Hop(y), m, rho, tie, order) == greedy_rank(y, Hop(x), m, rho, tie, order)


@theorem(hide=_DIVISIONS)
def dateline_rank_rises(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Dateline routing has a rising rank, and is on virtual channel 0 until it has crossed and on 1 after."""
    assume(is_factor(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    y, vc = dateline_hop(x, t, m, rho, tie, order)
    use(the_short_hop_saves_one, places(x, t, m), rho)
    use(the_short_hop_saves_one, places(y, t, m), rho)
    crosses = goes_up(x, y, m) == (t < x)
    as_defined = vc == (0 if crosses else 1) or (2 * rho == m and vc in (0, 1))
    return as_defined and _rises(dateline_hop, dateline_rank, x, t, m, rho, tie, order)


@theorem(hide=_DIVISIONS)
def line_delivers(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Each hop of line routing is a link, and the route has ⌈|t - x| / rho⌉ of them."""
    assume(is_factor(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    _use_the_division_lemmas(abs(t - x), rho)
    y = routing.line_step(x, t, rho)
    return linked(x, y, m, rho) and 0 <= line_hops(y, t, m, rho) == line_hops(x, t, m, rho) - 1


@theorem
def line_rank_rises(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Line routing has a rising rank on one virtual channel."""
    assume(is_factor(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    return _rises(line_hop, line_rank, x, t, m, rho, tie, order)


@theorem
def path_delivers(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """On a path, each hop of line routing is a link and one place nearer, and the rank rises."""
    assume(rho == 1 and 0 <= x < m and 0 <= t < m and x != t)
    y = routing.line_step(x, t, rho)
    is_nearer = abs(t - y) == abs(t - x) - 1
    return (
        linked_in_a_path(x, y, m, rho) and is_nearer and _rises(line_hop, line_rank, x, t, m, rho, tie, order)
    )


@theorem
def two_length_delivers(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Each hop of two-length routing is a link, and arrives or gains at least rho - 1 places. It gains
    all that it can before the dateline, and in a complete graph."""
    assume(is_factor(m, rho) and has_two_lengths(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    y = routing.two_length_step(x, t, m, rho, tie)
    at_full_length = rho == m // 2 or goes_up(x, y, m) == (t < x)
    gain = min(places(x, t, m), rho if at_full_length else rho - 1)
    return linked(x, y, m, rho) and gain >= 1 and places(y, t, m) == places(x, t, m) - gain


@theorem
def two_length_rank_rises(x: int, t: int, m: int, rho: int, tie: Tie, order: Order) -> bool:
    """Two-length routing has a rising rank on one virtual channel."""
    assume(is_factor(m, rho) and has_two_lengths(m, rho) and 0 <= x < m and 0 <= t < m and x != t)
    return _rises(two_length_hop, two_length_rank, x, t, m, rho, tie, order)


@theorem
def two_long_hops_are_forced(x: int, port: int, m: int, rho: int) -> bool:
    """If m > 4 rho, the only shortest route from x to x + 2 rho is by way of x + rho."""
    assume(rho >= 1 and m > 4 * rho and 0 <= x < m and 0 <= port < 2 * rho)
    middle, t = shifted(x, rho, m), shifted(x, 2 * rho, m)
    y = network.factor_neighbour(x, port, m)
    exists = linked(x, middle, m, rho) and linked(middle, t, m, rho) and not linked(x, t, m, rho)
    return exists and t != x and (y == middle or not linked(y, t, m, rho))


@theorem
def no_minimal_routing_on_one_vc(first_port: Callable[[int, int], int], x: int, m: int, rho: int) -> bool:
    """If m > 4 rho, every minimal routing deadlocks on one virtual channel: when each node sends 2 rho
    places on, each packet takes its source's long link and waits for the next packet's."""
    assume(rho >= 1 and m > 4 * rho and 0 <= x < m)

    def first_hop(src: int) -> tuple[int, bool]:
        """Where the packet from src goes, and whether that is a step of a shortest route."""
        t = shifted(src, 2 * rho, m)
        port = first_port(src, t)
        if not 0 <= port < 2 * rho:
            return src, False
        use(two_long_hops_are_forced, src, port, m, rho)
        y = network.factor_neighbour(src, port, m)
        return y, linked(y, t, m, rho)

    y, is_minimal = first_hop(x)
    held_to, is_minimal_there = first_hop(y)
    waits_for_the_next = y != x and held_to == shifted(x, 2 * rho, m)
    return waits_for_the_next or not (is_minimal and is_minimal_there)
