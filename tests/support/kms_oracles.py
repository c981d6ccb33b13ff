"""The KMS-cube and the slides' routing, built without the code under test."""

import itertools

import networkx as nx

from topocert.names import load_network, load_routing


def routing_on(k, m, s, name):
    return load_routing(load_network(f"kms:{k},{m},{s}"), name)


def product_graph(k, m, s):
    """The metacube on (class, fields), times a hypercube."""
    t = k - s
    size = 2**t
    meta = nx.Graph()
    for c, fields in itertools.product(range(size), itertools.product(range(2**size), repeat=m)):
        meta.add_node((c, fields))
        meta.add_edges_from(((c, fields), (c ^ 2**bit, fields)) for bit in range(t))
        for f in range(m):
            meta.add_edge((c, fields), (c, (*fields[:f], fields[f] ^ 2**c, *fields[f + 1 :])))
    cube = nx.empty_graph(2**s)
    cube.add_edges_from((x, x ^ 2**bit) for x in range(2**s) for bit in range(s))

    def word(node):
        (c, fields), free = node
        return c + free * size + sum(value * 2 ** (k + f * size) for f, value in enumerate(fields))

    return nx.relabel_nodes(nx.cartesian_product(meta, cube), word)


def _hamiltonian_path(a, b, dimensions):
    if len(dimensions) == 1:
        return [a, b]
    h = (a ^ b).bit_length() - 1
    rest = [d for d in dimensions if d != h]
    w = a ^ 2 ** rest[0]
    return _hamiltonian_path(a, w, rest) + _hamiltonian_path(w ^ 2**h, b, rest)


def class_tour(a, b, t):
    if t == 0:
        return [0]
    if (a ^ b).bit_count() % 2:
        return _hamiltonian_path(a, b, list(range(t)))
    return [*_hamiltonian_path(a, b ^ 1, list(range(t))), b]


def slide_route(u, v, k, m, s):
    """The whole walk, cut at its first arrival."""
    t = k - s
    path = [u]

    def mend(bits):
        for bit in bits:
            if (path[-1] ^ v) >> bit & 1:
                path.append(path[-1] ^ 2**bit)

    for step, c in enumerate(class_tour(u % 2**t, v % 2**t, t)):
        if step:
            path.append(path[-1] >> t << t | c)
        mend(k + f * 2**t + c for f in range(m))
    mend(range(t, k))
    return path[: path.index(v) + 1]
