"""The links of a network as arrays over node numbers: the form that every exhaustive check works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

NONE = -1
"""Stands for a missing node, link, state or distance in an array."""

# Once it has freed a block this large, glibc reuses memory for smaller arrays instead of mapping each anew.
np.empty(2**24, np.uint8)


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start .. start + count - 1`, one after another."""
    ends = np.cumsum(counts)
    shifts: Ints = np.repeat(starts - ends + counts, counts)
    return shifts + np.arange(len(shifts))


def offsets(sorted_owners: Ints, owners: int) -> Ints:
    """Where the run of each owner starts in a sorted array, and last, its length."""
    return np.concatenate(([0], np.cumsum(np.bincount(sorted_owners, minlength=owners))))


def total(counts: Ints) -> int:
    """The sum, which does not wrap at 64 bits."""
    return int(counts.sum(dtype=np.int64 if int(counts.max(initial=0)) * len(counts) < 2**63 else object))


def narrowed(values: Ints) -> NDArray[Any]:
    """In half the memory, if they fit. They must not be far below 0."""
    return values.astype(np.int32) if values.max(initial=0) < 2**31 else values


def distinct(values: Ints) -> Ints:
    """Sorted and without repeats. Several times as fast as `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))] if len(ordered) else ordered


def among_distinct(values: Ints) -> tuple[Ints, Ints]:
    """`distinct(values)`, and the place of each value in that.

    It is quick where the values lie close to each other, or equal ones stand together.
    """
    if len(values) and int(values.max()) - int(least := values.min()) < len(values):
        above = values - least
        occurs = np.bincount(above) > 0
        return np.flatnonzero(occurs) + least, (occurs.cumsum() - 1).take(above)
    firsts = np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])
    kinds = distinct(values[firsts])
    return kinds, np.searchsorted(kinds, values[firsts]).repeat(np.diff(firsts, append=len(values)))


@dataclass(frozen=True, eq=False)
class Links:
    """One-way links, numbered in order of (tail, head). A two-way link is two of them."""

    size: int
    tail: Ints
    head: Ints
    ports: NDArray[Any] | None = None
    """The port of its tail by which each link leaves, where the network names ports."""
    opposite: Ints | None = None
    """For each link, the other direction of the same cable, where the network says which that is."""

    @classmethod
    def between(
        cls,
        size: int,
        tail: Ints,
        head: Ints,
        ports: NDArray[Any] | None = None,
        opposite: Ints | None = None,
    ) -> "Links":
        """Number the given links. Parallel ones keep their order."""
        order = np.argsort(tail * size + head, kind="stable")
        return cls(
            size,
            tail[order],
            head[order],
            None if ports is None else ports[order],
            None if opposite is None else np.argsort(order)[opposite[order]],
        )

    def __len__(self) -> int:
        return len(self.tail)

    @cached_property
    def start(self) -> Ints:
        """The links out of node u are `start[u] .. start[u + 1] - 1`."""
        return offsets(self.tail, self.size)

    @cached_property
    def degree(self) -> Ints:
        return np.diff(self.start)

    @cached_property
    def narrow_head(self) -> NDArray[Any]:
        """`head`, for loops that look it up so often that its size matters."""
        return narrowed(self.head)

    @cached_property
    def _keys(self) -> Ints:
        return np.append(self.tail * self.size + self.head, self.size**2)

    @cached_property
    def has_parallel(self) -> bool:
        return bool((np.diff(self._keys) == 0).any())

    def find(self, tail: Ints, head: Ints) -> Ints:
        """The first link from each tail to its head, or NONE. Both must be node numbers."""
        keys = tail * self.size + head
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys[found] == keys, found, NONE)

    @cached_property
    def reverse(self) -> Ints:
        """The other direction of each link, or NONE. Parallel links pair off in order."""
        if self.opposite is not None:
            return self.opposite
        first = self.find(self.head, self.tail)
        partner = np.minimum(first + np.arange(len(self)) - self.find(self.tail, self.head), len(self))
        return np.where((first != NONE) & (self._keys[partner] == self._keys[first]), partner, NONE)

    @cached_property
    def turned_round(self) -> "Links":
        return Links.between(self.size, self.head, self.tail)

    def previous(self, node: Ints, via: Ints) -> Ints:
        """The node from which each packet came by the link `via`, or at injection, the one that it is at."""
        return np.where(via == NONE, node, self.tail[via]) if len(self) else node

    def leaving(self, nodes: Ints) -> Ints:
        """The links out of each of the nodes, node after node."""
        return spans(self.start[nodes], self.degree[nodes])
