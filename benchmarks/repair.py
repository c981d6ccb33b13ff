"""Lanes that `repair` needs beside OpenSM's lash and dfsssp, and its time on 1,000 switches.

    python benchmarks/repair.py

OpenSM runs on a fabric simulated by ibsim, with one host a switch, if both are on PATH.
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import networkx as nx
from measure import TOPOCERT, print_table, run

OPENSM_SECONDS = 20


def torus(*sides: int) -> nx.Graph:
    return nx.convert_node_labels_to_integers(nx.grid_graph(list(sides), periodic=True), ordering="sorted")


def dragonfly(routers: int, global_links: int) -> nx.Graph:
    groups = routers * global_links + 1
    graph = nx.disjoint_union_all([nx.complete_graph(routers)] * groups)
    for low, high in itertools.combinations(range(groups), 2):
        graph.add_edge(low * routers + (high - 1) // global_links, high * routers + low // global_links)
    return graph


def simulated_fabric(graph: nx.Graph) -> str:
    port = {u: {v: place for place, v in enumerate(graph[u], 2)} for u in graph}
    lines = []
    for u in graph:
        lines += [f'Switch {len(graph[u]) + 1} "s{u}"', f'[1] "h{u}"[1]']
        lines += [*(f'[{port[u][v]}] "s{v}"[{port[v][u]}]' for v in graph[u]), ""]
    return "\n".join(lines + [f'Hca 1 "h{u}"\n[1] "s{u}"[1]\n' for u in graph])


def opensm_lanes(graph: nx.Graph, engine: str) -> str:
    if not (shutil.which("opensm") and shutil.which("ibsim")):
        return "not installed"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "fabric.net").write_text(simulated_fabric(graph))
        local = {"IBSIM_SOCKNAME": folder.name, "OSM_CACHE_DIR": scratch, "OSM_TMP_DIR": scratch}
        quiet = {"cwd": folder, "env": os.environ | local, "stdin": subprocess.DEVNULL}
        quiet |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        simulator = subprocess.Popen(
            ["ibsim", "-s", "-n", "-N", "4000", "-S", "2000", "-P", "40000", "fabric.net"], **quiet
        )
        time.sleep(1)
        log = folder / "log"
        log.touch()
        options = ["-Q", "-R", f"{engine},no_fallback", "-D", "0x03", "-d", "2", "-f", str(log)]
        manager = subprocess.Popen(["ibsim-run", "opensm", *options], **quiet)
        try:
            for _ in range(10 * OPENSM_SECONDS):
                time.sleep(0.1)
                if found := re.search(r"Lanes needed: (\d+)", text := log.read_text(errors="replace")):
                    return found[1]
                if re.search(r"Not enough VLs|Lane requirements .* exceed", text):
                    return "over 8"
            return "no answer"
        finally:
            for process in (manager, simulator):
                process.kill()
                process.wait()


def repaired(graph: nx.Graph, *options: str) -> tuple[dict, float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        nx.write_edgelist(graph, f"{scratch}/graph.edges", data=False)
        done = run(
            [
                *TOPOCERT,
                "repair",
                f"{scratch}/graph.edges",
                *options,
                "--output",
                f"{scratch}/t.csv",
                "--json",
            ]
        )
    assert done.status == 0
    return json.loads(done.output)["facts"], done.seconds, done.megabytes


def main() -> None:
    small = {
        **{f"torus {'x'.join(map(str, s))}": torus(*s) for s in [(6, 6), (8, 8), (4, 4, 4), (6, 6, 6)]},
        **{f"dragonfly, {len(graph)} switches": graph for graph in (dragonfly(4, 2), dragonfly(6, 3))},
        **{
            f"random, {n} of degree {d}": nx.random_regular_graph(d, n, seed=1)
            for n, d in [(32, 3), (64, 4), (128, 4)]
        },
    }
    print_table(
        ["Lanes for shortest routes", "`repair --minimal`", "`repair`, routes kept", "lash", "dfsssp"],
        (
            (
                name,
                repaired(g, "--minimal")[0]["vcs"],
                repaired(g)[0]["vcs"],
                opensm_lanes(g, "lash"),
                opensm_lanes(g, "dfsssp"),
            )
            for name, g in small.items()
        ),
    )
    large = {"torus 10x10x10": torus(10, 10, 10), "dragonfly, 876 switches": dragonfly(12, 6)}
    large["random, 1,000 of degree 8"] = nx.random_regular_graph(8, 1000, seed=1)
    print()
    print_table(
        ["Network", "Options", "Lanes", "Longest route", "s", "MB"],
        (
            (name, " ".join(options) or "none", facts["vcs"], facts["max_hops"], seconds, megabytes)
            for name, graph in large.items()
            for options in ([], ["--minimal"], ["--vcs", "1"])
            for facts, seconds, megabytes in [repaired(graph, *options)]
        ),
    )


if __name__ == "__main__":
    main()
