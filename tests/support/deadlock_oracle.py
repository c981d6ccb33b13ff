"""Deadlock by brute force: play every move from the empty network. It shares no code with the checker.

Run as a script, it compares the two on many seeded random routings, in every model:

    python tests/support/deadlock_oracle.py [COUNT [FIRST_SEED]]
"""

import itertools
import random
import sys
from collections import Counter
from typing import NamedTuple

import networkx as nx
import numpy as np

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.graphs.links import Links
from topocert.verify.hop import Hop
from topocert.verify.model import Model
from topocert.verify.network import ListedNetwork
from topocert.verify.traffic import Flows

MODELS = [
    Model(*setting)
    for setting in itertools.product(
        ("wormhole", "packet", "circuit"), ("adaptive", "oblivious"), (False, True), ("one-packet", "shared")
    )
]


class Case(NamedTuple):
    links: list
    flows: list
    reads: tuple
    table: dict
    """From (node, dst, and what else is read) to a list of (next, vc)."""

    def hops(self, node, dst, src, prev, vc):
        known = {"src": src, "prev": prev, "vc": vc}
        return self.table.get((node, dst, *(known[name] for name in self.reads)), [])

    def hops_after(self, channel, src, dst):
        prev, node, vc = channel
        return [(node, *hop) for hop in self.hops(node, dst, src, prev, vc)]

    def first_hops(self, src, dst):
        return self.hops_after((src, src, 0), src, dst)

    def routing(self):
        size = max(map(max, self.links)) + 1
        links = Links.between(size, *np.array(self.links).T)
        network = ListedNetwork("the graph", range(size), links, directed=True)
        arguments = ", ".join(("node", "dst", *self.reads))
        function = eval(
            f"lambda {arguments}: [Hop(*hop) for hop in table.get(({arguments}), [])]",
            {"Hop": Hop, "table": self.table},
        )
        return FunctionRouting(network, function, "the table")

    def check(self, model):
        routing = self.routing()
        return check_deadlock(routing, Flows(routing.network, *np.array(self.flows).T), model)


def resource(channel, model):
    tail, head, vc = channel
    return (min(tail, head), max(tail, head), vc) if model.half_duplex else channel


def moves_of(case):
    """The graph of (channel, src, dst), with an edge for each hop; and whether every packet arrives."""
    graph, fine = nx.DiGraph(), all(case.first_hops(*flow) for flow in case.flows)
    stack = [(hop, *flow) for flow in case.flows for hop in case.first_hops(*flow)]
    graph.add_nodes_from(stack)
    while stack:
        channel, src, dst = position = stack.pop()
        fine &= channel[:2] in case.links
        if channel[1] != dst:
            onward = [(hop, src, dst) for hop in case.hops_after(*position)]
            fine &= bool(onward)
            stack += [ahead for ahead in onward if ahead not in graph]
            graph.add_edges_from((position, ahead) for ahead in onward)
    return graph, fine and nx.is_directed_acyclic_graph(graph)


def dependency_graph(case, model):
    moves, graph = moves_of(case)[0], nx.DiGraph()
    graph.add_nodes_from(resource(channel, model) for channel, _, _ in moves)
    graph.add_edges_from((resource(a[0], model), resource(b[0], model)) for a, b in moves.edges)
    return graph


def can_deadlock(case, model, most=30_000):
    """None if there are more than `most` configurations.

    A packet is (src, dst, the channels that it holds, whether its tail is still at its source). One whose header
    arrives drains away. Any part of a configuration can be reached too, so only total standstill is sought.
    """
    flows = {
        (src if "src" in case.reads else None, dst, hop)
        for src, dst in case.flows
        for hop in case.first_hops(src, dst)
    }
    entering = [
        (src, dst, (hop,), model.switching != "packet") for src, dst, hop in sorted(flows) if hop[1] != dst
    ]
    seen, stack = {frozenset()}, [frozenset()]
    while stack:
        if len(seen) > most:
            return None
        packets = stack.pop()
        held = {resource(channel, model) for packet in packets for channel in packet[2]}
        tails = {resource(packet[2][0], model) for packet in packets}
        following, standstill = [], bool(packets)
        for packet in packets:
            src, dst, channels, at_source = packet
            hops, others = case.hops_after(channels[-1], src, dst), packets - {packet}
            free = [hop for hop in hops if resource(hop, model) not in held]
            picks_a_held_one = model.choice == "oblivious" and len(free) < len(hops)
            queues_behind_a_tail = (
                model.buffers == "shared"
                and model.switching != "circuit"
                and any(resource(hop, model) in tails for hop in hops)
            )
            standstill &= not free or picks_a_held_one or queues_behind_a_tail
            for hop in free:
                if hop[1] == dst:
                    continue
                if at_source:
                    following.append(others | {(src, dst, (*channels, hop), True)})
                if model.switching != "circuit":
                    following.append(others | {(src, dst, (*channels[1:], hop), False)})
        if standstill:
            return True
        following += [packets | {packet} for packet in entering if resource(packet[2][0], model) not in held]
        for configuration in following:
            if configuration not in seen:
                seen.add(configuration)
                stack.append(configuration)
    return False


def case_of_routes(routes, reads=("src", "prev", "vc")):
    """Each route is a list of nodes, or of (node, vc) where it comes by another virtual channel than 0."""
    links, flows, table = set(), set(), {}
    for route in routes:
        stops = [stop if isinstance(stop, tuple) else (stop, 0) for stop in route]
        src, dst = stops[0][0], stops[-1][0]
        flows.add((src, dst))
        for (prev, _), (node, vc), hop in zip(stops[:1] + stops, stops, stops[1:], strict=False):
            known = {"src": src, "prev": prev, "vc": vc}
            hops = table.setdefault((node, dst, *(known[name] for name in reads)), [])
            hops += [hop] * (hop not in hops)
            links.add((node, hop[0]))
    return Case(sorted(links), sorted(flows), reads, table)


def _random_graph(dice, size, chords):
    graph = nx.cycle_graph(size, nx.DiGraph)
    graph.add_edges_from(dice.sample(range(size), 2) for _ in range(chords))
    return graph


def _random_table(dice):
    """Each state offers some of the hops that are nearer in a random order of the nodes."""
    size, vcs = dice.choice([(3, 2), (4, 1), (4, 2), (5, 1), (5, 2), (6, 1)])
    graph = _random_graph(dice, size, dice.randint(0, 8 // vcs**2))
    reads = tuple(name for name in ("src", "prev", "vc") if dice.random() < 0.3)
    pairs = list(itertools.permutations(graph, 2))
    flows = pairs if dice.random() < 0.4 else dice.sample(pairs, dice.randint(2, size + 1))
    table, share, faulty = {}, dice.choice([0, 0.4, 0.8]), dice.random() < 0.04
    for dst in graph:
        order = [dst]
        while len(order) < size:
            order.append(dice.choice([u for u in graph if u not in order and set(graph[u]) & set(order)]))
        for node in order[1:]:
            nearer = [v for v in graph[node] if order.index(v) < order.index(node)]
            for read in itertools.product(*(range(vcs if name == "vc" else size) for name in reads)):
                hops = [(v, vc) for v in nearer for vc in range(vcs)]
                dice.shuffle(hops)
                hops = hops[:1] + [hop for hop in hops[1:] if dice.random() < share]
                if faulty and dice.random() < 0.1:
                    hops = dice.choice([[], [*hops, (dice.randrange(size), 0)]])
                table[node, dst, *read] = hops
    return Case(sorted(graph.edges), flows, reads, table)


def _random_routes(dice):
    """A few flows on long, winding routes, which is where packets get in each other's way."""
    size, vcs = dice.randint(4, 7), dice.choice([1, 1, 2])
    graph = _random_graph(dice, size, dice.randint(1, 6))
    routes = []
    for _ in range(dice.randint(2, 4)):
        src, dst = dice.sample(range(size), 2)
        paths = sorted(nx.all_simple_paths(graph, src, dst), key=len)[-4:]
        for path in dice.choices(paths, k=dice.randint(1, 3)):
            routes.append([src, *((node, dice.randrange(vcs)) for node in path[1:])])
    return case_of_routes(routes, dice.choice([(), ("src",), ("prev",), ("src", "prev", "vc")]))


def _random_ring_with_exits(dice):
    """Packets go some way round a ring, and may leave early for a hub, so many cycles are harmless."""
    size, routes = dice.randint(3, 5), []
    for flow, src in enumerate(dice.choices(range(size), k=dice.randint(2, 5))):
        path, dst = [(src + step) % size for step in range(dice.randint(3, size + 1))], size + 1 + flow
        path[:0] = [size] * (dice.random() < 0.2)
        routes += [[*path[:end], dst] for end in range(2, len(path)) if dice.random() < 0.35]
        routes.append([*path, dst])
    return case_of_routes(routes, ("prev",))


def _random_late_traps(dice):
    """A packet can leave for its destination until its last hop but one, so it is blocked only far from its source."""
    size = dice.randint(3, 5)
    graph, routes = _random_graph(dice, size, dice.randint(0, 3)), []
    for flow, src in enumerate([*graph, *dice.choices(range(size), k=dice.randint(0, 2))]):
        path = [src]
        for _ in range(dice.randint(3, 4)):
            fresh = [v for v in graph[path[-1]] if (path[-1], v) not in itertools.pairwise(path)]
            path += dice.sample(fresh, min(len(fresh), 1))
        ends = [end for end in range(2, len(path) - 1) if dice.random() < 0.9]
        routes += [[*path[:end], size + flow] for end in (*ends, len(path))]
    return case_of_routes(routes, ("prev",))


def random_case(seed):
    """Most that are drawn have no cycle of dependencies. Few of those are kept."""
    dice = random.Random(seed)
    draw = dice.choice(
        [_random_table, _random_table, _random_routes, _random_ring_with_exits, _random_late_traps]
    )
    while True:
        case = draw(dice)
        if dice.random() < 0.02 or not nx.is_directed_acyclic_graph(dependency_graph(case, Model())):
            return case


def compare(case, model, most=30_000):
    """How the checker reached its verdict. Raises AssertionError if brute force disagrees."""
    result = case.check(model)
    kind = (result.counterexample or {}).get("kind")
    assert (kind == "undelivered") == (not moves_of(case)[1])
    if kind == "undelivered":
        return kind
    graph = dependency_graph(case, model)
    assert (result.facts["channels"], result.facts["dependencies"]) == (len(graph), graph.number_of_edges())
    if result.verdict == "unknown":
        return "unknown"
    truth = can_deadlock(case, model, most)
    if truth is None:
        return "too large for brute force"
    assert truth == (kind == "deadlock")
    if truth:
        return "deadlock"
    assert (result.evidence.rank is not None) == nx.is_directed_acyclic_graph(graph)
    if result.method == "sat":
        return "holds by SAT, out of reach" if "cannot get into place" in str(result) else "holds by SAT"
    return "holds by escapes" if "escape_channels" in result.facts else "holds by a rank"


def main(count=2000, first=0):
    outcomes = Counter()
    for seed in range(first, first + count):
        for model in MODELS:
            try:
                outcomes[compare(random_case(seed), model)] += 1
            except Exception as error:
                error.add_note(f"seed {seed}, {model}")
                raise
    print(f"{count} routings in {len(MODELS)} models, with no disagreement:")
    for outcome in sorted({*outcomes, "unknown"}):
        print(f"{outcomes[outcome]:8} {outcome}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
