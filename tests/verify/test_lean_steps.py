"""A verdict by z3 cites the Lean theorem for each step from one hop to the whole network."""

import re
from pathlib import Path

import pytest

import topocert
from topocert.verify import lean_steps

LEAN = Path(__file__).parents[2] / "proofs" / "lean"
STEPS = [step for name, step in vars(lean_steps).items() if name.isupper() and name[0] != "_"]


@pytest.mark.parametrize("step", STEPS)
def test_each_cited_theorem_exists(step):
    source = "".join((LEAN / name).read_text(encoding="utf-8") for name in ("Packets.lean", "Routes.lean"))
    cited = set(re.findall(r"Packets\.(\w+)", step))
    assert cited and cited <= set(re.findall(r"^theorem (\w+)", source, re.MULTILINE))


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
