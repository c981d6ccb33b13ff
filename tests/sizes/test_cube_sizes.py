"""Ranges of hypercubes, through the commands."""

import cube_routings
import pytest
from cube_routings import lowest

import topocert
from topocert import Hop
from topocert.algorithms.ranking.proposal import propose_for_cut_off
from topocert.algorithms.ranking.search import Stuck
from topocert.names import load_network, load_routing
from topocert.verify.model import Model
from topocert.verify.symbolic.witnessed import prove_on_large_cube

CUBES = "hypercube:{n}"


@pytest.mark.parametrize("routing", ["e-cube", "duato", cube_routings.highest, cube_routings.p_cube])
def test_an_ordinary_routing_holds_for_every_dimension(routing):
    result = topocert.deadlock(CUBES, routing, for_="n=1..")
    assert result and result.scope == "all sizes with n ≥ 1"
    assert any("written argument" in assumption for assumption in result.assumptions)


def test_a_range_may_start_or_end_past_64():
    assert topocert.paths(CUBES, lowest, for_="n=1000..", minimal=True)
    assert topocert.deadlock("hypercube:{2**k}", lowest, for_="k=0..", half_duplex=True)
    assert topocert.paths(CUBES, lowest, for_="n=0..300").facts["sizes"] == 300


def test_a_proof_that_ends_at_64_dimensions_holds_only_for_a_range_that_does():
    def route(node, dst, n):
        return node if n * n == 90_000 else lowest(node, dst)

    result = topocert.paths(CUBES, route, for_="n=1..")
    assert result.verdict == "unknown" and "--for n=1..64" in str(result)
    assert f"test_cube_sizes.py, line {route.__code__.co_firstlineno + 1}" in result.reason
    closed = topocert.paths(CUBES, route, for_="n=1..64")
    assert closed and [each.parameters["n"] for each in closed.results] == list(range(1, 65))
    assert topocert.paths(CUBES, route, for_="n=2,300", jobs=1).counterexample["parameters"] == {"n": 300}


@pytest.mark.parametrize(
    ("routing", "n"),
    [
        (lambda node, dst: lowest(node, node ^ (node ^ dst) & 2**64 - 1), 65),
        (lambda node, dst, n: node if n == 100 else lowest(node, dst), 100),
    ],
)
def test_a_failure_past_64_dimensions_is_found(routing, n):
    assert topocert.paths(CUBES, routing, for_="n=1..").counterexample["parameters"] == {"n": n}


def test_a_wrong_routing_that_treats_dimensions_alike_is_refuted():
    def route(node, dst):
        return Hop(lowest(node, dst) if node < dst else cube_routings.highest(node, dst))

    assert topocert.deadlock(CUBES, route, for_="n=1..", half_duplex=True, jobs=1).verdict == "refuted"


def test_a_failure_that_needs_many_dimensions_is_within_the_cut_off():
    def route(node, dst, n):
        return None if n - 12 > 0 else lowest(node, dst)

    with pytest.raises(Stuck):
        prove_on_large_cube(
            load_routing(load_network("hypercube:2"), route), "paths", Model(), propose_for_cut_off
        )


@pytest.mark.parametrize("network", ["hypercube:{5-k}", "hypercube:{0*k}", "mesh:{12-k}x2"])
def test_a_range_that_runs_out_of_networks_is_bad_input(network):
    with pytest.raises(topocert.InputError):
        topocert.paths(network, for_="k=9..", jobs=1)


@pytest.mark.parametrize("network", ["hypercube:{100-k}", "mesh:{100-k}x2"])
def test_a_range_that_runs_out_late_holds_only_where_there_is_a_network(network):
    result = topocert.paths(network, for_="k=1..")
    assert result and result.claim.endswith("all sizes with k ≥ 1 where the network exists")


def test_one_cube_with_more_ports_than_the_solver_takes_is_proved():
    assert topocert.paths("hypercube:1000", cube_routings.highest, minimal=True).facts["max_hops"] == 1000
