"""`embed` and `score` on a range of sizes, by one proof."""

from functools import partial
from pathlib import Path

import pytest

import topocert
from topocert.questions.sizes import embedding_sizes
from topocert.sweeps.ranges import parse_ranges
from topocert.verify.runtime.errors import InputError

FAMILIES = Path(__file__).parents[2] / "examples" / "families.py"


def proof(command, ranges, **arguments):
    """What the attempt at one proof gives, with no sweep after it."""
    return embedding_sizes.for_all_sizes(command, arguments, parse_ranges(ranges))


def fold(node, n):
    return 2 * node if 2 * node < n else 2 * (n - node) - 1


def same(node):
    return node


@topocert.family(nodes=lambda k: k, ports=1, directed=True)
def one_way(node, port, k):
    return (node + 1) % k


@pytest.mark.parametrize(
    ("guest", "host", "ranges", "bounds", "scope"),
    [
        ("path:{6*d**2}", "hex-cell:{d}", "d=1..", {}, "d ≥ 1"),
        ("path:{k*k}", "mesh:{k}x{k}", "k=1..", {}, "k ≥ 1"),
        ("ring:{4*k}", "torus:4x{k}", "k=1..", {}, "k ≥ 1"),
        ("ring:{2**n}", "hypercube:{n}", "n=2..20", {}, "n=2..20"),
        ("ring:{k}", "path:{k}", "k=1..", {"dilation": 2, "congestion": 2}, "k ≥ 1"),
        ("ring:{n}", f"{FAMILIES}:spidergon:{{n}}", "n=1..", {}, "n ≥ 1 where the network exists"),
    ],
)
def test_our_constructions_are_proved(guest, host, ranges, bounds, scope):
    result = topocert.embed(guest, host, for_=ranges, **bounds)
    assert (result.verdict, result.method, result.scope) == ("holds", "smt", f"all sizes with {scope}")
    assert result.claim.startswith(f"{guest} embeds in {host}") and result.claim.endswith(scope)


def test_counting_order_is_a_ring_in_the_augmented_cube_and_not_in_the_hypercube():
    score = partial(topocert.score, "ring:{2**n}", map=same, dilation=1, for_="n=2..20")
    assert score(f"{FAMILIES}:augmented_cube:{{n}}").facts["sizes"] == 19
    assert score("hypercube:{n}").counterexample["parameters"] == {"n": 2}


def test_a_map_is_proved_at_its_own_dilation_and_congestion():
    score = partial(topocert.score, "ring:{k}", "path:{k}", fold, for_="k=1..")
    assert score(dilation=2, congestion=2).scope == "all sizes with k ≥ 1"
    for bounds in {"dilation": 1}, {"dilation": 2, "congestion": 1}:
        assert score(**bounds).counterexample["parameters"] == {"k": 3}


def test_nodes_may_share_a_place_but_then_congestion_does_not_follow():
    half = partial(topocert.score, "path:{2*k}", "path:{k}", lambda node: node // 2, for_="k=1..")
    assert half(dilation=1, congestion=1)
    zigzag = partial(topocert.score, "path:{k}", "path:2", lambda node: node % 2, for_="k=1..", dilation=1)
    assert zigzag() and zigzag(congestion=3).counterexample["parameters"] == {"k": 5}


def test_long_paths_in_a_hypercube_rest_on_its_closed_form():
    score = partial(topocert.score, "path:{2**n}", "hypercube:{n}", same, for_="n=1..20")
    assert "closed form" in score(dilation=20).assumptions[0]
    assert score(dilation=5).counterexample["parameters"] == {"n": 6}


def test_one_way_links_are_followed_forwards():
    assert topocert.score(one_way("{k}"), one_way("{k}"), same, dilation=1, for_="k=1..")
    both_ways = topocert.score("ring:{k}", one_way("{k}"), same, dilation=2, for_="k=1..")
    assert both_ways.counterexample["parameters"] == {"k": 4}


def test_a_late_failure_is_found_at_its_smallest_size():
    def swapped(node):
        return node + (node == 700) - (node == 701)

    late = topocert.score("path:{k}", "path:{k+1}", swapped, dilation=1, for_="k=1..")
    assert late.counterexample["parameters"] == {"k": 701} and "No smaller size fails" in str(late)
    assert topocert.embed("path:{k}", "path:900", for_="k=1..").counterexample["parameters"] == {"k": 901}
    with pytest.raises(InputError, match=r"k=901.*not a node"):
        topocert.score("path:{k}", "path:900", same, dilation=1, for_="k=1..")
    with pytest.raises(InputError, match=r"k=501.*ZeroDivisionError"):
        topocert.score("path:{k}", "path:{k}", lambda x: x + 0 // (x - 500), dilation=1, for_="k=1..")


def test_the_hypercube_of_one_node_is_not_passed_over():
    result = topocert.embed("path:2", "hypercube:{40-n}", for_="n=1..40")
    assert result.counterexample["parameters"] == {"n": 40}


@pytest.mark.parametrize(
    "option",
    [
        *({"pin": ["0=1"]}, {"between": "all"}, {"faults": 0}, {"node_faults": 1}, {"copies": 2}),
        *({"copies": "all"}, {"minimise": "dilation"}, {"output": "{k}.csv"}, {"certificate": "{k}.json"}),
    ],
)
def test_no_proof_passes_over_an_option(option):
    why = proof(topocert.embed, "k=3..", guest="path:{k}", host="path:{k}", **option)
    assert why == f"No proof for all sizes serves --{min(option).replace('_', '-')}."


def test_a_parameter_is_replaced_only_where_it_has_one_meaning():
    def fixed(node, n=1):
        return n - 1 - node

    attempt = partial(proof, topocert.score, "k=1..", guest="path:{k}", dilation=2)
    assert "could be that of the guest or of the host" in attempt(host="path:{2*k-1}", map=fold)
    assert "sets n" in attempt(host="path:{k}", map=fixed)
    with pytest.raises(InputError, match="for k=2"):
        attempt(host="path:{k}", map=partial(fixed, n=1))


def test_a_short_range_is_swept_and_keeps_its_measures():
    result = topocert.embed("path:{k**3}", "mesh:{k}x{k}x{k}", for_="k=2..4", jobs=1)
    assert [each.facts["dilation_sum"] for each in result.results] == [7, 26, 63]


def test_a_refutation_names_the_claim_and_vouches_only_for_sizes_in_the_range():
    score = partial(topocert.score, "ring:{k}", "path:{k}", same, dilation=1)
    later, first = score(for_="k=1.."), score(for_="k=5..")
    assert later.headline.startswith("for k=3: it is false that") and "ring:3 in path:3" in later.headline
    assert "All in the range before k=3 are proved right" in str(later)
    assert first.counterexample["parameters"] == {"k": 5} and "proved right" not in str(first)


@pytest.mark.parametrize("method", ["smt", "exhaustive"])
def test_each_one_way_link_adds_to_the_dilation_sum(method):
    assert topocert.score(one_way(7), "ring:7", same, dilation=1, method=method).facts["dilation_sum"] == 7
