"""A user's formula is what it computes, whatever it is called."""

import pytest

import topocert
from topocert import InputError, Verdict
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


@pytest.mark.parametrize(
    ("size", "neighbour", "ports", "complaint"),
    [
        (6, forwards, 1, "port 0 of node 0 leads to 1, but no port leads back"),
        (6, off_the_end, 2, "port 1 of node 0 leads to -1, which is outside"),
        (2**40, off_the_end, 2, "which is outside"),
        (2**40, lopsided_far_out, 2, "port 0 of node 999999999 leads to 1000000000, but no port"),
    ],
)
def test_links_that_do_not_come_back_are_refused(size, neighbour, ports, complaint):
    network = FormulaNetwork("mine", {"n": size}, integers(size), neighbour, ports)
    with pytest.raises(InputError, match=complaint):
        topocert.route(network, 0, 1, lambda node: node + 1)
