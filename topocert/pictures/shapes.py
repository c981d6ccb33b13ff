"""Shapes on a page. Lengths are in points, a place is a complex number x + yj, and y points down."""

import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topocert.pictures.scene import INK

Places = NDArray[np.complex128]


class Curves(NamedTuple):
    controls: Places
    """Four for each cubic Bézier curve."""
    colour: str
    width: float
    dashed: bool = False


class Triangles(NamedTuple):
    corners: Places
    colour: str


class Pills(NamedTuple):
    """Boxes with round corners. A small square one is a disc."""

    centres: Places
    sizes: Places
    """Width + height j."""
    fill: str
    edge: str


class Text(NamedTuple):
    place: complex
    """Of the middle, or with `start`, of the middle of the left edge."""
    text: str
    size: float
    colour: str = INK
    start: bool = False
    bold: bool = False
    downwards: bool = False


Shape = Curves | Triangles | Pills | Text


class Drawing(NamedTuple):
    title: str
    corner: complex
    size: complex
    shapes: list[Shape]


CORNER_RADIUS = 7.5
BASELINE = 0.35
"""How far the baseline is below the middle of a line, as a share of the font's size."""
DASHES = (3.0, 2.0)


def text_width(text: str, size: float) -> float:
    """An estimate for a wide sans-serif font, since the viewer of an SVG file chooses the font."""

    def width(letter: str) -> float:
        if letter in " ,.:;'|()[]-/fijlrtI":
            return 0.36
        if letter in "mwMW@%…→" or unicodedata.east_asian_width(letter) in "WF":
            return 0.98
        return 0.72 if letter.isupper() else 0.63

    return size * sum(map(width, text))


def moved(shape: Shape, by: complex) -> Shape:
    return type(shape)(shape[0] + by, *shape[1:])  # type: ignore[arg-type]


def along(controls: Places, *shares: NDArray[np.float64] | float) -> Places:
    """The blossom of each curve at three shares of its way. Three equal ones give a point on the curve."""
    for share in shares:
        weight = np.asarray(share)[..., None]
        controls = controls[..., :-1] * (1 - weight) + controls[..., 1:] * weight
    return controls[..., 0]


def bounds(shapes: list[Shape]) -> tuple[complex, complex]:
    """The top left and the bottom right corner of them all."""
    reached: list[Places] = []
    for shape in shapes:
        if isinstance(shape, Curves):
            reached += [along(shape.controls, t, t, t) for t in (0, 0.25, 0.5, 0.75, 1)]
        elif isinstance(shape, Pills):
            reached += [shape.centres - shape.sizes / 2, shape.centres + shape.sizes / 2]
        elif isinstance(shape, Text):
            width, turn = (
                text_width(shape.text, shape.size * (1.12 if shape.bold else 1)),
                1j**shape.downwards,
            )
            box = np.array([-0.6j * shape.size, width + 0.6j * shape.size]) - width / 2 * (not shape.start)
            reached.append(shape.place + box * turn)
    every = np.concatenate(reached)
    return complex(every.real.min(), every.imag.min()), complex(every.real.max(), every.imag.max())
