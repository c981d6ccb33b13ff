"""The worst load on a mesh, and large dragonflies and fat trees, each beside its target where it has one.

python benchmarks/load_and_dragonfly.py
"""

from measure import TOPOCERT, print_table, run

ROWS = [
    ("load mesh:16x16 --routing xy --traffic worst", "3 s"),
    ("load mesh:16x16 --routing odd-even --traffic worst", ""),
    ("load mesh:32x32 --routing xy", ""),
    ("deadlock dragonfly:16,8 --routing ugal", "10 s, 1 GB"),
    ("deadlock dragonfly:16,8 --routing minimal", ""),
    ("deadlock dragonfly:8,4 --routing valiant", ""),
    ("deadlock fat-tree:16,3 --routing adaptive", ""),
]


def row(line: str, target: str) -> tuple[object, ...]:
    measured = run([*TOPOCERT, *line.split()])
    assert measured.status == 0, line
    return f"`{line}`", target, measured.seconds, measured.cpu_seconds, measured.megabytes


if __name__ == "__main__":
    print_table(["Command", "Target", "s", "CPU s", "MB"], (row(*entry) for entry in ROWS))
