"""Check that the links of a user's formula stay inside the network and, unless it is directed, come back."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from topocert.verify.functions.call import GuardedCall
from topocert.verify.network import MAX_LINKS, Address, FormulaNetwork, show
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked

QUICK_PORTS = 2**18
"""With more in all, a proof is tried before they are listed."""
MAX_PORTS = 512
"""Of one node, for a proof."""
_SAMPLED_NODES = 256


def require_two_way(network: FormulaNetwork, call: GuardedCall) -> None:
    """Raise InputError, with the node and the port, for a link that leaves the network or is one-way by mistake."""
    ports = network.size * network.ports
    if ports <= QUICK_PORTS or (why := _why_unproved(network, call)):
        if ports > MAX_LINKS:
            wanted = "stay inside it" if network.directed else "be two-way"
            raise InputError(
                f"{network.name} is too large to list, and its links are not proved to {wanted}. {why}"
            )
        _check_each_node(network, call)
    if network.on_arrays:
        _check_on_arrays(network, call)
    network.links_checked = True


def _check_on_arrays(network: FormulaNetwork, call: GuardedCall) -> None:
    """The function must give for an array what it gives for each node. Of a large network, some are tried."""
    count = min(network.size, QUICK_PORTS // max(network.ports, 1) + 1)
    count = count if count == network.size else min(count, _SAMPLED_NODES)
    numbers = [place * (network.size - 1) // max(count - 1, 1) for place in range(count)]
    rows = [[network.number(head) for head in _heads(network, call, network.address(n))] for n in numbers]
    call, numbering = replace(call, name=f"{call.name}, which is marked on_arrays=True,"), network.numbering
    for port, wanted in enumerate(zip(*rows, strict=True)):
        arguments = {"node": "an array", "port": port}
        with call.blamed(arguments.copy):
            heads = numbering.number(network.neighbour(numbering.address(np.array(numbers)), port))
        if not np.array_equal(heads, wanted):
            raise call.complaint("gave other nodes than it does one at a time", arguments)


def _heads(network: FormulaNetwork, call: GuardedCall, node: Address) -> list[Address]:
    """Where each port of the node leads."""
    heads: list[Address] = []
    with call.blamed(lambda: {"node": node, "port": len(heads)}):
        heads.extend(network.neighbour(node, port) for port in range(network.ports))
    for port, head in enumerate(heads):
        if head not in network:
            raise InputError(f"{_link(network, node, port, head)}, which is outside the network")
    return heads


def _link(network: FormulaNetwork, node: Address, port: int, head: Address) -> str:
    return f"in {network.name}, port {port} of node {show(node)} leads to {show(head)}"


def _one_way(network: FormulaNetwork, node: Address, port: int, head: Address) -> InputError:
    return InputError(
        f"{_link(network, node, port, head)}, but no port leads back. "
        "For one-way links, give the family directed=True"
    )


def _check_each_node(network: FormulaNetwork, call: GuardedCall) -> None:
    unanswered: dict[tuple[Address, Address], int] = {}
    for node in tracked(network.addresses, network.size, f"Checking the links of {network.name}"):
        for head, port in {head: port for port, head in enumerate(_heads(network, call, node))}.items():
            if head != node and not network.directed and unanswered.pop((head, node), None) is None:
                unanswered[node, head] = port
    for (node, head), port in unanswered.items():
        raise _one_way(network, node, port, head)


def _why_unproved(network: FormulaNetwork, call: GuardedCall) -> str | None:
    from topocert.verify.symbolic.states import address_type
    from topocert.verify.theorems.failing_values import FailingValues
    from topocert.verify.theorems.prover import Prover
    from topocert.verify.theorems.theorem import assume, theorem

    is_node, neighbour, ports = network.numbering.is_node, network.neighbour, network.ports
    directed = network.directed
    if ports > MAX_PORTS:
        return f"A node has more than {MAX_PORTS} ports."

    @theorem(
        types={"node": address_type(network), "port": Annotated[int, range(ports)]},
        cases={"port": range(ports)},
    )
    def links_come_back(node: Any, port: int) -> bool:
        assume(is_node(node))
        head = neighbour(node, port)
        return is_node(head) and (
            directed or head == node or any([neighbour(head, back) == node for back in range(ports)])  # noqa: C419
        )

    result = Prover().prove(links_come_back)
    if isinstance(result.failure, FailingValues):
        node, port = map(result.failure.argument, ("node", "port"))
        raise _one_way(network, node, port, _heads(network, call, node)[port])
    return None if result else result.reason or "The solver gave no answer."
