"""Routings whose packets have a header, as source, so that tests can change them a word at a time."""

PRELUDE = """
from itertools import product
from topocert import EJECT, Hop, routing

def xy(node, target):
    x, y = node
    if x != target[0]:
        return x + (1 if target[0] > x else -1), y
    return x, y + (1 if target[1] > y else -1)

def yx(node, target):
    y, x = xy((node[1], node[0]), (target[1], target[0]))
    return x, y
"""

LINE = """
@routing(headers=lambda src, dst, n: range(0, n))
def route(node, dst, header):
    if header == node:
        header = -1
    if header == -1 and node == dst:
        return EJECT
    target = dst if header == -1 else header
    return Hop(node + (1 if target > node else -1), int(header == -1), header=header)
"""

MESH = """
@routing(headers=lambda shape: [(x, y, 0) for x in range(0, shape[0]) for y in range(0, shape[1])])
def route(node, dst, header):
    x, y, phase = header
    if node == (x, y):
        phase = 1
    if phase == 1 and node == dst:
        return EJECT
    return Hop(xy(node, dst if phase else (x, y)), phase, header=(x, y, phase))
"""

TWO_SHAPES = """
@routing(headers=lambda shape: product(*map(range, shape)))
def route(node, dst, header):
    if header != -1 and header != node:
        return Hop(xy(node, header), 0)
    return EJECT if node == dst else Hop(yx(node, dst), 1, header=-1)
"""

EITHER_ORDER = """
@routing(headers=lambda: [0, 1])
def route(node, dst, header):
    if node == dst:
        return EJECT
    return Hop(xy(node, dst) if header == 0 else yx(node, dst), header)
"""

DATELINE = """
def route(node, dst, header, n):
    if node == dst:
        return EJECT
    crossed = 1 if node == n - 1 else header
    return Hop((node + 1) % n, crossed, header=crossed)
"""

ESCAPING = """
@routing(headers=lambda: [0], choice="adaptive", buffers="one-packet")
def route(node, dst, header):
    if node == dst:
        yield EJECT
    else:
        yield Hop(xy(node, dst), 0, header=0)
        yield Hop(yx(node, dst), 1, header=1)
"""

FAMILIES = {
    LINE: "path:{n}",
    MESH: "mesh:{n}x{n}",
    TWO_SHAPES: "mesh:{n}x{n}",
    EITHER_ORDER: "mesh:{n}x{n}",
    DATELINE: "ring:{n}",
    ESCAPING: "mesh:{n}x{n}",
}

BY_CLASS = """
def route(node, dst, message):
    return Hop(xy(node, dst), 0) if message == "req" else Hop(yx(node, dst), 1)
"""
