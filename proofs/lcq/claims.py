"""The Linear Crossed Cube, a linearly extensible network, and load balancing on it.

Sizes, degrees and diameters are measured on the network's links, never taken from our own formulas.
"""

import math
from typing import Any

from topocert.algorithms.lcq.family import lcq
from topocert.algorithms.lcq.network import nodes_at
from topocert.proofs.claim import claim
from topocert.proofs.lcq import network as theorems
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal
from topocert.verify.graphs.distance import diameter
from topocert.verify.graphs.links import NONE
from topocert.verify.network import Network
from topocert.verify.result import Result

LEVELS = [*range(1, 12), 15]
TABLE_1 = {
    "nodes": dict(zip(LEVELS, [1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 120], strict=True)),
    "diameter": dict(zip(LEVELS, [0, 1, 2, 2, 3, 4, 5, 6, 8, 9, 11, 20], strict=True)),
    "degree": dict(zip(LEVELS, [2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4], strict=True)),
}
EACH_LEVEL: dict[str, Any] = {"over": {"level": LEVELS}}
OF_DEGREE_4: dict[str, Any] = {"over": {"n": range(7, 301)}, "scope": "from the least size with degree 4"}
ROOT = "the scan garbles the formula, which we take for ⌊√N⌋"


def measured_diameter(network: Network) -> int:
    """One search does for an LCQ, whose nodes all look the same: see lcq/symmetry."""
    found = diameter(network.links, transitive=network.family is lcq)
    assert found is not None, f"{network.name} is not connected"
    return found


def _degree(n: int) -> int | list[int]:
    """The one degree of all nodes, or else each degree that occurs."""
    degrees: list[int] = sorted(set(lcq(n).links.degree.tolist()))
    return degrees[0] if len(degrees) == 1 else degrees


@claim("lcq/table-1-sizes", "Theorem 1, Table 1", "Level n has 1 + 2 + … + n nodes, as listed", **EACH_LEVEL)
def sizes(level: int) -> Result:
    return equal(nodes_at(level), TABLE_1["nodes"][level])


@claim(
    "lcq/linear-growth",
    "Theorem 1",
    "The number of nodes is a linear function of the level",
    over={"level": range(2, 16)},
    reading="each level adds as many nodes as the one before",
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper lists the quadratic sizes itself. It calls growth linear where a step adds one or two "
    "nodes, or n + 1, as against doubling.",
)
def linear_growth(level: int) -> Result:
    return equal(_added_by(level), _added_by(level - 1))


def _added_by(level: int) -> int:
    return nodes_at(level) - nodes_at(level - 1)


@linear_growth.corrected("What a level adds grows linearly: one node more each time", over=range(2, 16))
def _growth_of_the_step(level: int) -> Result:
    return equal(_added_by(level), _added_by(level - 1) + 1)


@claim("lcq/table-1-diameters", "Table 1", "The diameters are 0, 1, 2, 2, 3, … 11 and 20", **EACH_LEVEL)
def table_diameters(level: int) -> Result:
    return equal(measured_diameter(lcq(nodes_at(level))), TABLE_1["diameter"][level])


@claim(
    "lcq/table-1-degrees",
    "Table 1",
    "The degrees 2, 3 and then 4 count a node's neighbours",
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper counts the links at a node. Dropping loops and doubled links is our choice.",
    **EACH_LEVEL,
)
def table_degrees(level: int) -> Result:
    return equal(_degree(nodes_at(level)), TABLE_1["degree"][level])


@table_degrees.corrected("The row is right if loops and doubled links are counted", **EACH_LEVEL)
def _with_every_link(level: int) -> Result:
    n = nodes_at(level)
    links = [{node, (node + jump) % n} for node in range(n) for jump in (2, 3)]
    return equal({sum(node in link for link in links) for node in range(n)}, {TABLE_1["degree"][level]})


@claim(
    "lcq/degree",
    "Theorem 2",
    "Every node has 4 neighbours, even in the first three levels",
    over={"n": range(1, 301)},
    flaw=Flaw.DEGENERATE,
    remark="Section III sets those levels aside, and the proof points to Table 1, which has lower degrees there.",
)
def degree(n: int) -> Result:
    return equal(_degree(n), 4)


degree.corrected("The degree is 4 exactly when N ≥ 7")(theorems.degree_is_four_from_seven_nodes)


@claim(
    "lcq/diameter",
    "Theorem 3",
    "The diameter is ⌊√N⌋",
    reading=ROOT,
    if_refuted="No rounding mends it: at N = 120 the paper's own table has 20, and √N is below 11. "
    "It also fails at N = 1 and N = 4, which are set aside here as degenerate.",
    **OF_DEGREE_4,
)
def root_diameter(n: int) -> Result:
    return equal(measured_diameter(lcq(n)), math.isqrt(n))


root_diameter.corrected("The diameter is ⌊(N+4)/6⌋, except that it is 2 for N = 5, 6, 7")(
    theorems.diameter_formula
)
root_diameter.corrected("The diameter exceeds √N from N = 38 on")(theorems.diameter_outgrows_the_root)


def _cost(n: int) -> int:
    return int(lcq(n).links.degree.max()) * measured_diameter(lcq(n))


@claim(
    "lcq/cost",
    "Theorem 4, Table 2",
    "The cost, degree × diameter, is 4⌊√N⌋",
    reading=ROOT,
    if_refuted="It inherits the error of Theorem 3.",
    **OF_DEGREE_4,
)
def cost(n: int) -> Result:
    return equal(_cost(n), 4 * math.isqrt(n))


@cost.corrected("The cost is 4⌊(N+4)/6⌋ from N = 8 on", over={"n": range(8, 151)})
def _linear_cost(n: int) -> Result:
    return equal(_cost(n), 4 * ((n + 4) // 6))


@claim(
    "lcq/extension",
    "Theorem 6",
    "Level n is extended by n + 1 nodes",
    over={"level": range(1, 16)},
    reading='"the extensibility is n + 1" counts the nodes that the next level adds',
)
def next_level(level: int) -> Result:
    return equal(_added_by(level + 1), level + 1)


@claim(
    "lcq/extension-is-cheap",
    "Section I, Theorem 6",
    "Adding one or two nodes alters little of the network",
    over={"n": range(7, 100), "added": range(1, 3)},
    reading="little is 3 links unplugged for one node and 5 for two, whatever the size. It is never none",
)
def extension_is_cheap(n: int, added: int) -> Result:
    old, new = lcq(n).links, lcq(n + added).links
    lost = int((new.find(old.tail, old.head) == NONE).sum()) // 2
    return equal(lost, 3 if added == 1 else 5)


claim("lcq/symmetry", "Abstract", "Every node looks the same", reading="symmetric means vertex-symmetric")(
    theorems.turning_keeps_links
)
