"""Proofs and counterexamples for embeddings, routings and deadlock in interconnection networks.

>>> import topocert
>>> bool(topocert.deadlock("ring:5")), bool(topocert.deadlock("ring:5", routing="dateline"))
(False, True)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from topocert.commands import COMMANDS

# Each name is imported when it is first used, so that small runs start at once.
_HOMES = {
    **{command: f"commands.{command}" for command in COMMANDS},
    "Flaw": "proofs.claim",
    "Hop": "verify.hop",
    "InputError": "verify.errors",
    "Result": "verify.result",
    "Theorem": "verify.theorem",
    "U8": "verify.theorem",
    "U16": "verify.theorem",
    "U32": "verify.theorem",
    "U64": "verify.theorem",
    "Verdict": "verify.result",
    "assume": "verify.theorem",
    "claim": "proofs.claim",
    "equal": "proofs.claim",
    "replace": "verify.hop",
    "theorem": "verify.theorem",
    "untestable": "proofs.claim",
    "use": "verify.theorem",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topocert' has no attribute '{name}'")
    return globals().setdefault(name, getattr(import_module(f"topocert.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return sorted(_HOMES)
