"""The papers that have proofs in Lean. Run as a program, this refreshes lean/Printed/."""

from pathlib import Path

from topocert.proofs.crossed_cube import lean as crossed_cube
from topocert.proofs.hex_cell import lean as hex_cell
from topocert.proofs.hypercycle import lean as hypercycle
from topocert.proofs.kms import lean as kms

PAPERS = (hex_cell.PAPER, crossed_cube.PAPER, kms.PAPER, hypercycle.PAPER)
SOURCES = Path(__file__).parent / "lean"

if __name__ == "__main__":
    for paper in PAPERS:
        (SOURCES / "Printed" / f"{paper.folder}.lean").write_text(paper.printed(), encoding="utf-8")
