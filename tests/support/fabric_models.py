"""Small InfiniBand fabrics as dictionaries: their dumps, and a plain walk of every path to compare with."""

import random
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, permutations

import networkx as nx

SPREAD = [sl % 8 for sl in range(16)]


@dataclass
class Model:
    """A node is its name: "s0", "s1", … are switches. A table leaves out the LIDs that it has no entry for."""

    lmc: int = 0
    lid: dict = field(default_factory=dict)
    peer: dict = field(default_factory=dict)
    table: dict = field(default_factory=dict)
    sl: dict = field(default_factory=dict)
    lanes: dict = field(default_factory=dict)

    def nodes(self, kind=""):
        return [node for node in self.lid if node.startswith(kind)]

    def lids(self, node):
        return range(self.lid[node], self.lid[node] + (1 if node[0] == "s" else 1 << self.lmc))

    def ports(self, node):
        return [port for owner, port in self.peer if owner == node]

    def node_guid(self, node):
        return 0x200000 + 16 * self.lid[node]

    def port_guid(self, node):
        return self.node_guid(node) + (node[0] == "h")

    def cable(self, one, other):
        ends = [(node, len(self.ports(node)) + 1) for node in (one, other)]
        self.peer[ends[0]], self.peer[ends[1]] = ends[1], ends[0]

    def rows(self):
        """Every key of the SL-to-VL tables."""
        keys = [(host, 0, 0) for host in self.nodes("h")]
        return keys + [(s, i, o) for s in self.nodes("s") for o in self.ports(s) for i in [0, *self.ports(s)]]

    def paths(self, everyone=True):
        ends = self.nodes("" if everyone else "h")
        return [(source, lid) for source, dst in permutations(ends, 2) for lid in self.lids(dst)]

    def walk(self, source, lid):
        """The channels (node, port, lane) that the packet takes, and whether it arrives."""
        node, came_by, route, sl = source, 0, [], self.sl.get((source, lid), 0)
        while len(route) <= len(self.lid):
            if node[0] == "h" and route:
                return route, lid in self.lids(node)
            port = 1 if node[0] == "h" else self.table[node].get(lid)
            if (node, port) not in self.peer:
                return route, port == 0 and lid in self.lids(node)
            lane = (
                self.lanes[(node, 0, 0) if node[0] == "h" else (node, came_by, port)][sl] if self.lanes else 0
            )
            if lane == 15:
                break
            route.append((node, port, lane))
            node, came_by = self.peer[node, port]
        return route, False

    def answer(self, everyone):
        """The kind of counterexample or None, the channels, and the dependencies."""
        walks = [self.walk(*path) for path in self.paths(everyone)]
        channels = {channel for route, _ in walks for channel in route}
        dependencies = {pair for route, _ in walks for pair in pairwise(route)}
        if not all(arrived for _, arrived in walks):
            return "undelivered", channels, dependencies
        sorter = TopologicalSorter()
        for held, wanted in dependencies:
            sorter.add(held, wanted)
        try:
            sorter.prepare()
        except CycleError:
            return "deadlock", channels, dependencies
        return None, channels, dependencies

    def subnet_list(self, once=False):
        def end(node, port):
            return (
                f"{{ {'SW' if node[0] == 's' else 'CA'} Ports:24 SystemGUID:{0:016x} "
                f"NodeGUID:{self.node_guid(node):016x} PortGUID:{self.port_guid(node):016x} VenID:000000 "
                f"DevID:0000 Rev:000000A1 {{{node}}} LID:{self.lid[node]:04X} PN:{port:02X} }}"
            )

        cables = sorted((a, b) for a, b in self.peer.items() if a < b or not once)
        return "".join(f"{end(*a)} {end(*b)} PHY=4x LOG=ACT SPD=2.5\n" for a, b in cables)

    def port_list(self):
        """As `ibnetdiscover -p` prints it."""

        def end(node, port):
            return f"{'SW' if node[0] == 's' else 'CA'} {self.lid[node]:5} {port:2} 0x{self.port_guid(node):016x}"

        return "".join(
            f"{end(*a)} 4x QDR - {end(*b)} ( '{a[0]}' - '{b[0]}' )\n" for a, b in self.peer.items()
        )

    def fdbs(self):
        lines = []
        for switch, table in self.table.items():
            lines.append(
                f"dump_ucast_routes: Switch 0x{self.node_guid(switch):016x}\nLID    : Port : Hops : Optimal\n"
            )
            for lid in range(1, max(self.lids(node).stop for node in self.lid)):
                lines.append(
                    f"0x{lid:04X} : "
                    + (f"{table[lid]:03}  : 01   : yes\n" if lid in table else "UNREACHABLE\n")
                )
        return "".join(lines)

    def lane_dump(self):
        lines = []
        for node in dict.fromkeys(node for node, _, _ in self.lanes):
            kind = "Switch" if node[0] == "s" else "Channel Adapter"
            lines.append(f'{kind} 0x{self.port_guid(node):016x}, base LID {self.lid[node]}, "{node}"\n')
            lines += [
                f"{i} {o} : {' '.join(map(str, row))}\n" for (n, i, o), row in self.lanes.items() if n == node
            ]
        return "".join(lines)

    def packed_lanes(self, kind=""):
        """As ibdiagnet writes them, two lanes to a byte."""
        return "".join(
            f"0x{self.node_guid(node):016x} {i} {o} "
            + " ".join(f"0x{a:x}{b:x}" for a, b in zip(row[::2], row[1::2], strict=True))
            + "\n"
            for (node, i, o), row in self.lanes.items()
            if node.startswith(kind)
        )

    def path_sls(self):
        return "".join(
            f"0x{self.node_guid(source):016x} {lid} {sl}\n" for (source, lid), sl in self.sl.items()
        )

    def write(self, folder):
        files = {"a": self.subnet_list(), "b": self.fdbs(), "c": self.lane_dump(), "d": self.path_sls()}
        for name, text in files.items():
            (folder / name).unlink(missing_ok=True)
            if text:
                (folder / name).write_text(text)
        return folder


def routed(cables, hosts, lmc=0, rng=None):
    """Shortest paths over the given cables between switches, with so many hosts on each switch."""
    model, graph = Model(lmc), nx.Graph([(f"s{a}", f"s{b}") for a, b in cables])
    names = [f"s{s}" for s in range(len(hosts))] + [
        f"h{s}_{h}" for s, n in enumerate(hosts) for h in range(n)
    ]
    model.lid = {name: (number + 1) << lmc for number, name in enumerate(names)}
    for host in model.nodes("h"):
        graph.add_edge(host, "s" + host[1:].partition("_")[0])
        model.cable(host, *graph[host])
    for a, b in cables:
        model.cable(f"s{a}", f"s{b}")
    distance = dict(nx.shortest_path_length(graph))
    for switch in model.nodes("s"):
        model.table[switch] = {model.lid[switch]: 0}
        for dst in set(names) - {switch}:
            nearer = [
                p
                for p in model.ports(switch)
                if distance[model.peer[switch, p][0]][dst] < distance[switch][dst]
            ]
            model.table[switch] |= dict.fromkeys(model.lids(dst), nearer)
        for lid, ports in sorted(model.table[switch].items()):
            model.table[switch][lid] = ports and (rng.choice(ports) if rng else ports[0])
    return model


def ring(size, hosts=1, lmc=0):
    return routed([(s, (s + 1) % size) for s in range(size)], [hosts] * size, lmc)


def random_fabric(seed, lanes):
    """Hosts on one switch mostly agree on levels and lanes, and a few entries of any table may be wrong."""
    rng = random.Random(seed)
    size = rng.randint(3, 6)
    cables = [(s, (s + 1) % size) for s in range(size - (rng.random() < 0.2))]
    cables += [rng.sample(range(size), 2) for _ in range(rng.choice([0, 0, 1, 2]))]
    model = routed(cables, [2, 1] + [rng.randint(0, 3) for _ in range(size - 2)], rng.choice([0, 0, 1]), rng)
    if lanes:
        maps = [[sl % 3 for sl in range(16)], *([rng.randrange(3) for _ in range(16)] for _ in range(2))]
        maps.append([15 * (sl == seed % 8) for sl in range(16)])
        odd, usual = rng.choice([0, 0.02, 0.5]), {}
        model.lanes = {
            key: rng.choices(maps, [0, 9, 9, 1])[0] if rng.random() < odd else maps[0] for key in model.rows()
        }
        for source, lid in model.paths():
            common = usual.setdefault((source.partition("_")[0], lid), rng.choice([0, 1, 11]))
            model.sl[source, lid] = rng.randrange(16) if rng.random() < 0.02 else common
    if rng.random() < 0.25:
        switch, lid = rng.choice(model.nodes("s")), model.lid[rng.choice(model.nodes())]
        model.table[switch][lid] = rng.choice([0, 30, *model.ports(switch)])
        if rng.random() < 0.3:
            del model.table[switch][lid]
    return model


def kind(result):
    return (
        "unknown" if result.verdict == "unknown" else result.counterexample and result.counterexample["kind"]
    )


def with_lanes(model, row=SPREAD):
    model.lanes = dict.fromkeys(model.rows(), row)
    return model


def with_datelines(model):
    """SL 1 for the paths that cross the ring's last cable."""
    last = {model.nodes("s")[0], model.nodes("s")[-1]}
    model.sl = {
        path: int(last <= {node for node, _, _ in model.walk(*path)[0]}) for path in model.paths(False)
    }
    return model
