"""`paths` and `deadlock` over a range of hypercubes: by the cut-off, or else by z3 alone, which stops at 64."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import CodeType

from topocert.algorithms.family import MAX_ADDRESS_BITS
from topocert.algorithms.hypercycle.family import hypercube
from topocert.algorithms.ranking.search import Stuck
from topocert.names import RoutingLike, load_routing
from topocert.proofs.any_routing import CUBE_DIMENSIONS, cubes, prove, prove_cubes_from, why_not_all_cubes
from topocert.questions.size_question import SizeQuestion
from topocert.questions.smallest_failure import smallest_failure
from topocert.sweeps.ranges import filled
from topocert.verify.delivery.walk import walk
from topocert.verify.functions.arguments import global_value
from topocert.verify.ranges import From, Size, in_rising_order, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, time_limit, tracked
from topocert.verify.smt.source import Untranslatable
from topocert.verify.statement import statement

QUICK_DIMENSIONS = 10
"""A closed range that ends here is enumerated, which gives the counts too."""
FAR_SECONDS = 5
"""For the search for a failure past the end of the proof."""


def on_closed_range(question: SizeQuestion) -> Result | None:
    """One proof in place of one for each size. None leaves the sizes to the sweep."""
    sizes = in_rising_order(question.ranges)
    dimensions = [int(filled(question.sides[0], size)) for size in tracked(sizes, len(sizes), "Sweeping")]
    least, most = min(dimensions), max(dimensions)
    if len(sizes) == 1 or least < 0 or most <= QUICK_DIMENSIONS:
        return None
    proof = _by_cut_off(question, least) if most > CUBE_DIMENSIONS // 2 else None
    if not isinstance(proof, Result):
        if most > CUBE_DIMENSIONS:
            return None
        try:
            proof = prove(
                cubes(question.routing, least, most),
                question.claim,
                question.model,
                question.words,
                question.if_tied,
            )
        except Stuck:
            return None
    each = tuple(
        Result(
            statement(question.routing.name, f"hypercube:{n}", question.claim),
            proof.verdict,
            reason=proof.reason,
            method=proof.method,
            assumptions=proof.assumptions,
            name=show_size(size),
            parameters=size,
        )
        for size, n in zip(sizes, dimensions, strict=True)
        if n
    )
    facts = {**proof.facts, "sizes": len(each), "left_out": len(sizes) - len(each)}
    return replace(question.holds(proof), results=each, facts=facts)


def on_open_range(question: SizeQuestion) -> Result | str:
    """A verdict, or why the smallest sizes must be tried."""
    name, span = next(iter(question.ranges.items()))
    # Any other side, such as {2*k}, is proved for every dimension, and refuted only by trying its sizes.
    least = span.least if isinstance(span, From) and question.sides[0] == f"{{{name}}}" else None
    why = _by_cut_off(question, least or 1)
    if isinstance(why, Result):
        return question.holds(why)
    if (least or 1) > CUBE_DIMENSIONS:
        return why
    system = cubes(question.routing, least or 1, CUBE_DIMENSIONS)
    try:
        proof = prove(system, question.claim, question.model, question.words, question.if_tied)
    except Stuck as stuck:
        return str(stuck) if least is None else smallest_failure(question, system, stuck)
    if not proof:
        return question.holds(proof)
    proved = f"It is proved up to {CUBE_DIMENSIONS} dimensions"
    if least is not None:
        if tried := _failure_past_the_proof(question, name):
            return question.refuted(tried)
        closed = f"--for {name}={least}..{CUBE_DIMENSIONS}"
        proved = f"It is proved for {name} ≤ {CUBE_DIMENSIONS}, and {closed} asks just that"
    return replace(
        question.holds(proof), verdict=Verdict.UNKNOWN, facts={}, details=(f"{proved}.",), reason=why
    )


def _by_cut_off(question: SizeQuestion, least: int) -> Result | str:
    try:
        return prove_cubes_from(
            least, question.routing, question.claim, question.model, question.words, question.if_tied
        )
    except (Stuck, Untranslatable) as error:
        return why_not_all_cubes(error)


def _failure_past_the_proof(question: SizeQuestion, name: str) -> list[Result]:
    """The sizes that were tried, if the last one fails. A routing that keeps to a word fails at the first."""
    tried = []
    with suppress(OutOfTime), time_limit(4 * FAR_SECONDS):
        tried.append(question.at({name: CUBE_DIMENSIONS + 1}))
        if tried[0].verdict is Verdict.REFUTED:
            return tried
    with suppress(OutOfTime), time_limit(FAR_SECONDS):
        for n in _far_dimensions(question):
            lost = question.at({name: n}, partial(_between_corners, question.given))
            if lost.verdict is Verdict.REFUTED:
                skipped = show_size({name: CUBE_DIMENSIONS + 1 + len(tried)})
                untried = Result(question.words, Verdict.UNKNOWN, name=skipped, reason="It was not decided.")
                return [*tried, *[untried] * (skipped != lost.name), lost]
    return []


def _far_dimensions(question: SizeQuestion) -> list[int]:
    """Those that the routing names, where its cases may change, and a few round ones."""
    function = question.routing.function.func

    def named(code: CodeType) -> Iterator[object]:
        yield from (global_value(function, name, None) for name in (*code.co_names, *code.co_freevars))
        for constant in code.co_consts:
            yield from named(constant) if isinstance(constant, CodeType) else [constant]

    found = (
        [*named(function.__code__), *(function.__defaults__ or ())] if hasattr(function, "__code__") else []
    )
    marks = {mark for c in found if type(c) is int for mark in (c, c.bit_length())} | {100, 128, 512}
    return sorted(
        {n for mark in marks for n in (mark, mark + 1) if CUBE_DIMENSIONS + 1 < n <= MAX_ADDRESS_BITS}
    )


def _between_corners(given: RoutingLike, size: Size) -> Result:
    network = hypercube(*size.values())
    routing, last = load_routing(network, given), network.size - 1
    return walk(routing, 0, last) and walk(routing, last, 0)
