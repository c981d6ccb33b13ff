"""Can a routing deadlock?"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from topocert.algorithms.hypercycle.network import factors
from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.questions.deciding import CheckMethod
from topocert.questions.routing import FlowsLike, Question, load_flows
from topocert.sweeps.ranges import Ranges
from topocert.sweeps.sweeping import sweepable
from topocert.verify.described import DescribedNetwork
from topocert.verify.model import Model, Switching
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Buffers, Choice, Routing
from topocert.verify.traffic import Traffic


def _model(routing: Routing, options: Mapping[str, Any]) -> Model:
    network = routing.network
    return Model.for_routing(
        routing,
        options.get("switching", "wormhole"),
        options.get("choice"),
        options.get("half_duplex", False),
        options.get("buffers") or (network.buffers if isinstance(network, DescribedNetwork) else None),
    )


def _for_all_sizes(arguments: Mapping[str, Any], ranges: Ranges) -> Result | str | None:
    from topocert.questions.all_sizes import for_all_sizes

    return for_all_sizes(deadlock, arguments, ranges, "deadlock", partial(_model, options=arguments))


@sweepable(all_sizes=_for_all_sizes)
def deadlock(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    switching: Switching = "wormhole",
    choice: Choice | None = None,
    half_duplex: bool = False,
    buffers: Buffers | None = None,
    flows: FlowsLike = None,
    all_paths: bool = False,
    faults: int | None = None,
    method: CheckMethod = "auto",
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Decide whether every packet arrives and none can deadlock.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        switching: What a blocked packet holds: the channels behind it, one buffer, or its whole path.
        choice: Whether a blocked packet may take another permitted hop. By default, as the routing states.
        half_duplex: The two directions of a link share its virtual channels.
        buffers: Whether a buffer holds one packet at a time. By default, as the file or the routing states.
            A verdict that depends on an unstated choice or buffers is unknown.
        flows: A CSV file with the columns src,dst. The default is all pairs.
        all_paths: In a fabric, switches send and receive too.
        faults: Claim it for each set of up to this many failed links.
        method: exhaustive enumerates every state, smt asks the solver, and auto picks by size.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.

    >>> [step["from"] for step in deadlock("ring:5").counterexample["cycle"]]
    [0, 1, 2, 3, 4]
    """
    check_writable(certificate)
    loaded = load_network(network)
    chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
    model = _model(
        chosen, {"switching": switching, "choice": choice, "half_duplex": half_duplex, "buffers": buffers}
    )
    question = Question(
        "deadlock", chosen, model, traffic, all_paths, faults, method, certificate, jobs, scheduler
    )
    return _with_advice(question.decide(timeout), chosen, model, traffic)


def _with_advice(result: Result, routing: Routing, model: Model, flows: Traffic | None) -> Result:
    network = routing.network
    if not result.counterexample or result.counterexample["kind"] != "deadlock" or model.half_duplex:
        return result
    if "failed_links" in result.counterexample:
        return result
    advice = "`topocert repair` finds a routing that cannot deadlock."
    on_one_vc = result.facts.get("vcs", 1) == 1 and flows is None
    if (
        on_one_vc
        and isinstance(network, FormulaNetwork)
        and network.family in ("ring", "torus", "hypercycle")
    ):
        advice = "The default e-cube routing cannot deadlock on this network."
        if any(m > 4 * rho for m, rho in factors(network)):
            advice = "No minimal routing avoids this with one virtual channel. Try --routing dateline."
    elif network.family in ("kms", "metacube"):
        advice = "Try --routing two-vc."
    return replace(result, details=(*result.details, advice))
