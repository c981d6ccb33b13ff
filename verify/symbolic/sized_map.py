"""A claim about an embedding on a range of sizes, such as path:{k*k} in mesh:{k}x{k} for k=1.., and its proof."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from topocert.verify.embedding.measure import bounds_in_words, embedding_claim
from topocert.verify.family_definition import FamilyDefinition
from topocert.verify.functions.user_function import UserFunction, with_values
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.ranges import Ranges, Size, filled, names_in
from topocert.verify.result import Result, Verdict
from topocert.verify.smt.bounds import Bounds
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.operators import binary
from topocert.verify.smt.solver import Solution, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, eq, le, not_
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import leaves
from topocert.verify.symbolic.all_sizes import MAX_PORTS, Topology, below, same, substitute, unknowns_in
from topocert.verify.symbolic.maps import Goal, MapGoals, least, of_one_copy, total
from topocert.verify.symbolic.sized_claim import RangeClaim, family_and_sides
from topocert.verify.symbolic.witnessed import sizes_of

_FIRST_SIZES = 4
"""A wrong map is mostly wrong within so many steps of where the ranges start, and there the solver is quick."""


class Named(NamedTuple):
    """A name that may have braces in it, and one network that it stands for."""

    template: str
    member: FormulaNetwork

    @property
    def name(self) -> str:
        """With the data that a user's family reads."""
        if not names_in(self.template):
            return self.member.name
        definition = getattr(self.member.family, "definition", None)
        return with_values(
            self.template, definition.values() if isinstance(definition, FamilyDefinition) else []
        )


class Unproved(NamedTuple):
    """The map is proved right at every size before this one, and not at this one."""

    size: Size


@dataclass(frozen=True)
class SizedMap(RangeClaim):
    """That the user's map keeps the bounds or, with none given, that some one-to-one map does.

    Proving it may raise Untranslatable or Undecided.
    """

    guest: Named
    host: Named
    ranges: Ranges
    dilation: int | None
    congestion: int | None
    given: UserFunction | None = None

    @cached_property
    def _names(self) -> tuple[str, str]:
        return self.guest.name, self.host.name

    def _words_for(self, guest: str, host: str) -> str:
        if self.given is None:
            return embedding_claim(guest, host, 1, self.dilation, self.congestion)
        return f"{self.given.name} places {guest} in {host}{bounds_in_words(self.dilation, self.congestion)}"

    @property
    def words(self) -> str:
        return self._words_for(*self._names)

    def _words_at(self, size: Size) -> str:
        named = self.guest, self.host
        return self._words_for(
            *(
                name.replace(n.template, filled(n.template, size), 1)
                for n, name in zip(named, self._names, strict=True)
            )
        )

    @cached_property
    def topologies(self) -> tuple[Topology, Topology]:
        """The guest and the host, with the sizes as unknowns."""
        return self._topology(self.guest), self._topology(self.host)

    def _topology(self, named: Named) -> Topology:
        (unknowns, within), network = self._unknowns(), named.member
        if not names_in(named.template):
            return Topology(network)
        parts, family = family_and_sides(named.template), network.family
        assert parts and family
        run = Translator([within]).perform(lambda frame: [_exactly(frame, s, unknowns) for s in parts[1]])
        if solve([within, run.trouble]) is not None:
            raise Untranslatable("it cannot be worked out at every size", named.template)
        sizes = sizes_of(network, run.value, list(unknowns.values()), within)
        if network.is_hypercube:  # It alone exists with a side of 0.
            sizes = sizes._replace(premise=and_(within, le(0, run.value[0])))
        return Topology(network, sizes)

    @cached_property
    def _premise(self) -> Expr:
        return and_(*(topology.sizes.premise for topology in self.topologies))  # type: ignore[no-any-return]

    def exists(self, size: Size) -> bool:
        """Whether both networks do."""
        unknowns = self._unknowns()[0]
        return bool(*substitute([self._premise], list(unknowns.values()), [size[name] for name in unknowns]))

    def _may_vanish(self) -> bool:
        return solve([self._unknowns()[1], not_(self._premise)]) is not None

    def prove_given(self, dilation: int) -> Result | Unproved:
        """By showing this dilation, which may be less than the bound."""
        assert self.given
        place, changed = self.given.function, {}
        for argument in self.given.taken:
            if (key := argument.name) in self.given.bound:
                continue
            if argument.default not in (argument.empty, None):
                raise Untranslatable(f"it sets {key}, which the sizes would replace", self.given.name)
            first, *others = (t.sizes.parameters[key] for t in self.topologies if key in t.sizes.parameters)
            for other in others:
                if solve([self._premise, not_(same(tuple(leaves(first)), tuple(leaves(other))))]) is not None:
                    raise Untranslatable(
                        f"'{key}' could be that of the guest or of the host", self.given.name
                    )
            changed[key] = first
        return self._prove(partial(of_one_copy, place=partial(place, **changed)), dilation, ())

    def prove_construction(
        self, name: str, image: Callable[..., Address], dilation: int
    ) -> Result | Unproved:
        """`image(copy, node)` is not trusted, and may have the unknowns of `topologies` bound to it."""
        assert self.given is None
        return self._prove(image, dilation, (f"Construction: {name}.",))

    def _prove(
        self, image: Callable[..., Address], dilation: int, details: tuple[str, ...]
    ) -> Result | Unproved:
        assert dilation <= (self.dilation or dilation)
        if solve([self._premise]) is None:
            raise Untranslatable("at no size do both networks exist", "the range")
        goals, one_to_one = MapGoals(*self.topologies, image), self.given is None
        asked = list(goals.goals(one_to_one, dilation, self.congestion))
        if gap := self._first_gap(asked):
            return gap
        shown = f"Each guest node lands on a host node{' of its own' * one_to_one}, and the ends of each guest link "
        shown += f"land at most {dilation} hop{'s' * (dilation > 1)} apart."
        proof = Result(
            self.words,
            Verdict.HOLDS,
            method="smt",
            assumptions=tuple(goals.assumptions),
            facts={"obligations": len(asked)},
            details=(*details, shown),
        )
        return self._worded(proof)

    def _first_gap(self, goals: list[Goal]) -> Unproved | None:
        """In the order of a sweep: by the sum of the sizes, and then by each in turn."""
        unknowns = self._unknowns()[0]
        terms = tuple(unknowns.values())
        order = (total(terms), *terms[:-1])
        most = sum(term.label.low for term in terms) + _FIRST_SIZES
        early = and_(*(le(term, most) for term in (order[0], *terms)))
        first: Solution | None = None
        for limit in (early, True):
            for goal in goals:
                wrong = and_(goal.wrong, limit)
                if first is not None:
                    key = tuple(first[term] for term in order)
                    wrong = and_(wrong, below(order, key), *(le(term, key[0]) for term in terms))
                if (found := self._solve(wrong, goal)) is not None:
                    first = least(wrong, order, found)
            if first is not None:
                break
        return None if first is None else Unproved({name: first[term] for name, term in unknowns.items()})

    def _solve(self, wrong: Expr, goal: Goal) -> Solution | None:
        """Where the ports of a user's host vary with one unknown, its values are quicker one at a time."""
        sizes = self.topologies[1].sizes
        deciding = list(unknowns_in([sizes.ports])) if sizes.extents and goal.name == "long-link" else []
        if len(deciding) != 1:
            return solve([wrong])
        low, high = Bounds([wrong])[deciding[0]]
        if high - low > MAX_PORTS:
            return solve([wrong])
        for value in range(low, high + 1):
            if solve(substitute([wrong], deciding, [value])) is not None:
                return solve([wrong, eq(deciding[0], value)]) or solve([wrong])
        return None


def _exactly(frame: Frame, side: str, unknowns: dict[str, Term]) -> Any:
    """A number in a name. A map depends on how the sides relate, so none is widened to an unknown of its own."""

    def value(node: ast.expr) -> Any:
        if isinstance(node, ast.BinOp):
            return binary(frame, type(node.op), value(node.left), value(node.right))
        return unknowns[node.id] if isinstance(node, ast.Name) else int(ast.literal_eval(node))

    return int(side) if side.isdigit() else value(ast.parse(side[1:-1], mode="eval").body)
