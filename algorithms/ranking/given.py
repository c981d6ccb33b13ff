"""Parts of a witness that the user gives as functions, turned into formulas. They are checked like any guess."""

from collections.abc import Callable
from functools import partial
from typing import Any

from topocert.algorithms.ranking.hints import Hints
from topocert.verify.network import show
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.operators import truth
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import number
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import UNBOUND, Value, is_number, leaves
from topocert.verify.symbolic.all_sizes import System, Terms, Witness, substitute
from topocert.verify.symbolic.induction import Gap


def translated(
    system: System, function: Callable[..., Any], name: str, /, as_truth: bool = False, **arguments: Value
) -> Terms:
    """What the function gives, as a tuple of terms. Where it would raise, they have some value all the same."""
    translator = Translator([system.premise, *map(system.is_node, [system.next])])

    def call(frame: Frame) -> Value:
        value = translator.call(frame, system.resized(partial(function)), [], arguments)
        return truth(frame, value) if as_truth else value

    run = translator.perform(call)
    if run.value is UNBOUND:
        raise Untranslatable(f"it always fails, as {run.events[-1].what}" if run.events else "it fails", name)
    if not all(map(is_number, parts := tuple(leaves(run.value)))):
        raise Untranslatable("it must give a whole number, or always a tuple of as many", name)
    return parts if as_truth else tuple(map(number, parts))


def given_witness(system: System, hints: Hints) -> Witness:
    """The parts that are given. A distance is put under `distance`, whatever it will serve for."""
    s, parts = system, dict[str, Any]()
    on_channel = {"next": s.address(s.next), "vc": s.next_vc}
    on_channel |= {"header": s.layout.value(s.next_header)} if s.has_header else {}
    for part, user in hints.given().items():
        known = s.arguments() | (on_channel if part == "rank" else {})
        arguments = {a.name: known[a.name] for a in user.taken if a.name in known}
        terms = translated(s, user.function, user.name, as_truth=part == "invariant", **arguments)
        parts[part] = terms[0] if part == "invariant" else terms
    return Witness(**parts)


def gap_in_words(system: System, gap: Gap, hints: Hints) -> str:
    """The goal that is false, and the state and hops at which it is."""
    s, at = system, gap.values

    def address(unknowns: Terms) -> str:
        return show(tuple(at[unknown] for unknown in unknowns))

    state = [f"{unknown.label.name}={at[unknown]}" for unknown in s.sizes.unknowns]
    read = {
        "node",
        "dst",
        *s.routing.reads,
        *(a.name for a in (hints.invariant.taken if hints.invariant else ())),
    }
    state += [
        f"{name}={address(getattr(s, name))}" for name in ("node", "dst", "src", "prev") if name in read
    ]
    state += [f"vc={at[s.vc]}"] * ("vc" in read)
    state += [f"header={show(s.layout.value(tuple(map(at.get, s.header))))}"] if s.has_header else []
    state += [f"message={s.classes[at[message]]}" for message in s.message]
    hops = [s.hop, s.second_hop]
    made = substitute([s.taken, *s.then(s.taken)], list(at), list(at.values()))
    hops = hops[: 2 if all(made) else int(made[0])]
    route = [f"{address(hop[: len(s.node)])} on VC {at[hop[-1]]}" for hop in hops]
    onward = f", going to {' and then '.join(route)}" if route else f", with next={address(s.next)}"
    return f"At {', '.join(state)}{onward}, it is false that {gap.goal}."
