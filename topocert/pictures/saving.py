"""A drawing as a file. SVG is written directly, which is quick and keeps it small; matplotlib does the rest."""

from html import escape
from typing import Any

import numpy as np

from topocert.formats.output import PathLike, writing
from topocert.pictures.figures import drawing as figure_in
from topocert.pictures.figures import picture_format
from topocert.pictures.shapes import (
    BASELINE,
    CORNER_RADIUS,
    DASHES,
    Curves,
    Drawing,
    Pills,
    Places,
    Shape,
    Triangles,
)
from topocert.verify.result import printable

EDGE_WIDTH = 0.8
MAX_PIXELS = 2400
"""Along the longer side of a PNG file."""


def save(drawing: Drawing, path: PathLike) -> None:
    if picture_format(path) == "svg":
        with writing(path) as temporary:
            temporary.write_text(as_svg(drawing) + "\n", encoding="utf-8")
        return
    width, height = drawing.size.real / 72, drawing.size.imag / 72
    with figure_in(path, width, height, dpi=min(300, MAX_PIXELS / max(width, height))) as figure:
        figure.set_layout_engine("none")
        # In inches from the bottom left, so that no axes are needed.
        for shape in drawing.shapes:
            _plot(figure, shape, drawing.corner + 1j * drawing.size.imag)


def as_svg(drawing: Drawing) -> str:
    """One element that refers to nothing else, so that it can also stand in a page."""
    x, y, width, height = _numbers(np.array([drawing.corner, drawing.size]))[0]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
            f'viewBox="{x} {y} {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" '
            f'text-anchor="middle" stroke-width="{EDGE_WIDTH}">',
            f"<title>{escape(printable(drawing.title))}</title>",
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="#fff"/>',
            *filter(None, map(_element, drawing.shapes)),
            "</svg>",
        ]
    )


def _numbers(places: Places) -> Any:
    """For each row of places, its coordinates to a tenth of a point."""
    return (np.ascontiguousarray(np.atleast_2d(places), complex).view(float).round(1) + 0.0).tolist()


def _element(shape: Shape) -> str:
    if isinstance(shape, Curves):
        start, first, _, end = shape.controls.T
        straight = np.abs(((first - start) * np.conj(end - start)).imag) <= 0.05 * np.abs(end - start)
        data = [f"M{a} {b}L{c} {d}" for a, b, c, d in _numbers(shape.controls[straight][:, ::3])]
        data += ["M{} {}C{} {} {} {} {} {}".format(*row) for row in _numbers(shape.controls[~straight])]
        dashes = f' stroke-dasharray="{DASHES[0]:g} {DASHES[1]:g}"' * shape.dashed
        look = f'stroke="{shape.colour}" stroke-width="{shape.width:.2g}"{dashes}'
        return f'<path fill="none" {look} d="{"".join(data)}"/>' if data else ""
    if isinstance(shape, Triangles):
        data = ["M{} {}L{} {} {} {}z".format(*row) for row in _numbers(shape.corners)]
        return f'<path fill="{shape.colour}" d="{"".join(data)}"/>'
    if isinstance(shape, Pills):
        boxes = (
            f'<rect x="{x}" y="{y}" width="{w}" height="{h}" rx="{min(h / 2, CORNER_RADIUS):g}"/>'
            for x, y, w, h in _numbers(np.stack((shape.centres - shape.sizes / 2, shape.sizes), axis=1))
        )
        return f'<g fill="{shape.fill}" stroke="{shape.edge}">{"".join(boxes)}</g>'
    x, y = _numbers(np.array([shape.place + BASELINE * shape.size * 1j ** (1 + shape.downwards)]))[0]
    look = ' text-anchor="start"' * shape.start + ' font-weight="bold"' * shape.bold
    look += f' transform="rotate(90 {x} {y})"' * shape.downwards
    return f'<text x="{x}" y="{y}" font-size="{shape.size:g}" fill="{shape.colour}"{look}>{escape(shape.text)}</text>'


def _plot(figure: Any, shape: Shape, origin: complex) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    def inches(places: Any) -> Any:
        return np.stack(((places - origin).real, (origin - places).imag), axis=-1) / 72

    def add(places: Places, codes: list[Any], **look: Any) -> None:
        path = Path(inches(places.ravel()), np.tile([Path.MOVETO, *codes], len(places)))
        figure.add_artist(PathPatch(path, transform=figure.dpi_scale_trans, snap=False, **look))

    if isinstance(shape, Curves):
        dashes = (0, [length / shape.width for length in DASHES]) if shape.dashed else "solid"
        # In batches, since the PNG renderer is slow on a large path, and refuses a very large one.
        for batch in np.array_split(shape.controls, len(shape.controls) // 50 + 1):
            add(batch, [Path.CURVE4] * 3, fill=False, edgecolor=shape.colour, lw=shape.width, ls=dashes)
    elif isinstance(shape, Triangles):
        add(shape.corners, [Path.LINETO] * 2, facecolor=shape.colour, lw=0)
    elif isinstance(shape, Pills):
        codes = [*[Path.CURVE4] * 3, Path.LINETO] * 4
        add(_outlines(shape), codes, facecolor=shape.fill, edgecolor=shape.edge, lw=EDGE_WIDTH)
    else:
        figure.text(
            *inches(np.array(shape.place + BASELINE * shape.size * 1j ** (1 + shape.downwards))),
            shape.text,
            transform=figure.dpi_scale_trans,
            size=shape.size,
            color=shape.colour,
            weight="bold" if shape.bold else "normal",
            ha="left" if shape.start else "center",
            rotation=-90 * shape.downwards,
            rotation_mode="anchor",
        )


def _outlines(pills: Pills) -> Places:
    """For each pill, four quarter circles as Bézier curves, and its first point again."""
    radius = np.minimum(pills.sizes.imag / 2, CORNER_RADIUS)[:, None]
    inner = pills.sizes[:, None] / 2 - radius * (1 + 1j)
    quarter = radius * np.array([1, 1 + 0.5523j, 0.5523 + 1j, 1j])
    corners = [inner, -inner.conj(), -inner, inner.conj()]
    arcs = [corner + quarter * 1j**turn for turn, corner in enumerate(corners)]
    return np.asarray(pills.centres[:, None] + np.concatenate([*arcs, arcs[0][:, :1]], axis=1))
