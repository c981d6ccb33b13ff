"""What Minimum Distance Scheduling guarantees, proved of its step for all loads."""

from itertools import accumulate

from topocert.algorithms.lcq.balance import cap_for, hand_over, stage
from topocert.algorithms.lcq.family import lcq
from topocert.proofs.theorem import Theorem, assume, theorem
from topocert.verify.network import Network

TOPIC = "balance"
"""These hold on any network, so they are not named after the LCQ."""


@theorem(scope="all loads")
def a_move_keeps_every_task(donor: int, acceptor: int, cap: int) -> bool:
    """One move of MDS conserves tasks, makes no load negative and never raises the greatest load."""
    assume(donor >= 0 and acceptor >= 0 and cap >= 0)
    after = hand_over(donor, acceptor, cap)
    return sum(after) == donor + acceptor and min(after) >= 0 and max(after) <= max(donor, acceptor)


@theorem(scope="all loads")
def no_move_crosses_the_cap(donor: int, acceptor: int, cap: int) -> bool:
    """In one move of MDS only a node above the cap gives, only one below it takes, and neither crosses it."""
    gave, took = hand_over(donor, acceptor, cap)
    return min(donor, cap) <= gave <= donor and acceptor <= took <= max(acceptor, cap)


@theorem(scope="all loads")
def a_move_makes_progress(donor: int, acceptor: int, cap: int) -> bool:
    """Each move of MDS brings a node to the cap, and lowers the excess by the tasks that it carries."""
    gave, took = hand_over(donor, acceptor, cap)
    excess = max(donor - cap, 0) + max(acceptor - cap, 0)
    lowered = max(gave - cap, 0) + max(took - cap, 0) == excess - (donor - gave)
    return lowered and (gave == donor or (gave == cap != donor) or (took == cap != acceptor))


@theorem(scope="all loads")
def a_move_settles_its_link(donor: int, acceptor: int, cap: int) -> bool:
    """One move of MDS never leaves the donor above the cap and the acceptor below it."""
    gave, took = hand_over(donor, acceptor, cap)
    return not gave > cap > took


@theorem
def the_cap_is_the_least_peak(total: int, nodes: int) -> bool:
    """The cap is the least load at which the nodes can hold all the tasks."""
    assume(total >= 0 and nodes >= 1)
    cap = cap_for(total, nodes)
    return (cap - 1) * nodes < total <= cap * nodes


def whole_stage(network: Network) -> Theorem:
    """The loop of MDS itself, for all loads on one network."""
    nodes = range(network.size)
    near = [network.neighbours(u) for u in nodes]
    start = [0, *accumulate(map(len, near))]
    tail, head = [u for u in nodes for _ in near[u]], [v for u in nodes for v in near[u]]

    @theorem(
        name="a_stage_keeps_its_promises",
        claim=f"A whole stage of MDS on {network.name} conserves tasks, moves each at most one hop, "
        "and settles each link",
        types={"before": tuple[(int,) * network.size]},  # type: ignore[misc]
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
a_stage_keeps_its_promises = whole_stage(lcq(5))
