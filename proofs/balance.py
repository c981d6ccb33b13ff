"""What Minimum Distance Scheduling guarantees: checked on each run, and proved of its step for all loads."""

from collections.abc import Sequence

import numpy as np

from topocert.algorithms.balance import Schedule, cap_for, hand_over, stage
from topocert.algorithms.lcq import lcq
from topocert.algorithms.one_hop import Optimum
from topocert.verify.links import NONE, Ints, Links, distinct
from topocert.verify.theorem import Theorem, assume, theorem

EACH_MOVE = "A stage only repeats this move on linked nodes, so what each move keeps true is true at its end."


@theorem(scope="all loads", written=[EACH_MOVE])
def a_move_keeps_every_task(donor: int, acceptor: int, cap: int) -> bool:
    """MDS conserves tasks, makes no load negative and never raises the greatest load."""
    assume(donor >= 0 and acceptor >= 0 and cap >= 0)
    after = hand_over(donor, acceptor, cap)
    return sum(after) == donor + acceptor and min(after) >= 0 and max(after) <= max(donor, acceptor)


@theorem(scope="all loads", written=[EACH_MOVE])
def no_node_crosses_the_cap(donor: int, acceptor: int, cap: int) -> bool:
    """In MDS only a node above the cap gives, only one below it takes, and neither crosses it.

    So no node does both, and no task moves twice.
    """
    gave, took = hand_over(donor, acceptor, cap)
    return min(donor, cap) <= gave <= donor and acceptor <= took <= max(acceptor, cap)


@theorem(scope="all loads", written=[EACH_MOVE])
def a_move_makes_progress(donor: int, acceptor: int, cap: int) -> bool:
    """Each move of MDS brings a node to the cap, and lowers the excess by the tasks that it carries."""
    gave, took = hand_over(donor, acceptor, cap)
    excess = max(donor - cap, 0) + max(acceptor - cap, 0)
    lowered = max(gave - cap, 0) + max(took - cap, 0) == excess - (donor - gave)
    return lowered and (gave == donor or (gave == cap != donor) or (took == cap != acceptor))


@theorem(
    scope="all loads",
    written=["A stage tries each link of each node above the cap, and no node crosses the cap later."],
)
def a_move_settles_its_link(donor: int, acceptor: int, cap: int) -> bool:
    """After MDS no node above the cap has a link to one below it."""
    gave, took = hand_over(donor, acceptor, cap)
    return not gave > cap > took


@theorem
def the_cap_is_the_least_peak(total: int, nodes: int) -> bool:
    """The cap is the least load at which the nodes can hold all the tasks."""
    assume(total >= 0 and nodes >= 1)
    cap = cap_for(total, nodes)
    return (cap - 1) * nodes < total <= cap * nodes


def whole_stage(name: str, links: Links) -> Theorem:
    """The loop of MDS itself, with no written step, for all loads on one network."""
    start, tail, head = links.start.tolist(), links.tail.tolist(), links.head.tolist()
    nodes = range(links.size)

    @theorem(
        name="a_stage_keeps_its_promises",
        claim=f"A whole stage of MDS on {name} conserves tasks, moves each at most one hop, and settles each link",
        types={"before": tuple[(int,) * links.size]},  # type: ignore[misc]
    )
    def promises(before: tuple[int, ...]) -> bool:
        assume(min(before) >= 0)
        cap = cap_for(sum(before), len(before))
        after, carried = stage(before, start, head)
        kept = all(tasks >= 0 for tasks in carried)
        for u in nodes:
            gave = sum(carried[link] for link in range(len(head)) if tail[link] == u)
            took = sum(carried[link] for link in range(len(head)) if head[link] == u)
            kept = kept and after[u] == before[u] - gave + took and (gave == 0 or took == 0)
            kept = kept and min(before[u], cap) <= after[u] <= max(before[u], cap)
        return kept and not any(after[u] > cap > after[v] for u, v in zip(tail, head, strict=True))

    return promises


# The smallest LCQ on which MDS can stall.
a_stage_keeps_its_promises = whole_stage("lcq:5", lcq(5).links)


def _columns(schedule: Schedule) -> Ints:
    return np.array(list(zip(*schedule.moves, strict=True)), np.int64).reshape(3, -1)


def one_hop_fault(links: Links, before: Sequence[int], schedule: Schedule) -> str | None:
    """Why the schedule is not a way to its loads in which each task moves at most one hop, if it is not."""
    donors, acceptors, tasks = _columns(schedule)
    ends = np.append(donors, acceptors)
    if ((ends < 0) | (ends >= links.size)).any() or (links.find(donors, acceptors) == NONE).any():
        return "a move takes no link"
    if (tasks <= 0).any():
        return "a move carries no tasks"
    loads = list(before)
    for move in schedule.moves:
        loads[move.donor] -= move.tasks
    if min(loads) < 0:
        return "a node gives more tasks than it began with"
    for move in schedule.moves:
        loads[move.acceptor] += move.tasks
    return None if loads == schedule.loads else "the moves do not lead to the final loads"


def schedule_fault(links: Links, before: Sequence[int], schedule: Schedule) -> str | None:
    """Which promise of MDS the schedule breaks, if any."""
    if fault := one_hop_fault(links, before, schedule):
        return fault
    cap = (sum(before) + links.size - 1) // links.size
    began, ended = np.array(before), np.array(schedule.loads)
    donors, acceptors, _ = _columns(schedule)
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
    if peak and sum(before[node] for node in crowded.tolist()) <= (peak - 1) * within_reach:
        return "the bottleneck does not rule out a lower peak"
    return None
