"""Does every packet arrive?"""

from functools import partial

from topocert.commands.deciding import Method, certified, within
from topocert.commands.routing_claims import FlowsLike, by_best_method, enumerated, load_flows, proved
from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.verify.paths import check_paths
from topocert.verify.result import Result


def paths(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    minimal: bool = False,
    flows: FlowsLike = None,
    all_paths: bool = False,
    method: Method = "auto",
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
) -> Result:
    """Decide whether every packet arrives, over real links.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        minimal: Claim also that every route is a shortest one.
        flows: A CSV file with the columns src,dst. The default is all pairs.
        all_paths: In a fabric, switches send and receive too.
        method: exhaustive enumerates every state, smt asks the solver, and auto picks by size.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.

    >>> paths("kms:2,2,1").facts["max_hops"]
    7
    """
    check_writable(certificate)
    loaded = load_network(network)
    chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
    check = partial(check_paths, minimal=minimal, jobs=jobs)
    decide = partial(
        by_best_method,
        method,
        loaded,
        lambda: enumerated(check, chosen, traffic, all_paths),
        lambda: proved(chosen, "minimal" if minimal else "paths", half_duplex=False),
        "--certificate" if certificate else "--flows" if traffic else None,
    )
    claim = f"{chosen.name} routing on {loaded.name} delivers every packet"
    return within(timeout, claim, lambda: certified(decide(), certificate))
