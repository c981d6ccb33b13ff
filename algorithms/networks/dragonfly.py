"""The dragonfly of Kim, Dally, Scott and Abts: groups of `a` routers, each router with `h` global links.

An address is (group, router). The routers of a group are all linked, and one global link joins each two of the
a·h + 1 groups. A group's global links lead to the other groups in rising order, `h` from each router in turn.

A route by way of a third group takes up to three local hops, and the usual scheme gives each its own virtual
channel. Two are enough here: `rank` says why.
"""

from collections.abc import Iterator

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.verify.functions.stated_router import routing
from topocert.verify.hop import EJECT, Ejection, Hop
from topocert.verify.network import FormulaNetwork, grid

Router = tuple[int, int]
DIRECT = -1
"""The header of a packet that has no further group to visit on its way."""


def gateway(group: int, other: int, h: int) -> int:
    """The router of `group` that has the global link to the group `other`."""
    return (other - (other > group)) // h


def across(node: Router, link: int, h: int) -> Router:
    """The far end of one of the router's `h` global links."""
    group, place = node[0], node[1] * h + link
    other = place + (place >= group)
    return other, gateway(other, group, h)


def neighbour(node: Router, port: int, a: int, h: int) -> Router:
    """The first `a` ports lead to the routers of the group, and the rest are the global links."""
    return (node[0], port) if port < a else across(node, port - a, h)


def towards(node: Router, other: int, h: int) -> Router:
    """The next router on the direct way to another group."""
    group, way_out = node[0], gateway(node[0], other, h)
    return (other, gateway(other, group, h)) if node[1] == way_out else (group, way_out)


def minimal(node: Router, dst: Router, h: int) -> Hop:
    """Over the one global link between the two groups. The hop in the destination's group is on VC 1."""
    return Hop(dst, 1) if node[0] == dst[0] else Hop(towards(node, dst[0], h), 0)


def onward(node: Router, dst: Router, h: int) -> tuple[Router, int]:
    """The next router and VC, from the intermediate group on. Only a local hop there to a higher router is on VC 0."""
    if node[0] == dst[0]:
        return dst, 1
    step = towards(node, dst[0], h)
    return step, 0 if step[0] == node[0] and step[1] > node[1] else 1


def third_groups(src: Router, dst: Router, a: int, h: int) -> list[int]:
    """A packet for its own group stays in it."""
    groups = [group for group in range(a * h + 1) if group not in (src[0], dst[0])]
    return groups if groups and src[0] != dst[0] else [DIRECT]


@routing(headers=third_groups, choice="oblivious")
def valiant(node: Router, dst: Router, header: int, h: int) -> Hop | Ejection:
    """Directly to the group in the header, and from there directly to the destination."""
    if node == dst:
        return EJECT
    if header != DIRECT and header != node[0]:
        return Hop(towards(node, header, h), 0)
    step, vc = onward(node, dst, h)
    return Hop(step, vc, header=DIRECT)


@routing(choice="oblivious")
def ugal(node: Router, dst: Router, src: Router, a: int, h: int) -> Iterator[Hop]:
    """The minimal route or any of Valiant's. A real router picks by its queues, so every pick is offered.

    The global link by which a packet leaves its first group says which it picked, so it needs no header.
    """
    if node[0] != src[0] or node[0] == dst[0]:
        step, vc = onward(node, dst, h)
        yield Hop(step, vc)
        return
    for link in range(h):
        yield Hop(across(node, link, h), 0)
    if node == src:
        for router in range(a):
            if router != node[1]:
                yield Hop((node[0], router), 0)


def rank(node: Router, next: Router, vc: int, h: int) -> tuple[int, int]:
    """Rises along every route of the three routings.

    Call a router's number, plus that of the routers at the far ends of its global links, its height. A global link
    joins routers of equal height, and within a group the height rises with the number. So on VC 0 a route may
    first go down, and then only climbs. On VC 1 it only descends, and may last go up.
    """
    height = node[1] + across(node, 0, h)[1]
    is_local = node[0] == next[0]
    if vc == 0:
        return (0, 0) if is_local and next[1] < node[1] else (1, 2 * height + is_local)
    return (3, 0) if is_local and next[1] > node[1] else (2, is_local - 2 * height)


def _dragonfly(a: int, h: int) -> FormulaNetwork:
    name = f"dragonfly:{a},{h}"
    require(a >= 1 and h >= 1, name, "a group needs a router, and a router a global link")
    require_word((a * (a * h + 1)).bit_length(), name)
    return FormulaNetwork(name, {"a": a, "h": h}, grid((a * h + 1, a)), neighbour, a + h)


def _measures(network: FormulaNetwork) -> Measures:
    a, h = network.parameters["a"], network.parameters["h"]
    degree = a - 1 + h
    return Measures(network.size * degree // 2, degree, degree, 1 if a == 1 else 3)


dragonfly = Family(
    "A,H",
    _dragonfly,
    _measures,
    routings={
        "minimal": NamedRouting(minimal, rank=rank),
        "valiant": NamedRouting(valiant, rank=rank),
        "ugal": NamedRouting(ugal, rank=rank),
    },
    two_way=True,
    layout="circle",
)
