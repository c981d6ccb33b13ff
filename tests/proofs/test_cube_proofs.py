"""The theorems on the crossed cube and the hex-cell. `topocert prove` runs them all; here they must bite."""

import inspect
from dataclasses import replace
from functools import partial

import pytest

from topocert.algorithms import families
from topocert.algorithms.crossed_cube import network as cube
from topocert.algorithms.crossed_cube import tori
from topocert.algorithms.hex_cell import array
from topocert.algorithms.hex_cell import network as cell
from topocert.algorithms.hypercycle.family import hypercube, path, ring, torus
from topocert.proofs.crossed_cube import certifier as crossed_cube_certifier
from topocert.proofs.crossed_cube import layout as crossed_cube_layout
from topocert.proofs.crossed_cube import network as crossed_cube
from topocert.proofs.crossed_cube import tori as crossed_cube_tori
from topocert.proofs.hex_cell import array as hex_cell_array
from topocert.proofs.hex_cell import certifier as hex_cell_certifier
from topocert.proofs.hex_cell import network as hex_cell
from topocert.proofs.library import theorems_in
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.runtime.limits import time_limit
from topocert.verify.theorems.prover import Prover


@pytest.fixture
def mistype(monkeypatch, tmp_path):
    """Change a function in place, so that every module that imported it sees the change."""

    def change(function, old, new):
        source = inspect.getsource(function)
        assert old in source
        file = tmp_path / "mistyped.py"
        file.write_text(source.replace(old, new), encoding="utf-8")
        names = dict(function.__globals__)
        exec(compile(file.read_text(encoding="utf-8"), file, "exec"), names)
        monkeypatch.setattr(function, "__code__", names[function.__name__].__code__)

    return change


def test_every_hex_cell_theorem_holds():
    prover = Prover()
    for theorem in [*theorems_in(hex_cell), *theorems_in(hex_cell_array)]:
        assert prover.prove(theorem), theorem.name


@pytest.mark.parametrize(
    ("theorem", "function", "old", "new"),
    [
        (hex_cell.links_are_lattice_edges, cell.neighbour, "2 * side + 1", "2 * side"),
        (hex_cell.lattice_edges_are_links, cell.neighbour, "level < d", "level + 1 < d"),
        (hex_cell.nodes_are_distinct_points, cell.point, "turn < side", "turn + 1 < side"),
        (hex_cell.routing_is_shortest, cell.shortest, "step < best", "step > best"),
        (hex_cell.diameter_is_the_greatest_distance, cell.diameter, "4 * d - 1", "4 * d"),
        (hex_cell_array.array_is_one_to_one, array.array_node, "size(d) - 1 - index", "size(d) - index"),
        (hex_cell_array.array_is_a_path, cell.side_and_offset, "position - 2", "position - 1"),
        (hex_cell_array.folding_stretches_to_two, array.fold, "2 * node < n", "2 * node <= n"),
        (crossed_cube.links_are_as_defined, cube.neighbour, "(bit - 1)", "0"),
        (crossed_cube.links_are_two_way, cube.neighbour, "node ^ bit", "(node | bit)"),
        (crossed_cube.no_hop_gains_two, cube.hops_with_pair, "pair & hops & 1", "0"),
        (crossed_cube.diameter_is_the_greatest_distance, cube.diameter, "n // 2", "(n + 1) // 2"),
        (crossed_cube_layout.a_flip_is_a_hop, tori.twisted, " ^ ((flips >> 1) & overlap)", ""),
        (crossed_cube_layout.long_bits_have_labels, tori.overlap_bit, "(1 << 2 * r) >> 1", "0"),
        (crossed_cube_layout.long_bits_have_labels, tori.fits, " and not (wraps and s == 2)", ""),
        (crossed_cube_layout.copies_start_on_free_bits, tori.origin, "high << 2 * r", "high << r"),
        (crossed_cube_tori.an_axis_adds_its_difference, tori.with_axis, "gray(x)", "x"),
        (crossed_cube_tori.hypercubes_embed, tori.place_cube, "node & 1", "0"),
    ],
)
def test_a_broken_algorithm_is_refuted(mistype, theorem, function, old, new):
    mistype(function, old, new)
    assert Prover(shrink=False).attempt(theorem).result.verdict == "refuted"


def test_paths_and_rings_are_certified_at_any_depth():
    host = families.hex_cell(10**6)
    for guest, measure in [(path(host.size), 1), (path(1000), 1), (ring(host.size), 2), (ring(18), 1)]:
        result = hex_cell_certifier.certify_embedding(guest, host, array.construct(guest, host))
        assert result
        assert result.facts["dilation"] == result.facts["congestion"] == measure


def test_wrong_lines_are_not_certified():
    guest, host = ring(54), families.hex_cell(3)
    found = array.construct(guest, host)
    for wrong in (
        replace(found, dilation=1),
        replace(found, copies=2),
        replace(found, place=partial(array.place_path, n=54, d=3), dilation=1),
        replace(found, place=partial(array.place_ring, n=54, d=4)),
    ):
        with time_limit(20):
            assert hex_cell_certifier.certify_embedding(guest, host, wrong) is None


def test_tori_are_certified_and_wrong_ones_are_not():
    guest, host = torus((2**12, 8, 4)), families.crossed_cube(70)
    assert (
        crossed_cube_certifier.certify_embedding(guest, host, tori.construct(guest, host)).facts["copies"]
        == 2**53
    )
    guest, host = torus((8, 4)), families.crossed_cube(6)
    found = tori.construct(guest, host)
    assert crossed_cube_certifier.certify_embedding(guest, host, replace(found, copies=3)) is None
    assert crossed_cube_certifier.certify_embedding(guest, hypercube(6), found) is None


def stay(node, dst):
    return node


def test_only_the_real_routing_is_certified():
    network = families.hex_cell(10**9)
    routing = FunctionRouting(network, cell.shortest, "shortest")
    assert hex_cell_certifier.certify_routing(routing, "minimal").facts["max_hops"] == 4 * 10**9 - 1
    assert hex_cell_certifier.certify_routing(routing, "deadlock") is None
    assert (
        hex_cell_certifier.certify_routing(FunctionRouting(families.hex_cell(2), stay, "stay"), "paths")
        is None
    )
    assert (
        crossed_cube_certifier.certify_routing(
            FunctionRouting(families.crossed_cube(3), stay, "stay"), "paths"
        )
        is None
    )
    too_wide = FunctionRouting(families.crossed_cube(65), cube.shortest, "shortest")
    assert crossed_cube_certifier.certify_routing(too_wide, "paths") is None
