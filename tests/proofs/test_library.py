"""Theorems and claims are found by looking through folders, so one that is lost must show."""

from pathlib import Path

from topocert.commands.audit import _select
from topocert.proofs.library import library

NAMES = Path(__file__).parents[1] / "fixtures" / "library-names.txt"


def test_the_library_has_exactly_the_listed_theorems_and_claims():
    found = [f"theorem {name}" for name in library()]
    found += [f"claim {claim.name}" for paper in _select(None) for claim in paper.claims]
    assert sorted(found) == sorted(NAMES.read_text().splitlines())
