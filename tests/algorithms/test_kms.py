import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kms_oracles import class_tour, product_graph, routing_on, slide_route

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.family import Impossible
from topocert.algorithms.hypercycle.family import path, ring
from topocert.algorithms.kms import walks
from topocert.algorithms.kms.family import kms, metacube
from topocert.algorithms.kms.network import layout
from topocert.algorithms.kms.ring import construct
from topocert.verify.delivery.walk import walk
from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError, TooLarge

SMALL = [
    (k, m, s) for k in range(5) for m in range(5) for s in range(k + 1) if 0 < k + m * 2 ** (k - s) <= 8
] + [(3, 1, 0)]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@st.composite
def flows(draw, max_t=5):
    t, m, s = draw(st.integers(0, max_t)), draw(st.integers(1, 4)), draw(st.integers(0, 3))
    dice, bits = draw(st.randoms(use_true_random=True)), t + s + m * 2**t
    return (t + s, m, s), dice.getrandbits(bits), dice.getrandbits(bits)


def route(parameters, name, src, dst):
    result = walk(routing_on(*parameters, name), src, dst)
    assert result, result
    return result.facts


@pytest.mark.parametrize("parameters", SMALL)
def test_links_and_measures_are_those_of_metacube_times_hypercube(parameters):
    network, graph = kms(*parameters), product_graph(*parameters)
    links = network.links
    assert set(zip(links.tail.tolist(), links.head.tolist(), strict=True)) == set(graph.to_directed().edges)
    assert network.linked_in_bulk(links.tail, links.head).all()
    degree = graph.degree[0]
    assert kms.measures(network) == (graph.size(), degree, degree, nx.eccentricity(graph, network.size // 3))


def test_a_metacube_has_no_free_bits():
    assert np.array_equal(metacube(2, 1).links.head, kms(2, 1, 0).links.head)


@pytest.mark.parametrize("parameters", [(1, 1, 2), (2, -1, 0), (13, 1, 0), (10**12, 1, 0), (1, 10**12, 0)])
def test_impossible_parameters_are_refused(parameters):
    with pytest.raises(InputError):
        kms(*parameters)


def test_known_routes():
    trace = route((5, 3, 2), "tour", 0, 0x1FFFFFFE)
    assert trace["hops"] == 34 and trace["path"][:5] == [0, 0x20, 0x2020, 0x202020, 0x202022]
    assert class_tour(0, 6, 3) == [0, 2, 3, 1, 5, 4, 6, 7, 6]
    distances = {0x20: 1, 0x1000: 7, 0x12345678: 19, 0x1FFFFFFE: 34, 0x1FFFFFFF: 33}
    assert {dst: route((5, 3, 2), "shortest", 0, dst)["hops"] for dst in distances} == distances
    round_trip = route((3, 1, 1), "two-vc", 0, 12)
    assert (round_trip["path"], round_trip["vcs"]) == ([0, 8, 9, 11, 10, 8, 12], [0, 1, 1, 1, 1, 0])


@pytest.mark.parametrize("parameters", [(2, 1, 1), (3, 1, 1), (2, 2, 2), (3, 1, 2)])
def test_tour_is_the_recursive_definition_on_all_pairs(parameters):
    size = kms(*parameters).size
    for src, dst in itertools.product(range(min(size, 8)), range(size)):
        assert route(parameters, "tour", src, dst)["path"] == slide_route(src, dst, *parameters)


@seeded
@given(flows())
def test_tour_is_the_recursive_definition_on_large_cubes(flow):
    parameters, src, dst = flow
    assert route(parameters, "tour", src, dst)["path"] == slide_route(src, dst, *parameters)


@seeded
@given(flows(max_t=4))
def test_routes_keep_to_their_bounds(flow):
    parameters, src, dst = flow
    network = kms(*parameters)
    hops = {name: route(parameters, name, src, dst)["hops"] for name in kms.routings}
    diameter = kms.measures(network).diameter
    assert hops["shortest"] == route(parameters, "shortest", dst, src)["hops"]
    assert hops["shortest"] <= hops["tour"] <= diameter
    assert hops["shortest"] <= hops["two-vc"] <= diameter + 2 * layout(network).t


@pytest.mark.parametrize("name", kms.routings)
def test_with_no_field_every_routing_is_a_hypercube_routing(name):
    assert route((40, 0, 1), name, 5, 2**40 - 1)["hops"] == 38


@pytest.mark.parametrize("parameters", SMALL)
def test_shortest_takes_the_first_nearer_neighbour(parameters):
    graph, function = product_graph(*parameters), routing_on(*parameters, "shortest").function
    for dst in {0, len(graph) // 3, len(graph) - 1}:
        distance = nx.single_source_shortest_path_length(graph, dst)
        for node in set(graph) - {dst}:
            assert function(node=node, dst=dst) == min(n for n in graph[node] if distance[n] < distance[node])


@seeded
@given(st.integers(0, 31), st.sets(st.integers(0, 31), max_size=6))
def test_searched_walks_are_as_short_as_the_best_order(here, needed):
    def length(order):
        return sum((a ^ b).bit_count() for a, b in itertools.pairwise([here, *order, 0]))

    errand = sum(1 << member for member in needed) << 5 | here
    assert walks.walk_length(errand, 5) == min(map(length, itertools.permutations(needed)))


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="differ in 64 columns"):
        route((6, 1, 0), "shortest", 0, 2**70 - 1)
    with pytest.raises(TooLarge):
        walks.walk_length(2**70 - 1, 6)


@pytest.mark.parametrize("parameters", [(1, 1, 0), (2, 2, 1), (2, 1, 0)])
def test_only_two_vc_is_free_of_deadlock(parameters):
    verdicts = {name: check_deadlock(routing_on(*parameters, name)).verdict for name in kms.routings}
    assert verdicts == {"tour": Verdict.REFUTED, "shortest": Verdict.REFUTED, "two-vc": Verdict.HOLDS}


def test_known_cycles():
    assert construct(ring(16), kms(2, 1, 1)).images(0).tolist() == [
        0, 4, 5, 13, 12, 8, 9, 1, 3, 11, 10, 14, 15, 7, 6, 2
    ]  # fmt: skip
    assert construct(ring(64), kms(2, 1, 0)).images(0).tolist()[:16] == [
        0, 4, 6, 7, 5, 13, 15, 47, 45, 37, 39, 38, 36, 32, 34, 35
    ]  # fmt: skip


@pytest.mark.parametrize("parameters", [*SMALL, (2, 3, 0), (4, 1, 1)])
def test_the_cycle_is_hamiltonian(parameters):
    host = kms(*parameters)
    cycle = construct(ring(host.size), host).images(0)
    assert sorted(cycle.tolist()) == list(range(host.size))
    assert host.linked_in_bulk(cycle, np.roll(cycle, 1)).all()


@pytest.mark.parametrize("parameters", [(2, 1, 1), (3, 1, 2), (2, 2, 2), (4, 0, 1)])
def test_shorter_rings_and_paths_fill_the_host(parameters):
    host, graph = kms(*parameters), product_graph(*parameters)
    for guest in [*map(ring, range(2, host.size, 2)), *map(path, range(1, host.size))]:
        made = construct(guest, host)
        copies = [[made.place(copy, node) for node in range(guest.size)] for copy in range(made.copies)]
        assert len({*itertools.chain(*copies)} & {*graph}) == host.size // guest.size * guest.size
        ends = list(zip(guest.links.tail, guest.links.head, strict=True))
        assert all(graph.has_edge(copy[a], copy[b]) for copy in copies for a, b in ends)


@seeded
@given(flows())
def test_consecutive_positions_are_linked_on_large_cubes(flow):
    parameters, position, _ = flow
    host = kms(*parameters)
    place = construct(ring(host.size), host).place
    assert host.linked(place(0, position), place(0, (position + 1) % host.size))


def test_rings_that_do_not_fit():
    assert isinstance(construct(ring(7), kms(2, 1, 1)), Impossible)
    assert isinstance(construct(ring(18), kms(2, 1, 1)), Impossible)
    assert construct(ring(6), metacube(2, 1)) is None
