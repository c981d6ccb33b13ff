"""A user's family works wherever a built-in one does, and proofs about it are about the functions that run."""

import random
import runpy
from functools import partial
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topocert
from topocert import Hop, InputError, Verdict, family, replace
from topocert.strategies import graph_of, members

FILE = Path(__file__).parents[2] / "examples" / "families.py"
SPIDERGONS, AUGMENTED = f"{FILE}:spidergon:{{n}}", f"{FILE}:augmented_cube:{{n}}"


@family(nodes=lambda a, b: (a, b), ports=4)
def two_rings(node, port, a, b):
    axis = port // 2
    return replace(node, axis, (node[axis] + 1 - 2 * (port % 2)) % (a, b)[axis])


def by_axes(node, dst, a, b):
    axis = 0 if node[0] != dst[0] else 1
    x, t, side = node[axis], dst[axis], (a, b)[axis]
    if 2 * ((t - x) % side) <= side:
        return Hop(replace(node, axis, (x + 1) % side), int(t < x))
    return Hop(replace(node, axis, (x - 1) % side), int(t > x))


@family(nodes=lambda n: n, ports=1, directed=True)
def one_way(node, port, n):
    return (node + 1) % n


def onward(node, dst, n):
    return Hop((node + 1) % n, int(dst < node))


def on_one_channel(node, n):
    return (node + 1) % n


def test_the_diameter_of_the_locally_twisted_cube():
    found = topocert.info(f"{FILE}:ltq:{{n}}", for_="n=5..9", jobs=1)
    assert [size.facts["diameter"] for size in found.results] == [-(-(n + 3) // 2) for n in range(5, 10)]


def test_every_way_to_name_a_member_gives_the_same_network():
    wanted = nx.grid_2d_graph(4, 3, periodic=True)
    names = [f"{__file__}:two_rings:{values}" for values in ("4,3", " 4, 3", "b=3,a=4")]
    for network in [two_rings(4, 3), two_rings(b=3, a=4), *names]:
        assert nx.utils.edges_equal(graph_of(network).edges, wanted.edges)


@pytest.mark.parametrize(
    ("network", "complaint"),
    [
        (f"{FILE}:ltq", "write .*ltq:N"),
        (f"{FILE}:ltq:3,4", "write .*ltq:N"),
        (f"{FILE}:ltq:k=3", "for each of its parameters: n"),
        (f"{FILE}:ltq:1", "ltq:1 does not exist"),
        (f"{FILE}:ltq:5000", "bits"),
        (one_way, "is a family"),
    ],
)
def test_a_name_that_is_no_member_is_refused(network, complaint):
    with pytest.raises(InputError, match=complaint):
        topocert.info(network)


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        ({"nodes": lambda k: k}, "may take only its parameters"),
        ({"nodes": lambda n: n / 2}, "gives 3.0, not a whole number"),
        ({"nodes": lambda n: n // (n - 6)}, "raised ZeroDivisionError"),
        ({"ports": lambda n: random.randint(1, 1)}, "random"),
        ({"exists": lambda n: None}, "not True or False"),
        ({"directed": False}, "port 0 of node 0 leads to 1, but no port leads back"),
        ({"nodes": lambda n: n - 1}, "port 0 of node 4 leads to 5, which is outside"),
    ],
)
def test_a_wrong_definition_is_refused(changed, complaint):
    options = {"nodes": lambda n: n, "ports": 1, "directed": True} | changed
    with pytest.raises(InputError, match=complaint):
        topocert.info(family(**options)(one_way.definition.neighbour)(6))


def test_a_claim_names_the_data_that_the_family_reads():
    least = [3]

    @family(nodes=lambda n: n, ports=1, exists=lambda n: n >= least[0], directed=True)
    def picky(node, port, n):
        return (node + 1) % n

    assert "least = [3]" in topocert.paths(picky(4)).claim
    assert "least = [3]" in topocert.paths(picky("{n}"), onward, for_="n=1..").claim


@pytest.mark.parametrize("name", ["spidergon", "one_way"])
def test_certificates_pictures_and_saved_tests(tmp_path, name):
    network, routing = (f"{FILE}:spidergon:16", f"{FILE}:across_first")
    if name == "one_way":
        network, routing = one_way(5), on_one_channel
    files = {"certificate": tmp_path / "c.json", "draw": tmp_path / "p.svg", "save_test": tmp_path / "t.py"}
    assert topocert.deadlock(network, routing, **files).verdict is Verdict.REFUTED
    assert topocert.check(files["certificate"]) and "<svg" in files["draw"].read_text()
    with pytest.raises(AssertionError, match="can deadlock"):
        runpy.run_path(str(files["save_test"]))["test_deadlock"]()


@settings(max_examples=10, deadline=None, database=None)
@given(members(two_rings, st.integers(0, 4), b=st.integers(2, 4)))
def test_a_strategy_draws_members_that_exist(network):
    assert topocert.deadlock(network, by_axes)


def test_the_spidergon_at_all_sizes():
    assert topocert.paths(SPIDERGONS, f"{FILE}:across_first", minimal=True, for_="n=4..")
    proof = topocert.deadlock(SPIDERGONS, f"{FILE}:across_first_dateline", for_="n=4..")
    assert proof and proof.scope == "all sizes with n ≥ 4 where the network exists"
    failure = topocert.deadlock(SPIDERGONS, f"{FILE}:across_first", for_="n=4..", jobs=1)
    assert failure.counterexample["parameters"] == {"n": 8}


def test_a_long_closed_range_takes_one_proof():
    proof = topocert.deadlock(SPIDERGONS, f"{FILE}:across_first_dateline", for_="n=4..1000", timeout=60)
    assert proof and (proof.method, proof.facts["sizes"], proof.facts["left_out"]) == ("smt", 499, 498)


def test_products_of_rings_and_one_way_links_at_all_sizes():
    for check in (topocert.deadlock, partial(topocert.paths, minimal=True)):
        assert check(two_rings("{a}", "{b}"), by_axes, for_=["a=1..", "b=1.."]).scope.endswith("b ≥ 1")
        assert check(one_way("{n}"), onward, for_="n=2..").verdict is Verdict.HOLDS


def booksim(node, dst, prev, vc, shape):
    """It picks the direction and the virtual channel on entering an axis, and keeps them."""
    axis = 0 if node[0] != dst[0] else 1
    side, x, t = shape[axis], node[axis], dst[axis]
    if prev[axis] != x:
        yield Hop(replace(node, axis, (2 * x - prev[axis]) % side), vc)
        return
    for step in (1, -1):
        if 2 * (step * (t - x) % side) <= side:
            yield Hop(replace(node, axis, (x + step) % side), int(x > t))


def test_booksims_torus_routing_at_all_sizes():
    assert topocert.deadlock("torus:{k}x{k}", booksim, for_="k=2..")


def test_a_failure_at_one_large_size_is_found():
    def careless(node, dst, n):
        return Hop((node + 1) % n, int(dst < node and n != 90))

    @family(nodes=lambda n: n, ports=1, exists=lambda n: n % 2 == 0, directed=True)
    def even(node, port, n):
        return (node + 1) % n

    found = topocert.deadlock(even("{n}"), careless, for_="n=2..")
    assert found.counterexample["parameters"] == {"n": 90} and "No smaller size fails" in str(found)


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [(3, "odd:37, port 0 of node 2 leads to 3, but no port"), (37, "port 1 of node 3 leads to 37, which is")],
)
def test_a_wrong_link_at_one_size_is_refused(wrong, complaint):
    @family(nodes=lambda n: n, ports=2)
    def odd(node, port, n):
        return wrong if (n, node, port) == (37, 3, 1) else (node + 1 - 2 * port) % n

    with pytest.raises(InputError, match=complaint):
        topocert.deadlock(odd("{n}"), onward, for_="n=2..")


def test_a_routing_that_is_fixed_to_one_size_proves_nothing_of_others():
    with pytest.raises(InputError, match="sets n=5"):
        topocert.deadlock(one_way("{n}"), partial(onward, n=5), for_="n=5..", jobs=1)


def test_a_family_that_fails_at_one_size_is_not_proved():
    fragile = family(nodes=lambda n: n + 0 // (n - 900), ports=1, directed=True)(one_way.definition.neighbour)
    found = topocert.deadlock(fragile("{n}"), onward, for_="n=2..", jobs=1)
    assert found.verdict is Verdict.UNKNOWN and "`nodes`" in str(found).splitlines()[1]


def test_a_given_rank_proves_the_augmented_cube():
    rank = f"{FILE}:minus_highest_flipped_bit"
    proof = topocert.deadlock(AUGMENTED, f"{FILE}:mend_highest", rank=rank, for_="n=2..24")
    assert proof and proof.method == "smt" and proof.facts["sizes"] == 23
    assert f"The proof uses the rank {rank}." in proof.details


def test_a_given_distance_is_checked():
    ask = partial(topocert.paths, SPIDERGONS, f"{FILE}:across_first", minimal=True, for_="n=4..")
    assert "The proof uses the distance" in str(ask(distance=f"{FILE}:spidergon_distance"))
    unaided = ask(distance=lambda node, dst, n: (dst - node) % n)
    assert unaided and "it is false that no link gains more than 1" in str(unaided)


def test_a_measure_of_progress_serves_without_minimal():
    def twice(node, dst, n):
        return 2 * ((dst - node) % n)

    ask = partial(topocert.paths, one_way(9), onward, distance=twice)
    assert ask().method == "smt" and ask(minimal=True).method == "exhaustive"


def by_thirds(node, dst, src, n):
    """It is right only because a packet never comes back to a third of the ring that it has left."""
    passed = (node - src) % n
    return None if 3 * passed > 3 * ((dst - src) % n) else onward(node, dst, n)


def test_a_given_invariant_is_checked():
    def on_the_way(node, src, dst, n):
        return (node - src) % n < (dst - src) % n

    ask = partial(topocert.deadlock, one_way("{n}"), by_thirds, for_="n=2..")
    assert "The proof uses the invariant on_the_way." in ask(invariant=on_the_way).details
    assert "false that each hop keeps the invariant" in str(ask(invariant=lambda node, src: node == src))


def test_a_wrong_witness_proves_nothing_and_the_unknown_gives_its_state():
    found = topocert.deadlock(one_way(5), on_one_channel, rank=lambda node: node)
    assert found.verdict is Verdict.REFUTED and "false that the rank rises" in str(found)
    found = topocert.deadlock(one_way(10**9), on_one_channel, rank=lambda node: node)
    assert found.verdict is Verdict.UNKNOWN and "node=999999999" in found.reason


@pytest.mark.parametrize(
    ("rank", "complaint"), [(lambda node, dst: dst, "takes 'dst', but a rank"), ("nowhere", "is a function")]
)
def test_a_witness_that_is_no_such_function_is_refused(rank, complaint):
    with pytest.raises(InputError, match=complaint):
        topocert.deadlock(one_way(5), onward, rank=rank)


def test_words_of_bits_need_an_end_and_that_comes_first():
    found = topocert.paths(f"{FILE}:ltq:{{n}}", f"{FILE}:ltq_highest_first", for_="n=2..", timeout=1, jobs=1)
    assert found.verdict is Verdict.UNKNOWN and "give the range an end" in str(found).splitlines()[1]


@family(nodes=lambda n: 2**n, ports=lambda n: n)
def cube(node, port, n):
    return node ^ (1 << port)


def lowest_bit_first(node, dst):
    return node ^ ((node ^ dst) & -(node ^ dst))


@pytest.mark.parametrize("distance", [None, lambda node, dst: (node ^ dst).bit_count()])
def test_shortest_routes_on_words_of_bits(distance):
    assert topocert.paths(cube("{n}"), lowest_bit_first, minimal=True, distance=distance, for_="n=1..32")


def test_a_failure_deep_in_a_closed_range_is_found():
    def slips(node, dst, n):
        return node ^ 5 if (n, node ^ dst) == (20, 12345) else lowest_bit_first(node, dst)

    assert topocert.paths(cube("{n}"), slips, for_="n=2..24").counterexample["parameters"] == {"n": 20}


def test_a_family_and_its_members_can_be_sent_to_a_cluster():
    cloudpickle = pytest.importorskip("cloudpickle")
    template, member = cloudpickle.loads(cloudpickle.dumps((two_rings("{a}", 3), two_rings(3, 4))))
    assert topocert.deadlock(template, by_axes, for_="a=2..3", jobs=1) and topocert.deadlock(member, by_axes)


def test_a_wrong_link_at_a_size_outside_the_range_is_no_error():
    @family(nodes=lambda n: n, ports=3)
    def across(node, port, n):
        return (node + (1, -1, n // 2)[port]) % n

    def back(node, dst, n):
        return (node + 1) % n if node < 8 else dst

    result = topocert.paths(across("{2**k}"), routing=back, for_="k=2..4", method="smt", jobs=1)
    assert result.counterexample["parameters"] == {"k": 4}
    with pytest.raises(InputError, match=r"k=1.*no port leads back"):
        topocert.paths(across("{5**k}"), routing=back, for_="k=1..", jobs=1)
