"""A family is one object, and one entry in one table makes it built in."""

import pickle

import pytest

import topocert
from topocert.algorithms.families import FAMILIES, is_built_in
from topocert.algorithms.family import Family, Measures, NamedRouting
from topocert.algorithms.hypercycle.family import torus
from topocert.names import load_network
from topocert.verify.network import FormulaNetwork, integers
from topocert.verify.runtime.errors import InputError


def around(node, port, n):
    return (node + 1 - 2 * port) % n


def clockwise(node, n):
    return (node + 1) % n


def prayer_wheel(n):
    return FormulaNetwork(f"prayer-wheel:{n}", {"n": n}, integers(n), around, 2)


WHEEL = Family(
    "N",
    prayer_wheel,
    lambda network: Measures(network.size, 2, 2, network.size // 2),
    routings={"clockwise": NamedRouting(clockwise)},
    layout="circle",
    advice=lambda network, on_one_vc: "Turn it the other way.",
)


def test_one_entry_in_the_table_makes_a_family_work_by_name(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="unknown network"):
        topocert.info("prayer-wheel:6")
    monkeypatch.setitem(FAMILIES, WHEEL.name, WHEEL)
    assert topocert.info("prayer-wheel:6").facts["diameter"] == 3
    assert topocert.info(f"prayer-wheel:{10**9}").facts["diameter"] == 10**9 // 2
    assert topocert.route("prayer-wheel:6", 1, 0).facts["hops"] == 5
    assert "Turn it the other way." in str(topocert.deadlock("prayer-wheel:6"))
    assert topocert.embed("path:6", "prayer-wheel:6")
    assert topocert.paths("prayer-wheel:6", certificate=tmp_path / "c.json")
    assert topocert.check(tmp_path / "c.json")
    as_ring = topocert.draw("ring:6").picture().count("<text")
    assert topocert.draw("prayer-wheel:6").picture().count("<text") == as_ring


def test_only_a_family_gives_a_network_its_family():
    assert torus((4, 4)).family is load_network("torus:4x4").family is torus
    assert prayer_wheel(4).family is None
    assert FormulaNetwork("torus:4", {"n": 4}, integers(4), around, 2).family is None


def test_a_family_outside_the_table_is_not_built_in_whatever_its_name():
    network = Family("N", prayer_wheel, name="ring")(5)
    assert network.family.name == "ring" and not is_built_in(network)


def test_the_links_of_a_new_family_are_checked_to_come_back():
    def one_way(n):
        return FormulaNetwork("one-way", {"n": n}, integers(n), around, 1)

    with pytest.raises(InputError):
        load_network(Family("N", one_way)(5))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_built_in_family_is_the_same_object_in_another_process(name):
    assert pickle.loads(pickle.dumps(FAMILIES[name])) is FAMILIES[name]


def test_a_routing_may_consult_its_network():
    network = torus((3, 3))

    def greedy(node, dst):
        return min(network.neighbours(node), key=lambda near: (near[0] != dst[0]) + (near[1] != dst[1]))

    assert topocert.paths(network, greedy, minimal=True)
