"""Theorems about the crossed cube and its routing, for every n up to 64.

CQ(n) is the part of CQ(64) below 2**n, so the work is done there, by induction on the pairs of bits.
"""

from typing import Annotated

from topocert.algorithms.crossed_cube.network import (
    diameter,
    distance,
    first_nearer_port,
    flip_back,
    flip_front,
    has_bit,
    hops_with_pair,
    leads_nearer,
    neighbour,
    odd_bits,
    shortest,
    twist,
)
from topocert.proofs.theorem import U64, assume, theorem, use
from topocert.verify.lean_steps import COUNT_IS_THE_DISTANCE

WORD = 64
UP_TO_64 = "n ≤ 64"
ODD = 0xAAAA_AAAA_AAAA_AAAA
RELATED = (0b00, 0b11, 0b10, 0b01)
"""The pair that the paper's definition relates to each pair."""

Dimension = Annotated[int, range(1, WORD + 1)]
Port = Annotated[int, range(WORD)]
Pair = Annotated[int, range(4)]


def is_word(u: int, n: int) -> bool:
    return 0 <= u < 1 << n


@theorem
def odd_bits_are_alternate(n: Dimension) -> bool:
    """The mask holds the odd bits below n."""
    return odd_bits(n) == ODD & ((1 << n) - 1)


@theorem(hide=[odd_bits])
def cubes_are_nested(u: U64, port: Port, n: Dimension) -> bool:
    """A link of CQ(n) joins two different n-bit words, and is that link of CQ(64)."""
    assume(port < n and is_word(u, n))
    use(odd_bits_are_alternate, n)
    use(odd_bits_are_alternate, WORD)
    v = neighbour(u, port, n)
    return v != u and 0 <= v < 1 << WORD and is_word(v, n) and v == neighbour(u, port, WORD)


@theorem(scope=UP_TO_64, hide=[odd_bits])
def links_are_two_way(u: U64, port: Port, n: Dimension) -> bool:
    """Taking the same port twice leads back."""
    assume(port < n and is_word(u, n))
    use(odd_bits_are_alternate, n)
    return neighbour(neighbour(u, port, n), port, n) == u


@theorem(scope=UP_TO_64, hide=[odd_bits])
def links_are_as_defined(u: U64, port: Port, pair: Annotated[int, range(WORD // 2)], n: Dimension) -> bool:
    """A link flips one bit, takes each pair below it to the related pair, and changes nothing else."""
    assume(port < n and is_word(u, n))
    use(odd_bits_are_alternate, n)
    before, after = (u >> 2 * pair) & 3, (neighbour(u, port, n) >> 2 * pair) & 3
    if pair == port // 2:
        return after == (flip_front(before) if port % 2 else flip_back(before))
    return after == (RELATED[before] if pair < port // 2 else before) and twist(before) == RELATED[before]


@theorem
def neighbour_by_pairs(u: U64, port: Port) -> bool:
    """A link either changes the lowest pair alone, or twists it and is a link between the pairs above."""
    v = neighbour(u, port, WORD)
    if port < 2:
        return v >> 2 == u >> 2 and v & 3 == (u & 3) ^ (port + 1)
    return v >> 2 == neighbour(u >> 2, port - 2, WORD) and v & 3 == twist(u & 3)


@theorem
def distance_is_positive(u: U64, v: U64) -> bool:
    """In CQ(64), `distance` is 0 between equal words and positive between others."""
    return distance(u, v, WORD) == 0 if u == v else distance(u, v, WORD) > 0


@theorem
def distance_by_pairs(u: U64, v: U64) -> bool:
    """`distance` is 0 only between equal words, and extends the distance between the pairs above the lowest."""
    hops = distance(u, v, WORD)
    assert hops >= 0 and (hops == 0) == (u == v)
    return hops == hops_with_pair(distance(u >> 2, v >> 2, WORD), u & 3, v & 3)


@theorem(cases={"n": range(1, WORD + 1)})
def leading_zeros_cost_nothing(u: U64, v: U64, n: Dimension) -> bool:
    """Between the low n bits of two words, `distance` in CQ(n) is that in CQ(64)."""
    u, v = u & ((1 << n) - 1), v & ((1 << n) - 1)
    return distance(u, v, n) == distance(u, v, WORD)


@theorem(hide=[distance])
def distances_are_nested(u: U64, v: U64, n: Dimension) -> bool:
    """`distance` in CQ(n) is that in CQ(64)."""
    assume(is_word(u, n) and is_word(v, n))
    use(leading_zeros_cost_nothing, u, v, n)
    return distance(u, v, n) == distance(u, v, WORD)


@theorem(hide=[distance], decreases=lambda port: port)
def no_hop_gains_two(u: U64, v: U64, port: Port) -> bool:
    """A hop in CQ(64) changes `distance` by at most 1."""
    step = neighbour(u, port, WORD)
    use(neighbour_by_pairs, u, port)
    use(distance_by_pairs, u, v)
    use(distance_by_pairs, step, v)
    use(no_hop_gains_two, u >> 2, v >> 2, port - 2)
    return abs(distance(step, v, WORD) - distance(u, v, WORD)) <= 1


def port_with_pair(port: int, hops: int, pair: int, wanted: int) -> int:
    """A port that leads nearer, given one that does so for the pairs above, which are `hops` apart."""
    if hops == 0:
        return int(pair ^ wanted == 2)
    # The last hop of the pairs above must not leave this pair with two hops of its own.
    return 0 if hops == 1 and twist(pair) ^ wanted == 3 else port + 2


def nearer_port(u: int, v: int) -> int:
    port, hops = 0, 0
    for shift in range(WORD - 2, -1, -2):
        pair, wanted = (u >> shift) & 3, (v >> shift) & 3
        port, hops = port_with_pair(port, hops, pair, wanted), hops_with_pair(hops, pair, wanted)
    return port


@theorem
def nearer_port_by_pairs(u: U64, v: U64) -> bool:
    """The witness extends the witness for the pairs above the lowest."""
    above = nearer_port(u >> 2, v >> 2), distance(u >> 2, v >> 2, WORD)
    return nearer_port(u, v) == port_with_pair(*above, u & 3, v & 3)


@theorem(hide=[distance, nearer_port], decreases=lambda n: n)
def some_hop_gains_one(u: U64, v: U64, n: Dimension) -> bool:
    """Between n-bit words of CQ(64), some port below n lowers `distance` by 1."""
    assume(u != v and is_word(u, n) and is_word(v, n))
    port = nearer_port(u, v)
    use(nearer_port_by_pairs, u, v)
    use(some_hop_gains_one, u >> 2, v >> 2, n - 2)
    use(neighbour_by_pairs, u, port)
    use(distance_by_pairs, u, v)
    use(distance_by_pairs, u >> 2, v >> 2)
    step = neighbour(u, port, WORD)
    use(distance_by_pairs, step, v)
    return 0 <= port < n and distance(step, v, WORD) == distance(u, v, WORD) - 1


@theorem(hide=[distance, neighbour, is_word])
def distance_is_a_lower_bound(u: U64, v: U64, port: Port, n: Dimension) -> bool:
    """`distance` is 0 only at the destination, and no hop lowers it by more than 1."""
    assume(port < n and is_word(u, n) and is_word(v, n))
    step, hops = neighbour(u, port, n), distance(u, v, n)
    use(cubes_are_nested, u, port, n)
    use(distances_are_nested, u, v, n)
    use(distances_are_nested, step, v, n)
    use(distance_is_positive, u, v)
    use(no_hop_gains_two, u, v, port)
    return hops >= 0 and (hops == 0) == (u == v) and distance(step, v, n) >= hops - 1


@theorem(hide=[distance, neighbour, nearer_port, is_word])
def distance_is_reached(u: U64, v: U64, n: Dimension) -> bool:
    """Some hop lowers `distance` by 1."""
    assume(u != v and is_word(u, n) and is_word(v, n))
    port = nearer_port(u, v)
    step = neighbour(u, port, n)
    use(some_hop_gains_one, u, v, n)
    use(cubes_are_nested, u, port, n)
    use(distances_are_nested, u, v, n)
    use(distances_are_nested, step, v, n)
    return 0 <= port < n and distance(step, v, n) == distance(u, v, n) - 1


def is_tried_first(u: int, port: int, other: int) -> bool:
    if has_bit(u, other):
        return has_bit(u, port) and port >= other
    return has_bit(u, port) or port <= other


@theorem(hide=[odd_bits])
def ports_are_tried_in_node_order(u: U64, port: Port, other: Port, n: Dimension) -> bool:
    """The port that is tried first leads to the lesser node."""
    assume(port < n and other < n and is_tried_first(u, port, other))
    return neighbour(u, port, n) <= neighbour(u, other, n)


@theorem(hide=[distance, leads_nearer])
def search_finds_the_first_port(u: U64, v: U64, other: Port, n: Dimension) -> bool:
    """If some port leads nearer, then so does the one that is chosen, and it is tried no later."""
    assume(other < n)
    hops = distance(u, v, n)
    assume(leads_nearer(u, other, v, hops, n))
    port = first_nearer_port(u, v, n)
    return 0 <= port < n and leads_nearer(u, port, v, hops, n) and is_tried_first(u, port, other)


@theorem(
    hide=[distance, neighbour, first_nearer_port, is_tried_first, nearer_port, is_word],
    scope=UP_TO_64,
    written=[COUNT_IS_THE_DISTANCE],
)
def routing_is_shortest(u: U64, v: U64, other: Port, n: Dimension) -> bool:
    """Routing takes a link to the first neighbour that is 1 nearer, so each route is a shortest one."""
    assume(u != v and other < n and is_word(u, n) and is_word(v, n))
    hops, port, step = distance(u, v, n), first_nearer_port(u, v, n), shortest(u, v, n)
    use(distance_is_reached, u, v, n)
    use(search_finds_the_first_port, u, v, nearer_port(u, v), n)
    use(distance_is_a_lower_bound, u, v, port, n)
    use(search_finds_the_first_port, u, v, other, n)
    use(ports_are_tried_in_node_order, u, port, other, n)
    rival = neighbour(u, other, n)
    assert distance(rival, v, n) >= hops or step <= rival
    return 0 <= port < n and step == neighbour(u, port, n) and distance(step, v, n) == hops - 1


@theorem(hide=[distance], decreases=lambda n: n)
def distances_reach_the_diameter(u: U64, v: U64, n: Dimension) -> bool:
    """In CQ(64), n-bit words are at most n // 2 + 1 apart, and 0 is that far from the last of them."""
    assume(is_word(u, n) and is_word(v, n))
    last = (1 << n) - 1
    use(distances_reach_the_diameter, u >> 2, v >> 2, n - 2)
    use(distance_by_pairs, u, v)
    use(distance_by_pairs, 0, last)
    use(distance_by_pairs, 0, 0)
    return distance(u, v, WORD) <= distance(0, last, WORD) == n // 2 + 1


@theorem(scope=UP_TO_64, hide=[distance, neighbour, nearer_port], written=[COUNT_IS_THE_DISTANCE])
def diameter_is_the_greatest_distance(u: U64, v: U64, n: Dimension) -> bool:
    """The diameter is n // 2 + 1, which is the distance from 00..0 to 11..1."""
    assume(is_word(u, n) and is_word(v, n))
    last = (1 << n) - 1
    use(distances_reach_the_diameter, u, v, n)
    use(distances_are_nested, u, v, n)
    use(distances_are_nested, 0, last, n)
    # Not needed for the formula, but for `distance` to be the length of a shortest path.
    use(distance_is_a_lower_bound, u, v, 0, n)
    use(distance_is_reached, u, v, n)
    return distance(u, v, n) <= distance(0, last, n) == diameter(n)


@theorem
def one_more_pair_keeps_the_count_exact(hops: int, after: int, pair: Pair, wanted: Pair) -> bool:
    """If no hop changes the count of the pairs above by 2, the same goes for `hops_with_pair`.

    Some hop lowers that by 1, if one lowers the count above or that is 0.
    """
    assume(hops >= 0 and after >= 0 and abs(after - hops) <= 1)
    total = hops_with_pair(hops, pair, wanted)
    assert total >= 0 and (total == 0) == (hops == 0 and pair == wanted) and total <= max(hops + 1, 2)
    # The outcomes of port 0, of port 1, and of a port above, which takes the pairs above to `after` hops.
    moved = [hops_with_pair(hops, flip(pair), wanted) for flip in (flip_back, flip_front)]
    moved.append(hops_with_pair(after, twist(pair), wanted))
    assert all(abs(outcome - total) <= 1 for outcome in moved)
    return total == 0 or (hops > 0 and after != hops - 1) or total - 1 in (moved if hops else moved[:2])
