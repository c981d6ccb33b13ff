"""Exhaustive checks and start-up time, beside what a networkx user would write.

    python benchmarks/spine.py

networkx gets smaller inputs, on which its rate is no lower, since it would need hours for the large ones.
If `e_cube_limit` is on PATH, the 15-cube is also timed beside that floor, whose source is in this folder.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from measure import TOPOCERT, print_table, run

E_CUBE = """
def route(node, dst):
    differing = node ^ dst
    return node ^ (differing & -differing)

def highest_first(node, dst):
    return node ^ 1 << (node ^ dst).bit_length() - 1

def by_generator(node, dst, n):
    return next(node ^ 1 << bit for bit in reversed(range(n)) if (node ^ dst) >> bit & 1)
"""
XY = """
def route(node, dst):
    x, y = node
    if x != dst[0]:
        return (x + (1 if dst[0] > x else -1), y)
    return (x, y + (1 if dst[1] > y else -1))
"""


def networkx_deadlock(n: int) -> None:
    import networkx as nx

    dependencies = set()
    for node, dst in permutations(range(2**n), 2):
        held = None
        while node != dst:
            differing = node ^ dst
            channel = node, node ^ (differing & -differing)
            if held:
                dependencies.add((held, channel))
            held, node = channel, channel[1]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(dependencies)))


def networkx_embedding(n: int, map_file: str) -> None:
    import networkx as nx

    odd_bits = int("10" * n, 2)
    host = nx.Graph(
        (u, v)
        for u in range(2**n)
        for d in range(n)
        if u < (v := u ^ (1 << d) ^ ((u << 1) & odd_bits & ((1 << d) - 1)))
    )
    guest = nx.grid_graph([4, 8, 128], periodic=True)
    for copy in json.loads(Path(map_file).read_text()):
        place = {tuple(node): image for node, image in copy}
        assert all(host.has_edge(place[u], place[v]) for u, v in guest.edges)


def beside_the_floor(floor: str, folder: Path) -> Iterator[tuple[object, ...]]:
    least = run([floor], repeats=5)
    for name in ("route", "highest_first", "by_generator"):
        routing = f"{folder}/e_cube.py:{name}"
        ours = run(
            [*TOPOCERT, "deadlock", "hypercube:15", "--routing", routing, "--method", "exhaustive"], repeats=3
        )
        assert ours.status == 0 and f"dependencies {least.output.strip()}," in ours.output
        yield name, ours.seconds, ours.megabytes, least.seconds, ours.seconds / least.seconds


def main(folder: Path) -> None:
    (folder / "e_cube.py").write_text(E_CUBE)
    (folder / "xy.py").write_text(XY)
    run(
        [
            *TOPOCERT,
            "embed",
            "torus:128x8x4",
            "crossed-cube:16",
            "--copies",
            "all",
            "--output",
            folder / "map.json",
        ]
    )
    walker = run([sys.executable, __file__, "deadlock", 10], repeats=3)
    embedder = run([sys.executable, __file__, "embed", 16, folder / "map.json"], repeats=3)
    assert walker.status == embedder.status == 0
    pairs, links = 2**10 * (2**10 - 1) / walker.seconds, 3 * 2**16 / embedder.seconds
    rows = []
    for line, count, peer in [
        ("deadlock hypercube:14", 2**14 * (2**14 - 1), pairs),
        (f"deadlock hypercube:14 --routing {folder}/e_cube.py:route", 2**14 * (2**14 - 1), pairs),
        ("embed torus:2048x16x8 crossed-cube:24 --copies all", 3 * 2**24, links),
    ]:
        ours = run([*TOPOCERT, *line.split(), "--method", "exhaustive"], repeats=3)
        assert ours.status == 0
        rate = count / ours.seconds
        rows.append(
            (f"`{line.replace(f'{folder}/', '')}`", ours.seconds, ours.megabytes, rate, peer, rate / peer)
        )
    print_table(
        ["With `--method exhaustive`", "s", "MB", "pairs or links a second", "networkx's", "ratio"], rows
    )

    if floor := shutil.which("e_cube_limit"):
        print()
        print_table(
            ["Function on the 15-cube", "s", "MB", "floor, s", "times the floor"],
            beside_the_floor(floor, folder),
        )

    run([*TOPOCERT, "convert", "circulant:37/1,7", folder / "graph.gml"])
    baseline = run([sys.executable, "-c", "import numpy, networkx"], repeats=9).seconds
    rows = []
    for line in [
        f"embed path:54 hex-cell:3 --certificate {folder}/c.json",
        f"check {folder}/c.json",
        "embed torus:8x4 crossed-cube:6 --copies all",
        "embed torus:8x8 crossed-cube:6",
        "route kms:5,3,2 0 0x1FFFFFFE",
        "paths kms:2,2,1",
        "deadlock hypercycle:8x12/2,3",
        "deadlock hypercycle:8/2 --routing e-cube:tie=parity",
        f"deadlock {folder}/graph.gml --routing shortest",
        f"deadlock mesh:8x8 --routing {folder}/xy.py:route",
    ]:
        ours = run([*TOPOCERT, *line.split()], repeats=9)
        assert ours.status in (0, 1)
        rows.append((f"`{line.replace(f'{folder}/', '')}`", ours.seconds, ours.seconds / baseline))
    print()
    print_table(["Small commands", "s", f"times `import numpy, networkx` ({baseline:.2f} s)"], rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["deadlock", n]:
            networkx_deadlock(int(n))
        case ["embed", n, map_file]:
            networkx_embedding(int(n), map_file)
        case _:
            with tempfile.TemporaryDirectory() as scratch:
                main(Path(scratch))
