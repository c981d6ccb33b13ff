"""`embed --method search` beside the Glasgow Subgraph Solver, on the same graphs, each read from a file.

    python benchmarks/search.py [--pairs LIST ...] [--limit SECONDS] [--peer-times FILE.json]

The peer runs if `glasgow_subgraph_solver` is on PATH, with its defaults, which use one core. Times are those of
whole processes, and a pair that is not decided within the limit of processor seconds counts as that limit. Our wall
time is compared with the peer's processor time, so a busy machine counts against us alone. Nodes are shuffled, so
that neither side gains from their order.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import networkx as nx
from measure import TOPOCERT, print_table, run

from topocert.names import load_network

# Each pair is a guest and a host. A name is one of these, with networkx's arguments, or a built-in network.
# NET-K is NET less K random links, and piece:N,P is N connected nodes of the host, with a share P of their links.
MAKERS = {
    "regular": nx.random_regular_graph,
    "random": nx.gnm_random_graph,
    "random-tree": nx.random_labeled_tree,
    "gnp": lambda nodes, chance, number, seed: nx.gnp_random_graph(nodes, chance, number),
    "scale-free": nx.barabasi_albert_graph,
    "geometric": nx.random_geometric_graph,
    "small-world": nx.connected_watts_strogatz_graph,
}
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
IRREGULAR_TUNING = """
    gnp:20,0.5,1 gnp:120,0.35,2             gnp:24,0.45,1 gnp:150,0.37,2
    gnp:14,0.8,3 gnp:150,0.45,4             gnp:40,0.12,3 gnp:150,0.08,4
    gnp:30,0.7,23 gnp:50,0.8,24             scale-free:30,4 scale-free:200,8
    geometric:30,0.35 geometric:150,0.16    small-world:30,6,0.3 small-world:150,14,0.4
    piece:40,0.6 gnp:200,0.2,5              mesh:9x9-12 mesh:14x14-30
    random-tree:90 scale-free:120,2         random-tree:100 geometric:130,0.15
    gnp:18,0.6,11 gnp:100,0.45,12           gnp:22,0.4,13 gnp:110,0.3,14
    gnp:16,0.85,15 gnp:90,0.65,16           gnp:26,0.3,17 gnp:130,0.3,18
    gnp:50,0.1,19 gnp:300,0.05,20           gnp:20,0.5,21 gnp:400,0.2,22
    gnp:30,0.25,45 gnp:160,0.22,46          gnp:26,0.35,47 gnp:150,0.29,48
    scale-free:25,4 gnp:120,0.25,27         scale-free:22,5 scale-free:150,12
    scale-free:30,5 scale-free:250,11       geometric:25,0.4 geometric:200,0.13
    geometric:22,0.4 gnp:140,0.33,28        small-world:24,6,0.2 gnp:150,0.18,29
    piece:60,0.8 scale-free:400,4           piece:50,0.8 geometric:300,0.11
    piece:70,0.7 small-world:250,10,0.2     mesh:8x8-10 torus:12x12-35
    mesh:8x8-6 gnp:130,0.06,53              random-tree:80 gnp:100,0.035,32
    random-tree:150 small-world:180,4,0.2   gnp:17,0.8,56 gnp:100,0.55,57
    gnp:24,0.4,61 gnp:140,0.34,62           gnp:21,0.55,63 gnp:130,0.41,64
"""
IRREGULAR_HELD_OUT = """
    gnp:19,0.55,101 gnp:110,0.4,102         gnp:23,0.45,103 gnp:130,0.36,104
    gnp:25,0.38,105 gnp:145,0.31,106        gnp:15,0.75,107 gnp:130,0.48,108
    gnp:28,0.3,109 gnp:140,0.24,110         gnp:22,0.5,111 gnp:200,0.33,112
    gnp:35,0.15,113 gnp:220,0.1,114         gnp:18,0.4,115 gnp:600,0.09,116
    scale-free:28,4 scale-free:180,10       scale-free:20,6 gnp:120,0.38,117
    scale-free:45,2 scale-free:700,5        geometric:28,0.33 geometric:220,0.12
    geometric:20,0.45 gnp:150,0.35,118      small-world:26,6,0.3 gnp:160,0.2,119
    small-world:40,4,0.2 small-world:400,8,0.3      piece:45,0.7 gnp:260,0.15,120
    piece:90,0.8 geometric:500,0.09         piece:100,0.9 scale-free:800,3
    mesh:9x8-9 torus:13x13-40               random-tree:110 small-world:140,4,0.3
"""
LISTS = {
    "tuning": (TUNING, 10),
    "held-out": (HELD_OUT, 10),
    "irregular-tuning": (IRREGULAR_TUNING, 30),
    "irregular-held-out": (IRREGULAR_HELD_OUT, 30),
}
"""Each with its limit."""


class Timing(NamedTuple):
    answer: str
    cpu_seconds: float
    seconds: float


def piece(host: nx.Graph, size: int, share: float, rng: random.Random) -> nx.Graph:
    made = nx.empty_graph([rng.choice(sorted(max(nx.connected_components(host), key=len)))])
    while len(made) < size:
        made.add_edge(*rng.choice(sorted(nx.edge_boundary(host, made))))
    made.add_edges_from([link for link in sorted(host.subgraph(made).edges) if rng.random() < share])
    return made


def graph(name: str, host: nx.Graph | None = None) -> nx.Graph:
    rng, (family, _, rest) = random.Random(name), name.partition(":")
    if family == "piece":
        made = piece(host, *json.loads(f"[{rest}]"), rng)
    elif family in MAKERS:
        made = MAKERS[family](*json.loads(f"[{rest}]"), seed=rng)
    else:
        size, _, lost = rest.partition("-")
        links = load_network(f"{family}:{size}").links
        made = nx.Graph(zip(links.tail.tolist(), links.head.tolist(), strict=True))
        made.remove_edges_from(rng.sample(sorted(made.edges), int(lost or 0)))
    numbers = dict(zip(made, rng.sample(range(len(made)), len(made)), strict=True))
    return nx.Graph(sorted(sorted((numbers[u], numbers[v])) for u, v in made.edges))


def pairs(text: str) -> list[tuple[str, str]]:
    return list(zip(text.split()[::2], text.split()[1::2], strict=True))


def written(guest: str, host: str, folder: str) -> list[Path]:
    files, whole = [Path(folder, "guest.csv"), Path(folder, "host.csv")], graph(host)
    for made, file in zip((graph(guest, whole), whole), files, strict=True):
        nx.write_edgelist(made, file, delimiter=",", data=False)
    return files


def timed(command: list[object], limit: int, answers: dict[str, str]) -> Timing:
    """The limit is on processor time, so that a busy machine changes no answer."""
    done = run(["sh", "-c", f'ulimit -c 0; ulimit -t {limit}; exec "$@"', "sh", *command])
    answer = next((answer for sign, answer in answers.items() if sign in done.output), None)
    if answer is None and done.status >= 0:
        raise RuntimeError(f"{command} gave no answer: {done.output}")
    return (
        Timing(answer, done.cpu_seconds, done.seconds) if answer else Timing("unknown", *[float(limit)] * 2)
    )


def by_peer(files: list[Path], limit: int) -> Timing | None:
    peer, signs = shutil.which("glasgow_subgraph_solver"), {"status = true": "yes", "status = false": "no"}
    return timed([peer, "--format", "csv", *files], limit, signs) if peer else None


def total(timings: list[Timing]) -> Timing:
    answers, cpu_seconds, seconds = zip(*timings, strict=True)
    return Timing(f"{len(answers) - answers.count('unknown')} decided", sum(cpu_seconds), sum(seconds))


def report(title: str, rows: list[tuple[str, str, Timing, Timing | None]]) -> None:
    both = [(ours, theirs) for _, _, ours, theirs in rows if theirs]
    their_total = total([theirs for _, theirs in both]) if len(both) == len(rows) else None
    rows = [*rows, (f"All {len(rows)} {title} pairs", "", total([row[2] for row in rows]), their_total)]
    print_table(
        ["Guest", "Host", "topocert", "processor s", "wall s", "Glasgow", "processor s", "Glasgow / wall"],
        (
            [guest, host, *ours, *([*theirs[:2], theirs.cpu_seconds / ours.seconds] if theirs else [""] * 3)]
            for guest, host, ours, theirs in rows
        ),
    )
    if both:
        behind = sum(ours.seconds > theirs.cpu_seconds + 1 for ours, theirs in both)
        print(f"\nMore than a second behind Glasgow: {behind} of {len(both)}.")
    if shares := sorted(ours.seconds / theirs.cpu_seconds for ours, theirs in both if theirs.cpu_seconds > 2):
        print(
            f"Glasgow needs over two seconds for {len(shares)}. We take at most half its time on "
            f"{sum(share <= 0.5 for share in shares)}: {statistics.median(shares):.2f} of it in the median, "
            f"and {shares[-1]:.2f} at worst."
        )
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", nargs="+", choices=(*LISTS, "all"), default=["all"])
    parser.add_argument("--limit", type=int, help="In place of each list's own.")
    parser.add_argument("--peer-times", type=Path, help="Keep the peer's results here, and reuse them.")
    options = parser.parse_args()
    kept = options.peer_times
    known = json.loads(kept.read_text()) if kept and kept.exists() else {}
    run([*TOPOCERT, "embed", "torus:16x8", "crossed-cube:8", "--method", "search"])  # Compile once.
    for title in LISTS if "all" in options.pairs else options.pairs:
        rows, limit = [], options.limit or LISTS[title][1]
        for guest, host in pairs(LISTS[title][0]):
            with tempfile.TemporaryDirectory() as folder:
                files, key = written(guest, host, folder), f"{guest} {host} {limit}"
                command = [*TOPOCERT, "embed", *files, "--method", "search", "--timeout", 3600]
                ours = timed(command, limit, {"HOLDS": "yes", "REFUTED": "no"})
                theirs = Timing(*known[key]) if key in known else by_peer(files, limit)
            if theirs and kept:
                known[key] = theirs
                kept.write_text(json.dumps(known))
            if theirs and {ours.answer, theirs.answer} == {"yes", "no"}:
                raise RuntimeError(f"the two disagree on {guest} in {host}")
            rows.append((guest, host, ours, theirs))
        report(title, rows)


if __name__ == "__main__":
    main()
