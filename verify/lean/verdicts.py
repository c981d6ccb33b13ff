"""Decides the papers' results: prints their functions afresh, and has Lean check the proofs about them."""

import shutil
import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from topocert.verify.lean.paper import LeanPaper, LeanResult
from topocert.verify.lean.running import NoLean, check_modules, doubt_about, file_of, find_lean
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.smt.source import Untranslatable

_Doubts = Generator[tuple[LeanResult, str | None], None, None]
"""Each result, with the reason why it is not proved, or None."""


def lean_verdicts(papers: Sequence[LeanPaper], sources: Path, jobs: int) -> Generator[Result, None, None]:
    """One verdict for each result of these papers, as soon as it is known. `sources` holds the proofs."""
    waiting = [result for paper in papers for result in paper.results]
    try:
        program = find_lean()
        with tempfile.TemporaryDirectory(prefix="topocert-lean-") as scratch:
            folder = Path(scratch)
            _copy_proofs(sources, folder)
            with closing(_doubts(papers, program, folder, jobs)) as doubts:
                for result, doubt in doubts:
                    waiting.remove(result)
                    yield _verdict(result, doubt)
    except NoLean as error:
        yield from (_verdict(result, str(error)) for result in waiting)
    except OutOfTime:
        yield from (_verdict(result, "The time ran out before Lean had checked it.") for result in waiting)


def _copy_proofs(sources: Path, folder: Path) -> None:
    """Neither the stored definitions nor anything compiled is taken, so Lean checks all against today's code."""
    (folder / "Printed").mkdir()
    for file in sources.rglob("*.lean"):
        if (name := file.relative_to(sources)).parts[0] != "Printed":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)


def _doubts(papers: Sequence[LeanPaper], program: str, folder: Path, jobs: int) -> _Doubts:
    audits: dict[str, LeanResult] = {}
    for paper in papers:
        try:
            (folder / file_of(f"Printed.{paper.folder}")).write_text(paper.printed(), encoding="utf-8")
        except Untranslatable as error:
            yield from ((result, str(error)) for result in paper.results)
            continue
        for result in paper.results:
            module = f"Axioms{len(audits)}"
            audits[module] = result
            lines = [
                f"import {paper.folder}.Theorems",
                *(f"#print axioms {name}" for name in result.theorems),
            ]
            (folder / file_of(module)).write_text("\n".join(lines), encoding="utf-8")
    with closing(check_modules(program, folder, audits, jobs)) as outcomes:
        for module, output, failure in outcomes:
            if module in audits:
                doubts = [doubt_about(name, output) for name in audits[module].theorems] or [
                    "It names no theorem."
                ]
                yield audits[module], failure or next(filter(None, doubts), None)


def _verdict(result: LeanResult, doubt: str | None) -> Result:
    return Result(
        result.statement,
        Verdict.HOLDS if doubt is None else Verdict.UNKNOWN,
        result.scope,
        "lean",
        facts={"lean_theorems": list(result.theorems)},
        reason=doubt,
        name=result.name,
    )
