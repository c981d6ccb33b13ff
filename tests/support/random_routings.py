"""Seeded routings for meshes and tori, as source text: right ones, and ones with a small change."""

import random
import re

HEAD = """
from topocert import Hop, replace

def sign(a):
    return (a > 0) - (a < 0)

def step(node, dst, axis):
    return replace(node, axis, node[axis] + sign(dst[axis] - node[axis]))
"""

MESH = [
    """
def route(node, dst):
    x, y = node
    if dst[0] != x:
        yield step(node, dst, 0)
    if dst[1] != y and dst[0] >= x:
        yield step(node, dst, 1)
""",
    """
def route(node, dst, src):
    east, north, odd = dst[0] - node[0], dst[1] - node[1], node[0] % 2 == 1
    if east < 0 or (east > 0 and (north == 0 or east > 1 or not odd)):
        yield step(node, dst, 0)
    if north != 0 and (east == 0 or (east < 0 and not odd) or (east > 0 and (odd or node[0] == src[0]))):
        yield step(node, dst, 1)
""",
    """
def route(node, dst):
    yield Hop(step(node, dst, 0 if node[0] != dst[0] else 1), 0)
    for axis in (0, 1):
        if dst[axis] != node[axis]:
            yield Hop(step(node, dst, axis), 1)
""",
    """
def route(node, dst):
    if dst[0] != node[0]:
        yield Hop(step(node, dst, 0), 0)
    if dst[1] < node[1] or dst[0] == node[0]:
        yield Hop(step(node, dst, 1), 0)
    if dst[1] > node[1]:
        yield Hop(step(node, dst, 1), 1)
""",
    """
def route(node, dst, prev, vc):
    for lane in (0, 1) if prev == node else (vc,):
        first = 0 if lane == 0 else 1
        yield Hop(step(node, dst, first if node[first] != dst[first] else 1 - first), lane)
""",
    """
def route(node, dst, prev, shape):
    x, y = node
    yield step(node, dst, 0 if dst[0] != x else 1)
    for d in (1, -1):
        if dst[0] > x and 0 <= y + d < shape[1] and prev != (x, y + d):
            yield x, y + d
""",
]

TORUS = [
    """
def route(node, dst, prev, vc, shape):
    i = 0 if node[0] != dst[0] else 1
    d = 1 if (dst[i] - node[i]) % shape[i] <= shape[i] // 2 else -1
    to = (node[i] + d) % shape[i]
    crosses = (d == 1 and to == 0) or (d < 0 and node[i] == 0)
    return Hop(replace(node, i, to), 1 if crosses else vc if prev[i] != node[i] else 0)
""",
    """
def route(node, dst, src, shape):
    i = 0 if node[0] != dst[0] else 1
    if 2 * ((dst[i] - node[i]) % shape[i]) <= shape[i]:
        return Hop(replace(node, i, (node[i] + 1) % shape[i]), 1 if node[i] < src[i] else 0)
    return Hop(replace(node, i, (node[i] - 1) % shape[i]), 1 if node[i] > src[i] else 0)
""",
    """
def route(node, dst, shape):
    first = True
    for i in (0, 1):
        if node[i] != dst[i]:
            d = 1 if 2 * ((dst[i] - node[i]) % shape[i]) <= shape[i] else -1
            to = replace(node, i, (node[i] + d) % shape[i])
            if first:
                yield Hop(to, 0 if (dst[i] < node[i]) == (d > 0) else 1)
            yield Hop(to, 2)
            first = False
""",
]

_COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
_SWAPS = {op: [other for other in _COMPARISONS if other != op] for op in _COMPARISONS}
_SWAPS |= {"and": ["or"], "or": ["and"], "not": [""], "+": ["-"], "-": ["+"]}
_SWAPS |= {"0": ["1"], "1": ["0", "2"], "2": ["1", "3"]}
_PLANTS = ["node[0] >= 3", "node[1] == 2", "dst[0] % 3 == 0", "node[0] + node[1] > 4", "dst[1] - node[1] > 2"]


def mutant(seed):
    """The family, and the source of a module that defines `route`."""
    rng = random.Random(seed)
    family = rng.choice(["mesh", "mesh", "torus"])
    text = rng.choice(MESH if family == "mesh" else TORUS)
    tokens = [found for found in re.finditer(r"[<>=!]=|[<>+-]|\w+", text) if found[0] in _SWAPS]
    at = rng.choice(tokens)
    changed = text[: at.start()] + rng.choice(_SWAPS[at[0]]) + text[at.end() :]
    if rng.random() < 0.5:
        return family, HEAD + changed
    # The change takes effect only in some states.
    names = re.search(r"\((.*)\):", text)[1]
    chosen = f"(wrong if {rng.choice(_PLANTS)} else right)({names})"
    parts = [text.replace("route", "right"), changed.replace("route", "wrong")]
    return family, "".join([HEAD, *parts, f"\ndef route({names}):\n    return {chosen}\n"])
