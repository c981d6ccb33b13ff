"""A netlist of 18,000 gates on a 16×16 mesh, for which the target is 5 s.

    python benchmarks/netlists.py

It is the example's router, with each output passed through a chain of gates that changes nothing.
"""

import shutil
import tempfile
from pathlib import Path

from measure import TOPOCERT, print_table, run

EXAMPLE = Path(__file__).parents[1] / "examples" / "netlist"


def padded(total: int) -> str:
    header, *lines = (EXAMPLE / "route.aag").read_text().splitlines()
    last, inputs, _, outputs, gates = map(int, header.split()[1:])
    chain = []
    for step in range(total - gates):
        place, last = inputs + step % outputs, last + 1
        chain.append(f"{2 * last} {lines[place]} 1")
        lines[place] = str(2 * last)
    end = inputs + outputs + gates
    return "\n".join([f"aag {last} {inputs} 0 {outputs} {total}", *lines[:end], *chain, *lines[end:], ""])


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(EXAMPLE, scratch, dirs_exist_ok=True)
        for total in (1800, 18000, 180000):
            Path(scratch, "route.aag").write_text(padded(total))
            done = run([*TOPOCERT, "deadlock", "mesh:16x16", "--routing", f"{scratch}/routing.py:west_first"])
            assert done.status == 0
            rows.append((f"{total:,}", done.seconds, done.cpu_seconds, done.megabytes))
    print_table(["Gates", "s", "CPU s", "MB"], rows)
