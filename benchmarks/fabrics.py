"""`topocert deadlock` beside ibdmchk on InfiniBand dumps, and how it grows with the size of the tables.

    python benchmarks/fabrics.py [FOLDER ...] [--full] [--write NAME FOLDER]

A folder holds opensm-subnet.lst and opensm.fdbs. With none, synthetic fabrics are written to a temporary
folder. --full adds those of up to 21,296 hosts, which take 2 GB of disk. ibdmchk (Debian's ibutils) is
run if it is on PATH.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import TOPOCERT, print_table, run
from synthetic_fabrics import write_fabric

COMPARED = ["fat-tree:20", "torus:16x16x8", "torus-lanes:16x16x8"]
GROWTH = ["fat-tree:26", "fat-tree:32", "torus-lanes:16x16x16"]
FULL = ["fat-tree:38", "fat-tree:44", "torus:32x32x20", "torus-lanes:24x24x14"]
HEADER = ["fabric", "MB of files", "verdict", "s", "CPU s", "MB", "s per GB of files"]
PEER_HEADER = ["ibdmchk says", "ibdmchk s", "ibdmchk MB", "times as fast"]


def ibdmchk(folder: Path, ours: float) -> list[object]:
    files = {"-s": "opensm-subnet.lst", "-f": "opensm.fdbs", "-m": "opensm.mcfdbs"}
    if (folder / "path-sl.txt").exists():
        files |= {"-c": "path-sl.txt", "-d": "opensm-sl2vl.dump"}
    # It may crash after its verdict, so its output must not wait in a buffer.
    peer = run(
        ["stdbuf", "-oL", "ibdmchk", *(x for flag, name in files.items() for x in (flag, folder / name))]
    )
    verdicts = {"no credit loops found": "no loop", "credit loops in routing": "loop"}
    said = next((word for text, word in verdicts.items() if text in peer.output), "nothing")
    return [said, peer.seconds, peer.megabytes, peer.seconds / ours]


def row(name: str, folder: Path, compare: bool) -> list[object]:
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    ours = run([*TOPOCERT, "deadlock", folder, "--json"], repeats=3 if megabytes < 200 else 1)
    result = json.loads(ours.output)
    hosts = result["scope"].partition("all pairs of ")[2].split()[0]
    cells = [f"{name}, {int(hosts):,} hosts", megabytes, result["verdict"], ours.seconds, ours.cpu_seconds]
    cells += [ours.megabytes, ours.seconds / megabytes * 1000]
    return cells + (
        ibdmchk(folder, ours.seconds) if compare and shutil.which("ibdmchk") else [""] * len(PEER_HEADER)
    )


def synthetic_rows(names: list[str]) -> Iterator[list[object]]:
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own: a child's peak memory is never reported as less than its parent's.
            run([TOPOCERT[0], __file__, "--write", name, folder])
            yield row(name, Path(folder), name in COMPARED)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument(
        "--write", nargs=2, metavar=("NAME", "FOLDER"), help="only write one, such as fat-tree:20"
    )
    given = parser.parse_args()
    if given.write:
        write_fabric(given.write[0], Path(given.write[1]))
    elif given.folders:
        print_table(HEADER + PEER_HEADER, (row(folder.name, folder, True) for folder in given.folders))
    else:
        print_table(HEADER + PEER_HEADER, synthetic_rows(COMPARED + GROWTH + FULL * given.full))


if __name__ == "__main__":
    main()
