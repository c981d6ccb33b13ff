"""Find a routing that cannot deadlock."""

from dataclasses import replace

from topocert.algorithms.repair.choosing import find_repair
from topocert.formats.output import PathLike, check_writable
from topocert.formats.tables.table_writing import write_routing_table
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.congestion import with_loads
from topocert.questions.deciding import certified, require_positive
from topocert.questions.messages import load_messages
from topocert.questions.routing import FlowsLike, load_flows
from topocert.sweeps.ranges import RangesLike
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.messages import Messages
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.keeping import RepairKeeping
from topocert.verify.symbolic.repair import Repair
from topocert.verify.traffic import own_traffic


def repair(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    vcs: int | None = None,
    minimal: bool = False,
    keep: FlowsLike = None,
    flows: FlowsLike = None,
    messages: str | None = None,
    all_paths: bool = False,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    seed: int = 0,
    timeout: float | None = None,
    for_: RangesLike = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Find a routing that cannot deadlock, and verify it.

    By default the given routes are kept, on the fewest virtual channels. With --vcs or --minimal the routes
    are chosen afresh. Messages that cause others are then put on the fewest virtual networks.

    Args:
        network: A name such as torus:8x4, or files.
        routing: The routes to keep: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the
            network's own.
        vcs: Use at most this many virtual channels, and lengthen routes as little as possible.
        minimal: Use shortest routes only.
        keep: A CSV file with the columns src,dst. These flows keep their routes, and the others are chosen afresh.
        flows: A CSV file with the columns src,dst, or name,src,dst,causes. The default is all pairs.
        messages: Chains of classes, as in 'req>fwd>rsp'. On arrival each may cause the next, to any endpoint.
        all_paths: In a fabric, switches send and receive too.
        output: Write the routing table to this .csv file.
        certificate: Write a certificate that the table cannot deadlock to this file.
        seed: For the heuristics.
        timeout: Seconds. The exact search takes most of them, or 10 if none are given.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> repair("ring:5").facts["vcs"], repair("ring:5", vcs=1).facts["max_hops"]
    (2, 3)
    """
    require_positive(vcs=vcs)
    check_writable(output)
    if output and not str(output).lower().endswith(".csv"):
        raise InputError(f"a routing table is written as a .csv file, not as {output}")

    def pose() -> Posed:
        loaded = load_network(network)
        given, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
        traffic = traffic or (
            loaded.traffic(all_paths)
            if isinstance(loaded, DescribedNetwork)
            else own_traffic(loaded, all_paths)
        )
        if options := load_messages(messages, None, None if flows is None else traffic):
            traffic = options.applied_to(traffic)
        sent, traffic = (traffic, traffic.pairs) if isinstance(traffic, Messages) else (None, traffic)
        if isinstance(loaded, DescribedNetwork):
            from topocert.verify.described.verdict import refuse_messages

            refuse_messages(given, sent is not None)
        wanted = Repair(given, traffic, vcs, minimal, messages=sent)
        if kept := load_flows(loaded, keep):
            wanted = RepairKeeping(given, traffic, vcs, minimal, messages=sent, kept=kept)

        def decide() -> Result:
            result = find_repair(wanted, seed)
            if result and output and isinstance(result.evidence, DeadlockEvidence):
                found = result.evidence.exploration
                rows = write_routing_table(output, found.routing, found.traffic)
                result = replace(result, details=(*result.details, f"Table: {output}, {rows:,} rows"))
            return with_loads(certified(result, certificate), given, traffic, flows)

        return Posed(wanted.claim, (loaded,), decide)

    return answer(repair, locals(), pose)
