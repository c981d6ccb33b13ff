import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from topocert import InputError, Verdict, prove
from topocert.proofs.library import MAIN, PAPERS, library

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
    assert {name.partition("/")[0] for name in names} >= {family.replace("_", "-") for family in PAPERS}
    first = next(name for name in names if name.startswith("lcq/"))
    assert verdicts(prove(first.upper())) == {first: "holds"}


ABOUT = "def about(n):\n    @theorem\n    def below(x: U8):\n        return x < n\n    return below\n"
KEPT = [
    "ALL = [[about(4)]]\n",
    "ALL = {about(4)}\n",
    "class Mine:\n    one = about(4)\n",
    "get = (lambda one: lambda: one)(about(4))\n",
    "one = about(4)\none = None\n",
    "about(4)\n",
    "@(lambda one: lambda: one)\n@theorem\ndef below(x: U8):\n    return x < 4\n",
]


@pytest.mark.parametrize("kept", KEPT)
def test_a_theorem_is_decided_wherever_the_file_keeps_it(written, kept):
    assert verdicts(prove(written(TRUE, ABOUT, kept), jobs=1)) == {"true": "holds", "below": "refuted"}


def test_a_name_means_every_theorem_that_has_it(written):
    file = written(ABOUT, "about(256), about(4)\ntheorem(lambda: True, name='below (2)')\n")
    assert list(verdicts(prove(f"{file}:below")).values()) == ["holds", "refuted"]
    assert len(prove(file).results) == 3
    with pytest.raises(InputError, match="above"):
        prove(f"{file}:above")


def test_the_claims_of_a_file_are_decided_too(written):
    head = "from topocert import claim\nclaim('p/it', 'page 1', 'it is so')"
    assert verdicts(prove(written(TRUE, head, "(lambda: False)\n"))) == {"true": "holds", "p/it": "refuted"}
    assert verdicts(prove(written(TRUE, head, "(lambda: 1 // 0)\n")))["p/it"] == "unknown"
    assert prove(f"{written(FALSE, head, '(lambda: True)')}:p/it")


def test_theorems_that_the_library_makes_are_not_the_files(written):
    made = (
        "from topocert.proofs import lcq\nimport runpy\nrunpy.run_path(lcq.__file__, run_name=lcq.__name__)\n"
    )
    assert verdicts(prove(written(TRUE, made))) == {"true": "holds"}


def test_each_theorem_is_told_its_own_line(written):
    text = (
        "@theorem\ndef {}(x: int, n: int):\n    assume(0 <= n and 0 <= x < 1 << n)\n    return x ^ x == 0\n"
    )
    first, second = prove(written(text.format("a"), text.format("b")), method="smt", jobs=1).results
    assert "line 4" in first.reason and "line 8" in second.reason


def run_pytest(*files):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "topocert.pytest_plugin", *files]
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, capture_output=True, text=True, cwd=files[0].parent, env=alone).stdout


def test_pytest_runs_every_theorem_of_a_file(written):
    in_class = "class TestMine:\n    test_it = about(256)\n"
    file = written(TRUE.replace("true", "test_true"), ABOUT, *KEPT, in_class)
    said = run_pytest(file)
    assert f"{2 * len(KEPT)} failed, 4 passed" in said and "x = 4" in said


def test_pytest_counts_the_theorems_that_it_leaves_to_ordinary_tests(written):
    named = "[theorem(lambda: False, name='test_it')]\n"
    said = run_pytest(written(FALSE, named, "def test_false():\n    assert not false(41)\n"))
    assert "2 failed, 1 passed, 2 deselected" in said


def test_pytest_finds_the_theorems_of_a_module_that_another_has_imported(written, tmp_path):
    (tmp_path / "first.py").write_text("import mine\ndef test_it():\n    assert mine.about\n")
    assert "2 failed, 1 passed" in run_pytest(tmp_path / "first.py", written(ABOUT, "about(4)\n"))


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


def test_each_family_has_main_results():
    names = library()
    assert set(MAIN) <= set(names)
    assert {name.partition("/")[0] for name in MAIN} == {name.partition("/")[0] for name in names}


def test_a_family_shows_its_main_results_and_keeps_the_rest_for_json(monkeypatch):
    monkeypatch.setenv("COLUMNS", "70")
    brief, whole = prove("LCQ", jobs=1), prove("lcq", lemmas=True, jobs=1)
    assert brief.to_dict() == whole.to_dict()
    for part in whole.results:
        assert f"{part.name}:" in str(whole) and (f"{part.name}:" in str(brief)) == (part.name in MAIN)
        assert part.scope in " ".join(str(whole).split())
    assert "Assumes: lemmas proved in Lean." in str(brief)
    assert all(step in " ".join(brief.to_text(whole_assumptions=True).split()) for step in whole.assumptions)
    assert max(map(len, f"{brief}\n{whole}".splitlines())) <= 70
    assert "for all" in str(prove("lcq/links-are-two-way"))


def test_a_lemma_that_is_not_proved_is_shown(monkeypatch):
    monkeypatch.setattr("topocert.proofs.lcq.network._turned", lambda node, by, n: node + by)
    assert "REFUTED  lcq/turning-keeps-links" in str(prove("lcq", jobs=1))


def test_a_verdict_is_shown_with_its_scope_before_the_next_is_decided(written, tmp_path):
    shown, lines = tmp_path / "shown", []
    later = (
        f"import os, topocert\ntopocert.claim('p/it', '1', 'so')(lambda: os.path.exists({str(shown)!r}))\n"
    )
    result = prove(written(TRUE, later), jobs=1, on_result=lambda line: (lines.append(line), shown.touch()))
    assert result and "true: true" not in str(result)
    assert [line.strip() for line in lines[:2]] == ["HOLDS    true: true", "for all x in 0..255"]
