"""Can a routing deadlock?"""

from functools import partial

from topocert.formats.output import PathLike
from topocert.names import FunctionLike, NetworkLike, RoutingLike, load_hints, load_network, load_routing
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import CheckMethod
from topocert.questions.messages import VnetsLike, load_messages
from topocert.questions.routing import FlowsLike, RoutingQuestion, load_flows, prove_all_sizes
from topocert.sweeps.ranges import RangesLike
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.model import Model, Switching
from topocert.verify.result import Result
from topocert.verify.routing import Buffers, Choice, Routing


def deadlock(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    switching: Switching = "wormhole",
    choice: Choice | None = None,
    half_duplex: bool = False,
    buffers: Buffers | None = None,
    flows: FlowsLike = None,
    messages: str | None = None,
    vnets: VnetsLike = None,
    all_paths: bool = False,
    faults: int | None = None,
    connected_only: bool = False,
    method: CheckMethod = "auto",
    rank: FunctionLike = None,
    invariant: FunctionLike = None,
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    for_: RangesLike = (),
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Decide whether every packet arrives and none can deadlock.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        switching: What a blocked packet holds: the channels behind it, one buffer, or its whole path.
        choice: Whether a blocked packet may take any permitted hop, only the one that it picked, or any on the
            port that it picked. By default, as the routing states.
        half_duplex: The two directions of a link share its virtual channels.
        buffers: Whether a buffer holds one packet at a time. By default, as the file or the routing states.
            A verdict that depends on an unstated choice or buffers is unknown.
        flows: A CSV file with the columns src,dst, or name,src,dst,causes. The default is all pairs.
        messages: Chains of classes, as in 'req>fwd>rsp'. On arrival each may cause the next, to any endpoint.
        vnets: The virtual network of each class, as in req=0,rsp=1. By default all share one.
        all_paths: In a fabric, switches send and receive too.
        faults: Claim it for each set of up to this many failed links.
        connected_only: With --faults, ask only about the pairs that still have a path.
        method: exhaustive enumerates every state, smt asks the solver, and auto picks by size.
        rank: A function of node, next and vc, which gives a number or a tuple that rises along every route.
        invariant: A function that is true in every state that a packet reaches, for a proof.
        certificate: Write a certificate of the verdict to this file. For a range of sizes, name a .lean file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> [step["from"] for step in deadlock("ring:5").counterexample["cycle"]]
    [0, 1, 2, 3, 4]
    """

    def model_for(chosen: Routing) -> Model:
        stated = chosen.network.buffers if isinstance(chosen.network, DescribedNetwork) else None
        return Model.for_routing(chosen, switching, choice, half_duplex, buffers or stated)

    def pose() -> Posed:
        loaded = load_network(network)
        chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
        return RoutingQuestion(
            "deadlock",
            chosen,
            model_for(chosen),
            traffic,
            all_paths,
            faults,
            method,
            certificate,
            jobs,
            scheduler,
            hints=load_hints(loaded, rank=rank, invariant=invariant),
            messages=load_messages(messages, vnets, traffic),
            connected_only=connected_only,
        ).posed()

    return answer(deadlock, locals(), pose, partial(prove_all_sizes, deadlock, "deadlock", model_for))
