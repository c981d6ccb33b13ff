"""Does every packet arrive?"""

from functools import partial

from topocert.formats.output import PathLike
from topocert.names import FunctionLike, NetworkLike, RoutingLike, load_hints, load_network, load_routing
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import CheckMethod
from topocert.questions.messages import load_messages
from topocert.questions.routing import FlowsLike, RoutingQuestion, load_flows, prove_all_sizes
from topocert.sweeps.ranges import RangesLike
from topocert.verify.model import Model
from topocert.verify.result import Result
from topocert.verify.routing import Claim


def paths(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    minimal: bool = False,
    flows: FlowsLike = None,
    messages: str | None = None,
    all_paths: bool = False,
    faults: int | None = None,
    connected_only: bool = False,
    method: CheckMethod = "auto",
    distance: FunctionLike = None,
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
    """Decide whether every packet arrives, over real links.

    Args:
        network: A name such as torus:8x4, or files.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the network's own.
        minimal: Claim also that every route is a shortest one.
        flows: A CSV file with the columns src,dst, or name,src,dst,causes. The default is all pairs.
        messages: Chains of classes, as in 'req>fwd>rsp'. On arrival each may cause the next, to any endpoint.
        all_paths: In a fabric, switches send and receive too.
        faults: Claim it for each set of up to this many failed links.
        connected_only: With --faults, ask only about the pairs that still have a path.
        method: exhaustive enumerates every state, smt asks the solver, and auto picks by size.
        distance: A function of node and dst, for a proof. Without --minimal, it need only fall at each hop.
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

    >>> paths("kms:2,2,1").facts["max_hops"]
    7
    """
    claim: Claim = "minimal" if minimal else "paths"

    def pose() -> Posed:
        loaded = load_network(network)
        chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
        return RoutingQuestion(
            claim,
            chosen,
            Model(),
            traffic,
            all_paths,
            faults,
            method,
            certificate,
            jobs,
            scheduler,
            hints=load_hints(loaded, distance=distance, invariant=invariant),
            messages=load_messages(messages, None),
            connected_only=connected_only,
        ).posed()

    return answer(paths, locals(), pose, partial(prove_all_sizes, paths, claim, lambda _: Model()))
