"""Which loads `balance` is asked to schedule: those that are given, or the stages of a workload."""

from collections.abc import Iterable
from typing import Any

from topocert.algorithms.lcq import workloads
from topocert.algorithms.lcq.balance import Schedule, minimum_distance_schedule
from topocert.algorithms.lcq.one_hop import MAX_TASKS
from topocert.formats.tables.loads import read_loads
from topocert.verify.network import Network
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import tracked

STAGES = 10
MAX_DRAWS = 2**30
MAX_STAGES = 10**4


def stages_asked(
    network: Network, loads: Any, workload: str | None, stages: int | None, seed: int
) -> tuple[str, Iterable[tuple[list[int], Schedule]]]:
    """What is to be run, in words, and the loads before each stage with its schedule."""
    if loads is not None:
        if workload is not None or stages is not None:
            raise InputError("give either loads, which are balanced once, or a workload and its stages")
        before = read_loads(loads, network)
        refuse_above(MAX_TASKS, sum(before), "the loads add up to {} tasks", "Count in larger units.")
        return "these loads", [(before, minimum_distance_schedule(network.links, before))]
    stages = STAGES if stages is None else stages
    if stages < 1:
        raise InputError(f"the number of stages must be at least 1, not {stages}")
    fewer = "Try fewer stages."
    refuse_above(MAX_STAGES, stages, "the workload has {} stages", fewer)
    source: workloads.Workload
    if workload == "tree":
        refuse_above(MAX_TASKS, 2**stages, "the last stage has {} tasks", fewer)
        source, scope = workloads.task_tree, "this run of the tree workload"
    elif workload in (None, "scatter"):
        refuse_above(MAX_DRAWS, network.size * stages * (stages + 1) // 2, "the workload has {} tasks", fewer)
        source, scope = (
            workloads.scatter(seed),
            f"this run of the scatter workload (seed {seed}), which is one sample",
        )
    else:
        raise InputError(f"there is no workload '{workload}': choose scatter or tree")
    return scope, tracked(workloads.run_stages(network.links, source, stages), stages, "Balancing")
