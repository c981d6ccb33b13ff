"""Write a network or a routing's table, and say what the file does not hold."""

from topocert.formats.networks import output_format, write_network
from topocert.formats.output import PathLike, writing
from topocert.formats.tables.table_writing import write_routing_table
from topocert.questions.routing import enumerated
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.network import Network
from topocert.verify.result import Result, done
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Traffic


def save_table(routing: Routing, flows: Traffic | None, output: PathLike) -> Result:
    details = ["The routing was copied, not checked. To check it, run deadlock."]
    if routing.buffers:
        details.append(f"A table does not hold the routing's buffers, so give --buffers {routing.buffers}.")
    with writing(output) as temporary:

        def copy(routing: Routing, traffic: Traffic) -> Result:
            return done(
                f"the table of {routing.name} routing on {routing.network.name} is written to {output}",
                scope=f"{traffic.subject}, {traffic.description}",
                assumptions=routing.assumptions,
                facts={"rows": write_routing_table(temporary, routing, traffic)},
                details=tuple(details),
            )

        # The network's own way to run a check knows who sends, and whether its files leave the routing open.
        result = enumerated(copy, routing, flows, all_paths=False)
        if not result:
            raise InputError(f"{routing.name} has no one table. {result.reason}")
    return result


def save_network(network: Network, output: PathLike) -> Result:
    write_network(output, network)
    kind, details = output_format(output), []
    if kind.numbered and any(network.address(node) != node for node in range(network.size)):
        details.append(f"The file has no names: the nodes are numbered {kind.numbered}.")
    # A format keeps all that its own reader found.
    if isinstance(network, DescribedNetwork) and type(network).__module__ != kind.imported().__name__:
        details.append("The file has only the nodes and links: not who sends, nor how packets are routed.")
    facts = {"nodes": network.size, "links": len(network.links) // (1 if network.directed else 2)}
    return done(f"{network.name} is written to {output}", facts=facts, details=tuple(details))
