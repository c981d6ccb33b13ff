"""Valiant's routing, whose packets carry a header: go to any node first, and from there to the destination.

topocert deadlock mesh:8x8 --routing examples/valiant.py:on_mesh
topocert deadlock path:4 --routing examples/valiant.py:booksim
"""

from topocert import EJECT, Hop, routing


@routing(headers=lambda n: range(n))
def on_line(node, dst, header):
    """To the node in the header on virtual channel 0, and then to the destination on 1."""
    if header == node:
        header = -1
    if header == -1 and node == dst:
        return EJECT
    target = dst if header == -1 else header
    return Hop(node + (1 if target > node else -1), int(header == -1), header=header)


def xy(node, target):
    x, y = node
    if x != target[0]:
        return x + (1 if target[0] > x else -1), y
    return x, y + (1 if target[1] > y else -1)


@routing(headers=lambda shape: [(x, y) for x in range(shape[0]) for y in range(shape[1])])
def on_mesh(node, dst, header):
    """The same, by XY in both phases."""
    if header == node:
        header = (-1, -1)
    if header != (-1, -1):
        return Hop(xy(node, header), 0)
    return EJECT if node == dst else Hop(xy(node, dst), 1, header=header)


@routing(headers=lambda n: range(n), choice="port", buffers="shared")
def booksim(node, dst, header):
    """As BookSim 2 has it. At its destination a packet may take either virtual channel, even if it is only passing."""
    hop = on_line(node, dst, header)
    yield hop
    if node == dst and hop is not EJECT:
        yield Hop(hop.next, 1 - hop.vc, header=hop.header)
