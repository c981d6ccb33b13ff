import pytest

from topocert.proofs.claim import claims_in
from topocert.proofs.claims import crossed_cube, hex_cell

CLAIMS = {claim.name: claim for module in (crossed_cube, hex_cell) for claim in claims_in(module)}


@pytest.mark.parametrize(
    ("name", "flaw"),
    [
        ("printed-loop-bound", "misprint"),
        ("text-fixes-the-starts", "unstated choice"),
        ("regular", "false as stated"),
        ("symmetric", "false as stated"),
    ],
)
def test_false_claims_fail_first_at_depth_two_and_their_corrections_hold(name, flaw):
    result = CLAIMS[f"hex-cell/{name}"].decide()
    assert result.verdict == "refuted"
    assert result.counterexample["values"]["d"] == 2
    assert (result.facts["audit"]["flaw"], result.facts["audit"]["status"]) == (flaw, "decided")


@pytest.mark.parametrize(
    "name",
    [
        "hex-cell/dilation-one",
        "hex-cell/cells-per-level",
        "hex-cell/worked-example",
        "crossed-cube/proposition-1",
        "crossed-cube/pair-relation",
        "crossed-cube/cycle-skeleton",
        "crossed-cube/four-3d-meshes",
    ],
)
def test_true_claims_hold(name):
    assert CLAIMS[name].decide()


@pytest.mark.parametrize(
    ("name", "function", "broken"),
    [
        ("proposition-1", "twist", lambda pair: pair),
        ("pair-relation", "flip_back", lambda pair: pair | 1),
        ("cycle-skeleton", "skeleton", lambda labels: labels),
        ("torus-introduction", "_meets_the_conditions", lambda s, m, n: True),
        ("torus-theorem", "_meets_the_conditions", lambda s, m, n: s >= n - 2 * m - 1),
        ("two-meshes", "crossed_cube", crossed_cube.hypercube),
    ],
)
def test_verdicts_are_computed(monkeypatch, name, function, broken):
    monkeypatch.setattr(crossed_cube, function, broken)
    assert CLAIMS[f"crossed-cube/{name}"].decide().verdict == "refuted"
