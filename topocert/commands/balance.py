"""Balance the load of a network by Minimum Distance Scheduling."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from topocert.algorithms.lcq import workloads
from topocert.algorithms.lcq.balance import Schedule, cap_for, imbalance, minimum_distance_schedule
from topocert.algorithms.lcq.one_hop import MAX_TASKS, OneHop
from topocert.formats.output import PathLike, check_writable
from topocert.formats.tables.loads import read_loads
from topocert.names import NetworkLike, load_network
from topocert.proofs.lcq.balance_checks import optimum_fault, schedule_fault
from topocert.questions.deciding import with_reading
from topocert.questions.files import spares_inputs
from topocert.reports.sheets import text_table, write_csv
from topocert.verify.network import Network, plain, show
from topocert.verify.result import DONE, Result, Verdict
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import OutOfTime, time_limit, tracked

STAGES = 10
MAX_NODES = 2**22
MAX_DRAWS = 2**30
MAX_STAGES = 10**4
_SHOWN = 32
"""The most nodes or moves that the text lists."""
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
        output: A CSV file for each node's load before and after each stage.
        timeout: Seconds, after which the verdict is unknown.
    """
    check_writable(output)
    claim = f"MDS {_PROMISE}"
    rows: list[dict[str, Any]] = []
    sheet: list[tuple[list[int], ...]] = []
    try:
        with time_limit(timeout):
            net = load_network(network)
            what = f"{net.name} has {{}} nodes to balance"
            refuse_above(MAX_NODES, net.size, what, "Try a smaller network.")
            claim = f"MDS on {net.name} {_PROMISE}"
            scope, runs = _runs(net, loads, workload, stages, seed)
            one_hop = OneHop(net.links, (stages or STAGES) if loads is None else 1)
            for before, schedule in runs:
                if fault := schedule_fault(net.links, before, schedule):
                    values = {"kind": "values", "values": {"loads": before}}
                    refuted = Result(claim, Verdict.REFUTED, scope, counterexample=values, reason=fault)
                    return with_reading(refuted, net)
                optimum = one_hop.best(before, schedule)
                if fault := optimum_fault(net.links, before, optimum):
                    raise RuntimeError(f"the best one-hop schedule failed its check: {fault}")
                rows.append(_stage(len(rows) + 1, before, schedule, optimum.schedule))
                if output is not None:
                    sheet.append((before, schedule.loads, optimum.schedule.loads))
    except OutOfTime:
        return Result(claim, Verdict.UNKNOWN, reason=f"The time limit passed after {len(rows)} stages.")
    if output is not None:
        write_csv(output, ["stage", "node", "before", "after", "optimal"], _by_node(net, sheet))
    last, names = rows[-1], list(map(plain, net.addresses))
    facts = {
        "loads": schedule.loads,
        "lif": last["lif"],
        "optimal_lif": last["optimal_lif"],
        "balanced": last["max_load"] == last["cap"],
        "before": before,
        "moves": _moves(names, schedule),
        "optimal_loads": optimum.schedule.loads,
        "optimal_moves": _moves(names, optimum.schedule),
        "bottleneck": [names[node] for node in optimum.bottleneck],
        "stages": rows,
    }
    if loads is None:
        facts["mean_lif"] = sum(row["lif"] for row in rows) / len(rows)
    details = _stage_table(rows) if loads is None else _one_stage(net, before, schedule, optimum.schedule)
    headline = (
        f"{claim}: LIF {last['lif']:.1%}, where the best one-hop schedule has {last['optimal_lif']:.1%}"
    )
    result = Result(
        claim,
        Verdict.HOLDS,
        scope,
        "run and checked",
        (),
        facts,
        headline=headline,
        details=details,
        label=DONE,
    )
    return with_reading(result, net)


def _runs(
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


def _stage(stage: int, before: list[int], schedule: Schedule, best: Schedule) -> dict[str, Any]:
    return {
        "stage": stage,
        "tasks": sum(before),
        "cap": cap_for(sum(before), len(before)),
        "max_before": max(before),
        "max_load": max(schedule.loads),
        "optimal_max_load": max(best.loads),
        "lif_before": float(imbalance(before)),
        "lif": float(imbalance(schedule.loads)),
        "optimal_lif": float(imbalance(best.loads)),
    }


def _moves(names: list[Any], schedule: Schedule) -> list[dict[str, Any]]:
    return [
        {"from": names[donor], "to": names[acceptor], "tasks": tasks}
        for donor, acceptor, tasks in zip(*schedule.moves.T.tolist(), strict=True)
    ]


def _by_node(network: Network, sheet: list[tuple[list[int], ...]]) -> Iterable[tuple[object, ...]]:
    names = [address if isinstance(address, int) else show(address) for address in network.addresses]
    for stage, columns in enumerate(sheet, 1):
        for row in zip(names, *columns, strict=True):
            yield stage, *row


def _stage_table(rows: list[dict[str, Any]]) -> tuple[str, ...]:
    header = ["stage", "tasks", "cap", "peak before", "MDS", "best", "LIF before", "MDS", "best"]
    cells = [
        [f"{value:.1%}" if isinstance(value, float) else value for value in row.values()] for row in rows
    ]
    return tuple(text_table(header, cells, left=0))


def _one_stage(network: Network, before: list[int], schedule: Schedule, best: Schedule) -> tuple[str, ...]:
    listed = network.addresses if network.size <= _SHOWN else []
    columns = before, schedule.loads, best.loads
    rows: list[list[object]] = [[show(node), *loads] for node, *loads in zip(listed, *columns, strict=False)]
    rows += [["peak", *map(max, columns)], ["LIF", *(f"{float(imbalance(c)):.1%}" for c in columns)]]
    lines = text_table(["node" if listed else "", "before", "MDS", "best"], rows)
    for label, moves in (("MDS", schedule.moves), ("Best", best.moves)):
        shown = (f"{show(network.address(u))}→{show(network.address(v))} ({tasks})" for u, v, tasks in moves)
        lines.append(f"{label} moves: {len(moves) if len(moves) > _SHOWN else ', '.join(shown) or 'none'}")
    return tuple(lines)
