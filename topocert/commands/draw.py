"""A picture of a network."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path

from topocert.algorithms.families import is_built_in
from topocert.formats.addresses import load_address
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.pictures import check_picture
from topocert.pictures.look import Labels, look_of
from topocert.questions.deciding import with_reading
from topocert.questions.files import spares_inputs
from topocert.verify.network import Address
from topocert.verify.result import Result, done
from topocert.verify.runtime.errors import InputError


@spares_inputs
def draw(
    network: NetworkLike,
    output: PathLike | None = None,
    *,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    around: Address = None,
    on_result: Callable[[str], None] | None = None,
) -> Result:
    """Draw a network in its natural layout, as SVG, PNG or PDF.

    Of a network that is too large to see, the surroundings of one node are drawn.

    Args:
        network: A name such as torus:8x4, or a file.
        output: The .svg, .png or .pdf file. By default the shell writes a new SVG file that is named after
            the network, and Python writes none.
        draw: The same as --output.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        around: Draw only the surroundings of this node.
        on_result: Is given by the shell, which cannot show a picture and so needs a file.

    >>> draw("ring:5").picture().count("<text")
    6
    """
    from topocert.pictures.painting import paint
    from topocert.pictures.saving import as_svg, save
    from topocert.pictures.scene import BLUE, Scene

    if output is not None and draw is not None:
        raise InputError("give --output or --draw, not both: they mean the same")
    path = draw if output is None else output
    check_picture(path)
    loaded = load_network(network)
    scene = Scene(loaded, loaded.name, look_of(loaded, labels, no_title))
    if around is not None:
        scene.around = [load_address(loaded, around)]
        scene.marks = {scene.around[0]: BLUE}
    drawing = paint(scene)
    if path is None and on_result:
        path = _unused_name(loaded.name if is_built_in(loaded) else Path(loaded.name).stem)
    if path is not None:
        save(drawing, path)
    result = done(
        f"{loaded.name} is drawn" + (f" in {path}" if path else ""),
        method="drawing",
        facts={"nodes": loaded.size, **({"file": str(path)} if path else {})},
        picture=lambda: as_svg(drawing),
    )
    return with_reading(result, loaded)


def _unused_name(subject: str) -> Path:
    stem = re.sub(r"\W+", "-", subject)[:60].strip("-") or "network"
    names = (Path(f"{stem}_{number}.svg" if number > 1 else f"{stem}.svg") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
