"""A user's formula is what it computes, whatever it is called."""

import random

import pytest

import topocert
from topocert import InputError, Verdict
from topocert.proofs.theorem import assume
from topocert.verify.network import FormulaNetwork, integers


def folded_neighbour(node, port, n):
    return node ^ (1 << port if port < n else (1 << n) - 1)


def e_cube(node, dst):
    differing = node ^ dst
    return node ^ (differing & -differing)


def folded(name, n):
    return FormulaNetwork(name, {"n": n}, integers(1 << n), folded_neighbour, ports=n + 1)


@pytest.mark.parametrize("name", ["hypercube:{}-folded", "hypercube:{}", "folded-cube:{}"])
def test_a_name_brings_no_theorem_of_a_family(name):
    assert topocert.embed("ring:5", folded(name.format(4), 4))
    large = topocert.paths(folded(name.format(24), 24), e_cube, minimal=True, method="smt", timeout=3)
    assert large.verdict is not Verdict.HOLDS


def test_a_certificate_on_a_formula_is_valid(tmp_path):
    assert topocert.deadlock(folded("folded-cube:3", 3), e_cube, certificate=tmp_path / "c.json")
    assert topocert.check(tmp_path / "c.json")


def forwards(node, port, n):
    return (node + 1) % n


def off_the_end(node, port):
    return node + 1 - 2 * port


def lopsided_far_out(node, port, n):
    return node if (node, port) == (10**9, 1) else (node + 1 - 2 * port) % n


def assumes_its_ends_away(node, port, n):
    assume(0 < node < n - 1 or port == (node != 0))
    return node + 1 - 2 * port


@pytest.mark.parametrize(
    ("size", "neighbour", "ports", "complaint"),
    [
        (6, forwards, 1, "port 0 of node 0 leads to 1, but no port leads back"),
        (6, off_the_end, 2, "port 1 of node 0 leads to -1, which is outside"),
        (2**40, off_the_end, 2, "which is outside"),
        (2**40, assumes_its_ends_away, 2, "raised Rejected"),
        (2**40, lopsided_far_out, 2, "port 0 of node 999999999 leads to 1000000000, but no port"),
    ],
)
def test_links_that_do_not_come_back_are_refused(size, neighbour, ports, complaint):
    network = FormulaNetwork("mine", {"n": size}, integers(size), neighbour, ports)
    with pytest.raises(InputError, match=complaint):
        topocert.route(network, 0, 1, lambda node: node + 1)


def saved(folder, source):
    (folder / "nets.py").write_text("import networkx as nx\n" + source)
    return str(folder / "nets.py")


def test_the_claim_names_what_the_builder_read(tmp_path):
    file = saved(tmp_path, "EXTRA = 0\ndef ring(n=3): return nx.cycle_graph(n + EXTRA)")
    assert ":ring (with n=3, EXTRA = 0)" in topocert.deadlock(f"{file}:ring").claim
    assert ":ring:n=2 (with EXTRA = 0)" in topocert.deadlock(f"{file}:ring:n=2").claim


def test_a_random_graph_is_identified(tmp_path):
    file = saved(tmp_path, "def net(seed=None): return nx.random_labeled_tree(30, seed=seed)\nG = net()")
    seeded, unseeded = ([topocert.paths(f"{file}:net{seed}") for _ in "12"] for seed in (":seed=1", ""))
    assert seeded[0] and seeded[0].claim == seeded[1].claim
    assert unseeded[0].claim != unseeded[1].claim
    assert topocert.paths(f"{file}:G").read != topocert.paths(f"{file}:G").read


def test_a_formula_is_checked_with_its_data_of_the_moment():
    failed = set()

    def neighbour(node, port):
        head = (node + 1 - 2 * port) % 6
        return node if {node, head} == failed else head

    network = FormulaNetwork("mine", {}, integers(6), neighbour, 2)
    failed.update((0, 5))
    assert (line := topocert.deadlock(network)) and "mine (with failed = {0, 5})" in line.claim
    failed.clear()
    assert topocert.deadlock(network).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("neighbour", "complaint"),
    [
        (lambda node: random.choice([node]), "random"),
        (lambda node: 1 if node == 0 else 0, "on_arrays=True, raised ValueError"),
        (lambda node: 1 - node if isinstance(node, int) else node, "other nodes than it does one at a time"),
    ],
)
def test_a_formula_that_is_random_or_wrong_on_arrays_is_refused(neighbour, complaint):
    network = FormulaNetwork("mine", {}, integers(2), lambda node, port: neighbour(node), 1, on_arrays=True)
    with pytest.raises(InputError, match=complaint):
        topocert.deadlock(network)


@pytest.mark.parametrize("home", ["nets.py", "other.py"])
def test_a_routing_sees_the_graph_of_the_question(tmp_path, home):
    route = "def route(node, dst): return nx.shortest_path(G, node, dst)[1]"
    file = saved(tmp_path, f"G = nx.random_labeled_tree(20)\n{route}")
    (tmp_path / "other.py").write_text(f"from nets import G, nx\n{route}")
    assert topocert.deadlock(f"{file}:G", f"{tmp_path / home}:route")
    assert topocert.route(f"{file}:G", 0, 19, f"{tmp_path / home}:route")
