"""The KMS-cube slides' tables of formulas and of examples. No figure here comes from our own closed forms."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from topocert.algorithms.hypercycle.family import hypercube, ring, torus
from topocert.algorithms.hypercycle.network import factors
from topocert.algorithms.kms.family import kms, metacube
from topocert.algorithms.networks.bisection import bisection
from topocert.algorithms.networks.star import star
from topocert.proofs.claim import claim
from topocert.proofs.kms import certifier as theorems
from topocert.proofs.kms.claims import LINKS, cubes_up_to, proper
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, equal_given, fails
from topocert.verify.graphs.distance import diameter
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result, Verdict

FORMULAS, EXAMPLES = "Properties", "Examples"
POWERS = f"{LINKS}; the scan flattens the exponents"
SET_ASIDE = "The note under the table sets these cases aside as hypercubes."
EQUAL_WEIGHTS = "the weights are not given, and 1/2 each fits the table"
IN_A_PRODUCT = "written argument: in a product of rings, the diameters add"
REGULAR = "Every node has the degree of node 0."


def _measured(network: FormulaNetwork) -> dict[str, Any]:
    degrees = sorted(set(network.links.degree.tolist()))
    return {"nodes": network.size, "degrees": degrees, "diameter": diameter(network.links)}


def _row(network: FormulaNetwork) -> dict[str, Any]:
    return {**_measured(network), "bisection": bisection(network).width}


@claim(
    "kms/torus-row",
    FORMULAS,
    "A k-ary n-cube: k^n nodes, degree 2n, diameter nk/2, bisection 2k^(n−1)",
    over={"k": [4, 6, 8], "n": [1, 2, 3]},
    reading="k is even and above 2, as in all the examples",
)
def torus_row(k: int, n: int) -> Result:
    stated = {"nodes": k**n, "degrees": [2 * n], "diameter": n * k // 2, "bisection": 2 * k ** (n - 1)}
    return equal(_row(torus((k,) * n)), stated)


@claim(
    "kms/hypercube-row",
    FORMULAS,
    "An n-cube: 2^n nodes, degree n, diameter n, bisection 2^(n−1)",
    over={"n": range(1, 9)},
)
def hypercube_row(n: int) -> Result:
    return equal(
        _row(hypercube(n)), {"nodes": 2**n, "degrees": [n], "diameter": n, "bisection": 2 ** (n - 1)}
    )


@claim(
    "kms/metacube-row",
    FORMULAS,
    "MC(k,m) has the size, degree, diameter and bisection given",
    over=[(1, 1), (1, 2), (2, 1)],
    reading=POWERS,
)
def metacube_row(k: int, m: int) -> Result:
    stated = {"nodes": 2 ** (m * 2**k + k), "degrees": [m + k], "diameter": m * 2**k + 2**k}
    return equal(_row(metacube(k, m)), {**stated, "bisection": 2 ** (m * 2**k - 1)})


@claim(
    "kms/size-and-degree",
    FORMULAS,
    "KMSC(k,m,s) has 2^(m·2^(k−s)+k) nodes, each of degree m+k",
    over=cubes_up_to(12),
    scope="each KMS-cube of up to 2^12 nodes",
    reading=POWERS,
)
def size_and_degree(k: int, m: int, s: int) -> Result:
    degrees = kms(k, m, s).links.degree
    return equal((len(degrees), set(degrees.tolist())), (2 ** (m * 2 ** (k - s) + k), {m + k}))


def _diameter_is_as_stated(k: int, m: int, s: int) -> Result:
    return equal(diameter(kms(k, m, s).links), m * 2 ** (k - s) + 2 ** (k - s) + s)


def _bisection_is_as_stated(k: int, m: int, s: int) -> Result:
    return equal(bisection(kms(k, m, s)).width, Fraction(2) ** (m * 2 ** (k - s) + s - 1))


claim(
    "kms/diameter",
    FORMULAS,
    "The diameter is (m+1)·2^(k−s) + s, where m > 0 and s < k",
    over=proper(cubes_up_to(11)),
    scope="each such KMS-cube of up to 2^11 nodes",
    reading=f"{POWERS}; the note under the table sets the other cases aside",
)(_diameter_is_as_stated)

claim(
    "kms/bisection",
    FORMULAS,
    "The bisection width is 2^(m·2^(k−s)+s−1), where m > 0",
    over=[*(cube for cube in cubes_up_to(6) if cube[1] > 0), (3, 1, 1), (4, 1, 2)],
    scope="each such KMS-cube of up to 2^6 nodes, KMSC(3,1,1) and KMSC(4,1,2)",
    reading=POWERS,
)(_bisection_is_as_stated)

HYPERCUBES: dict[str, Any] = {
    "over": [cube for cube in cubes_up_to(7) if not proper([cube])],
    "scope": "each such KMS-cube of up to 2^7 nodes",
}


@claim("kms/hypercube-note", FORMULAS, "If s = k or m = 0, the KMS-cube is a hypercube", **HYPERCUBES)
def hypercube_note(k: int, m: int, s: int) -> bool:
    ours, cube = kms(k, m, s).links, hypercube(m + k).links
    return np.array_equal(ours.tail, cube.tail) and np.array_equal(ours.head, cube.head)


@claim(
    "kms/degenerate-diameter",
    FORMULAS,
    "The formula for the diameter also covers s = k and m = 0",
    flaw=Flaw.DEGENERATE,
    remark=SET_ASIDE,
    **HYPERCUBES,
)
def degenerate_diameter(k: int, m: int, s: int) -> Result:
    return _diameter_is_as_stated(k, m, s)


@degenerate_diameter.corrected("If s = k or m = 0, the diameter is m + k", **HYPERCUBES)
def _as_in_a_hypercube(k: int, m: int, s: int) -> Result:
    return equal(diameter(kms(k, m, s).links), m + k)


NO_FIELD: dict[str, Any] = {
    "over": [(k, s) for k in range(1, 7) for s in range(k + 1)],
    "scope": "k = 1..6, with every s",
}


@claim(
    "kms/degenerate-bisection",
    FORMULAS,
    "The formula for the bisection width also covers m = 0",
    flaw=Flaw.DEGENERATE,
    remark=SET_ASIDE,
    **NO_FIELD,
)
def degenerate_bisection(k: int, s: int) -> Result:
    return _bisection_is_as_stated(k, 0, s)


@degenerate_bisection.corrected("If m = 0, the bisection width is 2^(k−1)", **NO_FIELD)
def _half_of_the_nodes(k: int, s: int) -> Result:
    return equal(bisection(kms(k, 0, s)).width, 2 ** (k - 1))


@claim(
    "kms/hypercube-cost-ratio",
    "Cost ratio",
    "A hypercube's cost ratio is 1, whatever the weights",
    over={"n": range(1, 11)},
)
def hypercube_cost_ratio(n: int) -> Result:
    """The ratio is linear in the weights, so the two extremes settle it."""
    found = _measured(hypercube(n))
    bits = math.log2(found["nodes"])
    return equal((max(found["degrees"]) / bits, found["diameter"] / bits), (1, 1))


def cost_ratio(nodes: int, degree: int, hops: int) -> float:
    return (degree + hops) / 2 / math.log2(nodes)


def _example(network: FormulaNetwork, stated: tuple[int, int, int, float]) -> Result:
    nodes, degree = network.size, len(network.neighbours(network.address(0)))
    # A wrong size needs no proof of the diameter.
    if not (counted := equal({"N": nodes, "d": degree}, {"N": stated[0], "d": stated[1]})):
        return counted

    def row(hops: int) -> dict[str, float]:
        return {"D": hops, "CR": round(cost_ratio(nodes, degree, hops), 3)}

    printed = {"D": stated[2], "CR": stated[3]}
    if network.family not in theorems.FAMILIES:
        hops = sum(diameter(ring(side).links) or 0 for side, _ in factors(network))
        return equal(row(hops), printed).assuming(REGULAR, IN_A_PRODUCT)
    proof = theorems.certify_routing(theorems.routing_on(network, "shortest"), "minimal")
    assert proof is not None
    return equal_given(proof, row(proof.facts["max_hops"]), printed).assuming(REGULAR) if proof else proof


def _check_of_row(network: FormulaNetwork, stated: tuple[int, int, int, float]) -> Callable[[], Result]:
    return lambda: _example(network, stated)


ROWS = {
    "torus-32": ("32-ary 3-cube", torus((32,) * 3), (32_768, 6, 48, 1.800)),
    "cube-15": ("15-cube", hypercube(15), (32_768, 15, 15, 1.000)),
    "mc-1-7": ("MC(1,7)", metacube(1, 7), (32_768, 8, 16, 0.800)),
    "kms-small": ("KMSC(3,7,1)", kms(3, 7, 1), (32_768, 6, 17, 0.767)),
    "torus-128": ("128-ary 3-cube", torus((128,) * 3), (2_097_152, 6, 192, 4.714)),
    "cube-23": ("23-cube", hypercube(23), (8_388_608, 23, 23, 1.000)),
    "mc-1-11": ("MC(1,11)", metacube(1, 11), (8_388_608, 12, 24, 0.783)),
    "kms-3-5-1": ("KMSC(3,5,1)", kms(3, 5, 1), (8_388_608, 8, 25, 0.717)),
    "torus-1024": ("1024-ary 3-cube", torus((1024,) * 3), (1_073_741_824, 6, 1_536, 25.700)),
    "cube-31": ("31-cube", hypercube(31), (2_147_483_648, 31, 31, 1.000)),
    "mc-1-15": ("MC(1,15)", metacube(1, 15), (2_147_483_648, 16, 32, 0.774)),
    "kms-3-7-1": ("KMSC(3,7,1)", kms(3, 7, 1), (2_147_483_648, 10, 33, 0.694)),
}
"""As printed: the name, and then nodes, degree, diameter and cost ratio. Each four are compared."""

ONE_DIGIT = "One digit of the name is out. Our copy garbles digits elsewhere, so the slip may be the scan's."

ROW_CLAIMS = {
    key: claim(
        f"kms/row-{key}",
        EXAMPLES,
        "{}: N = {:,}, d = {}, D = {}, CR = {:.3f}".format(name, *stated),
        scope=network.name,
        reading=EQUAL_WEIGHTS,
        flaw=Flaw.SCAN if key == "kms-small" else Flaw.MISPRINT,
        remark=ONE_DIGIT if key == "kms-small" else None,
    )(_check_of_row(network, stated))
    for key, (name, network, stated) in ROWS.items()
}
ROW_CLAIMS["kms-small"].corrected("The row is that of KMSC(3,3,1)", scope=kms(3, 3, 1).name)(
    _check_of_row(kms(3, 3, 1), ROWS["kms-small"][2])
)

PRINTED = "the figures are the table's, which the claims kms/row-… check"


def _rivals(column: int) -> Iterator[tuple[float, ...]]:
    """For each size, a column's entries for the torus, the hypercube, the metacube and the KMS-cube."""
    entries = [stated[column] for _, _, stated in ROWS.values()]
    return (tuple(entries[at : at + 4]) for at in range(0, len(entries), 4))


@claim(
    "kms/lower-degree",
    "Comparisons",
    "Its degree is lower than that of a hypercube of its size",
    over=proper(cubes_up_to(31)),
    scope="each KMS-cube of up to 2^31 nodes that is no hypercube",
)
def lower_degree(k: int, m: int, s: int) -> bool:
    """No node has more neighbours than ports."""
    network = kms(k, m, s)
    return len(network.neighbours(0)) == network.ports < math.log2(network.size)


@claim(
    "kms/shorter-diameter",
    "Comparisons",
    "Its diameter is shorter than a torus's",
    scope="the three sizes of the table, against 3-D tori",
    reading=PRINTED,
)
def shorter_diameter() -> bool:
    return all(ours < of_torus for of_torus, _, _, ours in _rivals(2))


@claim(
    "kms/more-configurations",
    "Comparisons",
    "It has more configurations than the metacube",
    over={"n": range(4, 32)},
    reading="of each size 2^n there are more KMS-cubes than metacubes, hypercubes aside",
)
def more_configurations(n: int) -> bool:
    free_bits = [s for k, m, s in proper(cubes_up_to(n)) if kms(k, m, s).size == 2**n]
    return len(free_bits) > free_bits.count(0)


@claim(
    "kms/lowest-cost-ratio",
    "Conclusions",
    "Its cost ratio is also lower than that of networks outside the slides",
    scope="the star graph S(7), against each KMS-cube within a factor of 2 of its size, hypercubes aside",
    reading=EQUAL_WEIGHTS,
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The slides compare it only with tori, hypercubes and metacubes. The star graph is our addition.",
)
def lowest_cost_ratio() -> Result:
    def ratio(network: FormulaNetwork, from_one_node: bool) -> float:
        hops = diameter(network.links, from_one_node)
        assert hops is not None
        return cost_ratio(network.size, int(network.links.degree.max()), hops)

    rival = star(7)
    alike = [kms(*cube) for cube in proper(cubes_up_to(13)) if 2 * kms(*cube).size > rival.size]
    # One search can only understate a diameter, which is in the KMS-cube's favour. A hypercube's ratio is 1.
    (ours, name), theirs = min((ratio(cube, True), cube.name) for cube in alike), ratio(rival, False)
    if ours < theirs:
        return Result("it beats the star graph", Verdict.UNKNOWN, reason="There are other networks still.")
    why = f"{rival.name} has {theirs:.3f}, and the best KMS-cube of about its size, {name}, has {ours:.3f}"
    return fails(why, {rival.name: theirs, name: ours})


@lowest_cost_ratio.corrected(
    "It is the lowest of those in the table", scope="the table's three sizes, by its printed figures"
)
def _lowest_listed() -> bool:
    return all(ours < min(others) for *others, ours in _rivals(3))
