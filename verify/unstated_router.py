"""The verdict on a routing whose safety depends on a router that nobody has described."""

from dataclasses import replace

from topocert.verify.model import Model
from topocert.verify.result import Result, Verdict


def on_either_router(hopeful: Result, tied: Result, model: Model) -> Result:
    """Combine a verdict that holds if blocked packets can choose again with the one if they cannot."""
    if tied:
        return tied
    unstated = model.unstated
    safe, unsafe = (
        " ".join(f"--{name} {getattr(m, name)}" for name in unstated) for m in (model, model.if_tied)
    )
    outcomes = [
        {"options": options, "verdict": result.verdict.value}
        for options, result in ((safe, hopeful), (unsafe, tied))
    ]
    otherwise = (
        f"it is refuted: {tied.headline}."
        if tied.verdict is Verdict.REFUTED
        else f"it is undecided. {tied.reason}"
    )
    return replace(
        hopeful,
        claim=hopeful.claim.replace(f", {model.router}", ""),
        verdict=Verdict.UNKNOWN,
        assumptions=tuple(step for step in hopeful.assumptions if step not in model.assumptions(True)),
        facts={**hopeful.facts, "outcomes": outcomes},
        reason=(
            f"The verdict depends on the router's {' and '.join(unstated)}, which nothing states. "
            f"With {safe}, it holds. With {unsafe}, {otherwise}"
        ),
        details=(),
        evidence=None,
    )
