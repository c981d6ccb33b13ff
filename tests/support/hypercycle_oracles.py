"""Hypercycles and dependency graphs by networkx, sharing no code with what they test."""

import itertools

import networkx as nx

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.routing import State


def product_graph(shape, reach):
    """The paper's definition, pair by pair."""
    graph = nx.empty_graph(itertools.product(*map(range, shape)))
    for a, b in itertools.combinations(graph, 2):
        differing = [axis for axis in range(len(shape)) if a[axis] != b[axis]]
        if len(differing) == 1:
            (j,) = differing
            if any(b[j] == (a[j] + xi) % shape[j] for xi in range(-reach[j], reach[j] + 1)):
                graph.add_edge(a, b)
    return graph


def routing_of(family, network, name="e-cube", **words):
    named = family.routings[name]
    options = {option: table[words.get(option, next(iter(table)))] for option, table in named.options.items()}
    extra = named.prepare(network) if named.prepare else {}
    return FunctionRouting(network, named.function, name, {**options, **extra}, built_in=True)


def route(routing, src, dst):
    """The hops of one packet, after a first entry for its source."""
    hops = [Hop(src)]
    while hops[-1].next != dst:
        assert len(hops) <= routing.network.size, "the packet loops"
        (hop,) = routing.hops(State(hops[-1].next, dst, src, src, 0))
        hops.append(hop)
    return hops


def dependencies(routing, half_duplex=False):
    graph, link = nx.DiGraph(), frozenset if half_duplex else tuple
    for src, dst in itertools.permutations(routing.network.addresses, 2):
        hops = itertools.pairwise(route(routing, src, dst))
        nx.add_path(graph, [(link((a.next, b.next)), b.vc) for a, b in hops])
    return graph
