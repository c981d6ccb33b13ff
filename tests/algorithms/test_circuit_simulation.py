import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypercycle_oracles import route, routing_of

from topocert.algorithms import families
from topocert.algorithms.hypercycle import circuit_events
from topocert.algorithms.hypercycle.circuit_simulation import (
    SimulationSettings,
    estimate,
    run_once,
    simulate,
    usual_loads,
)
from topocert.algorithms.hypercycle.circuit_switching import PAPERS_STRATEGIES, Strategy, channel_tables
from topocert.verify.runtime.limits import OutOfTime, time_limit

E_CUBE, ORIGIN, RANDOM, PERSIST, PERSIST_LENGTH, MIXED = PAPERS_STRATEGIES


def point(network, strategy, load, duration, half_duplex=False, runs=5, **model):
    return simulate(
        channel_tables(network, half_duplex),
        SimulationSettings(duration, **model),
        [strategy],
        [load],
        runs,
        0,
    )[0]


@pytest.mark.parametrize(
    "family, network",
    [
        (families.hypercube, families.hypercube(3)),
        (families.ring, families.ring(6)),
        (families.complete, families.complete(4)),
        (families.torus, families.torus((4, 1, 3))),
        (families.hypercycle, families.hypercycle((8, 2), (2, 1))),
        (families.hypercycle, families.hypercycle((7,), (2,))),
    ],
)
def test_the_tables_are_the_network_and_its_e_cube_routing(family, network):
    tables, routing = channel_tables(network, half_duplex=True), routing_of(family, network)
    graph = nx.Graph(zip(network.links.tail.tolist(), network.links.head.tolist(), strict=True))
    heads, distance = tables.head.reshape(network.size, -1), dict(nx.shortest_path_length(graph))
    assert [sorted(row) for row in heads.tolist()] == [sorted(graph[node]) for node in range(network.size)]
    cables = {
        (used, frozenset((c // tables.degree, tables.head[c]))) for c, used in enumerate(tables.resource)
    }
    assert len(cables) == tables.resources == graph.size()
    assert tables.diameter == nx.diameter(graph)
    assert tables.mean_distance == pytest.approx(nx.average_shortest_path_length(graph))
    sides = np.diff(tables.first_row)
    for node, dst in itertools.permutations(graph, 2):
        places = (tables.coordinate[dst] - tables.coordinate[node]) % sides
        rows = tables.first_row[:-1] + places
        ports = np.hstack(
            [tables.choices[tables.first_choice[row] : tables.first_choice[row + 1]] for row in rows]
        )
        assert set(heads[node, ports]) == {v for v in graph[node] if distance[v][dst] < distance[node][dst]}
        axis = np.flatnonzero(places)[0]
        at_a_tie = tables.tie_port[tables.first_row[axis] + tables.coordinate[node, axis]]
        port = at_a_tie if 2 * places[axis] == sides[axis] else tables.e_cube_port[rows[axis]]
        assert (
            network.address(heads[node, port]) == route(routing, *map(network.address, (node, dst)))[1].next
        )


@pytest.mark.parametrize("load", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("strategy", [E_CUBE, ORIGIN])
def test_one_link_is_an_m_d_1_queue(strategy, load):
    service = 1.02
    theory = service + load * service**2 / (2 * (1 - load * service))
    found = point(families.hypercube(1), strategy, load, 200_000)
    assert abs(found.delay.mean - theory) < 1.5 * found.delay.error < 0.05 * theory
    assert found.throughput.mean == pytest.approx(load, rel=0.01)


def test_waiters_at_a_shared_link_form_one_m_d_1_queue():
    found = point(families.hypercube(1), E_CUBE, 0.5, 100_000, half_duplex=True, ports=32)
    assert found.delay.mean == pytest.approx(1.02 + 0.5 * 1.02**2 / (2 * (1 - 0.51)), rel=0.01)


def test_the_intervals_cover_the_true_delay_about_as_often_as_they_say():
    tables, theory = channel_tables(families.hypercube(1), False), 1.02 + 0.5 * 1.02**2 / (2 * (1 - 0.51))
    delays = [
        simulate(tables, SimulationSettings(2000), [E_CUBE], [0.5], 5, seed, 1)[0].delay
        for seed in range(200)
    ]
    assert 180 <= sum(abs(delay.mean - theory) <= delay.error for delay in delays) <= 198


def test_an_interval_is_students():
    assert estimate([1, 2, 3]) == pytest.approx((2, 4.302653 / math.sqrt(3)))
    assert estimate([1, math.nan]) is None


@pytest.mark.parametrize("strategy", PAPERS_STRATEGIES)
def test_a_lone_message_takes_two_hop_times_for_each_hop(strategy):
    tables = channel_tables(families.hypercycle((8, 4), (2, 1)), False)
    tally = run_once(tables, SimulationSettings(10**8, hop_time=0.03), strategy, 1e-8, [0]).tally
    assert tally[:, circuit_events.DELAY] / tally[:, circuit_events.MESSAGES] == pytest.approx(
        [1.06, 1.12, 1.18, 1.24]
    )


@pytest.mark.parametrize("strategy", PAPERS_STRATEGIES)
def test_compiled_and_interpreted_runs_are_the_same(strategy):
    arguments = (
        channel_tables(families.torus((4, 2)), True),
        SimulationSettings(12, ports=2, hop_time=0.1, polls=3),
        strategy,
        0.7,
        [1],
    )
    slow, fast = run_once(*arguments), run_once(*arguments, circuit_events.compiled())
    assert slow.events == fast.events > 100
    assert np.array_equal(slow.tally, fast.tally)


@pytest.mark.parametrize(
    "strategy, delay, throughput",
    [
        (E_CUBE, 2.36, 0.435),
        (ORIGIN, 1.46, 0.610),
        (RANDOM, 1.46, 0.608),
        (PERSIST, 1.68, 0.478),
        (PERSIST_LENGTH, 1.73, 0.455),
        (MIXED, 1.93, 0.501),
    ],
)
def test_the_4_cube_agrees_with_a_separately_written_simulator(strategy, delay, throughput):
    light, full = (point(families.hypercube(4), strategy, load, 1000, True, runs=3) for load in (0.3, 1))
    assert (light.state, full.state, full.delay) == ("steady", "saturated", None)
    assert light.delay.mean == pytest.approx(delay, rel=0.07)
    assert full.throughput.mean == pytest.approx(throughput, abs=0.012)


def test_only_waiting_deadlocks_a_long_ring():
    waiting, retreating = (point(families.ring(6), strategy, 0.6, 2000) for strategy in (E_CUBE, ORIGIN))
    assert (waiting.state, waiting.delay, waiting.throughput) == ("deadlock", None, None)
    assert not any(run.deadlock for run in retreating.runs)
    assert point(families.hypercycle((8,), (2,)), E_CUBE, 2, 5000, True, ports=4).state == "saturated"


def test_a_point_depends_on_its_seed_alone():
    tables, model = channel_tables(families.hypercube(3), False), SimulationSettings(500)
    alone = simulate(tables, model, [Strategy.RANDOM], [0.3], 3, 7, jobs=1)[0]
    assert simulate(tables, model, [E_CUBE, RANDOM], [0.1, 0.3], 3, 7, jobs=2)[3].delay == alone.delay
    assert simulate(tables, model, [RANDOM], [0.3], 3, 8)[0].delay != alone.delay


def test_the_usual_loads_stop_where_the_ports_are_full():
    model = SimulationSettings(100)
    assert usual_loads(channel_tables(families.hypercube(4), True), model)[-1] == 1
    assert usual_loads(channel_tables(families.hypercube(4), False), model)[-1] == 0.5


def test_a_long_run_keeps_to_the_time_limit():
    with pytest.raises(OutOfTime), time_limit(0.05):
        point(families.hypercube(4), ORIGIN, 0.4, 10**7)
