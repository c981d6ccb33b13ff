import pytest

from topocert.algorithms.hypercycle import routing as hypercycle_routing
from topocert.algorithms.hypercycle.circuit_simulation import Estimate
from topocert.proofs.claim import claims_in
from topocert.proofs.hypercycle import claims as hypercycles
from topocert.proofs.hypercycle import claims_simulated as hypercycles_simulated
from topocert.verify.result import Verdict
from topocert.verify.runtime.limits import time_limit

CLAIMS = {
    c.name.partition("/")[2]: c for module in (hypercycles, hypercycles_simulated) for c in claims_in(module)
}


def always_up(x, m, rho, tie):
    return True


def test_the_papers_bound_holds_for_every_reach():
    found = CLAIMS["m-equals-4-rho"].decide()
    assert found and found.method == "smt" and "all ρ" in found.scope


def test_the_papers_bound_needs_our_tie_break(monkeypatch):
    monkeypatch.setattr(hypercycle_routing, "tie_goes_up", always_up)
    assert not CLAIMS["m-equals-4-rho"].decide()


@pytest.mark.parametrize("name", ["any-tie-break", "backtrack-at-random"])
def test_an_unstated_choice_is_a_remark(name):
    found = CLAIMS[name].decide()
    assert found.verdict is Verdict.UNKNOWN and found.counterexample["kind"] == "deadlock"
    assert (found.facts["audit"]["flaw"], found.facts["audit"]["status"]) == ("unstated choice", "remark")


def test_a_search_that_runs_out_of_time_refutes_nothing():
    assert CLAIMS["finite-persistence"].decide()
    with time_limit(1e-9):
        found = CLAIMS["finite-persistence"].decide()
    assert (found.verdict, found.facts["audit"]["status"]) == (Verdict.UNKNOWN, "undecided")


def test_a_simulated_claim_is_never_decided():
    found = CLAIMS["light-load"].decide()
    assert (found.verdict, found.method) == (Verdict.UNKNOWN, "statistical")
    assert found.reason.startswith("Supported")


@pytest.mark.parametrize("mean, word", [(2, "Supported"), (1.1, "Inconclusive"), (0.5, "Not supported")])
def test_support_needs_the_intervals_apart(mean, word):
    compared = hypercycles_simulated._compare("it", {"a": Estimate(1, 0.1)}, {"b": Estimate(mean, 0.1)})
    assert compared.startswith(word)
