"""A routing that is safe only by escape channels holds only on a router that somebody has stated."""

import pytest

import topocert
from topocert import Hop, Verdict

HOPEFUL = {"choice": "adaptive", "buffers": "one-packet"}


def duato(node, dst):
    (x, y), (tx, ty) = node, dst
    across, along = (x + (1 if tx > x else -1), y), (x, y + (1 if ty > y else -1))
    yield Hop(across if x != tx else along, 0)
    if x != tx:
        yield Hop(across, 1)
    if y != ty:
        yield Hop(along, 1)


@topocert.routing(choice="adaptive", buffers="one-packet")
def stated(node, dst):
    yield from duato(node, dst)


QUESTIONS = {
    "enumerated": {"network": "mesh:3x3"},
    "proved": {"network": "mesh:3x3", "method": "smt"},
    "swept": {"network": "mesh:3x{b}", "for_": "b=2..3"},
    "all sizes": {"network": "mesh:{a}x{b}", "for_": ["a=2..", "b=2.."]},
    "faults": {"network": "mesh:3x3", "faults": 0},
}


@pytest.mark.parametrize("way", QUESTIONS)
def test_every_method_needs_the_router_to_be_stated(way):
    result = topocert.deadlock(routing=duato, **QUESTIONS[way])
    assert result.verdict is Verdict.UNKNOWN
    assert "With --choice adaptive --buffers one-packet, it holds" in result.reason
    assert "With --choice oblivious --buffers shared, it is" in result.reason
    assert topocert.deadlock(routing=duato, **QUESTIONS[way], **HOPEFUL)
    assert topocert.deadlock(routing=stated, **QUESTIONS[way])


@pytest.mark.parametrize("way", ["enumerated", "all sizes"])
def test_both_outcomes_are_what_their_options_give(way):
    outcomes = topocert.deadlock(routing=duato, **QUESTIONS[way]).facts["outcomes"]
    assert [outcome["verdict"] for outcome in outcomes] == ["holds", "refuted"]
    for outcome in outcomes:
        words = outcome["options"].replace("--", "").split()
        options = dict(zip(words[::2], words[1::2], strict=True))
        assert topocert.deadlock(routing=duato, **QUESTIONS[way], **options).verdict == outcome["verdict"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"choice": "adaptive"}, "unknown"),
        ({"buffers": "one-packet"}, "unknown"),
        ({"choice": "oblivious"}, "refuted"),
        ({"buffers": "shared"}, "refuted"),
        ({"switching": "circuit", "choice": "adaptive"}, "holds"),
    ],
)
def test_half_a_router_decides_only_if_the_other_half_cannot_matter(options, verdict):
    assert topocert.deadlock("mesh:3x3", duato, **options).verdict == verdict


def test_the_claim_names_the_router_only_where_the_verdict_needs_it():
    assert "adaptive choice, one-packet buffers" in topocert.deadlock("torus:4x4", "duato").claim
    assert "shared buffers" in topocert.deadlock("torus:4x4", "duato", buffers="shared").claim
    assert topocert.deadlock("mesh:4x4", "west-first").claim.endswith("(wormhole, 1 virtual channel)")


def test_no_certificate_is_written_for_a_router_that_nobody_chose(tmp_path):
    assert not topocert.deadlock("mesh:3x3", duato, certificate=tmp_path / "c.json").facts["certified"]
    assert not (tmp_path / "c.json").exists()


def test_a_range_of_cubes_does_not_hold_size_by_size():
    def adaptive(node, dst, n):
        differing = node ^ dst
        yield Hop(node ^ (differing & -differing), 0)
        for bit in range(n):
            if differing >> bit & 1:
                yield Hop(node ^ (1 << bit), 1)

    result = topocert.deadlock("hypercube:{n}", adaptive, for_="n=10..11")
    assert {result.verdict, *(size.verdict for size in result.results)} == {Verdict.UNKNOWN}
