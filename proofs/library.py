"""Finds the theorems and the claims in the five papers' folders. A theorem is named `paper/theorem`."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Iterable
from types import ModuleType
from typing import TypeVar

from topocert import proofs
from topocert.verify.claims.claim import Claim
from topocert.verify.runtime.errors import InputError
from topocert.verify.theorems.theorem import Proposition

T = TypeVar("T", bound=Proposition | Claim)
PAPERS = ("crossed_cube", "hex_cell", "hypercycle", "kms", "lcq")
"""The folders. In each, the modules named claims… hold the paper's claims, and the others its theorems."""
MAIN = (
    "crossed-cube/routing-is-shortest",
    "crossed-cube/copies-are-disjoint",
    "crossed-cube/grid-links-land-on-links",
    "hex-cell/array-visits-each-node",
    "hex-cell/array-is-a-path",
    "hex-cell/routing-is-shortest",
    "hypercycle/e-cube-on-tuples",
    "hypercycle/dateline-on-tuples",
    "kms/tour-5-3-2",
    "kms/two-vc-5-3-2",
    "balance/a-stage-keeps-its-promises",
    "lcq/routing-is-shortest",
    "lcq/diameter-formula",
)
"""The theorems that `prove` lists without being asked for the lemmas."""


def theorems_in(module: ModuleType) -> list[Proposition]:
    """Those at its top level, or in a list, tuple or dict there, in order."""
    found: dict[Proposition, None] = {}
    for value in list(vars(module).values()):
        group = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
        found |= dict.fromkeys(item for item in group if isinstance(item, Proposition))
    return list(found)


def by_name(statements: Iterable[T]) -> dict[str, T]:
    """Each once, in order. Those that share a name are numbered."""
    named: dict[str, T] = {}
    seen: Counter[str] = Counter()
    for statement in {id(one): one for one in statements}.values():
        name = statement.name
        while name in named:
            seen[statement.name] += 1
            name = f"{statement.name} ({seen[statement.name] + 1})"
        named[name] = statement
    return named


def spelled_plainly(name: str) -> str:
    """The name of a theorem or a claim, in the form in which names are compared."""
    return name.strip().lower().replace("_", "-")


def _modules(paper: str, of_claims: bool) -> list[ModuleType]:
    """Of that paper, or of all if it is none of them."""
    folder = paper.replace("-", "_")
    packages = [f"{proofs.__name__}.{name}" for name in ([folder] if folder in PAPERS else PAPERS)]
    return [
        importlib.import_module(f"{package}.{found.name}")
        for package in packages
        for found in pkgutil.iter_modules(importlib.import_module(package).__path__)
        if found.name.startswith("claims") == of_claims
    ]


def claim_modules(paper: str = "") -> list[ModuleType]:
    """The modules that hold the claims of one paper, or of all."""
    return _modules(paper, of_claims=True)


def library(paper: str = "") -> dict[str, Proposition]:
    """The theorems of one paper, or of all, by name."""
    named: dict[str, Proposition] = {}
    found = (theorem for module in _modules(paper, of_claims=False) for theorem in theorems_in(module))
    for theorem in dict.fromkeys(found):
        name = f"{_topic(theorem)}/{theorem.name}".replace("_", "-")
        if named.setdefault(name, theorem) is not theorem:
            raise InputError(f"two theorems are named {name}; give one a name= of its own")
    return named


def _topic(theorem: Proposition) -> str:
    """Its paper's folder, unless its module names a TOPIC of its own."""
    home = theorem.function.__globals__
    return str(home.get("TOPIC") or home["__name__"].split(".")[2])
