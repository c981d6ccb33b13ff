"""How congested does a routing make the links?"""

from topocert.formats.output import PathLike
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.congestion import Pattern, posed_load
from topocert.questions.routing import FlowsLike, load_flows
from topocert.sweeps.ranges import RangesLike
from topocert.verify.result import Result


def load(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    traffic: Pattern | None = None,
    flows: FlowsLike = None,
    all_paths: bool = False,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    for_: RangesLike = (),
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
) -> Result:
    """Measure the load that a routing puts on each link.

    Each choice, of header or of channel, splits the load evenly. A routing that loses a packet is refuted.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        traffic: Each endpoint sends one unit: spread over all endpoints (uniform, the default), or in the
            permutation that loads a link most (worst).
        flows: A CSV file with the columns src,dst and perhaps rate. Without a rate, each row sends one unit.
        all_paths: Switches send and receive too.
        timeout: Seconds, after which the result is unknown.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        for_: A range for a {name} in the arguments: k=2..8 or k=4,8,16. Repeatable.
        draw: Draw the loads to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.

    >>> [load("mesh:8x8", "xy", traffic=traffic).facts["max_load"] for traffic in ("uniform", "worst")]
    [2.0, 7.0]
    """

    def pose() -> Posed:
        loaded = load_network(network)
        chosen, sent = load_routing(loaded, routing), load_flows(loaded, flows, with_rates=True)
        return posed_load(chosen, traffic, sent, all_paths, jobs)

    return answer(load, locals(), pose)
