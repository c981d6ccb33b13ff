"""The members of a user's family as formulas, derived from the functions that build each one."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from topocert.verify.family_definition import FamilyDefinition
from topocert.verify.functions.arguments import bind
from topocert.verify.functions.call import GuardedCall
from topocert.verify.network import FormulaNetwork, is_below, is_in_grid
from topocert.verify.smt.bounds import Bounds, finite
from topocert.verify.smt.solver import solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, bottom_up, eq, is_bool, le, not_
from topocert.verify.smt.translate import Translator
from topocert.verify.symbolic.all_sizes import Sizes, Terms
from topocert.verify.symbolic.states import whole_numbers
from topocert.verify.symbolic.two_way import refuse_link
from topocert.verify.symbolic.wrong_links import wrong_link


def defined_sizes(
    definition: FamilyDefinition,
    network: FormulaNetwork,
    sides: Sequence[Any],
    unknowns: Sequence[Term],
    premise: Expr,
) -> Sizes:
    """The members that exist with these parameters. Raises InputError if one has a wrong link."""
    parameters = dict(zip(definition.parameters, sides, strict=True))
    premise = and_(premise, *(le(0, side) for side in sides))

    def translated(role: str, length: int | None = None) -> Terms:
        given, translator = getattr(definition, role), Translator([premise])
        run = translator.perform(
            lambda frame: whole_numbers(
                frame,
                translator.call(frame, bind(given, parameters), [], {}) if callable(given) else given,
                length,
                or_truths=role == "exists",
            )
        )
        if not isinstance(run.value, tuple) or solve([premise, run.trouble]) is not None:
            raise Untranslatable("at some size it fails, or gives another kind of value", f"`{role}`")
        return run.value

    (exists,) = translated("exists")
    premise = and_(premise, exists if is_bool(exists) else not_(eq(exists, 0)))
    extents = translated("nodes", network.numbering.length)
    bounds = Bounds([premise])
    if any(term.op == "shl" and not finite(*bounds[term]) for term in bottom_up(extents)):
        raise Untranslatable(
            "words of bits need a bound, so give the range an end, such as 64", "an open range"
        )
    premise = and_(premise, *(le(1, extent) for extent in extents))
    (ports,) = translated("ports")
    if solve([premise, le(ports, -1)]) is not None:
        raise Untranslatable("at some size it is negative", "`ports`")
    on_grid = network.numbering.length is not None
    is_node = partial(is_in_grid, shape=extents) if on_grid else partial(is_below, size=extents[0])
    sizes = Sizes(tuple(unknowns), premise, parameters, is_node, ports, extents)
    if wrong := wrong_link(network, sizes):
        member = definition.network(wrong.sizes or network.parameters)
        refuse_link(member, GuardedCall(f"the function of {member.name}"), wrong.node, wrong.port)
    return sizes
