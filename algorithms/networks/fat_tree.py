"""The k-ary n-tree of Petrini and Vanneschi: `n` levels of k^(n-1) switches, of which only the leaves send.

An address is (level, switch), and the leaves are level 0. A link from a level up to the next joins switches whose
numbers, in base `k`, differ at most in that level's digit. The hosts under the leaves are left out.
"""

from collections.abc import Iterator

from topocert.algorithms.family import Family, Measures, NamedRouting, require, require_word
from topocert.verify.network import FormulaNetwork, grid

Switch = tuple[int, int]


def digit(number: int, place: int, k: int) -> int:
    return int(number // k**place % k)


def with_digit(number: int, place: int, value: int, k: int) -> int:
    return int(number + (value - digit(number, place, k)) * k**place)


def neighbour(node: Switch, port: int, k: int, n: int) -> Switch:
    """The first `k` ports lead down, and the others up."""
    level, switch = node
    if port < k:
        return (level - 1, with_digit(switch, level - 1, port, k)) if level > 0 else node
    return (level + 1, with_digit(switch, level, port - k, k)) if level < n - 1 else node


def is_above(node: Switch, leaf: Switch, k: int) -> bool:
    return bool(node[1] // k ** node[0] == leaf[1] // k ** node[0])


def d_mod_k(node: Switch, dst: Switch, k: int, n: int) -> Switch:
    """Up until the destination is below, and then down. The destination's digits pick the ports."""
    level = node[0]
    if level > 0 and is_above(node, dst, k):
        return neighbour(node, digit(dst[1], level - 1, k), k, n)
    return neighbour(node, k + digit(dst[1], level, k), k, n)


def adaptive(node: Switch, dst: Switch, k: int, n: int) -> Iterator[Switch]:
    """Up by any port until the destination is below, and then down."""
    if is_above(node, dst, k):
        yield d_mod_k(node, dst, k, n)
    else:
        for port in range(k, 2 * k):
            yield neighbour(node, port, k, n)


def _fat_tree(k: int, n: int) -> FormulaNetwork:
    name = f"fat-tree:{k},{n}"
    require(k >= 2 and n >= 1, name, "K must be at least 2, and N at least 1")
    require_word((n - 1) * (k - 1).bit_length() + n.bit_length(), name)
    leaves = k ** (n - 1)
    network = FormulaNetwork(name, {"k": k, "n": n}, grid((n, leaves)), neighbour, 2 * k)
    network.senders = range(leaves)
    return network


def _measures(network: FormulaNetwork) -> Measures:
    k, n = network.parameters["k"], network.parameters["n"]
    return Measures((n - 1) * k**n, k * min(n - 1, 1), k * min(n - 1, 2), 2 * (n - 1))


fat_tree = Family(
    "K,N",
    _fat_tree,
    _measures,
    routings={"d-mod-k": NamedRouting(d_mod_k), "adaptive": NamedRouting(adaptive)},
    two_way=True,
    layout="levels",
)
