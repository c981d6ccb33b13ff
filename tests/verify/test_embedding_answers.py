"""verify/ words an embedding's verdict, and must refuse parts that belong to another question."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from topocert.algorithms.embedding.link_paths import find_paths
from topocert.names import load_network
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.embedding.answers import as_answer, check_proposal, optimised, rated
from topocert.verify.embedding.failures import Collision, LongLink
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.embedding.obstacles import Question, find_obstacle
from topocert.verify.placement import listed

TRIANGLE, SQUARE = load_network("ring:3"), load_network("ring:4")
LOOSE = Question(TRIANGLE, SQUARE, 1, 2, 2)


def checked(images, **options):
    return check_embedding(listed(TRIANGLE, SQUARE, [np.array(images)]), find_paths=find_paths, **options)


def test_a_map_answers_only_a_question_whose_bounds_it_keeps():
    assert as_answer(LOOSE, checked([0, 1, 2])).claim == LOOSE.claim
    assert as_answer(LOOSE.with_bound("dilation", 1), checked([0, 1, 2])) is None


@pytest.mark.parametrize(
    "question, images, options",
    [
        (replace(LOOSE, copies=2), [0, 1, 2], {}),
        (replace(LOOSE, host=load_network("path:4")), [0, 1, 2], {}),
        (LOOSE, [0, 1, 1], {"one_to_one": False}),
        (LOOSE, [0, 1, 1], {}),
    ],
)
def test_a_map_of_something_else_is_no_answer(question, images, options):
    with pytest.raises(ReplayFailed):
        as_answer(question, checked(images, **options))


def test_a_wrong_proposal_is_never_reported():
    with pytest.raises(ReplayFailed):
        check_proposal(LOOSE, np.array([0, 1, 1]), find_paths)


def test_optimal_needs_a_refutation_of_the_same_question():
    best, tight = checked([0, 1, 2]), LOOSE.with_bound("dilation", 1)
    assert not optimised(LOOSE, "dilation", best, None).facts["optimal"]
    assert not rated(LOOSE, best, {}).facts["optimal"]
    assert optimised(LOOSE, "dilation", best, find_obstacle(tight)).facts["optimal"]
    with pytest.raises(ReplayFailed):
        optimised(LOOSE, "dilation", best, find_obstacle(tight.with_bound("copies", 2)))


def test_counterexamples_are_typed_and_survive_pickling():
    assert checked([0, 1, 1]).failure == Collision((1, 2), (0, 0), 1)
    assert pickle.loads(pickle.dumps(checked([0, 1, 2], dilation=1))).failure == LongLink(
        (0, 2), (0, 2), 0, 1, 2
    )
