"""`paths` and `deadlock` over a range of sizes that has no end: a proof, or the smallest size that fails."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import count, islice
from typing import Any

from topocert.algorithms.ranking.samples import values
from topocert.algorithms.ranking.search import Search, Stuck
from topocert.commands.size_sweep import TRIED_SIZES, TRYING_SECONDS, at_size
from topocert.names import RoutingLike, load_network, load_routing
from topocert.proofs.any_routing import SIZED_FAMILIES, prove, proving_time, sizes_of, why_unproved
from topocert.sizes import From, Ranges, filled, names_in, show_ranges, show_size
from topocert.verify.all_sizes import System, below
from topocert.verify.deadlock.model import Model
from topocert.verify.errors import InputError, NothingThere, TooLarge
from topocert.verify.limits import OutOfTime, check_time, time_limit
from topocert.verify.network import FormulaNetwork
from topocert.verify.paths import Claim, statement
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import FunctionRouting, Routing
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, add, and_, arithmetic, eq, le, or_, variable
from topocert.verify.walk import walk

MAX_CUBE = 64
"""Operations on bits need a bound, so a proof about hypercubes ends at this dimension."""
FAR_CUBE = 512
_SIDE = r"[0-9]{1,18}|\{[^{}]*\}"
_LINEAR = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "div"}

Size = dict[str, int]


def for_all_sizes(
    command: Callable[..., Result],
    arguments: Mapping[str, Any],
    ranges: Ranges,
    claim: Claim,
    model_for: Callable[[Routing], Model],
) -> Result | None:
    """None or *unknown* leaves it to the sweep to try the smallest sizes."""
    template, given = arguments["network"], arguments.get("routing")
    if isinstance(template, list | tuple) and len(template) == 1:
        template = template[0]
    if arguments.get("method", "auto") not in ("auto", "smt") or names_in(str(given)):
        return None
    for option in ("flows", "faults", "certificate"):
        if arguments.get(option) is not None:
            return _unknown(f"No proof for all sizes serves --{option}.")
    name = re.sub(r"\s", "", template) if isinstance(template, str) else ""
    if not (parts := re.fullmatch(rf"(\w+):((?:{_SIDE})(?:[xX×](?:{_SIDE}))*)", name)):
        return None
    family, texts = parts[1].lower(), re.findall(_SIDE, parts[2])
    if family not in SIZED_FAMILIES:
        return _unknown(f"Proofs for all sizes cover only {', '.join(SIZED_FAMILIES)}.")
    try:
        filled(template, dict.fromkeys(ranges, 3))
        # Only the functions are used, but a routing that is fixed to one size fails at the other.
        for side in "23":
            routing = load_routing(load_network(f"{family}:{'x'.join(side * len(texts))}"), given)
        model = model_for(routing)
    except InputError:
        return None  # The sweep reports it, at the size that has it.
    if not isinstance(routing, FunctionRouting):
        return _unknown("A proof for all sizes needs a routing that is a function of the addresses.")
    question = _Question(ranges, texts, routing, claim, model, given)
    try:
        with proving_time():
            return question.decide(
                name, lambda size: command(**at_size(arguments, size) | {"method": "auto"})
            )
    except (Untranslatable, OutOfTime) as error:
        return _unknown(why_unproved(error))
    except NothingThere:
        return None


def _unknown(why: str) -> Result:
    return Result("the claim holds for all sizes", Verdict.UNKNOWN, method="smt", reason=why)


class _Question:
    def __init__(
        self,
        ranges: Ranges,
        texts: Sequence[str],
        routing: FunctionRouting,
        claim: Claim,
        model: Model,
        given: RoutingLike,
    ) -> None:
        self.given = given
        self.ranges, self.routing, self.claim, self.model = ranges, routing, claim, model
        self.is_cube = routing.network.family == "hypercube"
        self.unknowns: dict[str, Term] = {}
        self.premises: list[Expr] = []
        for name, span in ranges.items():
            if isinstance(span, From):
                self.unknowns[name] = variable(name, span.least)
                continue
            self.unknowns[name] = unknown = variable(name, span[0], span[-1])
            if len(span) <= span[-1] - span[0]:
                self.premises.append(or_(*(eq(unknown, value) for value in span)))
        self.order = list(self.unknowns.values())
        self.sides = [
            int(t) if t.isdigit() else self._side(ast.parse(t[1:-1], mode="eval").body) for t in texts
        ]
        if self.is_cube:
            self.premises.append(le(self.sides[0], MAX_CUBE))

    def _side(self, node: ast.expr) -> Expr:
        """What is not linear, such as 2**k, becomes an unknown of its own. That only adds sizes."""
        if isinstance(node, ast.Constant):
            return int(ast.literal_eval(node))
        if isinstance(node, ast.Name):
            return self.unknowns[node.id]
        assert isinstance(node, ast.BinOp)
        op, left, right = _LINEAR.get(type(node.op)), self._side(node.left), self._side(node.right)
        by_constant = (isinstance(right, int) and right > 0) or (op == "mul" and isinstance(left, int))
        if op in ("add", "sub") or (op and by_constant):
            return arithmetic(op, left, right)  # type: ignore[no-any-return]
        text = f"({ast.unparse(node)})"
        return self.unknowns.setdefault(text, variable(text))

    def decide(self, name: str, at: Callable[[Size], Result]) -> Result:
        network = self.routing.network
        assert isinstance(network, FormulaNetwork)
        sizes = sizes_of(network, self.sides, list(self.unknowns.values()), and_(*self.premises))
        self.words = statement(self.routing.name, name, self.claim)
        self.system = System(self.routing, sizes)
        try:
            proof = prove(self.system, self.claim, self.model, self.words)
        except Stuck as stuck:
            # The search relies on each size being covered by the proofs that it makes.
            if len(self.unknowns) > len(self.order) or (self.is_cube and self.sides != self.order):
                return _unknown(str(stuck))
            return self._smallest_failure(stuck, at)
        scope = self._scope()
        if self.is_cube:
            # A routing that keeps to a machine word is right up to the very end of the proof, and no further.
            if self.sides != self.order:
                return _unknown(f"It is proved only up to {MAX_CUBE} dimensions.")
            size = dict.fromkeys(self.ranges, MAX_CUBE + 1)
            beyond = _at_one_size(at, size)
            if beyond.verdict is Verdict.REFUTED:
                return self._refuted([beyond])
            if not beyond:
                return _unknown(f"It is proved up to {MAX_CUBE} dimensions, but not for {beyond.name}.")
            if (far := self._far_failure()) is not None:
                between = replace(
                    _unknown("It was not tried."), name=show_size(dict.fromkeys(size, MAX_CUBE + 2))
                )
                return self._refuted([between, far])
            scope = f"sizes with {self._bounds()} and at most {MAX_CUBE} dimensions, and no others"
        return replace(proof, claim=f"{proof.claim}, for {scope}", scope=scope)

    def _far_failure(self) -> Result | None:
        """A packet that is lost between opposite corners of a cube far past the end of the proof."""
        network, size = load_network(f"hypercube:{FAR_CUBE}"), dict.fromkeys(self.ranges, FAR_CUBE)
        routing = load_routing(network, self.given)
        routes = (walk(routing, src, network.size - 1 - src) for src in (0, network.size - 1))
        return next((replace(r, name=show_size(size), parameters=size) for r in routes if not r), None)

    def _bounds(self) -> str:
        return ", ".join(
            f"{name} ≥ {span.least}" if isinstance(span, From) else show_ranges({name: span})
            for name, span in self.ranges.items()
        )

    def _scope(self) -> str:
        return f"all sizes with {self._bounds()}"

    def _smallest_failure(self, stuck: Stuck, at: Callable[[Size], Result]) -> Result:
        total = reduce(add, self.order)
        small = sum(list(islice(self._sizes_from(0), TRIED_SIZES))[-1].values())
        totals = values([total], stuck.suspects)[0]
        if not self._is_proved(le(total, small)) or not len(totals):
            return _unknown(str(stuck))
        # Bisect on the sum of the sizes and then on each in turn, which is the order of a sweep.
        key = [self._first_unproved([], total, small, int(totals.max()))]
        for unknown in self.order[:-1]:
            key.append(self._first_unproved(key, unknown, unknown.label.low - 1, key[0]))
        proved = self._is_proved(below((total, *self.order[:-1]), tuple(key)))
        tried: list[Result] = []
        with suppress(OutOfTime, TooLarge), time_limit(TRYING_SECONDS):
            for size in islice(self._sizes_from(*key), TRIED_SIZES if proved else 0):
                tried.append(_at_one_size(at, size))
                if tried[-1].verdict is Verdict.REFUTED:
                    return self._refuted(tried)
        first = show_size(next(self._sizes_from(*key)))
        return _unknown(f"{stuck}{f' The claim is proved for every size before {first}.' * proved}")

    def _first_unproved(self, key: list[int], term: Expr, proved: int, unproved: int) -> int:
        terms, stride = (reduce(add, self.order), *self.order)[: len(key)], 1
        while proved + 1 < unproved:
            # The solver's sizes may be far too large, so the stride doubles until it overshoots.
            middle, stride = min((proved + unproved) // 2, proved + 16 * stride), stride * 4
            if self._is_proved(below((*terms, term), (*key, middle + 1))):
                proved = middle
            else:
                unproved = middle
        return unproved

    def _is_proved(self, condition: Expr) -> bool:
        check_time()
        try:
            Search(self.system.where(condition), self.claim, self.model).run()
        except NothingThere:
            return True
        except Stuck:
            return False
        return True

    def _sizes_from(self, total: int, *first: int) -> Iterator[Size]:
        """In the order of a sweep, from the given sum and values on."""
        spans = list(self.ranges.values())
        least = [span.least if isinstance(span, From) else span[0] for span in spans]

        def adding_up(left: int, at: int, start: Sequence[int]) -> Iterator[tuple[int, ...]]:
            span, last = spans[at], at == len(spans) - 1
            lowest = max(least[at], left if last else start[0] if start else 0)
            for value in range(lowest, left - sum(least[at + 1 :]) + 1):
                check_time()
                if isinstance(span, From) or value in span:
                    rest = start[1:] if start and value == start[0] else ()
                    yield from (
                        (value, *more) for more in ([()] if last else adding_up(left - value, at + 1, rest))
                    )

        for each in count(max(total, sum(least))):
            for size in adding_up(each, 0, first if each == total else ()):
                yield dict(zip(self.ranges, size, strict=True))

    def _refuted(self, tried: list[Result]) -> Result:
        failed = tried[-1]
        smallest = all(tried[:-1])
        note = "No smaller size fails." if smallest else "A smaller size is undecided, and may fail too."
        return replace(
            failed,
            claim=f"{self.words}, for {self._scope()}",
            scope=self._scope(),
            method=f"smt and {failed.method}",
            counterexample={**(failed.counterexample or {}), "parameters": failed.parameters},
            name=None,
            parameters=None,
            results=tuple(tried),
            headline=f"for {failed.name}: {failed.headline}",
            details=(*failed.details, f"{note} All before {tried[0].name} are proved right."),
        )


def _at_one_size(at: Callable[[Size], Result], size: Size) -> Result:
    try:
        result = at(size)
    except (TooLarge, NothingThere) as error:
        result = Result("the claim holds at this size", Verdict.UNKNOWN, reason=str(error))
    except InputError as error:
        raise InputError(f"for {show_size(size)}: {error}") from error
    return replace(result, name=show_size(size), parameters=size)
