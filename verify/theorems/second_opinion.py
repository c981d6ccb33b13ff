"""Ask cvc5, which shares no code with z3, about the obligations that `prove` exported."""

import importlib.util
import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import seconds_left
from topocert.verify.smt.solver import DEFAULT_SECONDS


def second_opinion(
    folder: Path, run: Callable[[Sequence[Callable[[], str]]], Generator[str, None, None]]
) -> Result:
    """Holds if cvc5 finds each file unsatisfiable. `run` gives what each task returns, or else why it failed."""
    files = sorted(folder.glob("*.smt2"))
    if not files:
        raise InputError(f"there is no .smt2 file in {folder}: run prove with --export {folder} first")
    if importlib.util.find_spec("cvc5") is None:
        raise InputError("--recheck needs cvc5: pip install cvc5")
    with closing(run([partial(_ask_cvc5, file) for file in files])) as answers:
        others = [
            f"{file.name}: {f'cvc5 answers {answer}' if answer in ('sat', 'unknown') else answer}"
            for file, answer in zip(files, answers, strict=True)
            if answer != "unsat"
        ]
    return Result(
        "two solvers agree: cvc5 too finds each exported obligation unsatisfiable",
        Verdict.UNKNOWN if others else Verdict.HOLDS,
        scope=f"the files in {folder}",
        method="smt",
        facts={"obligations": len(files), "agreed": len(files) - len(others)},
        headline=f"cvc5 does not confirm {len(others)} of {len(files)} obligations" if others else None,
        details=tuple(others),
    )


def _ask_cvc5(path: Path) -> str:
    """sat, unsat or unknown."""
    import cvc5

    text = path.read_text(encoding="utf-8-sig")
    seconds = DEFAULT_SECONDS if seconds_left() == math.inf else max(seconds_left(), 0.001)
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(math.ceil(1000 * seconds)))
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
