"""Theorems about a Gray code and a ring.

Prove them with `topocert prove examples/theorems.py`, or run them with `pytest examples/theorems.py`.
"""

from topocert import U8, U32, assume, theorem, use


def gray(x: int) -> int:
    return x ^ (x >> 1)


def step_towards(node: int, dst: int, n: int) -> int:
    """One hop round a ring of n nodes, the shorter way."""
    return (node + 1) % n if (dst - node) % n <= n // 2 else (node - 1) % n


def ring_distance(node: int, dst: int, n: int) -> int:
    return min((dst - node) % n, (node - dst) % n)


@theorem
def gray_is_one_to_one(x: U32, y: U32) -> bool:
    """Different numbers have different Gray codes."""
    assume(x != y)
    return gray(x) != gray(y)


@theorem(cases={"n": range(1, 33)})
def ring_lies_in_cube(x: U32, n: U8) -> bool:
    """The Gray code puts each link of a ring of 2^n nodes on a link of the n-cube."""
    assume(1 <= n <= 32)
    assume(x < 2**n)
    changed = gray(x) ^ gray((x + 1) % 2**n)
    return changed != 0 and changed & (changed - 1) == 0


@theorem
def each_step_is_nearer(node: int, dst: int, n: int) -> bool:
    """On every ring, a step stays on the ring and is one hop nearer."""
    assume(0 <= node < n and 0 <= dst < n and node != dst)
    step = step_towards(node, dst, n)
    return 0 <= step < n and ring_distance(step, dst, n) == ring_distance(node, dst, n) - 1


@theorem(hide=[step_towards, ring_distance])
def two_steps_are_nearer(node: int, dst: int, n: int) -> bool:
    """The same, twice over, from the lemma alone."""
    assume(0 <= node < n and 0 <= dst < n and node != dst)
    use(each_step_is_nearer, node, dst, n)
    first = step_towards(node, dst, n)
    if first == dst:
        return True
    use(each_step_is_nearer, first, dst, n)
    return ring_distance(step_towards(first, dst, n), dst, n) == ring_distance(node, dst, n) - 2


@theorem(decreases=lambda n: n)
def neighbours_multiply_to_even(n: int) -> bool:
    """n(n + 1) is even, by induction on n."""
    assume(n >= 0)
    use(neighbours_multiply_to_even, n - 1)
    return n * (n + 1) % 2 == 0
