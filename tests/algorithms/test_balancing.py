import itertools
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from topocert.algorithms.hypercycle.family import hypercube, path
from topocert.algorithms.lcq import workloads
from topocert.algorithms.lcq.balance import Schedule, imbalance, minimum_distance_schedule
from topocert.algorithms.lcq.family import lcq
from topocert.algorithms.lcq.one_hop import MAX_TASKS, OneHop, Optimum
from topocert.algorithms.networks.tree import tree
from topocert.formats.graph_objects import from_networkx
from topocert.proofs.lcq.balance_checks import optimum_fault, schedule_fault
from topocert.verify.runtime.errors import InputError


@pytest.mark.parametrize(
    ("before", "after", "lif"),
    [
        ([4, 0, 0, 0, 0], [2, 0, 1, 1, 0], Fraction(3, 2)),
        ([0, 0, 2, 3, 0], [1, 1, 1, 2, 0], 1),
        ([16, 0, 0, 0, 0, 0, 0, 0], [8, 0, 2, 2, 0, 2, 2, 0], 3),
        ([1, 0], [1, 0], 1),
        ([0, 0, 0], [0, 0, 0], 0),
    ],
)
def test_worked_examples(before, after, lif):
    assert minimum_distance_schedule(lcq(len(before)).links, before).loads == after
    assert imbalance(after) == lif


def test_draws_follow_the_recurrence_across_calls():
    state, expected = 1, []
    for _ in range(50):
        state = (6364136223846793005 * state + 1442695040888963407) % 2**64
        expected.append(state >> 33)
    draws = workloads.Draws(1)
    assert [*draws.take(1), *draws.take(49)] == expected


def test_seeded_workloads():
    stages = workloads.run_stages(lcq(8).links, workloads.scatter(1), 2)
    assert [(before, schedule.loads) for before, schedule in stages] == [
        ([0, 1, 2, 1, 1, 0, 3, 0], [1, 1, 1, 1, 1, 0, 3, 0]),
        ([1, 1, 5, 2, 3, 2, 1, 1], [2, 2, 3, 2, 2, 2, 1, 2]),
    ]
    for network, lif in [(lcq(16), 1), (hypercube(4), 0), (lcq(64), 7)]:
        *_, (before, last) = workloads.run_stages(network.links, workloads.task_tree, 10)
        assert (sum(before), imbalance(last.loads)) == (1024, lif)


@pytest.mark.parametrize("most", [3, 40, 2**16, MAX_TASKS // 9])
@pytest.mark.parametrize(
    "network",
    [lcq(9), path(7), tree(2), from_networkx(nx.gnm_random_graph(7, 12, 1, directed=True))],
    ids=repr,
)
def test_the_optimum_is_halls_bound(network, most):
    rng, nodes, links = random.Random(most), range(network.size), network.links
    subsets = [s for size in nodes for s in itertools.combinations(nodes, size + 1)]
    reach = [len({*s, *(v for u in s for v in network.neighbours(u))}) for s in subsets]
    for _ in range(8):
        before = [rng.choice([0, rng.randint(0, most)]) for _ in nodes]
        schedule = minimum_distance_schedule(links, before)
        optimum = OneHop(links).best(before, schedule)
        bound = max(-(-sum(before[u] for u in s) // room) for s, room in zip(subsets, reach, strict=True))
        assert max(optimum.schedule.loads) == bound
        assert schedule_fault(links, before, schedule) is None
        assert optimum_fault(links, before, optimum) is None


@pytest.mark.parametrize(
    ("before", "after", "moves", "fault"),
    [
        ([3, 0, 0], [2, 0, 1], [(0, 2, 1)], "no link"),
        ([3, 0, 0], [2, 0, 1], [(0, -1, 1)], "no link"),
        ([3, 0, 0], [2, 1, 0], [(1, 0, -1)], "no tasks"),
        ([3, 0, 0], [1, 1, 1], [(0, 1, 2), (1, 2, 1)], "more tasks than it began with"),
        ([3, 0, 0], [3, 0, 0], [(0, 1, 2**62)] * 4, "more tasks than it began with"),
        ([3, 0, 0], [1, 1, 0], [(0, 1, 1)], "do not lead"),
        ([1, 0, 2], [0, 1, 2], [(0, 1, 1)], "below the cap gives"),
        ([2, 1, 0], [1, 2, 0], [(0, 1, 1)], "above the cap takes"),
        ([3, 0, 0], [1, 2, 0], [(0, 1, 2)], "crosses the cap"),
        ([9, 0, 0], [6, 3, 0], [(0, 1, 1)] * 3, "as many moves"),
        ([3, 0, 0], [3, 0, 0], [], "still possible"),
    ],
)
def test_a_broken_schedule_is_caught(before, after, moves, fault):
    assert fault in schedule_fault(
        path(3).links, before, Schedule(after, np.reshape(moves, (-1, 3)).astype(int))
    )


@pytest.mark.parametrize("bottleneck", [[], [0], [0, 0, 0], [0, 1, 2]])
def test_a_schedule_that_is_not_the_best_is_caught(bottleneck):
    stalled = Optimum(Schedule([2, 1, 0], np.empty((0, 3), int)), bottleneck)
    assert "lower peak" in optimum_fault(path(3).links, [2, 1, 0], stalled)


def test_the_optimum_is_exact_up_to_32_bits_and_refused_beyond():
    links, before = path(4).links, [0, MAX_TASKS - 5, 5, 0]
    optimum = OneHop(links).best(before, Schedule(before, np.empty((0, 3), np.int64)))
    assert max(optimum.schedule.loads) == -(-(MAX_TASKS - 5) // 3)
    assert optimum_fault(links, before, optimum) is None
    before[0] = 1
    with pytest.raises(InputError, match="above the limit"):
        OneHop(links).best(before, minimum_distance_schedule(links, before))
