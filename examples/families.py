"""Three well-known families of networks, each with a routing. See docs/networks.md and docs/all-sizes.md."""

from topocert import Hop, family


@family(nodes=lambda n: 2**n, ports=lambda n: n, exists=lambda n: n >= 2)
def ltq(node, port, n):
    """The locally twisted cube."""
    return node ^ (3 << (port - 1) if port >= 2 and node & 1 else 1 << port)


def ltq_highest_first(node, dst):
    """Mend the highest wrong bit. That is not always a shortest route."""
    bit = (node ^ dst).bit_length() - 1
    return node ^ (3 << (bit - 1) if bit >= 2 and node & 1 else 1 << bit)


@family(nodes=lambda n: n, ports=3, exists=lambda n: n >= 4 and n % 2 == 0)
def spidergon(node, port, n):
    """A ring of an even number of nodes, with links across."""
    return (node + (1, -1, n // 2)[port]) % n


def across_first(node, dst, n):
    """Go across if the destination is more than a quarter of the ring away, and then round."""
    ahead = (dst - node) % n
    if 4 * ahead <= n:
        return (node + 1) % n
    if 4 * ahead >= 3 * n:
        return (node - 1) % n
    return (node + n // 2) % n


def across_first_dateline(node, dst, n):
    """The same routes, on virtual channel 1 while the link between n - 1 and 0 is still to be crossed."""
    step = across_first(node, dst, n)
    if step == (node + 1) % n:
        return Hop(step, int(dst < node))
    if step == (node - 1) % n:
        return Hop(step, int(dst > node))
    return Hop(step, 0)


def spidergon_distance(node, dst, n):
    apart = min((dst - node) % n, (node - dst) % n)
    return min(apart, 1 + n // 2 - apart)


@family(nodes=lambda n: 2**n, ports=lambda n: 2 * n - 1, exists=lambda n: n >= 1)
def augmented_cube(node, port, n):
    """Flip one bit, or all bits from one down."""
    return node ^ (1 << port if port < n else (4 << (port - n)) - 1)


def mend_highest(node, dst):
    """Mend the highest wrong bit, and flip those below it too if the next is wrong."""
    wrong = node ^ dst
    bit = wrong.bit_length() - 1
    if bit >= 1 and wrong >> (bit - 1) & 1:
        return node ^ ((2 << bit) - 1)
    return node ^ (1 << bit)


def minus_highest_flipped_bit(node, next):
    """A rank for `mend_highest`: it rises along every route."""
    return -(node ^ next).bit_length()


def counting_order(node):
    """A map for `score`: node i of a ring goes on the word i."""
    return node
