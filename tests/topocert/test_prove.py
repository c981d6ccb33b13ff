import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from topocert import InputError, Verdict, prove
from topocert.proofs.library import FAMILIES, library

EXAMPLE = Path(__file__).parents[2] / "examples" / "theorems.py"
HEAD = "from topocert import U8, assume, theorem, use\n"
TRUE = "@theorem\ndef true(x: U8):\n    return x < 256\n"
FALSE = "@theorem\ndef false(x: int):\n    return x != 41\n"
HARD = "@theorem\ndef hard(x: int, y: int, z: int):\n    return x**3 + y**3 + z**3 != 114\n"


@pytest.fixture
def written(tmp_path):
    def write(*parts):
        (tmp_path / "mine.py").write_text(HEAD + "".join(parts))
        return tmp_path / "mine.py"

    return write


def verdicts(result):
    return {part.name: part.verdict.value for part in result.results}


def test_two_solvers_agree_on_the_example(tmp_path):
    result = prove(EXAMPLE, export=tmp_path)
    assert result and len(result.results) == 5
    again = prove(recheck=tmp_path)
    assert again and again.facts["agreed"] == len(list(tmp_path.iterdir())) > 5
    (tmp_path / "wrong.smt2").write_text(
        "(set-logic QF_LIA)(declare-fun x () Int)(assert (> x 0))(check-sat)"
    )
    (tmp_path / "torn.smt2").write_text("(set-logic QF_LIA)(assert")
    again = prove(recheck=tmp_path)
    assert again.verdict is Verdict.UNKNOWN and len(again.details) == 2


def test_each_theorem_has_its_verdict(written):
    leans = "@theorem\ndef leans(x: int):\n    use(false, x + 900)\n    return x != -859\n"
    file = written(TRUE, leans, FALSE)
    result = prove(file, method="smt")
    assert verdicts(result) == {"true": "holds", "leans": "unknown", "false": "refuted"}
    assert json.loads(result.to_json())["counterexample"]["values"] == {"x": 41}
    assert verdicts(prove(f"{file}:leans", method="smt")) == {"leans": "unknown"}
    assert verdicts(prove(written(FALSE, TRUE), fail_fast=True)) == {"false": "refuted"}


def test_outside_the_subset_only_python_can_decide(written):
    digits = "@theorem\ndef short(x: U8):\n    return len(str(x)) < {}\n"
    (part,) = prove(written(digits.format(4))).results
    assert part.verdict is Verdict.UNKNOWN and "mine.py, line 4" in part.reason
    assert prove(written(digits.format(4)), method="exhaustive")
    assert prove(written(digits.format(3))).counterexample["values"] == {"x": 100}


def test_a_time_out_spares_the_other_theorems(written, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = prove(written(TRUE, HARD), timeout=2, jobs=2)
    assert verdicts(result) == {"true": "holds", "hard": "unknown"}
    assert str(next(tmp_path.glob("*.smt2"))) in result.results[1].reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "states no theorem"),
        ("@theorem\ndef empty(x: U8):\n    assume(x < 0)\n    return True\n", "no arguments meet"),
        (
            "".join(
                f"@theorem\ndef {a}(x: U8):\n    use({b}, x)\n    return True\n" for a, b in ("ab", "ba")
            ),
            "circular",
        ),
    ],
)
def test_a_bad_file_is_bad_input(written, text, message):
    with pytest.raises(InputError, match=message):
        prove(written(text))


def test_bad_options_are_named(tmp_path):
    for arguments, options, message in [
        (["hexcell"], {}, "Did you mean 'hex-cell'"),
        ([], {"recheck": tmp_path}, "no .smt2 file"),
        ([EXAMPLE], {"export": EXAMPLE}, "cannot export"),
        ([EXAMPLE], {"timeout": 0}, "timeout"),
        ([[]], {}, "prove takes"),
    ]:
        with pytest.raises(InputError, match=message):
            prove(*arguments, **options)


def test_the_library_has_theorems_for_each_family_and_proves_one_by_name():
    names = list(library())
    assert {name.partition("/")[0] for name in names} >= {family.replace("_", "-") for family in FAMILIES}
    first = next(name for name in names if name.startswith("lcq/"))
    assert verdicts(prove(first.upper())) == {first: "holds"}


def test_pytest_runs_a_file_of_theorems(written):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "topocert.pytest_plugin",
        written(TRUE, FALSE.replace("!= 41", "< 3")),
    ]
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=command[-1].parent, env=alone)
    assert "2 failed, 2 passed" in done.stdout and "x = 3" in done.stdout


def test_ctrl_c_ends_a_solver_call(written):
    announced = (
        "import z3\ncheck = z3.Solver.check\nz3.Solver.check = lambda s: print(flush=True) or check(s)\n"
    )
    with subprocess.Popen(
        [sys.executable, written(HARD, announced, "hard.prove()\n")],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()
