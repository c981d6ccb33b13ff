"""Finds what a user's code stated as it ran, and nothing has decided yet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from topocert.verify.claims.check import Check
from topocert.verify.claims.claim import Claim
from topocert.verify.theorems.prover import Proved
from topocert.verify.theorems.theorem import Proposition

THEOREMS = "theorems"
"""Stands for the paper in the name of a theorem that no claim decides."""


def left_to_decide(declared: Sequence[object], claims: Iterable[Claim] = ()) -> list[Claim]:
    """The user's claims, and then a claim for each theorem that is neither proved nor the check of a claim.

    To call a theorem, or to try it in some cases, does not decide it. `claims` are others that are decided.
    """
    made = [one for one in declared if isinstance(one, Claim)]
    checks = [claim.check for claim in (*made, *claims) if claim.check and not claim.statistical]
    covered = {id(check.function) for check in checks if not check.has_cases} | proved_in(declared)
    return made + [
        _as_claim(one) for one in declared if isinstance(one, Proposition) and id(one) not in covered
    ]


def proved_in(declared: Iterable[object]) -> set[int]:
    """The id of each theorem that was proved. A forked worker's ids are its parent's."""
    return {id(one.theorem) for one in declared if isinstance(one, Proved)}


def _as_claim(theorem: Proposition) -> Claim:
    code = theorem.function.__code__
    where = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
    claim = Claim(f"{THEOREMS}/unnamed", where, theorem.claim, Check(theorem.claim, theorem, None, None))
    claim.name = f"{THEOREMS}/{theorem.name}"  # A theorem's name need not have the form of a claim's.
    return claim
