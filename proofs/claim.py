"""What the author of a paper's claims uses: `@claim` and `untestable`. verify/claims/ decides them."""

import sys
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from topocert.verify.claims.check import Cases, Check
from topocert.verify.claims.claim import Claim, Flaw
from topocert.verify.functions.declared import declare

_REGISTER = "__topocert_claims__"


def _register(made: Claim, namespace: dict[str, Any]) -> Claim:
    # Kept in a list of the module's, so that no claim is lost to a reused or missing variable name.
    namespace.setdefault(_REGISTER, []).append(made)
    # The five papers' claims are not those of a file that imports them.
    if not namespace.get("__name__", "").startswith("topocert."):
        declare(made)
    return made


def claim(
    name: str,
    where: str,
    paraphrase: str,
    *,
    over: Cases | None = None,
    scope: str | None = None,
    reading: str | None = None,
    flaw: Flaw = Flaw.FALSE,
    if_refuted: str | None = None,
    statistical: bool = False,
    picture: Any = None,
    remark: str | None = None,
) -> Callable[[Any], Claim]:
    """Declare that the function decides a claim of a paper.

    The function is a theorem, or returns a Boolean, a Result, a theorem, or several that must all hold.

    Args:
        name: `paper/claim`.
        where: The theorem, table or page.
        paraphrase: What is claimed.
        over: The function's arguments: a range for each by name, or a list of cases, smallest first.
        scope: The cases or the instance, in words.
        reading: What had to be reconstructed to make the claim exact.
        flaw: The kind of mistake, should the claim be refuted.
        if_refuted: A note that is shown only beside a refutation.
        statistical: The function samples or simulates, so the verdict is always unknown.
        picture: What a report draws: a network, or a function that gives one or a result. By default, the
            result of the check.
        remark: Why the statement is yours and not the paper's. It is then checked, but shown and counted apart.
    """
    namespace = sys._getframe(1).f_globals
    # Made at once, so that a claim whose @ was forgotten is undecided and not lost.
    first = Claim(
        name, where, paraphrase, None, None, reading, flaw, if_refuted, statistical, picture, remark
    )
    _register(first, namespace)

    def checked_by(function: Any) -> Claim:
        made = first if first.check is None else _register(replace(first, corrections=[]), namespace)
        made.check = Check(paraphrase, function, over, scope)
        return made

    return checked_by


def untestable(name: str, where: str, paraphrase: str, *, reason: str, reading: str | None = None) -> Claim:
    """Declare a claim that cannot be tested from what the paper gives, and say what is missing."""
    return _register(Claim(name, where, paraphrase, None, reason, reading), sys._getframe(1).f_globals)


def claims_in(module: ModuleType) -> list[Claim]:
    """The claims that a module declares, in order, and then any that it imports."""
    imported = [value for value in vars(module).values() if isinstance(value, Claim)]
    return list(dict.fromkeys([*vars(module).get(_REGISTER, []), *imported]))
