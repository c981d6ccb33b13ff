"""Lai, Tsai, Hsu and Li, A dynamic programming algorithm for simulation of a torus in a crossed cube

Only the first two pages were available, so the constructions that decide these claims are ours.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import accumulate, combinations

from topocert.algorithms.crossed_cube.family import crossed_cube
from topocert.algorithms.crossed_cube.network import flip_back, flip_front, neighbour, twist
from topocert.algorithms.crossed_cube.tori import construct, fits, skeleton
from topocert.algorithms.embedding.constructions import placement
from topocert.algorithms.family import Construction
from topocert.algorithms.hypercycle.family import hypercube, mesh, torus
from topocert.proofs.claim import claim, untestable
from topocert.proofs.crossed_cube import network as network_theorems
from topocert.proofs.crossed_cube.tori import copies_are_disjoint, grid_links_land_on_links
from topocert.proofs.theorem import assume, theorem
from topocert.verify.claims.comparing import equal
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.theorems.prover import Prover

Bits = tuple[int, ...]
PAIRS = range(4)
DEFINITION = "our copy breaks off within Definition 1, which is completed by Efe's rule"
OURS = f"{DEFINITION}; the construction is ours"


@claim("crossed-cube/pair-relation", "Section 2.1", "γ, C_f and C_b are bijections, and γ is the relation R")
def pair_relation() -> list[Result]:
    related = [(0b00, 0b00), (0b01, 0b11), (0b10, 0b10), (0b11, 0b01)]
    bijections = [equal(sorted(map(f, PAIRS)), list(PAIRS)) for f in (twist, flip_front, flip_back)]
    return [equal([(u, twist(u)) for u in PAIRS], related), *bijections]


def _even_powers(f: Callable[[int], int], u: int) -> set[int]:
    """The values of f applied 2k times, for all k >= 1. Once one repeats, so do all that follow."""
    seen: set[int] = set()
    while (u := f(f(u))) not in seen:
        seen.add(u)
    return seen


@claim(
    "crossed-cube/proposition-1",
    "Proposition 1",
    "Even powers cancel; C_f γ = γ C_f; C_b γ = C_f γ C_b",
    over={"u": PAIRS},
    scope="all k",
)
def proposition_1(u: int) -> list[Result]:
    return [
        *(equal(_even_powers(f, u), {u}) for f in (twist, flip_front, flip_back)),
        equal(flip_front(twist(u)), twist(flip_front(u))),
        equal(flip_back(twist(u)), flip_front(twist(flip_back(u)))),
    ]


claim(
    "crossed-cube/definition-1",
    "Definition 1",
    "Related pairs give a perfect matching between the halves",
    reading=DEFINITION,
)([network_theorems.links_are_as_defined, network_theorems.links_are_two_way])


def _meets_the_conditions(s: int, m: int, n: int) -> bool:
    """On the longest side, as both the abstract and the introduction put them."""
    return s >= 3 if n == 2 * m + 3 else s >= n - 2 * m - 1


@theorem(scope="all n")
def stated_shapes_fit(s: int, m: int, n: int) -> bool:
    """Every torus that the abstract allows is one that the construction takes."""
    assume(n >= 6 and 1 <= m <= (n + 1) // 2 - 1 and 2 <= s <= n - m and _meets_the_conditions(s, m, n))
    return fits(n - m - s, s, n, True)


@claim(
    "crossed-cube/torus-theorem",
    "Abstract",
    "2^m disjoint tori fill CQ(n), for m up to ⌈n/2⌉ − 1",
    reading=OURS,
)
def torus_theorem() -> list[Result]:
    prove = Prover().prove
    shapes = prove(stated_shapes_fit)
    # That step is for all n, so the scope of the whole is that of the other two.
    return [prove(grid_links_land_on_links), prove(copies_are_disjoint)] if shapes else [shapes]


def _shapes(total: int, least: int) -> Iterator[Bits]:
    """Each ordered way to write the total as a sum of parts of at least this size."""
    if total == 0:
        yield ()
    for first in range(least, total + 1):
        yield from ((first, *rest) for rest in _shapes(total - first, least))


def _embeds(family: Callable[[Bits], FormulaNetwork], bits: Bits, n: int, copies: int) -> Result:
    """Run the dynamic programme, and check each node and link of each copy."""
    guest, host = family(tuple(1 << width for width in bits)), crossed_cube(n)
    found = construct(guest, host)
    built = found.copies if isinstance(found, Construction) else 0
    if not isinstance(found, Construction) or built < copies:
        return equal(f"{built} copies of {guest.name}", copies)
    return check_embedding(placement(guest, host, found, copies), 1, 1, jobs=1)


@claim(
    "crossed-cube/torus-introduction",
    "Section 1",
    "The same for m up to ⌊n/2⌋ − 1, by dynamic programming",
    over={"n": range(6, 15)},
    scope="every shape that the paper allows",
    reading=f"{OURS}; for odd n this range of m is one short of the abstract's",
)
def torus_introduction(n: int) -> Iterator[Result]:
    for m in range(1, n // 2):
        for bits in _shapes(n - m, 2):
            if _meets_the_conditions(max(bits), m, n):
                yield _embeds(torus, bits, n, 2**m)


@claim(
    "crossed-cube/cycle-skeleton",
    "Abstract",
    "A cycle skeleton traces a cycle from every node",
    over={"n": range(2, 8)},
    reading="a cycle skeleton is a reflected sequence of rising labels whose last two commute, and then its last",
)
def cycle_skeleton(n: int) -> Iterator[bool]:
    hop = partial(neighbour, n=n)
    for labels in (list(chosen) for count in range(2, n + 1) for chosen in combinations(range(n), count)):
        if reduce(hop, labels[-2:] * 2, 0) == 0:
            steps = [*skeleton(labels), labels[-1]]
            walks = (list(accumulate(steps, hop, initial=start)) for start in range(2**n))
            yield all(walk[0] == walk[-1] and len(set(walk)) == len(steps) for walk in walks)


claim(
    "crossed-cube/half-diameter",
    "Section 1",
    "The diameter is about half the hypercube's",
    reading="about half is Efe's ⌈(n+1)/2⌉",
)(network_theorems.diameter_is_the_greatest_distance)


def _quoted_mesh(name: str, source: str, words: str, short: Bits, m: int) -> None:
    least = sum(short) + m + 1

    @claim(f"crossed-cube/{name}", source, words, over={"n": range(least, 17)}, reading=OURS)
    def embeds(n: int) -> Result:
        return _embeds(mesh, (*short, n - m - sum(short)), n, 2**m)


_quoted_mesh("spanning-ladder", "Section 1, [6]", "A 2 × 2^(n−1) mesh spans CQ(n)", (1,), 0)
_quoted_mesh("two-meshes", "Section 1, [6]", "Two disjoint 4 × 2^(n−3) meshes embed", (2,), 1)
_quoted_mesh("two-3d-meshes", "Section 1, [3]", "Two disjoint 2 × 2 × 2^(n−3) meshes embed", (1, 1), 1)
_quoted_mesh("four-3d-meshes", "Section 1, [3]", "Four disjoint 4 × 2 × 2^(n−5) meshes embed", (2, 1), 2)


@claim(
    "crossed-cube/mesh-theorem",
    "Section 1, [4]",
    "2^m disjoint meshes embed if some s_i ≥ n − 2m − 1",
    over={"n": range(4, 12)},
    scope="every shape that the paper allows",
    reading=OURS,
)
def mesh_theorem(n: int) -> Iterator[Result]:
    for m in range(1, n // 2):
        yield from (_embeds(mesh, bits, n, 2**m) for bits in _shapes(n - m, 1) if max(bits) >= n - 2 * m - 1)


def _links(network: FormulaNetwork) -> set[tuple[int, int]]:
    return set(zip(network.links.tail.tolist(), network.links.head.tolist(), strict=True))


@claim(
    "crossed-cube/k-ary-cubes",
    "Section 1",
    "A torus contains its mesh, and with k = 2 is the hypercube",
    over={"k": range(2, 6), "n": range(1, 5)},
)
def k_ary_cubes(k: int, n: int) -> bool:
    wrapped = _links(torus((k,) * n))
    return _links(mesh((k,) * n)) <= wrapped and (k != 2 or wrapped == _links(hypercube(n)))


untestable(
    "crossed-cube/linear-time",
    "Abstract",
    "The authors' algorithm takes time linear in the torus",
    reason="It is in the pages that we lack. Our reconstruction takes under two hops for each node.",
)
untestable(
    "crossed-cube/other-cubes",
    "Section 1, [12, 21]",
    "Twisted and Möbius cubes hold the same meshes",
    reason="The paper does not define those networks.",
)
