"""Theorems and claims are found by looking through folders, so one that is lost must show."""

from pathlib import Path

from topocert.proofs.library import library
from topocert.questions.auditing import selected_papers

NAMES = Path(__file__).parents[1] / "fixtures" / "library-names.txt"


def test_the_library_has_exactly_the_listed_theorems_and_claims():
    found = [f"theorem {name}" for name in library()]
    found += [f"claim {claim.name}" for paper in selected_papers(None) for claim in paper.claims]
    assert sorted(found) == sorted(NAMES.read_text().splitlines())
