import csv
import json

import pytest

from topocert.algorithms.hypercycle import circuit_simulation
from topocert.commands.simulate import simulate
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError


def test_the_table_the_csv_and_the_plot_show_the_same_run(tmp_path):
    table, picture = tmp_path / "delay.csv", tmp_path / "delay.svg"
    found = simulate(
        "hypercube:3", loads="0.9, 0.1", strategy=["Origin,e-cube"], duration=300, output=table, draw=picture
    )
    assert found and found.method == "statistical" and "not proofs" in str(found)
    points = json.loads(found.to_json())["facts"]["points"]
    assert [(p["strategy"], p["load"], p["state"]) for p in points] == [
        ("origin", 0.1, "steady"),
        ("origin", 0.9, "saturated"),
        ("e-cube", 0.1, "steady"),
        ("e-cube", 0.9, "saturated"),
    ]
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [row["delay"] for row in rows] == [str(point["delay"] or "") for point in points]
    assert f"{points[0]['delay']:.3f} ±{points[0]['delay_ci95']:.3f}" in str(found)
    assert "origin (saturated at 0.9)" in picture.read_text()


def test_by_default_the_load_rises_until_saturation():
    points = simulate("hypercube:2", strategy="e-cube", half_duplex=True, duration=500).facts["points"]
    *coping, first_overloaded, highest = points
    assert {point["state"] for point in coping} == {"steady"} and len(coping) > 5
    assert (first_overloaded["state"], highest["load"]) == ("saturated", 1)


def test_a_deadlock_is_a_refutation_with_its_cycle():
    found = simulate("ring:8", strategy=["e-cube", "origin"], loads=[0.35])
    assert found.verdict is Verdict.REFUTED
    cycle = found.counterexample["cycle"]
    assert sorted(step["from"] for step in cycle) == sorted(step["to"] for step in cycle) == list(range(8))
    assert [point["state"] for point in found.facts["points"]] == ["deadlock", "steady"]


def test_a_deadlock_that_does_not_replay_is_never_reported(monkeypatch):
    real = circuit_simulation._State.cycle_of_waits
    monkeypatch.setattr(circuit_simulation._State, "cycle_of_waits", lambda *given: real(*given)[1:])
    with pytest.raises(ReplayFailed):
        simulate("ring:8", strategy="e-cube", loads=0.4)


def test_a_deadlock_that_the_runs_miss_is_pointed_out():
    assert "does deadlock e-cube" in str(simulate("ring:5", strategy="e-cube", loads=0.05, duration=100))


def test_a_run_with_no_messages_gives_no_delay():
    (point,) = simulate("ring:4", strategy="origin", loads=1e-9, duration=10).facts["points"]
    assert (point["state"], point["delay"]) == ("no messages", None)


def test_a_run_that_is_short_beside_one_message_gives_no_delay():
    (point,) = simulate("ring:400", strategy="origin", loads=0.1, duration=20).facts["points"]
    assert (point["state"], point["delay"]) == ("too short", None)


def test_a_time_out_is_unknown_and_writes_nothing(tmp_path):
    found = simulate("hypercube:4", duration=1e5, timeout=0.05, output=tmp_path / "delay.csv")
    assert found.verdict is Verdict.UNKNOWN and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "network, options, cause",
    [
        ("mesh:4x4", {}, "needs a hypercycle"),
        ("ring:1", {}, "one node"),
        ("hypercube:21", {}, "channels to simulate"),
        ("ring:16000000", {}, "the circuits take"),
        ("ring:4", {"strategy": "unordered"}, "no strategy 'unordered'"),
        ("ring:4", {"loads": "0.1,high"}, "must be numbers"),
        ("ring:4", {"loads": "0"}, "above 0"),
        ("ring:4", {"loads": "nan"}, "above 0"),
        ("ring:4", {"runs": 1}, "at least 2 runs"),
        ("ring:4", {"ports": 0}, "ports"),
        ("ring:4", {"hop_time": 0}, "hop time"),
        ("ring:4", {"long": 0}, "long route"),
        ("ring:4", {"duration": -1}, "duration"),
        ("ring:4", {"seed": -1}, "seed"),
        ("ring:4", {"draw": "delay.txt"}, r"\.svg"),
        ("ring:4", {"output": "delay.xlsx"}, r"\.csv"),
    ],
)
def test_bad_input_names_its_cause(network, options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(network, **options)
