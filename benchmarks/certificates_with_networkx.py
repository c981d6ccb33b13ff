"""The scripts that one would write with networkx in place of `--certificate` and `check`.

    python benchmarks/certificates_with_networkx.py write-rank EDGES FILE | write-ring N FILE | check FILE

They handle only what benchmarks/certificates.py asks of them, and validate nothing else in the file.
"""

import json
import sys

import networkx as nx


def write_rank(edges, path):
    """Up*/down* routing. A state is a node, and whether the packet has gone down."""
    graph = nx.read_edgelist(edges, nodetype=int)
    level = nx.single_source_shortest_path_length(graph, min(graph))
    backwards, link = nx.DiGraph(), {ends: number for number, ends in enumerate(graph.to_directed().edges)}
    for u, v in link:
        down = (level[v], v) > (level[u], u)
        backwards.add_edges_from(((v, down), (u, before)) for before in {False, down})
    backwards.add_edges_from((("end", node), (node, down)) for node in graph for down in (False, True))
    dependencies, table = nx.DiGraph(), []
    for dst in graph:
        onward, seen = dict(nx.bfs_predecessors(backwards, ("end", dst))), set()
        for source in graph:
            state, held = (source, False), None
            while state[0] != dst and held not in seen:  # From a link that is seen, the walk is known.
                taken = link[state[0], onward[state][0]]
                table.append([dst, state[0], held, taken])
                if held is not None:
                    seen.add(held)
                    dependencies.add_edge(held, taken)
                state, held = onward[state], taken
    rank = {channel: place for place, channel in enumerate(nx.topological_sort(dependencies))}
    with open(path, "w") as file:
        json.dump({"links": list(link), "table": table, "rank": rank}, file)


def write_ring(dimensions, path):
    """A ring through a hypercube, by the Gray code."""
    size = 2 ** int(dimensions)
    guest = nx.cycle_graph(size)
    host = nx.Graph((u, u | 1 << i) for u in range(size) for i in range(int(dimensions)) if not u >> i & 1)
    place = [node ^ node >> 1 for node in guest]
    assert len(set(place)) == size and all(host.has_edge(place[u], place[v]) for u, v in guest.edges)
    with open(path, "w") as file:
        json.dump({"guest": list(guest.edges), "host": list(host.edges), "map": place}, file)


def check_rank(subject, witness):
    head, rules = subject["network"]["links"]["head"], subject["routing"]["rules"]
    dependencies = nx.DiGraph()
    for dst, names in subject["routing"]["table"]:
        hop = {(rule[0], rule[2]): rule[4][0][0] for rule in (rules[int(name)] for name in names.split())}
        seen = set()
        for node in subject["traffic"]["endpoints"]:
            held = None
            while node != dst and held not in seen:
                taken = hop[node, held]
                if held is not None:
                    seen.add(held)
                    dependencies.add_edge(held, taken)
                node, held = head[taken], taken
    rank = {link: height for link, _, height in witness["rank"]}
    assert all(rank[held] < rank[wanted] for held, wanted in dependencies.edges)


def check_map(subject, witness):
    guest, host = (
        nx.Graph(zip(links["tail"], links["head"], strict=True))
        for links in (subject["guest"]["links"], subject["host"]["links"])
    )
    place = witness["map"][0]
    assert len(set(place)) == len(guest) and all(host.has_edge(place[u], place[v]) for u, v in guest.edges)


def check(path):
    with open(path) as file:
        certificate = json.load(file)
    (check_rank if "rank" in certificate["witness"] else check_map)(
        certificate["subject"], certificate["witness"]
    )


if __name__ == "__main__":
    {"write-rank": write_rank, "write-ring": write_ring, "check": check}[sys.argv[1]](*sys.argv[2:])
