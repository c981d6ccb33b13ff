"""Put classes of messages on the fewest virtual networks, so that the dependencies have no cycle.

The dependencies are found once, with each class on its own network. To put two classes together merges their channels.
"""

from typing import NamedTuple

import numpy as np

from topocert.verify.deadlock.dependencies import Dependencies, find_dependencies
from topocert.verify.delivery.explore import Exploration
from topocert.verify.graphs.digraph import ranks
from topocert.verify.graphs.links import NONE, Links
from topocert.verify.messages import Messages
from topocert.verify.model import Model
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time

MAX_CLASSES = 64
MAX_TRIES = 5000
"""Assignments tried, once one is known. That is all of them for up to eight classes."""


class Assignment(NamedTuple):
    vnets: dict[str, int]
    optimal: bool


def fewest_vnets(routing: Routing, messages: Messages, model: Model) -> Assignment | None:
    """None if there is a dead end, or a cycle even with each class on its own network."""
    count = len(messages.classes)
    refuse_above(MAX_CLASSES, count, "there are {} classes of message", "Group the flows by a column class.")
    apart = messages.on({name: number for number, name in enumerate(messages.classes)})
    found = find_dependencies(Exploration(routing, apart), model)
    if not isinstance(found, Dependencies) or not _is_acyclic(found, count, best := list(range(count))):
        return None
    pending, tries = [[0]], 0
    while pending and tries < MAX_TRIES:
        check_time()
        if max(some := pending.pop()) >= max(best):
            continue
        tries += 1
        # The other classes stay apart, since a cycle that shows even so will show in any case.
        if not _is_acyclic(found, count, some + list(range(len(some), count))):
            continue
        if len(some) == count:
            best = some
        else:
            pending += [[*some, vnet] for vnet in reversed(range(max(some) + 2))]
    return Assignment(dict(zip(messages.classes, best, strict=True)), optimal=not pending)


def _is_acyclic(found: Dependencies, count: int, vnets: list[int]) -> bool:
    of_class = found.resources % MAX_VCS % count
    merged = np.unique(found.resources - of_class + np.array(vnets)[of_class], return_inverse=True)[1]
    graph = Links.between(len(merged), merged[found.graph.tail], merged[found.graph.head])
    return bool((ranks(graph) != NONE).all())
