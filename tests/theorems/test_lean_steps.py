"""A verdict by z3 cites the Lean theorem for each step from one hop to the whole network."""

import re

import pytest

import topocert
from topocert.proofs.lean_papers import PAPERS
from topocert.verify import lean_steps

STEPS = [step for name, step in vars(lean_steps).items() if name.isupper() and name[0] != "_"]


@pytest.mark.parametrize("step", STEPS)
def test_prove_checks_each_cited_theorem(step):
    checked = {name for paper in PAPERS for result in paper.results for name in result.theorems}
    cited = set(re.findall(r"Packets\.\w+", step))
    assert cited and cited <= checked


@pytest.mark.parametrize(
    ("network", "routing", "sizes", "step"),
    [
        ("torus:1000x1000x1000", "dateline", None, lean_steps.RANK_RULES_OUT_DEADLOCK),
        ("ring:{n}", "dateline", ["n=2.."], lean_steps.RANK_RULES_OUT_DEADLOCK),
        ("ring:{n}", "duato", ["n=2.."], lean_steps.ESCAPES_RULE_OUT_DEADLOCK),
    ],
)
def test_a_verdict_on_deadlock_cites_the_step_that_it_used(network, routing, sizes, step):
    result = topocert.deadlock(network, routing, for_=sizes)
    assert result and [line for line in result.assumptions if "out_deadlock" in line] == [step]
