"""Find deadlocks in hypercycles and meshes that are too large to enumerate. A jam is a cycle of waiting packets.

A jam lies along one axis. Each packet takes one channel from its source and waits for the next packet's,
so the jam can be reached from the empty network under any kind of switching.
"""

import math
from typing import Any, NamedTuple

from topocert.proofs.hypercycle.factor import shifted
from topocert.proofs.theorem import assume, theorem
from topocert.verify.hop import Hop, replace
from topocert.verify.network import Address
from topocert.verify.runtime.limits import check_time
from topocert.verify.symbolic.guided import Routed, hop_of, is_link
from topocert.verify.symbolic.refutations import SHOWN, Jam, Packet

MAX_LISTED = 20_000
"""A longer cycle is proved by the solver, and only its start is listed."""


class _Candidate(NamedTuple):
    """Packets that go `stride` places twice: two head on, or else one behind another all the way round."""

    length: int
    head_on: bool
    axis: int
    m: int
    stride: int


def on_axis(origin: Address, axis: int, x: int) -> Address:
    return replace(origin, axis, x) if isinstance(origin, tuple) else x


def _packet(net: Routed, src: Address, dst: Address) -> Packet | None:
    check_time()
    holds = hop_of(net, src, dst)
    if holds.next == dst or not is_link(net, src, holds.next):
        return None
    wants = hop_of(net, holds.next, dst)
    return Packet(src, dst, holds, wants) if is_link(net, holds.next, wants.next) else None


def _goes_all_the_way_round(net: Routed, origin: Address, candidate: _Candidate) -> bool:
    _, _, axis, m, stride = candidate
    common = math.gcd(m, stride)

    @theorem
    def each_waits_for_the_next(x: int) -> bool:
        assume(0 <= x < m and x % common == 0)
        src, middle, dst, beyond = (on_axis(origin, axis, shifted(x, k * stride, m)) for k in range(4))
        holds_one = hop_of(net, src, dst).next == middle and is_link(net, src, middle) and middle != dst
        return holds_one and hop_of(net, middle, dst) == hop_of(net, middle, beyond)

    return bool(each_waits_for_the_next.prove())


def _replayed(net: Routed, origin: Address, candidate: _Candidate, half_duplex: bool) -> Jam | None:
    """Run the routing in Python on each packet."""
    length, head_on, axis, m, stride = candidate
    listed, packets = length if length <= MAX_LISTED else SHOWN, []
    for k in range(listed):
        ends = (2 * k, 2 - 2 * k) if head_on else (k, k + 2)
        packet = _packet(net, *(on_axis(origin, axis, end * stride % m) for end in ends))
        if packet is None:
            return None
        packets.append(packet)

    def resource(tail: Address, hop: Hop) -> tuple[Any, ...]:
        return (*(sorted((tail, hop.next)) if half_duplex else (tail, hop.next)), hop.vc)

    held = [resource(packet.src, packet.holds) for packet in packets]
    wanted = [resource(packet.holds.next, packet.wants) for packet in packets]
    if len(set(held)) < listed or wanted[:-1] != held[1:]:
        return None
    closes = wanted[-1] == held[0] if listed == length else _goes_all_the_way_round(net, origin, candidate)
    return Jam(length, packets) if closes else None


def find_jam(net: Routed, origin: Address, factors: list[tuple[int, int]], half_duplex: bool) -> Jam | None:
    """The shortest of the usual jams that this routing has. Finding none proves nothing."""
    candidates = []
    for axis, (m, rho) in enumerate(factors):
        if m >= 4 * rho:
            candidates.append(_Candidate(m // math.gcd(m, rho), False, axis, m, rho))
        strides = (rho, rho - 1) if half_duplex else ()
        candidates += [_Candidate(2, True, axis, m, stride) for stride in strides if 0 < 2 * stride < m]
    return next(filter(None, (_replayed(net, origin, one, half_duplex) for one in sorted(candidates))), None)
