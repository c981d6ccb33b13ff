"""`topocert simulate`: delay against load under circuit switching."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topocert.algorithms.hypercycle import circuit_simulation as simulation
from topocert.algorithms.hypercycle.circuit_simulation import Estimate, Model, Point, Stuck
from topocert.algorithms.hypercycle.circuit_switching import (
    PAPERS_STRATEGIES,
    Strategy,
    as_hypercycle,
    diameter_of,
    fabric_of,
    known_deadlock,
    long_route,
    strategies_named,
)
from topocert.formats.output import check_writable
from topocert.names import load_network
from topocert.pictures.figures import drawing, picture_format
from topocert.questions.files import spares_inputs
from topocert.reports.sheets import text_table, write_csv
from topocert.verify.circuits.verdicts import protocol_on
from topocert.verify.delivery.replay import require
from topocert.verify.network import FormulaNetwork, plain, show
from topocert.verify.result import DONE, Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit


@spares_inputs
def simulate(
    network: Any,
    *,
    strategy: Sequence[str] = (),
    loads: str | float | Sequence[float] | None = None,
    half_duplex: bool = False,
    ports: int = 1,
    hop_time: float = 0.01,
    polls: int = 50,
    long: int | None = None,
    duration: float | None = None,
    runs: int = 5,
    seed: int = 0,
    output: str | Path | None = None,
    draw: str | Path | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
) -> Result:
    """Estimate delay against load for circuit switching on a hypercycle. The results are statistical.

    Args:
        network: A hypercube, ring, torus, complete graph or hypercycle, such as hypercube:4.
        strategy: e-cube, origin, random, persist, persist-length or mixed. Default: all.
        loads: Offered loads, such as 0.1,0.2,0.3, where 1 fills every channel. Default: up to saturation.
        half_duplex: The two directions of a link are one channel.
        ports: The circuits that one node may have under way at once.
        hop_time: The time for a header to make one hop, where sending the data takes 1.
        polls: How often a persisting header tries again before it retreats.
        long: The hops from which the mixed strategy follows e-cube. Default: three quarters of the diameter.
        duration: The time measured in each run, after a tenth as much to warm up. Default: by size.
        runs: Independent runs for each confidence interval.
        seed: The same seed gives the same results.
        output: Write the table to this CSV file.
        draw: Plot delay against load to this .svg, .png or .pdf file.
        jobs: Threads to use. Default: one for each core.
        timeout: Give up after this many seconds.
    """
    net = as_hypercycle(load_network(network))
    strategies = strategies_named(strategy, PAPERS_STRATEGIES)
    check_writable(output)
    check_writable(draw)
    if draw is not None:
        picture_format(draw)
    if output is not None and Path(output).suffix.lower() != ".csv":
        raise InputError(f"cannot write the table to '{output}': the name must end in .csv")
    setting = f"{net.name}, {'half' if half_duplex else 'full'} duplex, {ports} port{'s' * (ports != 1)}"
    claim = f"no simulated run of circuit switching deadlocked ({setting})"
    try:
        with time_limit(timeout):
            # A long ring is refused before its tables are built.
            simulation.runs_that_fit(net.size, diameter_of(net))
            fabric = fabric_of(net, half_duplex)
            duration = simulation.usual_duration(fabric, hop_time) if duration is None else duration
            model = Model(duration, ports, hop_time, polls, long_route(fabric.diameter, long))
            if loads is None:
                points = simulation.simulate_to_saturation(fabric, model, strategies, runs, seed, jobs)
            else:
                points = simulation.simulate(fabric, model, strategies, _loads(loads), runs, seed, jobs)
    except OutOfTime:
        reason = "The time limit passed. Try fewer loads or strategies, or a shorter --duration."
        return Result(claim, Verdict.UNKNOWN, "nothing was measured", "none", reason=reason)

    rows = [_row(point) for point in points]
    if output is not None:
        write_csv(output, list(rows[0]), [list(row.values()) for row in rows])
    if draw is not None:
        _plot(draw, points, f"Simulated circuit switching: {setting}")
    facts = {"events": sum(run.events for p in points for run in p.runs), "points": rows}
    common: dict[str, Any] = {
        "scope": f"only these runs, {runs} of {duration:g} time units for each entry, from seed {seed}",
        "method": "statistical",
        "assumptions": (
            f"Poisson arrivals, uniform destinations, a hop time of {hop_time:g}, {polls} polls when "
            f"persisting, and e-cube from {model.long} hops when mixed.",
        ),
        "facts": facts,
    }
    details = _table(points)
    stuck = [(point, run) for point in points for run in point.runs if run.deadlock]
    if not stuck:
        details += known_deadlock(net, strategies)
        headline = f"the simulation ran to its end ({setting}): these are estimates, not proofs"
        return Result(claim, Verdict.HOLDS, headline=headline, details=tuple(details), label=DONE, **common)
    point, run = min(stuck, key=lambda pair: len(pair[1].deadlock))
    _confirm(net, half_duplex, run.deadlock)
    details.append(f"At time {run.ended:.2f} of a run of {point.strategy} at load {point.load:g}:")
    counterexample, lines = _describe(net, run.deadlock)
    return Result(
        claim,
        Verdict.REFUTED,
        counterexample={**counterexample, "strategy": point.strategy.value, "load": point.load},
        headline=f"{' and '.join(dict.fromkeys(p.strategy for p, _ in stuck))} deadlocked ({setting})",
        details=(*details, *lines),
        **common,
    )


def _loads(loads: str | float | Sequence[float]) -> list[float]:
    items: Any = loads.replace(",", " ").split() if isinstance(loads, str) else loads
    try:
        numbers = sorted({float(items)} if isinstance(items, int | float) else set(map(float, items)))
    except (TypeError, ValueError):
        numbers = []
    if not numbers:
        raise InputError(f"the loads must be numbers such as 0.1,0.2,0.3, not {loads!r}")
    return numbers


def _row(point: Point) -> dict[str, Any]:
    row: dict[str, Any] = {"strategy": point.strategy.value, "load": point.load, "state": point.state}
    for name, found in (("delay", point.delay), ("throughput", point.throughput), ("bias", point.bias)):
        row[name], row[f"{name}_ci95"] = (float(f"{value:.6g}") for value in found) if found else (None, None)
    return {**row, "messages": point.messages, "runs": len(point.runs)}


def _cell(found: Estimate | None, decimals: int, otherwise: str) -> str:
    return f"{found.mean:.{decimals}f} ±{found.error:.{decimals}f}" if found else otherwise


def _by_strategy(points: Sequence[Point]) -> dict[Strategy, list[Point]]:
    return {strategy: list(group) for strategy, group in itertools.groupby(points, lambda p: p.strategy)}


def _table(points: Sequence[Point]) -> list[str]:
    columns, loads = _by_strategy(points), sorted({point.load for point in points})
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


def _confirm(network: FormulaNetwork, half_duplex: bool, cycle: Sequence[Stuck]) -> None:
    """Each circuit is on its route by the routing function itself, and wants what the next one holds."""
    rules = protocol_on(network, Strategy.E_CUBE, half_duplex)
    for stuck, following in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
        route = (*stuck.path, stuck.wants)
        for hops in range(1, len(route)):
            ((wanted, after),) = rules.wanted(route[:hops], stuck.dst)
            require(after.path == route[: hops + 1], "a simulated circuit left its e-cube route")
        require(wanted in rules.held(following.path), "a simulated circuit waits for a free channel")


def _describe(network: FormulaNetwork, cycle: Sequence[Stuck]) -> tuple[dict[str, Any], list[str]]:
    steps, lines = [], []
    for stuck in cycle:
        *path, wants, dst = map(network.address, (*stuck.path, stuck.wants, stuck.dst))
        flow = [plain(path[0]), plain(dst)]
        steps += [
            {"from": plain(a), "to": plain(b), "vc": 0, "flow": flow} for a, b in itertools.pairwise(path)
        ]
        held, wanted = "→".join(map(show, path)), f"{show(path[-1])}→{show(wants)}"
        lines.append(f"  {show(path[0])}→{show(dst)} holds {held} and waits for {wanted}")
    return {"kind": "deadlock", "cycle": steps}, lines


def _plot(path: str | Path, points: Sequence[Point], title: str) -> None:
    with drawing(path, 7.5, 4.8) as figure:
        axes = figure.subplots()
        for strategy, column in _by_strategy(points).items():
            index = PAPERS_STRATEGIES.index(strategy)
            steady = [(point.load, *point.delay) for point in column if point.delay]
            ended = next((point for point in column if point.overloaded), None)
            label = f"{strategy} ({ended.state} at {ended.load:g})" if ended else str(strategy)
            load, delay, error = zip(*steady, strict=True) if steady else ((), (), ())
            style: Any = {"marker": "osx^vD"[index], "color": f"C{index}", "markerfacecolor": "none"}
            axes.errorbar(load, delay, error, label=label, capsize=2, linewidth=1.2, **style)
        # The curves climb without bound near saturation, which would flatten the rest of them.
        highest = max((point.delay.mean + point.delay.error for point in points if point.delay), default=2)
        lowest = min((point.delay.mean for point in points if point.delay), default=1)
        axes.set_ylim(1 - (min(highest, 10 * lowest) - 1) / 20, min(highest * 1.05, 10 * lowest))
        axes.set_xlim(left=0)
        axes.set_xlabel("Offered load (share of the network's capacity)")
        axes.set_ylabel("Mean delay (data times), with 95% interval")
        axes.set_title(title, fontsize=11)
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", fontsize=9)
