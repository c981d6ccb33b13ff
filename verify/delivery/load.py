"""The load on each link: how much of the traffic crosses it, when every choice splits a flow evenly.

The worst permutation for one link is an assignment of sources to destinations (Towles and Dally, 2002).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.replay import require, show_channel
from topocert.verify.delivery.state_graph import StateGraph
from topocert.verify.described.doubts import heeding_files
from topocert.verify.faults import link_json
from topocert.verify.graphs.links import NONE, Floats, Ints, among_distinct
from topocert.verify.network import Network, plain, show
from topocert.verify.result import Result, done
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.traffic import AllPairs, Flows, Traffic

MAX_SHARES = 2**25
"""For the worst permutation: the pairs, each times the links that it may cross."""
EVEN_SPLIT = (
    "Each choice, of header or of channel, splits the load evenly. A router that heeds congestion may not."
)
_FLOWS_SHOWN = 16
_ALIKE = 1 - 1e-9
"""Two loads within this ratio differ only by rounding."""

Sparse = Any
"""One of scipy's sparse arrays."""


@dataclass(frozen=True, eq=False)
class Loads:
    network: Network
    of_link: Floats
    with_choices: bool

    @property
    def most(self) -> float:
        return _rounded(self.of_link.max())

    @property
    def busiest(self) -> Ints:
        return np.flatnonzero(self.of_link >= self.of_link.max() * _ALIKE)


def _rounded(load: float) -> float:
    return float(f"{load:.12g}")


def _carried(graph: StateGraph, network: Network, row: Ints, amount: Floats) -> Sparse:
    """For each row, what its flows put on each link. Each starting state has its flow's `row` and `amount`."""
    from scipy.sparse import csr_array

    start, flow = np.arange(graph.injected), _pairs(graph, network)[1]
    moving = csr_array((amount / np.bincount(flow)[flow], (row, start)), (row.max() + 1, len(graph)))
    choices = np.diff(graph.start) + (0 if graph.ejects is None else graph.ejects)
    share, onward = 1 / choices[graph.owner], graph.successor != NONE
    crosses = csr_array((share, (graph.owner, graph.offers.link)), (len(graph), len(network.links)))
    steps = csr_array((share[onward], (graph.owner[onward], graph.successor[onward])), (len(graph),) * 2)
    # One row soon fills, and is quicker as an array.
    passed = moving = cast(Any, moving.toarray() if moving.shape[0] == 1 else moving)
    while (moving := moving @ steps).sum():
        check_time()
        passed += moving
    return csr_array(passed @ crosses)


def _amounts(traffic: Traffic) -> tuple[Callable[[Ints, Ints], Floats], str]:
    """What each source sends to each destination, and that in words."""
    if type(traffic) is Flows:
        return (
            traffic.rate,
            "at their rates" if traffic.has_rates else "one unit for each time that a flow is listed",
        )
    if type(traffic) is not AllPairs:
        raise InputError(
            f"load cannot be measured for {traffic.description}. Give flows with src, dst and rate"
        )
    each = 1 / len(traffic.destinations)
    words = "each endpoint spreading one unit evenly over all endpoints, itself included"
    return lambda source, _: np.full(len(source), each), words


def link_loads(routing: Routing, traffic: Traffic, jobs: int | None = None) -> Loads:
    """Under the flows, or under uniform traffic between all pairs. The routing must deliver every packet."""
    amounts, links = _amounts(traffic)[0], len(routing.network.links)

    def measure(graph: StateGraph) -> tuple[Floats, bool]:
        source, dst = graph.states.node[: graph.injected], graph.states.dst[: graph.injected]
        carried = _carried(graph, routing.network, np.zeros_like(source), amounts(source, dst))
        return carried.toarray()[0], _has_choices(graph, routing.network)

    loads, with_choices = np.zeros(links), False
    for more, choices in Exploration(routing, traffic, jobs).each(measure, "Adding up the loads"):
        loads, with_choices = loads + more, with_choices or choices
    return Loads(routing.network, loads, with_choices)


def _pairs(graph: StateGraph, network: Network) -> tuple[Ints, Ints]:
    """The flows, each as one number, and the place among them of each starting state's."""
    return among_distinct((graph.states.dst * network.size + graph.states.node)[: graph.injected])


def _has_choices(graph: StateGraph, network: Network) -> bool:
    has_headers = graph.states.header is not None and len(_pairs(graph, network)[0]) < graph.injected
    return has_headers or len(graph.successor) > len(graph) or graph.ejects is not None


def _shares(exploration: Exploration) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each link: the sources and destinations of the pairs that may cross it, and the share of each that does."""
    from scipy.sparse import vstack

    network = exploration.routing.network

    def measure(graph: StateGraph) -> tuple[Ints, Sparse]:
        pairs, place = _pairs(graph, network)
        return pairs, _carried(graph, network, place, np.ones(len(place)))

    pairs, parts, count = [], [], 0
    for some, part in exploration.each(measure, "Following every route"):
        pairs.append(some)
        parts.append(part)
        _limit_shares(count := count + part.nnz)
    dst, source = np.divmod(np.concatenate(pairs), network.size)
    parts = [vstack(parts)]
    by_link = parts.pop().tocsc()
    for link in tracked(range(len(network.links)), len(network.links), "Loading each link"):
        entries = slice(*by_link.indptr[link : link + 2])
        yield source[by_link.indices[entries]], dst[by_link.indices[entries]], by_link.data[entries]


def _limit_shares(count: int) -> None:
    refuse_above(MAX_SHARES, count, "the pairs cross links in {} ways or more", "Try a smaller network.")


def _worst_permutation(exploration: Exploration) -> tuple[Ints, float]:
    """The destination of each endpoint in a permutation that loads some link most, and that load."""
    from scipy.optimize import linear_sum_assignment

    most, senders, receivers = 0.0, np.zeros(0, np.int64), np.zeros(0, np.int64)
    for source, dst, share in _shares(exploration):
        (sources, row), (dsts, column) = among_distinct(source), among_distinct(dst)
        table = np.zeros((len(sources), len(dsts)))
        table[row, column] = share
        if min(table.max(axis, initial=0).sum() for axis in (0, 1)) * _ALIKE <= most:
            continue
        row, column = linear_sum_assignment(table, maximize=True)
        if (load := float(table[row, column].sum())) * _ALIKE > most:
            most, senders, receivers = load, sources[row], dsts[column]
    # The other endpoints send to themselves where they can, so that the flows that matter stand out.
    ends = exploration.traffic.destinations
    image = ends.copy()
    image[np.searchsorted(ends, senders)] = receivers
    image[np.searchsorted(ends, np.setdiff1d(receivers, senders))] = np.setdiff1d(senders, receivers)
    return image, most


def measure_load(
    routing: Routing, traffic: Traffic, *, worst: bool = False, jobs: int | None = None
) -> Result:
    """The loads under the traffic, or under the worst permutation of its endpoints. A lost packet refutes."""
    sent = _amounts(traffic)[1]
    _limit_shares(traffic.count * worst)
    if not (delivery := check_paths(routing, traffic, jobs=jobs)):
        return replace(delivery, details=(*delivery.details, "No load is measured, as packets are lost."))
    if not worst:
        return _worded(
            routing, link_loads(routing, traffic, jobs), _name_of(traffic), f"{traffic.scope}, {sent}"
        )
    assert isinstance(traffic, AllPairs)
    network, ends = routing.network, traffic.destinations
    exploration = Exploration(routing, traffic, jobs)
    image, most = _worst_permutation(exploration)
    with_choices = any(exploration.each(lambda graph: _has_choices(graph, network), "Looking for choices"))
    loads = link_loads(routing, Flows(network, ends, image), jobs)
    require(np.isclose(loads.most, most), "the permutation gives another load")
    loads = replace(loads, with_choices=with_choices)  # Those of other flows bear on which is the worst.
    scope = f"{traffic.scope}, every permutation in which each endpoint sends one unit"
    result = _worded(routing, loads, "the worst permutation", scope)
    pairs = [(network.address(a), network.address(b)) for a, b in zip(ends, image, strict=True)]
    moved = [f"{show(a)}→{show(b)}" for a, b in pairs if a != b]
    if len(moved) > _FLOWS_SHOWN:
        moved[_FLOWS_SHOWN:] = [f"and {len(moved) - _FLOWS_SHOWN:,} more, which --json lists"]
    line = f"The permutation: {', '.join(moved)}. Any other endpoint sends to itself."
    facts = {**result.facts, "permutation": list(map(plain, pairs))}
    return replace(result, facts=facts, details=(*result.details, line))


def _worded(routing: Routing, loads: Loads, under: str, scope: str) -> Result:
    network, busiest = routing.network, loads.busiest
    link = int(busiest[0])
    others = f" It ties with {len(busiest) - 1:,} more." * (len(busiest) > 1)
    used = np.flatnonzero(loads.of_link).tolist()
    return done(
        f"under {under}, {routing.name} routing on {network.name} puts a load of {loads.most:.6g} on its busiest link",
        scope=scope,
        assumptions=routing.assumptions + (EVEN_SPLIT,) * loads.with_choices,
        facts={
            "max_load": loads.most,
            "busiest_link": link_json(network, link),
            "loads": [{"link": link_json(network, i), "load": _rounded(loads.of_link[i])} for i in used],
        },
        details=(f"The link {show_channel(network, (link, 0), with_vc=False)} carries the most.{others}",),
        evidence=loads,
    )


def with_change_of_load(result: Result, before: Routing, after: Routing, traffic: Traffic) -> Result:
    """The result, with the busiest link's load under each routing that delivers every packet."""
    routings = {"max_load_before": before, "max_load": after}
    loads = {
        fact: link_loads(routing, traffic)
        for fact, routing in routings.items()
        if "message" not in routing.reads
        and heeding_files(check_paths(routing, traffic), routing.network, routing)
    }
    if "max_load" not in loads:
        return result
    old = f", and carried {loads['max_load_before'].most:.6g} before" if len(loads) == 2 else ""
    line = f"Under {_name_of(traffic)}, the busiest link carries {loads['max_load'].most:.6g}{old}."
    line += " Choices split the load evenly." * any(found.with_choices for found in loads.values())
    facts = {**result.facts, **{fact: found.most for fact, found in loads.items()}}
    return replace(result, facts=facts, details=(*result.details, line))


def _name_of(traffic: Traffic) -> str:
    return "uniform traffic" if isinstance(traffic, AllPairs) else "the given flows"
