from functools import partial
from itertools import accumulate, product

import networkx as nx
import numpy as np
import pytest
from cube_oracles import assert_embeds, assert_first_shortest, graph_of, recursive_crossed_cube
from hypothesis import given, settings
from hypothesis import strategies as st

from topocert.algorithms.crossed_cube import tori
from topocert.algorithms.crossed_cube.family import crossed_cube
from topocert.algorithms.crossed_cube.network import distance, neighbour, shortest
from topocert.algorithms.family import Construction, Impossible
from topocert.algorithms.hypercycle.family import hypercube, hypercycle, mesh, path, ring, torus
from topocert.verify.hop import replace
from topocert.verify.runtime.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


@pytest.mark.parametrize("n", range(1, 10))
def test_the_formula_gives_the_recursive_definition(n):
    network, expected = crossed_cube(n), recursive_crossed_cube(n)
    assert nx.utils.edges_equal(graph_of(network).edges, expected.edges)
    listed = set(zip(network.links.tail.tolist(), network.links.head.tolist(), strict=True))
    assert listed == set(expected.to_directed().edges)


@pytest.mark.parametrize("n", range(1, 7))
def test_routing_and_measures_match_networkx(n):
    graph = recursive_crossed_cube(n)
    assert_first_shortest(graph, partial(shortest, n=n))
    assert crossed_cube.measures(crossed_cube(n)) == (graph.number_of_edges(), n, n, nx.diameter(graph))


@seeded
@given(st.data(), st.integers(1, 80))
def test_long_words_arrive_within_the_diameter(data, n):
    node, dst = (data.draw(st.integers(0, 2**n - 1)) for _ in range(2))
    hops = distance(node, dst, n)
    assert hops <= n // 2 + 1
    for _ in range(hops):
        node, previous = shortest(node, dst, n), node
        assert crossed_cube(n).linked(previous, node)
    assert node == dst


def test_bulk_links_on_the_widest_array_words():
    network, tail = crossed_cube(60), np.random.default_rng(1).integers(0, 2**60, 60)
    head = np.array([neighbour(node, port, 60) for port, node in enumerate(tail.tolist())])
    assert network.linked_in_bulk(tail, head).all()
    assert not network.linked_in_bulk(tail[3:], head[3:] ^ 2).any()


def test_impossible_sizes_are_refused():
    with pytest.raises(InputError, match="at least 1"):
        crossed_cube(0)
    with pytest.raises(InputError, match="1,000 bits"):
        crossed_cube.routings["shortest"].prepare(crossed_cube(1000))


@pytest.mark.parametrize(
    ("guest", "n", "copy", "expected"),
    [
        (ring(8), 3, 0, "0 1 3 2 6 7 5 4"),
        (torus((8, 2)), 4, 0, "0 2 1 3 7 5 6 4 14 12 15 13 9 11 8 10"),
        (mesh((4, 4)), 5, 1, "1 3 9 11 7 5 15 13 29 31 21 23 27 25 19 17"),
        (torus((4, 4)), 7, 5, "17 19 25 27 51 49 59 57 81 83 89 91 115 113 123 121"),
        (
            torus((8, 4)),
            6,
            1,
            "1 3 9 11 7 5 15 13 29 31 21 23 27 25 19 17 57 59 49 51 63 61 55 53 37 39 45 47 35 33 43 41",
        ),
    ],
)
def test_known_copies(guest, n, copy, expected):
    assert tori.construct(guest, crossed_cube(n)).images(copy).tolist() == list(map(int, expected.split()))


def test_known_single_nodes():
    assert tori.construct(torus((128, 8, 4)), crossed_cube(16)).place(11, (100, 5, 3)) == 44269
    large = tori.construct(torus((2**20, 1024, 1024)), crossed_cube(64))
    assert large.place(0xABCDEF, (123456, 789, 1000)) == 0x11360ACFDA5B5677
    assert (large.copies, large.images) == (2**24, None)


def small_guests(n):
    for bits in (bits for k in (1, 2, 3) for bits in product(range(n + 1), repeat=k) if sum(bits) <= n):
        yield from (family(tuple(1 << b for b in bits)) for family in (torus, mesh))
    for b in range(n + 1):
        yield from (ring(1 << b), path(1 << b), hypercube(b))


@pytest.mark.parametrize("n", range(1, 8))
def test_copies_fill_the_cube(n):
    host, graph = crossed_cube(n), recursive_crossed_cube(n)
    for guest in small_guests(n):
        found = tori.construct(guest, host)
        if not isinstance(found, Impossible):
            assert found.copies * guest.size == host.size
            assert_embeds(guest, host, graph, found)


@pytest.mark.parametrize("n", range(1, 5))
def test_exactly_the_subgraphs_are_constructed(n):
    for guest in small_guests(n):
        matcher = nx.isomorphism.GraphMatcher(recursive_crossed_cube(n), graph_of(guest))
        assert matcher.subgraph_is_monomorphic() == isinstance(
            tori.construct(guest, crossed_cube(n)), Construction
        )


def test_an_impossible_shape_has_a_reason_and_its_assumption():
    assert "multiply to 2^3" in tori.construct(torus((8, 8)), crossed_cube(6)).reason
    folded = tori.construct(torus((4, 4)), crossed_cube(5))
    assert "hypercube of 4 dimensions" in folded.reason
    assert folded.assumptions == (tori.COUNTING_ARGUMENT,)
    assert tori.construct(ring(128), crossed_cube(6)).assumptions == ()


def test_other_guests_are_left_alone():
    host = crossed_cube(8)
    for guest in (torus((5, 5)), ring(12), hypercycle((8, 4), (2, 1)), crossed_cube(3)):
        assert tori.construct(guest, host) is None
    assert tori.construct(hypercycle((8, 4), (1, 1)), host).copies == 8


@seeded
@given(st.data(), st.lists(st.integers(1, 40), min_size=1, max_size=6), st.integers(0, 3))
def test_links_of_wide_meshes_land_on_links(data, bits, slack):
    guest = mesh(tuple(1 << b for b in bits))
    host = crossed_cube(max(2 * sum(bits) - max(bits) - 1 + slack, sum(bits)))
    found = tori.construct(guest, host)
    copy = data.draw(st.integers(0, found.copies - 1))
    node = guest.address(data.draw(st.integers(0, guest.size - 1)))
    for axis, b in enumerate(bits):
        # A carry through many bits is the hard step, and a random node seldom has one.
        before = (node[axis] | ((1 << data.draw(st.integers(0, b))) - 1)) % ((1 << b) - 1)
        ends = (found.place(copy, replace(node, axis, x)) for x in (before, before + 1))
        assert host.linked(*ends)


@seeded
@given(st.sets(st.integers(0, 11), min_size=1, max_size=8).map(sorted), st.integers(0, 4095))
def test_halving_traces_the_skeleton_for_any_labels(labels, start):
    walked = accumulate(tori.skeleton(labels), partial(neighbour, n=12), initial=start)
    assert tori.along_axis(np.array([start]), tuple(labels), 12).tolist() == list(walked)
