"""Try to turn a cycle of dependencies into a real deadlock, with one packet on each of its channels."""

import numpy as np

from topocert.verify.deadlock.dependencies import consecutive_offers
from topocert.verify.deadlock.model import Model
from topocert.verify.deadlock.trace import Deadlock, Packet
from topocert.verify.explore import Exploration, StateGraph
from topocert.verify.links import NONE, Ints
from topocert.verify.paths import Failure, longest_route, shortest_loop, smallest

CANDIDATES = 6
"""Packets tried for each channel of the cycle."""


def packets_on(cycle: Ints, exploration: Exploration, model: Model) -> list[list[Packet]] | Failure:
    """For each resource of the cycle, some packets that hold it and wait for the next; or a packet that loops.

    Those that have no other hop come first, and of those the ones that have come the shortest way.
    """
    links, order = exploration.routing.network.links, np.argsort(cycle)
    found: list[list[tuple[tuple[bool, int, bool], Packet]]] = [[] for _ in cycle]

    def search(graph: StateGraph) -> tuple[StateGraph, Ints, Ints, Ints] | Failure:
        if longest_route(graph) is None:
            return shortest_loop(graph)
        resource = model.resource(links, graph.offers.link, graph.vc)
        place = order[np.searchsorted(cycle[order], resource) % len(cycle)]
        place[cycle[place] != resource] = NONE
        held, wanted = consecutive_offers(graph)
        on_cycle = (place[held] != NONE) & ((place[held] + 1) % len(cycle) == place[wanted])
        return graph, held[on_cycle], wanted[on_cycle], place[held[on_cycle]]

    loops = []
    settled = np.zeros(len(cycle), bool)
    for answer in exploration.each(search, "Finding packets for the cycle"):
        if isinstance(answer, Failure):
            loops.append(answer)
            if not exploration.small:
                break
            continue
        graph, held, wanted, steps = answer
        if settled[steps].all():
            continue
        free_to_choose = (np.diff(graph.start)[graph.successor[held]] > 1) & (model.choice == "adaptive")
        goes_on, travelled = graph.successor[wanted] != NONE, graph.owner[held] >= graph.injected
        ranked = np.lexsort((held, goes_on, travelled, free_to_choose, steps))
        among_step = np.arange(len(ranked)) - np.searchsorted(steps[ranked], steps[ranked])
        for pick in ranked[among_step < CANDIDATES].tolist():
            if not settled[step := steps[pick]]:
                route = graph.route_to(graph.owner[held[pick]], held[pick])
                length = len(route.channels) if model.switching == "circuit" else 1
                merit = (bool(free_to_choose[pick]), len(route.channels), bool(goes_on[pick]))
                found[step].append((merit, Packet(route, length, graph.channel(wanted[pick]))))
                found[step] = sorted(found[step])[:CANDIDATES]
                settled[step] = merit == (False, 1, False)
    return smallest(loops) or [[packet for (free, *_), packet in step if not free] for step in found]


def reach(
    cycle: Ints, candidates: list[list[Packet]], exploration: Exploration, model: Model
) -> Deadlock | None:
    """Work backwards from the full cycle: a packet whose way in is clear can have been the last to enter."""
    links = exploration.routing.network.links
    occupied = set(cycle.tolist())
    chosen: dict[int, Packet] = {}
    while len(chosen) < len(cycle):
        before = len(chosen)
        for step, packets in enumerate(candidates):
            for packet in packets:
                way_in = model.resource(links, *np.array(packet.route.channels).T)[:-1].tolist()
                if step not in chosen and packet.length == 1 and occupied.isdisjoint(way_in):
                    chosen[step] = packet
                    occupied.remove(int(cycle[step]))
        if len(chosen) == before:
            return None
    moves = tuple(step for step in reversed(chosen) for _ in chosen[step].route.channels)
    return Deadlock(tuple(chosen[step] for step in range(len(cycle))), moves)
