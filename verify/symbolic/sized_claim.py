"""A claim about a routing on a range of sizes, such as mesh:{k}x{2*k} for k=2.., and the verdicts on it.

The ranges become unknowns and premises here, so the sizes that a verdict names are among those that z3 was asked about.
"""

import ast
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

from topocert.verify.combining.over_sizes import AtSize
from topocert.verify.family_definition import FamilyDefinition
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.user_function import with_values
from topocert.verify.model import Model
from topocert.verify.network import FormulaNetwork
from topocert.verify.ranges import (
    From,
    Ranges,
    Size,
    filled,
    in_rising_order,
    is_open,
    show_ranges,
    show_size,
)
from topocert.verify.result import Result
from topocert.verify.routing import Claim, statement
from topocert.verify.runtime.errors import InputError, NothingThere
from topocert.verify.runtime.limits import tracked
from topocert.verify.smt.solver import solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, arithmetic, eq, not_, or_, variable
from topocert.verify.symbolic.all_sizes import System
from topocert.verify.symbolic.by_distance import Distances, prove_shortest
from topocert.verify.symbolic.packets.message_classes import NO_MESSAGES, MessageClasses
from topocert.verify.symbolic.witnessed import IfTied, Propose, by_cut_off, checked, cubes, sizes_of

CUBE_DIMENSIONS = 64
"""Where z3 alone stops on a range of hypercubes: operations on bits need a bound."""
_SIZES_LISTED = 4096
_SIDE = r"[0-9]{1,18}|\{[^{}]*\}"
_LINEAR = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "div"}


def family_and_sides(template: str) -> tuple[str, list[str]] | None:
    """None unless the name is a family and its sides.

    >>> family_and_sides("mesh:4x{2*k}")
    ('mesh', ['4', '{2*k}'])
    """
    name, _, numbers = template.rpartition(":")
    numbers = re.sub(r"\s", "", numbers)
    is_sized = name and re.fullmatch(rf"(?:{_SIDE})(?:[xX×,](?:{_SIDE}))*", numbers)
    return (name, re.findall(_SIDE, numbers)) if is_sized else None


class RangeClaim(ABC):
    """Any claim on a range of sizes: its unknowns, and the words of its verdicts."""

    ranges: Ranges

    @property
    @abstractmethod
    def words(self) -> str: ...

    @abstractmethod
    def _words_at(self, size: Size) -> str: ...

    @abstractmethod
    def exists(self, size: Size) -> bool: ...

    @abstractmethod
    def _may_vanish(self) -> bool: ...

    @property
    def scope(self) -> str:
        bounds = (
            f"{name} ≥ {span.least}" if isinstance(span, From) else show_ranges({name: span})
            for name, span in self.ranges.items()
        )
        return f"all sizes with {', '.join(bounds)}"

    @property
    def _first_size(self) -> Size:
        return {name: span.least if isinstance(span, From) else span[0] for name, span in self.ranges.items()}

    def _unknowns(self) -> tuple[dict[str, Term], Expr]:
        """One for each range, and what the ranges say of them besides their ends."""
        unknowns: dict[str, Term] = {}
        premises: list[Expr] = []
        for name, span in self.ranges.items():
            if isinstance(span, From):
                unknowns[name] = variable(name, span.least)
                continue
            unknowns[name] = variable(name, span[0], span[-1])
            if len(span) <= span[-1] - span[0]:
                premises.append(or_(*(eq(unknowns[name], value) for value in span)))
        return unknowns, and_(*premises)

    def _worded(self, proof: Result) -> Result:
        """A proof passes over the sizes at which there is no network. A short closed range lists the others."""
        scope = self.scope + " where the network exists" * self._may_vanish()
        proof = replace(proof, claim=f"{proof.claim}, for {scope}", scope=scope)
        count = math.prod(math.inf if isinstance(span, From) else len(span) for span in self.ranges.values())
        if count > _SIZES_LISTED:
            return proof
        each = tuple(
            Result(
                self._words_at(size),
                proof.verdict,
                reason=proof.reason,
                method=proof.method,
                assumptions=proof.assumptions,
                name=show_size(size),
                parameters=size,
            )
            for size in filter(self.exists, in_rising_order(self.ranges))
        )
        counts = {"sizes": len(each), "left_out": int(count) - len(each)}
        return replace(proof, results=each, facts={**proof.facts, **counts})

    def refuted(self, tried: Sequence[Result]) -> Result:
        """The last size that was tried fails. The caller has proved all sizes before the first."""
        failed = tried[-1]
        note = (
            "No smaller size fails." if all(tried[:-1]) else "A smaller size is undecided, and may fail too."
        )
        if tried[0].parameters != self._first_size:
            note += f" All in the range before {tried[0].name} are proved right."
        return replace(
            failed,
            claim=f"{self.words}, for {self.scope}",
            scope=self.scope,
            method=f"smt and {failed.method}",
            failure=AtSize(failed.failure, dict(failed.parameters or {})),
            name=None,
            parameters=None,
            results=tuple(tried),
            headline=f"for {failed.name}: {failed.headline or f'it is false that {failed.claim}'}",
            details=(*failed.details, note),
        )


@dataclass(frozen=True)
class SizedClaim(RangeClaim):
    """A claim on a range of sizes. Proving it may raise Untranslatable, Undecided, or what `propose` does."""

    template: str
    ranges: Ranges
    routing: FunctionRouting
    """On one small network of the family. Only its functions are used."""
    claim: Claim
    model: Model
    messages: MessageClasses = NO_MESSAGES

    @cached_property
    def sides(self) -> list[str]:
        parts, family = family_and_sides(self.template), self.routing.network.family
        assert parts and family
        is_named = self.definition or parts[0].lower().replace("_", "-") == family.name
        assert is_named, "the routing is on another family"
        return parts[1]

    @property
    def definition(self) -> FamilyDefinition | None:
        found = getattr(self.routing.network.family, "definition", None)
        return found if isinstance(found, FamilyDefinition) else None

    @cached_property
    def name(self) -> str:
        """The template, with the data that a user's family reads."""
        return with_values(self.template, self.definition.values() if self.definition else [])

    @property
    def words(self) -> str:
        return statement(self.routing.name, self.name, self.claim)

    def _words_at(self, size: Size) -> str:
        return statement(self.routing.name, filled(self.template, size), self.claim)

    @property
    def scope(self) -> str:
        return super().scope + f", {self.messages.description}" * bool(self.messages.chains)

    @property
    def on_cubes(self) -> bool:
        return self.routing.network.is_hypercube

    @cached_property
    def dimensions(self) -> list[tuple[Size, int]]:
        """Each size of a closed range of hypercubes, and its number of dimensions."""
        sizes = in_rising_order(self.ranges)
        return [(size, int(filled(self.sides[0], size))) for size in tracked(sizes, len(sizes), "Sweeping")]

    @property
    def open_from(self) -> int | None:
        """Where the range starts, if it is open and the first side is just its name."""
        name, span = next(iter(self.ranges.items()))
        return span.least if isinstance(span, From) and self.sides[0] == f"{{{name}}}" else None

    @property
    def _least_dimensions(self) -> int:
        """In an open range, a side such as {2*k} is proved for every dimension."""
        return (self.open_from or 1) if is_open(self.ranges) else min(n for _, n in self.dimensions)

    @property
    def _ends_in_reach(self) -> bool:
        return not is_open(self.ranges) and max(n for _, n in self.dimensions) <= CUBE_DIMENSIONS

    @cached_property
    def system(self) -> System:
        """The routing with the sizes as unknowns. For hypercubes, it ends at CUBE_DIMENSIONS."""
        if self.on_cubes:
            most = max(n for _, n in self.dimensions) if self._ends_in_reach else CUBE_DIMENSIONS
            return cubes(self.routing, self._least_dimensions, most, self.messages)
        unknowns, within = self._unknowns()
        sides = [
            int(text) if text.isdigit() else _side(ast.parse(text[1:-1], mode="eval").body, unknowns)
            for text in self.sides
        ]
        network = self.routing.network
        assert isinstance(network, FormulaNetwork)
        try:
            sizes = sizes_of(network, sides, list(unknowns.values()), within)
        except InputError as error:
            if len(unknowns) == len(self.ranges):
                raise
            # `_side` has added sizes, and the wrong link may be at one of those.
            why = f"it would be proved with any number in the braces, but {error}"
            raise Untranslatable(why, self.template) from error
        first = self.routing.stated_headers
        users = [self.routing.user, first.user if first else None] if self.definition else []
        for argument in (argument for user in users if user for argument in user.taken):
            if argument.name in sizes.parameters and argument.default not in (argument.empty, None):
                raise Untranslatable(
                    f"it sets {argument.name}, which the sizes would replace", self.routing.name
                )
        return System(self.routing, sizes, self.messages)

    def prove(self, propose: Propose, if_tied: IfTied) -> Result:
        """By z3 alone. Where the hypercubes go on past the end of `system`, the verdict is unknown."""
        proposal = propose(self.system, self.claim, self.model)
        proof = self._worded(checked(self.system, proposal, self.claim, self.model, self.name, if_tied))
        if not proof or not self.on_cubes or self._ends_in_reach:
            return proof
        proved = f"It is proved up to {CUBE_DIMENSIONS} dimensions."
        if self.open_from is not None:
            name = next(iter(self.ranges))
            closed = f"--for {name}={self.open_from}..{CUBE_DIMENSIONS}"
            proved = f"It is proved for {name} ≤ {CUBE_DIMENSIONS}, and {closed} asks just that."
        unknown = proof.undecided("No proof reaches every dimension.")
        return replace(unknown, facts={}, details=(proved,), results=(), evidence=proof.evidence)

    def prove_by_distance(self, distances: Distances) -> Result | None:
        """By a paper's lemmas, on a built-in family with one parameter. None if they do not decide the claim."""
        network, size = self.routing.network, variable("size", 1)
        if self.definition or self.messages.chains or self.routing.reads or len(self.sides) != 1:
            return None
        assert isinstance(network, FormulaNetwork)
        sizes, is_node = sizes_of(network, [size], [size], True), network.numbering.is_node
        # The theorem changes just one keyword of the functions, so a size must mean no more than that.
        name = next(iter(sizes.parameters))
        tests = [(test.func, test.args) for test in (sizes.is_node, is_node) if isinstance(test, partial)]
        if len(tests) < 2 or tests[0] != tests[1] or sizes.ports != network.ports:
            return None
        if not sizes.parameters == cast("partial[bool]", sizes.is_node).keywords == {name: size}:
            return None
        if not self.exists(self._first_size):
            return None
        proof = prove_shortest(self.routing, self.claim, distances, name)
        return proof and self._worded(replace(proof, claim=self.words, facts={"minimal": True}))

    def prove_by_cut_off(self, propose: Propose, if_tied: IfTied) -> Result:
        """For hypercubes of any number of dimensions."""
        least, name = self._least_dimensions, self.template
        return self._worded(
            by_cut_off(least, self.routing, self.claim, self.model, propose, name, if_tied, self.messages)
        )

    @property
    def _first_size(self) -> Size:
        return {name: span.least if isinstance(span, From) else span[0] for name, span in self.ranges.items()}

    def _may_vanish(self) -> bool:
        """Whether the ranges may hold a size with no network, as with a side such as {k//4} or {100-k}."""
        if self.definition:
            return solve([self._unknowns()[1], not_(self.system.sizes.premise)]) is not None
        first = self._first_size
        return any(re.search(r"-|//[^0-9]", side) or int(filled(side, first)) < 1 for side in self.sides)

    def exists(self, size: Size) -> bool:
        """Whether there is a network of that size."""
        sides = [int(filled(side, size)) for side in self.sides]
        if self.definition is None or min(sides) < 0:
            return min(sides) >= 1
        with suppress(NothingThere):
            return bool(self.definition.network(dict(zip(self.definition.parameters, sides, strict=True))))
        return False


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
