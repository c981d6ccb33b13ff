"""Write a network, or the table of a routing, to a file."""

from pathlib import Path

from topocert.commands.deciding import within
from topocert.commands.routing_claims import FlowsLike, load_flows
from topocert.formats.described import DescribedNetwork
from topocert.formats.networks import output_format, write_network
from topocert.formats.output import PathLike, check_writable
from topocert.formats.tables import write_routing_table
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.verify.errors import InputError
from topocert.verify.network import Network
from topocert.verify.result import Result, Verdict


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
    loaded = load_network(network)
    if routing is None:
        return within(timeout, f"{output} holds {loaded.name}", lambda: _network(loaded, output))
    chosen, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
    if traffic is None and isinstance(loaded, DescribedNetwork):
        traffic = loaded.traffic(all_paths=False)
    claim = f"{output} holds the table of {chosen.name} routing on {loaded.name}"

    def table() -> Result:
        facts = {"rows": write_routing_table(output, chosen, traffic)}
        scope = f"this instance, {traffic.description}" if traffic else "this instance"
        details = ("The routing was copied, not checked. To check it, run deadlock.",)
        return Result(
            claim, Verdict.HOLDS, scope, assumptions=chosen.assumptions, facts=facts, details=details
        )

    return within(timeout, claim, table)


def _network(network: Network, output: PathLike) -> Result:
    write_network(output, network)
    kind, details = output_format(output), []
    if kind.numbered and list(network.addresses) != list(range(network.size)):
        how = "as Scotch numbers them" if kind.module == "scotch" else "from 0 in node order"
        details.append(f"The file has no names: the nodes are numbered {how}.")
    facts = {"nodes": network.size, "links": len(network.links) // (1 if network.directed else 2)}
    return Result(f"{output} holds {network.name}", Verdict.HOLDS, facts=facts, details=tuple(details))
