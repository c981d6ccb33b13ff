"""Ask z3 for a port of a user's formula that leaves the network, or whose link does not come back."""

from collections.abc import Iterator
from typing import NamedTuple

from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.smt.terms import Expr, and_, le, lt, not_, or_, variable
from topocert.verify.symbolic.all_sizes import Sizes, Terms, Topology, same, substitute


class WrongLink(NamedTuple):
    sizes: dict[str, int]
    """The parameters that were unknown."""
    node: Address
    port: int


def wrong_link(network: FormulaNetwork, sizes: Sizes | None = None) -> WrongLink | None:
    """None if there is none at any of the sizes. Raises Untranslatable or Undecided."""
    topology = Topology(network, sizes)
    sizes, node = topology.sizes, topology.unknown_address("node")
    port = variable("port", 0, max(topology.most_ports - 1, 0))
    premise = and_(sizes.premise, topology.is_node(node), lt(port, sizes.ports))
    head, trouble = topology.through(node, port, premise)

    def comes_back(back: Expr) -> Expr:
        to, fails = topology.through(head, back, and_(premise, topology.is_node(head)))
        return and_(lt(back, sizes.ports), not_(fails), same(to, node))  # type: ignore[no-any-return]

    def one_way() -> Iterator[Expr]:
        """Most links come back through the same port, and that is quick to prove."""
        yield and_(not_(same(head, node)), not_(comes_back(port)))
        yield not_(or_(same(head, node), *map(comes_back, range(topology.most_ports))))

    wrong: Expr = or_(trouble, not_(topology.is_node(head)))
    if (found := topology.solve([premise, wrong])) is None:
        for wrong in () if network.directed else one_way():
            if (found := topology.solve([premise, wrong])) is None:
                break
    if found is None:
        return None
    # The solver's sizes may be huge, and a small network is easier to read.
    for most in (4, 8, 16, 64, 1024) if sizes.unknowns else ():
        if small := topology.solve([premise, wrong, *(le(unknown, most) for unknown in sizes.unknowns)]):
            found = small
            break
    values = [found[unknown] for unknown in sizes.unknowns]
    parameters: Terms = substitute(sizes.parameters.values(), sizes.unknowns, values) if values else ()
    address = topology.address(tuple(found[coordinate] for coordinate in node))
    return WrongLink(dict(zip(sizes.parameters, parameters, strict=False)), address, found[port])
