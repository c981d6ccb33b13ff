"""Complete binary trees, numbered level by level: the root is 0, and i has children 2i + 1 and 2i + 2."""

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.verify.network import FormulaNetwork, integers


def neighbour(node: int, port: int, d: int) -> int:
    """Port 0 leads to the parent, and ports 1 and 2 to the children."""
    if port == 0:
        return (node - (node > 0)) // 2
    has_children = node < (1 << d) - 1
    return node + has_children * (node + port)


def shortest(node: int, dst: int, d: int) -> int:
    """Down if the destination is below this node, and otherwise up."""
    for _ in range(d):
        parent = (dst - 1) // 2
        if parent == node:
            return dst
        dst = parent
    return (node - 1) // 2


def _tree(depth: int) -> FormulaNetwork:
    """The leaves are `depth` links below the root."""
    name = f"tree:{depth}"
    require(depth >= 0, name, "the depth cannot be negative")
    require_word(depth + 1, name)
    return FormulaNetwork(name, {"d": depth}, integers((2 << depth) - 1), neighbour, 3, on_arrays=True)


def _measures(network: FormulaNetwork) -> Measures:
    depth = network.parameters["d"]
    return Measures(network.size - 1, min(depth, 1), min(2 * depth, 3), 2 * depth)


tree = Family("DEPTH", _tree, _measures, routings={"shortest": NamedRouting(shortest)}, two_way=True)
