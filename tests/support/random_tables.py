"""Random routings on small random graphs, and what networkx says about them."""

import itertools
import random

import networkx as nx

from topocert import Hop


def random_routing(seed):
    """A graph and a function that reads a random choice of src, prev and vc, and mostly heads for its destination."""
    rng = random.Random(seed)
    graph = nx.connected_watts_strogatz_graph(rng.randint(4, 7), rng.choice([2, 2, 4]), 0.4, seed=seed)
    distance = dict(nx.all_pairs_shortest_path_length(graph))
    reads = [name for name in ("src", "prev", "vc") if rng.random() < 0.4]
    stray, vcs, width = rng.choice([0, 0, 0.02, 0.1]), rng.choice([1, 2]), rng.choice([1, 1, 2])

    def choose(node, dst, *rest):
        dice = random.Random(repr((seed, node, dst, rest)))
        if dice.random() < stray / 4:
            return dice.choice([[], [Hop(node, 0)]])
        nearer = [n for n in sorted(graph[node]) if distance[n][dst] < distance[node][dst]]
        pool = sorted(graph[node]) if dice.random() < stray * 3 else nearer
        return [Hop(dice.choice(pool), dice.randrange(vcs)) for _ in range(width)]

    arguments = ", ".join(["node", "dst", *reads])
    states = itertools.product(graph, graph, *(range(vcs) if name == "vc" else graph for name in reads))
    table = {state: tuple(choose(*state)) for state in states if state[0] != state[1]}
    return graph, eval(f"lambda {arguments}: list(table[{arguments}])", {"table": table})


def by_networkx(graph, function):
    """None if a packet can fail to arrive. Otherwise the longest route, whether all are shortest, and the CDG."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    dependencies, longest, minimal = nx.DiGraph(), 0, True
    for src, dst in itertools.permutations(graph, 2):
        states, pending = nx.DiGraph(), [(src, src, 0)]
        while pending:
            prev, node, vc = state = pending.pop()
            values = {"node": node, "dst": dst, "src": src, "prev": prev, "vc": vc}
            hops = function(*(values[name] for name in names))
            if not hops or not all(graph.has_edge(node, hop.next) for hop in hops):
                return None
            for hop in hops:
                channel = (node, hop.next, hop.vc)
                pending += [channel] * (channel not in states and hop.next != dst)
                states.add_edge(state, channel)
                dependencies.add_node(channel)
                dependencies.add_edges_from([(state, channel)] * (prev != node))
        if not nx.is_directed_acyclic_graph(states):
            return None
        hops = nx.dag_longest_path_length(states)
        longest, minimal = max(longest, hops), minimal and hops == nx.shortest_path_length(graph, src, dst)
    return longest, minimal, dependencies
