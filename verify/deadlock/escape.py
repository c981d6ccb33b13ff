"""Duato's condition, as a check on ranks. A search supplies them; this file is what makes them a proof.

Escape channels have ranks from 1, and other channels have 0. A packet's *floor* is a rank that it is sure to
be offered, wherever its header is blocked while it still holds its present channel. The condition is that
the floor is above the rank of that channel. It covers every packet on an escape channel, so it includes cross
dependencies; and the header of a worm may be many hops on, so it includes indirect ones.

Take the channel of highest rank in a deadlock. Its holder is offered a higher one, which nobody holds.
"""

from typing import NamedTuple

import numpy as np

from topocert.verify.deadlock.table import Column, HopTable
from topocert.verify.graphs.links import NONE, Flags
from topocert.verify.model import Model


class Escapes(NamedTuple):
    """Escape ranks and floors. No packet of a deadlock is in, or stretches through, a state with a positive floor."""

    rank: Column
    """For each resource."""
    floor: Column
    """For each state."""

    @property
    def complete(self) -> bool:
        """Whether they rule out every deadlock."""
        return bool((self.floor > 0).all())

    def open_hops(self, table: HopTable) -> Flags:
        """Those that a packet of a deadlock could hold."""
        return np.asarray((table.successor != NONE) & (self.floor == 0)[table.successor])


def is_sound(escapes: Escapes, table: HopTable, model: Model) -> bool:
    rank, floor = escapes.rank[table.resource], escapes.floor
    # A packet that is tied to one hop may have picked the worst.
    offered = (np.minimum if model.tied else np.maximum).reduceat(rank, table.start[:-1])
    arrives, ahead = table.successor == NONE, floor[table.successor]
    return bool(
        (rank >= 0).all()
        and (floor <= offered).all()
        and (arrives | (rank == 0) | (rank < ahead)).all()
        and (model.switching == "packet" or (arrives | (floor[table.owner] <= ahead)).all())
    )
