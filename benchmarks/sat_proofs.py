"""What it costs to check the SAT solver's proofs, beside the solver alone.

The formulas put n + 1 pigeons in n holes, which has only long proofs. Times are processor seconds.
"""

import time

from measure import print_table
from pysat.examples.genhard import PHP

from topocert.verify.runtime.sat import sat_solver


def seconds(holes: int, with_proof: bool) -> float:
    clauses, began = PHP(holes).clauses, time.process_time()
    with sat_solver(clauses, with_proof) as solver:
        assert not solver.satisfiable()
    return time.process_time() - began


if __name__ == "__main__":
    seconds(8, with_proof=True)  # Loads the compiled checker.
    rows = [(holes, seconds(holes, False), seconds(holes, True)) for holes in (7, 8, 9)]
    print_table(
        ["holes", "solver alone", "with the check", "ratio"], [(*row, row[2] / row[1]) for row in rows]
    )
