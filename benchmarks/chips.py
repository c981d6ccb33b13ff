"""Deciding FlooNoC meshes, beside floogen alone building them. The target is 3 s for 1,024 routers."""

import json
import sys
import tempfile
from pathlib import Path

from measure import TOPOCERT, print_table, run

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from floogen_designs import mesh

FLOOGEN = """
import pathlib, sys
from floogen.config_parser import parse_config
from floogen.model.network import Network
design = parse_config(Network, pathlib.Path(sys.argv[1]))
design.create_network(), design.compile_network(), design.gen_routing_info()
"""
DESIGNS = [
    ("XY", 32, ("narrow",)),
    ("XY", 32, ("narrow", "wide")),
    ("ID", 12, ("narrow",)),
    ("SRC", 12, ("narrow",)),
]


def measured(path: Path, algorithm: str, side: int, widths: tuple[str, ...]) -> list[object]:
    path.write_text(json.dumps(mesh(algorithm, side, widths=widths)))
    ours, theirs = run([*TOPOCERT, "deadlock", path]), run([sys.executable, "-c", FLOOGEN, path])
    assert theirs.status == 0
    return [
        algorithm,
        "-".join(widths),
        side**2,
        ours.output.split()[0],
        ours.cpu_seconds,
        theirs.cpu_seconds,
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = (measured(Path(folder, "noc.yml"), *design) for design in DESIGNS)
        print_table(
            ["routing", "links", "routers", "verdict", "topocert, CPU s", "floogen alone, CPU s"], rows
        )
