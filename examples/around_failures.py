"""A routing on a mesh that is told which links have failed.

topocert paths mesh:4x4 --routing examples/around_failures.py:detour --faults 2 --connected-only
"""

from functools import cache


def live_neighbours(node, failed, shape):
    """Along x first, so that with no failure the routing is XY."""
    x, y = node
    near = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    return [
        (a, b) for a, b in near if 0 <= a < shape[0] and 0 <= b < shape[1] and (node, (a, b)) not in failed
    ]


@cache
def distances_to(dst, failed, shape):
    distance, queue = {dst: 0}, [dst]
    for node in queue:
        for other in live_neighbours(node, failed, shape):
            if other not in distance:
                distance[other] = distance[node] + 1
                queue.append(other)
    return distance


def detour(node, dst, failed, shape):
    """To the first neighbour that is nearer in the mesh that is left. It delivers, but may deadlock."""
    distance = distances_to(dst, failed, shape)
    if node not in distance:
        return None
    return min(live_neighbours(node, failed, shape), key=distance.get)
