"""`topocert simulate`: delay against load under circuit switching."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topocert.algorithms.hypercycle import circuit_simulation as simulation
from topocert.algorithms.hypercycle.circuit_simulation import SimulationSettings
from topocert.algorithms.hypercycle.circuit_switching import (
    PAPERS_STRATEGIES,
    as_hypercycle,
    channel_tables,
    long_route,
    strategies_named,
)
from topocert.algorithms.hypercycle.network import diameter_of
from topocert.formats.output import check_writable
from topocert.names import load_network
from topocert.pictures.delays import plot_delays
from topocert.pictures.figures import picture_format
from topocert.questions.files import spares_inputs
from topocert.reports.circuits import simulation_report, table_row
from topocert.reports.sheets import check_sheet, write_sheet
from topocert.verify.result import Result, Verdict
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
        output: Write the table to this .csv or .tex file.
        draw: Plot delay against load to this .svg, .png or .pdf file.
        jobs: Threads to use. Default: one for each core.
        timeout: Give up after this many seconds.
    """
    net = as_hypercycle(load_network(network))
    strategies = strategies_named(strategy, PAPERS_STRATEGIES)
    check_sheet(output)
    check_writable(draw)
    if draw is not None:
        picture_format(draw)
    setting = f"{net.name}, {'half' if half_duplex else 'full'} duplex, {ports} port{'s' * (ports != 1)}"
    claim = f"no simulated run of circuit switching deadlocked ({setting})"
    try:
        with time_limit(timeout):
            # A long ring is refused before its tables are built.
            simulation.runs_that_fit(net.size, diameter_of(net))
            tables = channel_tables(net, half_duplex)
            duration = simulation.usual_duration(tables, hop_time) if duration is None else duration
            model = SimulationSettings(duration, ports, hop_time, polls, long_route(tables.diameter, long))
            if loads is None:
                points = simulation.simulate_to_saturation(tables, model, strategies, runs, seed, jobs)
            else:
                points = simulation.simulate(tables, model, strategies, _loads(loads), runs, seed, jobs)
    except OutOfTime:
        reason = "The time limit passed. Try fewer loads or strategies, or a shorter --duration."
        return Result(claim, Verdict.UNKNOWN, "nothing was measured", "none", reason=reason)

    if output is not None:
        rows = list(map(table_row, points))
        write_sheet(output, list(rows[0]), [list(row.values()) for row in rows])
    if draw is not None:
        plot_delays(draw, points, f"Simulated circuit switching: {setting}")
    return simulation_report(claim, setting, net, half_duplex, model, points, seed)


def _loads(loads: str | float | Sequence[float]) -> list[float]:
    items: Any = loads.replace(",", " ").split() if isinstance(loads, str) else loads
    try:
        numbers = sorted({float(items)} if isinstance(items, int | float) else set(map(float, items)))
    except (TypeError, ValueError):
        numbers = []
    if not numbers:
        raise InputError(f"the loads must be numbers such as 0.1,0.2,0.3, not {loads!r}")
    return numbers
