import itertools

import networkx as nx
import pytest

import topocert
from topocert.algorithms.embedding import gray_codes
from topocert.algorithms.embedding.constructions import construct, placement
from topocert.algorithms.family import Construction, Impossible
from topocert.names import load_network
from topocert.verify.embedding.measure import check_embedding


def measured(guest, host):
    guest, host = load_network(guest), load_network(host)
    found = construct(guest, host)
    assert isinstance(found, Construction)
    placed = placement(guest, host, found)
    last = [host.number(found.place(found.copies - 1, node)) for node in guest.addresses]
    assert last == placed.images[-1].tolist()
    result = check_embedding(placed, found.dilation)
    assert result and (result.facts["dilation"] == found.dilation or guest.size == 1)
    return found.dilation, found.copies


@pytest.mark.parametrize(
    "shape", ["2x2", "2x7", "7x2", "3x3", "5x7", "6x5", "1x4x3", "3x3x3", "3x2x2", "3x1x5"]
)
def test_every_path_and_even_ring_lies_on_the_links_of_a_mesh(shape):
    size = load_network(f"mesh:{shape}").size
    for n in range(1, size + 1):
        assert measured(f"path:{n}", f"mesh:{shape}") == (1, size // n)
        assert measured(f"ring:{n}", f"mesh:{shape}")[0] == (2 if n % 2 and n > 1 else 1)


@pytest.mark.parametrize(
    ("guest", "host", "dilation", "copies"),
    [
        ("mesh:3x5", "hypercube:6", 1, 2),
        ("torus:6x10", "hypercube:7", 1, 1),
        ("torus:5x2x1", "hypercube:5", 2, 2),
        ("ring:6", "hypercube:5", 1, 5),
        ("ring:7", "hypercube:4", 2, 2),
        ("path:3", "hypercube:4", 1, 5),
        ("hypercube:3", "hypercube:5", 1, 4),
        ("hypercube:0", "hypercube:0", 1, 1),
        ("hypercube:3", "mesh:2x4x3", 1, 2),
        ("mesh:3x2", "torus:4x7", 1, 3),
        ("torus:5x3", "torus:3x5", 1, 1),
        ("torus:4x4", "mesh:4x4", 2, 1),
        ("ring:9", "ring:9", 1, 1),
        ("ring:5", "path:11", 2, 2),
    ],
)
def test_grids(guest, host, dilation, copies):
    assert measured(guest, host) == (dilation, copies)


def test_a_mesh_fits_a_hypercube_exactly_when_its_sides_have_bits_enough():
    for a, b in itertools.combinations_with_replacement(range(2, 6), 2):
        found = construct(load_network(f"mesh:{a}x{b}"), load_network("hypercube:4"))
        searched = topocert.embed(nx.grid_2d_graph(a, b), "hypercube:4")
        assert searched.verdict == ("refuted" if isinstance(found, Impossible) else "holds")


def test_the_solver_proves_a_huge_gray_code_and_not_a_broken_one(monkeypatch):
    result = topocert.embed("torus:1000x3000x6", "hypercube:30", copies="all")
    assert result and (result.method, result.facts["copies"]) == ("smt", 32)
    monkeypatch.setattr(gray_codes, "gray", lambda x: x)
    assert topocert.embed("torus:1000x3000x6", "hypercube:30", method="smt").verdict == "unknown"
