"""What the picture of a routing's load shows: each link in use, darker as it carries more."""

import numpy as np

from topocert.pictures.scene import VERMILION, Key, Scene, Stroke
from topocert.verify.delivery.load import Loads

SHADES = ("#c6dbef", "#6baed6", "#2171b5", "#08306b")
MAX_LINKS = 8192
"""Of more, only the busiest are drawn."""


def show_loads(scene: Scene, loads: Loads) -> None:
    network, links, most = loads.network, loads.network.links, loads.most
    used = np.flatnonzero(loads.of_link)
    if not len(used):
        return
    # The small step keeps a load on the edge of a band from being rounded over it.
    band = np.minimum(loads.of_link / most * len(SHADES) - 1e-9, len(SHADES) - 1).astype(int)
    band[loads.busiest] = len(SHADES)
    colours = (*SHADES, VERMILION)
    drawn = used[np.argsort(loads.of_link[used], kind="stable")][-MAX_LINKS:]
    for link in drawn.tolist():
        tail, head = network.address(links.tail[link]), network.address(links.head[link])
        port = None if links.ports is None else links.ports[link]
        scene.strokes.append(Stroke(tail, head, colours[band[link]], port=port))
    for number in sorted(set(band[drawn].tolist()), reverse=True):
        within = loads.of_link[drawn[band[drawn] == number]]
        span = " to ".join(dict.fromkeys(f"{load:.4g}" for load in (within.min(), within.max())))
        scene.legend.append(
            Key(f"load {span}" + ", the most" * (number == len(SHADES)), colours[number], "arrow")
        )
    if len(drawn) < len(used):
        scene.legend.append(Key(f"Of the {len(used):,} links in use, the busiest {len(drawn):,} are drawn."))
