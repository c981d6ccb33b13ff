"""Proofs and counterexamples for embeddings, routings and deadlock in interconnection networks.

>>> import topocert
>>> bool(topocert.deadlock("ring:5")), bool(topocert.deadlock("ring:5", routing="dateline"))
(False, True)
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# In a checkout, three parts of the package lie beside it. Where git makes no symbolic links, it leaves plain files.
if os.path.isfile(os.path.join(__path__[0], "verify")):
    __path__.append(os.path.dirname(__path__[0]))
    for _part in ("verify", "algorithms", "proofs"):
        import_module(f"{__name__}.{_part}")
    __path__.pop()

from topocert.verify.consulted import consulting

if TYPE_CHECKING:
    from topocert.algorithms.family import family as family
    from topocert.commands.audit import audit as audit
    from topocert.commands.balance import balance as balance
    from topocert.commands.check import check as check
    from topocert.commands.compare import compare as compare
    from topocert.commands.convert import convert as convert
    from topocert.commands.deadlock import deadlock as deadlock
    from topocert.commands.draw import draw as draw
    from topocert.commands.embed import embed as embed
    from topocert.commands.info import info as info
    from topocert.commands.load import load as load
    from topocert.commands.paths import paths as paths
    from topocert.commands.protocol import protocol as protocol
    from topocert.commands.prove import prove as prove
    from topocert.commands.repair import repair as repair
    from topocert.commands.route import route as route
    from topocert.commands.score import score as score
    from topocert.commands.simulate import simulate as simulate
    from topocert.proofs.claim import claim as claim
    from topocert.proofs.claim import untestable as untestable
    from topocert.proofs.theorem import U8 as U8
    from topocert.proofs.theorem import U16 as U16
    from topocert.proofs.theorem import U32 as U32
    from topocert.proofs.theorem import U64 as U64
    from topocert.proofs.theorem import Theorem as Theorem
    from topocert.proofs.theorem import assume as assume
    from topocert.proofs.theorem import theorem as theorem
    from topocert.proofs.theorem import use as use
    from topocert.user_code.netlists import netlist as netlist
    from topocert.verify.claims.claim import Flaw as Flaw
    from topocert.verify.claims.comparing import equal as equal
    from topocert.verify.functions.stated_router import routing as routing
    from topocert.verify.hop import EJECT as EJECT
    from topocert.verify.hop import Hop as Hop
    from topocert.verify.hop import replace as replace
    from topocert.verify.result import Result as Result
    from topocert.verify.result import Verdict as Verdict
    from topocert.verify.runtime.errors import InputError as InputError

COMMANDS = (
    "info",
    "route",
    "paths",
    "deadlock",
    "embed",
    "score",
    "repair",
    "load",
    "check",
    "convert",
    "draw",
    "prove",
    "audit",
    "compare",
    "balance",
    "simulate",
    "protocol",
)
"""Each is a function of that name, in a module of that name in commands/."""

# Each name is imported when it is first used, so that small runs start at once.
_HOMES = {
    **{command: f"commands.{command}" for command in COMMANDS},
    "EJECT": "verify.hop",
    "Flaw": "verify.claims.claim",
    "Hop": "verify.hop",
    "InputError": "verify.runtime.errors",
    "Result": "verify.result",
    "Theorem": "proofs.theorem",
    "U8": "proofs.theorem",
    "U16": "proofs.theorem",
    "U32": "proofs.theorem",
    "U64": "proofs.theorem",
    "Verdict": "verify.result",
    "assume": "proofs.theorem",
    "claim": "proofs.claim",
    "equal": "verify.claims.comparing",
    "family": "algorithms.family",
    "netlist": "user_code.netlists",
    "replace": "verify.hop",
    "routing": "verify.functions.stated_router",
    "theorem": "proofs.theorem",
    "untestable": "proofs.claim",
    "use": "proofs.theorem",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topocert' has no attribute '{name}'")
    found = getattr(import_module(f"topocert.{_HOMES[name]}"), name)
    return globals().setdefault(name, consulting(found) if name in COMMANDS else found)


def __dir__() -> list[str]:
    return __all__
