"""What the LCQ paper says of the networks that it compares LCQ with."""

import math
from collections.abc import Callable

from topocert.algorithms.crossed_cube.family import crossed_cube
from topocert.algorithms.hypercycle.family import hypercube
from topocert.algorithms.lcq.family import lcq
from topocert.algorithms.lcq.network import nodes_at
from topocert.algorithms.networks.exchanged_cube import exchanged_crossed_cube, exchanged_cube
from topocert.algorithms.networks.star import star_crossed_cube, star_cube
from topocert.proofs.claim import claim, untestable
from topocert.proofs.lcq.claims import measured_diameter
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, fails
from topocert.verify.network import Address, Network
from topocert.verify.result import Result, Verdict

DIMENSIONS = {"n": range(1, 9)}
FIELDS = {"s": range(1, 4), "t": range(1, 4)}
PRODUCTS = {"m": range(1, 4), "n": range(2, 5)}
NO_LEC = (
    "The paper does not define the LEC, and its diameter in Table 2 is illegible. lec:N is only our guess."
)


def _row(network: Network) -> dict[str, int]:
    degree = int(network.links.degree.max())
    return {"nodes": network.size, "degree": degree, "diameter": measured_diameter(network)}


@claim(
    "lcq/table-2-hypercube", "Table 2", "The n-cube has 2^n nodes, degree n and diameter n", over=DIMENSIONS
)
def hypercube_row(n: int) -> Result:
    return equal(_row(hypercube(n)), {"nodes": 2**n, "degree": n, "diameter": n})


@claim(
    "lcq/table-2-crossed-cube",
    "Table 2",
    "CQ(n) has 2^n nodes, degree ⌈(n+1)/2⌉ and diameter n",
    over=DIMENSIONS,
    flaw=Flaw.MISPRINT,
    if_refuted="The two entries are swapped. Section I has the right diameter.",
)
def crossed_cube_row(n: int) -> Result:
    return equal(_row(crossed_cube(n)), {"nodes": 2**n, "degree": (n + 2) // 2, "diameter": n})


@crossed_cube_row.corrected("CQ(n) has degree n and diameter ⌈(n+1)/2⌉", over=DIMENSIONS)
def _swapped(n: int) -> Result:
    return equal(_row(crossed_cube(n)), {"nodes": 2**n, "degree": n, "diameter": (n + 2) // 2})


def _product_row(m: int, n: int, across_the_cube: int) -> dict[str, int]:
    diameter = across_the_cube + 3 * (n - 1) // 2
    return {"nodes": math.factorial(n) * 2**m, "degree": m + n - 1, "diameter": diameter}


@claim(
    "lcq/table-2-star-cube",
    "Table 2",
    "SC has n!·2^m nodes, degree m+n−1 and diameter m + ⌊3(n−1)/2⌋",
    over=PRODUCTS,
    reading="the scan garbles the brackets, and SC is the product of the m-cube and the star graph S(n)",
)
def star_cube_row(m: int, n: int) -> Result:
    return equal(_row(star_cube(m, n)), _product_row(m, n, m))


@claim(
    "lcq/table-2-star-crossed",
    "Table 2",
    "SCQ is like SC, but its diameter is ⌈(m+1)/2⌉ + ⌊3(n−1)/2⌋",
    over=PRODUCTS,
    reading="the scan garbles the brackets",
)
def star_crossed_cube_row(m: int, n: int) -> Result:
    return equal(_row(star_crossed_cube(m, n)), _product_row(m, n, (m + 2) // 2))


untestable("lcq/table-2-lec", "Table 2", "The LEC's size, degree, diameter and cost", reason=NO_LEC)

SMALLEST_STAR_CUBE = "the star cube needs m ≥ 2 and n ≥ 3"


@claim(
    "lcq/smallest-star-cube",
    "Section I",
    "The smallest star cube has 24 nodes, of degree 4",
    reading=SMALLEST_STAR_CUBE,
)
def smallest_star_cube() -> Result:
    network = star_cube(2, 3)
    return equal((network.size, set(network.links.degree.tolist())), (24, {4}))


def _squares(network: Network, u: Address, v: Address) -> int:
    """The cycles of length 4 through a link."""
    around = network.neighbours
    return sum(network.linked(a, b) for a in around(u) if a != v for b in around(v) if b != u)


@claim(
    "lcq/star-cube-symmetry",
    "Section I",
    "The star cube is edge-symmetric",
    over={"m": range(2, 4), "n": range(3, 5)},
    reading=SMALLEST_STAR_CUBE,
    if_refuted="The paper passes this on from the literature, and builds nothing on it.",
)
def star_cube_links_look_alike(m: int, n: int) -> Result:
    network = star_cube(m, n)
    node = network.address(0)
    counts = sorted({_squares(network, node, other) for other in network.neighbours(node)})
    if len(counts) == 1:
        return Result("every link lies on as many squares", Verdict.UNKNOWN, reason="That is not enough.")
    return fails(f"one link lies on {counts[0]} squares and another on {counts[-1]}", {"squares": counts})


@star_cube_links_look_alike.corrected("The star cube is vertex-symmetric", over=[(2, 3), (3, 3)])
def _nodes_look_alike(m: int, n: int) -> bool:
    network = star_cube(m, n)

    def keeps_links(image: Callable[[Address], Address]) -> bool:
        around = network.neighbours
        return all(sorted(map(image, around(u))) == around(image(u)) for u in network.addresses)

    def taking_the_first_node_to(to: Address) -> Callable[[Address], Address]:
        return lambda node: (node[0] ^ to[0], *(to[symbol] for symbol in node[1:]))

    return all(keeps_links(taking_the_first_node_to(node)) for node in network.addresses)


@claim(
    "lcq/exchanged-cube",
    "Section I",
    "EH has fewer links than a hypercube of its size, but no less a diameter",
    over=FIELDS,
)
def exchanged_cube_trades_links(s: int, t: int) -> bool:
    sparse, full = exchanged_cube(s, t), hypercube(s + t + 1)
    return len(sparse.links) < len(full.links) and measured_diameter(sparse) >= measured_diameter(full)


@claim(
    "lcq/exchanged-crossed-cube",
    "Section I",
    "ECQ's diameter is near the crossed cube's, and below EH's",
    over={"s": range(3, 5), "t": range(1, 4)},
    reading="ECQ is the exchanged crossed cube, with a field of 3 bits or more, and near is within 3",
)
def exchanged_crossed_cube_is_short(s: int, t: int) -> bool:
    diameter = measured_diameter(exchanged_crossed_cube(s, t))
    near = abs(diameter - measured_diameter(crossed_cube(s + t + 1))) <= 3
    return near and diameter < measured_diameter(exchanged_cube(s, t))


def _no_wider(network: Network, dimension: int) -> Result | bool:
    diameters = {
        n.name: measured_diameter(n) for n in (network, hypercube(dimension), crossed_cube(dimension))
    }
    shown = ", ".join(f"{name} has {diameter}" for name, diameter in diameters.items())
    return diameters[network.name] == min(diameters.values()) or fails(shown, diameters)


@claim(
    "lcq/smaller-diameter",
    "Figure 5",
    "At equal sizes, LCQ's diameter is no larger than the hypercube's or the crossed cube's",
    over={"nodes": [2**n for n in range(1, 9)]},
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper compares equal levels, not equal sizes: at level 5 LCQ has 15 nodes to a cube's 32.",
    if_refuted="Level by level, the crossed cube is narrower from level 7 on.",
)
def smaller_diameter(nodes: int) -> Result | bool:
    return _no_wider(lcq(nodes), nodes.bit_length() - 1)


@smaller_diameter.corrected(
    "It is so level by level up to level 6, with fewer nodes", over={"level": range(1, 7)}
)
def _by_level(level: int) -> Result | bool:
    network = lcq(nodes_at(level))
    return network.size < hypercube(level).size and _no_wider(network, level)


untestable(
    "lcq/cheaper-than-lec", "Figure 7", "LCQ has a lower diameter and cost than the LEC", reason=NO_LEC
)
