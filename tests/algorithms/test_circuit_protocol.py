import pytest

from topocert.algorithms import families
from topocert.algorithms.hypercycle.circuit_protocol import protocol_on
from topocert.algorithms.hypercycle.circuit_switching import Strategy
from topocert.verify.circuits.batches import Batches, batches_up_to
from topocert.verify.circuits.model_check import Fault, explore, replays
from topocert.verify.circuits.verdicts import check_protocol
from topocert.verify.result import Verdict

SQUARE, CUBE = families.hypercube(2), families.hypercube(3)
OPPOSITE = ((0, 3), (1, 2), (2, 1), (3, 0))


@pytest.mark.parametrize(
    "strategy, half_duplex, states, stuck, deadlock, livelock",
    [
        ("unordered", False, 834, 2, True, False),
        ("unordered", True, 386, 34, True, False),
        ("e-cube", False, 256, 0, False, False),
        ("e-cube", True, 136, 0, False, False),
        ("origin", False, 2596, 0, False, True),
        ("origin", True, 1080, 0, False, True),
        ("random", False, 2596, 0, False, True),
        ("persist", True, 1080, 0, False, True),
        ("keep-first", False, 834, 2, True, False),
        ("keep-first", True, 386, 34, True, False),
    ],
)
def test_every_corner_of_a_square_sends_to_the_opposite(
    strategy, half_duplex, states, stuck, deadlock, livelock
):
    protocol = protocol_on(SQUARE, Strategy(strategy), half_duplex)
    found = explore(protocol, OPPOSITE)
    assert (*found[:2], bool(found.deadlock), bool(found.livelock)) == (states, stuck, deadlock, livelock)
    assert all(replays(protocol, OPPOSITE, fault) for fault in found[2:] if fault)


@pytest.mark.parametrize(
    "strategy, half_duplex, deadlocks, livelocks",
    [
        ("unordered", False, 1, 0),
        ("unordered", True, 31, 0),
        ("e-cube", True, 0, 0),
        ("origin", False, 0, 1),
        ("random", True, 0, 31),
    ],
)
def test_every_batch_on_a_square(strategy, half_duplex, deadlocks, livelocks):
    found = check_protocol(
        SQUARE, protocol_on(SQUARE, Strategy(strategy), half_duplex), batches_up_to(SQUARE, 4)
    )
    assert [found.facts[key] for key in ("batches", "deadlocks", "livelocks")] == [255, deadlocks, livelocks]
    assert bool(found) == (deadlocks + livelocks == 0)


def test_the_mixed_strategy_trades_a_deadlock_for_a_livelock():
    batch = ((0, 7), (7, 0), (1, 2), (2, 1))
    waiting, mixed = (
        explore(protocol_on(CUBE, s, True), batch) for s in (Strategy.UNORDERED, Strategy.MIXED)
    )
    assert (waiting[:2], mixed[:2]) == ((3872, 218), (790, 0))
    assert mixed.livelock and not mixed.deadlock


def test_a_loop_that_starves_a_circuit_which_could_move_is_no_livelock():
    # 0→2 can retreat and retry for as long as 1→2 is never let finish.
    protocol = protocol_on(families.ring(5), Strategy.ORIGIN)
    assert explore(protocol, ((0, 2), (1, 2)))[1:] == (0, None, None)


def test_spoilt_traces_do_not_replay():
    waiting, retreating = protocol_on(SQUARE, Strategy.UNORDERED), protocol_on(SQUARE, Strategy.ORIGIN)
    deadlock, livelock = explore(waiting, OPPOSITE).deadlock, explore(retreating, OPPOSITE).livelock
    assert (len(deadlock.lead_in), len(livelock.lead_in), len(livelock.loop)) == (4, 0, 12)
    assert not replays(retreating, OPPOSITE, deadlock)
    assert not replays(waiting, OPPOSITE, Fault(deadlock.lead_in[:-1]))
    assert not replays(retreating, OPPOSITE, Fault((), livelock.loop[1:]))
    assert not replays(retreating, OPPOSITE, Fault(livelock.lead_in, livelock.loop[:-1]))


def test_a_batch_with_too_many_states_is_unknown():
    batches = Batches([tuple((node, 7 - node) for node in range(8))], "all to the opposite corner")
    found = check_protocol(CUBE, protocol_on(CUBE, Strategy.E_CUBE), batches, max_states=1000)
    assert found.verdict is Verdict.UNKNOWN and "1,000 states" in found.reason
