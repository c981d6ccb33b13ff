"""Finds the theorems in a module, and those of the whole library, which are named `family/theorem`."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Iterable
from types import ModuleType
from typing import TypeVar

from topocert import proofs
from topocert.proofs.claim import Claim
from topocert.verify.errors import InputError
from topocert.verify.theorem import Theorem

T = TypeVar("T", bound=Theorem | Claim)
FAMILIES = ("crossed_cube", "hex_cell", "hypercycle", "kms", "lcq")
"""A module whose name starts with one of these belongs to that family. Any other is a family of its own."""


def theorems_in(module: ModuleType) -> list[Theorem]:
    """Those at its top level, or in a list, tuple or dict there, in order."""
    found: dict[Theorem, None] = {}
    for value in list(vars(module).values()):
        group = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
        found |= dict.fromkeys(item for item in group if isinstance(item, Theorem))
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


def library(family: str = "") -> dict[str, Theorem]:
    """All of it, or, if one of FAMILIES is given, what the modules of that family hold."""
    names = [found.name for found in pkgutil.iter_modules(proofs.__path__) if not found.ispkg]
    if (stem := family.replace("-", "_")) in FAMILIES:
        names = [name for name in names if name.startswith(stem)]
    modules = [importlib.import_module(f"{proofs.__name__}.{name}") for name in names]
    named: dict[str, Theorem] = {}
    for theorem in dict.fromkeys(theorem for module in modules for theorem in theorems_in(module)):
        name = f"{_family(theorem)}/{theorem.name}".replace("_", "-")
        if named.setdefault(name, theorem) is not theorem:
            raise InputError(f"two theorems are named {name}; give one a name= of its own")
    return named


def _family(theorem: Theorem) -> str:
    module = theorem.function.__module__.rpartition(".")[2]
    return next((family for family in FAMILIES if module.startswith(family)), module)
