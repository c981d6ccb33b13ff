"""One packet's route, checked hop by hop. It needs no list of links, so the network may be huge."""

from dataclasses import replace
from typing import Any

from topocert.verify.delivery.replay import show_path
from topocert.verify.described.doubts import heeding_files
from topocert.verify.network import Address, plain, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing, State
from topocert.verify.routing_failures import Undelivered
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time

MAX_HOPS = 10**6


def refuse_long_route(hops: int) -> None:
    refuse_above(MAX_HOPS, hops, "the route has at least {} hops", "Choose nodes that are nearer.")


def walk(routing: Routing, src: Address, dst: Address) -> Result:
    """Follow the first hop offered in each state. The facts are `path`, `hops` and `vcs`."""
    network = routing.network
    state, path, vcs = State(src, dst, src, src, 0), [src], list[int]()
    seen: set[tuple[Any, ...]] = set()
    failure, choices = None, False

    def own(address: Address) -> Address:
        """As the network writes it, so that a numpy integer never reaches the next call."""
        return network.address(network.number(address))

    while state.node != dst:
        check_time()
        refuse_long_route(len(vcs) + 1)
        key = (state.node, *(getattr(state, name) for name in routing.reads))
        hops = routing.hops(state)
        if key in seen:
            story = f"comes back to {show(state.node)} in the same state, for ever"
            failure = Undelivered(src, dst, tuple(path), "loop", story)
        elif not hops:
            failure = Undelivered(src, dst, tuple(path), "no-hop", f"is offered no hop at {show(state.node)}")
        elif hops[0].next not in network or not network.linked(state.node, own(hops[0].next)):
            target = "on" if hops[0].next is None else f"to {show(hops[0].next)}"
            story = f"is sent from {show(state.node)} {target} over no link"
            failure = Undelivered(src, dst, tuple(path), "not-a-link", story, next=(hops[0].next,))
        if failure:
            break
        seen.add(key)
        choices |= len(hops) > 1
        state = State(own(hops[0].next), dst, src, state.node, int(hops[0].vc))
        path.append(state.node)
        vcs.append(state.vc)
    flow = f"a packet from {show(src)} to {show(dst)}"
    claim = f"{routing.name} routing on {network.name} delivers {flow}"
    scope = "this route, which takes the first of the hops offered" if choices else "this route"
    facts = {"path": list(map(plain, path)), "hops": len(vcs), "vcs": vcs}
    details = (show_path(path), *([f"Virtual channels: {' '.join(map(str, vcs[:200]))}"] if any(vcs) else []))
    if failure is None:
        result = Result(claim, Verdict.HOLDS, scope, assumptions=routing.assumptions)
    else:
        headline = f"under {routing.name} routing on {network.name}, {flow} {failure.story}"
        result = Result(claim, Verdict.REFUTED, scope, failure=failure, headline=headline)
    return replace(heeding_files(result, network, routing), facts=facts, details=details)
