"""One route."""

from topocert.formats.addresses import load_address, load_header
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.sweeps.ranges import RangesLike
from topocert.verify.delivery.walk import refuse_long_route, walk
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.result import Result


def route(
    network: NetworkLike,
    src: Address,
    dst: Address,
    routing: RoutingLike = None,
    *,
    header: Address = None,
    message: str | None = None,
    timeout: float | None = None,
    for_: RangesLike = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Give the route of one packet, checked hop by hop.

    Args:
        network: A name such as torus:8x4, or a file.
        src: Where the packet starts: 45, 0x2d, 0b101101, 3,1 or a name.
        dst: Where it is bound.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        header: The header that it starts with: 5 or 0,2,1. The default is the first that its source may pick.
        message: Its class, for a routing that reads `message`.
        timeout: Seconds, after which the verdict is unknown.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> route("hypercycle:8/2", 1, 6).facts["path"]
    [[1], [7], [6]]
    """

    def pose() -> Posed:
        loaded = load_network(network)
        ends, chosen = (load_address(loaded, src), load_address(loaded, dst)), load_routing(loaded, routing)
        if isinstance(loaded, FormulaNetwork) and loaded.distance:
            refuse_long_route(int(loaded.distance(*ends)))
        chosen = chosen if message is None else chosen.for_message(message)
        first = None if header is None else load_header(header)
        claim = f"{chosen.name} routing on {loaded.name} delivers the packet"
        return Posed(claim, (loaded,), lambda: walk(chosen, *ends, first))

    return answer(route, locals(), pose)
