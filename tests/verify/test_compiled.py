import numpy as np
import pytest

import topocert
from topocert import Hop, InputError, replace
from topocert.names import load_network, load_routing
from topocert.verify.delivery.explore import explore
from topocert.verify.symbolic.compiled import compile_routing
from topocert.verify.traffic import AllPairs


def last_axis_first(node, dst, prev, vc, shape):
    for axis in (-1, 0):
        if node[axis] != dst[axis]:
            yield Hop(replace(node, axis, (node[axis] + 1) % shape[axis]), max(vc, int(prev > node)))
    if node[0] == 0:
        yield Hop(replace(node, 1, -1))


def table(routing):
    network = routing.network
    graph = explore(routing, AllPairs(network), np.arange(network.size))
    return [
        np.asarray(column).tolist() for column in (*graph.states, graph.owner, graph.offers.link, graph.vc)
    ]


@pytest.mark.parametrize(
    ("name", "given"),
    [("hypercycle:5x24/1,11", "dateline"), ("hypercube:4", "e-cube"), ("torus:3x4", last_axis_first)],
)
def test_compiled_and_interpreted_routings_make_the_same_table(name, given):
    network = load_network(name)
    routing = load_routing(network, given)
    assert table(compile_routing(routing, network)) == table(routing)


def test_a_compiled_routing_with_a_bad_virtual_channel_is_still_bad_input():
    network = load_network("ring:4")
    routing = load_routing(network, lambda node: Hop(node ^ 1, -1))
    with pytest.raises(InputError, match="virtual channel -1"):
        table(compile_routing(routing, network))


def test_a_function_that_would_wrap_at_64_bits_keeps_its_python_meaning(monkeypatch):
    def huge(node, dst):
        return node + (1 if dst > node else -1) + ((node + 1) << 62) * 4 // (1 << 61) // 8 - (node + 1)

    monkeypatch.setattr("topocert.verify.delivery.explore.FEW_STATES", 0)
    monkeypatch.setattr("topocert.verify.delivery.explore.MANY_STATES", 0)
    assert topocert.paths("path:6", huge, method="exhaustive")


def test_keyword_only_arguments_keep_their_places():
    network = load_network("ring:7")
    routing = load_routing(network, lambda node, dst, *, n: (node + 1) % n)
    assert table(compile_routing(routing, network)) == table(routing)


def test_a_routing_on_which_numba_fails_is_left_to_python(monkeypatch):
    def fail(*arguments, **options):
        raise AssertionError

    monkeypatch.setattr("numba.njit", fail)
    network = load_network("ring:7")
    assert compile_routing(load_routing(network, lambda node, n: (node + 1) % n), network) is None


def test_a_loaded_routing_is_given_the_means_to_compile():
    network = load_network("hypercube:4")
    for given in (None, lambda node, dst: node ^ ((node ^ dst) & -(node ^ dst))):
        routing = load_routing(network, given)
        assert routing.accelerated(0) is None
        assert routing.accelerated(100) not in (None, routing)
