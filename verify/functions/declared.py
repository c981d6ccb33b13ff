"""Collects the theorems and claims that a file makes as it runs, wherever it then keeps them."""

from collections.abc import Iterator
from contextlib import contextmanager

# Not kept for each thread: a file may make its theorems in a pool of threads.
_open: dict[object, list[object]] = {}


def declare(statement: object) -> None:
    """Report a new theorem or claim to every `collecting` block that is open."""
    for made in list(_open.values()):
        made.append(statement)


@contextmanager
def collecting() -> Iterator[list[object]]:
    """Yield a list that receives, in order, everything that is declared until the block ends."""
    key = object()
    _open[key] = []
    try:
        yield _open[key]
    finally:
        del _open[key]
