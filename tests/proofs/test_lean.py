"""`prove --lean` holds only if Lean accepts a whole proof about the functions as they are now."""

import os
import re

import pytest
from lean_tools import lean
from random_programs import define

import topocert
from topocert.proofs.lean_papers import PAPERS, SOURCES
from topocert.verify.lean.paper import Function, LeanPaper, LeanResult
from topocert.verify.lean.types import INT
from topocert.verify.lean.verdicts import lean_verdicts
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.folder)
def test_no_proved_function_has_changed_since_it_was_printed(paper):
    stored = (SOURCES / "Printed" / f"{paper.folder}.lean").read_text(encoding="utf-8")
    advice = (
        "Run `python -m topocert.proofs.lean_papers` to print it again, and then `topocert prove --lean`."
    )
    assert paper.printed() == stored, f"A function that Lean's proofs speak of has changed. {advice}"


def test_no_proof_goes_round_the_kernel():
    for file in SOURCES.rglob("*.lean"):
        text = file.read_text(encoding="utf-8")
        if file.parent.name == "Certificate" and file.stem in ("Plans", "Facts"):
            text = text.replace("import Lean\n", "")  # Parts of a tactic, whose proofs the kernel checks.
        assert not re.search(r"skipKernelTC|^import Lean|^(unsafe|axiom) ", text, re.MULTILINE), file


THEOREMS = """import Printed.Small
theorem doubles (a : Int) : Printed.Small.f a = some (2 * a) := by simp [Printed.Small.f]; omega
theorem unfinished : 1 = 2 := sorry
axiom wish : 1 = 2
theorem wished : 2 = 1 := wish.symm
theorem native : 12345 * 3 = 37035 := by native_decide
"""


def verdicts(folder, body, *results):
    (folder / "Small").mkdir()
    (folder / "Printed").mkdir()
    (folder / "Printed" / "Small.lean").write_text("This stale file is not read.")
    (folder / "Small" / "Theorems.lean").write_text(THEOREMS)
    python = (SOURCES / "Python.lean").read_text(encoding="utf-8")
    (folder / "Python.lean").write_text(python.partition("/-! ## Lemmas")[0], encoding="utf-8")
    functions = (Function(define(f"def f(a):\n return {body}"), (INT,)),)
    named = tuple(LeanResult(names, "It is so", "all a", tuple(names.split())) for names in results)
    return {one.name: one for one in lean_verdicts([LeanPaper("Small", functions, named)], folder, 2)}


def test_only_a_finished_proof_from_the_standard_axioms_holds(tmp_path):
    lean()
    reasons = {
        "doubles unfinished": "uses sorry",
        "wished": "further axiom wish",
        "native": "further axiom",
        "absent": "Lean rejects",
        "": "names no theorem",
    }
    found = verdicts(tmp_path, "a + a", "doubles", *reasons)
    assert (found["doubles"].verdict, found["doubles"].method) == ("holds", "lean")
    for name, reason in reasons.items():
        assert found[name].verdict == "unknown" and reason in found[name].reason


@pytest.mark.parametrize(
    ("body", "reason"),
    [("a + a + (a == 70)", "Lean rejects Small/Theorems.lean, line 2"), ("a * 2.0", "line 2: int is needed")],
)
def test_a_changed_function_is_unknown(tmp_path, body, reason):
    lean()
    (result,) = verdicts(tmp_path, body, "doubles").values()
    assert result.verdict == "unknown" and reason in result.reason


def test_a_time_out_is_unknown(tmp_path):
    lean()
    with time_limit(0.01):
        (result,) = verdicts(tmp_path, "a + a", "doubles").values()
    assert result.verdict == "unknown" and "time ran out" in result.reason


@pytest.mark.skipif(os.name != "posix", reason="the stand-ins for lean are shell scripts")
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "no lean on PATH"),
        ("exit 1", "does not run"),
        ("echo 'Lean (version 4.3.0)'", "not version 4.33"),
        ("echo 'Lean (version 4.33.0)'", "did not list the axioms"),
    ],
)
def test_without_the_right_lean_all_is_unknown(tmp_path, monkeypatch, script, reason):
    if script:
        (tmp_path / "lean").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "lean").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    lines = []
    result = topocert.prove("Hex_Cell", lean=True, on_result=lines.append)
    assert result.verdict == "unknown" and lines[0].startswith("UNKNOWN  hex-cell/array")
    assert result.results and all(reason in one.reason for one in result.results)


@pytest.mark.parametrize(
    ("subject", "options"), [("lcq", {}), ("kms/absent", {}), ("mine.py", {}), (None, {"method": "smt"})]
)
def test_what_lean_does_not_check_is_bad_input(subject, options):
    with pytest.raises(InputError, match=r"(?i)lean"):
        topocert.prove(subject, lean=True, **options)
