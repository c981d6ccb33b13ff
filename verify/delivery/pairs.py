"""The state graph of a routing that reads only `node` and `dst`, when every node sends to every other."""

from typing import Any

import numpy as np

from topocert.verify.delivery.state_graph import StateGraph, joined
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.routing import Routing, States
from topocert.verify.runtime.jit import ArrayLoop, at, rows_of
from topocert.verify.traffic import AllPairs, Traffic


def is_memoryless(routing: Routing, traffic: Traffic) -> bool:
    """Whether the states are just the pairs of nodes, so that there is nothing to search for."""
    is_every_pair = type(traffic) is AllPairs and traffic.endpoints is None
    return is_every_pair and not routing.reads and len(routing.network.links) > 0


def from_every_node(routing: Routing, block: Ints) -> StateGraph:
    """For destinations that follow each other in number.

    The rows form a grid, with a column for each destination, in which the other nodes stand in order.
    So a node's states lie together, and what they look up about it is fetched from memory only once.
    """
    links, width = routing.network.links, len(block)
    node, dst = (np.empty((links.size - 1) * width, np.int64) for _ in range(2))
    _lay_out(np.arange(links.size - 1), block[0], width, node.reshape(-1, width), dst.reshape(-1, width))
    states = States(node, dst, None, None, None)
    offers = routing.offers(states)
    successor = np.empty(len(offers.link), np.int64)
    dst = dst if offers.state is None else dst.take(offers.state)
    _follow(offers.link, dst, links.narrow_head, block[0], width, successor)
    return joined([StateGraph(states, len(node), node, offers, successor)])


@ArrayLoop
def _lay_out(places: Ints, first: int, width: int, node: Ints, dst: Ints) -> None:
    for row in rows_of(places):
        place = places[row]
        for column in range(width):
            node[row, column], dst[row, column] = place + (place >= first + column), first + column


@ArrayLoop
def _follow(link: Ints, dst: Ints, head: Any, first: int, width: int, successor: Ints) -> None:
    for hop in rows_of(link):
        successor[hop] = head[at(np.maximum(link[hop], 0))]
    # With the look-up out of the way, the processor does several rows at once.
    for hop in rows_of(link):
        node, end = successor[hop], dst[hop]
        row = (node - (node > end)) * width + end - first
        successor[hop] = row | -1 * ((node == end) | (link[hop] == NONE))  # NONE has all its bits set.
