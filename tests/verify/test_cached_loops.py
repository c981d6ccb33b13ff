"""Loops are loaded from numba's cache without the rest of numba, so one that needed it would crash a later run."""

import subprocess
import sys

PROGRAM = """
import gc, sys
import networkx as nx
import topocert
from topocert.verify.runtime import jit
from topocert.verify.runtime.sat import sat_solver

jit.WORTH_COMPILING = -1
graph = nx.random_regular_graph(4, 30, seed=2)
assert not topocert.deadlock("torus:5x5") and topocert.deadlock("torus:5x5", "duato")
assert topocert.deadlock("mesh:4x4", "examples/netlist/routing.py:west_first")
assert topocert.repair(graph, vcs=1)
assert topocert.score(graph, "ring:30", {node: node for node in graph})
assert topocert.embed("torus:3x3", "mesh:3x3", dilation=2, congestion=3, method="search")
pigeons = [[3 * p + h + 1 for h in range(3)] for p in range(4)]
pigeons += [[-3 * p - h - 1, -3 * q - h - 1] for h in range(3) for p in range(4) for q in range(p)]
with sat_solver(pigeons) as solver:
    assert not solver.satisfiable()
loops = [loop for loop in gc.get_objects() if isinstance(loop, jit.HotLoop) and loop._compiled]
names = sorted(loop.function.__name__ for loop in loops if loop._compiled.signatures)
print("numba.np.linalg" in sys.modules, *names)
"""


def test_a_second_run_loads_every_loop_and_compiles_nothing(pytestconfig):
    command = [sys.executable, "-c", PROGRAM]
    first, second = (
        subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).split() for _ in range(2)
    )
    assert second == ["False", *first[1:]] and len(second) > 12
