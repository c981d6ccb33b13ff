"""A routing keeps its compiled form, and a sweep over failures may meet it."""

import math

import numpy as np

from topocert import Hop
from topocert.names import load_network, load_routing
from topocert.verify.delivery.explore import Exploration, explore
from topocert.verify.faults import after_failure
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.traffic import AllPairs


def either_way(node, dst):
    yield Hop((node + 1) % 6, 0)
    yield Hop((node - 1) % 6, dst % 2)


def compiled_and_then_damaged():
    network = load_network("ring:6")
    routing = load_routing(network, either_way)
    assert routing.accelerated(math.inf) is not None
    return after_failure(routing, AllPairs(network), [0])


def test_the_fast_form_gives_the_same_hops_without_the_interpreter(monkeypatch):
    routing, traffic = compiled_and_then_damaged()
    plain = explore(routing, traffic, np.arange(6))
    monkeypatch.delattr(FunctionRouting, "offers")
    monkeypatch.delattr(FunctionRouting, "hops")
    fast = explore(routing.accelerated(0), traffic, np.arange(6))
    for graph in (plain, fast):
        assert len(graph.successor) == 50
    assert np.array_equal(
        [plain.owner, plain.offers.link, plain.vc, plain.successor],
        [fast.owner, fast.offers.link, fast.vc, fast.successor],
    )


def test_the_function_is_still_watched_for_a_memory(monkeypatch):
    routing, traffic = compiled_and_then_damaged()
    watched = []
    monkeypatch.setattr(FunctionRouting, "confirm_unchanged", lambda self: watched.append(self.name))
    assert sum(Exploration(routing, traffic).each(len, "states")) == 30
    assert watched == ["either_way"]
