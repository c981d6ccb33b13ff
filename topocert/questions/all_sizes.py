"""`paths` and `deadlock` over a range of sizes, by one proof in which the sizes are unknowns."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from topocert.algorithms.families import FAMILIES
from topocert.algorithms.ranking.search import Stuck
from topocert.names import load_network, load_routing
from topocert.questions import cube_sizes
from topocert.questions.by_proof import proving_time, why_unproved
from topocert.questions.size_question import SizeQuestion
from topocert.questions.smallest_failure import smallest_failure
from topocert.sweeps.ranges import TRIED_SIZES, at_size, rising_from
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.ranges import Ranges, filled, is_open, names_in
from topocert.verify.result import Result
from topocert.verify.routing import Claim, Routing
from topocert.verify.runtime.errors import InputError, NothingThere
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.sized_claim import SizedClaim, family_and_sides


def for_all_sizes(
    command: Callable[..., Result],
    arguments: Mapping[str, Any],
    ranges: Ranges,
    claim: Claim,
    model_for: Callable[[Routing], Model],
) -> Result | str | None:
    """The verdict. Anything else leaves the sizes to the sweep, and a text says why."""
    template, given = arguments["network"], arguments.get("routing")
    if isinstance(template, list | tuple) and len(template) == 1:
        template = template[0]
    if arguments.get("method", "auto") not in ("auto", "smt") or names_in(str(given)):
        return None
    for option in ("flows", "faults", "certificate"):
        if arguments.get(option) is not None:
            return f"No proof for all sizes serves --{option}."
    name = re.sub(r"\s", "", template) if isinstance(template, str) else ""
    if not (parts := family_and_sides(name)):
        return None
    family, sides = parts
    if family not in (sized := [known.name for known in FAMILIES.values() if known.resize]):
        return f"Proofs for all sizes cover only {', '.join(sized)}."
    try:
        filled(template, dict.fromkeys(ranges, 3))
        # Only the functions are used, but a routing that is fixed to one size, or to small ones, fails at another.
        for side in "253":
            routing = load_routing(load_network(f"{family}:{'x'.join(side * len(sides))}"), given)
        model = model_for(routing)
    except InputError:
        return None  # The sweep reports it, at the size that has it.
    if is_open(ranges) and not _are_networks(sides, ranges):
        return None
    if not isinstance(routing, FunctionRouting):
        return "A proof for all sizes needs a routing that is a function of the addresses."

    def at(size: Mapping[str, int], **options: Any) -> Result:
        return command(**at_size(arguments, size) | {"method": "auto"} | options)

    question = SizeQuestion(SizedClaim(name, ranges, routing, claim, model), given, at)
    try:
        with proving_time():
            if not routing.network.is_hypercube:
                return _on_grids(question)
            return (cube_sizes.on_open_range if is_open(ranges) else cube_sizes.on_closed_range)(question)
    except (Untranslatable, OutOfTime) as error:
        return why_unproved(error)
    except NothingThere:
        return None


def _are_networks(sides: list[str], ranges: Ranges) -> bool:
    """Judged by the first sizes. A proof would pass over a side such as {5-k} where it is no number of nodes."""
    shortest = []
    with suppress(InputError):  # Too large to work out.
        for size in islice(rising_from(ranges), TRIED_SIZES):
            shortest.append(min(int(filled(side, size)) for side in sides))
    return not shortest or (min(shortest) >= 0 and any(shortest))


def _on_grids(question: SizeQuestion) -> Result | str:
    try:
        return question.prove()
    except Stuck as stuck:
        is_linear = len(stuck.system.sizes.unknowns) == len(question.asked.ranges)
        return smallest_failure(question, stuck) if is_linear else str(stuck)
