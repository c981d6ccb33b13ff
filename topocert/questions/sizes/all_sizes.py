"""`paths` and `deadlock` over a range of sizes, by one proof in which the sizes are unknowns."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from topocert.algorithms.families import FAMILIES, is_built_in
from topocert.algorithms.family import FamilyTemplate, family_of
from topocert.algorithms.ranking.hints import Hints, noted
from topocert.algorithms.ranking.proposal import propose_with
from topocert.algorithms.ranking.search import Stuck
from topocert.built_in import family_member
from topocert.names import load_hints, load_network, load_routing
from topocert.questions.by_proof import attempt, proving_time, why_unproved
from topocert.questions.messages import load_messages
from topocert.questions.sizes import cube_sizes
from topocert.questions.sizes.size_question import SizeQuestion
from topocert.questions.sizes.smallest_failure import smallest_failure
from topocert.sweeps.ranges import TRIED_SIZES, OutOfReach, at_size, rising_from
from topocert.user_code.loading import names_code
from topocert.user_code.networks import family_in
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.network import Network
from topocert.verify.ranges import Ranges, Size, filled, in_rising_order, is_open, names_in
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing
from topocert.verify.runtime.errors import InputError, NothingThere
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.packets.message_classes import MessageClasses
from topocert.verify.symbolic.sized_claim import SizedClaim, family_and_sides

QUICK_NODES = 2**8
"""A closed range of a user's family that ends here is enumerated, which gives the counts too."""
LISTED_NODES = 2**16
"""A network with more is not worth enumerating."""
_SIZES_SEARCHED = 4096
_NEEDS_A_FUNCTION = "A proof for all sizes needs a routing that is a function of the addresses."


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
    hinted = {part: arguments.get(part) for part in Hints._fields}
    stated = arguments.get("messages"), arguments.get("vnets")
    texts = (given, *hinted.values(), *(text for text in stated if isinstance(text, str)))
    varies = any(names_in(str(text)) for text in texts)
    if arguments.get("method", "auto") not in ("auto", "smt") or varies:
        return None
    if arguments.get("connected_only") and arguments.get("faults") is None:
        return None  # The sweep refuses it.
    for option in ("flows", "faults", "certificate"):
        if arguments.get(option) is not None:
            return f"No proof for all sizes serves --{option}."
    if not isinstance(template, str) or not (parts := family_and_sides(template)):
        return "A proof for all sizes needs a family's name and then its numbers, as in mine.py:ltq:{n}."
    try:
        filled(template, dict.fromkeys(ranges, 3))
        if isinstance(members := _some_members(template, ranges), str):
            return members
        if not (is_built_in(members[0]) or callable(given) or names_code(given)):
            return _NEEDS_A_FUNCTION  # Any other would list the links, which are not yet checked.
        # Only the functions are used, but a routing that is fixed to one size, or to small ones, fails at another.
        for network in members:
            routing, hints = load_routing(network, given), load_hints(network, **hinted)
        model, messages = model_for(routing), MessageClasses(*load_messages(*stated) or ())
    except InputError:
        return None  # The sweep reports it, at the size that has it.
    if not messages.are_well_formed:
        return None  # Likewise.
    family = family_of(network)
    assert family
    if is_open(ranges) and not _are_networks(parts[1], ranges, 0 if family.definition else 1):
        return None
    if not isinstance(routing, FunctionRouting):
        return _NEEDS_A_FUNCTION

    def at(size: Mapping[str, int], **options: Any) -> Result:
        unhinted = dict.fromkeys(hints.given())
        return command(**at_size(arguments, size) | {"method": "auto"} | unhinted | options)

    name = template if family.definition else re.sub(r"\s", "", template)
    question = SizeQuestion(SizedClaim(name, ranges, routing, claim, model, messages), given, at)
    largest = max(member.size for member in members)
    try:
        if not hints.given():
            wanted = (
                is_open(ranges)
                or network.is_hypercube
                or largest > QUICK_NODES
                or arguments.get("method") == "smt"
            )
            return _unaided(question, largest) if wanted else None
        if isinstance(failure := attempt(hints, partial(_with_hints, question, hints)), Result):
            return failure
        verdict = _unaided(question, largest)
    except NothingThere:
        return None
    if isinstance(verdict, Result):
        return noted(verdict, failure)
    return type(verdict or "")(f"{failure} {verdict or ''}".strip())


def _some_members(template: str, ranges: Ranges) -> list[Network] | str:
    """At least one network of the family, or why there is no proof. For a user's, the last of a range is among them."""
    name, _, numbers = template.rpartition(":")
    named = (template.family, "") if isinstance(template, FamilyTemplate) else family_in(template)
    if not (named and named[0].definition):
        name = re.sub(r"\s", "", name.lower()).replace("_", "-")
        if name not in (sized := [known.name for known in FAMILIES.values() if known.resize]):
            return f"Proofs for all sizes cover only {', '.join(sized)}, and a family of your own."
        return [load_network(name + ":" + re.sub(r"\d+|\{.*?\}", side, numbers)) for side in "253"]

    def first_of(sizes: Iterable[Size]) -> list[Network]:
        for size in islice(sizes, _SIZES_SEARCHED):
            with suppress(NothingThere):
                return [family_member(named[0], filled(numbers, size), filled(template, size))]
        return []

    if is_open(ranges):
        return first_of(rising_from(ranges)) or f"None of the first {_SIZES_SEARCHED:,} sizes exists."
    sizes = in_rising_order(ranges)
    return first_of(reversed(sizes)) + first_of(sizes) or "None of these sizes exists."


def _with_hints(question: SizeQuestion, hints: Hints) -> Result:
    asked = question.asked
    if asked.on_cubes and is_open(asked.ranges):
        return asked.prove_by_cut_off(partial(propose_with, hints, for_cut_off=True), question.if_tied)
    return asked.prove(partial(propose_with, hints), question.if_tied)


def _unaided(question: SizeQuestion, largest: int) -> Result | str | None:
    """`largest` is the number of nodes at the end of a closed range."""
    is_endless = is_open(question.asked.ranges)
    out_of_reach = not is_endless and largest > LISTED_NODES
    try:
        with proving_time():
            if question.asked.on_cubes:
                return (cube_sizes.on_open_range if is_endless else cube_sizes.on_closed_range)(question)
            verdict = _proved_or_bisected(question)
    except OutOfTime as error:
        verdict = why_unproved(error)
    except Untranslatable as error:
        return why_unproved(error)
    if isinstance(verdict, str):
        return OutOfReach(verdict) if out_of_reach else verdict
    return verdict if is_endless or out_of_reach or verdict.verdict is not Verdict.UNKNOWN else None


def _are_networks(sides: list[str], ranges: Ranges, least: int) -> bool:
    """Judged by the first sizes. A proof would pass over a side such as {5-k} where it is no number of nodes."""
    shortest = []
    with suppress(InputError):  # Too large to work out.
        for size in islice(rising_from(ranges), TRIED_SIZES):
            shortest.append(min(int(filled(side, size)) for side in sides))
    return not shortest or (min(shortest) >= 0 and max(shortest) >= least)


def _proved_or_bisected(question: SizeQuestion) -> Result | str:
    try:
        return question.prove()
    except Stuck as stuck:
        is_linear = len(stuck.system.sizes.unknowns) == len(question.asked.ranges)
        return smallest_failure(question, stuck) if is_linear else str(stuck)
