import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import topocert
from topocert import Result, Verdict, assume, equal, theorem
from topocert.verify.claims.check import Check
from topocert.verify.claims.claim import Claim
from topocert.verify.consulted import consulting

GAVE_UP = Result("hard", Verdict.UNKNOWN, reason="the solver gave up")


def unknown():
    return topocert.deadlock("ring:6", "shortest", method="smt")


def refuted():
    return topocert.deadlock("ring:5")


def sampled():
    return topocert.simulate("ring:3", strategy="origin", loads=0.1, duration=20, runs=2)


def in_a_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def untranslatable():
    return theorem(lambda x: len(str(x)) < 9, types={"x": int})


def decided(function, over=None):
    result = Claim("paper/it", "Theorem 1", "it is so", Check("it is so", function, over, None)).decide()
    return result.verdict, result.facts["audit"]["status"]


@pytest.mark.parametrize(
    "check",
    [
        lambda: bool(unknown()),
        lambda: not unknown(),
        lambda: not GAVE_UP,
        lambda: in_a_thread(lambda: not unknown()),
        lambda: untranslatable().prove().verdict != "refuted",
        lambda: untranslatable().exhaust().counterexample is None,
        lambda: all(result for result in [GAVE_UP]),
        lambda: unknown() or refuted(),
        lambda: [result := unknown(), bool(result)],
        lambda: unknown().verdict == "refuted",
        lambda: unknown().counterexample is None,
        lambda: equal(unknown().facts.get("channels"), 12),
        lambda: (bool(unknown()) for _ in range(2)),
        lambda: bool(sampled()) and not unknown(),
        lambda: topocert.simulate("ring:3", timeout=1e-9),
    ],
)
def test_no_verdict_comes_of_an_unknown(check):
    assert decided(check) == ("unknown", "undecided")


def test_an_unknown_assumes_no_case_away():
    def check(n):
        assume(n == 0 or GAVE_UP)
        return True

    assert decided(check, range(2)) == ("unknown", "undecided")


@pytest.mark.parametrize(
    "check",
    [sampled, lambda: bool(sampled()), lambda: equal(sampled().facts["points"][0]["delay"], 0)],
)
def test_no_verdict_comes_of_samples(check):
    assert decided(check) == ("unknown", "statistical")


@pytest.mark.parametrize(
    ("check", "over"),
    [
        (lambda: [unknown(), refuted()], None),
        (lambda: [refuted(), unknown()], None),
        (lambda: [untranslatable(), refuted()], None),
        (lambda: (command() for command in (unknown, refuted)), None),
        (lambda n: bool(refuted() if n else unknown()), range(2)),
    ],
)
def test_an_unknown_beside_a_refutation_leaves_it_standing(check, over):
    assert decided(check, over) == ("refuted", "decided")


def test_what_a_command_tries_on_its_way_does_not_count():
    command = consulting(lambda: GAVE_UP or Result("x", Verdict.HOLDS))
    assert decided(lambda: bool(command())) == ("holds", "decided")


def test_a_claim_inherits_what_its_results_assume():
    result = Check(
        "it is so", lambda: topocert.info("kms:3,7,1").facts["diameter"] == 33, None, None
    ).decide()
    assert result and "closed forms" in result.assumptions[0]


def test_a_command_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(topocert.deadlock)) is topocert.deadlock


def test_a_valid_certificate_of_a_refutation_proves_no_claim(tmp_path):
    file = tmp_path / "ring.json"
    topocert.deadlock("ring:5", certificate=file)
    for check in (lambda: topocert.check(file), lambda: [True, topocert.check(file)]):
        with pytest.raises(topocert.InputError, match="reads as refuted"):
            decided(check)
    assert decided(lambda: equal(topocert.check(file).facts["certifies"], "refuted"))[0] == "holds"
    topocert.deadlock("ring:5", "dateline", certificate=file)
    assert decided(lambda: topocert.check(file))[0] == "holds"


@pytest.mark.parametrize(
    ("check", "scope"),
    [
        (lambda: topocert.deadlock("ring:{n}", "dateline", for_="n=3..5", jobs=1), "3..5"),
        (lambda: topocert.paths("torus:3x3", "shortest", faults=1, jobs=1), "up to 1 failed link"),
        (lambda: topocert.prove(theorem(lambda x: x < 256, types={"x": topocert.U8})), "x in 0..255"),
    ],
)
def test_a_claim_keeps_the_range_of_the_result_that_it_returns(check, scope):
    result = Check("it is so", check, None, None).decide()
    assert result and scope in result.scope


def lucky():
    return theorem(lambda x: x + random.randrange(10**9) > 0, types={"x": topocert.U8})


LUCKY = lucky()


def test_running_a_theorem_that_draws_random_numbers_does_not_prove_it():
    for drawing in (LUCKY, theorem(lambda x: LUCKY(x), types={"x": topocert.U8})):
        result = drawing.exhaust()
        assert result.verdict == "unknown" and "random" in result.reason


@pytest.mark.parametrize(
    ("check", "over"),
    [
        (lambda: random.random() < 2, None),
        (lambda: random.random() > 2, None),
        (lambda n: random.Random(n).random() < 2, range(3)),
        (lambda: LUCKY(3), None),
        (LUCKY, range(3)),
    ],
)
def test_a_check_that_draws_random_numbers_is_statistical(check, over):
    assert decided(check, over) == ("unknown", "statistical")


def test_a_command_that_takes_a_seed_keeps_its_verdict():
    assert decided(lambda: topocert.embed("ring:4", "hypercube:2")) == ("holds", "decided")
