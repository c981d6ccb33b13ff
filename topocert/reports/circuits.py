"""What `protocol` and `simulate` show of circuit switching: a line for each strategy, and tables of delay."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from topocert.algorithms.hypercycle.circuit_protocol import protocol_on
from topocert.algorithms.hypercycle.circuit_simulation import Estimate, Point, SimulationSettings, by_strategy
from topocert.algorithms.hypercycle.circuit_switching import (
    Strategy,
    known_deadlock,
)
from topocert.reports.sheets import text_table
from topocert.verify.circuits.traces import CircuitFailure, SimulatedDeadlock, confirmed_cycle
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result, Verdict, done


def protocol_report(network: FormulaNetwork, checked: Result) -> Result:
    """The verdict on several strategies with a summary of them, or that on the only one."""
    results = checked.results
    caveat = known_deadlock(network, [Strategy(str(result.name)) for result in results if result])
    if len(results) == 1:
        return replace(results[0], name=None, details=(*results[0].details, *caveat))
    return replace(checked, details=(*_summary(results), *caveat))


def _summary(results: Sequence[Result]) -> tuple[str, ...]:
    """A line for each strategy, and then each different trace once."""
    lines, traces = [], dict[tuple[str, ...], list[str]]()
    for result in results:
        kind = result.failure.kind if isinstance(result.failure, CircuitFailure) else None
        outcome = f"{kind} in {result.facts[f'{kind}s']:,} of" if kind else "no deadlock or livelock in"
        batches, states = result.facts["batches"], result.facts["states"]
        counted = f"{outcome} {batches:,} batch{'es' * (batches != 1)}, {states:,} states"
        lines.append(f"{result.verdict.upper():7}  {result.name:14}  {result.reason or counted}")
        if kind:
            traces.setdefault((kind, *result.details), []).append(str(result.name))
    for (kind, *trace), names in traces.items():
        lines += ["", f"The {kind} under {', '.join(names)}", *(f"  {line}" for line in trace)]
    return (*lines, "")


def simulation_report(
    claim: str,
    setting: str,
    network: FormulaNetwork,
    half_duplex: bool,
    model: SimulationSettings,
    points: Sequence[Point],
    seed: int,
) -> Result:
    """The estimates, which decide nothing, unless a run deadlocked."""
    runs = [(point, run) for point in points for run in point.runs]
    each = f"{len(points[0].runs)} of {model.duration:g} time units for each entry"
    common: dict[str, Any] = {
        "scope": f"only these runs, {each}, from seed {seed}",
        "method": "statistical",
        "assumptions": (
            f"Poisson arrivals, uniform destinations, a hop time of {model.hop_time:g}, {model.polls} polls when "
            f"persisting, and e-cube from {model.long} hops when mixed.",
        ),
        "facts": {"events": sum(run.events for _, run in runs), "points": list(map(table_row, points))},
    }
    stuck = [(point, run) for point, run in runs if run.deadlock]
    if not stuck:
        caveat = known_deadlock(network, list(by_strategy(points)))
        headline = f"the simulation ran to its end ({setting}): these are estimates, not proofs"
        return done(claim, headline=headline, details=(*_table(points), *caveat), **common)
    point, run = min(stuck, key=lambda pair: len(pair[1].deadlock))
    cycle = confirmed_cycle(network, protocol_on(network, Strategy.E_CUBE, half_duplex), run.deadlock)
    failure = SimulatedDeadlock(cycle, point.strategy.value, point.load)
    when = f"At time {run.ended:.2f} of a run of {point.strategy} at load {point.load:g}:"
    return Result(
        claim,
        Verdict.REFUTED,
        failure=failure,
        headline=f"{' and '.join(dict.fromkeys(p.strategy for p, _ in stuck))} deadlocked ({setting})",
        details=(*_table(points), when, *failure.words()),
        **common,
    )


def table_row(point: Point) -> dict[str, Any]:
    """One strategy at one load, as the CSV file and the JSON give it."""
    row: dict[str, Any] = {"strategy": point.strategy.value, "load": point.load, "state": point.state}
    for name, found in (("delay", point.delay), ("throughput", point.throughput), ("bias", point.bias)):
        row[name], row[f"{name}_ci95"] = (float(f"{value:.6g}") for value in found) if found else (None, None)
    return {**row, "messages": point.messages, "runs": len(point.runs)}


def _cell(found: Estimate | None, decimals: int, otherwise: str) -> str:
    return f"{found.mean:.{decimals}f} ±{found.error:.{decimals}f}" if found else otherwise


def _table(points: Sequence[Point]) -> list[str]:
    columns, loads = by_strategy(points), sorted({point.load for point in points})
    cells = {(point.load, point.strategy): _cell(point.delay, 3, point.state) for point in points}
    rows = [[f"{load:g}", *(cells.get((load, strategy), "") for strategy in columns)] for load in loads]
    last = [column[-1] for column in columns.values()]
    rows.append(["carried", *(_cell(point.throughput, 3, "-") for point in last)])
    rows.append(["bias", *(_cell(point.bias, 1, "-") for point in last)])
    return [
        "Mean delay, in units of the time to send the data, with its 95% confidence interval:",
        *text_table(["load", *columns], rows),
        f"At load {loads[-1]:g}: the load carried, and the longest routes' set-up time over the shortest's.",
    ]
