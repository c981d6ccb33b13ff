"""One packet's route, checked hop by hop. It needs no list of links, so the network may be huge."""

from dataclasses import replace
from typing import Any

from topocert.verify.delivery.replay import show_path
from topocert.verify.described.doubts import heeding_files
from topocert.verify.headers import most_changes, unbounded
from topocert.verify.hop import EJECT, Header
from topocert.verify.network import Address, plain, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing, State
from topocert.verify.routing_failures import Undelivered, show_headers
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time

MAX_HOPS = 10**6


def refuse_long_route(hops: int) -> None:
    refuse_above(MAX_HOPS, hops, "the route has at least {} hops", "Choose nodes that are nearer.")


def _first_header(routing: Routing, src: Address, dst: Address, wanted: Header | None) -> list[Header]:
    """The header that the packet starts with, or none if it has none."""
    allowed = routing.headers_between(src, dst) if "header" in routing.reads and src != dst else []
    if wanted is not None and wanted not in allowed:
        some = ", ".join(map(show, allowed[:5])) + ", …" * (len(allowed) > 5)
        raise InputError(
            f"this packet cannot start with the header {show(wanted)}: "
            + (f"it has one of {some}" if allowed else "it has none")
        )
    return allowed[:1] if wanted is None else [allowed[allowed.index(wanted)]]


def walk(routing: Routing, src: Address, dst: Address, header: Header | None = None) -> Result:
    """Follow the first hop offered in each state. The facts are `path`, `hops`, `vcs` and perhaps `headers`."""
    routing.require_askable()
    network, headers = routing.network, _first_header(routing, src, dst, header)
    state, path, vcs = State(src, dst, src, src, 0, *headers), [src], list[int]()
    had = set(headers)
    seen: set[tuple[Any, ...]] = set()
    failure, choices = None, False

    def own(address: Address) -> Address:
        """As the network writes it, so that a numpy integer never reaches the next call."""
        return network.address(network.number(address))

    while headers or state.node != dst:
        check_time()
        refuse_long_route(len(vcs) + 1)
        key = (state.node, *(getattr(state, name) for name in routing.reads))
        hops = routing.hops(state)
        if key in seen:
            story = f"comes back to {show(state.node)} in the same state, for ever"
            failure = Undelivered(src, dst, tuple(path), "loop", story)
        elif not hops:
            failure = Undelivered(src, dst, tuple(path), "no-hop", f"is offered no hop at {show(state.node)}")
        elif hops[0].next is EJECT:
            choices |= len(hops) > 1
            if state.node == dst:
                break
            story = f"is ejected at {show(state.node)}, which is not its destination"
            failure = Undelivered(src, dst, tuple(path), "not-a-link", story, next=(None,))
        elif hops[0].next not in network or not network.linked(state.node, own(hops[0].next)):
            target = "on" if hops[0].next is None else f"to {show(hops[0].next)}"
            story = f"is sent from {show(state.node)} {target} over no link"
            failure = Undelivered(src, dst, tuple(path), "not-a-link", story, next=(hops[0].next,))
        if failure:
            break
        seen.add(key)
        choices |= len(hops) > 1
        if headers:
            headers.append(state.header if hops[0].header is None else hops[0].header)
            had.add(headers[-1])
            routing.headers.refuse_large(headers[-1])
            if len(had) > (most := most_changes(network.size)):
                raise unbounded(
                    routing.name, f"one packet gets more than {most:,} different ones", headers[-1]
                )
        state = State(own(hops[0].next), dst, src, state.node, int(hops[0].vc), *headers[-1:])
        path.append(state.node)
        vcs.append(state.vc)
    flow = f"a packet from {show(src)} to {show(dst)}"
    claim = f"{routing.name} routing on {network.name} delivers {flow}"
    scope = "this route, which takes the first of the hops offered" if choices else "this route"
    facts = {"path": list(map(plain, path)), "hops": len(vcs), "vcs": vcs}
    details = (show_path(path), *([f"Virtual channels: {' '.join(map(str, vcs[:200]))}"] if any(vcs) else []))
    if headers:
        scope += f", starting with the header {show(headers[0])}"
        facts["headers"], details = list(map(plain, headers)), (*details, *show_headers(tuple(headers)))
        failure = failure and replace(failure, headers=tuple(headers))
    if failure is None:
        result = Result(claim, Verdict.HOLDS, scope, assumptions=routing.assumptions)
    else:
        headline = f"under {routing.name} routing on {network.name}, {flow} {failure.story}"
        result = Result(claim, Verdict.REFUTED, scope, failure=failure, headline=headline)
    return replace(heeding_files(result, network, routing), facts=facts, details=details)
