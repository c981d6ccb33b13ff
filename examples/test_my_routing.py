"""Test your own routing on many meshes:  pytest examples/test_my_routing.py"""

from hypothesis import given, settings

from topocert.strategies import assert_deadlock_free, meshes


def y_then_x(node, dst):
    x, y = node
    if y != dst[1]:
        return (x, y + (1 if dst[1] > y else -1))
    return (x + (1 if dst[0] > x else -1), y)


@settings(deadline=None)
@given(meshes())
def test_no_deadlock(mesh):
    assert_deadlock_free(mesh, y_then_x)
