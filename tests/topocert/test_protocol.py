import json

import pytest

from topocert.commands.protocol import protocol
from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError

OPPOSITE = ["0:3", "1:2", "2:1", "3:0"]


def test_each_strategy_gets_a_verdict_and_each_fault_a_trace():
    found = protocol("hypercube:2", send=OPPOSITE)
    results = json.loads(found.to_json())["results"]
    assert {r["name"]: r["counterexample"] and r["counterexample"]["kind"] for r in results} == {
        **dict.fromkeys(["e-cube", "mixed"]),
        **dict.fromkeys(["origin", "random", "persist", "persist-length"], "livelock"),
        **dict.fromkeys(["unordered", "keep-first"], "deadlock"),
    }
    assert found.verdict is Verdict.REFUTED and results[3]["claim"].startswith("persist circuit")
    assert "0→3 holds 0→1 and waits for 1→3" in str(found) and "repeat for ever" in str(found)


def test_the_usual_batches_reach_the_jam_of_a_larger_network():
    assert protocol("hypercube:3", strategy="unordered").counterexample["kind"] == "deadlock"
    assert protocol("hypercube:6", strategy="origin").counterexample["kind"] == "livelock"
    for nodes, circuits in ((5, 5), (8, 4), (21, 3)):
        assert len(protocol(f"ring:{nodes}", strategy="e-cube").counterexample["circuits"]) == circuits


def test_messages_are_given_in_the_networks_own_addresses():
    found = protocol("torus:2x2", strategy="unordered", send=["0,0:1,1", ((1, 1), (0, 0))], half_duplex=True)
    assert found.counterexample["batch"] == [[[0, 0], [1, 1]], [[1, 1], [0, 0]]]


def test_the_scope_names_the_batches():
    found = protocol("hypercube:2", strategy="unordered", messages=3)
    assert found and found.scope == "every batch of up to 3 messages from different nodes"


def test_batches_too_small_for_a_known_deadlock_say_so():
    found = protocol("hypercycle:9/2", strategy="e-cube", messages=1)
    assert found and "does deadlock e-cube" in str(found)
    assert "does deadlock" not in str(protocol("hypercycle:8/2", strategy="e-cube", messages=1))


def test_a_time_out_is_unknown():
    assert protocol("hypercube:3", strategy="e-cube", messages=4, timeout=0.05).verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    "network, options, cause",
    [
        ("hypercube:2", {"send": ["0-3"]}, "SOURCE:DESTINATION"),
        ("hypercube:2", {"send": ["0:4"]}, "no node '4'"),
        ("hypercube:2", {"send": ["1:1"]}, "ends where it starts"),
        ("hypercube:2", {"send": ["0:3"], "messages": 2}, "only one"),
        ("hypercube:2", {"messages": 0}, "at least 1"),
        ("hypercube:3", {"messages": 8}, "above the limit"),
        ("ring:5000", {"send": ["0:1001"]}, "1,001 hops"),
        ("complete:100000000", {"send": ["0:1"]}, "ports"),
        ("hypercube:40", {"messages": 1}, "above the limit"),
    ],
)
def test_bad_input_names_its_cause(network, options, cause):
    with pytest.raises(InputError, match=cause):
        protocol(network, **options)
