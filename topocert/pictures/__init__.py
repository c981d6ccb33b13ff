"""Pictures of networks and of results. Importing this package loads none of the drawing code.

A result becomes a `Scene` (what to show), then a `View` (which nodes, and where), then a `Drawing` (shapes on
a page), which is saved or shown.
"""

from dataclasses import replace
from functools import partial

from topocert.formats.output import PathLike, check_writable
from topocert.pictures.figures import picture_format
from topocert.pictures.look import PLAIN, Look
from topocert.verify.network import Network
from topocert.verify.result import Result


def check_picture(path: PathLike | None) -> None:
    """Refuse a bad file name before the work, not after it."""
    if path is not None:
        picture_format(path)
        check_writable(path)


def result_svg(result: Result, *networks: Network, look: Look = PLAIN) -> str | None:
    """The picture as an SVG element, or None if there is nothing to draw.

    The networks are the one that the result is about, or the guest and the host. Without them, only a result
    that has evidence can be drawn.
    """
    from topocert.pictures.painting import paint
    from topocert.pictures.results import scenes_of
    from topocert.pictures.saving import as_svg

    scenes = scenes_of(result, *networks, look=look)
    return as_svg(paint(*scenes)) if scenes else None


def pictured(result: Result, path: PathLike | None, *networks: Network, look: Look = PLAIN) -> Result:
    """The result, able to show its picture in a notebook. If a file is named, the picture is saved too."""
    result = replace(result, picture=partial(result_svg, result, *networks, look=look))
    if path is None:
        return result
    from topocert.pictures.painting import paint
    from topocert.pictures.results import scenes_of
    from topocert.pictures.saving import save

    check_picture(path)
    if scenes := scenes_of(result, *networks, look=look):
        save(paint(*scenes), path)
    line = f"Picture: {path}" if scenes else "No picture was written: this result has nothing to draw."
    return replace(result, details=(*result.details, line))
