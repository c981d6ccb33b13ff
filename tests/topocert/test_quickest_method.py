"""The default takes the quickest way to a verdict, keeps an answer that it has, and refuses a hopeless job at once."""

import pytest

from topocert import deadlock, info, paths, repair, simulate
from topocert.algorithms.deadlock import sampling, stages
from topocert.algorithms.hypercycle.family import torus
from topocert.names import load_network, load_routing
from topocert.questions import by_proof
from topocert.questions import routing as questions
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.model import Model
from topocert.verify.result import Verdict
from topocert.verify.runtime import limits
from topocert.verify.runtime.errors import TooLarge
from topocert.verify.traffic import AllPairs


@pytest.mark.parametrize("network", ["torus:100x100", "torus:32x32x32", "ring:100000", "crossed-cube:13"])
def test_a_large_deadlock_is_found_without_enumeration(network, monkeypatch):
    monkeypatch.delattr(questions, "enumerated")
    found = deadlock(network)
    assert found.verdict is Verdict.REFUTED and found.scope == "this instance"
    assert found.counterexample["smallest"] is False and "channels" not in found.facts
    assert any("may exist" in line for line in found.details)


def test_an_adaptive_routing_is_proved_on_a_network_where_a_plain_one_is_enumerated(monkeypatch):
    monkeypatch.setattr(questions, "START_UP_SECONDS", 60)
    assert deadlock("mesh:30x30", "duato").method == "smt"
    assert deadlock("mesh:30x30").method == "exhaustive"


def test_a_small_network_keeps_its_counts_and_its_shortest_cycle():
    found = deadlock("crossed-cube:5")
    assert found.method == "exhaustive" and found.facts["channels"] == 160
    assert found.counterexample["smallest"]


def test_a_sample_refutes_or_says_nothing():
    traffic = AllPairs(network := torus((25, 25)))
    (sample,) = sampling.to_scattered_nodes(traffic)
    safe, unsafe = (load_routing(network, name) for name in ("dateline", "e-cube"))
    assert sampling.refuted_by_sample(safe, traffic, sample, Model()) is None
    assert sampling.refuted_by_sample(unsafe, traffic, sample, Model()).verdict is Verdict.REFUTED


def test_a_sample_has_only_flows_of_the_traffic():
    traffic = AllPairs(network := load_network("mesh:20x20"), AllPairs(network).destinations[1::3])
    samples = [*sampling.among_close_nodes(traffic), *sampling.to_scattered_nodes(traffic)]
    assert len(samples) == 3
    assert all({*flows.source, *flows.dst} <= {*traffic.endpoints} for flows in samples)


def test_a_sample_from_other_traffic_refutes_nothing():
    network = torus((25, 25))
    (sample,) = sampling.to_scattered_nodes(everyone := AllPairs(network))
    few = AllPairs(network, everyone.destinations[:2])
    with pytest.raises(ReplayFailed):
        sampling.refuted_by_sample(load_routing(network, "e-cube"), few, sample, Model())


def test_a_slow_proof_gives_way_to_enumeration(monkeypatch):
    def endless(*question):
        while True:
            limits.check_time()

    monkeypatch.setattr(by_proof, "by_family", endless)
    monkeypatch.setattr(questions, "QUICK_PAIRS_OF_ANY_ROUTING", 1)
    monkeypatch.setattr(questions, "QUICK_PAIRS", 1)
    monkeypatch.setattr(questions, "START_UP_SECONDS", 0.01)
    found = deadlock("mesh:4x4", timeout=60)
    assert found and found.method == "exhaustive"


def test_a_deadlock_is_replayed_though_time_has_run_out(monkeypatch):
    fill = stages.fill

    def slowly(*arguments):
        found = fill(*arguments)
        limits._deadline.set(0)
        return found

    monkeypatch.setattr(stages, "fill", slowly)
    assert deadlock("ring:5", timeout=60).verdict is Verdict.REFUTED


@pytest.fixture
def time_for_one_block(monkeypatch):
    each = Exploration.each

    def cut_short(*arguments):
        yield next(each(*arguments))
        limits._deadline.set(0)
        limits.check_time()

    monkeypatch.setattr(Exploration, "each", cut_short)


@pytest.mark.parametrize("command", [paths, deadlock])
def test_a_lost_packet_is_reported_though_time_runs_out(command, time_for_one_block):
    found = command("ring:5", routing=lambda node, dst: dst, timeout=60)
    assert found.verdict is Verdict.REFUTED and not found.failure.smallest


def test_a_detour_is_reported_though_time_runs_out(time_for_one_block):
    found = paths("ring:5", routing=lambda node, dst: (node + 1) % 5, minimal=True, timeout=60)
    assert found.verdict is Verdict.REFUTED and not found.failure.smallest and "max_hops" not in found.facts
    assert found.counterexample["cause"] == "detour"


def test_paths_that_were_not_all_followed_do_not_hold(time_for_one_block):
    found = paths("ring:5", routing=lambda node, dst: (node + 1) % 5, timeout=60)
    assert found.verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("command", "network"), [(simulate, "hypercube:20"), (simulate, "hypercube:16"), (repair, "torus:70x70")]
)
def test_a_hopeless_job_is_refused(command, network):
    with pytest.raises(TooLarge):
        command(network, timeout=20)


def test_a_large_mesh_is_bisected():
    assert info("mesh:16x16", bisection=True).facts["bisection_width"] == 16
