"""What a networkx user would write for each job of routes.py. Each prints the fact that topocert must match."""

import sys
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import networkx as nx


def xy(node: tuple[int, int], dst: tuple[int, int]) -> tuple[int, int]:
    x, y = node
    if x != dst[0]:
        return (x + (1 if dst[0] > x else -1), y)
    return (x, y + (1 if dst[1] > y else -1))


def tables(graph: nx.Graph) -> Iterator[tuple[dict[Any, Any], int]]:
    """For each destination, each node's first neighbour that is nearer; and the longest route."""
    around = {node: sorted(graph[node]) for node in graph}
    for dst in graph:
        distance = nx.single_source_shortest_path_length(graph, dst)
        assert len(distance) == len(graph)
        table = {}
        for node, left in distance.items():
            for other in around[node]:
                if distance[other] < left:
                    table[node] = other
                    break
        yield table, max(distance.values())


def dependencies(routes: Iterator[dict[Any, Any]]) -> nx.DiGraph:
    turns = {(u, v, table[v]) for table in routes for u, v in table.items() if v in table}
    return nx.DiGraph(((u, v), (v, w)) for u, v, w in turns)


def paths(nodes: int) -> int:
    return max(hops for _, hops in tables(nx.read_edgelist(f"regular-{nodes}.edges", nodetype=int)))


def deadlock(nodes: int) -> int:
    graph = dependencies(
        table for table, _ in tables(nx.read_edgelist(f"regular-{nodes}.edges", nodetype=int))
    )
    assert nx.find_cycle(graph)
    return graph.number_of_edges()


def minimal(side: int) -> int:
    mesh, longest = nx.grid_2d_graph(side, side), 0
    for dst in mesh:
        distance = nx.single_source_shortest_path_length(mesh, dst)
        for node, left in distance.items():
            assert node == dst or (mesh.has_edge(node, hop := xy(node, dst)) and distance[hop] < left)
        longest = max(longest, *distance.values())
    return longest


def sizes(largest: int) -> int:
    for side in range(2, largest + 1):
        mesh = nx.grid_2d_graph(side, side)
        routes: dict[Any, dict[Any, Any]] = {dst: {} for dst in mesh}
        for node, dst in permutations(mesh, 2):
            routes[dst][node] = hop = xy(node, dst)
            assert mesh.has_edge(node, hop)
        assert nx.is_directed_acyclic_graph(dependencies(iter(routes.values())))
    return largest - 1


def faults(side: int) -> int:
    torus = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side, periodic=True))
    for link in list(torus.edges):
        torus.remove_edge(*link)
        assert all(len(table) == len(torus) - 1 for table, _ in tables(torus))
        torus.add_edge(*link)
    return torus.number_of_edges() + 1


JOBS: dict[str, Callable[[int], int]] = {
    job.__name__: job for job in (paths, deadlock, minimal, sizes, faults)
}

if __name__ == "__main__":
    print(JOBS[sys.argv[1]](int(sys.argv[2])))
