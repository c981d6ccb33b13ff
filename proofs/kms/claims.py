"""Yamin Li, "KMS-Cube: A General Alternative to Hypercubes for Reducing the Node Degree" (slides).

The figures that define the network are lost, so its links are reconstructed from the routing trace.
"""

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.embedding.constructions import placement
from topocert.algorithms.family import Construction
from topocert.algorithms.hypercycle.family import ring
from topocert.algorithms.kms.family import kms
from topocert.algorithms.kms.ring import construct
from topocert.proofs.claim import claim, untestable
from topocert.proofs.kms import certifier as theorems
from topocert.proofs.theorem import Theorem
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, equal_given, fails
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.walk import walk
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.result import Result, Verdict
from topocert.verify.routing_failures import Deadlocked

LINKS = "the links are inferred from the routing trace, as the figures are lost"
RULE = "one trace cannot fix the rule for other pairs, so the order of their tours is ours"

TRACE = """
    00000000 00000000 00000000 00 000   00000000 00000000 00000001 00 000
    00000000 00000001 00000001 00 000   00000001 00000001 00000001 00 000
    00000001 00000001 00000001 00 010   00000001 00000001 00000101 00 010
    00000001 00000101 00000101 00 010   00000101 00000101 00000101 00 010
    00000101 00000101 00000101 00 011   00000101 00000101 000001101 00 011
    00000101 000001101 000001101 00 011   000001101 000001101 000001101 00 011
    00001101 00001101 00001101 00 001   00001101 00001101 00001111 00 001
    00001101 00001111 00001111 00 001   00001111 00001111 00001111 00 001
    00001111 00001111 00001111 00 101   00001111 00001111 00101111 00 101
    00001111 00101111 00101111 00 101   00101111 00101111 00101111 00 101
    00101111 00101111 00101111 00 100   00101111 00101111 00111111 00 100
    00101111 00111111 00111111 00 100   00111111 00111111 00111111 00 100
    00111111 00111111 00111111 00 110   00111111 00111111 01111111 00 110
    00111111 01111111 01111111 00 110   01111111 01111111 01111111 00 110
    01111111 01111111 01111111 00 111   01111111 01111111 11111111 00 111
    01111111 11111111 11111111 00 111   11111111 11111111 11111111 00 111
    11111111 11111111 11111111 00 110   11111111 11111111 11111111 01 110
    11111111 11111111 11111111 11 110
"""
"""The addresses as printed: three fields, the free bits and the class."""
WIDTHS = (8, 8, 8, 2, 3)
OF_THE_SLIDES = [*theorems.FIGURES, *theorems.TABLE, theorems.TRACE]
LARGEST = (3, 7, 1)


def cubes_up_to(bits: int) -> list[tuple[int, int, int]]:
    """Each (k, m, s) whose addresses have from 1 to this many bits, smallest first."""
    every = [(k, m, s) for k in range(bits + 1) for m in range(bits + 1) for s in range(k + 1)]
    sized = sorted((k + m * 2 ** (k - s), k, m, s) for k, m, s in every)
    return [(k, m, s) for n, k, m, s in sized if 1 <= n <= bits]


def proper(cubes: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Less those that the slides set aside as hypercubes."""
    return [(k, m, s) for k, m, s in cubes if m > 0 and s < k]


def _printed_rows() -> list[list[str]]:
    parts = TRACE.split()
    return [parts[at : at + len(WIDTHS)] for at in range(0, len(parts), len(WIDTHS))]


def _proved(theorem: Theorem | None) -> Result:
    assert theorem is not None
    return theorem.prove()


@claim(
    "kms/routing-trace",
    "Routing",
    "The 34 hops shown are a route in KMSC(5,3,2), and are our tour's",
    reading=f"{LINKS}; 000001101 is read as 00001101",
)
def routing_trace() -> Result:
    printed = [
        int("".join(f"{int(part, 2):0{width}b}" for part, width in zip(row, WIDTHS, strict=True)), 2)
        for row in _printed_rows()
    ]
    route = walk(theorems.routing_on(kms(*theorems.TRACE), "tour"), printed[0], printed[-1])
    return equal_given(route, route.facts["path"], printed)


@claim(
    "kms/trace-addresses",
    "Routing",
    "In our copy, each field of each address in the trace has 8 bits",
    flaw=Flaw.SCAN,
    remark="Our copy has 00001101 with a spare leading 0, which may have come from the scan and not from the "
    "slides. The route itself is right: see kms/routing-trace.",
)
def trace_addresses() -> Result | bool:
    rows = enumerate(_printed_rows(), 1)
    wrong = [(at, part) for at, row in rows for part, n in zip(row, WIDTHS, strict=True) if len(part) != n]
    if not wrong:
        return True
    where = ", ".join(dict.fromkeys(str(at) for at, _ in wrong))
    why = f"{len(wrong)} fields, in addresses {where}, read like {wrong[0][1]}"
    return fails(why, {"address": wrong[0][0], "field": wrong[0][1]})


@claim(
    "kms/routing-arrives",
    "Routing",
    "The routing delivers every packet within the stated diameter",
    over=OF_THE_SLIDES,
    scope="all pairs, on each KMS-cube and metacube of the slides",
    reading=RULE,
)
def routing_arrives(k: int, m: int, s: int) -> Result:
    return _proved(theorems.routing_theorem("tour", k, m, s))


@claim(
    "kms/routing-can-deadlock",
    "Not in the slides",
    "With one virtual channel the routing can deadlock",
    over=[*theorems.FIGURES, (2, 1, 0)],
    reading=RULE,
)
def routing_can_deadlock(k: int, m: int, s: int) -> Result:
    found = check_deadlock(theorems.routing_on(kms(k, m, s), "tour"))
    if found.verdict is Verdict.UNKNOWN:
        return found
    jammed = isinstance(found.failure, Deadlocked)
    return equal(jammed, True).assuming(*found.assumptions)


@claim(
    "kms/two-vc",
    "Not in the slides",
    "Our routing on two virtual channels cannot deadlock",
    over=OF_THE_SLIDES,
    scope="all pairs, on each KMS-cube and metacube of the slides",
)
def two_virtual_channels_suffice(k: int, m: int, s: int) -> Result | None:
    return theorems.certify_routing(theorems.routing_on(kms(k, m, s), "two-vc"), "deadlock")


@claim(
    "kms/shortest-path",
    "Future work",
    "Open problem: our routing `shortest` finds a shortest path",
    over=[*cubes_up_to(6), LARGEST],
    scope="all pairs, on each KMS-cube of up to 2^6 nodes and on KMSC(3,7,1)",
    reading=LINKS,
)
def shortest_path(k: int, m: int, s: int) -> Result:
    if (k, m, s) == LARGEST:
        return _proved(theorems.routing_theorem("shortest", k, m, s))
    return check_paths(theorems.routing_on(kms(k, m, s), "shortest"), minimal=True)


@claim(
    "kms/hamiltonian",
    "Future work",
    "Open problem: the KMS-cube is Hamiltonian",
    over=[*(cube for cube in cubes_up_to(12) if cube not in cubes_up_to(1)), LARGEST],
    scope="each KMS-cube of 4 to 2^12 nodes, and KMSC(3,7,1)",
    reading=f"{LINKS}; that a cycle exists follows from Li, Peng and Chu's work on metacubes",
)
def hamiltonian(k: int, m: int, s: int) -> Result:
    host = kms(k, m, s)
    guest = ring(host.size)
    if (k, m, s) == LARGEST:
        return _proved(theorems.embedding_theorem(guest, host))
    cycle = construct(guest, host)
    assert isinstance(cycle, Construction)
    return check_embedding(placement(guest, host, cycle), 1, 1)


untestable(
    "kms/ease-of-routing",
    "Conclusions",
    "Routing is easy and efficient",
    reason="The slides give no measure. Their route is not always a shortest one: try `paths kms:2,1,1 --minimal`.",
)
untestable(
    "kms/plots",
    "Comparisons",
    "The curves of degree, diameter and cost ratio",
    reason="The plots are lost from our copy. Their captions are tested against the table of examples.",
)
