"""Ask cvc5, which shares no code with z3, about an exported obligation."""

import math
from pathlib import Path

from topocert.verify.limits import seconds_left
from topocert.verify.smt.solver import DEFAULT_SECONDS


def ask_cvc5(path: Path) -> str:
    """sat, unsat or unknown."""
    import cvc5

    text = path.read_text(encoding="utf-8-sig")
    left = seconds_left()
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption(
        "tlimit-per", str(math.ceil(1000 * (DEFAULT_SECONDS if left == math.inf else max(left, 0.001))))
    )
    solver.setOption("incremental", "false")
    if "(set-logic QF_BV)" in text or "(set-logic QF_UFBV)" in text:
        solver.setOption("bitblast", "eager")
    if "(set-logic QF_UFLIA)" in text:
        solver.setOption("decision", "justification")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, path.name)
    said = []
    while not (command := parser.nextCommand()).isNull():
        said.append(command.invoke(solver, parser.getSymbolManager()))
    answer = "".join(said).strip()
    return answer if answer in ("sat", "unsat") else "unknown"
