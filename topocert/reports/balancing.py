"""What `balance` shows: the loads before and after MDS, beside those of the best one-hop schedule."""

from collections.abc import Iterable
from typing import Any

from topocert.algorithms.lcq.balance import Schedule, cap_for, imbalance
from topocert.algorithms.lcq.one_hop import Optimum
from topocert.reports.sheets import text_table
from topocert.verify.network import Network, plain, show
from topocert.verify.result import Result, done

_SHOWN = 32
"""The most nodes or moves that the text lists."""


def balance_report(
    claim: str,
    scope: str,
    network: Network,
    rows: list[dict[str, Any]],
    before: list[int],
    schedule: Schedule,
    optimum: Optimum,
    staged: bool,
) -> Result:
    """The rows of all stages, and the last stage in full. One run decides nothing about other loads."""
    last, names = rows[-1], list(map(plain, network.addresses))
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
    if staged:
        facts["mean_lif"] = sum(row["lif"] for row in rows) / len(rows)
    details = _stage_table(rows) if staged else _one_stage(network, before, schedule, optimum.schedule)
    headline = (
        f"{claim}: LIF {last['lif']:.1%}, where the best one-hop schedule has {last['optimal_lif']:.1%}"
    )
    return done(claim, scope=scope, method="run and checked", facts=facts, headline=headline, details=details)


def stage_row(stage: int, before: list[int], schedule: Schedule, best: Schedule) -> dict[str, Any]:
    """The figures of one stage: before it, after MDS, and after the best one-hop schedule."""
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


def rows_by_node(network: Network, sheet: list[tuple[list[int], ...]]) -> Iterable[tuple[object, ...]]:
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
