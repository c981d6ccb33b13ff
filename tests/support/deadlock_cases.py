"""Seeded random routings, on which the checker is compared with brute force.

Run as a script, it compares the two on many seeded random routings, in every model:

    python tests/support/deadlock_cases.py [COUNT [FIRST_SEED [packets]]]

With the word "packets", the routings have headers, or their messages cause others, or both. Each is
then compared in three models, drawn mostly from those in which a cycle may be harmless.
"""

import itertools
import random
import sys
from collections import Counter

import networkx as nx
from deadlock_oracle import (
    MODELS,
    Case,
    can_deadlock,
    case_of_routes,
    compare,
    dependency_graph,
    moves_of,
)

from topocert.verify.hop import EJECT
from topocert.verify.model import Model

_FORGIVING = [model for model in MODELS if not (model.tied or model.half_duplex)]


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


def _random_walks(dice, graph, vcs, pairs, reads):
    """Walks that may pass through their destination, or stop there and also go on. A header tells them apart."""
    table, headers, numbers = {}, {}, itertools.count(1)
    name = dice.choice([int, lambda number: (number % 2, number // 2)])
    keeps = dice.choice([0, 0.5])
    for src, dst in pairs:
        headers[src, dst] = [name(next(numbers)) for _ in range(dice.choice([1, 1, 2]))]
        for header, _ in itertools.product(headers[src, dst], range(dice.choice([1, 2, 2, 3]))):
            via = dice.choice(list(graph)) if dice.random() < 0.5 else src
            path = nx.shortest_path(graph, src, via) + nx.shortest_path(graph, via, dst)[1:]
            known = {"src": src, "prev": src, "vc": 0, "header": header}
            for step, node in enumerate(path):
                hops = table.setdefault((node, dst, *(known[read] for read in reads)), [])
                if step + 1 == len(path):
                    hops += [EJECT] * (EJECT not in hops)
                    break
                hop = (path[step + 1], dice.randrange(vcs))
                if dice.random() >= keeps or hop[0] in path[: step + 1]:
                    hop += (name(next(numbers)),)
                hops += [hop] + [(hop[0], (hop[1] + 1) % vcs, *hop[2:])] * (
                    dice.random() < 0.3 and "vc" not in reads
                )
                if node == dst and dice.random() < 0.5:
                    hops += [EJECT] * (EJECT not in hops)
                known |= {"prev": node, "vc": hop[1], "header": hop[2] if hop[2:] else known["header"]}
    if dice.random() < 0.03:
        table[dice.choice(list(table))] = dice.choice([[], [EJECT]])
    return table, headers


def _random_walks_case(dice):
    size, vcs = dice.choice([(3, 2), (4, 1), (4, 2), (4, 2), (5, 1), (5, 2)])
    graph = _random_graph(dice, size, dice.randint(0, 4))
    pairs = dice.sample(list(itertools.permutations(graph, 2)), dice.randint(2, 3))
    reads = (*(name for name in ("src", "prev", "vc") if dice.random() < 0.25), "header")
    return Case(sorted(graph.edges), pairs, reads, *_random_walks(dice, graph, vcs, pairs, reads))


def _with_exits(dice, case):
    """The same routes, with a straight way out of most states, so that many cycles are harmless."""
    table = dict(case.table)
    for number, ((node, dst, *read), hops) in enumerate(case.table.items()):
        if node != dst and hops and dice.random() < 0.8:
            table[node, dst, *read] = [*hops, (dst, 1, -1 - number)]
            known = dict(zip(case.reads, read, strict=True)) | {"prev": node, "vc": 1, "header": -1 - number}
            table[dst, dst, *(known[name] for name in case.reads)] = [EJECT]
    links = {(node, hop[0]) for (node, *_), hops in table.items() for hop in hops if hop is not EJECT}
    return case._replace(
        table=table, links=sorted({*case.links, *(link for link in links if link[0] != link[1])})
    )


def _with_messages(dice, case):
    """Some of the pairs, with classes and causes. The routing may give each class its own order of virtual channels."""
    pairs = dice.sample(case.flows, min(len(case.flows), 4))
    chains = dice.choice([None, None, None, ["ab"], ["ab"], ["abc"], ["ab", "cb"], ["aa"]])
    classes = sorted(set("".join(chains or ["abc"])))
    if chains:
        flows = [(*pair, name) for pair in pairs[:3] for name in classes]
    else:
        flows = [(*pair, dice.choice(classes)) for pair in pairs + dice.sample(pairs, 1)]

    def causes(one, other):
        follows = any(one[2] + other[2] in chain for chain in chains) if chains else dice.random() < 0.6
        return one[1] == other[0] and follows

    flows = [(*flow, tuple(at for at, other in enumerate(flows) if causes(flow, other))) for flow in flows]
    vnets = dice.choice([None, {name: dice.choice([0, 3]) for _, _, name, _ in flows}])
    if "vc" not in case.reads and dice.random() < 0.3:
        table = {
            (*state, name): [
                hop if hop is EJECT else (hop[0], hop[1] ^ (name == "b"), *hop[2:]) for hop in hops
            ]
            for state, hops in case.table.items()
            for name in classes
        }
        case = case._replace(table=table, reads=(*case.reads, "message"))
    return case._replace(flows=flows, vnets=vnets, chains=chains)


def random_packet_case(seed):
    """As `random_case`, with headers, or messages that cause others, or both. Few plain deadlocks are kept."""
    dice = random.Random(seed)
    with_header, with_messages = dice.choice([(True, False), (False, True), (True, True), (True, True)])
    with_exits = with_header and dice.random() < 0.6
    while True:
        case = _random_walks_case(dice) if with_header else _random_table(dice)
        case = _with_exits(dice, case) if with_exits else case
        alone = nx.is_directed_acyclic_graph(dependency_graph(case, Model()))
        if with_messages and not alone and dice.random() < 0.9:
            continue
        case = _with_messages(dice, case) if with_messages else case
        if not moves_of(case)[1] or nx.is_directed_acyclic_graph(dependency_graph(case, Model())):
            if dice.random() < 0.003:
                return case
        elif dice.random() < {None: 0, True: 0.05, False: 1}[can_deadlock(case, Model("packet"), 150)]:
            return case


def main(count=2000, first=0, kind=""):
    outcomes, count, first = Counter(), int(count), int(first)
    for seed in range(first, first + count):
        case = random_packet_case(seed) if kind == "packets" else random_case(seed)
        for model in random.Random(seed).sample([*MODELS, *_FORGIVING * 8], 3) if kind else MODELS:
            try:
                outcomes[compare(case, model, 3000 if kind else 30_000)] += 1
            except Exception as error:
                error.add_note(f"seed {seed}, {model}")
                raise
    print(f"{count} routings in {3 if kind else len(MODELS)} models each, with no disagreement:")
    for outcome in sorted({*outcomes, "unknown"}):
        print(f"{outcomes[outcome]:8} {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
