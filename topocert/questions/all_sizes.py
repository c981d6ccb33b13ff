"""`paths` and `deadlock` over a range of sizes, by one proof in which the sizes are unknowns."""

import ast
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from topocert.algorithms.families import FAMILIES
from topocert.algorithms.ranking.search import Stuck
from topocert.names import load_network, load_routing
from topocert.proofs.any_routing import prove, proving_time, why_unproved
from topocert.questions import cube_sizes
from topocert.questions.size_question import SizeQuestion
from topocert.questions.smallest_failure import smallest_failure
from topocert.sweeps.ranges import TRIED_SIZES, at_size, filled, names_in, rising_from
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.ranges import From, Ranges, is_open
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError, NothingThere
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, arithmetic, eq, or_, variable
from topocert.verify.statement import Claim

_SIDE = r"[0-9]{1,18}|\{[^{}]*\}"
_LINEAR = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "div"}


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
    if not (parts := re.fullmatch(rf"(\w+):((?:{_SIDE})(?:[xX×](?:{_SIDE}))*)", name)):
        return None
    family, sides = parts[1].lower(), re.findall(_SIDE, parts[2])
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

    question = SizeQuestion(name, sides, ranges, given, routing, claim, model, at)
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
    unknowns: dict[str, Term] = {}
    premises: list[Expr] = []
    for name, span in question.ranges.items():
        if isinstance(span, From):
            unknowns[name] = variable(name, span.least)
            continue
        unknowns[name] = variable(name, span[0], span[-1])
        if len(span) <= span[-1] - span[0]:
            premises.append(or_(*(eq(unknowns[name], value) for value in span)))
    sides = [
        int(text) if text.isdigit() else _side(ast.parse(text[1:-1], mode="eval").body, unknowns)
        for text in question.sides
    ]
    system = question.system(sides, list(unknowns.values()), and_(*premises))
    try:
        return question.holds(prove(system, question.claim, question.model, question.words, question.if_tied))
    except Stuck as stuck:
        is_linear = len(unknowns) == len(question.ranges)
        return smallest_failure(question, system, stuck) if is_linear else str(stuck)


def _side(node: ast.expr, unknowns: dict[str, Term]) -> Expr:
    """What is not linear, such as 2**k, becomes an unknown of its own. That only adds sizes."""
    if isinstance(node, ast.Constant):
        return int(ast.literal_eval(node))
    if isinstance(node, ast.Name):
        return unknowns[node.id]
    assert isinstance(node, ast.BinOp)
    op, left, right = _LINEAR.get(type(node.op)), _side(node.left, unknowns), _side(node.right, unknowns)
    by_constant = (isinstance(right, int) and right > 0) or (op == "mul" and isinstance(left, int))
    if op in ("add", "sub") or (op and by_constant):
        return arithmetic(op, left, right)  # type: ignore[no-any-return]
    text = f"({ast.unparse(node)})"
    return unknowns.setdefault(text, variable(text))
