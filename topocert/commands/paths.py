"""Does every packet arrive?"""

from collections.abc import Mapping
from typing import Any

from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.questions.deciding import CheckMethod
from topocert.questions.routing import FlowsLike, Question, load_flows
from topocert.sweeps.ranges import Ranges
from topocert.sweeps.sweeping import sweepable
from topocert.verify.model import Model
from topocert.verify.result import Result
from topocert.verify.statement import Claim


def _for_all_sizes(arguments: Mapping[str, Any], ranges: Ranges) -> Result | str | None:
    from topocert.questions.all_sizes import for_all_sizes

    claim: Claim = "minimal" if arguments.get("minimal") else "paths"
    return for_all_sizes(paths, arguments, ranges, claim, lambda _: Model())


@sweepable(all_sizes=_for_all_sizes)
def paths(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    minimal: bool = False,
    flows: FlowsLike = None,
    all_paths: bool = False,
    faults: int | None = None,
    method: CheckMethod = "auto",
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Decide whether every packet arrives, over real links.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        minimal: Claim also that every route is a shortest one.
        flows: A CSV file with the columns src,dst. The default is all pairs.
        all_paths: In a fabric, switches send and receive too.
        faults: Claim it for each set of up to this many failed links.
        method: exhaustive enumerates every state, smt asks the solver, and auto picks by size.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.

    >>> paths("kms:2,2,1").facts["max_hops"]
    7
    """
    check_writable(certificate)
    loaded = load_network(network)
    chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
    claim: Claim = "minimal" if minimal else "paths"
    question = Question(
        claim, chosen, Model(), traffic, all_paths, faults, method, certificate, jobs, scheduler
    )
    return question.decide(timeout)
