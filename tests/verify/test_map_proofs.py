import pytest

from topocert.algorithms.crossed_cube import tori
from topocert.names import load_network
from topocert.proofs.theorem import assume
from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.maps import prove_map


def proved(guest, host, place, **options):
    return prove_map(load_network(guest), load_network(host), place, **options)


def gray(x):
    return x ^ (x >> 1)


def snake(x):
    row, column = divmod(x, 10**6)
    return row, column if row % 2 == 0 else 10**6 - 1 - column


def test_maps_too_large_to_list():
    assert proved(f"ring:{2**40}", "hypercube:40", gray).facts["dilation"] == 1
    assert proved(f"path:{10**12}", "mesh:1000000x1000000", snake)


def test_disjoint_copies():
    guest, host = load_network("torus:8x4"), load_network("crossed-cube:8")
    made = tori.construct(guest, host)
    assert prove_map(guest, host, made.place, copies=made.copies)
    overlapping = prove_map(guest, host, lambda copy, node: made.place(copy % 5, node), copies=made.copies)
    assert sorted(overlapping.counterexample["copies"]) == [0, 5]


@pytest.mark.parametrize(
    ("guest", "host", "place", "cause", "nodes"),
    [
        ("ring:1024", "hypercube:10", lambda x: x, "long-link", [1, 2]),
        ("ring:1000", "hypercube:10", gray, "long-link", [0, 999]),
        ("path:1025", "hypercube:10", gray, "outside", [1024]),
        ("path:9", "mesh:9x9", lambda x: (x, 0, 0), "outside", [0]),
        ("path:9", "mesh:9x9", lambda x: x, "outside", [0]),
        ("path:2000", "ring:1000", lambda x: x % 1000, "collision", [0, 1000]),
    ],
)
def test_a_wrong_map_is_refuted_at_its_smallest_nodes(guest, host, place, cause, nodes):
    found = proved(guest, host, place).counterexample
    assert (found["kind"], found["cause"], sorted(found["guest"])) == ("embedding", cause, nodes)


def test_a_map_that_raises_is_bad_input():
    with pytest.raises(InputError, match=r"ZeroDivisionError.*node=7"):
        proved("path:9", "path:9", lambda x: x + 0 // (x - 7))


def test_a_map_outside_the_subset_is_unknown():
    result = proved("path:9", "path:9", lambda x: int(str(x)))
    assert result.verdict is Verdict.UNKNOWN and "line" in result.reason


def test_a_map_cannot_assume_its_faults_away():
    def place(node):
        assume(node < 5)
        return node if node < 6 else 0

    ring = load_network("ring:100")
    with pytest.raises(InputError, match=r"Rejected.*node=5"):
        prove_map(ring, ring, place)
