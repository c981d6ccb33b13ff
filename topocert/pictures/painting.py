"""The page: a title, the panels side by side, and a legend."""

import textwrap

import numpy as np

from topocert.pictures.panel import FONT, Panel, shortened, stroke_shapes, tag_shapes
from topocert.pictures.scene import GREY, INK, Key, Scene
from topocert.pictures.shapes import Drawing, Pills, Shape, Text, bounds, moved, text_width
from topocert.pictures.view import view_of
from topocert.verify.result import printable

MARGIN = 10.0
MIN_WIDTH = 300.0
TITLE_FONT = 9.5
SAMPLE = 22.0
"""The width of a legend's sample."""
MAX_LETTERS = 400


def paint(*scenes: Scene) -> Drawing:
    shapes: list[Shape] = []
    keys: list[Key] = []
    width = height = 0.0
    for scene in scenes:
        view = view_of(scene)
        panel = Panel(scene, view)
        drawn = panel.shapes()
        first, last = bounds(drawn)
        left = width + 4 * MARGIN * bool(shapes)
        shapes += [moved(shape, complex(left - first.real, -(first + last).imag / 2)) for shape in drawn]
        width, height = left + (last - first).real, max(height, (last - first).imag)
        keys += scene.legend
        if any(panel.named[panel.index[node]] for node in scene.notes):
            keys.append(Key(scene.about_notes))
        if view.remark:
            keys.append(Key(f"{scene.network.name}: {view.remark}" if len(scenes) > 1 else view.remark))
    title = scenes[0].title
    titled = scenes[-1].look.titled
    longest = max(
        text_width(title * titled, 1.12 * TITLE_FONT), *(text_width(key.text, FONT) + 30 for key in keys), 0
    )
    page = max(width, min(longest, MIN_WIDTH))
    shapes = [moved(shape, (page - width) / 2) for shape in shapes]
    for number, line in enumerate(reversed(_wrapped(title, 1.12 * TITLE_FONT, page) if titled else [])):
        shapes.append(Text(-1j * (height / 2 + 17 + 13 * number), line, TITLE_FONT, start=True, bold=True))
    shapes += _legend(keys, height / 2 + 18, page)
    first, last = bounds(shapes)
    return Drawing(title, first - MARGIN * (1 + 1j), last - first + 2 * MARGIN * (1 + 1j), shapes)


def _wrapped(text: str, size: float, width: float) -> list[str]:
    text = shortened(printable(text), MAX_LETTERS)
    letters = int((width + 1) * len(text) / max(text_width(text, size), 1))
    return textwrap.wrap(text, max(letters, 20), break_on_hyphens=False) or [""]


def _legend(keys: list[Key], top: float, width: float) -> list[Shape]:
    """Short entries share a line. Packets and remarks have one each."""
    shapes: list[Shape] = []
    x, y = 0.0, top
    for key in sorted(keys, key=lambda key: key.colour is None):
        indent = SAMPLE + 5 if key.colour else 0
        needed = indent + text_width(key.text, FONT)
        alone = bool(key.tag) or key.colour is None
        if x and (alone or x + needed > width):
            x, y = 0, y + 14
        middle = complex(x + SAMPLE / 2, y)
        if key.colour and key.style:
            shapes += stroke_shapes(np.array([np.linspace(x, x + SAMPLE, 4) + 1j * y]), key.colour, key.style)
        elif key.colour and key.tag:
            shapes += tag_shapes(middle, key.tag, key.colour)
        elif key.colour:
            shapes.append(Pills(np.array([middle]), np.array([9 + 9j]), key.colour, key.colour))
        for number, line in enumerate(_wrapped(key.text, FONT, width - indent)):
            y += 11 * (number > 0)
            shapes.append(Text(complex(x + indent, y), line, FONT, INK if key.colour else GREY, start=True))
        x += width if alone else needed + 10
    return shapes
