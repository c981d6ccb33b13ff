"""Hypothesis strategies that shrink to the smallest network, and assertions that fail with a counterexample.

Passing such a test proves the claim on the networks that were drawn, and on no others.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from hypothesis import reject
from hypothesis import strategies as st

import topocert
from topocert.algorithms.family import Family
from topocert.formats.addresses import load_address
from topocert.formats.graph_objects import from_networkx, to_networkx
from topocert.names import NetworkLike, RoutingLike, load_network
from topocert.verify.faults import cables, without
from topocert.verify.network import Address, Network, show
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError, NothingThere

if TYPE_CHECKING:
    import networkx as nx

Networks = st.SearchStrategy[Network]
Link = tuple[Address, Address]


def _named(family: str, arguments: st.SearchStrategy[Any], separator: str = ",") -> Networks:
    return arguments.map(lambda values: load_network(f"{family}:{separator.join(map(str, values))}"))


def _shapes(dimensions: int | None, min_side: int, max_side: int) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(min_side, max_side), min_size=dimensions or 1, max_size=dimensions or 3)


def meshes(dimensions: int | None = 2, min_side: int = 2, max_side: int = 8) -> Networks:
    """With `dimensions` None, one to three of them."""
    return _named("mesh", _shapes(dimensions, min_side, max_side), "x")


def tori(dimensions: int | None = 2, min_side: int = 2, max_side: int = 8) -> Networks:
    return _named("torus", _shapes(dimensions, min_side, max_side), "x")


def rings(min_nodes: int = 3, max_nodes: int = 32) -> Networks:
    return _named("ring", st.tuples(st.integers(min_nodes, max_nodes)))


def hypercubes(max_dimensions: int = 6) -> Networks:
    return _named("hypercube", st.tuples(st.integers(1, max_dimensions)))


def crossed_cubes(max_dimensions: int = 6) -> Networks:
    return _named("crossed-cube", st.tuples(st.integers(1, max_dimensions)))


def hex_cells(max_depth: int = 4) -> Networks:
    return _named("hex-cell", st.tuples(st.integers(1, max_depth)))


def kms_cubes(max_nodes: int = 128) -> Networks:
    bits = max_nodes.bit_length() - 1
    sizes = (
        (m * 2 ** (k - s) + k, k, m, s) for k in range(1, bits + 1) for m in range(bits) for s in range(k + 1)
    )
    return _named("kms", st.sampled_from([size[1:] for size in sorted(sizes) if size[0] <= bits]))


@st.composite
def hypercycles(draw: st.DrawFn, dimensions: int | None = 2, max_side: int = 10) -> Network:
    shape = draw(_shapes(dimensions, 2, max_side))
    reach = [draw(st.integers(1, side // 2)) for side in shape]
    return load_network(f"hypercycle:{'x'.join(map(str, shape))}/{','.join(map(str, reach))}")


@st.composite
def members(
    draw: st.DrawFn, /, family: Family, *sizes: st.SearchStrategy[int], **named: st.SearchStrategy[int]
) -> Network:
    """The networks of a family that exist, as in `members(ltq, n=st.integers(0, 6))`."""
    try:
        return load_network(
            family(*map(draw, sizes), **{name: draw(values) for name, values in named.items()})
        )
    except NothingThere:
        reject()


@st.composite
def connected_graphs(draw: st.DrawFn, max_nodes: int = 12) -> Network:
    """A tree on the nodes 0, 1, .. and some more links. Its name lists them, so a failure shows the graph."""
    import networkx as nx

    parents = draw(st.lists(st.integers(0, max_nodes), min_size=1, max_size=max_nodes - 1))
    graph: nx.Graph[int] = nx.Graph((parent % node, node) for node, parent in enumerate(parents, 1))
    ends = st.integers(0, max_nodes - 1).map(lambda node: node % len(graph))
    graph.add_edges_from(
        (u, v) for u, v in draw(st.lists(st.tuples(ends, ends), max_size=2 * max_nodes)) if u != v
    )
    return from_networkx(graph, f"the graph {' '.join(f'{u}–{v}' for u, v in graph.edges)}")


def networks() -> Networks:
    """Small networks of many kinds, for a test that should not care which."""
    return st.one_of(
        connected_graphs(), rings(), meshes(), tori(), hypercubes(), crossed_cubes(), hex_cells(), kms_cubes()
    )


def nodes(network: NetworkLike) -> st.SearchStrategy[Address]:
    loaded = load_network(network)
    return st.integers(0, loaded.size - 1).map(loaded.address)


def pairs(network: NetworkLike) -> st.SearchStrategy[Link]:
    """Two different nodes."""
    loaded = load_network(network)
    if loaded.size < 2:
        raise InputError(f"{loaded.name} has no two nodes")
    numbers = st.tuples(st.integers(0, loaded.size - 1), st.integers(0, loaded.size - 2))
    return numbers.map(lambda pair: (loaded.address(pair[0]), loaded.address(pair[1] + (pair[1] >= pair[0]))))


def failed_links(network: NetworkLike, max_failed: int = 2) -> st.SearchStrategy[list[Link]]:
    """Sets of links, for `without_links`."""
    loaded = load_network(network)
    links = loaded.links
    if not len(links):
        return st.just([])
    chosen = st.lists(st.sampled_from(cables(loaded).tolist()), max_size=max_failed, unique=True)
    return chosen.map(
        lambda some: [(loaded.address(links.tail[i]), loaded.address(links.head[i])) for i in some]
    )


def without_links(network: NetworkLike, failed: Iterable[Link]) -> Network:
    """The network after the links have failed. Routings still read its parameters, such as `shape`."""
    loaded, gone = load_network(network), list[int]()
    links = loaded.links
    for ends in failed:
        tail, head = (loaded.number(load_address(loaded, end)) for end in ends)
        out = range(links.start[tail], links.start[tail + 1])
        lost = {*gone, *([] if loaded.directed else links.reverse[gone])}
        left = [link for link in out if links.head[link] == head and link not in lost]
        if not left:
            raise InputError(f"{loaded.name} has no link {'–'.join(map(show, ends))} left to fail")
        gone.append(left[0])
    return without(loaded, gone)[0] if gone else loaded


def graph_of(network: NetworkLike) -> "nx.Graph[Any]":
    """The network as a networkx graph."""
    return to_networkx(load_network(network))


def assert_holds(result: Result) -> None:
    """Fail with the counterexample, or, since *unknown* is no pass, with the reason for that."""
    __tracebackhide__ = True
    if not result:
        raise AssertionError(str(result))


def assert_delivers(network: NetworkLike, routing: RoutingLike = None, **options: Any) -> None:
    """The options are those of `topocert.paths`."""
    __tracebackhide__ = True
    assert_holds(topocert.paths(network, routing, **options))


def assert_deadlock_free(network: NetworkLike, routing: RoutingLike = None, **options: Any) -> None:
    """The options are those of `topocert.deadlock`."""
    __tracebackhide__ = True
    assert_holds(topocert.deadlock(network, routing, **options))
