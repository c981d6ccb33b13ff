"""`topocert score` beside Scotch's gmtst, on mappings of a 1024 x 1024 torus: 2^20 vertices.

gmtst is used if it is on the PATH (Debian: scotch). Its time grows with the number of processors, so it is
stopped after --timeout seconds, and the ratio is then a lower bound. Where it finishes, the two sums of
dilations must agree.
"""

import argparse
import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from measure import TOPOCERT, print_table, run

SIDE = 1024


def gray(x):
    return x ^ x >> 1


CASES = [
    # target, processors along each side, the processor of the block (x, y)
    ("hcub 6", 8, lambda x, y: gray(x) + 8 * gray(y)),
    ("torus2D 32 32", 32, lambda x, y: x + 32 * y),
    ("hcub 12", 64, lambda x, y: x + 64 * y),
    ("torus2D 128 128", 128, lambda x, y: x + 128 * y),
    ("hcub 20", SIDE, lambda x, y: gray(x) + SIDE * gray(y)),
    ("hcub 20", SIDE, lambda x, y: x + SIDE * y),
]


def write_rows(path, heading, *columns):
    row = "\t".join(["{}"] * len(columns)) + "\n"
    with path.open("w") as file:
        file.write(heading)
        # In pieces, since the memory of this process counts towards that of the ones that it starts.
        for piece in zip(*(np.array_split(column, 64) for column in columns), strict=True):
            file.writelines(map(row.format, *(column.tolist() for column in piece)))


def compare(folder, timeout):
    graph, target, mapping = files = folder / "torus.grf", folder / "host.tgt", folder / "blocks.map"
    y, x = np.divmod(vertex := np.arange(SIDE**2, dtype=np.int32), SIDE)
    steps = (0, -1), (-1, 0), (1, 0), (0, 1)
    neighbours = [(x + dx) % SIDE + (y + dy) % SIDE * SIDE for dx, dy in steps]
    write_rows(graph, f"0\n{SIDE**2}\t{4 * SIDE**2}\n0\t000\n", np.full_like(x, 4), *neighbours)
    for name, blocks, place in CASES:
        target.write_text(f"{name}\n")
        write_rows(mapping, f"{SIDE**2}\n", vertex, place(x * blocks // SIDE, y * blocks // SIDE))
        ours = run([*TOPOCERT, "score", *files, "--json"], repeats=1 if blocks == SIDE else 3)
        facts = json.loads(ours.output)["facts"]
        row = [name, f"{blocks**2:,}", facts["dilation"], ours.seconds]
        if not shutil.which("gmtst"):
            yield [*row, "not installed", "-"]
        elif (peer := run(["gmtst", *files], timeout=timeout)).seconds >= timeout:
            yield [*row, f"> {timeout:g}", f"> {timeout / ours.seconds:.2g}"]
        else:
            total = int(re.search(r"CommDilat=\S+\s+\((\d+)\)", peer.output)[1])
            assert total == facts["dilation_sum"], f"{name}: gmtst has {total}, not {facts['dilation_sum']}"
            yield [*row, peer.seconds, peer.seconds / ours.seconds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=20)
    with tempfile.TemporaryDirectory() as scratch:
        header = ["target", "processors", "dilation", "topocert, s", "gmtst, s", "ratio"]
        print_table(header, compare(Path(scratch), parser.parse_args().timeout))
