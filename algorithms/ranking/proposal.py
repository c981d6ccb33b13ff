"""Run the search, and hand its witness over to be checked, with the rank put into words."""

from collections.abc import Iterator

from topocert.algorithms.family import own_rank
from topocert.algorithms.ranking.given import gap_in_words, given_witness, translated
from topocert.algorithms.ranking.hints import Hints
from topocert.algorithms.ranking.search import NOTHING_GIVEN, Found, Search, Stuck
from topocert.verify.functions.arguments import bind
from topocert.verify.model import Model
from topocert.verify.network import show
from topocert.verify.routing import Claim
from topocert.verify.symbolic.all_sizes import System, Witness
from topocert.verify.symbolic.induction import first_gap
from topocert.verify.symbolic.witnessed import Proposal


class HintsFail(Exception):
    """What the user gave makes no proof. The text says why, with the state at which it fails if there is one."""


def propose_with(
    hints: Hints, system: System, claim: Claim, model: Model, for_cut_off: bool = False
) -> Proposal:
    """A witness that has the user's hints, with the rest guessed. Raises HintsFail or Undecided."""
    try:
        proposal = propose(system, claim, model, for_cut_off, given_witness(system, hints))
    except Stuck as stuck:
        raise HintsFail(gap_in_words(system, stuck.gap, hints) if stuck.gap else str(stuck)) from stuck
    return proposal._replace(account=(*proposal.account, f"The proof uses {hints.words}."))


def propose(
    system: System, claim: Claim, model: Model, for_cut_off: bool = False, given: Witness = NOTHING_GIVEN
) -> Proposal:
    """A witness for the claim. Raises Stuck or Undecided."""
    found = Search(system, claim, model, for_cut_off, given).run()
    if claim != "deadlock" or given.rank:
        return Proposal(found.witness, found.clauses)
    cases = [
        {"channels": [part.words for part in piece], "rank": [entry.words for entry in entries] or ["0"]}
        for piece, entries in found.rank.items()
    ]
    return Proposal(found.witness, found.clauses, cases, tuple(_rank_in_words(system, found, cases)))


def propose_own_rank(system: System, claim: Claim, model: Model) -> Proposal:
    """The rank that the routing's family supplies, if that is a whole proof. Otherwise as `propose`."""
    if rank := own_rank(system.routing):
        node, head = system.address(system.node), system.address(system.next)
        bound = bind(rank, system.network.parameters)
        terms = translated(system, bound, "the family's rank", node=node, next=head, vc=system.next_vc)
        witness = Witness(progress=terms, rank=terms)
        if claim != "minimal" and first_gap(system, witness, claim, model) is None:
            return Proposal(
                witness, account=("Every route climbs the rank of channels that the family supplies.",)
            )
    return propose(system, claim, model)


def propose_for_cut_off(system: System, claim: Claim, model: Model) -> Proposal:
    """A witness that treats the dimensions of a hypercube alike."""
    return propose(system, claim, model, for_cut_off=True)


def _rank_in_words(system: System, found: Found, cases: list[dict[str, list[str]]]) -> Iterator[str]:
    tail, head = (
        show(tuple(found.words.names[coordinate] for coordinate in end)) for end in (system.node, system.next)
    )
    if found.escapes:
        lanes = ", ".join(map(str, found.escapes))
        yield f"An escape on VC {lanes} is always offered, above those that the packet holds (Duato's condition)."
        yield f"The rank of the escape channel {tail}→{head}, compared from the left:"
    else:
        yield f"Every route climbs this rank of the channel {tail}→{head}, compared from the left:"
    width = max(len(case["rank"]) for case in cases)
    holders: dict[str, list[str]] = {}
    for case in sorted(cases, key=lambda case: int(case["rank"][0]) if case["rank"][0].isdigit() else 0):
        formula = ", ".join(case["rank"] + ["0"] * (width - len(case["rank"])))
        holders.setdefault(f"({formula})", []).append(", ".join(case["channels"]) or "any link")
    if set(found.rank) != {(direction,) for direction in found.words.directions}:
        holders.setdefault(f"({', '.join('0' * width)})", []).append("any other")
    for formula, channels in holders.items():
        yield f"  {formula:{max(map(len, holders))}}  for {'; '.join(channels)}"
