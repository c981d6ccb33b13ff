import math
from functools import partial

import networkx as nx
import numpy as np
import pytest
from cube_oracles import assert_embeds, assert_first_shortest, drawn_hex_cell, graph_of
from hypothesis import given, settings
from hypothesis import strategies as st

from topocert.algorithms.family import Impossible
from topocert.algorithms.hex_cell.array import array_index, array_node, construct, why_not_dilation_one
from topocert.algorithms.hex_cell.family import hex_cell
from topocert.algorithms.hex_cell.network import SPOKE, distance, neighbour, point, shortest
from topocert.algorithms.hypercycle.family import mesh, path, ring
from topocert.verify.runtime.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def in_plane(node):
    a, b, c = point(node)
    return round((b - c) * math.sqrt(3) / 2, 4), round((2 * a - b - c) / 2, 4)


@pytest.mark.parametrize("d", [1, 2, 3, 4, 9])
def test_the_formula_gives_the_drawn_hexagons(d):
    network, drawn = hex_cell(d), drawn_hex_cell(d)
    assert {in_plane(node): node[0] for node in network.addresses} == dict(drawn.nodes(data="level"))
    assert nx.utils.edges_equal(nx.relabel_nodes(graph_of(network), in_plane).edges, drawn.edges)
    listed = zip(
        map(network.address, network.links.tail), map(network.address, network.links.head), strict=True
    )
    assert set(listed) == set(graph_of(network).to_directed().edges)


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_routing_and_measures_match_networkx(d):
    graph = graph_of(hex_cell(d))
    assert_first_shortest(graph, partial(shortest, d=d))
    degrees = [degree for _, degree in graph.degree]
    expected = graph.number_of_edges(), min(degrees), max(degrees), nx.diameter(graph)
    assert hex_cell.measures(hex_cell(d)) == expected


def test_known_values():
    assert [point(node) for node in [(1, 1), (1, 4), (2, 1), (3, 1)]] == [
        (1, 0, 1),
        (0, 1, 0),
        (2, -1, 1),
        (3, -2, 1),
    ]
    assert [neighbour((1, y), SPOKE, 2) for y in range(1, 7)] == [(2, y) for y in (18, 3, 6, 9, 12, 15)]
    assert array_node(3_000_000, 1000) == (708, 7585)
    assert distance((3, 1), (3, 16)) == 11


def test_only_nodes_are_members():
    assert [node in hex_cell(2) for node in [(2, 18), (2, 19), (1, 7), (3, 1), (1, 0), 5]] == [True] + [
        False
    ] * 5
    with pytest.raises(InputError, match="at least 1"):
        hex_cell(0)


@seeded
@given(st.integers(1, 438_000_000), st.integers(-7, 5))
def test_arrays_and_numbers_agree_where_levels_meet(level, nudge):
    network, number = hex_cell(438_000_001), max(6 * level * level + nudge, 0)
    in_bulk = network.numbering.address(np.array([number]))
    assert tuple(int(column[0]) for column in in_bulk) == network.address(number)
    assert network.number(network.address(number)) == number


@seeded
@given(st.data(), st.integers(2, 10**30))
def test_the_array_is_a_path_at_any_depth(data, d):
    index = max(6 * d * d - 6 * data.draw(st.integers(1, d)) ** 2 + data.draw(st.integers(-2, 2)), 0)
    assert array_index(array_node(index, d), d) == index
    assert hex_cell(d).linked(array_node(index, d), array_node(index + 1, d))


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("family", [path, ring])
def test_every_length_that_fits_is_placed(d, family):
    host = hex_cell(d)
    for n in range(1, host.size + 1):
        found = construct(family(n), host)
        assert found.dilation == (1 if family is path or n in (1, 2, *range(6, 12 * d, 12)) else 2)
        assert_embeds(family(n), host, graph_of(host), found)
    assert isinstance(construct(family(host.size + 1), host), Impossible)


def test_no_ring_that_exists_is_ruled_out():
    lengths = {len(cycle) for cycle in nx.simple_cycles(drawn_hex_cell(2))}
    ruled_out = {n for n in range(1, 25) if why_not_dilation_one(ring(n), hex_cell(2))}
    assert ruled_out == {*range(3, 25, 2), 24}
    assert not ruled_out & lengths
    assert why_not_dilation_one(ring(6), hex_cell(1)) is None


def test_other_guests_are_left_alone():
    assert construct(mesh((2, 3)), hex_cell(3)) is None
