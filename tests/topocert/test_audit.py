import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest

import topocert
from topocert.algorithms.lcq import family as lcq
from topocert.verify.runtime.errors import InputError

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_paper.py"
TRUE = '@claim("p/true", "page 1", "it is true")\ndef check():\n    print("noise")\n    return True\n'


@pytest.fixture
def paper(tmp_path):
    def write(*parts):
        path = tmp_path / "paper.py"
        imports = "import os, time\nfrom topocert import Result, Verdict, claim, theorem, untestable, use\n"
        path.write_text('"""A paper."""\n' + imports + "".join(parts), encoding="utf-8")
        return path

    return write


def faulty(body):
    return f'@claim("p/faulty", "page 2", "it is faulty")\ndef check():\n    {body}\n'


def outcomes(audit):
    return {each.name: (each.verdict.value, each.facts["audit"]["status"]) for each in audit.results}


def test_the_sixth_paper():
    audit = topocert.audit(EXAMPLE.with_name("sixth_paper.py"))
    refuted = {each.name.removeprefix("sixth/") for each in audit.results if each.verdict == "refuted"}
    assert audit and sum(map(bool, audit.results)) == 6
    assert refuted == {
        "spidergon-no-deadlock",
        "augmented-connectivity",
        "crossed-three-links",
        "mesh-pinned",
    }


def test_the_lcq_paper():
    audit = topocert.audit("LCQ")
    found = {each.name.removeprefix("lcq/"): each for each in audit.results}
    assert audit
    assert {name for name, each in found.items() if each.verdict == "refuted"} == {
        *("diameter", "cost", "table-2-crossed-cube", "star-cube-symmetry"),
    }
    assert {name for name, each in found.items() if each.facts["audit"]["status"] == "remark"} == {
        *("linear-growth", "table-1-degrees", "degree"),
        *("smaller-diameter", "mds-balances", "lif-in-text-and-table"),
    }
    assert (audit.facts["outcomes"]["refuted"], audit.facts["outcomes"]["remark"]) == (4, 6)
    assert found["table-1-diameters"]
    assert found["diameter"].counterexample["values"] == {"n": 9, "computed": 2, "stated": 3}
    assert found["mds-balances"].counterexample["values"]["loads"] == [4, 0, 0, 0, 0]
    assert found["table-3-ranking"].verdict == found["lowest-imbalance"].verdict == "unknown"
    assert "workload" in found["table-3-ranking"].reason


def test_a_verdict_is_computed_from_the_running_code(monkeypatch):
    monkeypatch.setattr(lcq, "PORTS", 2)
    monkeypatch.setattr(lcq, "neighbour", lambda node, port, n: (node + 1 - 2 * port) % n)
    assert topocert.audit("lcq/table-1-diameters").results[0].verdict == "refuted"


def test_the_example():
    lines = []
    audit = topocert.audit(EXAMPLE, on_result=lines.append)
    assert audit
    assert [each.verdict for each in audit.results] == ["refuted", "holds", "holds", "unknown", "unknown"]
    assert any("misprint: at n = 6" in line for line in lines)
    assert "n = 6" not in str(audit)
    assert "The proof rounds up" in str(topocert.audit(f"{EXAMPLE}:chords/diameter"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 // 0", "ZeroDivisionError in paper.py, line 6"),
        ("raise SystemExit(0)", "SystemExit"),
        ("os._exit(0)", "ended its process"),
        ("pass", "returned None"),
        ("return Result('x', Verdict.HOLDS, facts={'set': {1}})", "JSON"),
        ("return Result('x', Verdict.UNKNOWN, reason='too hard')", "too hard"),
    ],
)
def test_a_faulty_claim_is_undecided_and_spoils_no_other(paper, body, cause):
    audit = topocert.audit(paper(faulty(body), TRUE), jobs=1)
    assert audit.verdict == "unknown"
    assert outcomes(audit) == {"p/faulty": ("unknown", "undecided"), "p/true": ("holds", "decided")}
    assert cause in audit.results[0].reason


def test_a_claim_that_never_ends_is_stopped(paper):
    audit = topocert.audit(paper(faulty("time.sleep(600)")), timeout=0.3)
    assert (audit.verdict, audit.results[0].reason) == ("unknown", "The time limit passed.")
    assert not multiprocessing.active_children()


def test_a_row_is_shown_before_later_claims_end(paper, tmp_path):
    shown = tmp_path / "shown"
    waits = faulty(f"while not os.path.exists({str(shown)!r}): time.sleep(0.01)\n    return True")
    assert topocert.audit(
        paper(TRUE, waits), timeout=60, on_result=lambda s: "it is true" in s and shown.touch()
    )


def test_a_users_words_cannot_drive_the_terminal(paper):
    lines = []
    topocert.audit(
        paper(TRUE, r'untestable("p/x", "\x1b[2J", "a\nHOLDS", reason="\x07")'), on_result=lines.append
    )
    assert all(line.isprintable() and not line.startswith("HOLDS") for line in lines)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "declares no claim"),
        ('claim("p/x", "page 1", "it", remark=True)', "must say in words why"),
        (TRUE.replace("p/true", "True"), "paper/claim"),
    ],
)
def test_a_bad_paper_is_refused(paper, source, cause):
    with pytest.raises(InputError, match=cause):
        topocert.audit(paper(source))


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'lcq/diameter'"):
        topocert.audit("lcq/diametre")


def test_the_command_line(paper):
    path = paper(TRUE, faulty("return False"), 'untestable("p/vague", "page 3", "it is vague", reason="why")')
    run = subprocess.run(
        [sys.executable, "-m", "topocert", "audit", path, "--json"], capture_output=True, text=True
    )
    assert run.returncode == 0
    assert [each["verdict"] for each in json.loads(run.stdout)["results"]] == ["holds", "refuted", "unknown"]
    assert "it is vague" in run.stderr


def test_a_row_shortens_a_scope_but_never_gives_its_words_alone(paper):
    scope = (
        f"all n in 0..9 with {'n > 1 and ' * 9}n > 2 (in words: f(n) ≥ 0); all m in 0..3 (in words: f(n) ≥ 0)"
    )
    audit = topocert.audit(paper(TRUE, faulty(f"return Result('x', Verdict.HOLDS, {scope!r})")))
    row = " ".join(str(audit).split())
    assert "[all n in 0..9 with n > 1" in row and "… (in words: f(n) ≥ 0)]" in row
    assert audit.results[1].scope == scope


def remark(answer, name="p/aside"):
    return f'aside = claim("{name}", "page 4", "It is so", remark="The paper is silent.")(lambda: {answer})\n'


@pytest.mark.parametrize(("answer", "finding", "word"), [(True, "holds", "Yes"), (False, "refuted", "No")])
def test_a_remark_is_checked_but_passes_no_verdict(paper, answer, finding, word):
    path = paper(TRUE, remark(answer))
    audit = topocert.audit(path)
    assert audit and audit.headline == "the audit is complete: 1 holds, 1 remark"
    assert outcomes(audit)["p/aside"] == ("unknown", "remark")
    assert audit.results[1].facts["audit"]["finding"] == finding
    for text in (str(audit), str(topocert.audit(f"{path}:p/aside")), str(audit.results[1])):
        assert f"It is so? {word}." in text and "The paper is silent." in text
        assert "refuted" not in text.lower()
    assert "REMARK   p/aside" in str(topocert.audit(f"{path}:p/aside"))


@pytest.mark.parametrize("source", [remark("1 // 0"), remark(False) + 'aside.corrected("no")(lambda: False)'])
def test_a_faulty_remark_leaves_the_audit_incomplete(paper, source):
    audit = topocert.audit(paper(source))
    assert audit.verdict == "unknown" and outcomes(audit) == {"p/aside": ("unknown", "undecided")}


FALSE = 'claim("p/false", "page 5", "it is false")(lambda: False)'


@pytest.mark.parametrize(
    "source",
    [
        f"def make():\n    {FALSE}\nmake()",
        "import helper_of_a_paper\nhelper_of_a_paper.make()",
        "import part_of_a_paper",
        f'@claim("p/outer", "page 5", "outer")\ndef outer():\n    {FALSE}\n    return True',
    ],
)
def test_a_claim_is_decided_wherever_it_is_made(paper, tmp_path, source):
    (tmp_path / "helper_of_a_paper.py").write_text(f"from topocert import claim\ndef make():\n    {FALSE}")
    (tmp_path / "part_of_a_paper.py").write_text(f"from topocert import claim\n{FALSE}")
    assert outcomes(topocert.audit(paper(TRUE, source)))["p/false"] == ("refuted", "decided")


def test_claims_that_share_a_name_are_each_decided(paper):
    path = paper('same = claim("p/same", "page 1", "it")\nsame(lambda: True)\nsame(lambda: False)')
    for subject in (path, f"{path}:p/same"):
        assert outcomes(topocert.audit(subject)) == {
            "p/same": ("holds", "decided"),
            "p/same (2)": ("refuted", "decided"),
        }


def test_a_claim_without_its_check_is_undecided(paper):
    audit = topocert.audit(paper(TRUE, faulty("return False").removeprefix("@")))
    assert audit.verdict == "unknown" and "no check" in audit.results[1].reason


THEOREMS = """
@theorem
def lemma(x: int) -> bool:
    return x + 1 > x

@theorem
def returned(x: int) -> bool:
    use(lemma, x)
    return x + 2 > x

claim("p/uses", "page 1", "it uses a theorem")(lambda: returned)

def about(n):
    @theorem
    def square_exceeds(x: int) -> bool:
        return x * x > n
    return [square_exceeds]

KEPT = [about(n) for n in (-1, 4)]
"""


def test_theorems_that_no_claim_uses_are_decided_too(paper):
    assert outcomes(topocert.audit(paper(THEOREMS))) == {
        "p/uses": ("holds", "decided"),
        "theorems/square_exceeds": ("holds", "decided"),
        "theorems/square_exceeds (2)": ("refuted", "decided"),
    }


def test_importing_the_library_adds_none_of_its_claims_or_theorems(paper):
    path = paper("import topocert.proofs.hex_cell.claims\n", TRUE)
    run = subprocess.run([sys.executable, "-m", "topocert", "audit", path, "--json"], capture_output=True)
    assert [each["name"] for each in json.loads(run.stdout)["results"]] == ["p/true"]


BELOW = "def below(x: int) -> bool: return x < 200\n"


@pytest.mark.parametrize(
    "source",
    [
        f'@theorem\n{BELOW}claim("p/a", "page 1", "it")(lambda: below(3))',
        f'@theorem\n{BELOW}claim("p/a", "page 1", "it", over=range(3))(below)',
        f'@theorem\n{BELOW}claim("p/a", "page 1", "it")(lambda: True).corrected("no")(below)',
        f'@claim("p/a", "page 1", "it")\ndef outer():\n    @theorem\n    {BELOW}    return True',
    ],
)
def test_a_theorem_that_no_check_proves_is_decided(paper, source):
    path = paper(source)
    assert outcomes(topocert.audit(path)) == {
        "p/a": ("holds", "decided"),
        "theorems/below": ("refuted", "decided"),
    }
    assert topocert.prove(path).verdict == "refuted"


def test_prove_decides_a_claim_that_a_check_makes(paper):
    result = topocert.prove(paper(faulty(f"{FALSE}\n    return True")))
    assert {each.name: each.verdict for each in result.results} == {"p/faulty": "holds", "p/false": "refuted"}
