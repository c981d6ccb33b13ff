"""Write a network, or the table of a routing, to a file."""

from pathlib import Path

from topocert.formats.networks import output_format, write_network
from topocert.formats.output import PathLike, check_writable, writing
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.questions.deciding import with_reading, within
from topocert.questions.files import spares_inputs
from topocert.questions.routing import FlowsLike, enumerated, load_flows
from topocert.verify.described import DescribedNetwork
from topocert.verify.network import Network
from topocert.verify.result import DONE, Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Traffic


@spares_inputs
def convert(
    network: NetworkLike,
    output: PathLike,
    routing: RoutingLike = None,
    *,
    flows: FlowsLike = None,
    timeout: float | None = None,
) -> Result:
    """Write a network to a file, or with --routing, its routing table.

    Args:
        network: A name such as torus:8x4, or a file.
        output: The suffix gives the format: .edges, .csv, .tsv, .graphml, .gml, .dot, .json, .g6, .anynet
            or .grf. A routing table is .csv.
        routing: NAME[:option=value,…], FILE.py:NAME or TABLE.csv, to be written in place of the network.
        flows: A CSV file with the columns src,dst. The table then has only the rows that these need.
        timeout: Seconds, after which the verdict is unknown and nothing is written.
    """
    check_writable(output)
    if routing is None:
        if flows is not None:
            raise InputError("--flows chooses the rows of a routing table, so it needs --routing")
        output_format(output)
    elif Path(output).suffix.lower() != ".csv":
        raise InputError(f"cannot write {output}: a routing table's name must end in .csv")

    def write() -> Result:
        loaded = load_network(network)
        if routing is None:
            return with_reading(_network(loaded, output), loaded)
        return with_reading(_table(load_routing(loaded, routing), load_flows(loaded, flows), output), loaded)

    return within(timeout, f"{output} is written", write)


def _table(routing: Routing, flows: Traffic | None, output: PathLike) -> Result:
    from topocert.formats.tables.table_writing import write_routing_table

    claim = f"the table of {routing.name} routing on {routing.network.name} is written to {output}"
    with writing(output) as temporary:

        def copy(routing: Routing, traffic: Traffic) -> Result:
            return Result(
                claim,
                Verdict.HOLDS,
                f"{traffic.subject}, {traffic.description}",
                assumptions=routing.assumptions,
                facts={"rows": write_routing_table(temporary, routing, traffic)},
                details=("The routing was copied, not checked. To check it, run deadlock.",),
                label=DONE,
            )

        # The network's own way to run a check knows who sends, and whether its files leave the routing open.
        result = enumerated(copy, routing, flows, all_paths=False)
        if not result:
            raise InputError(f"{routing.name} has no one table. {result.reason}")
    return result


def _network(network: Network, output: PathLike) -> Result:
    write_network(output, network)
    kind, details = output_format(output), []
    if kind.numbered and any(network.address(node) != node for node in range(network.size)):
        how = "as Scotch numbers them" if kind.module == "scotch_graph" else "from 0 in node order"
        details.append(f"The file has no names: the nodes are numbered {how}.")
    # A format keeps all that its own reader found.
    if isinstance(network, DescribedNetwork) and type(network).__module__ != kind.imported().__name__:
        details.append("The file has only the nodes and links: not who sends, nor how packets are routed.")
    facts = {"nodes": network.size, "links": len(network.links) // (1 if network.directed else 2)}
    return Result(
        f"{network.name} is written to {output}",
        Verdict.HOLDS,
        facts=facts,
        details=tuple(details),
        label=DONE,
    )
