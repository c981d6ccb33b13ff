"""The crossed cube and the hex-cell as networkx graphs, built without their formulas."""

import cmath
import math

import networkx as nx

RELATED = {"00": "00", "10": "10", "01": "11", "11": "01"}


def recursive_crossed_cube(n):
    """Efe's definition on strings: two copies of the cube below, joined where their pairs are related."""
    edges = [("0", "1")]
    for width in range(1, n):
        edges = [(top + u, top + v) for top in "01" for u, v in edges]
        for word in range(1 << width):
            u, kept = format(word, f"0{width}b"), width % 2
            twisted = "".join(RELATED[u[i : i + 2]] for i in range(kept, width, 2))
            edges.append(("0" + u, "1" + u[:kept] + twisted))
    return nx.Graph((int(u, 2), int(v, 2)) for u, v in edges)


def drawn_hex_cell(d):
    """Hexagons drawn in the plane. Each corner has the `level` of the first layer that touches it."""
    graph, turn = nx.Graph(), cmath.exp(1j * math.pi / 3)
    cells = [(max(abs(p), abs(q), abs(p + q)), p, q) for p in range(-d, d) for q in range(-d, d)]
    for layer, p, q in sorted(cell for cell in cells if cell[0] < d):
        exact = [math.sqrt(3) * (p + q * turn) + 1j * turn**k for k in range(6)]
        corners = [(round(z.real, 4), round(z.imag, 4)) for z in exact]
        graph.add_nodes_from((corner for corner in corners if corner not in graph), level=layer + 1)
        nx.add_cycle(graph, corners)
    return graph


def graph_of(network):
    graph = nx.Graph((u, v) for u in network.addresses for v in network.neighbours(u))
    graph.add_nodes_from(network.addresses)
    return graph


def assert_first_shortest(graph, route):
    """Each hop goes to the least neighbour that is nearer."""
    for dst, far in nx.all_pairs_shortest_path_length(graph):
        for node in set(graph) - {dst}:
            assert route(node, dst) == min(step for step in graph[node] if far[step] < far[node])


def assert_embeds(guest, host, graph, construction):
    """Disjoint copies within the stated dilation, on which `place` and `images` agree."""
    used, links = [], list(graph_of(guest).edges)
    for copy in range(construction.copies):
        image = {node: construction.place(copy, node) for node in guest.addresses}
        for u, v in links:
            assert nx.shortest_path_length(graph, image[u], image[v]) <= construction.dilation
        if construction.images:
            assert construction.images(copy).tolist() == list(map(host.number, image.values()))
        used += image.values()
    assert len(set(used)) == len(used)
    assert set(used) <= set(graph)
