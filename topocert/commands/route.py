"""One route."""

from topocert.names import NetworkLike, RoutingLike, load_address, load_network, load_routing
from topocert.questions.deciding import within
from topocert.sweeps.sweeping import sweepable
from topocert.verify.delivery.walk import refuse_long_route, walk
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.result import Result


@sweepable()
def route(
    network: NetworkLike,
    src: Address,
    dst: Address,
    routing: RoutingLike = None,
    *,
    timeout: float | None = None,
) -> Result:
    """Give the route of one packet, checked hop by hop.

    Args:
        network: A name such as torus:8x4, or a file.
        src: Where the packet starts: 45, 0x2d, 0b101101, 3,1 or a name.
        dst: Where it is bound.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        timeout: Seconds, after which the verdict is unknown.

    >>> route("hypercycle:8/2", 1, 6).facts["path"]
    [[1], [7], [6]]
    """
    loaded = load_network(network)
    ends, chosen = (load_address(loaded, src), load_address(loaded, dst)), load_routing(loaded, routing)
    if isinstance(loaded, FormulaNetwork) and loaded.distance:
        refuse_long_route(int(loaded.distance(*ends)))
    return within(
        timeout, f"{chosen.name} routing on {loaded.name} delivers the packet", lambda: walk(chosen, *ends)
    )
