"""The steps from one hop to whole routes and networks. Lean has proved each once, in proofs/lean/.

A verdict by z3 lists those that it uses, since it does not run Lean again.
"""

from topocert.verify.result import Standing

_PROVED = "proved in Lean"


class _Cited(Standing):
    """A step that names its theorems. Words that only look so are a written step."""


def _cite(step: str, *theorems: str) -> str:
    names = ", ".join(f"Packets.{name}" for name in theorems)
    return _Cited(f"{_PROVED} ({names}): {step}", f"lemmas {_PROVED}")


def is_proved_in_lean(step: str) -> bool:
    return isinstance(step, _Cited)


RANK_RULES_OUT_DEADLOCK = _cite(
    "if the rank of the channels rises along every route, there is no deadlock", "rank_rules_out_deadlock"
)
ESCAPES_RULE_OUT_DEADLOCK = _cite(
    "if each packet is offered an escape channel that outranks those that it holds, there is no deadlock",
    "escapes_rule_out_deadlock",
)
PROGRESS_RULES_OUT_LOOPS = _cite(
    "if something rises at every hop, a route has no more hops than that has values",
    "progress_rules_out_loops",
)
COUNT_IS_THE_DISTANCE = _cite(
    "a count that is 0 only at the destination, that no link lowers by more than 1 and that some link lowers "
    "by 1 is the distance",
    "count_is_the_distance",
)
ROUTES_ARE_SHORTEST = _cite(
    "if each hop lowers by 1 a count that no link lowers by more, routes are shortest",
    "hops_are_as_counted",
    "no_path_beats_the_count",
)
