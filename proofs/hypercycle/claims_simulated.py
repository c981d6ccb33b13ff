"""Dimopoulos, Chowdhury, Sivakumar and Dimakopoulos, "Routing in Hypercycles".

What the paper reads from its simulation. Ours has to guess the parameters, so these stay unknown.
"""

from collections.abc import Sequence
from functools import partial

from topocert.algorithms.hypercycle.circuit_simulation import Estimate, SimulationSettings, simulate
from topocert.algorithms.hypercycle.circuit_switching import Strategy, channel_tables
from topocert.algorithms.hypercycle.family import hypercube
from topocert.proofs.claim import claim
from topocert.verify.result import Result, Verdict

RUNS, DURATION = 5, 1000
MUCH = 1.1
"""The least ratio that is taken for "much"."""
_BACKTRACKING = (Strategy.ORIGIN, Strategy.RANDOM)
_PATIENT = (Strategy.PERSIST, Strategy.MIXED)
_simulated = partial(
    claim,
    where="§4",
    statistical=True,
    reading="half duplex, one port, a hop time of 0.01, 50 polls, and e-cube from 3 hops when mixed",
)


def _measure(
    measure: str, load: float, strategies: Sequence[Strategy], half_duplex: bool = True, ports: int = 1
) -> dict[str, Estimate]:
    points = simulate(
        channel_tables(hypercube(4), half_duplex),
        SimulationSettings(DURATION, ports),
        strategies,
        [load],
        RUNS,
        0,
        1,
    )
    return {point.strategy: getattr(point, measure) for point in points}


def _compare(what: str, lower: dict[str, Estimate], higher: dict[str, Estimate], ratio: float = 1) -> str:
    """Support means that the 95% intervals lie apart, in the order that the paper gives."""
    pairs = [
        (b.mean - ratio * a.mean, ratio * a.error + b.error) for a in lower.values() for b in higher.values()
    ]
    support = "Supported" if all(gap > error for gap, error in pairs) else "Inconclusive"
    if any(gap < -error for gap, error in pairs):
        support = "Not supported"
    shown = (
        ", ".join(f"{name} {e.mean:.2f} ±{e.error:.2f}" for name, e in side.items())
        for side in (lower, higher)
    )
    return f"{support}: {what} is {' against '.join(shown)}."


def _found(*findings: str) -> Result:
    scope = f"hypercube:4, {RUNS} seeded runs of {DURATION} data times"
    return Result("the simulation agrees", Verdict.UNKNOWN, scope, reason=" ".join(findings))


@_simulated("hypercycles/light-load", paraphrase="In light traffic backtracking beats e-cube")
def light_load() -> Result:
    delay = partial(_measure, "delay", 0.2)
    return _found(_compare("the delay at load 0.2", delay(_BACKTRACKING), delay([Strategy.E_CUBE])))


@_simulated("hypercycles/later-saturation", paraphrase="Backtracking saturates much later than e-cube")
def later_saturation() -> Result:
    carried = partial(_measure, "throughput", 1)
    wide = partial(carried, half_duplex=False, ports=4)
    return _found(
        _compare("the most load carried", carried([Strategy.E_CUBE]), carried(_BACKTRACKING), MUCH),
        _compare("with 4 ports in full duplex it", wide([Strategy.E_CUBE]), wide([Strategy.ORIGIN]), MUCH),
    )


@_simulated("hypercycles/long-routes-suffer", paraphrase="Near saturation backtracking holds up long routes")
def long_routes_suffer() -> Result:
    light, full = (
        {f"at load {load}:": _measure("bias", load, [Strategy.ORIGIN])[Strategy.ORIGIN]} for load in (0.2, 1)
    )
    return _found(_compare("the set-up time of 4 hops over that of 1", light, full))


@_simulated("hypercycles/earlier-saturation", paraphrase="Persisting and mixing saturate earlier")
def earlier_saturation() -> Result:
    carried = partial(_measure, "throughput", 1)
    return _found(_compare("the most load carried", carried(_PATIENT), carried(_BACKTRACKING)))


@_simulated("hypercycles/less-bias", paraphrase="When saturated, those two favour short routes less")
def less_bias() -> Result:
    bias = partial(_measure, "bias", 1)
    return _found(_compare("the set-up time of 4 hops over that of 1", bias(_PATIENT), bias(_BACKTRACKING)))
