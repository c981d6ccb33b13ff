"""Lemmas on the layout of a torus or mesh in the crossed cube, for every n up to 64.

The proof goes outwards, from the bits of a word to the labels and then the closed form, in terms of Gray codes.
"""

from typing import Annotated

from topocert.algorithms.crossed_cube.network import neighbour, odd_bits
from topocert.algorithms.crossed_cube.tori import (
    at_labels,
    fits,
    gray,
    image,
    long_label,
    origin,
    overlap_bit,
    parity_above,
    short_label,
    twisted,
)
from topocert.proofs.crossed_cube.network import ODD, WORD, Dimension, Port, is_word, odd_bits_are_alternate
from topocert.proofs.theorem import U64, assume, theorem, use

Width = Annotated[int, range(WORD + 1)]
Half = Annotated[int, range(WORD // 2 + 1)]


def below(bit: int) -> int:
    return (1 << bit) - 1


def linked(u: int, v: int, n: int) -> bool:
    port = (u ^ v).bit_length() - 1
    return 0 <= port < n and neighbour(u, port, n) == v and neighbour(v, port, n) == u


def adjacent(x: int, y: int, width: int, wraps: bool) -> bool:
    """Along one axis of 2**width nodes."""
    return x + 1 == y or y + 1 == x or (wraps and x != y and min(x, y) == 0 and max(x, y) == below(width))


def apart(u: int, v: int) -> int:
    """The number of bits that differ, or 2 if there are more."""
    difference = u ^ v
    return 0 if u == v else 1 if difference & (difference - 1) == 0 else 2


def in_layout(short: int, long: int, r: int, s: int, n: int) -> bool:
    return fits(r, s, n, False) and is_word(short, r) and is_word(long, s)


def is_copy(copy: int, r: int, s: int, n: int) -> bool:
    # The remainder changes nothing, but shows by intervals alone that the shift is not negative.
    return r + s <= n and is_word(copy, (n - r - s) % (2 * WORD))


# Words.


@theorem
def parity_is_a_running_sum(word: U64, n: Dimension) -> bool:
    """Each bit of `parity_above` is the next one plus the word's next bit."""
    assume(is_word(word, n))
    parity = parity_above(word, n)
    return parity == (parity ^ word) >> 1


@theorem(hide=[parity_above])
def a_flip_turns_the_parity_below(word: U64, port: Port, n: Dimension) -> bool:
    """Flipping a bit flips `parity_above` just below that bit."""
    assume(is_word(word, n) and port < n)
    use(parity_is_a_running_sum, word, n)
    use(parity_is_a_running_sum, word ^ (1 << port), n)
    return parity_above(word ^ (1 << port), n) == parity_above(word, n) ^ below(port)


def stray_twists(flips: int, overlap: int, port: int) -> int:
    """What a hop twists and `twisted` does not, or the reverse."""
    return ((flips << 1) & ODD & below(port)) ^ (overlap & (1 << port >> 1))


@theorem(hide=[parity_above, odd_bits])
def a_flip_is_a_hop(start: U64, flips: U64, overlap: U64, port: Port, n: Dimension) -> bool:
    """Flipping one label moves the closed form over the link with that label, but for stray twists."""
    assume(port < n and is_word(flips, n) and overlap & ~ODD == 0)
    use(a_flip_turns_the_parity_below, flips, port, n)
    use(odd_bits_are_alternate, n)
    moved = twisted(start, flips ^ (1 << port), overlap, n)
    return neighbour(twisted(start, flips, overlap, n), port, n) == moved ^ stray_twists(flips, overlap, port)


@theorem(hide=[odd_bits])
def a_hop_is_a_link(u: U64, port: Port, n: Dimension) -> bool:
    """The port of a link is the highest bit in which its ends differ."""
    assume(port < n)
    use(odd_bits_are_alternate, n)
    return linked(u, neighbour(u, port, n), n)


@theorem(hide=[parity_above, odd_bits])
def twisting_loses_nothing(a: U64, x: U64, b: U64, y: U64, overlap: U64, n: Dimension) -> bool:
    """While starts and flips share no bit, the closed form determines both, and stays within n bits."""
    assume((a | b) & (x | y) == 0 and overlap & ~ODD == 0 and is_word(a | x, n) and is_word(y, n))
    use(parity_is_a_running_sum, x, n)
    use(parity_is_a_running_sum, y, n)
    use(odd_bits_are_alternate, n)
    end = twisted(a, x, overlap, n)
    return is_word(end, n) and (end != twisted(b, y, overlap, n) or (a, x) == (b, y))


def is_gray_step(code: int, bit: int, width: int, wraps: bool) -> bool:
    """Below the bit that flips, only the next is set; or none, on the link that closes the ring."""
    rest = code & below(bit)
    return rest == 1 << bit >> 1 or (wraps and rest == 0 and bit == width - 1)


def flipped_bit(u: int, v: int) -> int:
    return max((u ^ v).bit_length() - 1, 0)


@theorem
def gray_codes_are_distinct(x: U64, y: U64, width: Width) -> bool:
    """The Gray code takes the words of a width one-to-one to words of that width."""
    assume(is_word(x, width) and is_word(y, width))
    for code in (gray(x), gray(y)):
        assert 0 <= code < 1 << WORD and is_word(code, width)
    return (gray(x) == gray(y)) == (x == y)


@theorem
def gray_codes_are_a_ring(x: U64, y: U64, width: Width, wraps: bool) -> bool:
    """A step along an axis is a Gray step."""
    assume(is_word(x, width) and is_word(y, width) and adjacent(x, y, width, wraps))
    code, other = gray(x), gray(y)
    bit = flipped_bit(code, other)
    return bit < width and other == code ^ (1 << bit) and is_gray_step(code, bit, width, wraps)


# Labels.


@theorem
def short_bits_have_labels(short: U64, long: U64, bit: Half, r: Half, s: Width, n: Dimension) -> bool:
    """A bit of a short axis has one label, and no stray twists."""
    assume(in_layout(short, long, r, s, n) and bit < r)
    flips, port = at_labels(short, long, r, s, n), short_label(bit)
    assert port < n and at_labels(short ^ (1 << bit), long, r, s, n) == flips ^ (1 << port)
    return stray_twists(flips, overlap_bit(r, s, n), port) == 0


@theorem
def long_bits_have_labels(short: U64, long: U64, bit: Port, r: Half, s: Width, n: Dimension) -> bool:
    """A bit of the long axis has one label. Its Gray steps have no stray twists, if the shape fits."""
    assume(in_layout(short, long, r, s, n) and bit < s)
    flips, port = at_labels(short, long, r, s, n), long_label(bit, r, s, n)
    assert 0 <= port < n and at_labels(short, long ^ (1 << bit), r, s, n) == flips ^ (1 << port)
    steps = is_gray_step(long, bit, s, fits(r, s, n, True))
    return not steps or stray_twists(flips, overlap_bit(r, s, n), port) == 0


def free_bits(r: int, s: int, n: int) -> int:
    return below(n - s) & ~(ODD & below(2 * r)) & ~(overlap_bit(r, s, n) >> 1)


@theorem
def copies_start_on_free_bits(a: U64, b: U64, r: Half, s: Width, n: Dimension) -> bool:
    """Different copies start at different words, which have no label set."""
    assume(fits(r, s, n, False) and is_copy(a, r, s, n))
    start = origin(a, r, n)
    return start & ~free_bits(r, s, n) == 0 and (a == b or start != origin(b, r, n))


@theorem
def labels_are_not_free(short: U64, long: U64, r: Half, s: Width, n: Dimension) -> bool:
    """Each label is below n, and none is a free bit."""
    assume(in_layout(short, long, r, s, n))
    flips = at_labels(short, long, r, s, n)
    return is_word(flips, n) and flips & free_bits(r, s, n) == 0


@theorem
def labels_are_distinct(a: U64, x: U64, b: U64, y: U64, r: Half, s: Width, n: Dimension) -> bool:
    """No two bits of the Gray codes share a label."""
    assume(in_layout(a, x, r, s, n) and in_layout(b, y, r, s, n))
    return (a, x) == (b, y) or at_labels(a, x, r, s, n) != at_labels(b, y, r, s, n)


# The closed form.

Codes = tuple[U64, U64, U64]
"""A copy, the Gray codes of the short axes, and the Gray code of the long axis."""


def are_codes(codes: Codes, r: int, s: int, n: int) -> bool:
    return in_layout(codes[1], codes[2], r, s, n) and is_copy(codes[0], r, s, n)


@theorem(hide=[origin, at_labels, twisted])
def images_are_distinct(p: Codes, q: Codes, r: Half, s: Width, n: Dimension) -> bool:
    """The closed form gives n-bit words, and different ones for different copies or codes."""
    assume(are_codes(p, r, s, n) and are_codes(q, r, s, n))
    for one, other in ((p, q), (q, p)):
        use(copies_start_on_free_bits, one[0], other[0], r, s, n)
        use(labels_are_not_free, *one[1:], r, s, n)
    use(labels_are_distinct, *p[1:], *q[1:], r, s, n)
    a, x = origin(p[0], r, n), at_labels(p[1], p[2], r, s, n)
    b, y = origin(q[0], r, n), at_labels(q[1], q[2], r, s, n)
    use(twisting_loses_nothing, a, x, b, y, overlap_bit(r, s, n), n)
    return is_word(image(*p, r, s, n), n) and (image(*p, r, s, n) == image(*q, r, s, n)) == (p == q)


def recall_flip(p: Codes, port: int, r: int, s: int, n: int) -> None:
    use(copies_start_on_free_bits, p[0], p[0], r, s, n)
    use(labels_are_not_free, *p[1:], r, s, n)
    use(a_flip_is_a_hop, origin(p[0], r, n), at_labels(p[1], p[2], r, s, n), overlap_bit(r, s, n), port, n)


@theorem(hide=[origin, at_labels, twisted, neighbour, stray_twists])
def short_flips_are_hops(p: Codes, bit: Half, r: Half, s: Width, n: Dimension) -> bool:
    """Flipping a bit of the short codes takes the link with its label."""
    assume(are_codes(p, r, s, n) and bit < r)
    copy, short, long = p
    port = short_label(bit)
    use(short_bits_have_labels, short, long, bit, r, s, n)
    recall_flip(p, port, r, s, n)
    return port < n and image(copy, short ^ (1 << bit), long, r, s, n) == neighbour(
        image(*p, r, s, n), port, n
    )


@theorem(hide=[image, neighbour, linked])
def short_steps_are_links(p: Codes, other: U64, r: Half, s: Width, n: Dimension) -> bool:
    """Nodes whose short codes differ in one bit land on a link."""
    copy, short, long = p
    assume(are_codes(p, r, s, n) and is_word(other, r) and apart(short, other) == 1)
    bit, here = flipped_bit(short, other), image(*p, r, s, n)
    use(short_flips_are_hops, p, bit, r, s, n)
    use(images_are_distinct, p, p, r, s, n)
    use(a_hop_is_a_link, here, short_label(bit), n)
    return linked(here, image(copy, other, long, r, s, n), n)


@theorem(hide=[origin, at_labels, twisted, neighbour, stray_twists, linked, gray])
def long_steps_are_links(
    copy: U64, short: U64, x: U64, y: U64, wraps: bool, r: Half, s: Width, n: Dimension
) -> bool:
    """Neighbours along the long axis land on a link."""
    assume(are_codes((copy, short, x), r, s, n) and is_word(y, s))
    assume(fits(r, s, n, wraps) and adjacent(x, y, s, wraps))
    p, bit = (copy, short, gray(x)), flipped_bit(gray(x), gray(y))
    port, here = long_label(bit, r, s, n), image(*p, r, s, n)
    use(gray_codes_are_distinct, x, y, s)
    use(gray_codes_are_a_ring, x, y, s, wraps)
    use(long_bits_have_labels, short, gray(x), bit, r, s, n)
    recall_flip(p, port, r, s, n)
    use(images_are_distinct, p, p, r, s, n)
    use(a_hop_is_a_link, here, port, n)
    return linked(here, image(copy, short, gray(y), r, s, n), n)
