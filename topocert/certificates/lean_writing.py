"""Write the Lean file of a verdict for all sizes. Where Lean is installed, it checks the file first."""

import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from topocert.certificates.lean_text import THEOREM, lean_text
from topocert.formats.output import PathLike, writing_text
from topocert.verify.lean.running import NoLean, check_modules, doubt_about, file_of, find_lean
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.witnessed import Proof

SECONDS = 600.0
"""For Lean, unless the question has a time limit of its own."""
_MODULE = "Certificate"


class _NotWritten(Exception):
    """The message says why."""


def write_lean_certificate(result: Result, path: PathLike, seconds: float | None) -> Result:
    """The result, with a line that says what was written. Its verdict stays as it is."""
    try:
        text = _text_of(result)
        unchecked = _why_unchecked(text, SECONDS if seconds is None else seconds)
    except _NotWritten as why:
        note, facts = f"No certificate was written to {path}: {str(why).rstrip('.')}.", {"certified": False}
    else:
        with writing_text(path) as file:
            file.write(text)
        note = f"Certificate: {path}, " + (
            f"unchecked. {unchecked}" if unchecked else "which Lean has checked."
        )
        facts = {"certified": True, "lean_checked": not unchecked}
    return replace(result, details=(*result.details, note), facts={**result.facts, **facts})


def _text_of(result: Result) -> str:
    if result.verdict is not Verdict.HOLDS:
        raise _NotWritten("a Lean file certifies only a claim that holds")
    if not isinstance(result.evidence, Proof) or not result.evidence.system.sizes.unknowns:
        raise _NotWritten(
            "a Lean file needs a rank or a distance that serves all the sizes, and this verdict has none"
        )
    try:
        return lean_text(result.evidence, result.claim)
    except Untranslatable as error:
        where = f" ({error.where})" if error.where else ""
        raise _NotWritten(f"a Lean file cannot express this, as {error.what}{where}") from error


def _why_unchecked(text: str, seconds: float) -> str | None:
    """None if Lean accepts the text."""
    try:
        program = find_lean()
    except NoLean as error:
        return str(error)
    try:
        with tempfile.TemporaryDirectory(prefix="topocert-lean-") as scratch, time_limit(seconds):
            (Path(scratch) / file_of(_MODULE)).write_text(text, encoding="utf-8")
            with closing(check_modules(program, Path(scratch), [_MODULE], 1)) as outcomes:
                checked = next(outcomes)
    except OutOfTime:
        raise _NotWritten("the time ran out before Lean had checked it") from None
    if doubt := checked.failure or doubt_about(THEOREM, checked.output):
        raise _NotWritten(f"the proof by z3 did not carry over. {doubt}")
    return None
