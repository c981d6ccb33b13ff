import pytest

from topocert.names import load_network, load_routing
from topocert.verify.hop import Hop, replace
from topocert.verify.symbolic.safety import can_compile, why_not_compile

HALF, BIG = 0.5, 2**63


def west_first(node, dst):
    x, y = node
    if dst[0] < x:
        yield (x - 1, y)
        return
    if dst[0] > x:
        yield (x + 1, y)
    if dst[1] != y:
        yield Hop(replace(node, -1, y + 1 if dst[1] > y else y - 1), 1)


def lowest_first(node, dst):
    bit = 0
    while not (node ^ dst) >> bit & 1:
        bit += 1
    return node ^ 1 << bit


@pytest.mark.parametrize(
    ("network", "routing"),
    [
        ("mesh:64x64", west_first),
        ("hypercube:14", lowest_first),
        ("torus:16x16x16", "dateline"),
        ("kms:3,3,1", "shortest"),
        ("hex-cell:30", "shortest"),
    ],
)
def test_ordinary_routings_may_be_compiled(network, routing):
    assert can_compile(load_routing(load_network(network), routing))


def sometimes_nothing(node, dst):
    if node != 77:
        return dst


def float_in_dead_code(node, dst):
    if node < 0:
        dst = HALF
    return dst


UNSAFE = {
    "overflow": (lambda node, dst: (node << 60 >> 60) + 1, "62 bits"),
    "overflow of constants": (lambda node, dst, n: node + (n**10 > 0), "62 bits"),
    "a long shift": (lambda node, dst: node + (dst >> node), "passes 63"),
    "a negative shift": (lambda node, dst: node + (1 >> 5 - node % 7), "negative shift"),
    "a negative power": (lambda node, dst: node + 2 ** (node % 3 - 1), "negative power"),
    "division by zero in one state": (lambda node, dst: node + 1 // (node + dst - 150), "division by zero"),
    "an index on some channel": (lambda node, dst, vc: node + (1, -1)[vc], "index out of range"),
    "the complement of a Boolean": (lambda node, dst: node + ~(node < dst), "another meaning"),
    "an unsigned constant": (lambda node, dst: BIG if node < 0 else dst, "small integer"),
    "a float that is never reached": (float_in_dead_code, "small integer"),
    "true division": (lambda node, dst: int(node / 1), "Div"),
    "None": (sometimes_nothing, "returns None"),
    "a bad virtual channel": (lambda node, dst, vc: Hop(dst, vc + 1), "virtual channel"),
    "not an address": (lambda node, dst: (node, dst), "not an address"),
}


@pytest.mark.parametrize(("function", "why"), UNSAFE.values(), ids=UNSAFE)
def test_what_numba_would_get_wrong_is_not_compiled(function, why):
    assert why in why_not_compile(load_routing(load_network("ring:100"), function))


def test_safety_depends_on_the_size():
    def route(node, dst):
        return node * node * node // (node * node + 1)

    assert can_compile(load_routing(load_network("ring:1000"), route))
    assert not can_compile(load_routing(load_network(f"ring:{2**22}"), route))
