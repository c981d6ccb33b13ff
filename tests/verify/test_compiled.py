import math
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from math import isqrt

import numpy as np
import pytest

import topocert
from topocert import EJECT, Hop, InputError, replace
from topocert.names import load_network, load_routing
from topocert.verify.deadlock.dependencies import find_dependencies
from topocert.verify.deadlock.turns import _look_up
from topocert.verify.delivery.explore import Exploration, explore
from topocert.verify.delivery.pairs import _follow, _lay_out
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import Model
from topocert.verify.network import FormulaNetwork, integers
from topocert.verify.routing import MAX_VCS, State
from topocert.verify.runtime.jit import jitted
from topocert.verify.symbolic.compiled import compile_routing
from topocert.verify.symbolic.safety import why_not_compile
from topocert.verify.symbolic.spelt_out import spelt_out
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


SIDES = (3, 5, 7)


def lowest_bit(bits):
    return next(bit for bit in range(8) if bits >> bit & 1)


IDIOMS = [
    lambda node, dst: (node ^ dst).bit_length() + (node - dst).bit_count() + (node - dst).bit_length(),
    lambda node, dst: (
        int.bit_count(node) + math.isqrt(node * dst) + isqrt((2**31 - 1) ** 2 + 20 - node * dst)
    ),
    lambda node, dst: pow(node, 2) + math.prod(SIDES) + math.prod(side + dst for side in SIDES),
    lambda node, dst: lowest_bit(node ^ dst),
    lambda node, dst, n: next((bit for bit in reversed(range(n)) if node & dst & 1 << bit), -1),
    lambda node, dst: sum(a < b for a in range(node) for b in reversed(range(2, dst)) if a & 1 if b != 5),
    lambda node, dst: sum([node * node for node in range(node)]) + node,
    lambda node, dst: any(side == node or dst // (side - 3 or 1) == 2 for side in SIDES) + all((node, dst)),
    lambda node, dst: all([any(node >> bit & 1 for bit in range(side)) for side in SIDES]) + 0,  # noqa: C419
    lambda node, dst: min((abs(node - side), side) for side in SIDES)[1] + max(dst % side for side in SIDES),
    lambda node, dst: max(bit for bit in range(4) if (node ^ dst) >> bit & 1 or not bit),
    lambda node, dst: any(12 // (2 - step) for step in range(4)) + node,
]


def steps_by(idiom):
    if idiom.__code__.co_argcount == 2:
        return lambda node, dst, n: Hop((node + 1) % n, idiom(node, dst) % 251)
    return lambda node, dst, n: Hop((node + 1) % n, idiom(node, dst, n) % 251)


@pytest.mark.parametrize("idiom", IDIOMS)
def test_idioms_on_integers_are_spelt_out_with_the_same_meaning(idiom):
    routing = load_routing(load_network("ring:9"), steps_by(idiom))
    assert why_not_compile(routing) is None
    for node, dst in permutations(range(9), 2):
        arguments = (node, dst, 9)[: idiom.__code__.co_argcount]
        assert spelt_out(idiom)(*arguments) == idiom(*arguments)


@pytest.mark.parametrize("idiom", [IDIOMS[place] for place in (0, 1, 4, 8, 9)])
def test_idioms_compile(idiom):
    routing = load_routing(network := load_network("ring:9"), steps_by(idiom))
    assert table(compile_routing(routing, network)) == table(routing)


def shadows_sum(node, dst, sum=max):
    return sum(side for side in SIDES)


@pytest.mark.parametrize(
    "idiom",
    [
        lambda node, dst: any([12 // (2 - step) for step in range(4)]) + node,  # noqa: C419
        lambda node, dst: next(bit for bit in range(3) if node >> bit & 1),
        lambda node, dst: min(bit for bit in range(node)),
        lambda node, dst: next([node for _ in SIDES]),
        lambda node, dst: math.isqrt(node - 1),
        lambda node, dst: math.prod(node + 1 << 20 for _ in SIDES),
        lambda node, dst: shadows_sum(node, dst),
    ],
)
def test_an_idiom_that_may_raise_or_overflow_is_not_compiled(idiom):
    assert why_not_compile(load_routing(load_network("ring:9"), steps_by(idiom)))


def spread(node, dst, vc, n):
    """States differ in how many hops they offer, and only some use another virtual channel."""
    for bit in range(n):
        if (node ^ dst) >> bit & 1:
            yield Hop(node ^ 1 << bit, 2 * (dst > 20 and bit > vc))


def plain_spread(node, dst, n):
    yield Hop(node ^ 1 << (node ^ dst).bit_length() - 1, dst % 3)
    if (node ^ dst) & 1:
        yield Hop(node ^ 1)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "function", [spread, plain_spread, lambda node, dst: node ^ 1 << lowest_bit(node ^ dst)]
)
def test_the_dependencies_are_those_of_walking_every_route(function, compiled, monkeypatch):
    monkeypatch.setattr("topocert.verify.delivery.explore.BLOCK_STATES", 400)
    for loop in (_lay_out, _follow, _look_up):
        monkeypatch.setattr(loop, "_compiled", jitted(loop.function) if compiled else None)
        monkeypatch.setattr(loop, "_seconds", 0)
    routing = load_routing(network := load_network("hypercube:5"), function)
    expected, waiting = set(), [(node, dst, None) for node, dst in permutations(range(32), 2)]
    seen = set(waiting)
    while waiting:
        node, dst, held = waiting.pop()
        for hop in routing.hops(State(node, dst, node, node, held[2] if held else 0)):
            expected |= {(held, (node, hop.next, hop.vc))} if held else set()
            if hop.next != dst and (state := (hop.next, dst, (node, hop.next, hop.vc))) not in seen:
                seen.add(state)
                waiting.append(state)
    found, links = find_dependencies(Exploration(routing), Model()), network.links
    link, vc = np.divmod(found.resources, MAX_VCS)
    channels = list(zip(links.tail[link].tolist(), links.head[link].tolist(), vc.tolist(), strict=True))
    edges = zip(found.graph.tail, found.graph.head, strict=True)
    assert {(channels[held], channels[wanted]) for held, wanted in edges} == expected
    assert set(channels) == {held for _, _, held in seen if held} | {wanted for _, wanted in expected} | {
        (node, hop.next, hop.vc)
        for node, dst, _ in seen
        for hop in routing.hops(State(node, dst, node, node, 0))
    }


def test_a_compiled_routing_makes_room_for_more_hops_and_channels_than_it_has_met():
    routing = load_routing(network := load_network("hypercube:5"), spread)
    fast = compile_routing(routing, network)
    explore(fast, AllPairs(network), np.arange(2))
    assert table(fast) == table(routing)


def twice_upwards(node, dst):
    """Each hop leads nearer. Two of them are the same where the lowest wrong bit is the highest but one."""
    wrong = node ^ dst
    yield node ^ (wrong & -wrong)
    yield node ^ 1 << wrong.bit_length() - 1
    if wrong & 4:
        yield node ^ 4


def test_a_hop_that_is_offered_twice_carries_one_share_of_the_load(monkeypatch):
    interpreted = topocert.load("hypercube:4", twice_upwards, flows=[(0, 7)]).facts["loads"]
    assert [row["load"] for row in interpreted if row["link"][0] == 0] == [0.5, 0.5]
    monkeypatch.setattr("topocert.verify.delivery.explore.FEW_STATES", 0)
    monkeypatch.setattr("topocert.verify.delivery.explore.MANY_STATES", 0)
    assert topocert.load("hypercube:4", twice_upwards, flows=[(0, 7)]).facts["loads"] == interpreted


def lopsided(node, port):
    """Node 0 has 299 one-way links, and each seventh after it has none."""
    return port if node == 0 else node if node % 7 == 0 else (node * node + port % 3) % 300


def scattered(node, dst):
    yield Hop(dst, dst % 3 * 100)
    yield Hop((node * node + dst % 5) % 300, dst % 2 * 100)
    yield Hop(dst - node)


def ejecting(node, dst, header):
    for step in range(3):
        if node == dst or step > dst:
            yield EJECT
        else:
            yield Hop((node * node + step // 2 * dst) % 300, step & dst & 1, header=step * node % 2)


@pytest.mark.parametrize("function", [scattered, ejecting])
def test_threads_find_the_links_of_a_lopsided_network_as_the_interpreter_does(function):
    network = FormulaNetwork("lopsided", {}, integers(300), lopsided, 300, directed=True)
    routing, blocks = load_routing(network, function), np.arange(300).reshape(-1, 10)[::3]

    def offered(routing, block):
        states, offers = explore(routing, AllPairs(network), block).asked
        columns = states.node, states.dst, offers.rows, offers.link, offers.vcs, offers.header
        return [np.asarray(column).tolist() for column in columns]

    expected = [offered(routing, block) for block in blocks]
    assert why_not_compile(routing) is None
    fast = compile_routing(routing, network)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda block: offered(fast, block), [*blocks] * 2)) == expected * 2


def test_a_routing_is_compiled_once_but_its_copy_afresh():
    compiled = []
    routing = FunctionRouting(
        load_network("ring:4"), lambda node, message: node, "r", compiler=lambda r: compiled.append(r) or r
    )
    assert routing.accelerated(0) is None
    assert routing.accelerated(math.inf) is routing.accelerated(0) is routing
    other = routing.for_message("request")
    assert other.accelerated(0) is None
    assert other.accelerated(math.inf) is other
    assert compiled == [routing, other]
