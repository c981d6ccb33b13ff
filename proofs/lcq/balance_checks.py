"""What is checked of each schedule before `balance` reports it."""

from collections.abc import Sequence

import numpy as np

from topocert.algorithms.lcq.balance import Schedule
from topocert.algorithms.lcq.one_hop import Optimum
from topocert.verify.graphs.links import NONE, Links, distinct, total


def one_hop_fault(links: Links, before: Sequence[int], schedule: Schedule) -> str | None:
    """Why the schedule is not a way to its loads in which each task moves at most one hop, if it is not."""
    donors, acceptors, tasks = schedule.moves.T
    ends = np.append(donors, acceptors)
    if ((ends < 0) | (ends >= links.size)).any() or (links.find(donors, acceptors) == NONE).any():
        return "a move takes no link"
    if (tasks <= 0).any():
        return "a move carries no tasks"
    loads = np.array(before, np.int64)
    np.subtract.at(loads, donors, tasks)
    if total(tasks) > sum(before) or loads.min() < 0:
        return "a node gives more tasks than it began with"
    np.add.at(loads, acceptors, tasks)
    return None if loads.tolist() == schedule.loads else "the moves do not lead to the final loads"


def schedule_fault(links: Links, before: Sequence[int], schedule: Schedule) -> str | None:
    """Which promise of MDS the schedule breaks, if any."""
    if fault := one_hop_fault(links, before, schedule):
        return fault
    cap = (sum(before) + links.size - 1) // links.size
    began, ended = np.array(before), np.array(schedule.loads)
    donors, acceptors, _ = schedule.moves.T
    promises = {
        "a node at or below the cap gives tasks": (began[donors] > cap).all(),
        "a node at or above the cap takes tasks": (began[acceptors] < cap).all(),
        "a node crosses the cap": (ended[donors] >= cap).all() and (ended[acceptors] <= cap).all(),
        "there are as many moves as nodes": len(donors) < links.size,
        "a move is still possible": not ((ended[links.tail] > cap) & (ended[links.head] < cap)).any(),
    }
    return next((fault for fault, kept in promises.items() if not kept), None)


def optimum_fault(links: Links, before: Sequence[int], optimum: Optimum) -> str | None:
    """Why the schedule is not shown to have the lowest peak of all one-hop schedules, if it is not."""
    if fault := one_hop_fault(links, before, optimum.schedule):
        return fault
    crowded = distinct(np.array(optimum.bottleneck, np.int64))
    within_reach = len(distinct(np.append(crowded, links.head[links.leaving(crowded)])))
    peak = max(optimum.schedule.loads)
    if peak and total(np.array(before)[crowded]) <= (peak - 1) * within_reach:
        return "the bottleneck does not rule out a lower peak"
    return None
