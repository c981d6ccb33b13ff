"""The crossed cube CQ(n): a hypercube whose links twist the pairs of bits below the one that they flip.

Nodes are n-bit words, and pair i is bits 2i+1 and 2i. The network is Efe's, as defined in Lai, Tsai, Hsu
and Li, "A dynamic programming algorithm for simulation of a multi-dimensional torus in a crossed cube".
"""

MAX_ROUTED_BITS = 512
"""A route takes time cubic in n."""


def twist(pair: int) -> int:
    """The related pair, which the paper calls γ: 01 and 11 change places."""
    return pair ^ ((pair & 1) << 1)


def flip_front(pair: int) -> int:
    return pair ^ 2


def flip_back(pair: int) -> int:
    return pair ^ 1


def odd_bits(n: int) -> int:
    """0b..101010: the high bit of each whole pair of an n-bit word."""
    return (2 << (n & ~1)) // 3


def neighbour(node: int, port: int, n: int) -> int:
    """Flip bit `port`, and twist each pair wholly below it: its even bit is added to its odd bit.

    >>> [neighbour(45, port, 6) for port in range(6)]
    [44, 47, 43, 39, 55, 7]
    """
    bit = 1 << port
    return node ^ bit ^ ((node << 1) & (odd_bits(n) & (bit - 1)))


def hops_with_pair(hops: int, pair: int, wanted: int) -> int:
    """The hops that set a pair and those above it, given the `hops` that set those above.

    Each of those twists this pair once. A hop that flips its even bit can go before or after one of them,
    and so sets its odd bit for nothing.
    """
    difference = pair ^ wanted
    if difference & 1:
        return 2 if hops == 0 and difference == 3 else hops + 1
    return hops + ((difference >> 1) ^ (pair & hops & 1))


def distance(node: int, dst: int, n: int) -> int:
    """The length of a shortest path.

    >>> distance(0, 63, 6)
    4
    """
    hops, top = 0, (n - 1) // 2 * 2
    for _ in range(0, n, 2):
        hops = hops_with_pair(hops, (node >> top) & 3, (dst >> top) & 3)
        node, dst = node << 2, dst << 2
    return hops


def has_bit(node: int, port: int) -> bool:
    return (node >> port) & 1 == 1


def leads_nearer(node: int, port: int, dst: int, hops: int, n: int) -> bool:
    return distance(neighbour(node, port, n), dst, n) < hops


def first_nearer_port(node: int, dst: int, n: int) -> int:
    """In node order, the ports of set bits come first, from the top, and then the others from the bottom."""
    hops, best = distance(node, dst, n), n
    for port in range(n):
        if (best == n or has_bit(node, port)) and leads_nearer(node, port, dst, hops, n):
            best = port
    return best


def shortest(node: int, dst: int, n: int) -> int:
    """The least neighbour that is nearer to `dst`."""
    return neighbour(node, first_nearer_port(node, dst, n), n)


def diameter(n: int) -> int:
    return n // 2 + 1
