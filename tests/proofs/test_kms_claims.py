import pytest

from topocert.proofs.claim import claims_in
from topocert.proofs.kms import claims as kms
from topocert.proofs.kms import claims_tables

CLAIMS = {claim.name: claim for module in (kms, claims_tables) for claim in claims_in(module)}


@pytest.mark.parametrize(
    ("name", "flaw"),
    [
        ("trace-addresses", "scanning error"),
        ("row-kms-small", "scanning error"),
        ("degenerate-diameter", "degenerate case"),
        ("degenerate-bisection", "degenerate case"),
        ("lowest-cost-ratio", "unstated choice"),
    ],
)
def test_what_the_slides_do_not_claim_is_a_remark(name, flaw):
    found = CLAIMS[f"kms/{name}"].decide()
    about = found.facts["audit"]
    assert found.verdict == "unknown"
    assert (about["status"], about["finding"], about["flaw"]) == ("remark", "refuted", flaw)
