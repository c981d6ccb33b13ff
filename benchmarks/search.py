"""`embed --method search` beside the Glasgow Subgraph Solver, on the same graphs, each read from a file.

    python benchmarks/search.py [--pairs tuning|held-out|all] [--limit SECONDS] [--peer-times FILE.json]

The peer runs if `glasgow_subgraph_solver` is on PATH. Times are processor seconds of whole processes, and a
pair that is not decided counts as the limit. Nodes are shuffled, so that neither side gains from their order.
"""

import argparse
import json
import random
import shutil
import tempfile
from pathlib import Path

import networkx as nx
from measure import TOPOCERT, print_table, run

from topocert.names import load_network

# Each is a guest and a host. regular:D,N is a random D-regular graph, random:N,M has M random links,
# random-tree:N is a random tree, and NET-K is NET less K random links.
TUNING = """
    torus:8x8 crossed-cube:7    torus:16x8 crossed-cube:8   mesh:11x11 hypercube:7      tree:5 hypercube:6
    torus:8x8 crossed-cube:6    torus:8x4x4 crossed-cube:8  mesh:8x8 crossed-cube:7     mesh:5x5x5 hypercube:8
    tree:5 hypercube:7          tree:5 crossed-cube:6       ring:120 star:5             ring:54 hex-cell:3
    mesh:9x7 torus:4x4x4        torus:6x6 hypercube:7       mesh:6x5 star-cube:2,4      tree:4 mesh:7x7
    ring:64 kms:2,2,1           mesh:7x7 torus:8x8-6        regular:3,20 regular:6,60   random:20,45 random:80,600
    random-tree:50 hypercube:6  mesh:5x5 crossed-cube:5
"""
HELD_OUT = """
    torus:4x4x4 crossed-cube:7  torus:32x4 crossed-cube:7   mesh:16x8 crossed-cube:7    mesh:9x9 hypercube:7
    mesh:6x6x3 hypercube:7      tree:6 hypercube:7          torus:10x6 hypercube:7      torus:5x5 crossed-cube:7
    torus:12x6 crossed-cube:8   hypercube:5 crossed-cube:8  hex-cell:3 hypercube:6      ring:96 hex-cell:4
    ring:81 torus:9x9           tree:4 star:5               mesh:10x6 torus:5x4x4       tree:5 torus:5x5x5
    ring:128 metacube:1,3       mesh:6x6 hypercube:6-10     regular:3,24 regular:7,50   random:18,45 random:100,900
    random-tree:60 torus:8x8    star:4 hypercube:6          mesh:7x5 circulant:40/1,7   torus:6x4 hypercycle:6x6/2,1
"""


def graph(name: str) -> nx.Graph:
    rng, (family, _, rest) = random.Random(name), name.partition(":")
    makers = {
        "regular": nx.random_regular_graph,
        "random": nx.gnm_random_graph,
        "random-tree": nx.random_labeled_tree,
    }
    if family in makers:
        made = makers[family](*map(int, rest.split(",")), seed=rng)
    else:
        size, _, lost = rest.partition("-")
        links = load_network(f"{family}:{size}").links
        made = nx.Graph(zip(links.tail.tolist(), links.head.tolist(), strict=True))
        made.remove_edges_from(rng.sample(sorted(made.edges), int(lost or 0)))
    numbers = dict(zip(made, rng.sample(range(len(made)), len(made)), strict=True))
    return nx.Graph(sorted(sorted((numbers[u], numbers[v])) for u, v in made.edges))


def pairs(text: str) -> list[tuple[str, str]]:
    return list(zip(text.split()[::2], text.split()[1::2], strict=True))


def timed(command: list[object], limit: int, answers: dict[str, str]) -> tuple[str, float]:
    """The limit is on processor time, so that a busy machine changes no answer."""
    done = run(["sh", "-c", f'ulimit -c 0; ulimit -t {limit}; exec "$@"', "sh", *command])
    answer = next((answer for sign, answer in answers.items() if sign in done.output), None)
    if answer is None and done.status >= 0:
        raise RuntimeError(f"{command} gave no answer: {done.output}")
    return (answer, done.cpu_seconds) if answer else ("unknown", float(limit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--limit", type=int, default=10)
    parser.add_argument("--peer-times", type=Path, help="Keep the peer's results here, and reuse them.")
    options = parser.parse_args()
    peer, kept = shutil.which("glasgow_subgraph_solver"), options.peer_times
    known = json.loads(kept.read_text()) if kept and kept.exists() else {}
    run([*TOPOCERT, "embed", "torus:16x8", "crossed-cube:8", "--method", "search"])  # Compile once.
    for title, text in {"tuning": TUNING, "held-out": HELD_OUT}.items():
        if options.pairs not in (title, "all"):
            continue
        rows = []
        for guest, host in pairs(text):
            with tempfile.TemporaryDirectory() as folder:
                files = [Path(folder, "guest.csv"), Path(folder, "host.csv")]
                for name, file in zip((guest, host), files, strict=True):
                    nx.write_edgelist(graph(name), file, delimiter=",", data=False)
                command = [*TOPOCERT, "embed", *files, "--method", "search", "--timeout", 3600]
                ours = timed(command, options.limit, {"HOLDS": "yes", "REFUTED": "no"})
                if (key := f"{guest} {host} {options.limit}") not in known and peer:
                    signs = {"status = true": "yes", "status = false": "no"}
                    known[key] = timed([peer, "--format", "csv", *files], options.limit, signs)
                    if kept:
                        kept.write_text(json.dumps(known))
            theirs = known.get(key, ("not run", None))
            if {ours[0], theirs[0]} == {"yes", "no"}:
                raise RuntimeError(f"the two disagree on {guest} in {host}")
            rows.append([guest, host, *ours, *theirs])
        total = [f"All {len(rows)} {title} pairs", ""]
        for column in (2, 4):
            decided = sum(row[column] in ("yes", "no") for row in rows)
            total += [f"{decided} decided", sum(row[column + 1] or 0 for row in rows)]
        header = ["Guest", "Host", "topocert", "seconds", "Glasgow", "seconds", "Glasgow / topocert"]
        print_table(
            header, ([*row[:5], row[5] or "", (row[5] or 0) / row[3] or ""] for row in [*rows, total])
        )
        print()


if __name__ == "__main__":
    main()
