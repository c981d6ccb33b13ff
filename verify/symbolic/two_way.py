"""Check that the links of a user's formula stay inside the network and, unless it is directed, come back."""

from dataclasses import replace
from typing import NoReturn

import numpy as np

from topocert.verify.functions.call import GuardedCall
from topocert.verify.network import MAX_LINKS, Address, FormulaNetwork, show
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time, tracked

QUICK_PORTS = 2**18
"""With more in all, a proof is tried before they are listed."""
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


def refuse_link(network: FormulaNetwork, call: GuardedCall, node: Address, port: int) -> NoReturn:
    """Replay in Python a link that the solver found wrong."""
    from topocert.verify.smt.source import Untranslatable

    head = _heads(network, call, node)[port]
    if network.directed or node in _heads(network, call, head):
        raise Untranslatable("it may loop for too long, or give a value of another kind", call.name)
    raise _one_way(network, node, port, head)


def _why_unproved(network: FormulaNetwork, call: GuardedCall) -> str | None:
    from topocert.verify.smt.solver import Undecided
    from topocert.verify.smt.source import Untranslatable
    from topocert.verify.symbolic.wrong_links import wrong_link

    try:
        if wrong := wrong_link(network):
            refuse_link(network, call, wrong.node, wrong.port)
    except Untranslatable as error:
        return str(error)
    except Undecided as error:
        check_time()
        return error.reason()
    return None
