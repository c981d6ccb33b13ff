"""`load`, against a plain computation that follows every route in exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest

import topocert
from topocert import EJECT, Hop, InputError
from topocert.names import load_network, load_routing
from topocert.verify.routing import State


@topocert.routing(headers=lambda n: range(n))
def by_way_of(node, dst, header):
    """A packet that passes its destination may leave there, or go on."""
    header = -1 if header == node else header
    if node == dst:
        yield EJECT
    if (target := dst if header == -1 else header) != node:
        yield Hop(node + (1 if target > node else -1), header=header)


def plain_shares(routing, src, dst):
    shares = Counter()

    def follow(state, amount):
        if state.node == dst and "header" not in routing.reads:
            return
        hops = routing.hops(state)
        for hop in hops:
            if hop.next is not EJECT:
                shares[state.node, hop.next] += amount / len(hops)
                header = state.header if hop.header is None else hop.header
                follow(State(hop.next, dst, src, state.node, hop.vc, header), amount / len(hops))

    headers = routing.headers_between(src, dst) if "header" in routing.reads else [0]
    for header in headers if src != dst else ():
        follow(State(src, dst, src, src, 0, header), Fraction(1, len(headers)))
    return shares


def plain_loads(shares, rates):
    loads = Counter()
    for pair, rate in rates.items():
        loads.update({link: share * rate for link, share in shares[pair].items()})
    return loads


def address(value):
    return tuple(value) if isinstance(value, list) else value


def loads_in(result):
    return {tuple(map(address, entry["link"])): entry["load"] for entry in result.facts["loads"]}


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("mesh:3x2", "xy"),
        ("mesh:3x2", "odd-even"),
        ("mesh:2x3", "duato"),
        ("ring:6", "ecmp"),
        ("ring:5", "up-down"),
        ("path:5", by_way_of),
        ("dragonfly:2,1", "valiant"),
        ("dragonfly:2,1", "ugal"),
        ("fat-tree:2,3", "adaptive"),
    ],
)
def test_each_traffic_agrees_with_a_plain_computation(name, given):
    network = load_network(name)
    routing, ends = (
        load_routing(network, given),
        list(map(network.address, network.senders or range(network.size))),
    )
    shares = {pair: plain_shares(routing, *pair) for pair in product(ends, ends)}
    uniform = plain_loads(shares, dict.fromkeys(shares, Fraction(1, len(ends))))
    assert loads_in(topocert.load(name, given)) == pytest.approx(uniform)

    rates = {pair: 1 + place / 4 for place, pair in enumerate(list(shares)[1::3])}
    assert loads_in(topocert.load(name, given, flows=rates)) == pytest.approx(plain_loads(shares, rates))

    def most(pairs):
        return max(plain_loads(shares, dict.fromkeys(pairs, 1.0)).values(), default=0)

    worst = topocert.load(name, given, traffic="worst")
    found = [tuple(map(address, pair)) for pair in worst.facts["permutation"]]
    assert [sorted(side) for side in zip(*found, strict=True)] == [ends, ends]
    expected = max(most(zip(ends, image, strict=True)) for image in permutations(ends))
    assert worst.facts["max_load"] == pytest.approx(expected) == most(found)
    assert loads_in(worst)[tuple(map(address, worst.facts["busiest_link"]))] == pytest.approx(expected)


@pytest.mark.parametrize(("traffic", "most"), [("uniform", 2), ("worst", 7)])
def test_the_known_loads_of_xy(traffic, most, tmp_path):
    options = {"traffic": traffic, "draw": tmp_path / "load.svg"}
    assert topocert.load("mesh:8x8", "xy", **options).facts["max_load"] == most
    assert f"load {most}, the most" in (tmp_path / "load.svg").read_text()


@pytest.mark.parametrize("traffic", ["uniform", "worst"])
def test_it_says_when_choices_split_the_load(traffic):
    fixed, adaptive = (topocert.load("mesh:3x3", name, traffic=traffic) for name in ("xy", "west-first"))
    assert fixed.word == "done" and "evenly" not in str(fixed.assumptions)
    assert "evenly" in str(adaptive.assumptions)
    assert "evenly" in str(topocert.load("dragonfly:3,1", "valiant", traffic=traffic).assumptions)


@pytest.mark.parametrize("broken", [lambda node: node + 1, lambda node: node ^ 1, lambda: None])
@pytest.mark.parametrize("options", [{}, {"traffic": "worst"}, {"flows": [(3, 0)]}])
def test_a_routing_that_loses_a_packet_is_not_measured(broken, options):
    result = topocert.load("path:4", broken, **options)
    assert result.verdict == "refuted" and "max_load" not in result.facts


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("src,dst\n0,2\n1,2\n1,2\n", 3),
        ("src,dst,rate\n0,2,0.25\n1,2,0.5\n1,2,1\n2,2,9\n", 1.75),
        ("My flows\nName;From;To;Packet size;Bandwidth (GB/s)\na;0;2;64;0,25\n\nb;1;2;8;1,5\n", 1.75),
        ("src,dst,rate\n0,*,2\n", 4),
        ("src,dst,rate\n0,1,0\n", 0),
        ("endpoint\n0\n2\n", 0.5),
    ],
)
def test_the_rates_in_a_file(text, most, tmp_path):
    (file := tmp_path / "flows.csv").write_text(text)
    assert topocert.load("path:3", flows=file, draw=tmp_path / "load.svg").facts["max_load"] == most


def test_the_rates_in_a_table_of_noxim(tmp_path):
    (file := tmp_path / "traffic.txt").write_text("% flows\n0 1 0.25\n0 3 0.125\n")
    assert topocert.load("mesh:2x2", "xy", flows=file).facts["max_load"] == 0.375
    file.write_text("% flows\n0 1 0.25\n0 3\n")
    with pytest.raises(InputError, match="every flow a rate"):
        topocert.load("mesh:2x2", "xy", flows=file)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        *(
            (f"src;dst;rate\n0;2;{rate}\n1;2;1\n", "a rate is a number")
            for rate in ("-1", "", "nan", "5%", "1,000")
        ),
        ("src,dst,rate,weight\n0,2,1,2\n", "not clear"),
        ("src,dst,bytes\n0,2,1\n", "not clear"),
        ("src,dst,rate\n*,*,1\n", "cannot be weighed"),
    ],
)
def test_doubtful_rates_are_refused_only_where_they_matter(text, complaint, tmp_path):
    (file := tmp_path / "flows.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        topocert.load("path:3", flows=file)
    assert topocert.paths("path:3", flows=file)


@pytest.mark.parametrize(
    ("network", "options", "complaint"),
    [
        ("path:3", {"traffic": "worst", "flows": [(0, 1)]}, "not both"),
        ("path:3", {"traffic": "tornado"}, "uniform or worst"),
        ("path:3", {"flows": {(0, 1): -1}}, "at least 0"),
        ("path:1", {}, "nothing to check"),
        ("mesh:100x100", {"traffic": "worst"}, "smaller network"),
    ],
)
def test_bad_questions_are_refused(network, options, complaint):
    with pytest.raises(InputError, match=complaint):
        topocert.load(network, **options)
