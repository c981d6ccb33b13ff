"""Balance the load of a network by Minimum Distance Scheduling."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from topocert.algorithms.lcq.one_hop import OneHop
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.proofs.lcq.balance_checks import optimum_fault, schedule_fault
from topocert.questions.balancing import stages_asked
from topocert.questions.deciding import with_reading
from topocert.questions.files import spares_inputs
from topocert.reports.balancing import balance_report, rows_by_node, stage_row
from topocert.reports.sheets import check_sheet, write_sheet
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.theorems.failing_values import FailingValues

MAX_NODES = 2**22
_PROMISE = "keeps every task and moves none more than one hop"


@spares_inputs
def balance(
    network: NetworkLike,
    *,
    loads: PathLike | Sequence[int] | Mapping[Any, int] | None = None,
    workload: Literal["scatter", "tree"] | None = None,
    stages: int | None = None,
    seed: int = 1,
    output: PathLike | None = None,
    timeout: float | None = None,
) -> Result:
    """Run Minimum Distance Scheduling (MDS), and set the best one-hop schedule beside it.

    The load imbalance factor, LIF, is (greatest load - mean load) / mean load.

    Args:
        network: A name such as lcq:15, or a file.
        loads: Tasks on each node, in node order, as in 4,0,0,0,0; or a file with the columns node,load.
        workload: Without loads: scatter (the default) throws more tasks onto random nodes at each stage, and
            tree starts from one task and doubles the tasks at each stage.
        stages: How many stages of the workload to run. 10 by default.
        seed: For the scatter workload.
        output: A .csv or .tex file for each node's load before and after each stage.
        timeout: Seconds, after which the verdict is unknown.
    """
    check_sheet(output)
    claim = f"MDS {_PROMISE}"
    rows: list[dict[str, Any]] = []
    sheet: list[tuple[list[int], ...]] = []
    try:
        with time_limit(timeout):
            net = load_network(network)
            what = f"{net.name} has {{}} nodes to balance"
            refuse_above(MAX_NODES, net.size, what, "Try a smaller network.")
            claim = f"MDS on {net.name} {_PROMISE}"
            scope, runs = stages_asked(net, loads, workload, stages, seed)
            one_hop = OneHop(net.links)
            for before, schedule in runs:
                if fault := schedule_fault(net.links, before, schedule):
                    values = FailingValues({"loads": before}, fault)
                    refuted = Result(claim, Verdict.REFUTED, scope, failure=values, reason=fault)
                    return with_reading(refuted, net)
                optimum = one_hop.best(before, schedule)
                if fault := optimum_fault(net.links, before, optimum):
                    raise RuntimeError(f"the best one-hop schedule failed its check: {fault}")
                rows.append(stage_row(len(rows) + 1, before, schedule, optimum.schedule))
                if output is not None:
                    sheet.append((before, schedule.loads, optimum.schedule.loads))
    except OutOfTime:
        return Result(claim, Verdict.UNKNOWN, reason=f"The time limit passed after {len(rows)} stages.")
    if output is not None:
        write_sheet(output, ["stage", "node", "before", "after", "optimal"], rows_by_node(net, sheet))
    report = balance_report(claim, scope, net, rows, before, schedule, optimum, staged=loads is None)
    return with_reading(report, net)
