"""The text of a verdict has one line of standing assumptions. Any other is shown whole."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import topocert
from topocert.verify.lean_steps import RANK_RULES_OUT_DEADLOCK

EXAMPLES = Path(__file__).parents[2] / "examples"
WEST_FIRST = f"{EXAMPLES / 'routings.py'}:west_first"
ALWAYS = "destinations accept, blocked packets wait"


def assumed(text):
    return [line.partition("Assumes: ")[2] for line in str(text).splitlines() if "Assumes: " in line]


@pytest.mark.parametrize(
    ("network", "options", "line"),
    [
        ("mesh:3x3", {}, ALWAYS),
        ("mesh:3x3", {"routing": WEST_FIRST}, f"a pure routing, {ALWAYS}"),
        ("ring:5", {"buffers": "shared"}, f"{ALWAYS}, any traffic, shared buffers"),
        ("torus:100x100", {}, f"{ALWAYS}, any traffic"),
        ("mesh:3x3", {"routing": "ecmp"}, f"{ALWAYS}, any traffic, one-packet buffers, oblivious choice"),
        ("mesh:3x3", {"routing": "duato"}, f"{ALWAYS}, any traffic, one-packet buffers, adaptive choice"),
        ("ring:{n}", {"routing": "dateline", "for_": "n=3..4"}, ALWAYS),
        ("mesh:{k}x{k}", {"for_": "k=2.."}, f"{ALWAYS}, lemmas proved in Lean"),
        (
            "mesh:3x3",
            {"messages": "req>rsp", "vnets": "req=0,rsp=1"},
            "a message waits to send the next, destinations accept the others, blocked packets wait",
        ),
    ],
)
def test_one_line_names_what_this_verdict_assumes(network, options, line):
    assert assumed(topocert.deadlock(network, **options)) == [f"{line}."]


@pytest.mark.parametrize(
    ("network", "options", "particular"),
    [
        ("hypercube:{n}", {"for_": "n=1.."}, "written argument"),
        (str(EXAMPLES / "fabric" / "ring"), {}, "No file names the routing engine"),
        ("ring:4", {"routing": "up-down", "faults": 1}, "computed afresh"),
    ],
)
def test_a_particular_assumption_is_shown_whole(network, options, particular):
    result = topocert.deadlock(network, **options)
    _, shown = assumed(result)
    assert particular in shown and shown in result.assumptions


def test_a_result_from_another_process_reads_the_same():
    result = topocert.deadlock("ring:5")
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_the_option_and_the_json_give_each_sentence():
    def printed(option):
        command = [sys.executable, "-m", "topocert", "deadlock", "ring:5", option]
        return subprocess.run(command, capture_output=True, text=True).stdout

    sentences = json.loads(printed("--json"))["assumptions"]
    assert len(sentences) == 4 and "Bubble flow control" in sentences[1]
    assert assumed(printed("--assumptions")) == sentences == list(topocert.deadlock("ring:5").assumptions)


def test_a_written_step_cannot_pass_for_a_lemma_in_lean():
    @topocert.theorem(written=["proved in Lean: by me", RANK_RULES_OUT_DEADLOCK])
    def trivial(x: int) -> bool:
        return x == x

    assert assumed(trivial.prove()) == ["lemmas proved in Lean.", "written argument: proved in Lean: by me"]


def test_a_claim_that_is_shown_in_full_has_each_sentence():
    audit = topocert.audit(f"{EXAMPLES / 'my_paper.py'}:chords/no-deadlock")
    (claim,) = audit.results
    assert len(claim.assumptions) == 3 and assumed(audit) == list(claim.assumptions)
