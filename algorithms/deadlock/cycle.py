"""Try to turn a cycle of dependencies into a real deadlock, with one packet on each of its channels."""

from functools import cache

import numpy as np

from topocert.verify.deadlock.dependencies import consecutive_offers
from topocert.verify.deadlock.table import depths
from topocert.verify.deadlock.trace import BlockedPacket, Deadlock
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import (
    FailedRoute,
    longest_route,
    shortest_loop,
    smallest,
    without_failures,
)
from topocert.verify.delivery.state_graph import Channel, Route, StateGraph
from topocert.verify.graphs.links import NONE, Ints, Links
from topocert.verify.messages import Messages
from topocert.verify.model import Model
from topocert.verify.runtime.limits import check_time
from topocert.verify.traffic import Flow

CANDIDATES = 6
"""Packets tried for each channel of the cycle."""


def packets_on(
    cycle: Ints, exploration: Exploration, model: Model
) -> list[list[BlockedPacket]] | FailedRoute:
    """For each resource of the cycle, some packets that hold it and must wait for the next; or one that loops.

    Those that have come the shortest way are first, and of those the ones that then arrive.
    """
    links, order = exploration.routing.network.links, np.argsort(cycle)

    @cache
    def sent_after(dst: int, step: int) -> tuple[Channel, Route] | None:
        return _caused(exploration, model, dst, cycle[(step + 1) % len(cycle)])

    def search(graph: StateGraph) -> tuple[StateGraph, Ints, Ints, Ints] | FailedRoute:
        if longest_route(graph) is None:
            return shortest_loop(graph)
        if not bar.any():  # No better packets are to be found, and only a loop is still of interest.
            return graph, cycle[:0], cycle[:0], cycle[:0]
        resource = model.resource(links, graph.offers.link, graph.vc)
        place = order[np.searchsorted(cycle[order], resource) % len(cycle)]
        place[cycle[place] != resource] = NONE
        held, wanted = consecutive_offers(graph)
        on_cycle = (place[held] != NONE) & ((place[held] + 1) % len(cycle) == place[wanted])
        if not model.tied and graph.offers.state is not None:
            on_cycle &= np.diff(graph.start)[graph.successor[held]] == 1
        if not model.tied and graph.ejects is not None:
            on_cycle &= ~graph.arrives[held]
        held, wanted = held[on_cycle], wanted[on_cycle]
        if isinstance(exploration.traffic, Messages):
            last = np.flatnonzero(graph.arrives & (place != NONE))
            ends = zip(graph.states.dst[graph.owner[last]].tolist(), place[last].tolist(), strict=True)
            last = last[np.array([sent_after(*end) is not None for end in ends], bool)]
            held, wanted = np.append(held, last), np.append(wanted, np.full(len(last), NONE))
        return graph, held, wanted, place[held]

    loops: list[FailedRoute] = []
    found: list[list[tuple[int, BlockedPacket]]] = [[] for _ in cycle]
    # A packet is worth a look only if its cost is below the bar of its step.
    bar = np.full(len(cycle), np.iinfo(np.int64).max)
    for answer in without_failures(exploration, search, "Finding packets for the cycle", loops):
        graph, held, wanted, steps = answer
        if not bar[steps].any():
            continue
        costs = 2 * depths(graph)[graph.owner[held]] + ((wanted != NONE) & (graph.successor[wanted] != NONE))
        ranked = np.flatnonzero(costs < bar[steps])
        ranked = ranked[np.lexsort((held[ranked], costs[ranked], steps[ranked]))]
        among_step = np.arange(len(ranked)) - np.searchsorted(steps[ranked], steps[ranked])
        for pick in ranked[among_step < CANDIDATES].tolist():
            check_time()
            if (cost := int(costs[pick])) < bar[step := steps[pick]]:
                route = graph.route_to(graph.owner[held[pick]], held[pick])
                length = len(route.channels) if model.switching == "circuit" else 1
                sends = sent_after(route.flow.dst, int(step)) if wanted[pick] == NONE else None
                waits_for, caused = sends or (graph.channel(wanted[pick]), None)
                found[step].append((cost, BlockedPacket(route, length, waits_for, caused)))
                kept = found[step] = sorted(found[step], key=lambda one: (one[0], one[1][:3]))[:CANDIDATES]
                if kept[0][0] <= 1 or len(kept) == CANDIDATES:
                    # One that starts on the channel is in nobody's way, so it needs no stand-in.
                    bar[step] = kept[0 if kept[0][0] <= 1 else -1][0]
    return smallest(loops) or [[packet for _, packet in step] for step in found]


def _caused(exploration: Exploration, model: Model, dst: int, resource: int) -> tuple[Channel, Route] | None:
    """A packet that one for `dst` may cause, and that must wait for the resource; and the channel that it wants."""
    routing, messages, links = exploration.routing, exploration.traffic, exploration.routing.network.links
    assert isinstance(messages, Messages)
    if not len(ends := messages.caused(dst)):
        return None
    source, header = np.full(len(ends), dst % links.size), None
    if "header" in routing.reads:
        flow, header = routing.first_headers(source, ends)
        source, ends = source[flow], ends[flow]
    offers = routing.offers(routing.states(source, ends, source, np.full_like(ends, NONE), ends * 0, header))
    fits = model.resource(links, offers.link, offers.vcs) == resource
    fits &= model.tied | (np.bincount(offers.rows)[offers.rows] == 1)
    if not fits.any():
        return None
    row = offers.rows[hop := fits.argmax()]
    start = Flow(int(source[row]), int(ends[row]), int(source[row]))
    route = Route(start, (), () if header is None else (int(header[row]),))
    return (int(offers.link[hop]), int(offers.vcs[hop])), route


def fill(cycle: Ints, candidates: list[list[BlockedPacket]], links: Links, model: Model) -> Deadlock | None:
    """Work backwards from the full cycle: a packet whose way in is clear can have been the last to enter."""
    occupied = set(cycle.tolist())
    chosen: dict[int, BlockedPacket] = {}
    while len(chosen) < len(cycle):
        before = len(chosen)
        for step, packets in enumerate(candidates):
            check_time()
            for packet in () if step in chosen else packets:
                *way_in, own = model.resources(links, packet.route.channels)
                if occupied.isdisjoint(way_in) and len(set(way_in)) == len(way_in):
                    chosen[step] = packet
                    if model.switching == "circuit":
                        occupied.update(way_in)
                    else:
                        occupied.remove(own)
                    break
        if len(chosen) == before:
            return None
    moves = tuple(step for step in reversed(chosen) for _ in chosen[step].route.channels)
    return Deadlock(tuple(chosen[step] for step in range(len(cycle))), moves)


def divert(packets: list[BlockedPacket], links: Links, model: Model) -> Deadlock:
    """A deadlock on this cycle or another, for packets that fit in one buffer and are tied to their hops.

    There always is one. If a packet's way in crosses the cycle, then from the last crossing on it is itself a
    chain of dependencies, so let it replace that part of the cycle, filled with packets of the same flow. A run
    of such packets now starts earlier on its route, so this ends; and then each run can enter, front first.
    """

    def trail(packet: BlockedPacket, first: int) -> list[BlockedPacket]:
        """Packets of the same flow on the channels behind it, from the given one of its route."""
        channels = packet.route.channels
        return [
            BlockedPacket(packet.route.up_to(end), 1, channels[end])
            for end in range(first + 1, len(channels))
        ]

    for packet in packets:
        # In half duplex a route can come back to a resource, and is then a cycle by itself.
        route = model.resources(links, packet.route.channels)
        if len(set(route)) < len(route):
            end = next(end for end, resource in enumerate(route) if resource in route[:end])
            shortened = packet._replace(route=packet.route.up_to(end + 1))
            packets = trail(shortened, route.index(route[end]))
            break
    while True:
        cycle = model.resources(links, [packet.route.channels[-1] for packet in packets])
        place = {resource: step for step, resource in enumerate(cycle)}
        for step, packet in enumerate(packets):
            check_time()
            channels = packet.route.channels
            if packets[step - 1].route == packet.route.up_to(len(channels) - 1):
                continue
            way_in = model.resources(links, channels[:-1])
            if crossings := [at for at, resource in enumerate(way_in) if resource in place]:
                kept = (place[way_in[crossings[-1]]] - step) % len(packets)
                packets = (packets[step:] + packets[:step])[:kept] + trail(packet, crossings[-1])
                break
        else:
            deadlock = fill(np.array(cycle), [[packet] for packet in packets], links, model)
            assert deadlock is not None
            return deadlock
