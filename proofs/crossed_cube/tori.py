"""The torus theorem on the closed form: every shape that `fits`, and every copy, for n up to 64."""

from types import GenericAlias
from typing import Annotated

from topocert.algorithms.crossed_cube.tori import (
    fits,
    gray,
    image,
    place,
    place_cube,
    place_line,
    with_axis,
)
from topocert.proofs.crossed_cube.layout import (
    Codes,
    Half,
    Width,
    adjacent,
    apart,
    gray_codes_are_a_ring,
    gray_codes_are_distinct,
    images_are_distinct,
    is_copy,
    linked,
    long_steps_are_links,
    short_steps_are_links,
)
from topocert.proofs.crossed_cube.network import (
    UP_TO_64,
    WORD,
    Dimension,
    is_word,
)
from topocert.proofs.theorem import U64, assume, theorem, use

AXES = WORD // 2 + 1
"""No shape that fits has more sides above 1."""

Axis = Annotated[int, range(AXES)]
Count = Annotated[int, range(AXES + 1)]
Node = tuple[int, ...]

_NODE, _BITS = (GenericAlias(tuple, (part,) * AXES) for part in (U64, Width))
_ONE, _TWO = {"u": _NODE, "bits": _BITS}, {"u": _NODE, "v": _NODE, "bits": _BITS}
_EVERY_SHAPE = f"{UP_TO_64}, every shape of {AXES} sides, of which any may be 1"


@theorem
def no_axes_are_no_bits() -> bool:
    """The codes start empty."""
    return is_word(0, 0)


@theorem(hide=[gray])
def an_axis_adds_its_difference(a: U64, b: U64, r: Half, x: U64, y: U64, width: Half, wraps: bool) -> bool:
    """One more short axis keeps different codes different, and a step along it flips one bit."""
    assume(r + width <= WORD // 2)
    assume(is_word(a, r) and is_word(b, r) and is_word(x, width) and is_word(y, width))
    use(gray_codes_are_a_ring, x, y, width, wraps)
    use(gray_codes_are_distinct, x, y, width)
    longer_a, longer_b = with_axis(a, r, x), with_axis(b, r, y)
    assert is_word(longer_a, r + width) and is_word(longer_b, r + width)
    assert 0 <= longer_a < 1 << WORD and 0 <= longer_b < 1 << WORD
    assert (longer_a == longer_b) == (a == b and x == y)
    if x == y:
        return apart(longer_a, longer_b) == apart(a, b)
    return a != b or not adjacent(x, y, width, wraps) or apart(longer_a, longer_b) == 1


def _at(node: Node, axis: int) -> int:
    """A function, so that a proof can hide the choice among all the axes."""
    return node[axis]


def _in_grid(node: Node, bits: Node) -> bool:
    return all(is_word(x, width) for x, width in zip(node, bits, strict=True))


def _agree(u: Node, v: Node, axes: int, but: int) -> bool:
    return all(u[axis] == v[axis] or axis >= axes or axis == but for axis in range(AXES))


def _are_neighbours(u: Node, v: Node, axis: int, bits: Node, wraps: bool) -> bool:
    return u[axis] != v[axis] and adjacent(u[axis], v[axis], bits[axis], wraps) and _agree(u, v, AXES, axis)


def _packed(node: Node, bits: Node, long_axis: int, axes: int) -> tuple[int, int]:
    """The variables of `place` after so many rounds. It is tied to `place` by `place_packs_every_axis`."""
    short, r = 0, 0
    for axis in range(AXES):
        if axis < axes and axis != long_axis:
            short, r = with_axis(short, r, node[axis]), r + bits[axis]
    return short, r


@theorem(types=_ONE, cases={"k": range(AXES)}, hide=[with_axis])
def packing_by_axes(u: Node, bits: Node, long_axis: Axis, k: Axis) -> bool:
    """Packing starts empty, and each round adds one short axis."""
    assert _packed(u, bits, long_axis, 0) == (0, 0)
    short, r = _packed(u, bits, long_axis, k)
    if k != long_axis:
        short, r = with_axis(short, r, _at(u, k)), r + _at(bits, k)
    return _packed(u, bits, long_axis, k + 1) == (short, r)


@theorem
def images_are_defined(p: Codes, r: Half, s: Width, n: Dimension) -> bool:
    """The closed form raises no error on a shape that fits."""
    assume(fits(r, s, n, False))
    return image(*p, r, s, n) >= 0


@theorem(types=_ONE, hide=[with_axis, image, gray])
def place_packs_every_axis(
    copy: U64, u: Node, bits: Node, long_axis: Axis, r: Half, s: Width, n: Dimension
) -> bool:
    """`place` is the closed form of the packed codes."""
    assume(s == bits[long_axis] and r + s == sum(bits) and fits(r, s, n, False))
    (short, packed), long = _packed(u, bits, long_axis, AXES), gray(u[long_axis])
    assert packed == r
    if not (0 <= short < 1 << WORD and 0 <= long < 1 << WORD):
        return True
    use(images_are_defined, (copy, short, long), r, s, n)
    return place(copy, u, bits, long_axis, n) == image(copy, short, long, r, s, n)


@theorem(types=_TWO, hide=[adjacent, is_word])
def grids_go_axis_by_axis(
    u: Node, v: Node, axis: Axis, bits: Node, long_axis: Axis, wraps: bool, k: Axis
) -> bool:
    """What it means for axis k that two nodes are in the grid, agree so far, or are neighbours."""
    assume(_in_grid(u, bits) and _in_grid(v, bits))
    x, y, width, so_far = _at(u, k), _at(v, k), _at(bits, k), _agree(u, v, k, long_axis)
    assert is_word(x, width) and is_word(y, width) and (so_far or k > 0)
    assert _agree(u, v, k + 1, long_axis) == (so_far and (x == y or k == long_axis))
    if not _are_neighbours(u, v, axis, bits, wraps):
        return True
    return so_far and x != y and adjacent(x, y, width, wraps) if k == axis else x == y


_BY_AXES = (_agree, _are_neighbours, _at, _in_grid, _packed, adjacent, apart, is_word, with_axis)


@theorem(types=_TWO, hide=_BY_AXES, decreases=lambda k: k)
def packing_keeps_differences(
    u: Node, v: Node, axis: Axis, bits: Node, long_axis: Axis, wraps: bool, k: Count
) -> bool:
    """After k rounds, codes are equal just if the short axes so far agree, and one step is one bit."""
    (a, r), (b, same_r) = _packed(u, bits, long_axis, k), _packed(v, bits, long_axis, k)
    assume(r <= WORD // 2 and _in_grid(u, bits) and _in_grid(v, bits))
    last = max(k - 1, 0) % AXES
    use(packing_by_axes, u, bits, long_axis, last)
    use(packing_by_axes, v, bits, long_axis, last)
    use(packing_keeps_differences, u, v, axis, bits, long_axis, wraps, k - 1)
    use(no_axes_are_no_bits)
    (old_a, old_r), (old_b, _) = _packed(u, bits, long_axis, last), _packed(v, bits, long_axis, last)
    x, y, width = _at(u, last), _at(v, last), _at(bits, last)
    use(grids_go_axis_by_axis, u, v, axis, bits, long_axis, wraps, last)
    use(an_axis_adds_its_difference, old_a, old_b, old_r, x, y, width, wraps)
    assert 0 <= r == same_r and is_word(a, r) and is_word(b, r) and 0 <= a < 1 << WORD and 0 <= b < 1 << WORD
    assert (a == b) == _agree(u, v, k, long_axis)
    return axis >= k or axis == long_axis or not _are_neighbours(u, v, axis, bits, wraps) or apart(a, b) == 1


_ON_BITS = (_packed, adjacent, apart, gray, image, is_copy, is_word, linked, place)


def _codes(
    copy: int,
    u: Node,
    other: int,
    v: Node,
    axis: int,
    bits: Node,
    long_axis: int,
    wraps: bool,
    r: int,
    s: int,
    n: int,
) -> tuple[Codes, Codes]:
    """What `place` packs from two nodes, with the lemmas on that."""
    use(packing_keeps_differences, u, v, axis, bits, long_axis, wraps, AXES)
    use(place_packs_every_axis, copy, u, bits, long_axis, r, s, n)
    use(place_packs_every_axis, other, v, bits, long_axis, r, s, n)
    x, y = u[long_axis], v[long_axis]
    use(gray_codes_are_distinct, x, y, s)
    return (copy, _packed(u, bits, long_axis, AXES)[0], gray(x)), (
        other,
        _packed(v, bits, long_axis, AXES)[0],
        gray(y),
    )


@theorem(types=_TWO, hide=_ON_BITS, scope=_EVERY_SHAPE)
def copies_are_disjoint(
    copy: U64, u: Node, other: U64, v: Node, bits: Node, long_axis: Axis, r: Half, s: Width, n: Dimension
) -> bool:
    """Each copy of a torus or mesh lands one-to-one in CQ(n), and no two copies share a node."""
    assume(s == bits[long_axis] and r + s == sum(bits) and fits(r, s, n, False))
    assume(is_copy(copy, r, s, n) and is_copy(other, r, s, n) and _in_grid(u, bits) and _in_grid(v, bits))
    use(images_are_distinct, *_codes(copy, u, other, v, 0, bits, long_axis, False, r, s, n), r, s, n)
    here, there = place(copy, u, bits, long_axis, n), place(other, v, bits, long_axis, n)
    return is_word(here, n) and (here != there or (copy, u) == (other, v))


@theorem(types=_TWO, hide=_ON_BITS, scope=_EVERY_SHAPE)
def grid_links_land_on_links(
    copy: U64,
    u: Node,
    v: Node,
    axis: Axis,
    bits: Node,
    long_axis: Axis,
    wraps: bool,
    r: Half,
    s: Width,
    n: Dimension,
) -> bool:
    """Each link of a mesh, or with `wraps` of a torus, lands on a link of CQ(n)."""
    assume(s == bits[long_axis] and r + s == sum(bits) and fits(r, s, n, wraps))
    assume(is_copy(copy, r, s, n) and _in_grid(u, bits) and _in_grid(v, bits))
    assume(_are_neighbours(u, v, axis, bits, wraps))
    p, q = _codes(copy, u, copy, v, axis, bits, long_axis, wraps, r, s, n)
    use(short_steps_are_links, p, q[1], r, s, n)
    use(long_steps_are_links, copy, p[1], u[long_axis], v[long_axis], wraps, r, s, n)
    return linked(place(copy, u, bits, long_axis, n), place(copy, v, bits, long_axis, n), n)


@theorem(scope=UP_TO_64, hide=[image, linked, gray])
def rings_embed(copy: U64, x: U64, other: U64, y: U64, s: Width, n: Dimension) -> bool:
    """Rings, and so paths, of 2**s nodes land on disjoint nodes, and their links on links."""
    assume(s <= n and is_copy(copy, 0, s, n) and is_copy(other, 0, s, n) and is_word(x, s) and is_word(y, s))
    use(gray_codes_are_distinct, x, y, s)
    use(images_are_distinct, (copy, 0, gray(x)), (other, 0, gray(y)), 0, s, n)
    use(long_steps_are_links, copy, 0, x, y, True, 0, s, n)
    here, there = place_line(copy, x, s, n), place_line(other, y, s, n)
    assert is_word(here, n) and (here != there or (copy, x) == (other, y))
    return copy != other or not adjacent(x, y, s, True) or linked(here, there, n)


@theorem(scope=UP_TO_64, hide=[image, linked])
def hypercubes_embed(copy: U64, u: U64, other: U64, v: U64, r: Half, n: Dimension) -> bool:
    """Hypercubes of up to n // 2 + 1 dimensions land on disjoint nodes, and their links on links."""
    assume(r <= n // 2 and is_copy(copy, r, 1, n) and is_copy(other, r, 1, n))
    assume(is_word(u, r + 1) and is_word(v, r + 1))
    use(images_are_distinct, (copy, u >> 1, u & 1), (other, v >> 1, v & 1), r, 1, n)
    use(short_steps_are_links, (copy, u >> 1, u & 1), v >> 1, r, 1, n)
    use(long_steps_are_links, copy, u >> 1, u & 1, v & 1, False, r, 1, n)
    here, there = place_cube(copy, u, r, n), place_cube(other, v, r, n)
    assert is_word(here, n) and (here != there or (copy, u) == (other, v))
    return copy != other or apart(u, v) != 1 or linked(here, there, n)


@theorem
def fits_is_the_stated_bound(r: int, s: int, n: int, wraps: bool) -> bool:
    """A shape fits just if m >= 0 and s >= n - 2m - 1, and it is not a torus with s = 2 and n = 2m + 3."""
    assume(n >= 1 and r >= 0 and s >= (r > 0))
    m = n - r - s
    return fits(r, s, n, wraps) == (
        m >= 0 and s >= n - 2 * m - 1 and not (wraps and s == 2 and n == 2 * m + 3)
    )
