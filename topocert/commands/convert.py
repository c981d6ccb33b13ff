"""Write a network, or the table of a routing, to a file."""

from pathlib import Path

from topocert.formats.networks import output_format
from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.questions.converting import save_network, save_table
from topocert.questions.deciding import with_reading, within
from topocert.questions.files import spares_inputs
from topocert.questions.routing import FlowsLike, load_flows
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError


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
            result = save_network(loaded, output)
        else:
            result = save_table(load_routing(loaded, routing), load_flows(loaded, flows), output)
        return with_reading(result, loaded)

    return within(timeout, f"{output} is written", write)
