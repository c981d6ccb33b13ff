"""Everything that a user's code states as it runs, as claims that an audit can decide."""

import dis
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType

from topocert import proofs
from topocert.proofs.claim import Claim, claims_in
from topocert.proofs.claim_checks import Check
from topocert.verify.theorems.theorem import Theorem

THEOREMS = "theorems"
"""Stands for the paper in the name of a theorem that no claim uses."""


def users_claims(declared: Iterable[object]) -> list[Claim]:
    """Leaves out the five papers' claims, which are declared too if the user's code imports their modules."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(proofs.__name__)]
    ours = {claim for module in modules for claim in claims_in(module)}
    return [made for made in declared if isinstance(made, Claim) and made not in ours]


def unused_theorems(declared: Iterable[object], claims: Iterable[Claim]) -> list[Claim]:
    """A claim for each of the user's theorems that no check is or names, directly or through others."""
    checks = [check.function for claim in claims for check in (claim.check, *claim.corrections) if check]
    waiting = [part for check in checks for part in (check if isinstance(check, list | tuple) else [check])]
    used: set[object] = set()
    while waiting:
        part = waiting.pop()
        if isinstance(part, Theorem | FunctionType) and part not in used:
            used.add(part)
            if isinstance(part, Theorem):
                waiting.append(part.function)
            elif not str(part.__module__).startswith("topocert."):
                waiting += _named_by(part)
    return [_as_claim(made) for made in declared if isinstance(made, Theorem) and made not in used]


def _named_by(function: FunctionType) -> Iterator[object]:
    """Not what is inside a list or an object, since the function may use only some of that."""
    for instruction in dis.get_instructions(function):
        if instruction.opname == "LOAD_GLOBAL":
            yield function.__globals__.get(instruction.argval)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable was never set.
            yield cell.cell_contents


def _as_claim(theorem: Theorem) -> Claim:
    code = theorem.function.__code__
    where = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
    claim = Claim(f"{THEOREMS}/unnamed", where, theorem.claim, Check(theorem.claim, theorem, None, None))
    claim.name = f"{THEOREMS}/{theorem.name}"  # A theorem's name need not have the form of a claim's.
    return claim
