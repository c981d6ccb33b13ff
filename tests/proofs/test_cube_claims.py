import pytest

from topocert.proofs.claim import claims_in
from topocert.proofs.crossed_cube import claims as crossed_cube
from topocert.proofs.hex_cell import claims as hex_cell

CLAIMS = {claim.name: claim for module in (crossed_cube, hex_cell) for claim in claims_in(module)}


def test_the_printed_loop_fails_at_depth_two_and_its_correction_holds():
    result = CLAIMS["hex-cell/printed-loop-bound"].decide()
    assert result.verdict == "refuted" and result.counterexample["values"]["d"] == 2
    assert (result.facts["audit"]["flaw"], result.facts["audit"]["status"]) == ("misprint", "decided")


@pytest.mark.parametrize("name", ["text-fixes-the-starts", "regular", "symmetric"])
def test_our_own_readings_fail_at_depth_two_as_remarks(name):
    result = CLAIMS[f"hex-cell/{name}"].decide()
    assert result.verdict == "unknown" and result.counterexample["values"]["d"] == 2
    assert (result.facts["audit"]["finding"], result.facts["audit"]["status"]) == ("refuted", "remark")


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
