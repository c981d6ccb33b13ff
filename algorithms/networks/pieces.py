"""The connected pieces of a network, in a few passes of numpy however long its paths are."""

import numpy as np

from topocert.verify.graphs.links import Ints, Links


def pieces(links: Links) -> Ints:
    """For each node, the least node that it is connected with. Every link must have its reverse."""
    root = np.arange(links.size)
    while not np.array_equal(ours := root[links.tail], theirs := root[links.head]):
        np.minimum.at(root, ours, theirs)
        while not np.array_equal(root, higher := root[root]):
            root = higher
    return root
